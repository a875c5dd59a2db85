"""The broker's names for an agent. They come from the caller's project and the config, never from input."""

import re
from dataclasses import dataclass

from murano_actions.config import GROUP, settings
from overcloud_pack.errors import Misconfigured

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,127}"


@dataclass(frozen=True)
class Address:
    agent: str
    plans: str
    """The queue that the agent reads."""
    results: str
    """The queue of its replies and, if it has a user, the exchange that leads there."""
    user: str | None
    """None for an agent that Murano set up, which may share its result queue with others."""


def make_address(project_id: str, agent: str) -> Address:
    user = make_user_prefix(project_id) + agent
    return read_existing_agents(project_id).get(agent) or Address(
        agent, f"{user}.plans", f"{user}.results", user
    )


def make_user_prefix(project_id: str) -> str:
    return f"agent.{project_id}."


def read_existing_agents(project_id: str) -> dict[str, Address]:
    found = {}
    for entry in filter(None, settings.existing_agents):
        parts = [part.strip() for part in entry.split(":")]
        if len(parts) != 4 or not all(parts) or not re.fullmatch(NAME_PATTERN, parts[1]):
            raise Misconfigured(
                f"Each of existing_agents in [{GROUP}] must be PROJECT_ID:NAME:INPUT_QUEUE:RESULT_QUEUE."
            )
        owner, agent, plans, results = parts
        if owner == project_id:
            found[agent] = Address(agent, plans, results, user=None)
    return found
