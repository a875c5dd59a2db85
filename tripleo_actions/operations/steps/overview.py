"""A plan's servers: where each is, whether its agent is up, and what it has done."""

from contextlib import suppress
from typing import Any

from overcloud_pack import results
from overcloud_pack.agent_interface.fleet import open_fleet
from overcloud_pack.errors import PackError, join_names
from overcloud_pack.framework.action import Call
from tripleo_actions.configure.servers import Server
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps import leaving
from tripleo_actions.operations.steps.forecast import forecast_steps
from tripleo_actions.operations.steps.scope import Scope, describe
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.store.records.roster import ServerRecord


def list_servers(context: PlanContext) -> results.Servers:
    """By the revision that the stack runs."""
    checkout, stack = context.read(), context.find_stack()
    if stack is None:
        return {
            "message": f"Plan {context.name} has no stack.",
            "servers": [],
            "inventory": _format_for_ansible({}),
        }
    deployed = records.open_revision(checkout, records.find_running(context.deployments, stack))
    inventory = ServerInventory(context.call, validate_and_render(deployed or checkout.at(None))[0])
    scope = Scope(inventory, leaving.list_present(inventory), inventory.roster, {})
    listed = [server for members in scope.group_by_role(()).values() for server in members]
    addresses, agents = scope.addresses(listed), _read_agent_states(context.call, scope.present)
    order = {step.name: position for position, step in enumerate(inventory.steps.in_order)}
    # On its own inventory, since a forecast edits the roster that it reads.
    ahead = forecast_steps(ServerInventory(context.call, inventory.plan), inventory.plan, ())
    due = [entry for entry in ahead if entry["when"] == "changed"]
    found = [
        describe(server, addresses)
        | {"agent": agents.get(server.agent, "none"), "path": _find_path(inventory, server)}
        | {"due": [entry["step"] for entry in due if server.agent in entry["servers"]]}
        | _describe_progress(inventory.roster.servers.get(server.agent), order)
        for server in listed
    ]
    up = sum(state == "up" for state in agents.values())
    behind = [str(server["key"]) for server in found if server["due"]]
    lacking = f" These have not done all steps of the stack's revision: {join_names(behind, 20)}." * bool(
        behind
    )
    agents_up = f" {up} of {len(agents)} agents are up." * bool(agents)
    return {
        "message": f"Plan {context.name} has {len(found)} servers.{agents_up}{lacking}",
        "servers": found,
        "inventory": _format_for_ansible(scope.group_hosts(with_addresses=True)),
    }


def _find_path(inventory: ServerInventory, server: Server) -> str | None:
    """Its resource, as a preview names it."""
    if group := inventory.roles.group(server.role):
        return f"{group}/{server.index}"
    return server.role if inventory.roles.is_single(server.role) else None


def _read_agent_states(call: Call, servers: list[Server]) -> dict[str, str]:
    agents = [server.agent for server in servers]
    # Addresses and records are of use without the broker too.
    with suppress(PackError):
        connected = open_fleet(call.cloud).connected(agents) if agents else ()
        return {agent: "up" if agent in connected else "down" for agent in agents}
    return dict.fromkeys(agents, "unknown")


def _describe_progress(record: ServerRecord | None, order: dict[str, int]) -> dict[str, Any]:
    if record is None:
        return {"state": None, "revision": None, "done": [], "owed": []}
    states = {
        "unknown": record.doubtful,
        "left": record.left,
        "new": record.renewed or (record.is_new and not record.unfinished),
        "unfinished": record.unfinished or bool(record.owed),
    }
    state = next((name for name, holds in states.items() if holds), "configured")
    done = [] if record.doubtful or record.renewed else list(record.steps)
    return {
        "state": state,
        "revision": record.revisions[0] if record.revisions and state == "configured" else None,
        "done": sorted(done, key=lambda name: order.get(name, len(order))),
        "owed": sorted(record.owed),
    }


def _format_for_ansible(groups: dict[str, dict[str, dict[str, Any]]]) -> dict[str, Any]:
    return {"all": {"children": {role: {"hosts": hosts} for role, hosts in groups.items()}}}
