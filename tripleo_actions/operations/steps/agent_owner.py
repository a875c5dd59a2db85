"""Which plan an agent belongs to: see overcloud_pack.agent_interface.owners."""

from overcloud_pack.services.cloud import Cloud
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.store.records.servers import ServerRecords


def find_plan_of(cloud: Cloud, agent: str) -> str | None:
    plan, dot, _ = agent.partition(".")
    if dot and agent in ServerRecords(cloud.swift, plan).agents() and Stacks(cloud).find(plan):
        return plan
    return None
