version: '2.0'
name: tripleo.system.v1
description: Several plans that use each other, previewed and deployed as one.

workflows:
  preview_system:
    action: tripleo.system.preview

  deploy_system:
    description: >-
      Deploy a stage's plans, side by side where they do not depend on each other. What depends on a failure is
      not touched. If a policy asks for an approval, this only proposes it.
    input:
      - system
      - source_url: null
      - preview_id: null
      - allow_destroy: false
      - approval: false
      - approve: false
      - preview_unread: false
      - timeout: 240
    lasting: true
    output: &output
      message: <% $.result.message %>
      preview_id: <% $.result.preview_id %>
      awaiting_approval: <% $.result.awaiting_approval %>
      plans: <% $.result.plans %>
    tasks:
      begin: &begin
        action: tripleo.system.begin
        pass: [system, source_url, preview_id, allow_destroy, approval, approve, preview_unread]
        input: {operation: deploy}
        publish: {run: <% pack_result().preview_id %>, turns: <% pack_result().turns %>}
        on-success: take_turns
      take_turns: &take_turns
        workflow: take_turn
        with-items: name in <% $.turns %>
        concurrency: 10
        pass: [system, timeout]
        input: {preview_id: <% $.run %>, container: <% $.name %>}
        on-success: sum_up
        on-error: sum_up
      sum_up: &sum_up
        action: tripleo.system.sum_up
        pass: [system]
        input: {preview_id: <% $.run %>}
        publish: {result: <% pack_result() %>}

  undeploy_system:
    description: Delete the stacks of a stage's plans, each after those that use it. The plans stay.
    input:
      - system
      - source_url: null
      - preview_id: null
      - approve: false
      - timeout: 240
    lasting: true
    output: *output
    tasks:
      begin:
        <<: *begin
        pass: [system, source_url, preview_id, approve]
        input: {operation: undeploy}
      take_turns: *take_turns
      sum_up: *sum_up

  get_system_status:
    action: tripleo.system.get_status
    task: get

  reject_system:
    action: tripleo.system.reject

  take_turn:
    description: One plan's part of deploy_system or undeploy_system, and then that of each plan that waited for it.
    input:
      - system
      - preview_id
      - container
      - timeout: 240
    lasting: true
    vars: {deployment_id: null, failure: null}
    output:
      message: The plan has had its turn.
    tasks:
      prepare:
        action: tripleo.system.prepare
        pass: [system, preview_id, container, timeout]
        publish:
          work: <% pack_result().work %>
          deployment_id: <% pack_result().deployment_id %>
          allow_destroy: <% pack_result().allow_destroy %>
        on-success:
          - deploy: <% $.work = deploy %>
          - configure: <% $.work = configure %>
          - undeploy: <% $.work = undeploy %>
          - finish: <% $.work = nothing %>
        on-error: &failed
          publish: {branch: {failure: <% pack_failure().message %>}}
          next: finish
      deploy: &deploy
        workflow: tripleo.deployment.v1.deploy_plan
        pass: [container, timeout, deployment_id, allow_destroy]
        on-success: finish
        on-error: *failed
      configure:
        <<: *deploy
        workflow: tripleo.deployment.v1.deploy_and_configure
      undeploy:
        <<: *deploy
        workflow: tripleo.deployment.v1.undeploy_plan
        pass: [container, timeout, deployment_id]
      finish:
        action: tripleo.system.finish
        pass: [system, preview_id, container, deployment_id, failure]
        publish: {turns: <% pack_result().turns %>}
        on-success:
          - take_turns: <% $.turns %>
      take_turns:
        workflow: take_turn
        with-items: name in <% $.turns %>
        concurrency: 10
        pass: [system, preview_id, timeout]
        input: {container: <% $.name %>}
