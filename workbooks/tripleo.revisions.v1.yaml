# Generated from source/tripleo.revisions.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.revisions.v1
description: A plan's history.
workflows:
  history:
    description: |
      List revisions, newest first, with who made each, when and why.

      - container: The plan's name, which is also its container's and its stack's.
      - limit: How many revisions to list.
      - before: List only revisions older than this.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - limit: 100
      - before: null
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials() %>
    task-defaults:
      retry:
        count: 8
        delay: <% pack_backoff() %>
        break-on: <% not pack_retryable() %>
    output-on-error:
      status: FAILED
      message: <% pack_failure().message %>
      error: <% pack_failure() %>
      result: null
    output:
      status: SUCCESS
      message: <% $.result.message %>
      warnings: <% $.result.warnings %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
      revisions: <% $.result.revisions %>
      activity: <% $.result.activity %>
      more: <% $.result.more %>
      direct_edits: <% $.result.direct_edits %>
    tasks:
      list:
        action: tripleo.revisions.history
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          limit: <% $.limit %>
          before: <% $.before %>
          credentials: <% $.credentials %>
  diff:
    description: |
      Compare two revisions, by default the last two. Secrets are masked.

      - container: The plan's name, which is also its container's and its stack's.
      - from_revision: The older side; 0 is nothing. Defaults to the one before to_revision.
      - to_revision: The newer side. Defaults to the newest.
      - text: Also give the changed lines of each file, as patches.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - from_revision: null
      - to_revision: null
      - text: false
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials() %>
    task-defaults:
      retry:
        count: 8
        delay: <% pack_backoff() %>
        break-on: <% not pack_retryable() %>
    output-on-error:
      status: FAILED
      message: <% pack_failure().message %>
      error: <% pack_failure() %>
      result: null
    output:
      status: SUCCESS
      message: <% $.result.message %>
      tempurl: <% $.result.tempurl %>
      from_revision: <% $.result.from_revision %>
      to_revision: <% $.result.to_revision %>
      diff: <% $.result.diff %>
      patches: <% $.result.patches %>
    tasks:
      compare:
        action: tripleo.revisions.diff
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          from_revision: <% $.from_revision %>
          to_revision: <% $.to_revision %>
          text: <% $.text %>
          credentials: <% $.credentials %>
  rollback:
    description: |
      Make a new revision that equals an old one, but for its secrets. The stack changes when you deploy.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - revision: The revision to go back to.
      - with_passwords: Bring back the older secrets too. Otherwise the plan's present ones stay.
      - last_good: Or the last one that was deployed with its steps.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - revision: null
      - with_passwords: false
      - last_good: false
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials() %>
    task-defaults:
      retry:
        count: 8
        delay: <% pack_backoff() %>
        break-on: <% not pack_retryable() %>
    output-on-error:
      status: FAILED
      message: <% pack_failure().message %>
      error: <% pack_failure() %>
      result: null
    output:
      status: SUCCESS
      message: <% $.result.message %>
      warnings: <% $.result.warnings %>
      tempurl: <% $.result.tempurl %>
      summary: <% $.result.summary %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
      changed: <% $.result.changed %>
      diff: <% $.result.diff %>
      passwords_rolled_back: <% $.result.passwords_rolled_back %>
    tasks:
      roll_back:
        action: tripleo.revisions.rollback
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          revision: <% $.revision %>
          with_passwords: <% $.with_passwords %>
          last_good: <% $.last_good %>
          credentials: <% $.credentials %>
  prune:
    description: |
      Delete old revisions, deployment records, runs and previews, but none that is still needed.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - keep: How many of the newest to keep.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - keep: 50
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials() %>
    task-defaults:
      retry:
        count: 8
        delay: <% pack_backoff() %>
        break-on: <% not pack_retryable() %>
    output-on-error:
      status: FAILED
      message: <% pack_failure().message %>
      error: <% pack_failure() %>
      result: null
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      pruned: <% $.result.pruned %>
    tasks:
      prune:
        action: tripleo.revisions.prune
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          keep: <% $.keep %>
          credentials: <% $.credentials %>
