"""The end of a deployment that ran steps."""

from contextlib import suppress
from typing import Any

from overcloud_pack.results import Configured
from tripleo_actions.configure.servers import Server
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps import masking, opening
from tripleo_actions.operations.steps.phases import CONFIGURING
from tripleo_actions.operations.steps.scope import Scope
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.store.records.runs import Index, RunStore

_MOST_RESULT_BYTES = 16 * 2**20


def finish(context: PlanContext, deployment_id: str, failure: str | None) -> Configured:
    """Record the outcome, and return each step's results by server."""
    record, checkout = (
        context.deployments.require(deployment_id),
        context.read(),
    )
    results = _collect_results(
        ServerInventory(context.call, validate_and_render(checkout.at(record.revision))[0])
    )
    if results:
        results = masking.collect_servers_secrets(context.call, checkout, deployment_id).redact(results)
    index = None
    with suppress(DamagedRecord):
        index = RunStore(context.call.cloud.swift, context.name, f"{deployment_id}/{CONFIGURING}").index()
    message = failure or _describe_success(
        f"Revision {record.revision} of plan {context.name} is deployed", index
    )
    records.finish(context, deployment_id, failure, message, on_all=not (index and index.left_out))
    return {"message": message, "results": results}


def _collect_results(inventory: ServerInventory) -> dict[str, dict[str, Any]]:
    """Past a size that no one reads, a result is named by its place, as an agent's large one is."""
    roster = inventory.store.roster()
    scope = Scope(
        inventory, roster.in_order(), roster, opening.find_holders(inventory, roster, roster.in_order())
    )
    found, room = {}, _MOST_RESULT_BYTES
    for stage in inventory.steps.stages():
        for step in stage.parts:
            done = {agent: record for agent, record in scope.done(stage, step).items() if record}
            sizes = {agent: record.apart.size for agent, record in done.items() if record.apart}
            room -= sum(sizes.values())
            placed = {
                agent: {"location": inventory.store.results.reference(step.name, agent), "bytes": size}
                for agent, size in (sizes.items() if room < 0 else ())
            }
            read = scope.results(step.name, {agent: done[agent] for agent in done if agent not in placed})
            found[step.name] = read | placed
    return found


def _describe_success(start: str, index: Index | None) -> str:
    if index is None or not index.stages:
        return f"{start}."
    passed, dead = (
        ", ".join(Server.of_agent(agent).key for agent in agents) for agents in (index.left_out, index.dead)
    )
    told = (
        f"{start}. It is not configured on {passed}, which you passed over."
        if passed
        else f"{start} and configured."
    )
    return f"{told} No step was due on {dead}, whose agent does not answer." if dead else told
