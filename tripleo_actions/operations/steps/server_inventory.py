"""The servers that one state of a plan asks for, beside those that Heat has."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from overcloud_pack.agent_interface.fleet import open_fleet
from overcloud_pack.caching import cached_property
from overcloud_pack.errors import LimitExceeded, ServiceRefused
from overcloud_pack.framework.action import Call
from tripleo_actions.configure import servers, steps
from tripleo_actions.configure.roles import Roles
from tripleo_actions.configure.servers import MAX_SERVERS, USER_DATA, Server
from tripleo_actions.heat.forecast import guards
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.groups import Groups, Member
from tripleo_actions.heat.request import stack_request
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.records.roster import Roster
from tripleo_actions.store.records.runs import run_side_by_side
from tripleo_actions.store.records.servers import ServerRecords

Members = Mapping[str, list[str]]
"""The forecast's: each group's members by its path, and under "" the root's resources."""

_ABSENT = Stack("", "", "", "", (), "")


class ServerInventory:
    """Without `members`, groups stay as they are. Only `editing` changes anything."""

    def __init__(
        self, call: Call, plan: Plan, members: Members | None = None, live: LiveStack | None = None
    ) -> None:
        self.call, self.plan = call, plan
        self.steps = steps.load(plan)
        self.store = ServerRecords(call.cloud.swift, plan.name)
        self._forecast, self._live = members, live

    @cached_property
    def stack(self) -> Stack | None:
        return self._live.stack if self._live else Stacks(self.call.cloud).find(self.plan.name)

    @cached_property
    def request(self) -> stack_request.Request:
        return stack_request.build(self.plan, self.call.cloud.swift.url)

    @cached_property
    def roles(self) -> Roles:
        return Roles(self.plan)

    @cached_property
    def roles_with_steps(self) -> list[str]:
        return self.roles.list_with_steps(self.steps) if self.steps.in_order else []

    @cached_property
    def roster(self) -> Roster:
        return self._reconcile(self.store.roster(self._expected()))

    @contextmanager
    def editing(self, but_for_run: str | None = None) -> Iterator[Roster]:
        with self.store.editing(self._expected(), but_for_run) as roster:
            yield self._reconcile(roster)
        self.__dict__["roster"] = roster

    @cached_property
    def wanted(self) -> list[Server]:
        """The servers with agents after a deployment.

        One whose role has lost its steps keeps its agent: without its user data, Heat would replace it.
        """
        known = self.roster.in_order()
        others = [server for server in known if server.role not in self.roles_with_steps]
        staying = {*self.planned({server.role for server in others if self.is_in_stack(server)})}
        found = [*self.planned(self.roles_with_steps), *(server for server in others if server in staying)]
        if len(found) > MAX_SERVERS:
            raise LimitExceeded(f"A plan's steps may run on {MAX_SERVERS} servers at most.")
        return found

    @property
    def unwanted(self) -> list[str]:
        """The agents that a deployment retires."""
        return sorted(self.roster.servers.keys() - {server.agent for server in self.wanted})

    def planned(self, roles: Iterable[str]) -> list[Server]:
        return [
            Server(self.plan.name, role, index)
            for role in roles
            for index in self._list_planned_indexes(role)
        ]

    def in_stack(self, roles: Iterable[str]) -> list[Server]:
        """As Heat has them now. A role that has only a count has what the plan says."""
        found = []
        for role in (role for role in roles if self.stack):
            members = self._groups.members(role)
            indexes = self._list_planned_indexes(role) if members is None else members
            found += [Server(self.plan.name, role, index) for index in indexes]
        return found

    def is_in_stack(self, server: Server) -> bool:
        if self.stack is None:
            return False
        members = self._groups.members(server.role)
        return members is None or server.index in members

    def member(self, server: Server) -> Member | None:
        return (self._groups.members(server.role) or {}).get(server.index)

    def addresses(self, chosen: Collection[Server]) -> dict[str, list[str]]:
        """By agent. Each costs a request."""
        members = [self.member(server) for server in chosen]
        found = run_side_by_side(lambda member: self._groups.addresses(member) if member else [], members)
        return {server.agent: addresses for server, addresses in zip(chosen, found, strict=True)}

    def user_data(self, server: Server) -> str | None:
        """What the server was made with, if it has an agent."""
        record = self.roster.servers.get(server.agent)
        if record is None or record.made_with:
            return record.made_with if record else None
        if not (record.user_data or record.doubtful):
            return None
        # Format 1 kept only a reference, and what that names may have been rewritten since.
        return self._sent_to_heat.get(server.key) or self._last_provisioned.get(server.agent)

    def _list_planned_indexes(self, role: str) -> list[int]:
        if role not in self.roles.names:
            return []
        if self.roles.is_counted(role):
            count = guards.read_counts(self.plan, self.request)[role]
            return servers.number_members(
                count, servers.list_removed_members(role, layers.read_values(self.plan))
            )
        forecast, group = self._forecast or {}, self.roles.group(role)
        if (group or role) not in forecast.get("", [group or role]):
            return []
        if group is None:
            return [0]
        if group in forecast:
            return [int(name) for name in forecast[group]]
        return list(self._groups.members(role) or ())

    def _expected(self) -> Iterable[str]:
        """The agents that may have records. Heat is asked only if this is read."""
        yield from (server.agent for server in self.in_stack(self.roles_with_steps))

    def _reconcile(self, roster: Roster) -> Roster:
        """A roster that was lost, or came from a backup, may not know what the servers have."""
        restored_after, roster.restored_after = roster.restored_after, None
        if restored_after is None and (roster.servers or not self._had_agents()):
            return roster
        if self.stack and restored_after == self.stack.deployment_id:
            # Steps for leaving run before Heat is called, so the stack's tag does not show them.
            roster.doubt({stage.role for stage in self.steps.stages(leaving=True)})
            return roster
        for agent in open_fleet(self.call.cloud).agents():
            server = Server.of_agent(agent)
            if server.plan == self.plan.name and server.index >= 0:
                roster.record(agent)
        if roster.servers and self.stack:
            roster.doubt()
        return roster

    def _had_agents(self) -> bool:
        if not (self.roles_with_steps and self.stack):
            return False
        given = Stacks(self.call.cloud).environment(self.stack).get("parameter_defaults") or {}
        return any(name.endswith(USER_DATA) and value for name, value in given.items())

    @cached_property
    def _sent_to_heat(self) -> dict[str, str]:
        names = [USER_DATA, *(f"{role}::{USER_DATA}" for role in self.roles.declared)]
        with suppress(ServiceRefused):
            given = Stacks(self.call.cloud).read_given_values(self.stack, names) if self.stack else {}
            maps = (value for value in given.values() if isinstance(value, dict))
            return {key: text for texts in maps for key, text in texts.items()}
        return {}

    @cached_property
    def _last_provisioned(self) -> dict[str, str]:
        lacking = [agent for agent, record in self.roster.servers.items() if not record.made_with]
        stored = open_fleet(self.call.cloud).stored_user_data(lacking)
        return {agent: user_data.text for agent, user_data in stored.items()}

    @cached_property
    def _groups(self) -> Groups:
        stacks = Stacks(self.call.cloud)
        live = self._live or LiveStack(stacks, self.stack or _ABSENT, exists=self.stack is not None)
        return Groups(live, self.roles, self.request.files)
