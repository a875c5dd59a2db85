"""What a caller is told when a call ends: a result, or an error that says what is known."""

import json
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from murano_actions.errors import AgentRestarted, AgentTimeout, CallsFailed, ExecutionFailed
from murano_actions.plan import cutting, on_agent, replies
from murano_actions.plan.cutting import Mask
from murano_actions.storage import CallRecord, Storage
from overcloud_pack.agent_interface.agent_work import SILENT_SECONDS, Attempt
from overcloud_pack.errors import LimitExceeded, PackError, Problem
from overcloud_pack.framework.storable import measure_stored_size

# Under Mistral's 1024 KB, with room for what a workflow puts around a result.
MAX_INLINE_BYTES = 800_000

_QUOTED_CHARACTERS = 300


def read_answer(
    call: CallRecord, reply: bytes, storage: Storage, limit: int, mask: Mask = str
) -> dict[str, Any]:
    """The output of a call that has a reply. What is over `limit` bytes is put in Swift."""
    outcome = replies.Success(None) if call.probe else replies.read_outcome(reply)
    if isinstance(outcome, replies.Failure):
        raise _make_error(
            call, replace(outcome, info=cutting.mend_cuts(outcome.info, mask)), storage, limit, mask
        )
    message = f"Agent {call.agent} {'is ready' if call.probe else 'ran the plan'}."
    result = cutting.mend_cuts(outcome.result, mask)
    if measure_stored_size(result) <= limit:
        return {"message": message, "result": result, "result_location": None}
    location = storage.save_output(call, result)
    kept: dict[str, Any] = {"location": location, "bytes": len(json.dumps(result))}
    if cutting.is_program_output(outcome.result):
        # The server has bounded its output, so it is the parsed JSON that does not fit.
        kept = {**result, "json": None if result.get("json") is None else kept}
    return {
        "message": f"{message} The result is too large for Mistral, and is in {location}.",
        "result": kept,
        "result_location": location,
    }


def close(attempt: Attempt, call: CallRecord, reply: bytes, storage: Storage, limit: int, mask: Mask) -> None:
    """Put a reply's outcome in the attempt."""
    try:
        output = read_answer(call, reply, storage, limit, mask)
    except PackError as error:
        if error.retryable:
            raise
        fail(attempt, error)
        return
    attempt.state, attempt.finished_at, attempt.error = "done", time.time(), None
    attempt.message, attempt.result_location = output["message"], output["result_location"]
    attempt.result = _read_server_id(reply) if call.probe else output["result"]


def fail(attempt: Attempt, error: PackError) -> None:
    attempt.state, attempt.finished_at = "failed", time.time()
    attempt.message, attempt.error = None, error.to_dict()


def _read_server_id(reply: bytes) -> str | None:
    body = (replies.decode(reply) or {}).get("Body")
    return body[:32] if isinstance(body, str) else None


def make_timeout_error(call: CallRecord, broker_answers: bool) -> AgentTimeout:
    waited = f"Agent {call.agent} did not answer within {round(call.deadline - call.started_at)} s"
    if broker_answers and not call.agent_seen:
        known = (
            "no agent ever connected to its queue, at any check since the plan was sent. The plan has expired"
        )
        return AgentTimeout(f"{waited}: {known}.", details=_list_details(call, outcome="never_connected"))
    cause = "the agent was connected" if broker_answers else "the broker cannot be reached"
    known = (
        f"the outcome is unknown. {cause.capitalize()}, and the plan may have run or still be running; "
        f"if it has not started, it never will. Collect call {call.call_id} later for a late result"
    )
    return AgentTimeout(f"{waited}: {known}.", details=_list_details(call, outcome="unknown"))


def make_silence_error(call: CallRecord) -> AgentTimeout:
    ran = call.agent_seen and not call.probe
    known = "The plan may have run, or still be running" if ran else "Nothing ran on it"
    return AgentTimeout(
        f"Agent {call.agent} has shown no sign of life for {SILENT_SECONDS} s. {known}.",
        details=_list_details(call, outcome="unknown" if ran else "never_connected"),
    )


def make_unsent_error(agent: str) -> AgentTimeout:
    message = f"The deadline passed before the plan could be sent to agent {agent}. It did not run."
    return AgentTimeout(message, details={"agent": agent, "outcome": "not_started"})


def judge_many(outputs: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Sum up the outputs of `call` workflows, by agent."""
    problems = [
        Problem(str(output.get("message") or "the call was stopped"), field=agent)
        for agent, output in outputs.items()
        if output.get("status") != "SUCCESS"
    ]
    if problems:
        raise CallsFailed(f"{len(problems)} of {len(outputs)} agents failed", problems)
    return {"message": f"{len(outputs)} of {len(outputs)} agents ran the plan."}


def _make_error(
    call: CallRecord, failure: replies.Failure, storage: Storage, limit: int, mask: Mask
) -> PackError:
    if failure.error_code == on_agent.TOO_LATE:
        deadline = datetime.fromtimestamp(call.deadline, timezone.utc).strftime("%F %T UTC")
        return AgentTimeout(
            f"Agent {call.agent} did not start the plan: by its clock, the deadline ({deadline}) had passed.",
            details=_list_details(call, outcome="not_started"),
        )
    if failure.error_code == on_agent.RESTARTED:
        return AgentRestarted(
            f"Agent {call.agent} was restarted in the middle of the plan, which may be partly done. "
            f"With on_restart: rerun, a plan gets up to {on_agent.MAX_STARTS} starts before its deadline.",
            details=_list_details(call),
        )
    if failure.error_code == on_agent.STOPPED:
        reason = "it did not end within its timeout, and was stopped"
        output = {stream: failure.field(stream) for stream in ("stdout", "stderr")}
        known = _list_failure_details(
            call, replies.Failure(failure.error_code, reason, output), storage, limit, mask
        )
        return AgentTimeout(
            f"The plan failed on agent {call.agent}: {reason}.",
            details=_list_details(call, outcome="stopped", **known),
        )
    reason = cutting.keep_start(failure.message, _QUOTED_CHARACTERS, mask).rstrip(".")
    if failure.error_code == on_agent.TOO_LARGE:
        return LimitExceeded(f"Agent {call.agent} ran the plan, but {reason}.", details=_list_details(call))
    if isinstance(exit_code := failure.field("exitCode"), int):
        said = failure.field("stderr") or failure.field("stdout") or "no output"
        reason += f" {exit_code}: {cutting.keep_end(str(said), _QUOTED_CHARACTERS, mask)}"
    details = _list_details(call, **_list_failure_details(call, failure, storage, limit, mask))
    return ExecutionFailed(f"The plan failed on agent {call.agent}: {reason}", details=details)


def _list_failure_details(
    call: CallRecord, failure: replies.Failure, storage: Storage, limit: int, mask: Mask
) -> dict[str, Any]:
    exit_code = failure.field("exitCode")
    codes = {"error_code": failure.error_code, "exit_code": exit_code if isinstance(exit_code, int) else None}
    texts = {"reason": failure.message, "stdout": failure.field("stdout"), "stderr": failure.field("stderr")}
    whole = {**codes, **texts, "info": failure.info if exit_code is None else None}
    # Mistral repeats a sub-workflow's error in its parent's, so an error gets less room than a result.
    if measure_stored_size(whole) <= limit // 4:
        return whole
    kept = max(limit // 64, 1)
    ends = {name: text and cutting.keep_end(str(text), kept, mask) for name, text in texts.items()}
    return {**codes, **ends, "info": None, "location": storage.save_output(call, whole)}


def _list_details(call: CallRecord, **more: Any) -> dict[str, Any]:
    return {"agent": call.agent, "call_id": call.call_id, **more}
