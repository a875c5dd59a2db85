"""Which servers a deployment takes away, and which of them are excused from their last steps."""

from collections.abc import Callable, Collection

from overcloud_pack.errors import InvalidInput, Problem, suggest_name
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import Step
from tripleo_actions.operations.steps.server_inventory import ServerInventory

EVERY_SERVER = "all"


def list_stages(
    inventory: ServerInventory,
    deployed: Callable[[], ServerInventory | None],
    now: list[Server],
    leavers: Collection[str],
) -> list[tuple[Step, ServerInventory, list[str]]]:
    """Each with its source and its servers. A role with none in the new revision has the deployed one's."""
    found = [(stage, inventory) for stage in inventory.steps.stages(leaving=True)]
    lacking = {Server.of_agent(agent).role for agent in leavers} - {stage.role for stage, _ in found}
    if lacking and (earlier := deployed()):
        found += [(stage, earlier) for stage in earlier.steps.stages(leaving=True) if stage.role in lacking]
    return [
        (stage, source, chosen) for stage, source in found if (chosen := _list_chosen(stage, now, leavers))
    ]


def list_present(inventory: ServerInventory) -> list[Server]:
    """The servers in the stack that have agents."""
    return [server for server in inventory.roster.in_order() if inventory.is_in_stack(server)]


def list_renewed(inventory: ServerInventory, lost_ids: Collection[str]) -> set[str]:
    """The agents of the servers that stay in name, and that Heat will or may rebuild or replace."""
    lost = set(lost_ids)
    members = ((server.agent, inventory.member(server)) for server in (inventory.wanted if lost else ()))
    return {agent for agent, member in members if member and lost & {*member.server_ids}}


def list_going(inventory: ServerInventory, lost_ids: Collection[str]) -> set[str]:
    """Those, and the ones that it will delete."""
    now = {server.agent for server in list_present(inventory)}
    return now & (list_renewed(inventory, lost_ids) | {*inventory.unwanted})


def list_excused(names: Collection[str], now: list[Server]) -> set[str]:
    """The agents that skip_leaving names, by either of a server's names."""
    if EVERY_SERVER in names:
        return {server.agent for server in now}
    known = {name: server.agent for server in now for name in (server.key, server.agent)}
    problems = [
        Problem(f"the stack has no server {name}{suggest_name(name, known)}", field="skip_leaving")
        for name in names
        if name not in known
    ]
    if problems:
        raise InvalidInput("Invalid input", problems)
    return {known[name] for name in names}


def _list_chosen(stage: Step, now: list[Server], leavers: Collection[str]) -> list[str]:
    members = [server.agent for server in now if server.role == stage.role]
    named = {"all": members, "first": members[:1], "others": members[1:]}[stage.servers]
    return [agent for agent in named if agent in leavers]
