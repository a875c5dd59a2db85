version: '2.0'
name: tripleo.configuration.v1
description: Running things on a plan's servers, through their agents.

workflows:
  run_on_servers:
    description: Run a command or a script on a role or on named servers. No record of steps changes.
    tags: [tripleo-common-managed]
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
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}}
    output-on-error:
      status: FAILED
      message: <% pack_failure().message %>
      error: <% pack_failure() %>
      results: <% $.get(ran)?.results %>
      tempurl: <% $.get(ran)?.tempurl %>
      result: null
    output:
      status: SUCCESS
      message: <% $.ran.message %>
      results: <% $.ran.results %>
      tempurl: <% $.ran.tempurl %>
    tasks:
      run:
        action: tripleo.configuration.run_on_servers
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
        publish: {ran: <% pack_result() %>}
        on-success:
          - report_failures: <% $.ran.failures != {} %>
      report_failures:
        action: tripleo.configuration.report_failures
        input:
          message: <% $.ran.message %>
          failures: <% $.ran.failures or {} %>

  run_steps:
    description: Wait for a deployment's agents, then run its steps in order.
    tags: [tripleo-common-managed]
    input:
      - container
      - deployment_id
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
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
    description: Deprovision the agents of servers that are gone.
    tags: [tripleo-common-managed]
    input:
      - container
      - agents
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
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
