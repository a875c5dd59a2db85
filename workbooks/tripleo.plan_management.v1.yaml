# Generated from source/tripleo.plan_management.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.plan_management.v1
description: Plans, their roles, networks and passwords.
workflows:
  create_deployment_plan:
    description: |
      Create a plan from source_url, from the default templates, or from a container that is filled
      already.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - reason: Why, for the plan's history.
      - template: The root template.
      - roles_file: The file to take as roles_data.yaml.
      - networks_file: The file to take as network_data.yaml.
      - environments: Environment files to use, in order, after the source's own.
      - parameters: Values to set, by name.
      - source_url: A git URL with an optional @ref, the URL of a tarball, or
        swift://<container>/<object>. Without it, the container's own files are used.
      - generate_passwords: Make the passwords that the plan and its live stack lack.
      - use_default_templates: Take the operator's default templates.
      - validate_stack: Have Heat check the result before anything is stored.
      - layout: plain keeps each file as a Swift object, for old clients; compact only the meta files.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - reason: null
      - template: null
      - roles_file: null
      - networks_file: null
      - environments: null
      - parameters: null
      - source_url: null
      - generate_passwords: true
      - use_default_templates: false
      - validate_stack: true
      - layout: null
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
      create:
        action: tripleo.plan.create
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          reason: <% $.reason %>
          template: <% $.template %>
          roles_file: <% $.roles_file %>
          networks_file: <% $.networks_file %>
          environments: <% $.environments %>
          parameters: <% $.parameters %>
          source_url: <% $.source_url %>
          generate_passwords: <% $.generate_passwords %>
          use_default_templates: <% $.use_default_templates %>
          validate_stack: <% $.validate_stack %>
          layout: <% $.layout %>
          credentials: <% $.credentials %>
  update_deployment_plan:
    description: |
      Lay new files over a plan, or take in those edited in Swift, and generate its templates again.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - template: The root template.
      - roles_file: The file to take as roles_data.yaml.
      - networks_file: The file to take as network_data.yaml.
      - environments: Environment files to use, in order, after the source's own.
      - parameters: Values to set, by name.
      - source_url: A git URL with an optional @ref, the URL of a tarball, or
        swift://<container>/<object>. Without it, the container's own files are used.
      - generate_passwords: Make the passwords that the plan and its live stack lack.
      - plan_environment: Replaces plan-environment.yaml, but for its passwords.
      - validate_stack: Have Heat check the result before anything is stored.
      - layout: plain keeps each file as a Swift object, for old clients; compact only the meta files.
      - remove_missing: Remove the files that the source does not have.
      - keep_settings: Keep the parameters and environments that the source's plan-environment.yaml lacks.
      - exact: Make the plan equal to the source and the choices. Of the rest, only secrets stay.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - template: null
      - roles_file: null
      - networks_file: null
      - environments: null
      - parameters: null
      - source_url: null
      - generate_passwords: true
      - plan_environment: null
      - validate_stack: true
      - layout: null
      - remove_missing: false
      - keep_settings: true
      - exact: false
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
      update:
        action: tripleo.plan.update
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          template: <% $.template %>
          roles_file: <% $.roles_file %>
          networks_file: <% $.networks_file %>
          environments: <% $.environments %>
          parameters: <% $.parameters %>
          source_url: <% $.source_url %>
          generate_passwords: <% $.generate_passwords %>
          plan_environment: <% $.plan_environment %>
          validate_stack: <% $.validate_stack %>
          layout: <% $.layout %>
          remove_missing: <% $.remove_missing %>
          keep_settings: <% $.keep_settings %>
          exact: <% $.exact %>
          credentials: <% $.credentials %>
  upgrade_templates:
    description: |
      Replace the base tree with another release. Keep the site's files, roles, networks, values and
      passwords, and report what the release no longer has, or has deprecated.

      - source_url: The release: a git URL, a tarball's URL, or swift://<container>/<object>.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - template: The root template.
      - roles_file: The file to take as roles_data.yaml.
      - networks_file: The file to take as network_data.yaml.
      - environments: Environment files to use, in order, after the source's own.
      - parameters: Values to set, by name.
      - generate_passwords: Make the passwords that the plan lacks.
      - validate_stack: Have Heat check the result before anything is stored.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - source_url
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - template: null
      - roles_file: null
      - networks_file: null
      - environments: null
      - parameters: null
      - generate_passwords: true
      - validate_stack: true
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
      missing: <% $.result.missing %>
      deprecated: <% $.result.deprecated %>
    tasks:
      upgrade:
        action: tripleo.plan.upgrade_templates
        publish:
          result: <% pack_result() %>
        input:
          source_url: <% $.source_url %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          template: <% $.template %>
          roles_file: <% $.roles_file %>
          networks_file: <% $.networks_file %>
          environments: <% $.environments %>
          parameters: <% $.parameters %>
          generate_passwords: <% $.generate_passwords %>
          validate_stack: <% $.validate_stack %>
          credentials: <% $.credentials %>
  promote_plan:
    description: |
      Take the files of a revision of the plan named by source. This plan keeps its choice of
      environments, its values and its secrets.

      - source: The plan that was tested.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - revision: The revision of the source. Defaults to its newest.
      - validate_stack: Have Heat check the result before anything is stored.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - source
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - revision: null
      - validate_stack: true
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
      source_revision: <% $.result.source_revision %>
    tasks:
      promote:
        action: tripleo.plan.promote
        publish:
          result: <% pack_result() %>
        input:
          source: <% $.source %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          revision: <% $.revision %>
          validate_stack: <% $.validate_stack %>
          credentials: <% $.credentials %>
  import_deployment_plan:
    description: |
      Make a new plan from an export, byte for byte.

      - source_url: The exported plan. A git URL with an optional @ref, the URL of a tarball, or
        swift://<container>/<object>.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - reason: Why, for the plan's history.
      - generate_passwords: Make the passwords that the plan and its live stack lack.
      - validate_stack: Have Heat check the result before anything is stored.
      - layout: plain keeps each file as a Swift object, for old clients; compact only the meta files.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - source_url
      - container
      - dry_run: false
      - reason: null
      - generate_passwords: true
      - validate_stack: false
      - layout: null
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
      missing_secrets: <% $.result.missing_secrets %>
    tasks:
      import:
        action: tripleo.plan.import
        publish:
          result: <% pack_result() %>
        input:
          source_url: <% $.source_url %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          reason: <% $.reason %>
          generate_passwords: <% $.generate_passwords %>
          validate_stack: <% $.validate_stack %>
          layout: <% $.layout %>
          credentials: <% $.credentials %>
  copy_deployment_plan:
    description: |
      Make a new plan, named by destination, from a revision of this one.

      - destination: The name of the copy.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - reason: Why, for the plan's history.
      - revision: A revision of the plan. Defaults to the newest.
      - include_passwords: Give the copy the same secrets, in place of new or missing ones.
      - layout: plain keeps each file as a Swift object, for old clients; compact only the meta files.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - destination
      - container
      - dry_run: false
      - reason: null
      - revision: null
      - include_passwords: false
      - layout: null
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
      missing_secrets: <% $.result.missing_secrets %>
    tasks:
      copy:
        action: tripleo.plan.copy
        publish:
          result: <% pack_result() %>
        input:
          destination: <% $.destination %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          reason: <% $.reason %>
          revision: <% $.revision %>
          include_passwords: <% $.include_passwords %>
          layout: <% $.layout %>
          credentials: <% $.credentials %>
  export_deployment_plan:
    description: |
      Pack every file of a plan as a tarball, which stays in Swift for an hour.

      - plan: The plan's name, which is also its container's and its stack's.
      - include_passwords: With false, passwords and hidden values are left out.
      - revision: A revision of the plan. Defaults to the newest.
      - link: Make tempurl a URL that needs no login. By default an archive with passwords gets none,
        unless the operator has set export_links.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - plan
      - include_passwords: true
      - revision: null
      - link: null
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
      source_url: <% $.result.source_url %>
      expires_at: <% $.result.expires_at %>
      includes_passwords: <% $.result.includes_passwords %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
    tasks:
      export:
        action: tripleo.plan.export
        publish:
          result: <% pack_result() %>
        input:
          plan: <% $.plan %>
          include_passwords: <% $.include_passwords %>
          revision: <% $.revision %>
          link: <% $.link %>
          credentials: <% $.credentials %>
  get_policy:
    description: |
      The plan's policy, and the one in force, which also has the rules of the deployed revision.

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
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      policy: <% $.result.policy %>
      in_force: <% $.result.in_force %>
    tasks:
      get_policy:
        action: tripleo.plan.get_policy
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
  set_policy:
    description: |
      Change who must approve a deployment, and what no flag may destroy.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - approval: Who must approve. Without it, that stays as it is.
      - protect: Resources to protect too, or `stack`.
      - unprotect: Entries of `protect` to remove.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - approval: null
      - protect: null
      - unprotect: null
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
      policy: <% $.result.policy %>
    tasks:
      set_policy:
        action: tripleo.plan.set_policy
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          approval: <% $.approval %>
          protect: <% $.protect %>
          unprotect: <% $.unprotect %>
          credentials: <% $.credentials %>
  set_rules:
    description: |
      Switch the rules by which a plan's files become a request. The diff has each value that changes.

      - rules: heat for a plain project, tripleo up to release 13, and tripleo-14 from then on.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - validate_stack: Have Heat check the result first.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - rules
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - validate_stack: true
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
      rules: <% $.result.rules %>
    tasks:
      set_rules:
        action: tripleo.plan.set_rules
        publish:
          result: <% pack_result() %>
        input:
          rules: <% $.rules %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          validate_stack: <% $.validate_stack %>
          credentials: <% $.credentials %>
  migrate_plan:
    description: |
      Move a plan's configuration from a Mistral environment, or from plan-environment.json, into plan-
      environment.yaml.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - environment: The Mistral environment to read. Defaults to the one named as the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - environment: null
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
      migrate:
        action: tripleo.plan.migrate
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          environment: <% $.environment %>
          credentials: <% $.credentials %>
  list_plans:
    description: |
      List the project's plans. `details` has each one's revision, last change and state, and whether it
      has undeployed changes or a waiting approval.

      - search: Only the plans whose names hold this text.
      - marker: The next_marker of the page before.
      - limit: How many plans to list. Defaults to all.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - search: null
      - marker: null
      - limit: null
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
      tempurl: <% $.result.tempurl %>
      plans: <% $.result.plans %>
      details: <% $.result.details %>
      next_marker: <% $.result.next_marker %>
      warnings: <% $.result.warnings %>
      message: 'Plans: <% $.result.plans.join('', '') or ''none'' %>.'
      plan_list: <% $.result.plans %>
    tasks:
      list:
        action: tripleo.plan.list_details
        publish:
          result: <% pack_result() %>
        input:
          search: <% $.search %>
          marker: <% $.marker %>
          limit: <% $.limit %>
          credentials: <% $.credentials %>
  read:
    description: |
      Run an action that only reads, once. The command line and the dashboard read this way, and then
      delete the execution.

      - action: An action that only reads, such as tripleo.plan.describe.
      - inputs: That action's inputs.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - action
      - inputs: null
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
      message: See result.
      result: <% task(read).result %>
    tasks:
      read:
        action: tripleo.plan.read
        retry:
          count: 0
          delay: 0
        input:
          action: <% $.action %>
          inputs: <% $.inputs %>
          credentials: <% $.credentials %>
  delete_deployment_plan:
    description: |
      Delete a plan with its history and exports. A plan whose stack lives needs keep_stack.

      - container: The plan's name, which is also its container's and its stack's.
      - keep_stack: Leave the plan's stack to Heat, with its servers and their agents.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container: overcloud
      - keep_stack: false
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
      message: <% $.deleted %>
    tasks:
      check:
        action: tripleo.plan.check_deletable
        publish:
          retired: <% pack_result().retired_agents %>
          deleted: <% pack_result().message %>
        on-success:
          - retire_agents: <% $.retired %>
          - delete: <% not $.retired %>
        input:
          container: <% $.container %>
          keep_stack: <% $.keep_stack %>
          credentials: <% $.credentials %>
      retire_agents:
        workflow: tripleo.configuration.v1.retire_agents
        on-success: delete
        input:
          container: <% $.container %>
          agents: <% $.retired %>
      delete:
        action: tripleo.plan.delete
        input:
          container: <% $.container %>
          keep_stack: <% $.keep_stack %>
          credentials: <% $.credentials %>
  list_roles:
    description: |
      List the plan's roles, in order.

      - container: The plan's name, which is also its container's and its stack's.
      - roles_data_file: The roles file in the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container: overcloud
      - roles_data_file: roles_data.yaml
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
      message: 'Roles: <% $.result.select($.name).join('', '') or ''none'' %>.'
      roles_data: <% $.result %>
    tasks:
      list:
        action: tripleo.role.list
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          role_file_name: <% $.roles_data_file %>
          detail: true
          credentials: <% $.credentials %>
  list_available_roles:
    description: |
      List the roles that select_roles can choose from.

      - container: The plan's name, which is also its container's and its stack's.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container: overcloud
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
      message: 'Available roles: <% $.result.select($.name).join('', '') or ''none'' %>.'
      available_roles: <% $.result %>
    tasks:
      list:
        action: tripleo.role.list_available
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
  update_roles:
    description: |
      Add roles or replace them by name, and generate their templates.

      - roles: Role entries, as in roles_data.yaml.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - roles_data_file: The roles file in the plan.
      - replace_all: Replace the whole list, rather than merge into it by name.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - roles
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - roles_data_file: roles_data.yaml
      - replace_all: false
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
      updated_roles: <% $.result.roles_data %>
    tasks:
      update:
        action: tripleo.role.update
        publish:
          result: <% pack_result() %>
        input:
          roles: <% $.roles %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          roles_data_file: <% $.roles_data_file %>
          replace_all: <% $.replace_all %>
          credentials: <% $.credentials %>
  select_roles:
    description: |
      Choose the plan's roles by name, and generate their templates.

      - role_names: Available or current roles. Base:New copies Base as New.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - roles_data_file: The roles file in the plan.
      - replace_all: Replace the whole list, rather than merge into it by name.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - role_names
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - roles_data_file: roles_data.yaml
      - replace_all: true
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
      selected_roles: <% $.result.roles_data %>
    tasks:
      select:
        action: tripleo.role.select
        publish:
          result: <% pack_result() %>
        input:
          role_names: <% $.role_names %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          roles_data_file: <% $.roles_data_file %>
          replace_all: <% $.replace_all %>
          credentials: <% $.credentials %>
  delete_roles:
    description: |
      Remove roles, and the templates generated for them.

      - role_names: Names of roles.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - roles_data_file: The roles file in the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - role_names
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - roles_data_file: roles_data.yaml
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
      roles_data: <% $.result.roles_data %>
    tasks:
      delete:
        action: tripleo.role.delete
        publish:
          result: <% pack_result() %>
        input:
          role_names: <% $.role_names %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          roles_data_file: <% $.roles_data_file %>
          credentials: <% $.credentials %>
  assign_networks:
    description: |
      Put a role on networks.

      - role: The role's name.
      - networks: Names of networks, or a map of each name to its subnet.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - roles_data_file: The roles file in the plan.
      - replace_all: Take the role off its other networks.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - role
      - networks
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - roles_data_file: roles_data.yaml
      - replace_all: false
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
      roles_data: <% $.result.roles_data %>
    tasks:
      assign:
        action: tripleo.role.assign_networks
        publish:
          result: <% pack_result() %>
        input:
          role: <% $.role %>
          networks: <% $.networks %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          roles_data_file: <% $.roles_data_file %>
          replace_all: <% $.replace_all %>
          credentials: <% $.credentials %>
  list_networks:
    description: |
      List the plan's networks, in order.

      - container: The plan's name, which is also its container's and its stack's.
      - network_data_file: The network file in the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container: overcloud
      - network_data_file: network_data.yaml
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
      message: 'Networks: <% $.result.select($.name).join('', '') or ''none'' %>.'
      network_data: <% $.result %>
    tasks:
      list:
        action: tripleo.network.list
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          network_data_file: <% $.network_data_file %>
          credentials: <% $.credentials %>
  list_available_networks:
    description: |
      List the networks in the plan's networks folder.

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
      message: 'Available networks: <% $.result.select($.name).join('', '') or ''none'' %>.'
      available_networks: <% $.result %>
    tasks:
      list:
        action: tripleo.network.list_available
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
  update_networks:
    description: |
      Add networks or replace them by name, and generate their templates.

      - networks: Network entries, as in network_data.yaml, or names of available networks.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - network_data_file: The network file in the plan.
      - replace_all: Replace the whole list, rather than merge into it by name.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - networks
      - container: overcloud
      - dry_run: false
      - expected_revision: null
      - reason: null
      - network_data_file: network_data.yaml
      - replace_all: false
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
      network_data: <% $.result.network_data %>
    tasks:
      update:
        action: tripleo.network.update
        publish:
          result: <% pack_result() %>
        input:
          networks: <% $.networks %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          network_data_file: <% $.network_data_file %>
          replace_all: <% $.replace_all %>
          credentials: <% $.credentials %>
  delete_networks:
    description: |
      Remove networks that no role is on, and the templates generated for them.

      - network_names: Names of networks.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - network_data_file: The network file in the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - network_names
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - network_data_file: network_data.yaml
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
      network_data: <% $.result.network_data %>
    tasks:
      delete:
        action: tripleo.network.delete
        publish:
          result: <% pack_result() %>
        input:
          network_names: <% $.network_names %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          network_data_file: <% $.network_data_file %>
          credentials: <% $.credentials %>
  validate_roles:
    description: |
      Check the roles file.

      - container: The plan's name, which is also its container's and its stack's.
      - roles_data_file: The roles file in the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container: overcloud
      - roles_data_file: roles_data.yaml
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
      roles_data: <% $.result.roles_data %>
    tasks:
      validate:
        action: tripleo.role.validate
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          roles_data_file: <% $.roles_data_file %>
          credentials: <% $.credentials %>
  validate_networks:
    description: |
      Check the network file.

      - container: The plan's name, which is also its container's and its stack's.
      - network_data_file: The network file in the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container: overcloud
      - network_data_file: network_data.yaml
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
      network_data: <% $.result.network_data %>
    tasks:
      validate:
        action: tripleo.network.validate
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          network_data_file: <% $.network_data_file %>
          credentials: <% $.credentials %>
  validate_roles_and_networks:
    description: |
      Check both files, and that every network that a role names exists.

      - container: The plan's name, which is also its container's and its stack's.
      - roles_data_file: The roles file in the plan.
      - network_data_file: The network file in the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container: overcloud
      - roles_data_file: roles_data.yaml
      - network_data_file: network_data.yaml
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
      roles_data: <% $.result.roles_data %>
      network_data: <% $.result.network_data %>
    tasks:
      validate:
        action: tripleo.plan.validate_roles_and_networks
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          roles_data_file: <% $.roles_data_file %>
          network_data_file: <% $.network_data_file %>
          credentials: <% $.credentials %>
  get_passwords:
    description: |
      Return the plan's passwords in clear. They stay in this execution's output until you delete it.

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
      message: 'Passwords: <% $.result.len() %>.'
      passwords: <% $.result %>
    tasks:
      get:
        action: tripleo.parameters.get_passwords
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
  rotate_passwords:
    description: |
      Replace the listed passwords, or all that a live cloud can take anew.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - password_list: The passwords to rotate. Defaults to all that a live cloud can take anew.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - password_list: []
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
      rotated: <% $.result.rotated %>
      not_rotated: <% $.result.not_rotated %>
    tasks:
      rotate:
        action: tripleo.parameters.rotate_passwords
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          password_list: <% $.password_list %>
          credentials: <% $.credentials %>
  use_environment_passwords:
    description: |
      Deploy the passwords that the plan's environments set, in place of the stored ones that hide them.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - password_list: The passwords to switch. Defaults to all that an environment sets.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - password_list: null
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
      switched: <% $.result.switched %>
    tasks:
      switch:
        action: tripleo.parameters.use_environment_passwords
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          password_list: <% $.password_list %>
          credentials: <% $.credentials %>
  get_deprecated_parameters:
    description: |
      Find parameters that are deprecated, set but unused, or wrongly set for one role.

      - container: The plan's name, which is also its container's and its stack's.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container: overcloud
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
      deprecated: <% $.result.deprecated %>
      unused: <% $.result.unused %>
      invalid_role_specific: <% $.result.invalid_role_specific %>
    tasks:
      get:
        action: tripleo.parameters.get_deprecated
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
  set_secrets:
    description: |
      Set secrets from an object in Swift, which is then removed. The values never enter Mistral's
      database.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - source_url: swift://<container>/<object>: a YAML or JSON map of names to values. The object is
        removed once it is used.
      - unset: Secrets to remove from the plan.
      - validate: Have Heat check the values before anything is stored.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - source_url: null
      - unset: null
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
      names: <% $.result.names %>
    tasks:
      set:
        action: tripleo.parameters.set_secrets
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          source_url: <% $.source_url %>
          unset: <% $.unset %>
          validate: <% $.validate %>
          credentials: <% $.credentials %>
