"""What a plan's stack is doing, what a deployment would do to it, and whether the two have parted."""

from datetime import UTC, datetime
from typing import Any

from overcloud_pack.action import Call
from tripleo_actions.errors import DriftFound
from tripleo_actions.heat.preview import changes
from tripleo_actions.heat.request import Request
from tripleo_actions.heat.stacks import Stack, Stacks
from tripleo_actions.operations import reading
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deployment import Order, is_live, pinned_revision
from tripleo_actions.operations.preparation import prepare, request_for
from tripleo_actions.plan.diff import diff
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.deployments import Deployment, Deployments

_RECORDS_SHOWN = 10


def status(call: Call, container: str) -> dict[str, Any]:
    plans_of(call).require(container)
    stack, deployments = Stacks(call.cloud).find(container), Deployments(call.cloud.swift, container)
    records = deployments.newest(_RECORDS_SHOWN)
    current = deployments.get(stack.deployment_id) if stack else None
    state = _state(call, stack, current)
    message = f"Plan {container} is {state}."
    payload = {"plan_name": container, "deployment_status": state, "status": "SUCCESS", "message": message}
    workflow_status = {"type": "tripleo.deployment.v1.deploy_plan", "payload": payload}
    return {
        "message": message,
        "state": state,
        "deployment_status": {"deployment_status": state, "workflow_status": workflow_status}
        if stack
        else {},
        "stack_status": stack.status if stack else None,
        "revision": current.revision if current else None,
        "deployments": [_shown(record, stack) for record in records],
    }


def failures(call: Call, container: str) -> dict[str, Any]:
    plan, _ = reading.stored(call, container)
    stacks = Stacks(call.cloud)
    stack = stacks.find(container)
    if stack is None:
        message = f"Plan {container} has no stack."
        return {"message": message, "stack_status": None, "resources": [], "failures": {}}
    record = Deployments(call.cloud.swift, container).get(stack.deployment_id)
    secrets = Secrets(plan, reading.stored(call, container, record.revision if record else None)[0])
    failed = secrets.scrubbed(stacks.failures(stack))
    message = f"Stack {container} is {stack.status}, with {len(failed)} failed resources."
    if not stack.deployed:
        message += f" {secrets.scrubbed(stack.reason)}"
    if record and record.outcome == "FAILED" and stack.deployed:
        message += f" Its deployment failed afterwards: {record.message}"
    # python-tripleoclient reads pairs of a task and its details, by host.
    by_stack: dict[str, list[Any]] = {}
    for each in failed:
        by_stack.setdefault(each["stack"], []).append([each["resource"], each])
    return {"message": message, "stack_status": stack.status, "resources": failed, "failures": by_stack}


def preview(call: Call, order: Order, enforce: bool) -> dict[str, Any]:
    with plans_of(call).editing(order.container) as checkout:
        revision = pinned_revision(call, checkout, order.revision)
    stacks = Stacks(call.cloud)
    stack = stacks.find(order.container)
    prepared = prepare(call, checkout, revision, stack, order.identifier(datetime.now(UTC)))
    prepared.refuse_losses(order.allow_destroy or not enforce)

    def deployed() -> Request | None:
        return request_for(call, prepared.deployed, stack, "") if prepared.deployed else None

    resources, nested = changes(
        stacks, order.container, stack, prepared.request, deployed, Secrets(prepared.plan)
    )
    tally = ", ".join(f"{len(listed)} {kind}" for kind, listed in resources.items())
    warning = " It needs allow_destroy." if prepared.losses else ""
    warning += "" if nested else " Heat could not preview the nested stacks."
    return {
        "message": f"Deploying revision {revision} changes resources: {tally}.{warning}",
        "revision": revision,
        "deployed_revision": prepared.deployed_revision,
        "diff": diff(prepared.deployed or Plan(order.container), prepared.plan),
        "resource_changes": resources,
        "destroys": [loss.to_dict() for loss in prepared.losses],
    }


def drift(call: Call, container: str, enforce: bool) -> dict[str, Any]:
    checkout, deployments = plans_of(call).read(container), Deployments(call.cloud.swift, container)
    stack = Stacks(call.cloud).find(container)
    record = deployments.get(stack.deployment_id) if stack else None
    findings = _stack_findings(stack, record, deployments)
    if findings and enforce:
        raise DriftFound(" ".join(findings.values()))
    undeployed = diff(checkout.at(record.revision), checkout.plan) if record else {}
    undeployed.pop("layout", None)
    if record and undeployed:
        findings["undeployed_changes"] = (
            f"Revision {record.revision} is deployed, but the plan is at {checkout.number}."
        )
    calm = f"Plan {container} " + ("matches its stack." if stack else "is not deployed.")
    return {
        "message": " ".join(findings.values()) or calm,
        "drifted": bool(findings),
        "findings": [{"kind": kind, "message": message} for kind, message in findings.items()],
        "revision": checkout.number,
        "deployed_revision": record.revision if record else None,
        "stack_status": stack.status if stack else None,
        "diff": undeployed,
    }


def _stack_findings(
    stack: Stack | None, record: Deployment | None, deployments: Deployments
) -> dict[str, str]:
    if stack is None:
        reached_heat = (
            each
            for each in deployments.newest(_RECORDS_SHOWN)
            if each.stack_changed_at or each.operation == "undeploy"
        )
        last = next(reached_heat, None)
        return (
            {"stack_deleted": "The stack was deleted outside the pack."}
            if last and last.operation == "deploy"
            else {}
        )
    findings = {}
    if record is None or record.stack_changed_at not in (None, stack.changed_at):
        findings["stack_changed"] = f"Stack {stack.name} was changed outside the pack, at {stack.changed_at}."
    if not (stack.deployed or stack.in_progress):
        findings["stack_failed"] = f"Stack {stack.name} is {stack.status}."
    return findings


def _state(call: Call, stack: Stack | None, record: Deployment | None) -> str:
    if stack is None:
        return "UNDEPLOYED"
    if stack.status.startswith("DELETE"):
        return "UNDEPLOY_FAILED" if stack.status == "DELETE_FAILED" else "UNDEPLOYING"
    if stack.in_progress:
        return "DEPLOYING"
    if stack.deployed and record and record.configures and record.outcome != "SUCCESS":
        return "DEPLOYING" if is_live(call, record) else "DEPLOY_FAILED"
    return "DEPLOY_SUCCESS" if stack.deployed else "DEPLOY_FAILED"


def _shown(record: Deployment, stack: Stack | None) -> dict[str, Any]:
    shown = record.model_dump(mode="json", exclude={"format", "stack_changed_at", "configures"})
    ended_unwatched = (
        stack and stack.deployment_id == record.id and not stack.in_progress and not record.configures
    )
    if stack and ended_unwatched and record.outcome is None:
        # Nobody waited for it, so only the stack knows.
        shown |= {
            "outcome": "SUCCESS" if stack.deployed else "FAILED",
            "message": f"The stack is {stack.status}.",
        }
    return shown
