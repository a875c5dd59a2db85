"""YAQL functions that give every workflow the same credentials, retries and failure output."""

import logging
from itertools import compress, takewhile
from typing import Any

from overcloud_pack import credentials, keystone
from overcloud_pack.engine import executions, job_storage, watchdog, wording
from overcloud_pack.errors import CredentialsExpired, Forbidden, InternalError, Interrupted, PackError
from overcloud_pack.service_errors import translated

LOG = logging.getLogger(__name__)

MAX_RETRIES = 8
_LONGEST_DELAY = 20


def pack_credentials(context: Any, lasting: bool = False) -> str | None:
    """Seal the caller's credentials. With `lasting` they hold a trust, and so outlive the token.

    A sub-workflow gets the `credentials` variable of the execution that the user started.
    That execution is also put under the watchdog.
    """
    root_id, variables = executions.root_execution(context["__execution"]["id"])
    inherited = variables.get("credentials")
    if isinstance(inherited, str) and _still_serve(inherited, lasting):
        return inherited
    job_storage.require_room_for_context()
    own = credentials.of_request(root_id)
    watchdog.watch(root_id)
    if lasting and not own.trust_id:
        own = own.model_copy(update={"trust_id": _new_trust(own)})
    return credentials.seal(own)


def pack_backoff(context: Any) -> int:
    """Seconds before the task's next try: 1, 2, 4 and so on after failures, and slowly more while polling."""
    tries = _tries(context)
    failures = _failures_in_a_row(tries)
    return min(1 << failures - 1 if failures else 1 + len(tries.results) // 3, _LONGEST_DELAY)


def pack_retryable(context: Any) -> bool:
    """Whether another try of the failed task might succeed. A sub-workflow has had its tries already."""
    tries = _tries(context)
    if tries.state != "ERROR" or tries.runs_workflow or tries.abandoned:
        return False
    return bool(_error_of(tries)["retryable"])


def pack_pending(context: Any) -> bool:
    """Whether to poll again: the action's `done` is false, or it failed in a way that may pass."""
    tries = _tries(context)
    if tries.state == "SUCCESS":
        return not (tries.results[-1]["done"] or tries.abandoned)
    return pack_retryable(context) and _failures_in_a_row(tries) <= MAX_RETRIES


def pack_failure(context: Any) -> dict[str, Any]:
    """The error that ended the workflow, for `output-on-error`."""
    tries = executions.failed_task(context["__execution"]["id"])
    return _error_of(tries) if tries else InternalError("The execution was stopped.").to_dict()


def _still_serve(sealed: str, lasting: bool) -> bool:
    try:
        held = credentials.unseal(sealed)
    except (CredentialsExpired, Forbidden):
        return False
    return bool(held.trust_id) or not lasting or not executions.request_context().auth_token


def _new_trust(own: credentials.Credentials) -> str | None:
    request = executions.request_context()
    try:
        with translated():
            return keystone.create_trust(
                own.token, request.user_id, request.project_id, request.roles, own.expires_at
            )
    except PackError as error:
        # Keystone refuses trusts to application credentials; the work may well end within the token.
        LOG.warning("Execution %s goes on without a trust: %s", own.execution_id, error)
        return None


def _tries(context: Any) -> executions.TaskTries:
    task_id = context["__task_execution"]["id"]
    # Every retry is decided here, just before Mistral stores its context.
    executions.stay_in_project(task_id)
    return executions.task_tries(task_id)


def _failures_in_a_row(tries: executions.TaskTries) -> int:
    return len(list(takewhile(bool, reversed(tries.failed))))


def _error_of(tries: executions.TaskTries) -> dict[str, Any]:
    if not tries.runs_workflow:
        result = tries.results[-1] if tries.results and tries.failed[-1] else None
    else:
        result = next((output.get("error") for output in compress(tries.results, tries.failed)), None)
    if isinstance(result, dict) and "code" in result:
        return result
    cause = str(result or tries.state_info or "").partition("\n")[0][:1000]
    if wording.means_lost_executor(cause):
        return Interrupted("The executor that ran the task died.").to_dict()
    return InternalError(f"Mistral failed the task: {cause}").to_dict()
