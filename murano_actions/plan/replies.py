"""Reads an agent's reply, in either format. A server may be hostile, so no shape is taken for granted."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError

from murano_actions.plan import on_agent
from overcloud_pack.agent_interface.agent_work import Lines
from overcloud_pack.framework.storable import as_json
from overcloud_pack.values import is_deeper_than

MAX_DEPTH = 90
"""A result goes on as an action's input, which may be 100 deep."""

_PLAN_ERROR = 1


@dataclass(frozen=True)
class Success:
    result: Any


@dataclass(frozen=True)
class Failure:
    error_code: int
    message: str
    info: Any = None
    """The agent's AdditionalInfo, or what a PowerShell exception told."""

    def field(self, name: str) -> Any:
        return self.info.get(name) if isinstance(self.info, dict) else None


class _Tail(BaseModel):
    first: NonNegativeInt
    lines: list[str]


class _Pulse(BaseModel):
    Pulse: str
    Output: dict[Literal["stdout", "stderr"], _Tail]


def decode(body: bytes) -> dict[str, Any] | None:
    try:
        # Mistral cannot store NaN or Infinity.
        reply = json.loads(body, parse_constant=str)
    except (ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) else None


def read_source(body: bytes, message_id: str | None) -> str:
    """The id of the call that the reply answers."""
    return str((decode(body) or {}).get("SourceID") or message_id)


def find_lapse(body: bytes) -> float | None:
    """The server's time, if it refused a copy whose lease was over. A later copy may still start."""
    if b'"ErrorCode": %d' % on_agent.LAPSED not in body:
        return None
    outcome = read_outcome(body)
    clock = (
        outcome.field("clock")
        if isinstance(outcome, Failure) and outcome.error_code == on_agent.LAPSED
        else None
    )
    return float(clock) if isinstance(clock, int | float) and 0 <= clock < 2**40 else None


def read_pulse(body: bytes) -> tuple[str, list[Lines]]:
    """The id of the call that the server is running, and its latest output."""
    try:
        pulse = _Pulse.model_validate_json(body)
    except ValidationError:
        return "", []
    return pulse.Pulse, [Lines(stream, tail.first, tail.lines) for stream, tail in pulse.Output.items()]


def read_outcome(body: bytes) -> Success | Failure:
    reply = decode(body)
    if reply is None:
        return Failure(_PLAN_ERROR, "the reply is not a JSON object")
    if is_deeper_than(reply, MAX_DEPTH):
        return Failure(
            _PLAN_ERROR, f"the plan ran, but its result is nested more than {MAX_DEPTH} levels deep"
        )
    reply = dict(as_json(reply))
    return _format_1(reply) if str(reply.get("FormatVersion", "1.")).startswith("1.") else _format_2(reply)


def _format_2(reply: dict[str, Any]) -> Success | Failure:
    code, body = reply.get("ErrorCode"), reply.get("Body")
    if not code:
        return Success(body)
    body = body if isinstance(body, dict) else {"Message": body}
    message = str(body.get("Message") or "the agent gave no reason")
    return Failure(code if isinstance(code, int) else _PLAN_ERROR, message, body.get("AdditionalInfo"))


def _format_1(reply: dict[str, Any]) -> Success | Failure:
    results = reply.get("Result")
    if reply.get("IsException"):
        return _read_exception(results, "execution_plan")
    commands = [entry for entry in results if isinstance(entry, dict)] if isinstance(results, list) else []
    if failed := next((command for command in commands if command.get("IsException")), None):
        return _read_exception(failed.get("Result"), "command")
    return Success(commands[-1].get("Result") if commands else None)


def _read_exception(told: Any, source: str) -> Failure:
    parts = told if isinstance(told, list) else [None, told]
    info = dict(zip(("type", "message", "command", "details"), parts, strict=False))
    message = str(info.pop("message", None) or "the agent gave no reason")
    return Failure(_PLAN_ERROR, message, {**info, "source": source})
