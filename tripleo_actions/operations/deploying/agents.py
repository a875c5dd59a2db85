"""Which agents a plan's servers have, and their user data for Heat."""

import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from overcloud_pack import swift_references
from overcloud_pack.agent_interface.fleet import fleet_of
from overcloud_pack.caching import cached_property
from overcloud_pack.errors import ServiceRefused
from overcloud_pack.framework.action import Call
from tripleo_actions import compose
from tripleo_actions.configure import servers, steps
from tripleo_actions.configure.servers import USER_DATA, Server
from tripleo_actions.heat import guards, request
from tripleo_actions.heat.groups import Groups, Member
from tripleo_actions.heat.stacks import Stack, Stacks
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.servers import Roster, ServerRecord, ServerRecords

NOT_PROVISIONED = "#cloud-config\n# This server has no agent yet.\n"

_MOST_USER_DATA_BYTES = 65_535
_AT_A_TIME = 100


class Census:
    """The servers that one state of a plan asks for, beside those that Heat has. It changes nothing."""

    def __init__(self, call: Call, plan: Plan) -> None:
        self.call, self.plan = call, plan
        self.steps = steps.load(plan)
        self.store = ServerRecords(call.cloud.swift, plan.name)

    @cached_property
    def stack(self) -> Stack | None:
        return Stacks(self.call.cloud).find(self.plan.name)

    @cached_property
    def request(self) -> request.Request:
        return request.build(self.plan, self.call.cloud.swift.url)

    @cached_property
    def counts(self) -> dict[str, int]:
        return guards.counts(self.plan, self.request)

    @cached_property
    def roster(self) -> Roster:
        return self.store.roster(self.expected())

    def expected(self) -> Iterable[str]:
        """The agents that may have records. Heat is asked only if this is read."""
        if self.steps.roles and self.stack:
            yield from (server.agent for server in self.in_stack(self.steps.roles))

    @cached_property
    def wanted(self) -> list[Server]:
        """The servers with agents after a deployment.

        One whose role has lost its steps keeps its agent: without its user data, Heat would replace it.
        """
        known = self.roster.in_order()
        others = [each.role for each in known if each.role not in self.steps.roles and self.is_in_stack(each)]
        roles = [*self.steps.roles, *(role for role in dict.fromkeys(others) if role in self.counts)]
        return [
            each
            for each in self.planned(roles)
            if each.role in self.steps.roles or each.agent in self.roster.servers
        ]

    @property
    def unwanted(self) -> list[str]:
        """The agents that a deployment retires."""
        return sorted(self.roster.servers.keys() - {server.agent for server in self.wanted})

    def planned(self, roles: Iterable[str]) -> list[Server]:
        groups = {role: (self.counts[role], self._groups.removed(role)) for role in roles}
        return servers.numbered(self.plan.name, groups)

    def in_stack(self, roles: Iterable[str]) -> list[Server]:
        """As Heat has them now. A role that is no ResourceGroup has what the plan says."""
        found = []
        for role in roles:
            members = self._groups.members(role)
            if members is None:
                found += self.planned([role] if role in self.counts else [])
            else:
                indexes = sorted(int(name) for name in members if name.isdecimal())
                found += [Server(self.plan.name, role, index) for index in indexes]
        return found

    def is_in_stack(self, server: Server) -> bool:
        if self.stack is None:
            return False
        members = self._groups.members(server.role)
        return members is None or str(server.index) in members

    def members(self, chosen: Collection[Server]) -> dict[str, Member]:
        """By agent, for those of these servers that are members of a group."""
        by_role = {role: self._groups.in_depth(role) for role in {server.role for server in chosen}}
        found = {server.agent: by_role[server.role].get(str(server.index)) for server in chosen}
        return {agent: member for agent, member in found.items() if member}

    def user_data(self, server: Server) -> str | None:
        record = self.roster.servers.get(server.agent)
        if record is None or record.made_with:
            return record.made_with if record else None
        return self._sent_to_heat.get(server.key) or _read(self.call, record.user_data)

    @cached_property
    def _sent_to_heat(self) -> dict[str, str]:
        """Format 1 kept only a reference, and what that names may have been rewritten since."""
        names = [USER_DATA, *(f"{role}::{USER_DATA}" for role in self.counts)]
        with suppress(ServiceRefused):
            given = Stacks(self.call.cloud).given_values(self.stack, names) if self.stack else {}
            return {
                key: text for each in given.values() if isinstance(each, dict) for key, text in each.items()
            }
        return {}

    @cached_property
    def _groups(self) -> Groups:
        return Groups(self.call.cloud, self.stack, self.request)


def enrol(call: Call, plan: Plan) -> tuple[list[str], list[str]]:
    """The agents that the plan needs, and those that it no longer does."""
    census = Census(call, plan)
    return [server.agent for server in census.wanted], census.unwanted


def request_values(call: Call, plan: Plan, census: Census | None = None) -> dict[str, Any]:
    """Every request carries the user data: Heat would replace a server that lost its own."""
    census = census or Census(call, plan)
    texts = {server.key: census.user_data(server) or NOT_PROVISIONED for server in census.wanted}
    if compose.is_composed(plan):
        return {f"{server.role}::{USER_DATA}": texts for server in census.wanted}
    return {USER_DATA: texts} if texts else {}


def provision(census: Census, deployment_id: str, until: float) -> bool:
    """Give each server an agent, and return whether all have one. One that Heat has keeps its user data."""
    if not census.wanted:
        return True
    fleet = fleet_of(census.call.cloud)
    kept = {each.agent: census.user_data(each) for each in census.wanted if census.is_in_stack(each)}
    # New agents are noted before they are made, so that undeploying finds them whatever fails.
    with census.store.editing(census.expected()) as roster:
        records = [roster.record(server.agent) for server in census.wanted]
        for record in records:
            record.made_with = kept.get(record.agent) or record.made_with
    known = fleet.agents()
    due = [
        each.agent
        for each in records
        if each.provisioned_in != deployment_id and not (kept.get(each.agent) and each.agent in known)
    ]
    while due:
        made, due = fleet.provision(due[:_AT_A_TIME]), due[_AT_A_TIME:]
        with census.store.editing() as roster:
            for agent, user_data in made.items():
                record = roster.record(agent)
                record.user_data, record.provisioned_in = user_data.reference, deployment_id
                record.made_with = kept.get(agent) or user_data.text
                if agent not in kept:
                    record.start_over()
        if time.monotonic() > until:
            break
    return not due


def gone(census: Census) -> list[str]:
    """The agents of servers that Heat does not have, once it has finished."""
    known = census.roster.in_order()
    present = census.in_stack({server.role for server in known}) if census.stack else []
    return sorted({server.agent for server in known} - {server.agent for server in present})


def retire(call: Call, container: str, agents: list[str], until: float) -> bool:
    """Remove these agents and their records, and return whether all are gone."""
    store = ServerRecords(call.cloud.swift, container)
    # A repeat goes on where the last call stopped. Agents without a record come last, in one go.
    known = {*store.agents()}
    unknown, agents = (
        [each for each in agents if each not in known],
        [each for each in agents if each in known],
    )
    while agents:
        now, agents = agents[:_AT_A_TIME], agents[_AT_A_TIME:]
        fleet_of(call.cloud).deprovision(now)
        store.forget(now)
        if time.monotonic() > until:
            break
    if unknown and not agents:
        fleet = fleet_of(call.cloud)
        fleet.deprovision(sorted({*unknown} & {*fleet.agents()}))
    return not agents


def was_replaced(record: ServerRecord, member: Member | None) -> bool:
    return member is not None and not member.all_ids.issuperset(record.server_ids)


def _read(call: Call, reference: str | None) -> str | None:
    place = swift_references.parse(reference or "")
    stored = call.cloud.swift.get(*place, _MOST_USER_DATA_BYTES) if place else None
    return stored.content.decode() if stored else None
