version: '2.0'
name: tripleo.deployment.v1
description: Deploying a plan through Heat.

workflows:
  deploy_plan:
    description: Create or update the plan's stack from one revision, and wait for Heat.
    tags: [tripleo-common-managed]
    input:
      - container
      - revision: null
      - timeout: 240
      - approval: false
      - allow_destroy: false
      - skip_deploy_identifier: false
      - wait: true
      - leave_open: false
      - run_validations: false
      - config_download: false
      - ssh_network: ctlplane
      - deployment_options: {}
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.revision %>
      deployment_id: <% $.deployment_id %>
      stack_status: <% $.result.stack_status %>
      outputs: <% $.result.get(outputs) %>
      tempurl: <% $.result.get(tempurl) %>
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
          approval: <% $.approval %>
          run_validations: <% $.run_validations %>
          config_download: <% $.config_download %>
          ssh_network: <% $.ssh_network %>
          deployment_options: <% $.deployment_options %>
          credentials: <% $.credentials %>
        publish:
          order: <% task().result %>
          revision: <% task().result.revision %>
          retired: <% task().result.retired_agents %>
        on-success:
          - preview: <% $.order.approval %>
          - provision_agents: <% not $.order.approval and $.order.agents %>
          - deploy: <% not $.order.approval and not $.order.agents %>
      preview:
        action: tripleo.deployment.preview
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          enforce: true
          credentials: <% $.credentials %>
        on-success: await_approval
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          # Mistral goes on as whoever resumed it, so the rest needs their credentials.
          publish: {global: {credentials: <% pack_credentials(lasting => true) %>}}
          next: provision_agents
      provision_agents:
        workflow: murano.agent.v1.provision
        with-items: agent in <% $.order.agents %>
        concurrency: 10
        input:
          agent: <% $.agent %>
        publish:
          user_data: <% task().result.toDict($.agent, $.user_data) %>
        on-success: deploy
      deploy:
        action: tripleo.deployment.deploy
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          user_data: <% $.get(user_data) %>
          leave_open: <% $.leave_open %>
          credentials: <% $.credentials %>
        publish:
          result: <% task().result %>
          deployment_id: <% task().result.deployment_id %>
        on-success:
          - wait_for_stack: <% $.order.wait %>
      wait_for_stack:
        action: tripleo.deployment.poll
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
        retry: {count: 1000000, delay: <% pack_backoff() %>, continue-on: <% pack_pending() %>}
        on-success:
          - retire_agents: <% $.retired %>
      retire_agents:
        workflow: tripleo.configuration.v1.retire_agents
        input:
          container: <% $.container %>
          agents: <% $.retired %>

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
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.revision %>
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
          credentials: <% $.credentials %>
        publish:
          revision: <% task().result.revision %>
        on-success:
          - preview: <% task().result.approval %>
          - deploy: <% not task().result.approval %>
      preview:
        action: tripleo.deployment.preview
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          enforce: true
          credentials: <% $.credentials %>
        on-success: await_approval
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          # Mistral goes on as whoever resumed it, so the rest needs their credentials.
          publish: {global: {credentials: <% pack_credentials(lasting => true) %>}}
          next: deploy
      deploy:
        workflow: deploy_plan
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          leave_open: true
        publish:
          stack: <% task().result %>
          deployment_id: <% task().result.deployment_id %>
        on-success: configure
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
        publish: {result: <% task().result %>}
      record_failure:
        action: tripleo.configuration.finish
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          failure: <% pack_failure().message %>
          credentials: <% $.credentials %>
        on-complete: fail(msg=<% pack_failure().message %>)

  undeploy_plan:
    description: Delete the plan's stack and its servers' agents. The plan stays.
    tags: [tripleo-common-managed]
    input:
      - container
      - timeout: 240
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
    tasks:
      undeploy:
        action: tripleo.deployment.undeploy
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          credentials: <% $.credentials %>
        publish:
          deployment_id: <% task().result.deployment_id %>
          retired: <% task().result.retired_agents %>
        on-success: wait_for_stack
      wait_for_stack:
        action: tripleo.deployment.poll
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
        retry: {count: 1000000, delay: <% pack_backoff() %>, continue-on: <% pack_pending() %>}
        on-success:
          - retire_agents: <% $.retired %>
      retire_agents:
        workflow: tripleo.configuration.v1.retire_agents
        input:
          container: <% $.container %>
          agents: <% $.retired %>

  preview_plan:
    description: >-
      Show the plan's diff against the deployed revision, and what Heat would add, update, replace or
      delete.
    tags: [tripleo-common-managed]
    input:
      - container
      - revision: null
      - skip_deploy_identifier: false
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      deployed_revision: <% $.result.deployed_revision %>
      diff: <% $.result.diff %>
      resource_changes: <% $.result.resource_changes %>
      destroys: <% $.result.destroys %>
      tempurl: <% $.result.tempurl %>
    tasks:
      preview:
        action: tripleo.deployment.preview
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  get_deployment_status:
    description: Show the deployment's state, the deployed revision and the latest deployment records.
    tags: [tripleo-common-managed]
    input:
      - plan: overcloud
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      state: <% $.result.state %>
      stack_status: <% $.result.stack_status %>
      revision: <% $.result.revision %>
      deployments: <% $.result.deployments %>
      deployment_status: <% $.result.deployment_status %>
    tasks:
      get:
        action: tripleo.deployment.get_deployment_status
        input:
          plan: <% $.plan %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  get_deployment_failures:
    description: List each failed resource, nested ones too, with Heat's reason.
    tags: [tripleo-common-managed]
    input:
      - plan: overcloud
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      stack_status: <% $.result.stack_status %>
      deployment_failures: <% $.result.resources %>
      tempurl: <% $.result.tempurl %>
    tasks:
      get:
        action: tripleo.deployment.get_deployment_failures
        input:
          plan: <% $.plan %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}

  detect_drift:
    description: Find undeployed changes, and a stack that changed, failed or vanished outside the pack.
    tags: [tripleo-common-managed]
    input:
      - container
      - enforce: false
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      drifted: <% $.result.drifted %>
      findings: <% $.result.findings %>
      revision: <% $.result.revision %>
      deployed_revision: <% $.result.deployed_revision %>
      stack_status: <% $.result.stack_status %>
      diff: <% $.result.diff %>
    tasks:
      detect:
        action: tripleo.deployment.detect_drift
        input:
          container: <% $.container %>
          enforce: <% $.enforce %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
