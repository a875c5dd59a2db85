"""What users are told of a step on a server. Secrets are masked before anything is cut."""

from collections.abc import Mapping
from typing import Any

from overcloud_pack.agent_interface.agent_work import AgentTimeout, Attempt
from overcloud_pack.errors import PackError, Problem
from tripleo_actions.configure.servers import Server
from tripleo_actions.errors import StepFailed
from tripleo_actions.operations.steps.rollout import Rollout
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.records.runs import Index, RunningOutput, RunStore

_SHOWN_CHARACTERS = 2000
_DETAIL_CHARACTERS = 20_000


def show_output(attempt: Attempt, secrets: Secrets) -> dict[str, Any]:
    """A step's exit code and output. A template has them if it fails, or returns its script's result."""
    found = attempt.error.get("details", {}) if attempt.error else attempt.result
    found = found if isinstance(found, dict) else {}
    code = found.get("exit_code", found.get("exitCode"))
    texts = {key: secrets.redact(found.get(key)) for key in ("stdout", "stderr")}
    return {"exit_code": code if isinstance(code, int) else None, **texts}


def show_output_so_far(printed: RunningOutput, secrets: Secrets) -> dict[str, Any]:
    return {stream: secrets.redact("\n".join(lines)) for stream, lines in printed.lines.items()}


def describe_cause(error: Mapping[str, Any], secrets: Secrets) -> str:
    details = error.get("details") or {}
    if details.get("exit_code") is not None:
        return f"exit code {details['exit_code']}"
    return str(secrets.redact(details.get("reason") or error.get("message") or "no reason"))[
        :_SHOWN_CHARACTERS
    ]


def make_silence_error(errors: Mapping[str, Mapping[str, Any]], advice: str) -> AgentTimeout:
    first = next(iter(errors.values()))
    others = f" {len(errors)} agents did not answer in all." if len(errors) > 1 else ""
    error = AgentTimeout(f"{first['message']}{others} {advice}".strip(), details=first.get("details"))
    error.problems = [Problem("its agent did not answer", field=agent) for agent in errors]
    return error


def make_rollout_error(
    rollout: Rollout, store: RunStore, index: Index, secrets: Secrets, advice: str
) -> PackError:
    """A step's own failure is told before a dead server's."""
    ordered = sorted(rollout.failures.items(), key=lambda failure: failure[0] in index.dead)
    failures = {agent: (step, attempt.error or {}) for agent, (step, attempt) in ordered}
    sequel = advice or _describe_rest(rollout)
    dead = [agent for agent, error in index.dead.items() if any(error == own for _, own in failures.values())]
    if dead:
        flags = " ".join(f"--skip-server {Server.of_agent(agent).key}" for agent in dead[:5])
        sequel += f" To go on without a server that is down, deploy with {flags}."
    if failures.keys() <= index.dead.keys():
        return make_silence_error({agent: index.dead[agent] for agent in failures}, sequel)
    first, (step, attempt) = ordered[0]
    failures[first] = step, store.with_output([attempt])[0].error or {}
    return _make_step_error(failures, secrets, sequel)


def _describe_rest(rollout: Rollout) -> str:
    if not rollout.stopped_at:
        return "The other servers did all their steps."
    held = [Server.of_agent(agent).key for agent in rollout.held]
    midway = (
        f" {', '.join(held)} stopped in the middle of {rollout.stopped_at}, and will go first."
        if held
        else ""
    )
    return f"No later batch or step was started.{midway} Deploy again to go on from here."


def _make_step_error(
    failures: Mapping[str, tuple[str, Mapping[str, Any]]], secrets: Secrets, sequel: str
) -> StepFailed:
    """Tells of the first failure in full. `failures` has each server's step and error."""
    agent, (step, error) = next(iter(failures.items()))
    details = secrets.redact(dict(error.get("details") or {}))
    told = [f"Step {step} failed on server {agent}: {describe_cause(error, secrets).rstrip('.')}."]
    for stream in ("stdout", "stderr"):
        if text := details.get(stream):
            details[stream] = str(text)[-_DETAIL_CHARACTERS:]
            told.append(f"Its {stream}: {str(text)[-_SHOWN_CHARACTERS:]}\n")
    if len(failures) > 1:
        told.append(f"{len(failures)} servers failed in all.")
    details |= {"step": step, "server": agent, "cause": error.get("code")}
    failure = StepFailed(" ".join([*told, sequel]).replace("\n ", "\n").strip(), details=details)
    failure.problems = [
        Problem(f"step {name}: {describe_cause(failure, secrets)[:300]}", field=server)
        for server, (name, failure) in failures.items()
    ]
    return failure
