"""Makes up for the messages that Mistral loses with an engine or the broker.

An engine commits a step, and only then sends the message that causes the next. Mistral recovers a lost
action by its heartbeat, but not a task that was never started nor a workflow that was never closed. So each
execution has a job in Mistral's own scheduler, which is stored with it and passes to any living engine.
"""

import logging
from datetime import UTC, datetime, timedelta
from typing import Any

LOG = logging.getLogger(__name__)

# Stored jobs hold this name, and engines of an earlier release must find it too.
_JOB = "overcloud_pack.watchdog.look"
_LOOK_EVERY_SECONDS = 15
_STALLED_AFTER = timedelta(seconds=15)
_ENDED = ("SUCCESS", "ERROR", "CANCELLED", "SKIPPED")


def watch(root_id: str) -> None:
    """Look after the execution and its sub-workflows until it ends. Call it in an engine's transaction."""
    if not _scheduler().has_scheduled_jobs(key=_key(root_id)):
        _look_later(root_id)


def look(root_id: str) -> None:
    """The scheduled job. Stored jobs hold its name and argument, so neither may change."""
    from mistral.db.v2 import api
    from mistral.engine import post_tx_queue

    with api.transaction():
        root = api.load_workflow_execution(root_id)
        if root is None or root.state in _ENDED:
            return
        _act_without_token(root)
        _look_later(root_id)
    post_tx_queue.run(_revive_all)(root_id)


def _act_without_token(root: Any) -> None:
    """As Mistral's heartbeat checker does. The sealed credentials carry on from here."""
    from mistral import context

    context.set_ctx(
        context.MistralContext(project_id=root.project_id, is_admin=True, root_execution_id=root.id)
    )


def _revive_all(root_id: str) -> None:
    from mistral.db.v2 import api

    with api.transaction():
        nested = api.get_workflow_executions(root_execution_id=root_id, state="RUNNING")
        for execution in [api.get_workflow_execution(root_id), *nested]:
            if execution.state == "RUNNING" and _is_old(execution):
                _revive(execution)


def _revive(execution: Any) -> None:
    from mistral.engine import post_tx_queue, task_handler, workflow_handler

    tasks = execution.task_executions
    if _ended_long_ago(tasks):
        LOG.warning("Reviving execution %s: it was never closed.", execution.id)
        workflow_handler.check_and_complete(execution.id)
    for task in filter(_is_old, tasks):
        if task.state == "IDLE":
            LOG.warning("Reviving execution %s: task %s was never started.", execution.id, task.name)
            post_tx_queue.register_operation(_start, args=[task.id])
        elif task.state == "RUNNING" and _ended_long_ago(task.executions):
            LOG.warning("Reviving execution %s: task %s never got its result.", execution.id, task.name)
            last = max(task.executions, key=lambda run: (bool(run.accepted), run.created_at))
            task_handler.schedule_on_action_complete(last)


def _start(task_id: str) -> None:
    """Through the queue, so that a first message that is only late comes first, and this one does nothing."""
    from mistral.rpc import clients

    clients.get_engine_client().start_task(
        task_ex_id=task_id, first_run=True, waiting=False, triggered_by=None, rerun=False, reset=False
    )


def _ended_long_ago(rows: list[Any]) -> bool:
    return bool(rows) and all(row.state in _ENDED and _is_old(row) for row in rows)


def _is_old(row: Any) -> bool:
    changed: datetime = row.updated_at or row.created_at
    return datetime.now(UTC) - changed.replace(tzinfo=UTC) > _STALLED_AFTER


def _look_later(root_id: str) -> None:
    from mistral.scheduler.base import SchedulerJob

    job = SchedulerJob(
        run_after=_LOOK_EVERY_SECONDS,
        func_name=_JOB,
        func_args={"root_id": root_id},
        key=_key(root_id),
    )
    _scheduler().schedule(job)


def _scheduler() -> Any:
    from mistral.scheduler.base import get_system_scheduler

    return get_system_scheduler()


def _key(root_id: str) -> str:
    return f"pack-watchdog-{root_id}"
