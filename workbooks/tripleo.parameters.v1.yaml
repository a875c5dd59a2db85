# Generated from source/tripleo.parameters.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.parameters.v1
description: A plan's parameter values.
workflows:
  get:
    description: |
      Return each value with the file or layer that set it, and Heat's tree of parameters. Narrow a large
      answer with names or query.

      - container: The plan's name, which is also its container's and its stack's.
      - revision: A revision of the plan. Defaults to the newest.
      - names: Return only these parameters, from any template. Patterns such as Ntp* work too.
      - query: A YAQL expression over the usual answer, whose value is returned instead, as result.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - revision: null
      - names: null
      - query: null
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
      parameters: <% $.result.parameters %>
      environment_parameters: <% $.result.environment_parameters %>
      heat_resource_tree: <% $.result.heat_resource_tree %>
      tempurl: <% $.result.tempurl %>
      revision: <% $.result.revision %>
      result: <% $.result.result %>
    tasks:
      get:
        action: tripleo.parameters.get
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          names: <% $.names %>
          query: <% $.query %>
          credentials: <% $.credentials %>
  update:
    description: |
      Set parameters, once Heat has checked them.

      - parameters: New values by name. Each replaces the old one whole.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - validate: Have Heat check the values before anything is stored.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - parameters
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - validate: true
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
      environment_parameters: <% $.result.environment_parameters %>
    tasks:
      update:
        action: tripleo.parameters.update
        publish:
          result: <% pack_result() %>
        input:
          parameters: <% $.parameters %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          validate: <% $.validate %>
          brief: true
          credentials: <% $.credentials %>
  scale:
    description: |
      Set a group's size, and choose the members that it loses. The next deployment does it.

      - role: A role, or any ResourceGroup of the root template.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - count: How many members it is to have. By default, those that are not removed.
      - remove: The members that go, such as web-1.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - role
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - count: null
      - remove: null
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
    tasks:
      scale:
        action: tripleo.parameters.scale
        publish:
          result: <% pack_result() %>
        input:
          role: <% $.role %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          count: <% $.count %>
          remove: <% $.remove %>
          credentials: <% $.credentials %>
  reset:
    description: |
      Remove the plan's own values, all or by name. Passwords stay.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - names: Reset only these parameters. Null resets all, and an empty list none.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - names: null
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
      reset:
        action: tripleo.parameters.reset
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          names: <% $.names %>
          credentials: <% $.credentials %>
