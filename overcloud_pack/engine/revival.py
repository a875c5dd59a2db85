"""Makes up for what Mistral loses with an engine, an executor or the broker.

An engine commits a step, and only then sends the message that causes the next. Mistral does not recover a
task that was never started nor a workflow that was never closed, and only its latest releases recover an
action whose executor died.
"""

import logging
from datetime import datetime, timedelta, timezone
from typing import Any

from mistral_lib import actions
from oslo_config import cfg

from overcloud_pack.engine import releases, wording
from overcloud_pack.engine.executions import ENDED, get_changed_at

LOG = logging.getLogger(__name__)

_STALLED_AFTER = timedelta(seconds=15)


def revive(root_id: str) -> None:
    """Repeat each overdue step of the execution and its sub-workflows."""
    from mistral.engine import post_tx_queue

    post_tx_queue.run(_revive_all)(root_id)


def _revive_all(root_id: str) -> None:
    from mistral.db.v2 import api

    with api.transaction():
        nested = api.get_workflow_executions(root_execution_id=root_id, state="RUNNING")
        for execution in [api.get_workflow_execution(root_id), *nested]:
            if execution.state == "RUNNING" and _is_old(execution):
                _revive(execution)


def _revive(execution: Any) -> None:
    from mistral.db.v2 import api
    from mistral.engine import workflow_handler

    # A workflow that loops has ever more tasks, so those that have ended are not read.
    unfinished = api.get_task_executions(workflow_execution_id=execution.id, state={"nin": ENDED})
    for task in filter(_is_old, unfinished):
        _revive_task(task)
    if not unfinished and _have_ended_long_ago(
        api.get_task_executions(
            workflow_execution_id=execution.id, sort_keys=["updated_at"], sort_dirs=["desc"], limit=1
        )
    ):
        LOG.warning("Reviving execution %s: it was never closed.", execution.id)
        workflow_handler.check_and_complete(execution.id)


def _revive_task(task: Any) -> None:
    from mistral.engine import action_handler, post_tx_queue, task_handler

    def tell(what: str) -> None:
        LOG.warning("Reviving execution %s: task %s %s.", task.workflow_execution_id, task.name, what)

    if task.state == "IDLE":
        tell("was never started")
        post_tx_queue.register_operation(_start, args=[task.id])
    elif task.state == "RUNNING" and _have_ended_long_ago(task.executions):
        tell("never got its result")
        last = max(task.executions, key=lambda run: (bool(run.accepted), run.created_at))
        task_handler.schedule_on_action_complete(last)
    elif task.state == "RUNNING" and not releases.find_installed().recovers_lost_actions:
        for run in list(filter(_has_lost_its_executor, task.action_executions)):
            tell("lost its executor")
            action_handler.on_action_complete(run, actions.Result(error=wording.LOST_HEARTBEAT))


def _start(task_id: str) -> None:
    """Through the queue, so that a first message that is only late comes first, and this one does nothing."""
    from mistral.rpc import clients

    clients.get_engine_client().start_task(
        task_ex_id=task_id, first_run=True, waiting=False, triggered_by=None, rerun=False, reset=False
    )


def _has_lost_its_executor(run: Any) -> bool:
    """By the rule of Mistral's own heartbeat checker."""
    conf: Any = cfg.CONF
    silence = timedelta(
        seconds=conf.action_heartbeat.check_interval * conf.action_heartbeat.max_missed_heartbeats
    )
    if not (silence and run.state == "RUNNING" and run.is_sync):
        return False
    return bool(datetime.now(timezone.utc) - run.last_heartbeat.replace(tzinfo=timezone.utc) > silence)


def _have_ended_long_ago(rows: list[Any]) -> bool:
    return bool(rows) and all(row.state in ENDED and _is_old(row) for row in rows)


def _is_old(row: Any) -> bool:
    return datetime.now(timezone.utc) - get_changed_at(row) > _STALLED_AFTER
