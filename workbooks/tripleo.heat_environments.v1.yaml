# Generated from source/tripleo.heat_environments.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.heat_environments.v1
description: The Heat environments that a plan uses.
workflows:
  get:
    description: |
      List the environments by topic, each marked as enabled or not.

      - container: The plan's name, which is also its container's and its stack's.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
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
      message: 'Topics: <% $.result.keys().join('', '') %>.'
      capabilities: <% $.result %>
    tasks:
      get:
        action: tripleo.heat_capabilities.get
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
  update:
    description: |
      Enable and disable environments, and set registry overrides and inline environments.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - environments: Each environment's path, and whether to enable it.
      - purge_missing: Disable the environment files that are not named.
      - sort_environments: Put each requirement before what needs it.
      - resource_registry: Mappings that override all environments. Null removes one.
      - inline_environments: Replaces the environments that are kept inline.
      - order: Enabled files in the order wanted. A later one overrides an earlier.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - environments: null
      - purge_missing: false
      - sort_environments: false
      - resource_registry: null
      - inline_environments: null
      - order: null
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
      plan_environment: <% $.result.plan_environment %>
    tasks:
      update:
        action: tripleo.heat_capabilities.update
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          environments: <% $.environments %>
          purge_missing: <% $.purge_missing %>
          sort_environments: <% $.sort_environments %>
          resource_registry: <% $.resource_registry %>
          inline_environments: <% $.inline_environments %>
          order: <% $.order %>
          credentials: <% $.credentials %>
