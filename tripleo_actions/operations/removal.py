"""Deleting a plan, but never from under its stack."""

from overcloud_pack.action import Call
from tripleo_actions.errors import StackExists
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.store.servers import ServerRecords


def check(call: Call, container: str) -> list[str]:
    """Returns the agents that a deployment without a stack has left."""
    plans_of(call).check_removable(container)
    _refuse_under_stack(call, container)
    return ServerRecords(call.cloud.swift, container).agents()


def delete(call: Call, container: str) -> None:
    plans_of(call).delete(container, guard=lambda: _refuse_under_stack(call, container))


def _refuse_under_stack(call: Call, container: str) -> None:
    if stack := Stacks(call.cloud).find(container):
        raise StackExists(f"Plan {container} has a stack, which is {stack.status}. Run undeploy_plan first.")
