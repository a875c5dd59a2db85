# Generated from source/tripleo.deployment.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.deployment.v1
description: Deploying a plan through Heat.
workflows:
  deploy_plan:
    description: |
      Create or update the plan's stack from one revision, wait for Heat, and run the plan's steps.

      - container: The plan's name, which is also its container's and its stack's.
      - revision: A revision of the plan. Defaults to the newest.
      - timeout: Minutes that Heat may take.
      - approval: Pause after the preview, until someone approves the deployment.
      - allow_destroy: Allow the losses: removing members, and deleting or replacing what may hold state.
      - skip_deploy_identifier: Send an empty DeployIdentifier, so that unchanged resources are left
        alone.
      - wait: With false, return as soon as Heat accepts.
      - run_steps: Run the plan's steps after the stack, if it has any and `wait` is true.
      - leave_open: Leave the deployment's record for the caller's configuration steps to finish.
      - run_validations: Accepted for TripleO's clients. It must be false: the pack does not run Ansible.
      - config_download: Accepted for TripleO's clients. It must be false: the pack does not run Ansible.
      - ssh_network: Accepted for TripleO's clients, and not used.
      - deployment_options: Accepted for TripleO's clients, and not used.
      - preview_id: Do what this preview showed, or fail with StalePreview.
      - replace: Resources or members to replace, by their paths in a preview.
      - preview_unread: Nobody has read the preview, so refuse what a deployment without one would.
      - with_passwords: Deploy an older revision although its secrets were replaced since.
      - deployment_id: The id of the record that an earlier task of this deployment began.
      - skip_leaving: Servers to remove without their `when: leaving` steps, such as dead ones; or `all`.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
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
    vars:
      credentials: <% pack_credentials(lasting => true) %>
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
      guard:
        action: tripleo.deployment.preview
        on-success:
          - provision_agents: <% $.has_agents %>
          - deploy: <% not $.has_agents %>
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      preview:
        action: tripleo.deployment.preview
        on-success: await_approval
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          publish:
            global:
              credentials: <% pack_credentials(lasting => true) %>
          next: confirm_approval
      confirm_approval:
        action: tripleo.deployment.confirm_approval
        on-success:
          - provision_agents: <% pack_result().approved and $.has_agents %>
          - deploy: <% pack_result().approved and not $.has_agents %>
          - await_approval: <% not pack_result().approved %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      provision_agents:
        action: tripleo.configuration.before_stack
        on-success: deploy
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          skip_leaving: <% $.skip_leaving %>
          credentials: <% $.credentials %>
      deploy:
        action: tripleo.deployment.deploy
        publish:
          result: <% pack_result().delete(outputs, warnings) %>
          stack: <% pack_result() %>
        on-success:
          - wait_for_stack: <% $.order.wait %>
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          leave_open: <% $.leave_open %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      wait_for_stack:
        action: tripleo.deployment.poll
        publish:
          result: <% pack_result().delete(outputs, warnings) %>
          stack: <% pack_result() %>
        on-success:
          - retire_agents: <% $.result.get(retires) %>
          - configure: <% $.order.get(runs_steps) and not $.result.get(retires) %>
        retry:
          count: 1000000
          delay: <% pack_backoff() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      retire_agents:
        action: tripleo.configuration.after_stack
        on-success: finish
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      finish:
        action: tripleo.deployment.finish
        on-success:
          - configure: <% $.order.get(runs_steps) %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      configure:
        workflow: tripleo.configuration.v1.run_steps
        on-success: record_success
        on-error: record_failure
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
      record_success:
        action: tripleo.configuration.finish
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      record_failure:
        action: tripleo.configuration.finish
        on-complete: fail(msg=<% pack_failure().message %>)
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          failure: <% pack_failure().message %>
          credentials: <% $.credentials %>
  deploy_and_configure:
    description: |
      Deploy the plan with an agent on each server, wait for the agents, and run the plan's configuration
      steps. Steps that a server has done with the same inputs are skipped.

      - container: The plan's name, which is also its container's and its stack's.
      - revision: A revision of the plan. Defaults to the newest.
      - timeout: Minutes that Heat may take.
      - approval: Pause after the preview, until someone approves the deployment.
      - allow_destroy: Allow the losses: removing members, and deleting or replacing what may hold state.
      - skip_deploy_identifier: Send an empty DeployIdentifier, so that unchanged resources are left
        alone.
      - preview_id: Do what this preview showed, or fail with StalePreview.
      - replace: Resources or members to replace, by their paths in a preview.
      - preview_unread: Nobody has read the preview, so refuse what a deployment without one would.
      - with_passwords: Deploy an older revision although its secrets were replaced since.
      - skip_leaving: Servers to remove without their `when: leaving` steps, such as dead ones; or `all`.
      - skip_servers: Servers to pass over, such as dead ones. Their steps stay due.
      - run_again: Steps to run even where they are done.
      - assume_done: Steps with `once` that have run for their present value.
      - rollback_on_failure: If it fails, roll the plan back to the last good revision, and deploy that.
      - deployment_id: The id of the record that an earlier task of this deployment began.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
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
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials(lasting => true) %>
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
        publish:
          deployment_id: <% pack_result().deployment_id %>
          revision: <% pack_result().revision %>
          rollback: <% pack_result().rollback %>
        on-success:
          - preview: <% pack_result().approval %>
          - guard: <% not pack_result().approval %>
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
          skip_servers: <% $.skip_servers %>
          run_again: <% $.run_again %>
          assume_done: <% $.assume_done %>
          rollback_on_failure: <% $.rollback_on_failure %>
          deployment_id: <% $.deployment_id %>
          configures: true
          credentials: <% $.credentials %>
      guard:
        action: tripleo.deployment.preview
        on-success: provision_agents
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      preview:
        action: tripleo.deployment.preview
        on-success: await_approval
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          publish:
            global:
              credentials: <% pack_credentials(lasting => true) %>
          next: confirm_approval
      confirm_approval:
        action: tripleo.deployment.confirm_approval
        on-success:
          - provision_agents: <% pack_result().approved %>
          - await_approval: <% not pack_result().approved %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      provision_agents:
        action: tripleo.configuration.before_stack
        on-success: deploy
        on-error:
          - record_failure: <% $.rollback != null %>
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          skip_leaving: <% $.skip_leaving %>
          credentials: <% $.credentials %>
      deploy:
        action: tripleo.deployment.deploy
        on-success: wait_for_stack
        on-error:
          - record_failure: <% $.rollback != null %>
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          deployment_id: <% $.deployment_id %>
          leave_open: true
          credentials: <% $.credentials %>
      wait_for_stack:
        action: tripleo.deployment.poll
        publish:
          stack: <% pack_result() %>
        on-success:
          - retire_agents: <% $.stack.get(retires) %>
          - configure: <% not $.stack.get(retires) %>
        on-error:
          - record_failure: <% $.rollback != null %>
        retry:
          count: 1000000
          delay: <% pack_backoff() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          linger: true
          credentials: <% $.credentials %>
      retire_agents:
        action: tripleo.configuration.after_stack
        on-success: configure
        on-error:
          - record_failure: <% $.rollback != null %>
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      configure:
        action: tripleo.configuration.advance
        on-success: record_success
        on-error: record_failure
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      record_success:
        action: tripleo.configuration.finish
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      record_failure:
        action: tripleo.configuration.finish
        publish:
          failure: <% pack_failure() %>
        on-success:
          - prepare_rollback: <% $.rollback != null %>
          - fail(msg=<% pack_failure().message %>): <% $.rollback = null %>
        on-error: fail(msg=<% pack_failure().message %>)
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          failure: <% pack_failure().message %>
          credentials: <% $.credentials %>
      prepare_rollback:
        action: tripleo.deployment.prepare_rollback
        publish:
          back: <% pack_result() %>
        on-success:
          - roll_back: <% $.back.revision != null %>
          - report_rollback: <% $.back.revision = null %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      roll_back:
        workflow: deploy_and_configure
        on-success: report_rollback
        on-error: report_rollback
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          skip_servers: <% $.skip_servers %>
          revision: <% $.back.revision %>
          allow_destroy: <% $.rollback.allow_destroy %>
      report_rollback:
        action: tripleo.deployment.report_rollback
        input:
          failure: <% $.failure %>
          prepared: <% $.back.message %>
          outcome: <% switch($.back.revision != null => task(roll_back).result) %>
          credentials: <% $.credentials %>
  undeploy_plan:
    description: |
      Delete the plan's stack and its servers' agents, with an approval if the policy requires one.

      - container: The plan's name, which is also its container's and its stack's.
      - timeout: Minutes that Heat may take.
      - skip_leaving: Servers to remove without their `when: leaving` steps, such as dead ones; or `all`.
      - deployment_id: The id of the record that an earlier task of this deployment began.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - timeout: 240
      - skip_leaving: null
      - deployment_id: null
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials(lasting => true) %>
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
    tasks:
      begin:
        action: tripleo.deployment.begin_undeploy
        publish:
          deployment_id: <% pack_result().deployment_id %>
          has_agents: <% bool(pack_result().retired_agents) %>
        on-success:
          - await_approval: <% pack_result().approval %>
          - leave: <% not pack_result().approval and $.has_agents %>
          - undeploy: <% not pack_result().approval and not $.has_agents %>
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          deployment_id: <% $.deployment_id %>
          can_wait: true
          credentials: <% $.credentials %>
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          publish:
            global:
              credentials: <% pack_credentials(lasting => true) %>
          next: confirm_approval
      confirm_approval:
        action: tripleo.deployment.confirm_approval
        on-success:
          - leave: <% pack_result().approved and $.has_agents %>
          - undeploy: <% pack_result().approved and not $.has_agents %>
          - await_approval: <% not pack_result().approved %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      leave:
        action: tripleo.configuration.before_stack
        on-success: undeploy
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          skip_leaving: <% $.skip_leaving %>
          credentials: <% $.credentials %>
      undeploy:
        action: tripleo.deployment.undeploy
        on-success: wait_for_stack
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      wait_for_stack:
        action: tripleo.deployment.poll
        publish:
          result: <% pack_result() %>
        on-success:
          - retire_agents: <% $.result.get(retires) %>
        retry:
          count: 1000000
          delay: <% pack_backoff() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      retire_agents:
        action: tripleo.configuration.after_stack
        on-success: finish
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
      finish:
        action: tripleo.deployment.finish
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
  preview_plan:
    description: |
      Show the plan's diff against the deployed revision, what Heat would add, update, replace or delete,
      and the losses. A deployment that is given the preview_id does exactly that, or nothing.

      - container: The plan's name, which is also its container's and its stack's.
      - revision: A revision of the plan. Defaults to the newest.
      - skip_deploy_identifier: Send an empty DeployIdentifier, so that unchanged resources are left
        alone.
      - source_url: Preview the plan with these files laid over it, and do not store them.
      - remove_missing: Leave out the files that the source does not have.
      - keep_settings: Keep the parameters and environments that the source's plan-environment.yaml lacks.
      - exact: Preview the plan made equal to the source. Only secrets stay.
      - validate_stack: Check the source's values and their names, as a push does.
      - expected_revision: Fail unless the plan is still at this revision or revision_id.
      - reason: Why, for the revision that deploying the preview stores.
      - replace: Resources or members to replace, by their paths in a preview.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - revision: null
      - skip_deploy_identifier: false
      - source_url: null
      - remove_missing: false
      - keep_settings: true
      - exact: false
      - validate_stack: false
      - expected_revision: null
      - reason: null
      - replace: null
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
      preview_id: <% $.result.preview_id %>
      revision: <% $.result.revision %>
      deployed_revision: <% $.result.deployed_revision %>
      changed: <% $.result.changed %>
      diff: <% $.result.diff %>
      resource_changes: <% $.result.resource_changes %>
      destroys: <% $.result.destroys %>
      needs_allow_destroy: <% $.result.needs_allow_destroy %>
      protected: <% $.result.protected %>
      approval: <% $.result.approval %>
      has_steps: <% $.result.has_steps %>
      steps: <% $.result.steps %>
      pending_inputs: <% $.result.pending_inputs %>
      dependants: <% $.result.dependants %>
    tasks:
      preview:
        action: tripleo.deployment.preview
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          source_url: <% $.source_url %>
          remove_missing: <% $.remove_missing %>
          keep_settings: <% $.keep_settings %>
          exact: <% $.exact %>
          validate_stack: <% $.validate_stack %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          replace: <% $.replace %>
          credentials: <% $.credentials %>
  approve_deployment:
    description: |
      Approve the plan's waiting deployment, which goes on with your credentials.

      - container: The plan's name, which is also its container's and its stack's.
      - deployment_id: The id of a deployment's record. Needed only if several are waiting.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - deployment_id: null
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
      deployment_id: <% $.result.deployment_id %>
      execution_id: <% $.result.execution_id %>
      revision: <% $.result.revision %>
    tasks:
      approve:
        action: tripleo.deployment.approve
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
  reject_deployment:
    description: |
      Reject the plan's waiting deployment.

      - container: The plan's name, which is also its container's and its stack's.
      - deployment_id: The id of a deployment's record. Needed only if several are waiting.
      - reason: Why, for the deployment's record.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - deployment_id: null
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
      deployment_id: <% $.result.deployment_id %>
      execution_id: <% $.result.execution_id %>
      revision: <% $.result.revision %>
    tasks:
      reject:
        action: tripleo.deployment.reject
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
  cancel_deployment:
    description: |
      Cancel the plan's deployment, stop Heat with or without rollback, and wait until it has stopped.

      - container: The plan's name, which is also its container's and its stack's.
      - deployment_id: The id of a deployment's record. Needed only if several are waiting.
      - rollback: Have Heat undo the update so far, if it is updating the stack.
      - reason: Why, for the deployment's record.
      - timeout: Minutes that Heat may take.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - deployment_id: null
      - rollback: false
      - reason: null
      - timeout: 240
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials(lasting => true) %>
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
      deployment_id: <% $.result.deployment_id %>
      execution_id: <% $.result.execution_id %>
      revision: <% $.result.revision %>
      stack_status: <% $.result.stack_status %>
    tasks:
      cancel:
        action: tripleo.deployment.cancel
        publish:
          result: <% pack_result() %>
        on-success: wait_for_stack
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          rollback: <% $.rollback %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
      wait_for_stack:
        action: tripleo.deployment.poll_cancel
        publish:
          result: <% pack_result() %>
        retry:
          count: 1000000
          delay: <% pack_backoff() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          deployment_id: <% $.result.deployment_id %>
          credentials: <% $.credentials %>
  adopt_stack:
    description: |
      Make a plan from the live stack of its name. The stack is not changed.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the stack and return the plan's diff, but store nothing.
      - reason: Why, for the plan's history.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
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
      missing_secrets: <% $.result.missing_secrets %>
    tasks:
      adopt:
        action: tripleo.deployment.adopt_stack
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
  get_deployment_status:
    description: |
      Show the deployment's state, the deployed revision and the latest deployment records.

      - plan: The plan's name, which is also its container's and its stack's.
      - container: Another name for `plan`, as other workflows have it.
      - limit: How many records to list.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - plan: overcloud
      - container: null
      - limit: 10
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
      state: <% $.result.state %>
      stack_status: <% $.result.stack_status %>
      revision: <% $.result.revision %>
      deployments: <% $.result.deployments %>
      deployment_status: <% $.result.deployment_status %>
      awaiting_approval: <% $.result.awaiting_approval %>
      paused_resources: <% $.result.paused_resources %>
      unfinished: <% $.result.unfinished %>
      can_cancel: <% $.result.can_cancel %>
      setback: <% $.result.setback %>
      has_more: <% $.result.has_more %>
    tasks:
      get:
        action: tripleo.deployment.get_deployment_status
        publish:
          result: <% pack_result() %>
        input:
          plan: <% $.plan %>
          container: <% $.container %>
          limit: <% $.limit %>
          credentials: <% $.credentials %>
  get_deployment_log:
    description: |
      Each step on each server with its state, time and output, and Heat's events.

      - container: The plan's name, which is also its container's and its stack's.
      - deployment_id: A deployment's id. Defaults to the newest.
      - server: Show only this server's steps.
      - with_output: Also give the output of steps that did not fail.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - deployment_id: null
      - server: null
      - with_output: true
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
      deployment: <% $.result.deployment %>
      events: <% $.result.events %>
      steps: <% $.result.steps %>
    tasks:
      get:
        action: tripleo.deployment.get_deployment_log
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          server: <% $.server %>
          with_output: <% $.with_output %>
          credentials: <% $.credentials %>
  get_deployment_failures:
    description: |
      List each failed resource, nested ones too, with Heat's reason.

      - plan: The plan's name, which is also its container's and its stack's.
      - container: Another name for `plan`, as other workflows have it.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - plan: overcloud
      - container: null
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
      stack_status: <% $.result.stack_status %>
      deployment_failures: <% $.result.resources %>
    tasks:
      get:
        action: tripleo.deployment.get_deployment_failures
        publish:
          result: <% pack_result() %>
        input:
          plan: <% $.plan %>
          container: <% $.container %>
          credentials: <% $.credentials %>
  detect_drift:
    description: |
      Find undeployed changes, and a stack that changed, failed or vanished outside the pack.

      - container: The plan's name, which is also its container's and its stack's.
      - enforce: Fail if the stack has drifted. Undeployed changes never fail.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - enforce: false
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
      drifted: <% $.result.drifted %>
      findings: <% $.result.findings %>
      revision: <% $.result.revision %>
      deployed_revision: <% $.result.deployed_revision %>
      stack_status: <% $.result.stack_status %>
      diff: <% $.result.diff %>
      parameters: <% $.result.parameters %>
      resources: <% $.result.resources %>
    tasks:
      detect:
        action: tripleo.deployment.detect_drift
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          enforce: <% $.enforce %>
          credentials: <% $.credentials %>
