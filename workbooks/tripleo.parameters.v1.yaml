version: '2.0'
name: tripleo.parameters.v1
description: A plan's parameter values.

workflows:
  get:
    description: >-
      Return each value with the file or layer that set it, and Heat's tree of parameters. Narrow a large
      answer with names or query.
    tags: [tripleo-common-managed]
    input:
      - container
      - names: null
      - query: null
      - revision: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      parameters: <% $.result.parameters %>
      environment_parameters: <% $.result.environment_parameters %>
      heat_resource_tree: <% $.result.heat_resource_tree %>
      result: <% $.result.result %>
      tempurl: <% $.result.tempurl %>
    tasks:
      get:
        action: tripleo.parameters.get
        input:
          container: <% $.container %>
          names: <% $.names %>
          query: <% $.query %>
          revision: <% $.revision %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  update:
    description: Set parameters, once Heat has checked them.
    tags: [tripleo-common-managed]
    input:
      - container
      - parameters
      - validate: true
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
      environment_parameters: <% $.result.environment_parameters %>
    tasks:
      update:
        action: tripleo.parameters.update
        input:
          container: <% $.container %>
          parameters: <% $.parameters %>
          validate: <% $.validate %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          brief: true
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  reset:
    description: Remove the plan's own values, all or by name. Passwords stay.
    tags: [tripleo-common-managed]
    input:
      - container
      - names: null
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
      reset:
        action: tripleo.parameters.reset
        input:
          container: <% $.container %>
          names: <% $.names %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
