version: '2.0'
name: tripleo.deployment.v1
description: Deploying a plan through Heat.

workflows:
  deploy_plan:
    description: Create or update the plan's stack from one revision, wait for Heat, and run the plan's steps.
    tags: [tripleo-common-managed]
    input:
      - container
      - revision: null
      - timeout: 240
      - approval: false
      - allow_destroy: false
      - skip_deploy_identifier: false
      - wait: true
      - run_steps: true
      - leave_open: false
      - run_validations: false
      - config_download: false
      - ssh_network: ctlplane
      - deployment_options: {}
      - preview_id: null
      - replace: null
      - preview_unread: false
      - with_passwords: false
      - deployment_id: null
      - skip_leaving: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.revision %>
      deployment_id: <% $.deployment_id %>
      stack_status: <% $.stack.stack_status %>
      outputs: <% $.stack.get(outputs) %>
      warnings: <% $.stack.warnings %>
      results: <% $.result.get(results) %>
      tempurl: <% $.result.get(tempurl) or $.stack.get(tempurl) %>
    tasks:
      begin:
        action: tripleo.deployment.begin
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          wait: <% $.wait %>
          run_steps: <% $.run_steps %>
          leave_open: <% $.leave_open %>
          approval: <% $.approval %>
          run_validations: <% $.run_validations %>
          config_download: <% $.config_download %>
          ssh_network: <% $.ssh_network %>
          deployment_options: <% $.deployment_options %>
          preview_id: <% $.preview_id %>
          replace: <% $.replace %>
          preview_unread: <% $.preview_unread %>
          with_passwords: <% $.with_passwords %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish:
          order: <% pack_result().delete(agents, retired_agents) %>
          has_agents: <% pack_result().has_agents %>
          deployment_id: <% pack_result().deployment_id %>
          revision: <% pack_result().revision %>
        on-success:
          - preview: <% $.order.approval %>
          - guard: <% not $.order.approval and not $.order.reviewed %>
          - provision_agents: <% $.order.reviewed and $.has_agents %>
          - deploy: <% $.order.reviewed and not $.has_agents %>
      guard:
        action: tripleo.deployment.preview
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success:
          - provision_agents: <% $.has_agents %>
          - deploy: <% not $.has_agents %>
      # The same under another name, which clients take to mean that an approval is awaited.
      preview:
        action: tripleo.deployment.preview
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success: await_approval
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          # Mistral goes on as whoever resumed it, so the rest needs their credentials.
          publish: {global: {credentials: <% pack_credentials(lasting => true) %>}}
          next: confirm_approval
      confirm_approval:
        action: tripleo.deployment.confirm_approval
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success:
          - provision_agents: <% pack_result().approved and $.has_agents %>
          - deploy: <% pack_result().approved and not $.has_agents %>
          - await_approval: <% not pack_result().approved %>
      # It also runs the steps of the servers that leave.
      provision_agents:
        action: tripleo.configuration.before_stack
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          skip_leaving: <% $.skip_leaving %>
          credentials: <% $.credentials %>
        retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}
        on-success: deploy
      deploy:
        action: tripleo.deployment.deploy
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          leave_open: <% $.leave_open %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% pack_result() %>, stack: <% pack_result() %>}
        on-success:
          - wait_for_stack: <% $.order.wait %>
      wait_for_stack:
        action: tripleo.deployment.poll
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% pack_result() %>, stack: <% pack_result() %>}
        retry: {count: 1000000, delay: <% pack_backoff() %>, continue-on: <% pack_pending() %>}
        on-success:
          - retire_agents: <% $.result.get(retires) %>
          - configure: <% $.order.get(runs_steps) and not $.result.get(retires) %>
      retire_agents:
        action: tripleo.configuration.after_stack
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}
        on-success: finish
      finish:
        action: tripleo.deployment.finish
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success:
          - configure: <% $.order.get(runs_steps) %>
      configure:
        workflow: tripleo.configuration.v1.run_steps
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
        on-success: record_success
        on-error: record_failure
      record_success:
        action: tripleo.configuration.finish
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% pack_result() %>}
      record_failure:
        action: tripleo.configuration.finish
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          failure: <% pack_failure().message %>
          credentials: <% $.credentials %>
        on-complete: fail(msg=<% pack_failure().message %>)

  deploy_and_configure:
    description: >-
      Deploy the plan with an agent on each server, wait for the agents, and run the plan's configuration
      steps. Steps that a server has done with the same inputs are skipped.
    tags: [tripleo-common-managed]
    input:
      - container
      - revision: null
      - timeout: 240
      - approval: false
      - allow_destroy: false
      - skip_deploy_identifier: false
      - preview_id: null
      - replace: null
      - preview_unread: false
      - with_passwords: false
      - skip_leaving: null
      - skip_servers: null
      - run_again: null
      - assume_done: null
      - rollback_on_failure: false
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.revision %>
      deployment_id: <% $.deployment_id %>
      warnings: <% $.stack.warnings %>
      stack_status: <% $.stack.stack_status %>
      outputs: <% $.stack.outputs %>
      results: <% $.result.results %>
      tempurl: <% $.result.tempurl or $.stack.tempurl %>
    tasks:
      begin:
        action: tripleo.deployment.begin
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          approval: <% $.approval %>
          preview_id: <% $.preview_id %>
          replace: <% $.replace %>
          preview_unread: <% $.preview_unread %>
          with_passwords: <% $.with_passwords %>
          configures: true
          skip_servers: <% $.skip_servers %>
          run_again: <% $.run_again %>
          assume_done: <% $.assume_done %>
          rollback_on_failure: <% $.rollback_on_failure %>
          credentials: <% $.credentials %>
        publish:
          deployment_id: <% pack_result().deployment_id %>
          revision: <% pack_result().revision %>
          rollback: <% pack_result().rollback %>
        on-success:
          - preview: <% pack_result().approval %>
          - guard: <% not pack_result().approval %>
      guard:
        action: tripleo.deployment.preview
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success: provision_agents
      # The same under another name, which clients take to mean that an approval is awaited.
      preview:
        action: tripleo.deployment.preview
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success: await_approval
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          # Mistral goes on as whoever resumed it, so the rest needs their credentials.
          publish: {global: {credentials: <% pack_credentials(lasting => true) %>}}
          next: confirm_approval
      confirm_approval:
        action: tripleo.deployment.confirm_approval
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success:
          - provision_agents: <% pack_result().approved %>
          - await_approval: <% not pack_result().approved %>
      # A sub-workflow would cost the engine more than all of these tasks.
      provision_agents:
        action: tripleo.configuration.before_stack
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          skip_leaving: <% $.skip_leaving %>
          credentials: <% $.credentials %>
        retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}
        on-success: deploy
        on-error:
          - record_failure: <% $.rollback != null %>
      deploy:
        action: tripleo.deployment.deploy
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          leave_open: true
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success: wait_for_stack
        on-error:
          - record_failure: <% $.rollback != null %>
      wait_for_stack:
        action: tripleo.deployment.poll
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          linger: true
          credentials: <% $.credentials %>
        publish: {stack: <% pack_result() %>}
        retry: {count: 1000000, delay: <% pack_backoff() %>, continue-on: <% pack_pending() %>}
        on-success:
          - retire_agents: <% $.stack.get(retires) %>
          - configure: <% not $.stack.get(retires) %>
        on-error:
          - record_failure: <% $.rollback != null %>
      retire_agents:
        action: tripleo.configuration.after_stack
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}
        on-success: configure
        on-error:
          - record_failure: <% $.rollback != null %>
      configure:
        action: tripleo.configuration.advance
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}
        on-success: record_success
        on-error: record_failure
      record_success:
        action: tripleo.configuration.finish
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% pack_result() %>}
      record_failure:
        action: tripleo.configuration.finish
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          failure: <% pack_failure().message %>
          credentials: <% $.credentials %>
        publish: {failure: <% pack_failure() %>}
        on-success:
          - prepare_rollback: <% $.rollback != null %>
          - fail(msg=<% pack_failure().message %>): <% $.rollback = null %>
        on-error: fail(msg=<% pack_failure().message %>)
      prepare_rollback:
        action: tripleo.deployment.prepare_rollback
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {back: <% pack_result() %>}
        on-success:
          - roll_back: <% $.back.revision != null %>
          - report_rollback: <% $.back.revision = null %>
      roll_back:
        workflow: deploy_and_configure
        input:
          container: <% $.container %>
          revision: <% $.back.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.rollback.allow_destroy %>
          skip_servers: <% $.skip_servers %>
        on-success: report_rollback
        on-error: report_rollback
      report_rollback:
        action: tripleo.deployment.report_rollback
        input:
          failure: <% $.failure %>
          prepared: <% $.back.message %>
          outcome: <% switch($.back.revision != null => task(roll_back).result) %>

  undeploy_plan:
    description: Delete the plan's stack and its servers' agents, with an approval if the policy requires one.
    tags: [tripleo-common-managed]
    input:
      - container
      - timeout: 240
      - skip_leaving: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
    tasks:
      begin:
        action: tripleo.deployment.begin_undeploy
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          can_wait: true
          credentials: <% $.credentials %>
        publish:
          deployment_id: <% pack_result().deployment_id %>
          has_agents: <% bool(pack_result().retired_agents) %>
        on-success:
          - await_approval: <% pack_result().approval %>
          - leave: <% not pack_result().approval and $.has_agents %>
          - undeploy: <% not pack_result().approval and not $.has_agents %>
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          # Mistral goes on as whoever resumed it, so the rest needs their credentials.
          publish: {global: {credentials: <% pack_credentials(lasting => true) %>}}
          next: confirm_approval
      confirm_approval:
        action: tripleo.deployment.confirm_approval
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success:
          - leave: <% pack_result().approved and $.has_agents %>
          - undeploy: <% pack_result().approved and not $.has_agents %>
          - await_approval: <% not pack_result().approved %>
      leave:
        action: tripleo.configuration.before_stack
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          skip_leaving: <% $.skip_leaving %>
          credentials: <% $.credentials %>
        retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}
        on-success: undeploy
      undeploy:
        action: tripleo.deployment.undeploy
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        on-success: wait_for_stack
      wait_for_stack:
        action: tripleo.deployment.poll
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% pack_result() %>}
        retry: {count: 1000000, delay: <% pack_backoff() %>, continue-on: <% pack_pending() %>}
        on-success:
          - retire_agents: <% $.result.get(retires) %>
      retire_agents:
        action: tripleo.configuration.after_stack
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}
        on-success: finish
      finish:
        action: tripleo.deployment.finish
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>

  preview_plan:
    action: tripleo.deployment.preview
    description: >-
      Show the plan's diff against the deployed revision, what Heat would add, update, replace or delete, and
      the losses. A deployment that is given the preview_id does exactly that, or nothing.
    required: [container]
    without: [timeout, allow_destroy, enforce, deployment_id]
    outputs:
      - revision
      - deployed_revision
      - diff
      - resource_changes
      - destroys
      - preview_id
      - changed
      - needs_allow_destroy
      - protected
      - approval
      - has_steps
      - steps
      - warnings
      - tempurl

  approve_deployment:
    action: tripleo.deployment.approve
    outputs: [deployment_id, execution_id, revision]

  reject_deployment:
    action: tripleo.deployment.reject
    outputs: [deployment_id, execution_id, revision]

  cancel_deployment:
    description: Cancel the plan's deployment, stop Heat with or without rollback, and wait until it has stopped.
    tags: [tripleo-common-managed]
    input:
      - container
      - deployment_id: null
      - rollback: false
      - reason: null
      - timeout: 240
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      deployment_id: <% $.result.deployment_id %>
      execution_id: <% $.result.execution_id %>
      revision: <% $.result.revision %>
      stack_status: <% $.result.stack_status %>
    tasks:
      cancel:
        action: tripleo.deployment.cancel
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          rollback: <% $.rollback %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% pack_result() %>}
        on-success: wait_for_stack
      wait_for_stack:
        action: tripleo.deployment.poll_cancel
        input:
          container: <% $.container %>
          deployment_id: <% $.result.deployment_id %>
          timeout: <% $.timeout %>
          credentials: <% $.credentials %>
        publish: {result: <% pack_result() %>}
        retry: {count: 1000000, delay: <% pack_backoff() %>, continue-on: <% pack_pending() %>}

  adopt_stack:
    action: tripleo.deployment.adopt_stack
    task: adopt
    description: Make a plan from the live stack of its name. The stack is not changed.
    outputs: [revision, missing_secrets, diff, warnings, tempurl]

  get_deployment_status:
    action: tripleo.deployment.get_deployment_status
    task: get
    description: Show the deployment's state, the deployed revision and the latest deployment records.
    outputs:
      - state
      - stack_status
      - revision
      - deployments
      - deployment_status
      - awaiting_approval
      - paused_resources
      - can_cancel
      - tempurl

  get_deployment_log:
    action: tripleo.deployment.get_deployment_log
    task: get
    outputs: [deployment, steps, events, tempurl]

  get_deployment_failures:
    action: tripleo.deployment.get_deployment_failures
    task: get
    description: List each failed resource, nested ones too, with Heat's reason.
    outputs:
      - stack_status
      - deployment_failures: <% $.result.resources %>
      - tempurl

  detect_drift:
    action: tripleo.deployment.detect_drift
    task: detect
    outputs:
      - drifted
      - findings
      - revision
      - deployed_revision
      - stack_status
      - diff
      - parameters
      - resources
      - tempurl
