---
version: '2.0'
name: murano.agent.v1
description: Run Murano execution plans on servers, through murano-agent.

workflows:
  provision:
    action: murano.agent.provision
    description: >-
      Make an agent's queues and its own broker user. Outputs swift:// references to its config and to user data
      that installs and starts it. A repeat changes nothing.

  deprovision:
    action: murano.agent.deprovision

  list_agents:
    action: murano.agent.list_agents

  prepare:
    action: murano.agent.prepare
    description: Bind a template and build its execution plan as Murano would. It needs no agent.

  send:
    description: Prepare a template and send it to an agent, without waiting. See collect.
    input:
      - agent
      - template
      - resources: null
      - parameters: null
      - bound: false
      - agent_timeout: null
      - on_restart: fail
    vars:
      started_at: <% now().timestamp %>
    output:
      message: <% $.result.message %>
      call_id: <% $.result.call_id %>
    tasks:
      send:
        action: murano.agent.send
        pass: [agent, template, resources, parameters, bound, agent_timeout, on_restart, started_at]
        publish:
          result: <% pack_result() %>

  send_raw:
    description: Check a prepared plan and send it to an agent, without waiting. See collect.
    input:
      - agent
      - plan
      - agent_timeout: null
      - on_restart: fail
    vars:
      started_at: <% now().timestamp %>
    output:
      message: <% $.result.message %>
      call_id: <% $.result.call_id %>
    tasks:
      send_raw:
        action: murano.agent.send_raw
        pass: [agent, plan, agent_timeout, on_restart, started_at]
        publish:
          result: <% pack_result() %>

  collect:
    description: Wait for a call's result, until the call's own deadline. It can be repeated.
    input:
      - call_id
      - agent: null
      - max_result_bytes: null
    lasting: true
    task-defaults:
      retry: {count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}
    output-on-error:
      result: null  # Mistral would put its own account of the failure here.
    output:
      message: <% $.call.message %>
      call_id: <% $.call.call_id %>
      result: <% $.call.result %>
      result_location: <% $.call.result_location %>
    tasks:
      collect:
        action: murano.agent.await_reply
        pass: [call_id, agent, max_result_bytes]
        publish:
          call: <% pack_result() %>

  call:
    description: Prepare a template, run it on an agent and wait for its result.
    input:
      - agent
      - template
      - resources: null
      - parameters: null
      - bound: false
      - agent_timeout: null
      - on_restart: fail
      - max_result_bytes: null
    lasting: true
    vars:
      started_at: <% now().timestamp %>
    output-on-error:
      call_id: <% $.get(call)?.call_id or pack_failure().get(details)?.get(call_id) %>
    output:
      message: <% $.call.message %>
      call_id: <% $.call.call_id %>
      result: <% $.call.result %>
      result_location: <% $.call.result_location %>
    tasks:
      send:
        action: murano.agent.begin_call
        pass: [agent, template, resources, parameters, bound, agent_timeout, on_restart, max_result_bytes,
               started_at]
        publish:
          call: <% pack_result() %>
        on-success:
          - wait: <% not $.call.done %>
      wait:
        workflow: collect
        pass: [max_result_bytes]
        input:
          call_id: <% $.call.call_id %>
        publish:
          call: <% pack_result() %>

  call_raw:
    description: Check a prepared plan, run it on an agent and wait for its result.
    input:
      - agent
      - plan
      - agent_timeout: null
      - on_restart: fail
      - max_result_bytes: null
    lasting: true
    vars:
      started_at: <% now().timestamp %>
    output-on-error:
      call_id: <% $.get(call)?.call_id or pack_failure().get(details)?.get(call_id) %>
    output:
      message: <% $.call.message %>
      call_id: <% $.call.call_id %>
      result: <% $.call.result %>
      result_location: <% $.call.result_location %>
    tasks:
      send:
        action: murano.agent.begin_raw_call
        pass: [agent, plan, agent_timeout, on_restart, max_result_bytes, started_at]
        publish:
          call: <% pack_result() %>
        on-success:
          - wait: <% not $.call.done %>
      wait:
        workflow: collect
        pass: [max_result_bytes]
        input:
          call_id: <% $.call.call_id %>
        publish:
          call: <% pack_result() %>

  wait_ready:
    description: Wait until an agent answers a plan that does nothing, or fail with AgentTimeout.
    input:
      - agent
      - agent_timeout: 100
    lasting: true
    vars:
      started_at: <% now().timestamp %>
    output:
      message: <% $.call.message %>
    tasks:
      send:
        action: murano.agent.begin_probe
        pass: [agent, agent_timeout, started_at]
        publish:
          call: <% pack_result() %>
        on-success:
          - wait: <% not $.call.done %>
      wait:
        workflow: collect
        input:
          call_id: <% $.call.call_id %>
        publish:
          call: <% pack_result() %>

  is_ready:
    description: Like wait_ready, but an agent that does not answer in time is no failure.
    input:
      - agent
      - agent_timeout: 100
    lasting: true
    output:
      message: <% $.probe.message %>
      ready: <% $.probe.status = 'SUCCESS' %>
    tasks:
      probe:
        workflow: wait_ready
        pass: [agent, agent_timeout]
        publish:
          probe: <% pack_result() %>
        publish-on-error:
          probe: <% pack_result() %>
        on-error:
          - noop: <% pack_failure().code = 'AgentTimeout' %>

  call_many:
    description: >-
      Run one template on many agents, a few at a time. Outputs each agent's outcome, and fails if any of
      them failed. Each agent's timeout starts with its turn.
    input:
      - agents
      - template
      - resources: null
      - parameters: null
      - agent_parameters: null
      - concurrency: 10
      - agent_timeout: null
      - on_restart: fail
    lasting: true
    output-on-error:
      outcomes: <% $.get(outcomes, {}) %>
    output:
      message: <% $.verdict.message %>
      outcomes: <% $.outcomes %>
    tasks:
      check:
        action: murano.agent.check_batch
        pass: [agents, template, resources, parameters, agent_parameters, concurrency, agent_timeout,
               on_restart]
        on-success: call_all
      call_all:
        action: murano.agent.advance_batch
        pass: [agents, template, resources, parameters, agent_parameters, concurrency, agent_timeout,
               on_restart]
        poll: agent_pause
        publish:
          outcomes: <% pack_result().get(outcomes, {}) %>
        on-success: judge
      judge:
        action: murano.agent.judge_batch
        input:
          outputs: <% $.outcomes %>
        publish:
          verdict: <% pack_result() %>
