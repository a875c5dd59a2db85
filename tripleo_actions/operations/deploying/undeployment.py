"""Deleting a plan's own stack, as far as the plan's policy allows."""

from contextlib import suppress
from datetime import timedelta

from overcloud_pack.errors import Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DamagedHistory, DeploymentRefused, PlanNotFound
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.stacks import login
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import origin_of, plans_of
from tripleo_actions.operations.deploying import claims, ownership, policies, records
from tripleo_actions.operations.steps import agents
from tripleo_actions.plan.policy import Policy
from tripleo_actions.store import names
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployment, Deployments, now


def begin(call: Call, container: str, minutes: int, can_wait: bool = False) -> Deployment:
    """`can_wait` says that the caller pauses for an approval, if the record awaits one."""
    deployments = Deployments(call.cloud.swift, container)
    with plans_of(call).lock(container):
        plans_of(call).check_removable(container)
        deployment_id = deployments.id_for(call.task_key)
        if record := deployments.get(deployment_id):
            return record
        claims.refuse_if_held(call, container)
        stack = Stacks(call.cloud).find(container)
        rules = require_allowed(call, container, stack) if stack else Policy()
        if rules.approval != "none" and not can_wait:
            raise DeploymentRefused(
                "The plan's policy requires approval. Run undeploy_plan, which waits for it."
            )
        running = records.running_on(deployments, stack)
        retires = bool(agents.of_plan(call, container, running.revision if running else None))
        # A damaged plan can still be undeployed.
        with suppress(PlanNotFound, DamagedHistory):
            plans_of(call).require(container)
            # A plan that tripleo-common made gets its history only now.
            Checkout(call.cloud.swift, container).settle(origin_of(call, ""))
        if stack and not running:
            ownership.note(call, container, stack, Policy())
        call.cloud.swift.put_container(names.history_container(container))
        record = records.new(call, deployment_id, "undeploy", "provisioning", minutes).changed(
            state="provisioning" if rules.approval == "none" else "awaiting_approval",
            approval=rules.approval,
            revision=running and running.revision,
            follows=running and running.id,
            stack_before=stack and stack.version,
            stack_id_before=stack.id if stack else "",
            retires=retires,
        )
        claims.take(call, container, record, stack)
        return record


def undeploy(call: Call, container: str, minutes: int, deployment_id: str | None = None) -> Deployment:
    """Without `deployment_id` this begins the undeployment as well."""
    stacks, deployment_id = Stacks(call.cloud), deployment_id or begin(call, container, minutes).id
    with plans_of(call).lock(container):
        record, stack = records.require_going(call, container, deployment_id), stacks.find(container)
        if record.operation != "undeploy":
            raise DeploymentRefused(f"Record {deployment_id} is not that of an undeployment.")
        if record.state == "awaiting_approval":
            raise DeploymentRefused(f"Undeployment {deployment_id} waits for approval.")
        if record.state == "provisioning":
            if stack and record.stack_id_before not in (None, stack.id):
                raise DeploymentRefused(f"Another stack {container} was made after the undeployment began.")
            deadline = now() + timedelta(minutes=minutes)
            record = record.changed(
                state="in_heat", sent_at=now(), deadline=deadline, stack_id=stack and stack.id
            )
            Deployments(call.cloud.swift, container).put(record)
        # A deletion that is in progress already may be one that Heat has lost.
        if stack and stack.id == record.stack_id:
            given = records.heat_login(call, container, stack, minutes)
            call.warnings += given.warnings
            with login.trust_failures_explained(call, container):
                Stacks(given.cloud).delete(stack)
        return record


def require_allowed(call: Call, container: str, stack: Stack) -> Policy:
    """Raise unless the stack is the plan's, and nothing in it is protected. Returns the policy."""
    if not ownership.is_own(call, container, stack):
        raise DeploymentRefused(
            f"Stack {container} was not deployed from this plan, so it stays. "
            "Deleting the plan leaves it alone, and `openstack stack delete` deletes it."
        )
    rules = policies.in_force(call, container, stack)
    problems = [Problem("the whole stack is protected")] if rules.protects_stack else []
    if rules.protect and not problems:
        paths = LiveStack(Stacks(call.cloud), stack).resources
        rules = policies.with_near_names(rules, paths)
        named = (path for path in paths if rules.protects(path) and not rules.protects(path[:-1]))
        problems = [Problem("is protected", field="/".join(path)) for path in named]
    if problems:
        raise DeploymentRefused(
            "The plan's policy forbids undeploying. First deploy a revision without its `protect`", problems
        )
    return rules
