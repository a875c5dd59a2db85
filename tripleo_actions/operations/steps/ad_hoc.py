"""One command or script on some of a plan's servers. It reads no record of steps, and changes none."""

import json
import posixpath
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from overcloud_pack import results
from overcloud_pack.agent_interface.agent_work import Attempt, Job, Program
from overcloud_pack.agent_interface.fleet import is_cancelled
from overcloud_pack.errors import InvalidInput, NotFound, suggest_name
from overcloud_pack.framework.action import Call
from tripleo_actions.configure import checking, servers
from tripleo_actions.configure.steps import RESOURCES
from tripleo_actions.operations import activity
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.steps import command_approval, masking, outcomes
from tripleo_actions.operations.steps.dispatch import PROGRAM_RESULT_BYTES, Dispatch
from tripleo_actions.operations.steps.inputs import compute_output_bytes
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.roster import Roster
from tripleo_actions.store.records.runs import RunStore, run_side_by_side
from tripleo_actions.store.records.servers import ServerRecords

_NAME = "command"


@dataclass(frozen=True)
class AdHocCommand:
    container: str
    role: str | None
    servers: list[str]
    command: str | None
    script: str | None
    parameters: dict[str, Any]
    concurrency: int
    timeout: int


def advance(call: Call, wanted: AdHocCommand) -> dict[str, Any] | None:
    """One slice. Returns each server's result once all have ended."""
    for one, other in (("role", "servers"), ("command", "script")):
        if bool(getattr(wanted, one)) == bool(getattr(wanted, other)):
            raise InvalidInput(f"Give either {one} or {other}.")
    checkout = open_plans(call).read(wanted.container)
    secrets_of = cache(lambda: masking.collect_servers_secrets(call, checkout).with_values(wanted.parameters))
    store, roster = (
        _store(call, wanted.container, call.task_key),
        ServerRecords(call.cloud.swift, wanted.container).roster(),
    )
    begun = store.stage(_NAME)
    agents = begun.agents if begun else _choose_agents(roster, wanted)
    program = _make_program(checkout.at(None), wanted)
    if not begun:
        where = f"role {wanted.role}" if wanted.role else ", ".join(wanted.servers)
        what = secrets_of().redact(wanted.command or wanted.script)
        if waiting := _propose_unless_allowed(call, checkout, wanted, agents, program, secrets_of()):
            return waiting
        activity.note(call, wanted.container, "exec", f"Ran on {where}: {what}")
    known = [agent for agent in agents if roster.record(agent).has_answered]
    job = Job(wanted.concurrency, wanted.timeout, max_result_bytes=PROGRAM_RESULT_BYTES, known_agents=known)
    work = Program(
        *program, dict.fromkeys(agents, wanted.parameters), None, compute_output_bytes(len(agents))
    )
    dispatch = Dispatch(call, store, lambda: not is_cancelled(call), lambda text: secrets_of().redact(text))
    if (attempts := dispatch.run_once(_NAME, agents, work, job)) is None:
        return None
    whole = zip(attempts, store.with_output(attempts.values()), strict=True)
    results = {agent: _make_result(attempt, secrets_of()) for agent, attempt in whole}
    failures = {agent: entry["reason"][:100] for agent, entry in results.items() if entry["reason"]}
    message = f"It succeeded on {len(results) - len(failures)} of {len(results)} servers."
    return {"message": message, "results": results, "failures": failures}


def read_output_so_far(call: Call, container: str, execution_id: str) -> results.CommandOutput:
    """The last lines that the execution's command has printed on each server, masked when stored."""
    open_plans(call).require(container)
    task = activity.find_task(call, container, "exec", execution_id)
    store = _store(call, container, task) if task else None
    if not (store and (run := store.stage(_NAME))):
        return {"servers": {}}
    running = dict(run.running())
    printed = run_side_by_side(store.running_output, [attempt.call_id for attempt in running.values()])
    texts = ({stream: "\n".join(lines) for stream, lines in output.lines.items()} for output in printed)
    return {"servers": dict(zip(running, texts, strict=True))}


def _store(call: Call, container: str, name: str) -> RunStore:
    return RunStore(call.cloud.swift, container, f"ad-hoc/{name}")


def _propose_unless_allowed(
    call: Call,
    checkout: Checkout,
    wanted: AdHocCommand,
    agents: list[str],
    program: tuple[str, str, dict[str, bytes]],
    secrets: Secrets,
) -> dict[str, Any] | None:
    """The result of a command that must wait. To a workflow that does not pause, it has failed everywhere."""
    _, command, files = program
    text = "".join(content.decode(errors="replace") for content in files.values()) or command
    variables = [f"{name}={json.dumps(value)}" for name, value in secrets.redact(wanted.parameters).items()]
    shown = "\n".join([f"On {', '.join(agents)}:", *variables, secrets.redact(text)])
    exact = [agents, wanted.parameters, command, [content.hex() for content in files.values()]]
    if proposal := command_approval.propose_unless_allowed(call, checkout, shown, exact):
        return {
            "message": "The plan's policy requires approval.",
            "awaiting_approval": proposal.id,
            "results": {},
            "failures": dict.fromkeys(agents, "not approved"),
        }
    return None


def _choose_agents(roster: Roster, wanted: AdHocCommand) -> list[str]:
    if not (known := roster.in_order()):
        raise NotFound(
            f"Plan {wanted.container} has no server with an agent. Deploy it with steps for the role first."
        )
    if not wanted.role:
        return [server.agent for server in servers.find(wanted.servers, known)]
    if not (chosen := [server.agent for server in known if server.role == wanted.role]):
        nearest = suggest_name(wanted.role, {server.role for server in known})
        raise NotFound(f"No server of role {wanted.role} has an agent{nearest}. Only roles with steps do.")
    return chosen


def _make_program(
    plan: Plan, wanted: AdHocCommand
) -> tuple[Literal["command", "script"], str, dict[str, bytes]]:
    script = wanted.script
    if not script:
        return "command", str(wanted.command), {}
    if "\n" in script:
        return "script", "script", {"script": script.encode()}
    if not (path := checking.find_program_path(plan, script)):
        raise NotFound(f"{RESOURCES} has no {script[:200]}. A script's own text must have a line break.")
    name = posixpath.basename(path)
    return "script", name, {name: plan[path]}


def _make_result(attempt: Attempt, secrets: Secrets) -> dict[str, Any]:
    parsed = attempt.result.get("json") if isinstance(attempt.result, dict) else None
    return {
        "state": attempt.state,
        **outcomes.show_output(attempt, secrets),
        "json": secrets.redact(parsed),
        "reason": outcomes.describe_cause(attempt.error, secrets) if attempt.error else None,
    }
