"""One template for many agents: checked for all of them, then run on a few at a time."""

import hashlib
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from murano_actions import inputs, sources
from murano_actions.calls.window import Window, call_of
from murano_actions.errors import InvalidExecutionPlan
from murano_actions.plan import building
from murano_actions.plan.checks import Plan
from murano_actions.storage import BatchRecord, Storage
from overcloud_pack.agent_interface.agent_work import Attempt, Job
from overcloud_pack.agent_interface.fleet import GOING_ON, SLICE_SECONDS, Slice, is_cancelled
from overcloud_pack.errors import InvalidInput, Problem, suggest_name
from overcloud_pack.framework.action import Call
from overcloud_pack.framework.inputs import InputGroup
from overcloud_pack.framework.storable import measure_stored_size
from overcloud_pack.yaml_io import Document

MAX_AGENTS = 1000

# All outcomes go into one Mistral output.
_RESULTS_BYTES = 500_000
_OUTCOMES_BYTES = 750_000
_BRIEF_CHARACTERS = 80


@dataclass(frozen=True)
class Batch(InputGroup):
    agents: Annotated[list[inputs.AgentName], Field(max_length=MAX_AGENTS, description="The agents' names.")]
    template: inputs.Template
    resources: inputs.ResourceFiles = None
    parameters: inputs.Parameters = None
    agent_parameters: Annotated[
        dict[str, dict[str, Any]] | None,
        Field(description="Parameters by agent name, which win over the shared ones."),
    ] = None
    concurrency: Annotated[int, Field(ge=1, description="How many agents run the plan at a time.")] = 10
    agent_timeout: inputs.Timeout = None
    on_restart: inputs.Restart = "fail"


def advance(call: Call, many: Batch) -> dict[str, Any]:
    """One slice. A repeated task has the same key, and so goes on with the same calls."""
    storage = Storage(call.cloud.swift)
    ids = {
        agent: hashlib.sha256(f"{call.task_key} {agent}".encode()).hexdigest()[:32] for agent in many.agents
    }
    record = storage.batch(call.task_key) or BatchRecord(
        attempts={agent: Attempt(call_id=call_id) for agent, call_id in ids.items()}
    )
    template, resources = sources.read_package(call.cloud.swift, many.template, many.resources)

    def plan_for(agent: str) -> Plan:
        own = (many.agent_parameters or {}).get(agent, {})
        return building.prepare(template, resources, {**(many.parameters or {}), **own})

    if any(attempt.is_open for attempt in record.attempts.values()):
        job = Job(
            concurrency=many.concurrency,
            timeout=many.agent_timeout,
            on_restart=many.on_restart,
            max_result_bytes=_RESULTS_BYTES // len(many.agents),
            mask=str,
        )
        part = Slice(
            time.monotonic() + SLICE_SECONDS,
            lambda: storage.save_batch(call.task_key, record),
            lambda: not is_cancelled(call),
        )
        storage.prove_right_to_write()
        Window(call.cloud, job, plan_for, recorded=True).advance(record.attempts, part)
    if any(attempt.is_open for attempt in record.attempts.values()):
        return GOING_ON
    outcomes = {agent: _describe_attempt(attempt) for agent, attempt in record.attempts.items()}
    if measure_stored_size(outcomes) > _OUTCOMES_BYTES:
        outcomes = {
            agent: _summarize_attempt(storage, agent, attempt) for agent, attempt in record.attempts.items()
        }
    return {"done": True, "outcomes": outcomes}


def _describe_attempt(attempt: Attempt) -> dict[str, Any]:
    """As the workflow `call` has it."""
    shared = {"call_id": attempt.call_id, "result": attempt.result}
    if attempt.error:
        return {"status": "FAILED", "message": attempt.error["message"], "error": attempt.error, **shared}
    return {
        "status": "SUCCESS",
        "message": attempt.message,
        "result_location": attempt.result_location,
        **shared,
    }


def _summarize_attempt(storage: Storage, agent: str, attempt: Attempt) -> dict[str, Any]:
    """Many errors outgrow Mistral's limit, as does one emoji among large results. `collect` has it all."""
    if attempt.error:
        message = attempt.error["message"].encode("ascii", "replace").decode()[-_BRIEF_CHARACTERS:]
        error = {**attempt.error, "message": message, "problems": [], "details": {}}
        return _describe_attempt(attempt.model_copy(update={"error": error}))
    if str(attempt.result).isascii():
        return _describe_attempt(attempt)
    location = storage.save_output(call_of(agent, attempt), attempt.result)
    result = {"location": location, "bytes": measure_stored_size(attempt.result)}
    return _describe_attempt(attempt.model_copy(update={"result": result, "result_location": location}))


def check(
    agents: Sequence[str],
    template: Document,
    resources: building.Resources,
    shared: Mapping[str, Any],
    own: Mapping[str, Mapping[str, Any]],
) -> dict[str, Any]:
    """Return what the `call` of each agent needs."""
    _check_names(agents, own)
    for_shared = building.check(template, resources, shared) if set(agents) - set(own) else []
    affected: dict[Problem, list[str]] = {}
    for agent in agents:
        problems = (
            building.check(template, resources, {**shared, **own[agent]}) if agent in own else for_shared
        )
        for problem in problems:
            affected.setdefault(problem, []).append(agent)
    if affected:
        raise InvalidExecutionPlan(
            "The template cannot be prepared",
            (
                problem if len(names) == len(agents) else _blame_agent_parameters(problem, names)
                for problem, names in affected.items()
            ),
        )
    return {
        "agents": agents,
        "parameters": shared,
        "agent_parameters": own,
        "max_result_bytes": _RESULTS_BYTES // max(len(agents), 1),
    }


def _blame_agent_parameters(problem: Problem, names: Sequence[str]) -> Problem:
    return replace(problem, message=f"{problem.message}, for {', '.join(names)}")


def _check_names(agents: Sequence[str], own: Mapping[str, Any]) -> None:
    twice = [name for name, count in Counter(agents).items() if count > 1]
    problems = [Problem(f"{name} is listed twice", field="agents") for name in twice]
    problems += [
        Problem(f"{name} is not in agents{suggest_name(name, agents)}", field="agent_parameters")
        for name in own
        if name not in agents
    ]
    if problems:
        raise InvalidInput("Invalid input", problems)
