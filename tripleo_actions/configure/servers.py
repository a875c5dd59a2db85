"""The servers that a plan's steps run on, and the names of their agents."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from overcloud_pack.errors import LimitExceeded
from tripleo_actions.configure.steps import Step

USER_DATA = "AgentUserData"
MAX_SERVERS = 2000


@dataclass(frozen=True)
class Server:
    plan: str
    role: str
    index: int

    @property
    def key(self) -> str:
        """Its key in AgentUserData."""
        return f"{self.role}-{self.index}"

    @property
    def agent(self) -> str:
        # No plan name has a dot, so two plans cannot share an agent.
        return f"{self.plan}.{self.key}"

    @classmethod
    def of_agent(cls, agent: str) -> "Server":
        plan, _, key = agent.partition(".")
        role, _, index = key.rpartition("-")
        return cls(plan, role, int(index) if index.isdecimal() else -1)


def numbered(name: str, groups: Mapping[str, tuple[int, Collection[str]]]) -> list[Server]:
    """From each role's count and removed members, as Heat's ResourceGroup does: from 0, past those."""
    if sum(max(size, 0) for size, _ in groups.values()) > MAX_SERVERS:
        raise LimitExceeded(f"A plan's steps may run on {MAX_SERVERS} servers at most.")
    servers = []
    for role, (size, removed) in groups.items():
        indexes = (index for index in count() if str(index) not in removed)
        servers += [Server(name, role, index) for index in islice(indexes, max(size, 0))]
    return servers


def of_step(step: Step, servers: list[Server]) -> list[Server]:
    in_role = [server for server in servers if server.role == step.role]
    return {"all": in_role, "first": in_role[:1], "others": in_role[1:]}[step.servers]


def removed_members(role: str, values: Mapping[str, Any]) -> set[str]:
    policies = values.get(f"{role}RemovalPolicies") or values.get(f"{role}::removal_policies")
    return named_in(policies)


def named_in(policies: Any) -> set[str]:
    listed = policies if isinstance(policies, list) else []
    return {
        str(each)
        for policy in listed
        if isinstance(policy, dict)
        for each in policy.get("resource_list") or []
    }
