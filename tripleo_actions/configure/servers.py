"""The servers that a plan's steps run on, and the names of their agents."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from overcloud_pack.errors import NotFound, Problem, suggest_name

USER_DATA = "AgentUserData"
MAX_SERVERS = 2000


@dataclass(frozen=True, order=True)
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


def number_members(size: int, removed: Collection[str]) -> list[int]:
    """For a role that has a count and no group: from 0, past the removed ones."""
    indexes = (index for index in count() if str(index) not in removed)
    return list(islice(indexes, min(max(size, 0), MAX_SERVERS + 1)))


def find(names: Collection[str], known: Collection[Server], field: str | None = None) -> list[Server]:
    """By either of a server's names."""
    by_name = {name: server for server in known for name in (server.key, server.agent)}
    if unknown := [name for name in names if name not in by_name]:
        problems = [Problem(name + suggest_name(name, by_name), field=field) for name in unknown]
        raise NotFound("The plan has no such server with an agent", problems)
    return list(dict.fromkeys(by_name[name] for name in names))


def list_removed_members(role: str, values: Mapping[str, Any]) -> set[str]:
    policies = values.get(f"{role}RemovalPolicies") or values.get(f"{role}::removal_policies")
    listed = policies if isinstance(policies, list) else []
    return {
        str(item)
        for policy in listed
        if isinstance(policy, dict)
        for item in policy.get("resource_list") or []
    }
