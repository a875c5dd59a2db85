"""One command or script on some of a plan's servers. It reads no record of steps, and changes none."""

import posixpath
from dataclasses import dataclass
from typing import Any, Literal

from overcloud_pack.agent_interface.agent_work import Attempt, Job, Program
from overcloud_pack.agent_interface.fleet import is_cancelled
from overcloud_pack.errors import InvalidInput, NotFound, Problem, suggestion
from overcloud_pack.framework.action import Call
from tripleo_actions.configure import checking
from tripleo_actions.configure.steps import RESOURCES
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.deploying.steps import outcomes
from tripleo_actions.operations.deploying.steps.inputs import output_bytes
from tripleo_actions.operations.deploying.steps.rollout import PROGRAM_RESULT_BYTES, Rollout
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.deployments import Deployments
from tripleo_actions.store.runs import RunStore
from tripleo_actions.store.servers import ServerRecords

_NAME = "command"


@dataclass(frozen=True)
class Errand:
    container: str
    role: str | None
    servers: list[str]
    command: str | None
    script: str | None
    parameters: dict[str, Any]
    concurrency: int
    timeout: int


def advance(call: Call, errand: Errand) -> dict[str, Any] | None:
    """One slice. Returns each server's result once all have ended."""
    for one, other in (("role", "servers"), ("command", "script")):
        if bool(getattr(errand, one)) == bool(getattr(errand, other)):
            raise InvalidInput(f"Give either {one} or {other}.")
    checkout = plans_of(call).read(errand.container)
    plan = checkout.at(None)
    store = RunStore(call.cloud.swift, errand.container, f"ad-hoc/{call.task_key}")
    begun = store.stage(_NAME)
    agents = list(begun.steps[_NAME]) if begun else _agents(call, errand)
    job = Job(errand.concurrency, errand.timeout, max_result_bytes=PROGRAM_RESULT_BYTES)
    work = Program(
        *_program(plan, errand), dict.fromkeys(agents, errand.parameters), None, output_bytes(len(agents))
    )
    attempts = Rollout(call, store, lambda: not is_cancelled(call)).run_once(_NAME, agents, work, job)
    if attempts is None:
        return None
    # Servers hold the secrets of the revision that was deployed.
    stack = Stacks(call.cloud).find(errand.container)
    deployed = records.running_on(Deployments(call.cloud.swift, errand.container), stack)
    secrets = Secrets(plan, *([checkout.at(deployed.revision)] if deployed and deployed.revision else []))
    results = {agent: _result(each, secrets) for agent, each in attempts.items()}
    failures = {agent: each["reason"][:100] for agent, each in results.items() if each["reason"]}
    message = f"It succeeded on {len(results) - len(failures)} of {len(results)} servers."
    return {"message": message, "results": results, "failures": failures}


def _agents(call: Call, errand: Errand) -> list[str]:
    servers = ServerRecords(call.cloud.swift, errand.container).roster().in_order()
    if not servers:
        raise NotFound(
            f"Plan {errand.container} has no server with an agent. Deploy it with steps for the role first."
        )
    if errand.role:
        if not (chosen := [each.agent for each in servers if each.role == errand.role]):
            nearest = suggestion(errand.role, {each.role for each in servers})
            raise NotFound(
                f"No server of role {errand.role} has an agent{nearest}. Only roles with steps do."
            )
        return chosen
    names = {name: each.agent for each in servers for name in (each.key, each.agent)}
    if unknown := [Problem(name + suggestion(name, names)) for name in errand.servers if name not in names]:
        raise NotFound(f"Plan {errand.container} has no such server with an agent", unknown)
    return list(dict.fromkeys(names[name] for name in errand.servers))


def _program(plan: Plan, errand: Errand) -> tuple[Literal["command", "script"], str, dict[str, bytes]]:
    script = errand.script
    if not script:
        return "command", str(errand.command), {}
    if "\n" in script:
        return "script", "script", {"script": script.encode()}
    if not (path := checking.program_path(plan, script)):
        raise NotFound(f"{RESOURCES} has no {script[:200]}. A script's own text must have a line break.")
    name = posixpath.basename(path)
    return "script", name, {name: plan[path]}


def _result(attempt: Attempt, secrets: Secrets) -> dict[str, Any]:
    parsed = attempt.result.get("json") if isinstance(attempt.result, dict) else None
    return {
        "state": attempt.state,
        **outcomes.output(attempt, secrets),
        "json": secrets.redact(parsed),
        "reason": outcomes.cause(attempt.error, secrets) if attempt.error else None,
    }
