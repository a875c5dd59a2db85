"""The request, the executions and the tasks, as an engine sees them."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class TaskTries:
    """What each try of a task returned, oldest first."""

    state: str
    results: list[Any]
    failed: list[bool]
    state_info: str | None
    runs_workflow: bool
    abandoned: bool
    """Whether its execution has ended. Mistral would go on retrying the task all the same."""


def request_context() -> Any:
    """The caller's context. After an executor's death it names nobody."""
    from mistral import context

    return context.ctx()


def root_execution(execution_id: str) -> tuple[str, dict[str, Any]]:
    """The id and the variables of the execution that the user started."""
    from mistral.db.v2 import api

    execution = api.get_workflow_execution(execution_id)
    if execution.root_execution_id:
        execution = api.get_workflow_execution(execution.root_execution_id)
    return execution.id, dict(execution.context or {})


def task_tries(task_id: str) -> TaskTries:
    from mistral.db.v2 import api

    return _tries(api.get_task_execution(task_id))


def stay_in_project(task_id: str) -> None:
    """Give the task's project back to the context with which Mistral retries after an executor's death.

    Later tasks would be stored in no project. Their owner could not list them, and on resuming after an
    approval Mistral would not find the task that waits.
    """
    from mistral.db.v2 import api

    request = request_context()
    if request.project_id is None:
        request.project_id = api.get_task_execution(task_id).project_id


def failed_task(execution_id: str) -> TaskTries | None:
    """The task that ended the execution: the last to fail, one that nothing handled if there is one."""
    from mistral.db.v2 import api

    tasks = api.get_task_executions(workflow_execution_id=execution_id, state="ERROR")
    last = max(
        tasks,
        key=lambda task: (not task.error_handled, not task.has_next_tasks, task.created_at),
        default=None,
    )
    return _tries(last) if last else None


def _tries(task: Any) -> TaskTries:
    runs_workflow = task.type == "WORKFLOW"
    # Times are in whole seconds; only the last try is accepted.
    runs = sorted(task.executions, key=lambda run: (bool(run.accepted), run.created_at))
    outputs = [run.output or {} for run in runs]
    return TaskTries(
        state=task.state,
        results=[output if runs_workflow else output.get("result") for output in outputs],
        failed=[run.state == "ERROR" for run in runs],
        state_info=task.state_info,
        runs_workflow=runs_workflow,
        abandoned=task.workflow_execution.state in ("CANCELLED", "ERROR", "SUCCESS"),
    )
