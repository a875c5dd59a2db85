"""Deleting a plan's stack, unless the plan is held or its policy protects anything in the stack."""

from contextlib import suppress
from datetime import timedelta

from overcloud_pack.errors import Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DamagedHistory, DeploymentRefused, PlanNotFound
from tripleo_actions.heat import login
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.stacks import Stack, Stacks
from tripleo_actions.operations.changes import origin_of, plans_of
from tripleo_actions.operations.deploying import claims, records
from tripleo_actions.operations.deploying.assessment import deployed_policy
from tripleo_actions.plan import policy
from tripleo_actions.store import names
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.deployments import Deployment, Deployments, now
from tripleo_actions.store.servers import ServerRecords


def begin(call: Call, container: str, minutes: int) -> Deployment:
    deployments = Deployments(call.cloud.swift, container)
    with plans_of(call).lock(container):
        plans_of(call).check_removable(container)
        deployment_id = deployments.id_for(call.task_key)
        if record := deployments.get(deployment_id):
            return record
        claims.refuse_if_held(call, container)
        stack = Stacks(call.cloud).find(container)
        running = records.running_on(deployments, stack)
        # A damaged plan can still be undeployed.
        with suppress(PlanNotFound, DamagedHistory):
            plans_of(call).require(container)
            checkout = Checkout(call.cloud.swift, container)
            # A direct edit that nothing has checked does not lift the policy that stood before it.
            for plan in (records.plan_of(checkout, running), checkout.last_checked(), checkout.plan):
                _refuse_protected(call, stack, deployed_policy(plan))
            # A plan that tripleo-common made gets its history only now.
            checkout.settle(origin_of(call, ""))
        call.cloud.swift.put_container(names.history_container(container))
        records.settle(call, container, stack)
        record = records.new(call, deployment_id, "undeploy", "provisioning", minutes).changed(
            revision=running and running.revision,
            follows=running and running.id,
            retires=bool(ServerRecords(call.cloud.swift, container).agents()),
        )
        deployments.put(record)
        return record


def undeploy(call: Call, container: str, minutes: int, deployment_id: str | None = None) -> Deployment:
    """Without `deployment_id` this begins the undeployment as well."""
    stacks, deployment_id = Stacks(call.cloud), deployment_id or begin(call, container, minutes).id
    with plans_of(call).lock(container):
        record, stack = records.require_going(call, container, deployment_id), stacks.find(container)
        if record.operation != "undeploy":
            raise DeploymentRefused(f"Record {deployment_id} is not that of an undeployment.")
        if record.state == "provisioning":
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


def _refuse_protected(call: Call, stack: Stack | None, rules: policy.Policy) -> None:
    if stack is None:
        return
    problems = [Problem("the whole stack is protected")] if rules.protects_stack else []
    if rules.protect and not problems:
        paths = LiveStack(Stacks(call.cloud), stack).resources
        named = (path for path in paths if rules.protects(path) and not rules.protects(path[:-1]))
        problems = [Problem("is protected", field="/".join(path)) for path in named]
    if problems:
        raise DeploymentRefused(
            "The plan's policy forbids undeploying. First deploy a revision without its `protect`", problems
        )
