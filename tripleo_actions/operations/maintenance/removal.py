"""Deleting a plan, but never from under its stack unless that is handed back to Heat."""

from typing import Any

from overcloud_pack.errors import named
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import StackExists
from tripleo_actions.heat.request import restrictions
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import claims, ownership, policies, records
from tripleo_actions.plan.policy import Policy
from tripleo_actions.store.records.deployments import Deployments
from tripleo_actions.store.records.servers import ServerRecords


def check(call: Call, container: str, keep_stack: bool) -> dict[str, Any]:
    """Names the agents that a deployment without a stack has left, and says what the deletion leaves."""
    plans, deployments = plans_of(call), Deployments(call.cloud.swift, container)
    with plans.lock(container):
        plans.check_removable(container)
        stack = _refuse_if_in_use(call, container, keep_stack)
        agents, notes = ServerRecords(call.cloud.swift, container).agents(), list[str]()
        if stack and ownership.is_own(call, container, stack):
            notes, agents = _describe_kept(call, stack, agents), []
        elif stack:
            notes = [f"Stack {container} was not deployed from it, and stays."]
        if agents:
            # No deployment may begin while they are removed, or the refused deletion would take its agents.
            record = records.new(call, deployments.id_for(call.task_key), "delete", "provisioning", 0)
            claims.take(call, container, record, stack)
        notes += [
            f"Container {side} holds what is not the plan's, and stays."
            for side in plans.foreign_side_containers(container)
        ]
        return {"message": " ".join(["Plan deleted.", *notes]), "retired_agents": agents}


def delete(call: Call, container: str, keep_stack: bool) -> None:
    plans_of(call).delete(container, guard=lambda: _refuse_if_in_use(call, container, keep_stack))


def _refuse_if_in_use(call: Call, container: str, keep_stack: bool) -> Stack | None:
    """Returns the stack of the plan's name that stays."""
    if (stack := Stacks(call.cloud).find(container)) is None:
        ownership.require_same_region(call, container)
    elif ownership.is_own(call, container, stack):
        if not keep_stack:
            raise StackExists(
                f"Plan {container} has a stack, which is {stack.status}. "
                "Run undeploy_plan first, or set keep_stack to leave the stack to Heat."
            )
        if policies.in_force(call, container, stack) != Policy():
            raise StackExists(
                f"The policy of plan {container} guards its stack, and would go with the plan. "
                "First deploy a revision with `policy: {}`."
            )
    claims.refuse_if_held(call, container)
    return stack


def _describe_kept(call: Call, stack: Stack, agents: list[str]) -> list[str]:
    """Only an update could take the tag and the restrictions off, and any update may replace resources."""
    notes = [f"Stack {stack.name} stays as it is, and is Heat's alone. adopt_stack makes a plan of it again."]
    if paths := restrictions.restricted_paths(Stacks(call.cloud).environment(stack)):
        notes.append(f"Until its next update without --existing, Heat refuses to replace {named(paths, 10)}.")
    if agents:
        notes.append(f"Its servers keep their agents: {named(agents, 10)}.")
    return notes
