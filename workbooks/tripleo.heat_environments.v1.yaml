version: '2.0'
name: tripleo.heat_environments.v1
description: The Heat environments that a plan uses.

workflows:
  get:
    description: List the environments by topic, each marked as enabled or not.
    tags: [tripleo-common-managed]
    input:
      - container
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: "Topics: <% $.result.keys().join(', ') %>."
      capabilities: <% $.result %>
    tasks:
      get:
        action: tripleo.heat_capabilities.get
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  update:
    description: Enable and disable environments, and set registry overrides and inline environments.
    tags: [tripleo-common-managed]
    input:
      - container
      - environments: null
      - purge_missing: false
      - sort_environments: false
      - resource_registry: null
      - inline_environments: null
      - order: null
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
      plan_environment: <% $.result.plan_environment %>
    tasks:
      update:
        action: tripleo.heat_capabilities.update
        input:
          container: <% $.container %>
          environments: <% $.environments %>
          purge_missing: <% $.purge_missing %>
          sort_environments: <% $.sort_environments %>
          resource_registry: <% $.resource_registry %>
          inline_environments: <% $.inline_environments %>
          order: <% $.order %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
