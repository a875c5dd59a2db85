# Generated from source/tripleo.maintenance.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.maintenance.v1
description: Work for cron triggers, which goes on past a plan that fails.
workflows:
  backup_plans:
    description: |
      Back up every plan that has changed, with its history.

      - keep: Backups to keep of a plan. Defaults to all.
      - plans: Names or patterns such as shop-*. Defaults to all plans.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - keep: null
      - plans: null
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
      message: <% $.result.message %>
      outcomes: <% $.outcomes %>
    tasks:
      list:
        action: tripleo.plan.list
        publish:
          names: <% pack_result() %>
        on-success: back_up
        input:
          plans: <% $.plans %>
          credentials: <% $.credentials %>
      back_up:
        workflow: backup_plan
        with-items: name in <% $.names %>
        concurrency: 4
        on-complete:
          publish:
            global:
              outcomes: <% dict($.names.zip(task().result.select({ status => switch($.get(error)?.code = PlanNotFound => SKIPPED, true => $.get(status)), message => $.get(message)}))) %>
        on-success: sum_up
        on-error: sum_up
        input:
          keep: <% $.keep %>
          container: <% $.name %>
      sum_up:
        action: tripleo.maintenance.sum_up
        publish:
          result: <% pack_result() %>
        input:
          outcomes: <% $.outcomes %>
          what: Backups
          credentials: <% $.credentials %>
  prune_plans:
    description: |
      Delete the old revisions of every plan, but never a deployed one.

      - keep: How many of the newest to keep.
      - plans: Names or patterns such as shop-*. Defaults to all plans.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - keep: 50
      - plans: null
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
      message: <% $.result.message %>
      outcomes: <% $.outcomes %>
    tasks:
      list:
        action: tripleo.plan.list
        publish:
          names: <% pack_result() %>
        on-success: prune
        input:
          plans: <% $.plans %>
          credentials: <% $.credentials %>
      prune:
        workflow: tripleo.revisions.v1.prune
        with-items: name in <% $.names %>
        concurrency: 4
        on-complete:
          publish:
            global:
              outcomes: <% dict($.names.zip(task().result.select({ status => switch($.get(error)?.code in [PlanNotFound, DeploymentInProgress] => SKIPPED, true => $.get(status)), message => $.get(message)}))) %>
        on-success: sum_up
        on-error: sum_up
        input:
          keep: <% $.keep %>
          container: <% $.name %>
      sum_up:
        action: tripleo.maintenance.sum_up
        publish:
          result: <% pack_result() %>
        input:
          outcomes: <% $.outcomes %>
          what: Pruning
          credentials: <% $.credentials %>
  check_drift:
    description: |
      Fail if any stack changed, failed or vanished outside the pack. Undeployed changes are only
      reported.

      - plans: Names or patterns such as shop-*. Defaults to all plans.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - plans: null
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
      message: <% $.result.message %>
      outcomes: <% $.outcomes %>
    tasks:
      list:
        action: tripleo.plan.list
        publish:
          names: <% pack_result() %>
        on-success: detect
        input:
          plans: <% $.plans %>
          credentials: <% $.credentials %>
      detect:
        workflow: tripleo.deployment.v1.detect_drift
        with-items: name in <% $.names %>
        concurrency: 4
        on-complete:
          publish:
            global:
              outcomes: <% dict($.names.zip(task().result.select({ status => switch($.get(error)?.code = PlanNotFound => SKIPPED, true => $.get(status)), message => $.get(message)}))) %>
        on-success: sum_up
        on-error: sum_up
        input:
          container: <% $.name %>
          enforce: true
      sum_up:
        action: tripleo.maintenance.sum_up
        publish:
          result: <% pack_result() %>
        input:
          outcomes: <% $.outcomes %>
          what: Drift checks
          credentials: <% $.credentials %>
  check_agents:
    description: |
      Fail if any of the project's agents does not answer.

      - agent_timeout: Seconds from the workflow's start to the call's deadline. A plan's default is
        agent_timeout in the config, or 3600.
      - plans: Names or patterns such as shop-*. Defaults to all plans.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - agent_timeout: 60
      - plans: null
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
      message: <% $.result.message %>
      outcomes: <% $.outcomes %>
    tasks:
      choose:
        action: tripleo.plan.list
        publish:
          chosen: <% pack_result() %>
        on-success: list
        input:
          plans: <% $.plans %>
          credentials: <% $.credentials %>
      list:
        action: murano.agent.list_agents
        publish:
          names: <% let(all => $.plans = null, chosen => $.chosen) -> pack_result().agents.select($.name).where($all or $.split('.')[0] in $chosen) %>
        on-success: probe
        input:
          credentials: <% $.credentials %>
      probe:
        workflow: murano.agent.v1.wait_ready
        with-items: name in <% $.names %>
        concurrency: 50
        on-complete:
          publish:
            global:
              outcomes: <% dict($.names.zip(task().result.select({status => $.get(status), message => $.get(message)}))) %>
          next: sum_up
        input:
          agent_timeout: <% $.agent_timeout %>
          agent: <% $.name %>
      sum_up:
        action: tripleo.maintenance.sum_up
        publish:
          result: <% pack_result() %>
        input:
          outcomes: <% $.outcomes %>
          what: Agent checks
          credentials: <% $.credentials %>
  backup_plan:
    description: |
      Back up one plan with its history, if it has changed.

      - container: The plan's name, which is also its container's and its stack's.
      - keep: Backups to keep of a plan. Defaults to all.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - keep: null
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
      warnings: <% $.result.warnings %>
      backup: <% $.result.backup %>
      changed: <% $.result.changed %>
      backups: <% $.result.backups %>
    tasks:
      back_up:
        action: tripleo.maintenance.backup
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          keep: <% $.keep %>
          credentials: <% $.credentials %>
  restore_plan:
    description: |
      Make a plan, with its history, from a backup. Without replace, the name must be free.

      - container: The plan's name, which is also its container's and its stack's.
      - backup: An object in overcloud-pack.backups. Defaults to this plan's newest.
      - replace: If the plan exists, make the backup's files its next revision.
      - dry_run: With replace: return the diff, but store nothing.
      - expected_revision: With replace: refuse unless the plan is still at this revision or revision_id.
      - reason: With replace: why, for the plan's history.
      - with_passwords: Bring back the older secrets too. Otherwise the plan's present ones stay.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - backup: null
      - replace: false
      - dry_run: false
      - expected_revision: null
      - reason: null
      - with_passwords: false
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
      warnings: <% $.result.warnings %>
      tempurl: <% $.result.tempurl %>
      summary: <% $.result.summary %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
      changed: <% $.result.changed %>
      diff: <% $.result.diff %>
      passwords_rolled_back: <% $.result.passwords_rolled_back %>
    tasks:
      restore:
        action: tripleo.maintenance.restore
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          backup: <% $.backup %>
          replace: <% $.replace %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          with_passwords: <% $.with_passwords %>
          credentials: <% $.credentials %>
  verify_plan:
    description: |
      Read all that a plan needs, past every cache, and fail with a list of what is damaged.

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
      warnings: <% $.result.warnings %>
      revision: <% $.result.revision %>
      revisions: <% $.result.revisions %>
      direct_edits: <% $.result.direct_edits %>
    tasks:
      verify:
        action: tripleo.maintenance.verify
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          credentials: <% $.credentials %>
  repair_plan:
    description: |
      Rebuild a damaged plan from its plain objects, its older revisions and its backups.

      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Say what a repair would do, but store nothing.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - container
      - dry_run: false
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
      warnings: <% $.result.warnings %>
      tempurl: <% $.result.tempurl %>
      revision: <% $.result.revision %>
      changed: <% $.result.changed %>
      damaged: <% $.result.damaged %>
      lost: <% $.result.lost %>
      set_aside: <% $.result.set_aside %>
      backups: <% $.result.backups %>
    tasks:
      repair:
        action: tripleo.maintenance.repair
        publish:
          result: <% pack_result() %>
        input:
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          credentials: <% $.credentials %>
