version: '2.0'
name: tripleo.configuration.v1
description: The parts of deploy_and_configure that join a plan to its servers' agents.

workflows:
  run_steps:
    description: Wait for a deployment's agents, then run its steps in order.
    tags: [tripleo-common-managed]
    input:
      - container
      - deployment_id
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: All steps are done.
    tasks:
      list_agents:
        action: tripleo.configuration.list_agents
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
        on-success: wait_for_agents
      wait_for_agents:
        workflow: murano.agent.v1.wait_ready
        with-items: agent in <% $.result.agents %>
        input:
          agent: <% $.agent %>
          agent_timeout: <% $.result.boot_timeout %>
        on-success: next_step
      next_step:
        action: tripleo.configuration.next_step
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          position: <% $.get(step)?.next %>
          credentials: <% $.credentials %>
        publish: {step: <% task().result %>}
        on-success:
          - run_step: <% not $.step.done %>
      run_step:
        workflow: run_step_on_server
        with-items: run in <% $.step.runs %>
        concurrency: <% $.step.concurrency %>
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          step: <% $.step.name %>
          agent: <% $.run.agent %>
          inputs: <% $.run.inputs %>
          template: <% $.step.template %>
          resources: <% $.step.resources %>
          parameters: <% $.run.parameters %>
          agent_timeout: <% $.step.agent_timeout %>
          on_restart: <% $.step.on_restart %>
        on-success: next_step

  run_step_on_server:
    description: Run one staged step on one server, and record what came of it.
    tags: [tripleo-common-managed]
    input:
      - container
      - deployment_id
      - step
      - agent
      - inputs
      - template
      - resources
      - parameters
      - agent_timeout: null
      - on_restart: fail
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials(lasting => true) %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: Step <% $.step %> is done on <% $.agent %>.
    tasks:
      call:
        workflow: murano.agent.v1.call
        input:
          agent: <% $.agent %>
          template: <% $.template %>
          resources: <% $.resources %>
          parameters: <% $.parameters %>
          agent_timeout: <% $.agent_timeout %>
          on_restart: <% $.on_restart %>
          max_result_bytes: 100000
        on-success: note_outcome
        on-error: note_outcome
      note_outcome:
        action: tripleo.configuration.note_outcome
        input:
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          step: <% $.step %>
          agent: <% $.agent %>
          inputs: <% $.inputs %>
          outcome: <% task(call).result %>
          credentials: <% $.credentials %>

  retire_agents:
    description: Deprovision the agents of servers that are gone.
    tags: [tripleo-common-managed]
    input:
      - container
      - agents
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: The agents are removed.
    tasks:
      deprovision:
        workflow: murano.agent.v1.deprovision
        # Horizon's form sends the list as text.
        with-items: agent in <% switch(isString($.agents) => json_parse($.agents), true => $.agents) %>
        concurrency: 10
        input:
          agent: <% $.agent %>
        on-success: forget
      forget:
        action: tripleo.configuration.forget_agents
        input:
          container: <% $.container %>
          agents: <% $.agents %>
          credentials: <% $.credentials %>
