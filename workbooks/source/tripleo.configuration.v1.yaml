version: '2.0'
name: tripleo.configuration.v1
description: Running things on a plan's servers, through their agents.

workflows:
  run_on_servers:
    description: >-
      Run a command or a script on a role or on named servers, with an approval if the plan's policy requires
      one. No record of steps changes.
    input:
      - container
      - role: null
      - servers: null
      - command: null
      - script: null
      - parameters: null
      - concurrency: 10
      - agent_timeout: 600
    lasting: true
    output-on-error:
      results: <% $.get(ran)?.results %>
      tempurl: <% $.get(ran)?.tempurl %>
    output:
      message: <% $.ran.message %>
      results: <% $.ran.results %>
      tempurl: <% $.ran.tempurl %>
    tasks:
      # Mistral starts only at a task that no other leads to.
      begin:
        action: std.noop
        on-success: run
      run:
        action: tripleo.configuration.run_on_servers
        pass: [container, role, servers, command, script, parameters, concurrency, agent_timeout]
        publish: {ran: <% pack_result() %>}
        poll: agent_pause
        on-success:
          - await_approval: <% $.ran.get(awaiting_approval) != null %>
          - report_failures: <% $.ran.get(awaiting_approval) = null and $.ran.failures != {} %>
      await_approval:
        action: std.noop
        pause-before: true
        on-success:
          # Mistral goes on as whoever resumed it, so the rest needs their credentials.
          publish: {global: {credentials: <% pack_credentials(lasting => true) %>}}
          next: confirm_approval
      confirm_approval:
        action: tripleo.deployment.confirm_approval
        pass: [container]
        input:
          deployment_id: <% $.ran.awaiting_approval %>
        on-success:
          - run: <% pack_result().approved %>
          - await_approval: <% not pack_result().approved %>
      report_failures:
        action: tripleo.configuration.report_failures
        input:
          message: <% $.ran.message %>
          failures: <% $.ran.failures or {} %>

  list_servers:
    action: tripleo.configuration.list_servers
    task: list

  run_steps:
    description: Wait for a deployment's agents, then run its steps in order.
    input:
      - container
      - deployment_id
    lasting: true
    task-defaults: {retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}}
    output:
      message: All steps are done.
    tasks:
      advance:
        action: tripleo.configuration.advance
        pass: [container, deployment_id]

  retire_agents:
    description: Deprovision the agents of servers that are gone.
    input:
      - container
      - agents
    task-defaults: {retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}}
    output:
      message: The agents are removed.
    tasks:
      retire:
        action: tripleo.configuration.retire
        pass: [container, agents]
