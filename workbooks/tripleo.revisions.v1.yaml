version: '2.0'
name: tripleo.revisions.v1
description: A plan's history.

workflows:
  history:
    description: List revisions, newest first, with who made each, when and why.
    tags: [tripleo-common-managed]
    input:
      - container
      - limit: 100
      - before: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
      warnings: <% $.result.warnings %>
      revisions: <% $.result.revisions %>
      more: <% $.result.more %>
      direct_edits: <% $.result.direct_edits %>
    tasks:
      list:
        action: tripleo.revisions.history
        input:
          container: <% $.container %>
          limit: <% $.limit %>
          before: <% $.before %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  diff:
    description: Compare two revisions, by default the last two. Secrets are masked.
    tags: [tripleo-common-managed]
    input:
      - container
      - from_revision: null
      - to_revision: null
      - text: false
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      from_revision: <% $.result.from_revision %>
      to_revision: <% $.result.to_revision %>
      diff: <% $.result.diff %>
      patches: <% $.result.patches %>
      tempurl: <% $.result.get(tempurl) %>
    tasks:
      compare:
        action: tripleo.revisions.diff
        input:
          container: <% $.container %>
          from_revision: <% $.from_revision %>
          to_revision: <% $.to_revision %>
          text: <% $.text %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  rollback:
    description: Make a new revision that equals an old one. The stack changes only when you deploy it.
    tags: [tripleo-common-managed]
    input:
      - container
      - revision
      - dry_run: false
      - expected_revision: null
      - reason: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
      changed: <% $.result.changed %>
      diff: <% $.result.diff %>
      warnings: <% $.result.warnings %>
      passwords_rolled_back: <% $.result.passwords_rolled_back %>
    tasks:
      roll_back:
        action: tripleo.revisions.rollback
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  prune:
    description: Delete old revisions, but never the deployed one.
    tags: [tripleo-common-managed]
    input:
      - container
      - keep: 50
      - dry_run: false
      - expected_revision: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      pruned: <% $.result.pruned %>
    tasks:
      prune:
        action: tripleo.revisions.prune
        input:
          container: <% $.container %>
          keep: <% $.keep %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
