"""Deleting a plan's own stack, as far as the plan's policy allows."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from overcloud_pack.errors import Problem
from tripleo_actions.errors import DamagedHistory, DeploymentRefused, PlanNotFound
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.stacks import login
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import make_origin, open_plans
from tripleo_actions.operations.deploying import claims, dependants, handover, ownership, policies, records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps import agents
from tripleo_actions.plan.policy import Policy
from tripleo_actions.store import names
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployment, now


def begin(context: PlanContext, minutes: int, can_wait: bool = False) -> Deployment:
    """`can_wait` says that the caller pauses for an approval, if the record awaits one."""
    deployments = context.deployments
    with context.lock():
        open_plans(context.call).check_removable(context.name)
        deployment_id = deployments.make_id_for(context.call.task_key)
        if record := deployments.get(deployment_id):
            return record
        claims.refuse_if_held(context)
        stack = context.find_stack()
        rules = require_allowed(context, stack) if stack else Policy()
        if rules.approval != "none" and not can_wait:
            raise DeploymentRefused(
                "The plan's policy requires approval. Run undeploy_plan, which waits for it."
            )
        running = records.find_running(deployments, stack)
        retires = bool(agents.list_agents(context.call, context.name, running.revision if running else None))
        # A damaged plan can still be undeployed.
        with suppress(PlanNotFound, DamagedHistory):
            open_plans(context.call).require(context.name)
            # A plan that tripleo-common made gets its history only now.
            Checkout(context.call.cloud.swift, context.name).flush(make_origin(context.call, ""))
        if stack and not running:
            ownership.note(context, stack, Policy())
        context.call.cloud.swift.put_container(names.name_history_container(context.name))
        record = records.make_record(
            context.call, deployment_id, "undeploy", "provisioning", minutes
        ).changed(
            state="provisioning" if rules.approval == "none" else "awaiting_approval",
            approval=rules.approval,
            proposal=None if rules.approval == "none" else handover.describe_proposal(context.call),
            revision=running and running.revision,
            follows=running and running.id,
            stack_before=stack and stack.version,
            stack_id_before=stack.id if stack else "",
            retires=retires,
        )
        claims.take(context, record, stack)
        return record


def undeploy(context: PlanContext, minutes: int, deployment_id: str | None = None) -> Deployment:
    """Without `deployment_id` this begins the undeployment as well."""
    stacks, deployment_id = context.stacks, deployment_id or begin(context, minutes).id
    with context.lock():
        record, stack = records.require_going(context, deployment_id), stacks.find(context.name)
        if record.operation != "undeploy":
            raise DeploymentRefused(f"Record {deployment_id} is not that of an undeployment.")
        if record.state == "awaiting_approval":
            raise DeploymentRefused(f"Undeployment {deployment_id} waits for approval.")
        if record.state == "provisioning":
            if stack and record.stack_id_before not in (None, stack.id):
                raise DeploymentRefused(
                    f"Another stack {context.name} was made after the undeployment began."
                )
            deadline = now() + timedelta(minutes=minutes)
            record = record.changed(
                state="in_heat", sent_at=now(), deadline=deadline, stack_id=stack and stack.id
            )
            context.deployments.put(record)
        # A deletion that is in progress already may be one that Heat has lost.
        if stack and stack.id == record.stack_id:
            given = records.choose_heat_login(context, stack, minutes)
            context.call.warnings += given.warnings
            with login.explain_trust_failures(context.call, context.name):
                Stacks(given.cloud).delete(stack)
        return record


def require_allowed(context: PlanContext, stack: Stack, going_first: Collection[str] = ()) -> Policy:
    """Raise unless the stack is the plan's, and nothing in it is protected. Returns the policy."""
    if not ownership.is_own(context, stack):
        raise DeploymentRefused(
            f"Stack {context.name} was not deployed from this plan, so it stays. "
            "Deleting the plan leaves it alone, and `openstack stack delete` deletes it."
        )
    dependants.refuse_undeploying(context, going_first)
    rules = policies.find_in_force(context, stack)
    problems = [Problem("the whole stack is protected")] if rules.protects_stack else []
    if rules.protect and not problems:
        paths = LiveStack(context.stacks, stack).resources
        rules = policies.add_near_names(rules, paths)
        named = (path for path in paths if rules.protects(path) and not rules.protects(path[:-1]))
        problems = [Problem("is protected", field="/".join(path)) for path in named]
    if problems:
        raise DeploymentRefused(
            "The plan's policy forbids undeploying. First deploy a revision without its `protect`", problems
        )
    return rules
