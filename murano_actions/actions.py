"""The `murano.agent.*` actions."""

from typing import Annotated, Any

from pydantic import Field

from murano_actions import batches, boot, config, inputs, provisioning, sources
from murano_actions.broker import link, tls, users
from murano_actions.calls import outcomes
from murano_actions.calls.outcomes import MAX_INLINE_BYTES
from murano_actions.calls.single_call import Calls
from murano_actions.calls.waiting import hold_while_waiting
from murano_actions.inputs import AgentName, Package, Raw, ResultLimit, Target
from murano_actions.plan import sending
from murano_actions.storage import Storage
from overcloud_pack import results
from overcloud_pack.engine import held_actions
from overcloud_pack.framework.action import Call, action, internal

PROBE_SECONDS = 100


@action
def provision(
    call: Call,
    agent: AgentName,
    os: Annotated[
        boot.OperatingSystem, inputs.ANY_CASE, Field(description="The server's system: linux or windows.")
    ] = "linux",
) -> results.Provisioned:
    """Make an agent's queues and broker user, and store its config and user data in Swift."""
    return provisioning.provision(call.cloud, agent, os)


@action
def deprovision(call: Call, agent: AgentName) -> results.Outcome:
    """Remove an agent's broker user, queues, config and user data, unless a plan's server has it."""
    return provisioning.deprovision(call.cloud, agent)


@action
def list_agents(call: Call) -> results.Agents:
    """List the project's agents, and whether each is connected to the broker."""
    agents = provisioning.list_agents(call.cloud)
    connected = sum(agent["connected"] for agent in agents)
    return {"agents": agents, "message": f"{connected} of {len(agents)} agents are connected."}


@action
def prepare(call: Call, package: Package) -> results.ExecutionPlan:
    """Bind a template and build its execution plan, as Murano would."""
    return {"plan": package.prepare(call), "message": "The plan is prepared."}


@action
def send(call: Call, target: Target, package: Package) -> dict[str, Any]:
    """Prepare a template and send it, without waiting."""
    return Calls(call.cloud).send(target.order(call), lambda: package.prepare(call))


@action
def send_raw(call: Call, target: Target, raw: Raw) -> dict[str, Any]:
    """Check a prepared plan and send it, without waiting."""
    return Calls(call.cloud).send(target.order(call), lambda: raw.check(call))


@internal
@action
def begin_call(
    call: Call, target: Target, package: Package, max_result_bytes: ResultLimit = MAX_INLINE_BYTES
) -> dict[str, Any]:
    """Prepare a template, send it and wait for a second. If it is not `done`, go on with `collect`."""
    return Calls(call.cloud).call(target.order(call), lambda: package.prepare(call), max_result_bytes)


@internal
@action
def begin_raw_call(
    call: Call, target: Target, raw: Raw, max_result_bytes: ResultLimit = MAX_INLINE_BYTES
) -> dict[str, Any]:
    """Check a prepared plan, send it and wait for a second. If it is not `done`, go on with `collect`."""
    return Calls(call.cloud).call(target.order(call), lambda: raw.check(call), max_result_bytes)


@internal
@action
def begin_probe(
    call: Call,
    agent: AgentName,
    agent_timeout: inputs.Timeout = PROBE_SECONDS,
    started_at: inputs.StartedAt = None,
) -> dict[str, Any]:
    """Send a plan that does nothing, and wait for a second. If it is not `done`, go on with `collect`."""
    order = Target(agent, agent_timeout, "rerun", started_at).order(call)
    return Calls(call.cloud).call(order, lambda: sending.PROBE, MAX_INLINE_BYTES)


@action
def collect(
    call: Call,
    call_id: inputs.CallId,
    agent: Annotated[AgentName | None, Field(description="If given, the call must be this agent's.")] = None,
    max_result_bytes: ResultLimit = MAX_INLINE_BYTES,
) -> dict[str, Any]:
    """Wait a few seconds for a call's result. If it is not `done`, ask again after `pause` seconds."""
    return Calls(call.cloud).collect(call_id, agent, max_result_bytes)


@internal
@hold_while_waiting
@action
def await_reply(
    call: Call,
    call_id: inputs.CallId,
    agent: Annotated[AgentName | None, Field(description="If given, the call must be this agent's.")] = None,
    max_result_bytes: ResultLimit = MAX_INLINE_BYTES,
) -> dict[str, Any]:
    """Like `collect`, but one try waits for minutes with no thread, and ends when the reply comes."""
    return Calls(call.cloud).collect(call_id, agent, max_result_bytes, held=held_actions.can_hold())


@internal
@action
def check_batch(call: Call, many: batches.Batch) -> dict[str, Any]:
    """Check that a template can be prepared for each of many agents. Nothing is sent."""
    document, read = sources.read_package(call.cloud.swift, many.template, many.resources)
    batch = batches.check(many.agents, document, read, many.parameters or {}, many.agent_parameters or {})
    settings = {
        "concurrency": many.concurrency,
        "agent_timeout": many.agent_timeout,
        "on_restart": many.on_restart,
    }
    return {**batch, **settings}


@internal
@action
def advance_batch(call: Call, many: batches.Batch) -> dict[str, Any]:
    """Run a template on many agents, for a few seconds. Repeat the task until it is `done`."""
    return batches.advance(call, many)


@internal
@action
def judge_batch(
    call: Call,
    outputs: Annotated[dict[str, dict[str, Any]], Field(description="The output of `call`, by agent name.")],
) -> dict[str, Any]:
    """Fail, naming each agent that failed, unless all of them succeeded."""
    return outcomes.judge_many(outputs)


@internal
@action
def try_broker(call: Call) -> dict[str, Any]:
    """Log in to the agents' broker and its management API from an executor, if one is configured."""
    if not config.settings.host:
        return {"configured": False, "message": f"No host is set in [{config.GROUP}]."}
    Storage(call.cloud.swift).prove_right_to_write()
    if tls.is_used():
        tls.require_authority()
    tls.check_management_url()
    with link.connect():
        users.exists(config.require_option("login"))
    config.read_file_content("signing_key")
    return {
        "configured": True,
        "in_clear": tls.list_exposed(),
        "message": "The executor can use the agents' broker.",
    }
