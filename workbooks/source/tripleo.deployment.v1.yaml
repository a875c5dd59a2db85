version: '2.0'
name: tripleo.deployment.v1
description: Deploying a plan through Heat.

workflows:
  deploy_plan:
    description: Create or update the plan's stack from one revision, wait for Heat, and run the plan's steps.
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
    lasting: true
    output:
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
        pass: [container, revision, timeout, skip_deploy_identifier, allow_destroy, wait, run_steps,
               leave_open, approval, run_validations, config_download, ssh_network, deployment_options,
               preview_id, replace, preview_unread, with_passwords, deployment_id]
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
      guard: &review
        action: tripleo.deployment.preview
        pass: [container, revision, timeout, skip_deploy_identifier, allow_destroy, deployment_id]
        on-success:
          - provision_agents: <% $.has_agents %>
          - deploy: <% not $.has_agents %>
      # The same under another name, which clients take to mean that an approval is awaited.
      preview: &preview
        <<: *review
        on-success: await_approval
      await_approval: &await_approval
        action: std.noop
        pause-before: true
        on-success:
          # Mistral goes on as whoever resumed it, so the rest needs their credentials.
          publish: {global: {credentials: <% pack_credentials(lasting => true) %>}}
          next: confirm_approval
      confirm_approval: &confirm_approval
        action: tripleo.deployment.confirm_approval
        pass: [container, deployment_id]
        on-success:
          - provision_agents: <% pack_result().approved and $.has_agents %>
          - deploy: <% pack_result().approved and not $.has_agents %>
          - await_approval: <% not pack_result().approved %>
      # It also runs the steps of the servers that leave.
      provision_agents:
        action: tripleo.configuration.before_stack
        pass: [container, deployment_id, skip_leaving]
        poll: agent_pause
        on-success: deploy
      deploy:
        action: tripleo.deployment.deploy
        pass: [container, revision, timeout, skip_deploy_identifier, allow_destroy, leave_open, deployment_id]
        # Mistral limits all that a task publishes together, so what is bulky goes only once.
        publish: &stack
          result: <% pack_result().delete(outputs, warnings) %>
          stack: <% pack_result() %>
        on-success:
          - wait_for_stack: <% $.order.wait %>
      wait_for_stack:
        action: tripleo.deployment.poll
        pass: [container, deployment_id]
        publish: *stack
        poll: pack_backoff
        on-success:
          - retire_agents: <% $.result.get(retires) %>
          - configure: <% $.order.get(runs_steps) and not $.result.get(retires) %>
      retire_agents:
        action: tripleo.configuration.after_stack
        pass: [container, deployment_id]
        poll: agent_pause
        on-success: finish
      finish:
        action: tripleo.deployment.finish
        pass: [container, deployment_id]
        on-success:
          - configure: <% $.order.get(runs_steps) %>
      configure:
        workflow: tripleo.configuration.v1.run_steps
        pass: [container, deployment_id]
        on-success: record_success
        on-error: record_failure
      record_success:
        action: tripleo.configuration.finish
        pass: [container, deployment_id]
        publish: {result: <% pack_result() %>}
      record_failure:
        action: tripleo.configuration.finish
        pass: [container, deployment_id]
        input:
          failure: <% pack_failure().message %>
        on-complete: fail(msg=<% pack_failure().message %>)

  deploy_and_configure:
    description: >-
      Deploy the plan with an agent on each server, wait for the agents, and run the plan's configuration
      steps. Steps that a server has done with the same inputs are skipped.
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
      - deployment_id: null
    lasting: true
    output:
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
        pass: [container, revision, timeout, skip_deploy_identifier, allow_destroy, approval, preview_id,
               replace, preview_unread, with_passwords, skip_servers, run_again, assume_done,
               rollback_on_failure, deployment_id]
        input:
          configures: true
        publish:
          deployment_id: <% pack_result().deployment_id %>
          revision: <% pack_result().revision %>
          rollback: <% pack_result().rollback %>
        on-success:
          - preview: <% pack_result().approval %>
          - guard: <% not pack_result().approval %>
      guard:
        <<: *review
        on-success: provision_agents
      preview: *preview
      await_approval: *await_approval
      confirm_approval:
        <<: *confirm_approval
        on-success:
          - provision_agents: <% pack_result().approved %>
          - await_approval: <% not pack_result().approved %>
      # A sub-workflow would cost the engine more than all of these tasks.
      provision_agents:
        action: tripleo.configuration.before_stack
        pass: [container, deployment_id, skip_leaving]
        poll: agent_pause
        on-success: deploy
        on-error:
          - record_failure: <% $.rollback != null %>
      deploy:
        action: tripleo.deployment.deploy
        pass: [container, revision, timeout, skip_deploy_identifier, allow_destroy, deployment_id]
        input:
          leave_open: true
        on-success: wait_for_stack
        on-error:
          - record_failure: <% $.rollback != null %>
      wait_for_stack:
        action: tripleo.deployment.poll
        pass: [container, deployment_id]
        input:
          linger: true
        publish: {stack: <% pack_result() %>}
        poll: pack_backoff
        on-success:
          - retire_agents: <% $.stack.get(retires) %>
          - configure: <% not $.stack.get(retires) %>
        on-error:
          - record_failure: <% $.rollback != null %>
      retire_agents:
        action: tripleo.configuration.after_stack
        pass: [container, deployment_id]
        poll: agent_pause
        on-success: configure
        on-error:
          - record_failure: <% $.rollback != null %>
      configure:
        action: tripleo.configuration.advance
        pass: [container, deployment_id]
        poll: agent_pause
        on-success: record_success
        on-error: record_failure
      record_success:
        action: tripleo.configuration.finish
        pass: [container, deployment_id]
        publish: {result: <% pack_result() %>}
      record_failure:
        action: tripleo.configuration.finish
        pass: [container, deployment_id]
        input:
          failure: <% pack_failure().message %>
        publish: {failure: <% pack_failure() %>}
        on-success:
          - prepare_rollback: <% $.rollback != null %>
          - fail(msg=<% pack_failure().message %>): <% $.rollback = null %>
        on-error: fail(msg=<% pack_failure().message %>)
      prepare_rollback:
        action: tripleo.deployment.prepare_rollback
        pass: [container, deployment_id]
        publish: {back: <% pack_result() %>}
        on-success:
          - roll_back: <% $.back.revision != null %>
          - report_rollback: <% $.back.revision = null %>
      roll_back:
        workflow: deploy_and_configure
        pass: [container, timeout, skip_deploy_identifier, skip_servers]
        input:
          revision: <% $.back.revision %>
          allow_destroy: <% $.rollback.allow_destroy %>
        on-success: report_rollback
        on-error: report_rollback
      report_rollback:
        action: tripleo.deployment.report_rollback
        pass: [failure]
        input:
          prepared: <% $.back.message %>
          outcome: <% switch($.back.revision != null => task(roll_back).result) %>

  undeploy_plan:
    description: Delete the plan's stack and its servers' agents, with an approval if the policy requires one.
    input:
      - container
      - timeout: 240
      - skip_leaving: null
      - deployment_id: null
    lasting: true
    output:
      message: <% $.result.message %>
    tasks:
      begin:
        action: tripleo.deployment.begin_undeploy
        pass: [container, timeout, deployment_id]
        input:
          can_wait: true
        publish:
          deployment_id: <% pack_result().deployment_id %>
          has_agents: <% bool(pack_result().retired_agents) %>
        on-success:
          - await_approval: <% pack_result().approval %>
          - leave: <% not pack_result().approval and $.has_agents %>
          - undeploy: <% not pack_result().approval and not $.has_agents %>
      await_approval: *await_approval
      confirm_approval:
        <<: *confirm_approval
        on-success:
          - leave: <% pack_result().approved and $.has_agents %>
          - undeploy: <% pack_result().approved and not $.has_agents %>
          - await_approval: <% not pack_result().approved %>
      leave:
        action: tripleo.configuration.before_stack
        pass: [container, deployment_id, skip_leaving]
        poll: agent_pause
        on-success: undeploy
      undeploy:
        action: tripleo.deployment.undeploy
        pass: [container, timeout, deployment_id]
        on-success: wait_for_stack
      wait_for_stack:
        action: tripleo.deployment.poll
        pass: [container, deployment_id]
        publish: {result: <% pack_result() %>}
        poll: pack_backoff
        on-success:
          - retire_agents: <% $.result.get(retires) %>
      retire_agents:
        action: tripleo.configuration.after_stack
        pass: [container, deployment_id]
        poll: agent_pause
        on-success: finish
      finish:
        action: tripleo.deployment.finish
        pass: [container, deployment_id]

  preview_plan:
    action: tripleo.deployment.preview
    description: >-
      Show the plan's diff against the deployed revision, what Heat would add, update, replace or delete, and
      the losses. A deployment that is given the preview_id does exactly that, or nothing.
    required: [container]
    without: [timeout, allow_destroy, enforce, deployment_id]

  approve_deployment:
    action: tripleo.deployment.approve

  reject_deployment:
    action: tripleo.deployment.reject

  cancel_deployment:
    description: Cancel the plan's deployment, stop Heat with or without rollback, and wait until it has stopped.
    input:
      - container
      - deployment_id: null
      - rollback: false
      - reason: null
      - timeout: 240
    lasting: true
    output:
      message: <% $.result.message %>
      deployment_id: <% $.result.deployment_id %>
      execution_id: <% $.result.execution_id %>
      revision: <% $.result.revision %>
      stack_status: <% $.result.stack_status %>
    tasks:
      cancel:
        action: tripleo.deployment.cancel
        pass: [container, deployment_id, rollback, reason]
        publish: {result: <% pack_result() %>}
        on-success: wait_for_stack
      wait_for_stack:
        action: tripleo.deployment.poll_cancel
        pass: [container, timeout]
        input:
          deployment_id: <% $.result.deployment_id %>
        publish: {result: <% pack_result() %>}
        poll: pack_backoff

  adopt_stack:
    action: tripleo.deployment.adopt_stack
    task: adopt
    description: Make a plan from the live stack of its name. The stack is not changed.

  get_deployment_status:
    action: tripleo.deployment.get_deployment_status
    task: get
    description: Show the deployment's state, the deployed revision and the latest deployment records.

  get_deployment_log:
    action: tripleo.deployment.get_deployment_log
    task: get

  get_deployment_failures:
    action: tripleo.deployment.get_deployment_failures
    task: get
    description: List each failed resource, nested ones too, with Heat's reason.
    without: [resources, failures]
    outputs:
      deployment_failures: <% $.result.resources %>

  detect_drift:
    action: tripleo.deployment.detect_drift
    task: detect
