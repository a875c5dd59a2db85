"""Gives a plan's servers their agents and their user data, and takes them away."""

import time
from collections.abc import Collection
from typing import Any

from overcloud_pack.agent_interface.fleet import open_fleet
from overcloud_pack.errors import PackError
from overcloud_pack.framework.action import Call
from tripleo_actions import compose
from tripleo_actions.configure.servers import USER_DATA, Server
from tripleo_actions.operations import reading
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.records.servers import ServerRecords

NOT_PROVISIONED = "#cloud-config\n# This server has no agent yet.\n"

_AT_A_TIME = 100


def describe_needs(call: Call, plan: Plan, members: dict[str, list[str]]) -> dict[str, Any]:
    """New members are known only after the preview. Until then, `agents` has the known ones."""
    inventory = ServerInventory(call, plan, members)
    stored = inventory.store.agents()
    has_agents = bool(inventory.roles_with_steps or stored)
    if not (has_agents and members):
        return {"has_agents": has_agents, "agents": stored, "retired_agents": []}
    wanted = [server.agent for server in inventory.wanted]
    return {"has_agents": True, "agents": wanted, "retired_agents": inventory.unwanted}


def list_agents(call: Call, container: str, revision: int | None) -> list[str]:
    """The agents of a plan whose stack runs this revision, even if their records are lost."""
    stored = ServerRecords(call.cloud.swift, container).agents()
    if stored or not revision:
        return stored
    try:
        return sorted(
            ServerInventory(call, reading.read_rendered(call, container, revision)[0]).roster.servers
        )
    except PackError as error:
        if error.retryable:
            raise
        return []


def make_request_values(call: Call, plan: Plan, inventory: ServerInventory | None = None) -> dict[str, Any]:
    """Every request carries the user data: Heat would replace a server that lost its own."""
    inventory = inventory or ServerInventory(call, plan)
    texts = {}
    for server in inventory.wanted:
        texts[server.key] = inventory.user_data(server) or NOT_PROVISIONED
        if inventory.roles.is_single(server.role):
            texts[server.role] = texts[server.key]
    roles = dict.fromkeys([*inventory.roles_with_steps, *(server.role for server in inventory.wanted)])
    if compose.is_composed(plan):
        return {f"{role}::{USER_DATA}": texts for role in roles}
    return {USER_DATA: texts} if roles else {}


def provision(inventory: ServerInventory, deployment_id: str, until: float) -> bool:
    """Give each server an agent, and return whether all have one. One that Heat has keeps its user data."""
    if not (inventory.wanted or inventory.roster.servers):
        return True
    fleet, founding = open_fleet(inventory.call.cloud), inventory.steps.founding
    kept = {
        server.agent: inventory.user_data(server)
        for server in inventory.wanted
        if inventory.is_in_stack(server)
    }
    # New agents are noted before they are made, so that undeploying finds them whatever fails.
    with inventory.editing() as roster:
        if inventory.stack is None:
            roster.once, roster.once_doubtful = {}, False
        records = [roster.record(server.agent) for server in inventory.wanted]
        for record in records:
            record.made_with = kept.get(record.agent) or record.made_with
    known = fleet.agents() if any(kept.values()) else ()
    due = [
        record.agent
        for record in records
        if record.provisioned_in != deployment_id and not (kept.get(record.agent) and record.agent in known)
    ]
    while due:
        made, due = fleet.provision(due[:_AT_A_TIME]), due[_AT_A_TIME:]
        with inventory.editing() as roster:
            for agent, user_data in made.items():
                record = roster.record(agent)
                record.user_data, record.provisioned_in = user_data.reference, deployment_id
                record.made_with = kept.get(agent) or user_data.text
                if agent not in kept:
                    roster.start_over(agent, founding)
        if time.monotonic() > until:
            break
    return not due


def list_gone(inventory: ServerInventory) -> list[str]:
    """The agents of servers that Heat does not have, once it has finished."""
    known = inventory.roster.in_order()
    present: list[Server] = inventory.in_stack({server.role for server in known})
    return sorted({server.agent for server in known} - {server.agent for server in present})


def retire(
    call: Call, container: str, agents: list[str], until: float, founding: Collection[str] = ()
) -> bool:
    """Remove these agents and their records, and return whether all are gone."""
    store = ServerRecords(call.cloud.swift, container)
    # A repeat goes on where the last call stopped. Agents without a record come last, in one go.
    known = {*store.agents()}
    unknown, agents = {*agents} - known, [agent for agent in agents if agent in known]
    while agents:
        now, agents = agents[:_AT_A_TIME], agents[_AT_A_TIME:]
        open_fleet(call.cloud).deprovision(now)
        store.forget(now, founding)
        if time.monotonic() > until:
            break
    if unknown and not agents:
        fleet = open_fleet(call.cloud)
        fleet.deprovision(sorted(unknown & {*fleet.agents()}))
    return not agents
