---
version: '2.0'
name: tripleo.composition.v1
description: Compose a plan from plain Heat provider templates.

workflows:
  register_role:
    description: >-
      Add a provider template, and the files that it refers to, to the project's catalogue. Changed content
      makes a new version; equal content makes none.
    tags: [tripleo-common-managed]
    input:
      - name
      - template: null
      - files: null
      - source_url: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      name: <% $.result.name %>
      version: <% $.result.version %>
      created: <% $.result.created %>
    tasks:
      register_role:
        action: tripleo.composition.register_role
        input:
          name: <% $.name %>
          template: <% $.template %>
          files: <% $.files %>
          source_url: <% $.source_url %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  list_roles:
    description: List every version of the catalogue's roles, with its description, parameters and outputs.
    tags: [tripleo-common-managed]
    input:
      - name: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      roles: <% $.result.roles %>
      tempurl: <% $.result.tempurl %>
    tasks:
      list_roles:
        action: tripleo.composition.list_roles
        input:
          name: <% $.name %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  create_plan:
    description: Create an empty plan, to which roles from the catalogue can be added.
    tags: [tripleo-common-managed]
    input:
      - container
      - description: null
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
      create_plan:
        action: tripleo.composition.create_plan
        input:
          container: <% $.container %>
          description: <% $.description %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  add_role:
    description: Add one instance of a role to a plan, as a group that can be scaled.
    tags: [tripleo-common-managed]
    input:
      - container
      - role
      - version: null
      - name: null
      - count: 1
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
      name: <% $.result.name %>
      version: <% $.result.version %>
    tasks:
      add_role:
        action: tripleo.composition.add_role
        input:
          container: <% $.container %>
          role: <% $.role %>
          version: <% $.version %>
          name: <% $.name %>
          count: <% $.count %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  add_roles:
    description: Add many instances in one revision.
    tags: [tripleo-common-managed]
    input:
      - container
      - instances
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
    tasks:
      add_roles:
        action: tripleo.composition.add_roles
        input:
          container: <% $.container %>
          instances: <% $.instances %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  remove_role:
    description: Take an instance out of a plan, unless another uses its outputs.
    tags: [tripleo-common-managed]
    input:
      - container
      - name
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
    tasks:
      remove_role:
        action: tripleo.composition.remove_role
        input:
          container: <% $.container %>
          name: <% $.name %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  upgrade_role:
    description: >-
      Move an instance to another version of its role. It keeps its values and its Heat resource name. Reports
      the parameters that came, went or changed type.
    tags: [tripleo-common-managed]
    input:
      - container
      - name
      - version: null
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
        input:
          container: <% $.container %>
          name: <% $.name %>
          version: <% $.version %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  set_parameters:
    description: Set values and counts, and name the members to remove on scaling down.
    tags: [tripleo-common-managed]
    input:
      - container
      - parameters: null
      - counts: null
      - remove_members: null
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
    tasks:
      set_parameters:
        action: tripleo.composition.set_parameters
        input:
          container: <% $.container %>
          parameters: <% $.parameters %>
          counts: <% $.counts %>
          remove_members: <% $.remove_members %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  share_parameter:
    description: >-
      Give parameters of several instances one value. Without members, it covers every instance that declares
      the name.
    tags: [tripleo-common-managed]
    input:
      - container
      - name
      - members: null
      - value: null
      - value_from: null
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
      members: <% $.result.members %>
    tasks:
      share_parameter:
        action: tripleo.composition.share_parameter
        input:
          container: <% $.container %>
          name: <% $.name %>
          members: <% $.members %>
          value: <% $.value %>
          value_from: <% $.value_from %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  unshare_parameter:
    description: Make a shared parameter separate again, for some members or all. Each keeps the value.
    tags: [tripleo-common-managed]
    input:
      - container
      - name
      - members: null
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
      members: <% $.result.members %>
    tasks:
      unshare_parameter:
        action: tripleo.composition.unshare_parameter
        input:
          container: <% $.container %>
          name: <% $.name %>
          members: <% $.members %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  bind_parameter:
    description: Feed a parameter from another instance's output.
    tags: [tripleo-common-managed]
    input:
      - container
      - parameter
      - output
      - take: null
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
    tasks:
      bind_parameter:
        action: tripleo.composition.bind_parameter
        input:
          container: <% $.container %>
          parameter: <% $.parameter %>
          output: <% $.output %>
          take: <% $.take %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  unbind_parameter:
    description: Let a bound parameter take a value again.
    tags: [tripleo-common-managed]
    input:
      - container
      - parameter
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
    tasks:
      unbind_parameter:
        action: tripleo.composition.unbind_parameter
        input:
          container: <% $.container %>
          parameter: <% $.parameter %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  describe:
    description: >-
      List a plan's instances, parameters, values, sharing and bindings, the required values that are missing,
      and what could be shared. Hidden values are masked.
    tags: [tripleo-common-managed]
    input:
      - container
      - revision: null
      - names: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      instances: <% $.result.instances %>
      shared: <% $.result.shared %>
      bindings: <% $.result.bindings %>
      other_parameters: <% $.result.other_parameters %>
      missing: <% $.result.missing %>
      suggestions: <% $.result.suggestions %>
      tempurl: <% $.result.tempurl %>
    tasks:
      describe:
        action: tripleo.composition.describe
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          names: <% $.names %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
