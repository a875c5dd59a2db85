# Generated from source/murano.agent.v1.yaml by `python -m tools`.
version: '2.0'
name: murano.agent.v1
description: Run Murano execution plans on servers, through murano-agent.
workflows:
  provision:
    description: |
      Make an agent's queues and its own broker user. Outputs swift:// references to its config and to
      user data that installs and starts it. A repeat changes nothing.

      - agent: The agent's name in this project.
      - os: The server's system: linux or windows.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agent
      - os: linux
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
      agent: <% $.result.agent %>
      agent_conf: <% $.result.agent_conf %>
      user_data: <% $.result.user_data %>
    tasks:
      provision:
        action: murano.agent.provision
        publish:
          result: <% pack_result() %>
        input:
          agent: <% $.agent %>
          os: <% $.os %>
          credentials: <% $.credentials %>
  deprovision:
    description: |
      Remove an agent's broker user, queues, config and user data, unless a plan's server has it.

      - agent: The agent's name in this project.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agent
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
    tasks:
      deprovision:
        action: murano.agent.deprovision
        publish:
          result: <% pack_result() %>
        input:
          agent: <% $.agent %>
          credentials: <% $.credentials %>
  list_agents:
    description: |
      List the project's agents, and whether each is connected to the broker.

      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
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
      agents: <% $.result.agents %>
    tasks:
      list_agents:
        action: murano.agent.list_agents
        publish:
          result: <% pack_result() %>
        input:
          credentials: <% $.credentials %>
  prepare:
    description: |
      Bind a template and build its execution plan as Murano would. It needs no agent.

      - template: An execution plan template: a mapping, YAML or JSON text, swift://CONTAINER/OBJECT, or
        the name of a file in `resources`.
      - resources: The package's Resources folder: swift://CONTAINER/PREFIX/, or a mapping of paths
        (scripts/run.sh) to text, to swift:// references or to {base64: ...}.
      - parameters: The values of the template's $names, or swift://CONTAINER/OBJECT to hide them.
      - bound: The template is bound already, so leave its $ alone.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - template
      - resources: null
      - parameters: null
      - bound: false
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
      plan: <% $.result.plan %>
    tasks:
      prepare:
        action: murano.agent.prepare
        publish:
          result: <% pack_result() %>
        input:
          template: <% $.template %>
          resources: <% $.resources %>
          parameters: <% $.parameters %>
          bound: <% $.bound %>
          credentials: <% $.credentials %>
  send:
    description: |
      Prepare a template and send it to an agent, without waiting. See collect.

      - agent: The agent's name in this project.
      - template: An execution plan template: a mapping, YAML or JSON text, swift://CONTAINER/OBJECT, or
        the name of a file in `resources`.
      - resources: The package's Resources folder: swift://CONTAINER/PREFIX/, or a mapping of paths
        (scripts/run.sh) to text, to swift:// references or to {base64: ...}.
      - parameters: The values of the template's $names, or swift://CONTAINER/OBJECT to hide them.
      - bound: The template is bound already, so leave its $ alone.
      - agent_timeout: Seconds from the workflow's start to the call's deadline. A plan's default is
        agent_timeout in the config, or 3600.
      - on_restart: If the agent restarts in mid-plan: `fail` with AgentRestarted, or `rerun` the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agent
      - template
      - resources: null
      - parameters: null
      - bound: false
      - agent_timeout: null
      - on_restart: fail
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials() %>
      started_at: <% now().timestamp %>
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
      call_id: <% $.result.call_id %>
    tasks:
      send:
        action: murano.agent.send
        publish:
          result: <% pack_result() %>
        input:
          agent: <% $.agent %>
          template: <% $.template %>
          resources: <% $.resources %>
          parameters: <% $.parameters %>
          bound: <% $.bound %>
          agent_timeout: <% $.agent_timeout %>
          on_restart: <% $.on_restart %>
          started_at: <% $.started_at %>
          credentials: <% $.credentials %>
  send_raw:
    description: |
      Check a prepared plan and send it to an agent, without waiting. See collect.

      - agent: The agent's name in this project.
      - plan: A prepared execution plan: a mapping, YAML or JSON text, or swift://CONTAINER/OBJECT.
      - agent_timeout: Seconds from the workflow's start to the call's deadline. A plan's default is
        agent_timeout in the config, or 3600.
      - on_restart: If the agent restarts in mid-plan: `fail` with AgentRestarted, or `rerun` the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agent
      - plan
      - agent_timeout: null
      - on_restart: fail
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials() %>
      started_at: <% now().timestamp %>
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
      call_id: <% $.result.call_id %>
    tasks:
      send_raw:
        action: murano.agent.send_raw
        publish:
          result: <% pack_result() %>
        input:
          agent: <% $.agent %>
          plan: <% $.plan %>
          agent_timeout: <% $.agent_timeout %>
          on_restart: <% $.on_restart %>
          started_at: <% $.started_at %>
          credentials: <% $.credentials %>
  collect:
    description: |
      Wait for a call's result, until the call's own deadline. It can be repeated.

      - call_id: What `send` returned.
      - agent: If given, the call must be this agent's.
      - max_result_bytes: A larger result goes to Swift.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - call_id
      - agent: null
      - max_result_bytes: null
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
      message: <% $.call.message %>
      call_id: <% $.call.call_id %>
      result: <% $.call.result %>
      result_location: <% $.call.result_location %>
    tasks:
      collect:
        action: murano.agent.await_reply
        publish:
          call: <% pack_result() %>
        input:
          call_id: <% $.call_id %>
          agent: <% $.agent %>
          max_result_bytes: <% $.max_result_bytes %>
          credentials: <% $.credentials %>
  call:
    description: |
      Prepare a template, run it on an agent and wait for its result.

      - agent: The agent's name in this project.
      - template: An execution plan template: a mapping, YAML or JSON text, swift://CONTAINER/OBJECT, or
        the name of a file in `resources`.
      - resources: The package's Resources folder: swift://CONTAINER/PREFIX/, or a mapping of paths
        (scripts/run.sh) to text, to swift:// references or to {base64: ...}.
      - parameters: The values of the template's $names, or swift://CONTAINER/OBJECT to hide them.
      - bound: The template is bound already, so leave its $ alone.
      - agent_timeout: Seconds from the workflow's start to the call's deadline. A plan's default is
        agent_timeout in the config, or 3600.
      - on_restart: If the agent restarts in mid-plan: `fail` with AgentRestarted, or `rerun` the plan.
      - max_result_bytes: A larger result goes to Swift.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agent
      - template
      - resources: null
      - parameters: null
      - bound: false
      - agent_timeout: null
      - on_restart: fail
      - max_result_bytes: null
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials(lasting => true) %>
      started_at: <% now().timestamp %>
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
      call_id: <% $.get(call)?.call_id or pack_failure().get(details)?.get(call_id) %>
    output:
      status: SUCCESS
      message: <% $.call.message %>
      call_id: <% $.call.call_id %>
      result: <% $.call.result %>
      result_location: <% $.call.result_location %>
    tasks:
      send:
        action: murano.agent.begin_call
        publish:
          call: <% pack_result() %>
        on-success:
          - wait: <% not $.call.done %>
        input:
          agent: <% $.agent %>
          template: <% $.template %>
          resources: <% $.resources %>
          parameters: <% $.parameters %>
          bound: <% $.bound %>
          agent_timeout: <% $.agent_timeout %>
          on_restart: <% $.on_restart %>
          max_result_bytes: <% $.max_result_bytes %>
          started_at: <% $.started_at %>
          credentials: <% $.credentials %>
      wait:
        workflow: collect
        publish:
          call: <% pack_result() %>
        input:
          max_result_bytes: <% $.max_result_bytes %>
          call_id: <% $.call.call_id %>
  call_raw:
    description: |
      Check a prepared plan, run it on an agent and wait for its result.

      - agent: The agent's name in this project.
      - plan: A prepared execution plan: a mapping, YAML or JSON text, or swift://CONTAINER/OBJECT.
      - agent_timeout: Seconds from the workflow's start to the call's deadline. A plan's default is
        agent_timeout in the config, or 3600.
      - on_restart: If the agent restarts in mid-plan: `fail` with AgentRestarted, or `rerun` the plan.
      - max_result_bytes: A larger result goes to Swift.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agent
      - plan
      - agent_timeout: null
      - on_restart: fail
      - max_result_bytes: null
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials(lasting => true) %>
      started_at: <% now().timestamp %>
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
      call_id: <% $.get(call)?.call_id or pack_failure().get(details)?.get(call_id) %>
    output:
      status: SUCCESS
      message: <% $.call.message %>
      call_id: <% $.call.call_id %>
      result: <% $.call.result %>
      result_location: <% $.call.result_location %>
    tasks:
      send:
        action: murano.agent.begin_raw_call
        publish:
          call: <% pack_result() %>
        on-success:
          - wait: <% not $.call.done %>
        input:
          agent: <% $.agent %>
          plan: <% $.plan %>
          agent_timeout: <% $.agent_timeout %>
          on_restart: <% $.on_restart %>
          max_result_bytes: <% $.max_result_bytes %>
          started_at: <% $.started_at %>
          credentials: <% $.credentials %>
      wait:
        workflow: collect
        publish:
          call: <% pack_result() %>
        input:
          max_result_bytes: <% $.max_result_bytes %>
          call_id: <% $.call.call_id %>
  wait_ready:
    description: |
      Wait until an agent answers a plan that does nothing, or fail with AgentTimeout.

      - agent: The agent's name in this project.
      - agent_timeout: Seconds from the workflow's start to the call's deadline. A plan's default is
        agent_timeout in the config, or 3600.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agent
      - agent_timeout: 100
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials(lasting => true) %>
      started_at: <% now().timestamp %>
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
      message: <% $.call.message %>
    tasks:
      send:
        action: murano.agent.begin_probe
        publish:
          call: <% pack_result() %>
        on-success:
          - wait: <% not $.call.done %>
        input:
          agent: <% $.agent %>
          agent_timeout: <% $.agent_timeout %>
          started_at: <% $.started_at %>
          credentials: <% $.credentials %>
      wait:
        workflow: collect
        publish:
          call: <% pack_result() %>
        input:
          call_id: <% $.call.call_id %>
  is_ready:
    description: |
      Like wait_ready, but an agent that does not answer in time is no failure.

      - agent: The agent's name in this project.
      - agent_timeout: Seconds from the workflow's start to the call's deadline. A plan's default is
        agent_timeout in the config, or 3600.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agent
      - agent_timeout: 100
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
      message: <% $.probe.message %>
      ready: <% $.probe.status = 'SUCCESS' %>
    tasks:
      probe:
        workflow: wait_ready
        publish:
          probe: <% pack_result() %>
        publish-on-error:
          probe: <% pack_result() %>
        on-error:
          - noop: <% pack_failure().code = 'AgentTimeout' %>
        input:
          agent: <% $.agent %>
          agent_timeout: <% $.agent_timeout %>
  call_many:
    description: |
      Run one template on many agents, a few at a time. Outputs each agent's outcome, and fails if any of
      them failed. Each agent's timeout starts with its turn.

      - agents: The agents' names.
      - template: An execution plan template: a mapping, YAML or JSON text, swift://CONTAINER/OBJECT, or
        the name of a file in `resources`.
      - resources: The package's Resources folder: swift://CONTAINER/PREFIX/, or a mapping of paths
        (scripts/run.sh) to text, to swift:// references or to {base64: ...}.
      - parameters: The values of the template's $names.
      - agent_parameters: Parameters by agent name, which win over the shared ones.
      - concurrency: How many agents run the plan at a time.
      - agent_timeout: Seconds from the workflow's start to the call's deadline. A plan's default is
        agent_timeout in the config, or 3600.
      - on_restart: If the agent restarts in mid-plan: `fail` with AgentRestarted, or `rerun` the plan.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    input:
      - agents
      - template
      - resources: null
      - parameters: null
      - agent_parameters: null
      - concurrency: 10
      - agent_timeout: null
      - on_restart: fail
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
      outcomes: <% $.get(outcomes, {}) %>
    output:
      status: SUCCESS
      message: <% $.verdict.message %>
      outcomes: <% $.outcomes %>
    tasks:
      check:
        action: murano.agent.check_batch
        on-success: call_all
        input:
          agents: <% $.agents %>
          template: <% $.template %>
          resources: <% $.resources %>
          parameters: <% $.parameters %>
          agent_parameters: <% $.agent_parameters %>
          concurrency: <% $.concurrency %>
          agent_timeout: <% $.agent_timeout %>
          on_restart: <% $.on_restart %>
          credentials: <% $.credentials %>
      call_all:
        action: murano.agent.advance_batch
        publish:
          outcomes: <% pack_result().get(outcomes, {}) %>
        on-success: judge
        retry:
          count: 1000000
          delay: <% agent_pause() %>
          continue-on: <% pack_pending() %>
        input:
          agents: <% $.agents %>
          template: <% $.template %>
          resources: <% $.resources %>
          parameters: <% $.parameters %>
          agent_parameters: <% $.agent_parameters %>
          concurrency: <% $.concurrency %>
          agent_timeout: <% $.agent_timeout %>
          on_restart: <% $.on_restart %>
          credentials: <% $.credentials %>
      judge:
        action: murano.agent.judge_batch
        publish:
          verdict: <% pack_result() %>
        input:
          outputs: <% $.outcomes %>
          credentials: <% $.credentials %>
