"""Deleting a plan, but never from under its stack."""

from overcloud_pack.framework.action import Call
from tripleo_actions.errors import StackExists
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import claims, records
from tripleo_actions.store.deployments import Deployments
from tripleo_actions.store.servers import ServerRecords


def check(call: Call, container: str) -> list[str]:
    """Returns the agents that a deployment without a stack has left."""
    plans, deployments = plans_of(call), Deployments(call.cloud.swift, container)
    with plans.lock(container):
        plans.check_removable(container)
        _refuse_if_in_use(call, container)
        agents = ServerRecords(call.cloud.swift, container).agents()
        if agents:
            # No deployment may begin while they are removed, or the refused deletion would take its agents.
            deployments.put(records.new(call, deployments.id_for(call.task_key), "delete", "provisioning", 0))
        return agents


def delete(call: Call, container: str) -> None:
    plans_of(call).delete(container, guard=lambda: _refuse_if_in_use(call, container))


def _refuse_if_in_use(call: Call, container: str) -> None:
    if stack := Stacks(call.cloud).find(container):
        raise StackExists(f"Plan {container} has a stack, which is {stack.status}. Run undeploy_plan first.")
    claims.refuse_if_held(call, container)
