"""Deleting a plan, but never from under its stack unless that is handed back to Heat."""

from typing import Any

from overcloud_pack.errors import join_names
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import StackExists
from tripleo_actions.heat.request import restrictions
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import claims, dependants, ownership, policies, records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan.policy import Policy
from tripleo_actions.store.records.servers import ServerRecords

_OUTLIVING = ("create_", "import_", "restore_", "adopt_", "delete_deployment_plan")


def check(context: PlanContext, keep_stack: bool) -> dict[str, Any]:
    """Names the agents that a deployment without a stack has left, and says what the deletion leaves."""
    plans, deployments = open_plans(context.call), context.deployments
    with plans.lock(context.name):
        plans.check_removable(context.name)
        stack = _refuse_if_in_use(context, keep_stack)
        agents, notes = ServerRecords(context.call.cloud.swift, context.name).agents(), list[str]()
        if stack and ownership.is_own(context, stack):
            notes, agents = _describe_kept(context.call, stack, agents), []
        elif stack:
            notes = [f"Stack {context.name} was not deployed from it, and stays."]
        if agents:
            # No deployment may begin while they are removed, or the refused deletion would take its agents.
            record = records.make_record(
                context.call, deployments.make_id_for(context.call.task_key), "delete", "provisioning", 0
            )
            claims.take(context, record, stack)
        notes += [
            f"Container {side} holds what is not the plan's, and stays."
            for side in plans.list_foreign_side_containers(context.name)
        ]
        if schedules := [trigger["name"] for trigger in _list_schedules(context)]:
            notes.append(f"Its schedules went with it: {join_names(schedules, 10)}.")
        return {"message": " ".join(["Plan deleted.", *notes]), "retired_agents": agents}


def delete(context: PlanContext, keep_stack: bool) -> None:
    open_plans(context.call).delete(context.name, guard=lambda: _refuse_if_in_use(context, keep_stack))
    for trigger in _list_schedules(context):
        context.call.cloud.mistral.delete_trigger(trigger["id"])


def _list_schedules(context: PlanContext) -> list[dict[str, Any]]:
    """They would go on to work on the next plan of this name. One that makes or deletes the plan may stay."""
    cloud = context.call.cloud
    return [
        trigger
        for trigger in cloud.mistral.list_triggers(cloud.project_id)
        if trigger["workflow_name"].startswith("tripleo.")
        and not trigger["workflow_name"].rpartition(".")[2].startswith(_OUTLIVING)
        and context.name in (trigger["inputs"].get("container"), trigger["inputs"].get("plan"))
    ]


def _refuse_if_in_use(context: PlanContext, keep_stack: bool) -> Stack | None:
    """Returns the stack of the plan's name that stays."""
    if (stack := context.find_stack()) is None:
        ownership.require_same_region(context)
    elif ownership.is_own(context, stack):
        if not keep_stack:
            raise StackExists(
                f"Plan {context.name} has a stack, which is {stack.status}. "
                "Run undeploy_plan first, or set keep_stack to leave the stack to Heat."
            )
        if policies.find_in_force(context, stack) != Policy():
            raise StackExists(
                f"The policy of plan {context.name} guards its stack, and would go with the plan. "
                "First deploy a revision with `policy: {}`."
            )
    dependants.refuse_deleting(context)
    claims.refuse_if_held(context)
    return stack


def _describe_kept(call: Call, stack: Stack, agents: list[str]) -> list[str]:
    """Only an update could take the tag and the restrictions off, and any update may replace resources."""
    notes = [f"Stack {stack.name} stays as it is, and is Heat's alone. adopt_stack makes a plan of it again."]
    if paths := restrictions.list_restricted_paths(Stacks(call.cloud).environment(stack)):
        notes.append(
            f"Until its next update without --existing, Heat refuses to replace {join_names(paths, 10)}."
        )
    if agents:
        notes.append(f"Its servers keep their agents: {join_names(agents, 10)}.")
    return notes
