version: '2.0'
name: tripleo.plan_management.v1
description: Plans, their roles, networks and passwords.

workflows:
  create_deployment_plan:
    description: >-
      Create a plan from source_url, from the default templates, or from a container that is filled
      already.
    tags: [tripleo-common-managed]
    input:
      - container
      - source_url: null
      - generate_passwords: true
      - use_default_templates: false
      - validate_stack: true
      - layout: null
      - template: null
      - roles_file: null
      - networks_file: null
      - environments: null
      - parameters: null
      - dry_run: false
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
    tasks:
      create:
        action: tripleo.plan.create
        input:
          container: <% $.container %>
          source_url: <% $.source_url %>
          generate_passwords: <% $.generate_passwords %>
          use_default_templates: <% $.use_default_templates %>
          validate_stack: <% $.validate_stack %>
          layout: <% $.layout %>
          template: <% $.template %>
          roles_file: <% $.roles_file %>
          networks_file: <% $.networks_file %>
          environments: <% $.environments %>
          parameters: <% $.parameters %>
          dry_run: <% $.dry_run %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  update_deployment_plan:
    description: >-
      Lay new files over a plan, or take in those edited in Swift, and generate its templates again.
    tags: [tripleo-common-managed]
    input:
      - container
      - source_url: null
      - generate_passwords: true
      - plan_environment: null
      - validate_stack: true
      - layout: null
      - remove_missing: false
      - keep_settings: true
      - exact: false
      - template: null
      - roles_file: null
      - networks_file: null
      - environments: null
      - parameters: null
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
    tasks:
      update:
        action: tripleo.plan.update
        input:
          container: <% $.container %>
          source_url: <% $.source_url %>
          generate_passwords: <% $.generate_passwords %>
          plan_environment: <% $.plan_environment %>
          validate_stack: <% $.validate_stack %>
          layout: <% $.layout %>
          remove_missing: <% $.remove_missing %>
          keep_settings: <% $.keep_settings %>
          exact: <% $.exact %>
          template: <% $.template %>
          roles_file: <% $.roles_file %>
          networks_file: <% $.networks_file %>
          environments: <% $.environments %>
          parameters: <% $.parameters %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  upgrade_templates:
    description: >-
      Replace the base tree with another release. Keep the site's files, roles, networks, values and
      passwords, and report what the release no longer has, or has deprecated.
    tags: [tripleo-common-managed]
    input:
      - container
      - source_url
      - template: null
      - roles_file: null
      - networks_file: null
      - environments: null
      - parameters: null
      - generate_passwords: true
      - validate_stack: true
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
      missing: <% $.result.missing %>
      deprecated: <% $.result.deprecated %>
    tasks:
      upgrade:
        action: tripleo.plan.upgrade_templates
        input:
          container: <% $.container %>
          source_url: <% $.source_url %>
          template: <% $.template %>
          roles_file: <% $.roles_file %>
          networks_file: <% $.networks_file %>
          environments: <% $.environments %>
          parameters: <% $.parameters %>
          generate_passwords: <% $.generate_passwords %>
          validate_stack: <% $.validate_stack %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  promote_plan:
    description: >-
      Take the files of a revision of the plan named by source. This plan keeps its choice of
      environments, its values and its secrets.
    tags: [tripleo-common-managed]
    input:
      - container
      - source
      - revision: null
      - validate_stack: true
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
      source_revision: <% $.result.source_revision %>
    tasks:
      promote:
        action: tripleo.plan.promote
        input:
          container: <% $.container %>
          source: <% $.source %>
          revision: <% $.revision %>
          validate_stack: <% $.validate_stack %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  import_deployment_plan:
    description: Make a new plan from an export, byte for byte.
    tags: [tripleo-common-managed]
    input:
      - container
      - source_url
      - generate_passwords: true
      - validate_stack: false
      - layout: null
      - dry_run: false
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
    tasks:
      import:
        action: tripleo.plan.import
        input:
          container: <% $.container %>
          source_url: <% $.source_url %>
          generate_passwords: <% $.generate_passwords %>
          validate_stack: <% $.validate_stack %>
          layout: <% $.layout %>
          dry_run: <% $.dry_run %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  copy_deployment_plan:
    description: Make a new plan, named by destination, from a revision of this one.
    tags: [tripleo-common-managed]
    input:
      - container
      - destination
      - revision: null
      - include_passwords: true
      - layout: null
      - dry_run: false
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
    tasks:
      copy:
        action: tripleo.plan.copy
        input:
          container: <% $.container %>
          destination: <% $.destination %>
          revision: <% $.revision %>
          include_passwords: <% $.include_passwords %>
          layout: <% $.layout %>
          dry_run: <% $.dry_run %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  export_deployment_plan:
    description: Pack every file of a plan as a tarball, behind a URL that lasts an hour.
    tags: [tripleo-common-managed]
    input:
      - plan
      - include_passwords: true
      - revision: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      tempurl: <% $.result.tempurl %>
      source_url: <% $.result.source_url %>
      expires_at: <% $.result.expires_at %>
      includes_passwords: <% $.result.includes_passwords %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
      warnings: <% $.result.warnings %>
    tasks:
      export:
        action: tripleo.plan.export
        input:
          plan: <% $.plan %>
          include_passwords: <% $.include_passwords %>
          revision: <% $.revision %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  migrate_plan:
    description: >-
      Move a plan's configuration from a Mistral environment, or from plan-environment.json, into plan-
      environment.yaml.
    tags: [tripleo-common-managed]
    input:
      - container
      - environment: null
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
    tasks:
      migrate:
        action: tripleo.plan.migrate
        input:
          container: <% $.container %>
          environment: <% $.environment %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  list_plans:
    description: >-
      List the project's plans. `details` has each one's revision, last change and state, and whether it
      has undeployed changes or a waiting approval.
    tags: [tripleo-common-managed]
    input:
      - search: null
      - marker: null
      - limit: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: "Plans: <% $.result.plans.join(', ') or 'none' %>."
      plan_list: <% $.result.plans %>
      plans: <% $.result.plans %>
      details: <% $.result.details %>
      next_marker: <% $.result.next_marker %>
      warnings: <% $.result.warnings %>
      tempurl: <% $.result.tempurl %>
    tasks:
      list:
        action: tripleo.plan.list_details
        input:
          search: <% $.search %>
          marker: <% $.marker %>
          limit: <% $.limit %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  read:
    description: >-
      Run an action that only reads, once. The command line and the dashboard read this way, and then
      delete the execution.
    tags: [tripleo-common-managed]
    input:
      - action
      - inputs: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: "See result."
      result: <% task(read).result %>
    tasks:
      read:
        action: tripleo.plan.read
        input:
          action: <% $.action %>
          inputs: <% $.inputs %>
          credentials: <% $.credentials %>
        # Someone is waiting for the answer, and would rather hear of an outage.
        retry: {count: 0, delay: 0}

  delete_deployment_plan:
    description: Delete a plan with its history and exports. A plan whose stack lives is refused.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: Plan deleted.
    tasks:
      # Apart from the deletion, whose retry must not take its own work for a missing plan.
      check:
        action: tripleo.plan.check_deletable
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
        publish: {retired: <% task().result.retired_agents %>}
        on-success:
          - retire_agents: <% $.retired %>
          - delete: <% not $.retired %>
      retire_agents:
        workflow: tripleo.configuration.v1.retire_agents
        input:
          container: <% $.container %>
          agents: <% $.retired %>
        on-success: delete
      delete:
        action: tripleo.plan.delete
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>

  list_roles:
    description: List the plan's roles, in order.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - roles_data_file: roles_data.yaml
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: "Roles: <% $.result.select($.name).join(', ') or 'none' %>."
      roles_data: <% $.result %>
    tasks:
      list:
        action: tripleo.role.list
        input:
          container: <% $.container %>
          role_file_name: <% $.roles_data_file %>
          detail: true
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  list_available_roles:
    description: List the roles that select_roles can choose from.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: "Available roles: <% $.result.select($.name).join(', ') or 'none' %>."
      available_roles: <% $.result %>
    tasks:
      list:
        action: tripleo.role.list_available
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  update_roles:
    description: Add roles or replace them by name, and generate their templates.
    tags: [tripleo-common-managed]
    input:
      - container
      - roles
      - roles_data_file: roles_data.yaml
      - replace_all: false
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
      updated_roles: <% $.result.roles_data %>
    tasks:
      update:
        action: tripleo.role.update
        input:
          container: <% $.container %>
          roles: <% $.roles %>
          roles_data_file: <% $.roles_data_file %>
          replace_all: <% $.replace_all %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  select_roles:
    description: Choose the plan's roles by name, and generate their templates.
    tags: [tripleo-common-managed]
    input:
      - container
      - role_names
      - roles_data_file: roles_data.yaml
      - replace_all: true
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
      selected_roles: <% $.result.roles_data %>
    tasks:
      select:
        action: tripleo.role.select
        input:
          container: <% $.container %>
          role_names: <% $.role_names %>
          roles_data_file: <% $.roles_data_file %>
          replace_all: <% $.replace_all %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  delete_roles:
    description: Remove roles, and the templates generated for them.
    tags: [tripleo-common-managed]
    input:
      - container
      - role_names
      - roles_data_file: roles_data.yaml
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
      roles_data: <% $.result.roles_data %>
    tasks:
      delete:
        action: tripleo.role.delete
        input:
          container: <% $.container %>
          role_names: <% $.role_names %>
          roles_data_file: <% $.roles_data_file %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  assign_networks:
    description: Put a role on networks.
    tags: [tripleo-common-managed]
    input:
      - container
      - role
      - networks
      - roles_data_file: roles_data.yaml
      - replace_all: false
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
      roles_data: <% $.result.roles_data %>
    tasks:
      assign:
        action: tripleo.role.assign_networks
        input:
          container: <% $.container %>
          role: <% $.role %>
          networks: <% $.networks %>
          roles_data_file: <% $.roles_data_file %>
          replace_all: <% $.replace_all %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  list_networks:
    description: List the plan's networks, in order.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - network_data_file: network_data.yaml
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: "Networks: <% $.result.select($.name).join(', ') or 'none' %>."
      network_data: <% $.result %>
    tasks:
      list:
        action: tripleo.network.list
        input:
          container: <% $.container %>
          network_data_file: <% $.network_data_file %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  list_available_networks:
    description: List the networks in the plan's networks folder.
    tags: [tripleo-common-managed]
    input:
      - container
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: "Available networks: <% $.result.select($.name).join(', ') or 'none' %>."
      available_networks: <% $.result %>
    tasks:
      list:
        action: tripleo.network.list_available
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  update_networks:
    description: Add networks or replace them by name, and generate their templates.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - networks
      - network_data_file: network_data.yaml
      - replace_all: false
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
      network_data: <% $.result.network_data %>
    tasks:
      update:
        action: tripleo.network.update
        input:
          container: <% $.container %>
          networks: <% $.networks %>
          network_data_file: <% $.network_data_file %>
          replace_all: <% $.replace_all %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  delete_networks:
    description: Remove networks that no role is on, and the templates generated for them.
    tags: [tripleo-common-managed]
    input:
      - container
      - network_names
      - network_data_file: network_data.yaml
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
      network_data: <% $.result.network_data %>
    tasks:
      delete:
        action: tripleo.network.delete
        input:
          container: <% $.container %>
          network_names: <% $.network_names %>
          network_data_file: <% $.network_data_file %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  validate_roles:
    description: Check the roles file.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - roles_data_file: roles_data.yaml
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      roles_data: <% $.result.roles_data %>
      warnings: <% $.result.warnings %>
    tasks:
      validate:
        action: tripleo.role.validate
        input:
          container: <% $.container %>
          roles_data_file: <% $.roles_data_file %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  validate_networks:
    description: Check the network file.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - network_data_file: network_data.yaml
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      network_data: <% $.result.network_data %>
      warnings: <% $.result.warnings %>
    tasks:
      validate:
        action: tripleo.network.validate
        input:
          container: <% $.container %>
          network_data_file: <% $.network_data_file %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  validate_roles_and_networks:
    description: Check both files, and that every network that a role names exists.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - roles_data_file: roles_data.yaml
      - network_data_file: network_data.yaml
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      roles_data: <% $.result.roles_data %>
      network_data: <% $.result.network_data %>
      warnings: <% $.result.warnings %>
    tasks:
      validate:
        action: tripleo.plan.validate_roles_and_networks
        input:
          container: <% $.container %>
          roles_data_file: <% $.roles_data_file %>
          network_data_file: <% $.network_data_file %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  get_passwords:
    description: >-
      Return the plan's passwords in clear. They stay in this execution's output until you delete it.
    tags: [tripleo-common-managed]
    input:
      - container
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: "Passwords: <% $.result.len() %>."
      passwords: <% $.result %>
    tasks:
      get:
        action: tripleo.parameters.get_passwords
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  rotate_passwords:
    description: Replace the listed passwords, or all that a live cloud can take anew.
    tags: [tripleo-common-managed]
    input:
      - container
      - password_list: []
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
      rotated: <% $.result.rotated %>
    tasks:
      rotate:
        action: tripleo.parameters.rotate_passwords
        input:
          container: <% $.container %>
          password_list: <% $.password_list %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  use_environment_passwords:
    description: Deploy the passwords that the plan's environments set, in place of the stored ones that hide them.
    tags: [tripleo-common-managed]
    input:
      - container
      - password_list: null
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
      switched: <% $.result.switched %>
    tasks:
      switch:
        action: tripleo.parameters.use_environment_passwords
        input:
          container: <% $.container %>
          password_list: <% $.password_list %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  get_deprecated_parameters:
    description: Find parameters that are deprecated, set but unused, or wrongly set for one role.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      deprecated: <% $.result.deprecated %>
      unused: <% $.result.unused %>
      invalid_role_specific: <% $.result.invalid_role_specific %>
    tasks:
      get:
        action: tripleo.parameters.get_deprecated
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  set_secrets:
    description: >-
      Set secrets from an object in Swift, which is then removed. The values never enter Mistral's database.
    tags: [tripleo-common-managed]
    input:
      - container
      - source_url: null
      - unset: null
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
      names: <% $.result.names %>
    tasks:
      set:
        action: tripleo.parameters.set_secrets
        input:
          container: <% $.container %>
          source_url: <% $.source_url %>
          unset: <% $.unset %>
          validate: <% $.validate %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
