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
      - wait: true
      - approval: false
      - allow_destroy: false
      - skip_deploy_identifier: false
      - run_validations: false
      - config_download: false
      - ssh_network: ctlplane
      - deployment_options: {}
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      stack_status: <% $.result.stack_status %>
      outputs: <% $.result.get(outputs) %>
      tempurl: <% $.result.get(tempurl) %>
    tasks:
      check_options:
        action: tripleo.deployment.check_options
        input:
          wait: <% $.wait %>
          approval: <% $.approval %>
          run_validations: <% $.run_validations %>
          config_download: <% $.config_download %>
          ssh_network: <% $.ssh_network %>
          deployment_options: <% $.deployment_options %>
          credentials: <% $.credentials %>
        publish: {options: <% task().result %>}
        on-success:
          - preview: <% $.options.approval %>
          - deploy: <% not $.options.approval %>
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
        publish: {revision: <% task().result.revision %>}
        on-success: await_approval
      await_approval:
        action: std.noop
        pause-before: true
        # Mistral goes on as whoever resumed it, so the deployment needs their credentials.
        publish:
          credentials: <% pack_credentials(lasting => true) %>
        on-success: deploy
      deploy:
        action: tripleo.deployment.deploy
        input:
          container: <% $.container %>
          revision: <% $.revision %>
          timeout: <% $.timeout %>
          skip_deploy_identifier: <% $.skip_deploy_identifier %>
          allow_destroy: <% $.allow_destroy %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
        on-success:
          - wait_for_stack: <% $.options.wait %>
      wait_for_stack:
        action: tripleo.deployment.poll
        input:
          container: <% $.container %>
          deployment_id: <% task(deploy).result.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
        retry: {count: 1000000, delay: <% pack_backoff() %>, continue-on: <% pack_pending() %>}

  undeploy_plan:
    description: Delete the plan's stack, and wait until it is gone. The plan stays.
    tags: [tripleo-common-managed]
    input:
      - container
      - timeout: 240
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>}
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
        on-success: wait_for_stack
      wait_for_stack:
        action: tripleo.deployment.poll
        input:
          container: <% $.container %>
          deployment_id: <% task(undeploy).result.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
        retry: {count: 1000000, delay: <% pack_backoff() %>, continue-on: <% pack_pending() %>}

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
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>}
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
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>}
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
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      stack_status: <% $.result.stack_status %>
      deployment_failures: <% $.result.failures %>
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
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>}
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
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
