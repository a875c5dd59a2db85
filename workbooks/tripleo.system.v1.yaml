# Generated from source/tripleo.system.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.system.v1
description: Several plans that use each other, previewed and deployed as one.
workflows:
  preview_system:
    description: |
      Preview every plan of a stage in order, and follow each change to the plans that it would reach.

      - system: The system's name and its stage, as NAME-STAGE.
      - source_url: A tarball with a tarball for each plan, named PLAN.tar.gz, as `overcloud-pack system`
        makes it.
      - operation: Whether it is to deploy or to undeploy the plans.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - system
      - source_url
      - operation: deploy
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
      preview_id: <% $.result.preview_id %>
      operation: <% $.result.operation %>
      changed: <% $.result.changed %>
      needs_allow_destroy: <% $.result.needs_allow_destroy %>
      approval: <% $.result.approval %>
      proposed_by: <% $.result.proposed_by %>
      plans: <% $.result.plans %>
      left: <% $.result.left %>
    tasks:
      preview:
        action: tripleo.system.preview
        publish:
          result: <% pack_result() %>
        input:
          system: <% $.system %>
          source_url: <% $.source_url %>
          operation: <% $.operation %>
          credentials: <% $.credentials %>
  deploy_system:
    description: |
      Deploy a stage's plans, side by side where they do not depend on each other. What depends on a
      failure is not touched. If a policy asks for an approval, this only proposes it.

      - system: The system's name and its stage, as NAME-STAGE.
      - source_url: A tarball with a tarball for each plan, named PLAN.tar.gz, as `overcloud-pack system`
        makes it. It is previewed first.
      - preview_id: Do what this preview showed.
      - allow_destroy: Allow the losses that the preview shows.
      - approval: Only propose it, even if no policy asks for that.
      - approve: Approve the proposal of this preview_id, and go on.
      - preview_unread: Nobody has read the preview, so refuse what a deployment without one would.
      - timeout: Minutes that Heat may take.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - system
      - source_url: null
      - preview_id: null
      - allow_destroy: false
      - approval: false
      - approve: false
      - preview_unread: false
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
      preview_id: <% $.result.preview_id %>
      awaiting_approval: <% $.result.awaiting_approval %>
      plans: <% $.result.plans %>
    tasks:
      begin:
        action: tripleo.system.begin
        publish:
          run: <% pack_result().preview_id %>
          turns: <% pack_result().turns %>
        on-success: take_turns
        input:
          system: <% $.system %>
          source_url: <% $.source_url %>
          preview_id: <% $.preview_id %>
          allow_destroy: <% $.allow_destroy %>
          approval: <% $.approval %>
          approve: <% $.approve %>
          preview_unread: <% $.preview_unread %>
          operation: deploy
          credentials: <% $.credentials %>
      take_turns:
        workflow: take_turn
        with-items: name in <% $.turns %>
        concurrency: 10
        on-success: sum_up
        on-error: sum_up
        input:
          system: <% $.system %>
          timeout: <% $.timeout %>
          preview_id: <% $.run %>
          container: <% $.name %>
      sum_up:
        action: tripleo.system.sum_up
        publish:
          result: <% pack_result() %>
        input:
          system: <% $.system %>
          preview_id: <% $.run %>
          credentials: <% $.credentials %>
  undeploy_system:
    description: |
      Delete the stacks of a stage's plans, each after those that use it. The plans stay.

      - system: The system's name and its stage, as NAME-STAGE.
      - source_url: A tarball with a tarball for each plan, named PLAN.tar.gz, as `overcloud-pack system`
        makes it. It is previewed first.
      - preview_id: Do what this preview showed.
      - approve: Approve the proposal of this preview_id, and go on.
      - timeout: Minutes that Heat may take.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - system
      - source_url: null
      - preview_id: null
      - approve: false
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
      preview_id: <% $.result.preview_id %>
      awaiting_approval: <% $.result.awaiting_approval %>
      plans: <% $.result.plans %>
    tasks:
      begin:
        action: tripleo.system.begin
        publish:
          run: <% pack_result().preview_id %>
          turns: <% pack_result().turns %>
        on-success: take_turns
        input:
          system: <% $.system %>
          source_url: <% $.source_url %>
          preview_id: <% $.preview_id %>
          approve: <% $.approve %>
          operation: undeploy
          credentials: <% $.credentials %>
      take_turns:
        workflow: take_turn
        with-items: name in <% $.turns %>
        concurrency: 10
        on-success: sum_up
        on-error: sum_up
        input:
          system: <% $.system %>
          timeout: <% $.timeout %>
          preview_id: <% $.run %>
          container: <% $.name %>
      sum_up:
        action: tripleo.system.sum_up
        publish:
          result: <% pack_result() %>
        input:
          system: <% $.system %>
          preview_id: <% $.run %>
          credentials: <% $.credentials %>
  get_system_status:
    description: |
      Where each plan of a stage stands, and whether the stage waits for an approval.

      - system: The system's name and its stage, as NAME-STAGE.
      - plans: Its plans. Defaults to all that it has deployed.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - system
      - plans: null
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
      plans: <% $.result.plans %>
      left: <% $.result.left %>
      awaiting_approval: <% $.result.awaiting_approval %>
    tasks:
      get:
        action: tripleo.system.get_status
        publish:
          result: <% pack_result() %>
        input:
          system: <% $.system %>
          plans: <% $.plans %>
          credentials: <% $.credentials %>
  reject_system:
    description: |
      Reject the system's waiting proposal.

      - system: The system's name and its stage, as NAME-STAGE.
      - preview_id: The id of a system's preview.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - system
      - preview_id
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
      reject:
        action: tripleo.system.reject
        publish:
          result: <% pack_result() %>
        input:
          system: <% $.system %>
          preview_id: <% $.preview_id %>
          credentials: <% $.credentials %>
  take_turn:
    description: |
      One plan's part of deploy_system or undeploy_system, and then that of each plan that waited for it.

      - system: The system's name and its stage, as NAME-STAGE.
      - preview_id: The id of a system's preview.
      - container: The plan's name, which is also its container's and its stack's.
      - timeout: Minutes that Heat may take.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - system
      - preview_id
      - container
      - timeout: 240
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials(lasting => true) %>
      deployment_id: null
      failure: null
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
      message: The plan has had its turn.
    tasks:
      prepare:
        action: tripleo.system.prepare
        publish:
          work: <% pack_result().work %>
          deployment_id: <% pack_result().deployment_id %>
          allow_destroy: <% pack_result().allow_destroy %>
        on-success:
          - deploy: <% $.work = deploy %>
          - configure: <% $.work = configure %>
          - undeploy: <% $.work = undeploy %>
          - finish: <% $.work = nothing %>
        on-error:
          publish:
            branch:
              failure: <% pack_failure().message %>
          next: finish
        input:
          system: <% $.system %>
          preview_id: <% $.preview_id %>
          container: <% $.container %>
          timeout: <% $.timeout %>
          credentials: <% $.credentials %>
      deploy:
        workflow: tripleo.deployment.v1.deploy_plan
        on-success: finish
        on-error:
          publish:
            branch:
              failure: <% pack_failure().message %>
          next: finish
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          deployment_id: <% $.deployment_id %>
          allow_destroy: <% $.allow_destroy %>
      configure:
        workflow: tripleo.deployment.v1.deploy_and_configure
        on-success: finish
        on-error:
          publish:
            branch:
              failure: <% pack_failure().message %>
          next: finish
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          deployment_id: <% $.deployment_id %>
          allow_destroy: <% $.allow_destroy %>
      undeploy:
        workflow: tripleo.deployment.v1.undeploy_plan
        on-success: finish
        on-error:
          publish:
            branch:
              failure: <% pack_failure().message %>
          next: finish
        input:
          container: <% $.container %>
          timeout: <% $.timeout %>
          deployment_id: <% $.deployment_id %>
      finish:
        action: tripleo.system.finish
        publish:
          turns: <% pack_result().turns %>
        on-success:
          - take_turns: <% $.turns %>
        input:
          system: <% $.system %>
          preview_id: <% $.preview_id %>
          container: <% $.container %>
          deployment_id: <% $.deployment_id %>
          failure: <% $.failure %>
          credentials: <% $.credentials %>
      take_turns:
        workflow: take_turn
        with-items: name in <% $.turns %>
        concurrency: 10
        input:
          system: <% $.system %>
          preview_id: <% $.preview_id %>
          timeout: <% $.timeout %>
          container: <% $.name %>
