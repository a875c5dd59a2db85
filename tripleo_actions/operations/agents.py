"""Which agents a plan's servers have, and their user data for Heat."""

from collections.abc import Mapping
from typing import Any

from overcloud_pack.action import Call
from tripleo_actions import compose
from tripleo_actions.configure import servers, steps
from tripleo_actions.configure.servers import USER_DATA, Server
from tripleo_actions.heat import guards, request
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.servers import ServerRecord, ServerRecords

_MOST_USER_DATA_BYTES = 65_535


def servers_of(call: Call, plan: Plan) -> list[Server]:
    declared = steps.load(plan)
    if not declared.roles:
        return []
    built = request.build(plan, call.cloud.swift.url)
    return servers.of_plan(plan.name, declared, guards.counts(plan, built), built.values)


def enrol(call: Call, plan: Plan) -> tuple[list[str], list[str]]:
    """The agents that the plan needs, and those that it no longer does.

    New ones are noted before they are provisioned, so that undeploying finds them whatever fails.
    """
    records = ServerRecords(call.cloud.swift, plan.name)
    wanted, known = [server.agent for server in servers_of(call, plan)], records.agents()
    records.put(*(ServerRecord(agent=agent) for agent in wanted if agent not in known))
    return wanted, [agent for agent in known if agent not in wanted]


def note_user_data(call: Call, container: str, references: Mapping[str, str]) -> None:
    records = ServerRecords(call.cloud.swift, container)
    changed = (
        each for each in records.get_many(references).values() if each.user_data != references[each.agent]
    )
    records.put(*(each.model_copy(update={"user_data": references[each.agent]}) for each in changed))


def request_values(call: Call, plan: Plan) -> dict[str, Any]:
    """Every request carries the user data: Heat would replace a server that lost its own."""
    wanted = servers_of(call, plan)
    records = ServerRecords(call.cloud.swift, plan.name).get_many(server.agent for server in wanted)
    texts = {}
    for server in wanted:
        container, _, name = (records[server.agent].user_data or "").removeprefix("swift://").partition("/")
        if name and (stored := call.cloud.swift.get(container, name, _MOST_USER_DATA_BYTES)):
            texts[server.key] = stored.content.decode()
    if compose.is_composed(plan):
        return {f"{server.role}::{USER_DATA}": texts for server in wanted}
    return {USER_DATA: texts} if wanted else {}
