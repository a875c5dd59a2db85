"""Lets murano_actions ask whether a plan's server has an agent, with no import of the plans' code."""

from importlib.metadata import entry_points

from overcloud_pack.services.cloud import Cloud


def find_plan_of(cloud: Cloud, agent: str) -> str | None:
    """The deployed plan whose server has this agent, if there is one."""
    plans = (entry.load()(cloud, agent) for entry in entry_points(group="overcloud_pack.agent_owners"))
    return next(filter(None, plans), None)
