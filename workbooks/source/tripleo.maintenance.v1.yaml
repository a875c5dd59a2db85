version: '2.0'
name: tripleo.maintenance.v1
description: Work for cron triggers, which goes on past a plan that fails.

workflows:
  backup_plans:
    description: Back up every plan that has changed, with its history.
    input:
      - keep: null
      - plans: null
    lasting: true
    output-on-error:
      outcomes: <% $.get(outcomes, {}) %>
    output:
      message: <% $.result.message %>
      outcomes: <% $.outcomes %>
    tasks:
      list:
        action: tripleo.plan.list
        pass: [plans]
        publish: {names: <% pack_result() %>}
        on-success: back_up
      back_up:
        workflow: backup_plan
        with-items: name in <% $.names %>
        concurrency: 4
        pass: [keep]
        input:
          container: <% $.name %>
        on-complete:
          publish:
            global:
              outcomes: >-
                <% dict($.names.zip(task().result.select({
                status => switch($.get(error)?.code = PlanNotFound => SKIPPED, true => $.get(status)),
                message => $.get(message)}))) %>
        # Only on-error keeps a skipped plan from failing the workflow.
        on-success: sum_up
        on-error: sum_up
      sum_up:
        action: tripleo.maintenance.sum_up
        pass: [outcomes]
        input:
          what: Backups
        publish: {result: <% pack_result() %>}

  prune_plans:
    description: Delete the old revisions of every plan, but never a deployed one.
    input:
      - keep: 50
      - plans: null
    lasting: true
    output-on-error:
      outcomes: <% $.get(outcomes, {}) %>
    output:
      message: <% $.result.message %>
      outcomes: <% $.outcomes %>
    tasks:
      list:
        action: tripleo.plan.list
        pass: [plans]
        publish: {names: <% pack_result() %>}
        on-success: prune
      prune:
        workflow: tripleo.revisions.v1.prune
        with-items: name in <% $.names %>
        concurrency: 4
        pass: [keep]
        input:
          container: <% $.name %>
        on-complete:
          publish:
            global:
              outcomes: >-
                <% dict($.names.zip(task().result.select({
                status => switch($.get(error)?.code in [PlanNotFound, DeploymentInProgress] => SKIPPED, true => $.get(status)),
                message => $.get(message)}))) %>
        # Only on-error keeps a skipped plan from failing the workflow.
        on-success: sum_up
        on-error: sum_up
      sum_up:
        action: tripleo.maintenance.sum_up
        pass: [outcomes]
        input:
          what: Pruning
        publish: {result: <% pack_result() %>}

  check_drift:
    description: >-
      Fail if any stack changed, failed or vanished outside the pack. Undeployed changes are only
      reported.
    input:
      - plans: null
    lasting: true
    output-on-error:
      outcomes: <% $.get(outcomes, {}) %>
    output:
      message: <% $.result.message %>
      outcomes: <% $.outcomes %>
    tasks:
      list:
        action: tripleo.plan.list
        pass: [plans]
        publish: {names: <% pack_result() %>}
        on-success: detect
      detect:
        workflow: tripleo.deployment.v1.detect_drift
        with-items: name in <% $.names %>
        concurrency: 4
        input:
          container: <% $.name %>
          enforce: true
        on-complete:
          publish:
            global:
              outcomes: >-
                <% dict($.names.zip(task().result.select({
                status => switch($.get(error)?.code = PlanNotFound => SKIPPED, true => $.get(status)),
                message => $.get(message)}))) %>
        # Only on-error keeps a skipped plan from failing the workflow.
        on-success: sum_up
        on-error: sum_up
      sum_up:
        action: tripleo.maintenance.sum_up
        pass: [outcomes]
        input:
          what: Drift checks
        publish: {result: <% pack_result() %>}

  check_agents:
    description: Fail if any of the project's agents does not answer.
    input:
      - agent_timeout: 60
      - plans: null
    lasting: true
    output-on-error:
      outcomes: <% $.get(outcomes, {}) %>
    output:
      message: <% $.result.message %>
      outcomes: <% $.outcomes %>
    tasks:
      choose:
        action: tripleo.plan.list
        pass: [plans]
        publish: {chosen: <% pack_result() %>}
        on-success: list
      list:
        action: murano.agent.list_agents
        publish:
          # A plan's agents are named PLAN.SERVER.
          names: >-
            <% let(all => $.plans = null, chosen => $.chosen) -> pack_result().agents.select($.name).where($all or $.split('.')[0] in $chosen) %>
        on-success: probe
      probe:
        workflow: murano.agent.v1.wait_ready
        with-items: name in <% $.names %>
        concurrency: 50
        pass: [agent_timeout]
        input:
          agent: <% $.name %>
        on-complete:
          publish:
            global:
              outcomes: <% dict($.names.zip(task().result.select({status => $.get(status), message => $.get(message)}))) %>
          next: sum_up
      sum_up:
        action: tripleo.maintenance.sum_up
        pass: [outcomes]
        input:
          what: Agent checks
        publish: {result: <% pack_result() %>}

  backup_plan:
    action: tripleo.maintenance.backup
    task: back_up
    description: Back up one plan with its history, if it has changed.

  restore_plan:
    action: tripleo.maintenance.restore
    description: Make a plan, with its history, from a backup. Without replace, the name must be free.

  verify_plan:
    action: tripleo.maintenance.verify

  repair_plan:
    action: tripleo.maintenance.repair
