# Generated from source/tripleo.composition.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.composition.v1
description: Compose a plan from plain Heat provider templates.
workflows:
  register_role:
    description: |
      Add a provider template, and the files that it refers to, to the project's catalogue. Changed
      content makes a new version; equal content makes none.

      - name: The role's name in the catalogue.
      - template: The template's text, or its path in files or the source. Defaults to <name>.yaml.
      - files: The text of each file that it refers to, by path.
      - source_url: A git URL, a tarball's URL or swift://<container>/<object> to read from.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - name
      - template: null
      - files: null
      - source_url: null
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
      name: <% $.result.name %>
      version: <% $.result.version %>
      created: <% $.result.created %>
    tasks:
      register_role:
        action: tripleo.composition.register_role
        publish:
          result: <% pack_result() %>
        input:
          name: <% $.name %>
          template: <% $.template %>
          files: <% $.files %>
          source_url: <% $.source_url %>
          credentials: <% $.credentials %>
  list_roles:
    description: |
      List every version of the catalogue's roles, with its description, parameters and outputs.

      - name: List only this role.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - name: null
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
      roles: <% $.result.roles %>
    tasks:
      list_roles:
        action: tripleo.composition.list_roles
        publish:
          result: <% pack_result() %>
        input:
          name: <% $.name %>
          credentials: <% $.credentials %>
  create_plan:
    description: |
      Create an empty plan, to which roles from the catalogue can be added.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - description: What the plan is for.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - description: null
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
      create_plan:
        action: tripleo.composition.create_plan
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          description: <% $.description %>
          credentials: <% $.credentials %>
  add_role:
    description: |
      Add one instance of a role to a plan, as a group that can be scaled.

      - role: The role's name in the catalogue.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - version: The role's version. Defaults to the latest.
      - name: The instance's name. Defaults to the role's.
      - count: How many members the instance has.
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
      - version: null
      - name: null
      - count: 1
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
      name: <% $.result.name %>
      version: <% $.result.version %>
    tasks:
      add_role:
        action: tripleo.composition.add_role
        publish:
          result: <% pack_result() %>
        input:
          role: <% $.role %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          version: <% $.version %>
          name: <% $.name %>
          count: <% $.count %>
          credentials: <% $.credentials %>
  add_roles:
    description: |
      Add many instances in one revision.

      - instances: Maps of role, and optionally version, name and count, as add_role takes them.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - instances
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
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
    tasks:
      add_roles:
        action: tripleo.composition.add_roles
        publish:
          result: <% pack_result() %>
        input:
          instances: <% $.instances %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
  remove_role:
    description: |
      Take an instance out of a plan, unless another uses its outputs.

      - name: The instance's name.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - name
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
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
    tasks:
      remove_role:
        action: tripleo.composition.remove_role
        publish:
          result: <% pack_result() %>
        input:
          name: <% $.name %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
  upgrade_role:
    description: |
      Move an instance to another version of its role. It keeps its values and its Heat resource name.
      Reports the parameters that came, went or changed type.

      - name: The instance's name.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - version: The role's version. Defaults to the latest.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - name
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - version: null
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
      previous_version: <% $.result.previous_version %>
      version: <% $.result.version %>
      added: <% $.result.added %>
      removed: <% $.result.removed %>
      retyped: <% $.result.retyped %>
      dropped_values: <% $.result.dropped_values %>
      renamed: <% $.result.renamed %>
    tasks:
      upgrade_role:
        action: tripleo.composition.upgrade_role
        publish:
          result: <% pack_result() %>
        input:
          name: <% $.name %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          version: <% $.version %>
          credentials: <% $.credentials %>
  set_parameters:
    description: |
      Set values and counts, and name the members to remove on scaling down.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - parameters: Values by <instance>::<parameter> or shared name. Null takes a value back.
      - counts: The new count of each instance.
      - remove_members: For each instance, the indexes of members to remove. Lower its count too.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - parameters: null
      - counts: null
      - remove_members: null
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
    tasks:
      set_parameters:
        action: tripleo.composition.set_parameters
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          parameters: <% $.parameters %>
          counts: <% $.counts %>
          remove_members: <% $.remove_members %>
          credentials: <% $.credentials %>
  share_parameter:
    description: |
      Give parameters of several instances one value. Without members, it covers every instance that
      declares the name.

      - name: The shared parameter's name.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - members: Each is <instance>::<parameter>, or an instance that declares the name. Defaults to all.
      - value: The shared value.
      - value_from: The member whose value all get.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - name
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - members: null
      - value: null
      - value_from: null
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
      members: <% $.result.members %>
    tasks:
      share_parameter:
        action: tripleo.composition.share_parameter
        publish:
          result: <% pack_result() %>
        input:
          name: <% $.name %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          members: <% $.members %>
          value: <% $.value %>
          value_from: <% $.value_from %>
          credentials: <% $.credentials %>
  unshare_parameter:
    description: |
      Make a shared parameter separate again, for some members or all. Each keeps the value.

      - name: The shared parameter's name.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - members: Each is <instance>::<parameter>, or an instance that declares the name. Defaults to all.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - name
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - members: null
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
      members: <% $.result.members %>
    tasks:
      unshare_parameter:
        action: tripleo.composition.unshare_parameter
        publish:
          result: <% pack_result() %>
        input:
          name: <% $.name %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          members: <% $.members %>
          credentials: <% $.credentials %>
  bind_parameter:
    description: |
      Feed a parameter from another instance's output.

      - parameter: <instance>::<parameter>, or a shared name.
      - output: <instance>::<output>.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - take: The first member's output, or a list of all. Defaults to all for a list parameter.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - parameter
      - output
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
      - take: null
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
    tasks:
      bind_parameter:
        action: tripleo.composition.bind_parameter
        publish:
          result: <% pack_result() %>
        input:
          parameter: <% $.parameter %>
          output: <% $.output %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          take: <% $.take %>
          credentials: <% $.credentials %>
  unbind_parameter:
    description: |
      Let a bound parameter take a value again.

      - parameter: <instance>::<parameter>.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - parameter
      - container
      - dry_run: false
      - expected_revision: null
      - reason: null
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
    tasks:
      unbind_parameter:
        action: tripleo.composition.unbind_parameter
        publish:
          result: <% pack_result() %>
        input:
          parameter: <% $.parameter %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
  describe:
    description: |
      List a plan's instances, parameters, values, sharing and bindings, the required values that are
      missing, and what could be shared. Hidden values are masked.

      - container: The plan's name, which is also its container's and its stack's.
      - revision: A revision of the plan. Defaults to the newest.
      - names: Describe only these instances.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - revision: null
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
      instances: <% $.result.instances %>
      shared: <% $.result.shared %>
      bindings: <% $.result.bindings %>
      other_parameters: <% $.result.other_parameters %>
      missing: <% $.result.missing %>
      suggestions: <% $.result.suggestions %>
      tempurl: <% $.result.tempurl %>
      revision: <% $.result.revision %>
    tasks:
      describe:
        action: tripleo.composition.describe
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          names: <% $.names %>
          credentials: <% $.credentials %>
