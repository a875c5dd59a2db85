"""The request, the executions and the tasks, as an engine sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from itertools import takewhile
from typing import Any

ENDED = ("SUCCESS", "ERROR", "CANCELLED", "SKIPPED")
# On each try Mistral loads all the earlier ones, and `task().result` makes a query for each.
_TRIES_KEPT = {"SUCCESS": 3, "ERROR": 10}
# Executors keep these open for minutes: see held_actions.py.
HELD_ACTIONS = ("murano.agent.await_reply",)
_SETTLED_IN = timedelta(seconds=10)


class _Results(Sequence[Any]):
    """Each result costs a query, so it is read only when it is asked for."""

    def __init__(self, runs: list[Any], runs_workflow: bool) -> None:
        self._runs, self._runs_workflow = runs, runs_workflow

    def __len__(self) -> int:
        return len(self._runs)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Results(self._runs[index], self._runs_workflow)
        output = self._runs[index].output or {}
        return output if self._runs_workflow else output.get("result")


@dataclass(frozen=True)
class TaskTries:
    """What each try of a task returned, oldest first."""

    state: str
    results: Sequence[Any]
    failed: list[bool]
    state_info: str | None
    runs_workflow: bool
    abandoned: bool
    """Whether its execution has ended. Mistral would go on retrying the task all the same."""
    retries: int = 0
    """How often Mistral has repeated it. A polling task keeps only its latest results."""
    failures_in_a_row: int = 0


def get_request_context() -> Any:
    """The caller's context. After an executor's death it names nobody."""
    from mistral import context

    return context.ctx()


def get_root_execution(execution_id: str) -> tuple[str, dict[str, Any]]:
    """The id and the variables of the execution that the user started."""
    from mistral.db.v2 import api

    execution = api.get_workflow_execution(execution_id)
    if execution.root_execution_id:
        execution = api.get_workflow_execution(execution.root_execution_id)
    return execution.id, dict(execution.context or {})


def get_project(execution_id: str) -> str:
    from mistral.db.v2 import api

    return str(api.get_workflow_execution(execution_id).project_id)


def get_changed_at(row: Any) -> datetime:
    changed: datetime = row.updated_at or row.created_at
    return changed.replace(tzinfo=timezone.utc)


def read_task_tries(task_id: str) -> TaskTries:
    return _read_tries(_get_task(task_id))


def find_running_root(task_id: str) -> str | None:
    """The execution that the user started, unless the task's own is paused or has ended."""
    execution = _get_task(task_id).workflow_execution
    return str(execution.root_execution_id or execution.id) if execution.state == "RUNNING" else None


def forget_old_polls(task_id: str) -> None:
    """Delete all but the latest tries of a polling task, so that each poll costs the same."""
    from sqlalchemy.orm import object_session

    task = _get_task(task_id)
    if task.spec.get("with-items"):
        return
    session: Any = object_session(task)
    earlier = sorted(
        (run for run in task.action_executions if not run.accepted), key=lambda run: run.created_at
    )
    for state, kept in _TRIES_KEPT.items():
        for run in [run for run in earlier if run.state == state][:-kept]:
            session.delete(run)
    if session.deleted:
        session.flush()
        session.expire(task, ["action_executions"])


def stay_in_project(task_id: str) -> None:
    """Give the task's project back to the context with which Mistral retries after an executor's death.

    Later tasks would be stored in no project. Their owner could not list them, and on resuming after an
    approval Mistral would not find the task that waits.
    """
    from mistral.db.v2 import api

    request = get_request_context()
    if request.project_id is None:
        # Mistral 21 and 22 leave a context that may read nothing.
        was_admin, request.is_admin = request.is_admin, True
        try:
            request.project_id = api.get_task_execution(task_id).project_id
        finally:
            request.is_admin = was_admin


def _get_task(task_id: str) -> Any:
    from mistral.db.v2 import api

    # Every retry is decided with this, just before Mistral stores its context.
    stay_in_project(task_id)
    return api.get_task_execution(task_id)


def find_failed_task(execution_id: str) -> TaskTries | None:
    """The task that ended the execution: the last to fail, one that nothing handled if there is one."""
    from mistral.db.v2 import api

    tasks = api.get_task_executions(workflow_execution_id=execution_id, state="ERROR")
    last = max(
        tasks,
        key=lambda task: (not task.error_handled, not task.has_next_tasks, task.created_at),
        default=None,
    )
    return _read_tries(last) if last else None


def _count_failures_in_a_row(runs: list[Any]) -> int:
    """A held try that went well for a while stands for many good polls, however it ended."""
    count = 0
    for run in takewhile(lambda run: run.state == "ERROR", reversed(runs)):
        count += 1
        if run.name in HELD_ACTIONS and _was_held(run):
            break
    return count


def _was_held(run: Any) -> bool:
    """Until its first heartbeat, an action's `last_heartbeat` lies in the future."""
    return bool(run.created_at + _SETTLED_IN < run.last_heartbeat <= run.updated_at)


def has_held_action(root_id: str) -> bool:
    from mistral.db.v2 import api

    nested = api.get_workflow_executions(root_execution_id=root_id, state="RUNNING", fields=["id"])
    tasks = api.get_task_executions(
        workflow_execution_id={"in": [root_id, *(row.id for row in nested)]}, state="RUNNING", fields=["id"]
    )
    return bool(tasks) and bool(
        api.get_action_executions(
            task_execution_id={"in": [row.id for row in tasks]},
            state="RUNNING",
            name={"in": list(HELD_ACTIONS)},
            fields=["id"],
        )
    )


def _read_tries(task: Any) -> TaskTries:
    runs_workflow = task.type == "WORKFLOW"
    # Times are in whole seconds. The last try is accepted, and at times a lost one, which is far older.
    runs = sorted(task.executions, key=lambda run: (bool(run.accepted), run.created_at))
    return TaskTries(
        state=task.state,
        results=_Results(runs, runs_workflow),
        failed=[run.state == "ERROR" for run in runs],
        state_info=task.state_info,
        runs_workflow=runs_workflow,
        retries=(task.runtime_context or {}).get("retry_task_policy", {}).get("retry_no", 0),
        failures_in_a_row=_count_failures_in_a_row(runs),
        abandoned=task.workflow_execution.state in ENDED,
    )
