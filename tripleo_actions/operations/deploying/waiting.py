"""Following a stack operation to its end, and recording what came of it."""

import time
from datetime import timedelta
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import PackError, Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DeploymentCancelled, DeploymentFailed
from tripleo_actions.heat.request import restrictions
from tripleo_actions.heat.stacks import hooks
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.heat.stacks.rejections import LONGEST_REASON
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.records.deployments import Deployment, now

_LINGERING = timedelta(seconds=3)
_LOOK_AGAIN_SECONDS = 0.1
_SETTLING = timedelta(seconds=10)


def poll(context: PlanContext, deployment_id: str, linger: bool = False) -> results.Progress:
    """One look at the stack. Once Heat is done, record the outcome, and raise if it is a failure."""
    stacks = context.stacks
    record, stack = context.deployments.require(deployment_id), stacks.find(context.name)
    records.keep_alive(context.call, record)
    # Mistral's shortest pause between tries is longer than a small update takes.
    while (
        linger
        and stack
        and _is_working(record, stack)
        and now() < (record.sent_at or record.started_at) + _LINGERING
    ):
        time.sleep(_LOOK_AGAIN_SECONDS)
        stack = stacks.find(context.name)
    progress: results.Progress = {
        "done": False,
        "retires": False,
        "message": "",
        "revision": record.revision,
        "stack_status": stack.status if stack else None,
        "outputs": None,
        "warnings": record.warnings,
    }
    if stack and _is_working(record, stack) and now() < record.deadline + records.GRACE:
        message = (
            f"Stack {context.name} is {stack.status}"
            f".{hooks.describe_paused_hooks(stack, hooks.list_paused(stacks, stack))}"
        )
        return {**progress, "message": message}
    secrets = records.collect_secrets(context, record)
    failure = _find_failure(stacks, record, stack, secrets)
    message = failure.message if failure else f"Plan {context.name} is undeployed."
    if stack and not failure:
        outputs, errors = stacks.read_outputs_and_errors(stack)
        unresolved = [
            Problem(secrets.redact(error), field=f"outputs.{name}") for name, error in errors.items()
        ]
        progress["outputs"] = secrets.redact(outputs)
        progress["warnings"] = [*(problem.to_dict() for problem in unresolved), *record.warnings]
        message = f"Revision {record.revision} of plan {context.name} is deployed: {stack.status}."
        if record.steps_pending and not record.configures:
            message += " Its steps were not run."
        message += "".join(f" Heat cannot resolve {problem}" for problem in unresolved[:5])
    record = records.update(
        context, deployment_id, lambda record: _record_end(context.call, record, stack, failure, message)
    )
    if record.state == "cancelled":
        raise DeploymentCancelled(str(record.message))
    if failure:
        raise failure
    return {**progress, "done": True, "message": message, "retires": record.retires and not record.outcome}


def finish(context: PlanContext, deployment_id: str) -> None:
    """Release the plan after its agents are retired, unless configuration steps follow."""
    record = context.deployments.require(deployment_id)
    if record.outcome is None and not record.configures:
        records.finish(context, deployment_id, None, record.message or "")


def list_failed_resources(stacks: Stacks, stack: Stack, secrets: Secrets) -> list[dict[str, Any]]:
    return [
        {**failure, "reason": secrets.redact(failure["reason"])[:LONGEST_REASON]}
        for failure in stacks.failures(stack)
    ]


def _record_end(
    call: Call, record: Deployment, stack: Stack | None, failure: PackError | None, message: str
) -> Deployment:
    if record.outcome or records.was_stopped(call, record):
        return records.reconcile(call, record, stack)
    record = records.note_stack(record, stack)
    if failure:
        return record.finished("FAILED", message)
    if record.configures or record.retires:
        return record.changed(state="configuring", message=message)
    return record.finished("SUCCESS", message)


def _is_working(record: Deployment, stack: Stack) -> bool:
    if record.operation == "undeploy":
        # Heat marks the stack only after it has answered, so a fresh failure may be an earlier try's.
        fresh = now() < (record.sent_at or record.started_at) + _SETTLING
        return record.stack_id in (None, stack.id) and (stack.status != "DELETE_FAILED" or fresh)
    return stack.in_progress and stack.deployment_id == record.id and stack.action != "DELETE"


def _find_failure(
    stacks: Stacks, record: Deployment, stack: Stack | None, secrets: Secrets
) -> PackError | None:
    if stack is None:
        return (
            None if record.operation == "undeploy" else DeploymentFailed("The stack was deleted meanwhile.")
        )
    details = {"stack_status": stack.status, "revision": record.revision}
    waiting = hooks.describe_paused_hooks(stack, hooks.list_paused(stacks, stack))
    if _is_working(record, stack):
        way_out = (
            "undeploy again" if record.operation == "undeploy" else "run cancel_deployment, and deploy again"
        )
        return DeploymentFailed(
            f"Stack {stack.name} is still {stack.status} after the timeout.{waiting} "
            f"Heat may have lost the operation with one of its engines: {way_out}.",
            details=details,
        )
    if record.operation == "deploy":
        if stack.deployment_id != record.id:
            return DeploymentFailed(f"Another operation took over stack {stack.name}.", details=details)
        if stack.deployed:
            return None
    message = f"Stack {stack.name} is {stack.status}: {secrets.redact(stack.reason)}{waiting}"
    if restrictions.REFUSAL in stack.reason:
        message += (
            " Heat found only now that it would have to replace the resource, and kept it. "
            "Undo the change, or preview again and deploy with allow_destroy."
        )
    error = DeploymentFailed(message, details=details)
    # Heat's reason already names the first cause, so the message need not repeat these.
    error.problems = [
        Problem(resource["reason"], field=f"{resource['stack']}/{resource['resource']}")
        for resource in list_failed_resources(stacks, stack, secrets)
    ]
    return error
