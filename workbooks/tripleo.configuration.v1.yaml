# Generated from source/tripleo.configuration.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.configuration.v1
description: Running things on a plan's servers, through their agents.
workflows:
  run_on_servers:
    description: |
      Run a command or a script on a role or on named servers, with an approval if the plan's policy
      requires one. No record of steps changes.

      - container: The plan's name, which is also its container's and its stack's.
      - role: Run on each server of this role.
      - servers: Or on these servers, such as Member-0.
      - command: A shell command.
      - script: Or a script: a file under the plan's Resources, or its text.
      - parameters: Environment variables. They show in the execution's input.
      - concurrency: How many servers run it at a time.
      - agent_timeout: Seconds for each server.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - role: null
      - servers: null
      - command: null
      - script: null
      - parameters: null
      - concurrency: 10
      - agent_timeout: 600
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
      results: <% $.get(ran)?.results %>
      tempurl: <% $.get(ran)?.tempurl %>
    output:
      status: SUCCESS
      message: <% $.ran.message %>
      results: <% $.ran.results %>
      tempurl: <% $.ran.tempurl %>
    tasks:
      begin:
        action: std.noop
        on-success: run
      run:
        action: tripleo.configuration.run_on_servers
        publish:
          ran: <% pack_result() %>
        on-success:
          - await_approval: <% $.ran.get(awaiting_approval) != null %>
          - report_failures: <% $.ran.get(awaiting_approval) = null and $.ran.failures != {} %>
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          container: <% $.container %>
          role: <% $.role %>
          servers: <% $.servers %>
          command: <% $.command %>
          script: <% $.script %>
          parameters: <% $.parameters %>
          concurrency: <% $.concurrency %>
          agent_timeout: <% $.agent_timeout %>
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
          - run: <% pack_result().approved %>
          - await_approval: <% not pack_result().approved %>
        input:
          container: <% $.container %>
          deployment_id: <% $.ran.awaiting_approval %>
          credentials: <% $.credentials %>
      report_failures:
        action: tripleo.configuration.report_failures
        input:
          message: <% $.ran.message %>
          failures: <% $.ran.failures or {} %>
          credentials: <% $.credentials %>
  list_servers:
    description: |
      Each server's addresses, its agent's state and the steps that it has done, and an Ansible inventory.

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
      tempurl: <% $.result.tempurl %>
      servers: <% $.result.servers %>
      inventory: <% $.result.inventory %>
    tasks:
      list:
        action: tripleo.configuration.list_servers
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
  run_steps:
    description: |
      Wait for a deployment's agents, then run its steps in order.

      - container: The plan's name, which is also its container's and its stack's.
      - deployment_id: The id of a deployment's record.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - deployment_id
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials(lasting => true) %>
    task-defaults:
      retry:
        count: 1000000
        delay: <% agent_pause() %>
        continue-on: <% pack_pending() %>
    output-on-error:
      status: FAILED
      message: <% pack_failure().message %>
      error: <% pack_failure() %>
      result: null
    output:
      status: SUCCESS
      message: All steps are done.
    tasks:
      advance:
        action: tripleo.configuration.advance
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
  retire_agents:
    description: |
      Deprovision the agents of servers that are gone.

      - container: The plan's name, which is also its container's and its stack's.
      - agents: Agents of servers that are gone.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - agents
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials() %>
    task-defaults:
      retry:
        count: 1000000
        delay: <% agent_pause() %>
        continue-on: <% pack_pending() %>
    output-on-error:
      status: FAILED
      message: <% pack_failure().message %>
      error: <% pack_failure() %>
      result: null
    output:
      status: SUCCESS
      message: The agents are removed.
    tasks:
      retire:
        action: tripleo.configuration.retire
        input:
          container: <% $.container %>
          agents: <% $.agents %>
          credentials: <% $.credentials %>
