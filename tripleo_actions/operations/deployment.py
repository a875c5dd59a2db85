"""Starting a stack operation exactly once, and following it to its end."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from overcloud_pack.action import Call
from overcloud_pack.errors import PackError, Problem
from tripleo_actions.errors import DeploymentFailed, DeploymentInProgress, DeploymentRefused, StackRejected
from tripleo_actions.heat.stacks import Stack, Stacks
from tripleo_actions.operations import agents, reading
from tripleo_actions.operations.changes import checked, origin_of, plans_of, record_direct_edits
from tripleo_actions.operations.preparation import prepare
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.deployments import Deployment, Deployments

# Heat enforces the timeout itself, and its reason says more than ours.
_GRACE = timedelta(seconds=30)
_SETTLING = timedelta(seconds=10)


@dataclass(frozen=True)
class Order:
    container: str
    minutes: int
    revision: int | None = None
    skip_deploy_identifier: bool = False
    allow_destroy: bool = False
    configures: bool = False

    def identifier(self, started_at: datetime) -> int | str:
        return "" if self.skip_deploy_identifier else int(started_at.timestamp())


def begin(call: Call, order: Order) -> dict[str, Any]:
    """Fix the revision to deploy, check it, and name the agents that it needs and leaves behind."""
    with plans_of(call).editing(order.container) as checkout:
        stack = Stacks(call.cloud).find(order.container)
        _refuse_unless_possible(call, order.container, stack)
        revision = pinned_revision(call, checkout, order.revision)
        wanted, retired = agents.enrol(call, checked(checkout.at(revision))[0])
    return {"revision": revision, "agents": wanted, "retired_agents": retired}


def pinned_revision(call: Call, checkout: Checkout, revision: int | None) -> int:
    """Direct edits are recorded first, so that the number means one thing from now on."""
    if revision is None:
        record_direct_edits(call, checkout)
    elif revision == checkout.number:
        checked(checkout.plan)
        checkout.settle(origin_of(call, ""))
    return revision or checkout.number


def deploy(call: Call, order: Order) -> Deployment:
    stacks, deployments = Stacks(call.cloud), Deployments(call.cloud.swift, order.container)
    with plans_of(call).editing(order.container) as checkout:
        deployment_id = deployments.id_for(call.task_key)
        record, stack = deployments.get(deployment_id), stacks.find(order.container)
        if record and record.stack_changed_at:
            return record
        if not (record and stack and stack.deployment_id == deployment_id):
            _refuse_unless_possible(call, order.container, stack)
            record = record or _new_record(call, deployment_id, "deploy", order.minutes)
            record = _send(call, checkout, order, stack, record)
            stack = stacks.find(order.container)
        record = record.model_copy(update={"stack_changed_at": stack.changed_at if stack else None})
        deployments.put(record)
        return record


def undeploy(call: Call, container: str, minutes: int) -> Deployment:
    stacks, deployments = Stacks(call.cloud), Deployments(call.cloud.swift, container)
    with plans_of(call).editing(container) as checkout:
        # A plan that tripleo-common made gets its history, where the record goes, only now.
        checkout.settle(origin_of(call, ""))
        deployment_id = deployments.id_for(call.task_key)
        record = deployments.get(deployment_id) or _new_record(call, deployment_id, "undeploy", minutes)
        deployments.put(record)
        stack = stacks.find(container)
        if stack and stack.status != "DELETE_IN_PROGRESS":
            stacks.delete(stack)
        return record


def poll(call: Call, container: str, deployment_id: str) -> dict[str, Any]:
    """One look at the stack. Once Heat is done, record the outcome, and raise if it is a failure."""
    stacks, deployments = Stacks(call.cloud), Deployments(call.cloud.swift, container)
    record = deployments.require(deployment_id)
    stack = stacks.find(container)
    progress = {"revision": record.revision, "stack_status": stack.status if stack else None, "outputs": None}
    if stack and _is_working(record, stack) and datetime.now(UTC) < record.deadline + _GRACE:
        return {**progress, "done": False, "message": f"Stack {container} is {stack.status}."}
    secrets = Secrets(reading.stored(call, container, record.revision)[0])
    if failure := _failure(stacks, record, stack, secrets):
        deployments.put(record.finished("FAILED", failure.message))
        raise failure
    if stack:
        message = f"Revision {record.revision} of plan {container} is deployed: {stack.status}."
        progress["outputs"] = secrets.scrubbed(secrets.masked(stacks.outputs(stack)))
    else:
        message = f"Plan {container} is undeployed."
    if not record.configures:
        deployments.put(record.finished("SUCCESS", message))
    return {**progress, "done": True, "message": message}


def _refuse_unless_possible(call: Call, container: str, stack: Stack | None) -> None:
    if stack is None and call.credentials.scheduled:
        raise DeploymentRefused(
            f"A cron trigger cannot create stack {container}: Heat needs a trust of its own, and none "
            "can be made from the trigger's. Deploy the plan once by hand; the trigger can then update it."
        )
    if stack and stack.in_progress:
        raise DeploymentInProgress(f"Stack {container} is {stack.status}. Wait for it to end.")
    for last in Deployments(call.cloud.swift, container).newest(1):
        if last.execution != call.credentials.execution_id and is_live(call, last):
            raise DeploymentInProgress(
                f"{last.user} is deploying plan {container}, in execution {last.execution}. "
                "Wait for it to end, or cancel it."
            )


def is_live(call: Call, record: Deployment) -> bool:
    """A record without an outcome blocks others only while its execution runs."""
    return (
        record.outcome is None
        and record.execution is not None
        and call.cloud.mistral.is_running(record.execution)
    )


def _new_record(
    call: Call, deployment_id: str, operation: Literal["deploy", "undeploy"], minutes: int
) -> Deployment:
    now = datetime.now(UTC).replace(microsecond=0)
    return Deployment(
        id=deployment_id,
        operation=operation,
        revision=None,
        execution=call.credentials.execution_id,
        user=call.cloud.user_name,
        started_at=now,
        deadline=now + timedelta(minutes=minutes),
    )


def _send(
    call: Call, checkout: Checkout, order: Order, stack: Stack | None, record: Deployment
) -> Deployment:
    revision = pinned_revision(call, checkout, order.revision or record.revision)
    prepared = prepare(call, checkout, revision, stack, order.identifier(record.started_at))
    prepared.refuse_losses(order.allow_destroy)
    record = record.model_copy(update={"revision": revision, "configures": order.configures})
    deployments = Deployments(call.cloud.swift, order.container)
    deployments.put(record)
    try:
        Stacks(call.cloud).deploy(
            order.container, stack, prepared.request, record.id, order.minutes, Secrets(prepared.plan)
        )
    except StackRejected as error:
        deployments.put(record.finished("FAILED", error.message))
        raise
    return record


def _is_working(record: Deployment, stack: Stack) -> bool:
    if record.operation == "undeploy":
        # Heat marks the stack only after it has answered, so a fresh failure may be an earlier try's.
        return stack.status != "DELETE_FAILED" or datetime.now(UTC) < record.started_at + _SETTLING
    return stack.in_progress and stack.deployment_id == record.id and not stack.status.startswith("DELETE")


def _failure(stacks: Stacks, record: Deployment, stack: Stack | None, secrets: Secrets) -> PackError | None:
    if stack is None:
        return (
            None if record.operation == "undeploy" else DeploymentFailed("The stack was deleted meanwhile.")
        )
    details = {"stack_status": stack.status, "revision": record.revision}
    if _is_working(record, stack):
        return DeploymentFailed(
            f"Stack {stack.name} is still {stack.status} after the timeout.", details=details
        )
    if record.operation == "deploy":
        if stack.deployment_id != record.id:
            return DeploymentFailed(f"Another operation took over stack {stack.name}.", details=details)
        if stack.deployed:
            return None
    problems = [
        Problem(secrets.scrubbed(each["reason"]), field=f"{each['stack']}/{each['resource']}")
        for each in stacks.failures(stack)
    ]
    error = DeploymentFailed(
        f"Stack {stack.name} is {stack.status}: {secrets.scrubbed(stack.reason)}", details=details
    )
    # Heat's reason already names the first cause, so the message need not repeat these.
    error.problems = problems
    return error
