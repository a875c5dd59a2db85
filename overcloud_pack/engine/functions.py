"""YAQL functions that give every workflow the same credentials, retries and failure output."""

from typing import Any

from overcloud_pack.auth import credentials
from overcloud_pack.engine import executions, job_storage, trust_jobs, watchdog, wording
from overcloud_pack.errors import CredentialsExpired, Forbidden, InternalError, Interrupted, Stopped

MAX_RETRIES = 8
_LONGEST_DELAY = 20


def pack_credentials(context: Any, lasting: bool = False) -> str | None:
    """Seal the caller's credentials. With `lasting` they get a trust, and so outlive the token.

    A sub-workflow gets the `credentials` variable of the execution that the user started.
    That execution is also put under the watchdog.
    """
    # This runs in an engine's transaction, which holds up every other execution: make no request here.
    root_id, variables = executions.get_root_execution(context["__execution"]["id"])
    watchdog.watch(root_id)
    inherited = variables.get("credentials")
    if isinstance(inherited, str) and _do_still_serve(inherited, lasting):
        return inherited
    job_storage.require_room_for_context()
    own = credentials.take_from_request(executions.get_request_context(), root_id)
    if not lasting or own.trust_id:
        return credentials.seal(own)
    sealed = credentials.seal(own.model_copy(update={"lasting": True}))
    trust_jobs.make_soon(root_id, sealed)
    return sealed


def pack_backoff(context: Any) -> int:
    """Seconds before the task's next try: 1, 2, 4 and so on after failures, and slowly more while polling."""
    tries = _read_tries(context)
    # A task is starting, perhaps in an execution that was resumed or rerun after the watchdog had left it.
    if tries.state == "RUNNING" and (root_id := executions.find_running_root(_get_task_id(context))):
        watchdog.watch(root_id)
    failures = tries.failures_in_a_row
    return min(1 << failures - 1 if failures else 1 + (tries.retries + 1) // 3, _LONGEST_DELAY)


def pack_retryable(context: Any) -> bool:
    """Whether another try of the failed task might succeed. A sub-workflow has had its tries already."""
    tries = _read_tries(context)
    if tries.state != "ERROR" or tries.runs_workflow or tries.abandoned:
        return False
    return bool(_get_error(tries)["retryable"])


def pack_pending(context: Any) -> bool:
    """Whether to poll again: the action's `done` is false, or it failed in a way that may pass."""
    tries = _read_tries(context)
    if tries.state == "SUCCESS":
        executions.forget_old_polls(_get_task_id(context))
        return not (tries.results[-1]["done"] or tries.abandoned)
    return pack_retryable(context) and tries.failures_in_a_row <= MAX_RETRIES


def pack_result(context: Any) -> Any:
    """The result of the task's latest try. Use it for `task().result` in a task that has a `retry`.

    When two engines fail one lost action at once, the later makes Mistral count that try again.
    `task().result` is then a list of two results.
    """
    results = _read_tries(context).results
    return results[-1] if results else None


def pack_failure(context: Any) -> dict[str, Any]:
    """The error that ended the workflow, for `output-on-error`."""
    tries = executions.find_failed_task(context["__execution"]["id"])
    return _get_error(tries) if tries else Stopped(Stopped.MESSAGE).to_dict()


def _do_still_serve(sealed: str, lasting: bool) -> bool:
    try:
        held = credentials.unseal(executions.get_request_context(), sealed)
    except (CredentialsExpired, Forbidden):
        return False
    return (
        held.lasting or bool(held.trust_id) or not lasting or not executions.get_request_context().auth_token
    )


def _get_task_id(context: Any) -> str:
    return str(context["__task_execution"]["id"])


def _read_tries(context: Any) -> executions.TaskTries:
    return executions.read_task_tries(_get_task_id(context))


def _get_error(tries: executions.TaskTries) -> dict[str, Any]:
    if not tries.runs_workflow:
        result = tries.results[-1] if tries.results and tries.failed[-1] else None
    else:
        result = tries.results[tries.failed.index(True)].get("error") if any(tries.failed) else None
    if isinstance(result, dict) and "code" in result:
        return result
    cause = str(result or tries.state_info or "").partition("\n")[0][:1000]
    if wording.means_lost_executor(cause):
        return Interrupted("The executor that ran the task died.").to_dict()
    return InternalError(f"Mistral failed the task: {cause}").to_dict()
