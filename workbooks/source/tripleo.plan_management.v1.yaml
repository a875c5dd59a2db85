version: '2.0'
name: tripleo.plan_management.v1
description: Plans, their roles, networks and passwords.

workflows:
  create_deployment_plan:
    action: tripleo.plan.create
    description: >-
      Create a plan from source_url, from the default templates, or from a container that is filled already.
    required: [container]
    without: [expected_revision]

  update_deployment_plan:
    action: tripleo.plan.update
    required: [container]

  upgrade_templates:
    action: tripleo.plan.upgrade_templates
    task: upgrade
    description: >-
      Replace the base tree with another release. Keep the site's files, roles, networks, values and passwords,
      and report what the release no longer has, or has deprecated.
    required: [container]

  promote_plan:
    action: tripleo.plan.promote
    description: >-
      Take the files of a revision of the plan named by source. This plan keeps its choice of environments, its
      values and its secrets.
    required: [container]

  import_deployment_plan:
    action: tripleo.plan.import
    required: [container]
    without: [expected_revision]

  copy_deployment_plan:
    action: tripleo.plan.copy
    description: Make a new plan, named by destination, from a revision of this one.
    required: [container]
    without: [expected_revision]

  export_deployment_plan:
    action: tripleo.plan.export
    description: Pack every file of a plan as a tarball, which stays in Swift for an hour.
    without: [delete_after, exports_container]

  get_policy:
    action: tripleo.plan.get_policy

  set_policy:
    action: tripleo.plan.set_policy
    required: [container]

  set_rules:
    action: tripleo.plan.set_rules
    required: [container]

  migrate_plan:
    action: tripleo.plan.migrate
    description: >-
      Move a plan's configuration from a Mistral environment, or from plan-environment.json, into plan-
      environment.yaml.
    required: [container]

  list_plans:
    action: tripleo.plan.list_details
    task: list
    description: >-
      List the project's plans. `details` has each one's revision, last change and state, and whether it has
      undeployed changes or a waiting approval.
    outputs:
      message: 'Plans: <% $.result.plans.join('', '') or ''none'' %>.'
      plan_list: <% $.result.plans %>

  read:
    description: >-
      Run an action that only reads, once. The command line and the dashboard read this way, and then
      delete the execution.
    input:
      - action
      - inputs: null
    output:
      message: "See result."
      result: <% task(read).result %>
    tasks:
      read:
        action: tripleo.plan.read
        pass: [action, inputs]
        # Someone is waiting for the answer, and would rather hear of an outage.
        retry: {count: 0, delay: 0}

  delete_deployment_plan:
    description: Delete a plan with its history and exports. A plan whose stack lives needs keep_stack.
    input:
      - container: overcloud
      - keep_stack: false
    output:
      message: <% $.deleted %>
    tasks:
      # Apart from the deletion, whose retry must not take its own work for a missing plan.
      check:
        action: tripleo.plan.check_deletable
        pass: [container, keep_stack]
        publish:
          retired: <% pack_result().retired_agents %>
          deleted: <% pack_result().message %>
        on-success:
          - retire_agents: <% $.retired %>
          - delete: <% not $.retired %>
      retire_agents:
        workflow: tripleo.configuration.v1.retire_agents
        pass: [container]
        input:
          agents: <% $.retired %>
        on-success: delete
      delete:
        action: tripleo.plan.delete
        pass: [container, keep_stack]

  list_roles:
    action: tripleo.role.list
    description: List the plan's roles, in order.
    renamed: {role_file_name: roles_data_file}
    fixed: {detail: true}
    outputs:
      message: 'Roles: <% $.result.select($.name).join('', '') or ''none'' %>.'
      roles_data: <% $.result %>

  list_available_roles:
    action: tripleo.role.list_available
    task: list
    description: List the roles that select_roles can choose from.
    outputs:
      message: 'Available roles: <% $.result.select($.name).join('', '') or ''none'' %>.'
      available_roles: <% $.result %>

  update_roles:
    action: tripleo.role.update
    description: Add roles or replace them by name, and generate their templates.
    required: [container]
    without: [roles_data]
    outputs:
      updated_roles: <% $.result.roles_data %>

  select_roles:
    action: tripleo.role.select
    description: Choose the plan's roles by name, and generate their templates.
    required: [container]
    without: [roles_data]
    outputs:
      selected_roles: <% $.result.roles_data %>

  delete_roles:
    action: tripleo.role.delete
    required: [container]

  assign_networks:
    action: tripleo.role.assign_networks
    task: assign
    required: [container]

  list_networks:
    action: tripleo.network.list
    description: List the plan's networks, in order.
    outputs:
      message: 'Networks: <% $.result.select($.name).join('', '') or ''none'' %>.'
      network_data: <% $.result %>

  list_available_networks:
    action: tripleo.network.list_available
    task: list
    description: List the networks in the plan's networks folder.
    required: [container]
    outputs:
      message: 'Available networks: <% $.result.select($.name).join('', '') or ''none'' %>.'
      available_networks: <% $.result %>

  update_networks:
    action: tripleo.network.update
    description: Add networks or replace them by name, and generate their templates.

  delete_networks:
    action: tripleo.network.delete
    required: [container]

  validate_roles:
    action: tripleo.role.validate
    description: Check the roles file.

  validate_networks:
    action: tripleo.network.validate
    description: Check the network file.

  validate_roles_and_networks:
    action: tripleo.plan.validate_roles_and_networks
    task: validate

  get_passwords:
    action: tripleo.parameters.get_passwords
    task: get
    description: Return the plan's passwords in clear. They stay in this execution's output until you delete it.
    required: [container]
    outputs:
      message: 'Passwords: <% $.result.len() %>.'
      passwords: <% $.result %>

  rotate_passwords:
    action: tripleo.parameters.rotate_passwords
    task: rotate
    description: Replace the listed passwords, or all that a live cloud can take anew.
    required: [container]
    defaults: {password_list: []}

  use_environment_passwords:
    action: tripleo.parameters.use_environment_passwords
    task: switch
    required: [container]

  get_deprecated_parameters:
    action: tripleo.parameters.get_deprecated
    task: get
    description: Find parameters that are deprecated, set but unused, or wrongly set for one role.

  set_secrets:
    action: tripleo.parameters.set_secrets
    task: set
    description: >-
      Set secrets from an object in Swift, which is then removed. The values never enter Mistral's database.
    required: [container]
