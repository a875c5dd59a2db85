"""What users are told of a step on a server. Secrets are masked before anything is cut."""

from collections.abc import Mapping
from typing import Any

from overcloud_pack.agent_interface.agent_work import Attempt
from overcloud_pack.errors import Problem
from tripleo_actions.errors import StepFailed
from tripleo_actions.plan.secrets import Secrets

_SHOWN_CHARACTERS = 2000
_DETAIL_CHARACTERS = 20_000


def output(attempt: Attempt, secrets: Secrets) -> dict[str, Any]:
    """A step's exit code and output. A template has them if it fails, or returns its script's result."""
    found = attempt.error.get("details", {}) if attempt.error else attempt.result
    found = found if isinstance(found, dict) else {}
    code = found.get("exit_code", found.get("exitCode"))
    texts = {key: secrets.redact(found.get(key)) for key in ("stdout", "stderr")}
    return {"exit_code": code if isinstance(code, int) else None, **texts}


def cause(error: Mapping[str, Any], secrets: Secrets) -> str:
    details = error.get("details") or {}
    if details.get("exit_code") is not None:
        return f"exit code {details['exit_code']}"
    return str(secrets.redact(details.get("reason") or error.get("message") or "no reason"))[
        :_SHOWN_CHARACTERS
    ]


def step_failed(
    failures: Mapping[str, tuple[str, Mapping[str, Any]]], secrets: Secrets, sequel: str = ""
) -> StepFailed:
    """Tells of the first failure in full. `failures` has each server's step and error."""
    agent, (step, error) = next(iter(failures.items()))
    details = secrets.redact(dict(error.get("details") or {}))
    told = [f"Step {step} failed on server {agent}: {cause(error, secrets).rstrip('.')}."]
    for stream in ("stdout", "stderr"):
        if text := details.get(stream):
            details[stream] = str(text)[-_DETAIL_CHARACTERS:]
            told.append(f"Its {stream}: {str(text)[-_SHOWN_CHARACTERS:]}\n")
    if len(failures) > 1:
        told.append(f"{len(failures)} servers failed in all.")
    details |= {"step": step, "server": agent, "cause": error.get("code")}
    failure = StepFailed(" ".join([*told, sequel]).replace("\n ", "\n").strip(), details=details)
    failure.problems = [
        Problem(f"step {name}: {cause(each, secrets)[:300]}", field=server)
        for server, (name, each) in failures.items()
    ]
    return failure
