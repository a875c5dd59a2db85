"""What a plan's stack is doing, who is deploying it, and why it failed."""

from typing import Any

from overcloud_pack.framework.action import Call
from tripleo_actions.heat import hooks
from tripleo_actions.heat.stacks import Stack, Stacks
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import previews, records, waiting
from tripleo_actions.store.deployments import Deployment, Deployments
from tripleo_actions.store.previews import Previews

_SHOWN = {
    *("id", "operation", "state", "revision", "execution", "outcome", "message", "stack_status"),
    *("user", "proposed_by", "approved_by", "stopped_by", "approval", "preview_id", "preview"),
    *("started_at", "approved_at", "deadline", "finished_at"),
}


def status(call: Call, container: str) -> dict[str, Any]:
    plans_of(call).require(container)
    stacks, deployments = Stacks(call.cloud), Deployments(call.cloud.swift, container)
    stack = stacks.find(container)
    newest = records.read(call, container, stack, records.SHOWN)
    last = deployments.get(stack.deployment_id) if stack else None
    running = records.running_on(deployments, stack)
    state = state_of(stack, newest, last)
    paused = hooks.paused(stacks, stack) if stack and stack.in_progress else []
    proposals = [_proposal(call, container, each) for each in newest if each.state == "awaiting_approval"]
    message = f"Plan {container} is {state}." + (hooks.told(stack, paused) if stack else "")
    if stack and stack.in_progress and last and last.outcome == "FAILED":
        message += f" Its stack is still {stack.status}. If Heat is stuck, run cancel_deployment."
    for each in proposals:
        message += f" Revision {each['revision']}, proposed by {each['proposed_by']}, waits for approval."
    payload = {"plan_name": container, "deployment_status": state, "status": "SUCCESS", "message": message}
    workflow_status = {"type": "tripleo.deployment.v1.deploy_plan", "payload": payload}
    return {
        "message": message,
        "state": state,
        "deployment_status": {"deployment_status": state, "workflow_status": workflow_status}
        if stack
        else {},
        "stack_status": stack.status if stack else None,
        "revision": running.revision if running else None,
        "awaiting_approval": proposals,
        "paused_resources": paused,
        "deployments": [record.model_dump(mode="json", include=_SHOWN) for record in newest],
    }


def failures(call: Call, container: str) -> dict[str, Any]:
    plans_of(call).require(container)
    stacks = Stacks(call.cloud)
    stack = stacks.find(container)
    if stack is None:
        message = f"Plan {container} has no stack."
        return {"message": message, "stack_status": None, "resources": [], "failures": {}}
    record = Deployments(call.cloud.swift, container).get(stack.deployment_id)
    secrets = records.secrets_of(call, container, record)
    failed = waiting.failed_resources(stacks, stack, secrets)
    message = f"Stack {container} is {stack.status}, with {len(failed)} failed resources."
    if not stack.deployed:
        message += f" {secrets.redact(stack.reason)}{hooks.told(stack, hooks.paused(stacks, stack))}"
    if record and record.outcome == "FAILED" and stack.deployed:
        message += f" Its deployment failed afterwards: {record.message}"
    # python-tripleoclient reads pairs of a task and its details, by host.
    by_stack: dict[str, list[Any]] = {}
    for each in failed:
        by_stack.setdefault(each["stack"], []).append([each["resource"], each])
    return {"message": message, "stack_status": stack.status, "resources": failed, "failures": by_stack}


def state_of(stack: Stack | None, newest: list[Deployment], last: Deployment | None) -> str:
    for record in newest:
        # Outside a workflow, nothing says that a record which has not reached Heat ever will.
        under_way = record.outcome is None and (record.execution or record.sent_at)
        if under_way and record.state != "awaiting_approval" and record.operation != "delete":
            return "UNDEPLOYING" if record.operation == "undeploy" else "DEPLOYING"
    if stack is None:
        return "UNDEPLOYED"
    if stack.action == "DELETE":
        return "UNDEPLOY_FAILED" if stack.status == "DELETE_FAILED" else "UNDEPLOYING"
    if stack.status == "SUSPEND_COMPLETE":
        return "SUSPENDED"
    if stack.action in ("SUSPEND", "RESUME", "CHECK", "SNAPSHOT") and not stack.settled:
        return stack.status
    if stack.in_progress:
        return "DEPLOY_FAILED" if last and last.outcome == "FAILED" else "DEPLOYING"
    unconfigured = last is not None and last.configures and last.outcome != "SUCCESS"
    return "DEPLOY_SUCCESS" if stack.deployed and not unconfigured else "DEPLOY_FAILED"


def _proposal(call: Call, container: str, record: Deployment) -> dict[str, Any]:
    stored = Previews(call.cloud.swift, container).get(record.preview_id)
    shown = record.model_dump(
        mode="json", include={"revision", "execution", "proposed_by", "approval", "started_at"}
    )
    return {"deployment_id": record.id, **shown, "preview": stored and previews.shown(stored)}
