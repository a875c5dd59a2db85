"""What a plan's stack is doing, who is deploying it, and why it failed."""

from collections.abc import Sequence
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import join_names
from overcloud_pack.framework.action import Call
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.stacks import hooks
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import ownership, previews, records, waiting
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.store.records.deployments import Deployment, Deployments

_SHOWN = {
    *("id", "operation", "state", "revision", "execution", "outcome", "message", "stack_status"),
    *("user", "proposed_by", "approved_by", "stopped_by", "approval", "preview_id", "preview"),
    *("started_at", "approved_at", "deadline", "finished_at", "proposed_in"),
}


def describe_status(context: PlanContext, limit: int = records.SHOWN) -> results.Status:
    open_plans(context.call).require(context.name)
    stacks, deployments = context.stacks, context.deployments
    stack = stacks.find(context.name)
    claim, newest_ids = deployments.claim(), [record.id for record in deployments.newest(limit)]
    open_ids = [*claim.waiting, *claim.holders][::-1]
    found = {record.id: record for record in records.read(context, stack, sorted({*newest_ids, *open_ids}))}
    current = [found[name] for name in open_ids if name in found]
    # What is open is listed however old it is.
    listed = [
        record
        for record in found.values()
        if record.id in newest_ids or record.outcome is None or record in current[:1]
    ]
    last = deployments.get(stack.deployment_id) if stack else None
    last = found.get(last.id, last) if last else None
    running = records.find_running(deployments, stack)
    state = judge_state(stack, current, last)
    paused = hooks.list_paused(stacks, stack) if stack and stack.in_progress else []
    proposals = [
        _describe_proposal(context, record) for record in listed if record.state == "awaiting_approval"
    ]
    message = f"Plan {context.name} is {state}." + (
        hooks.describe_paused_hooks(stack, paused) if stack else ""
    )
    if stack and stack.in_progress and last and last.outcome:
        message += f" {describe_work(context.call, stack)}"
    notes = _describe_unfinished(context.call, stack, current, last, running)
    message = " ".join([message, *(note for kind, note in notes.items() if kind != "under_way")])
    if stack and not running and not ownership.is_own(context, stack):
        state, message = (
            "UNDEPLOYED",
            f"Plan {context.name} is UNDEPLOYED. {ownership.describe_foreign(context.name)}",
        )
    payload = {"plan_name": context.name, "deployment_status": state, "status": "SUCCESS", "message": message}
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
        "deployments": [record.model_dump(mode="json", include=_SHOWN) for record in listed],
        "unfinished": notes.get("unfinished"),
        "can_cancel": _can_cancel(stack, current),
        "setback": describe_setback(state, stack, current, last),
        "has_more": len(newest_ids) == limit,
    }


def explain_unfinished(context: PlanContext, stack: Stack | None) -> dict[str, str]:
    """Why the plan's work is not done, by kind: `unfinished`, `under_way` and `awaiting_approval`.

    Only the first is a fault. A stack that has failed says so itself, and is not repeated here.
    """
    deployments = context.deployments
    current = [records.reconcile(context.call, record, stack) for record in records.list_current(deployments)]
    last = deployments.get(stack.deployment_id) if stack else None
    last = records.reconcile(context.call, last, stack) if last else None
    return _describe_unfinished(context.call, stack, current, last, records.find_running(deployments, stack))


def describe_work(call: Call, stack: Stack) -> str:
    """What a stack that is in progress waits for, and the way on."""
    live = LiveStack(Stacks(call.cloud), stack)
    busy = [path for path, resource in live.resources.items() if resource.status.endswith("_IN_PROGRESS")]
    innermost = ["/".join(path) for path in busy if not any(other[:-1] == path for other in busy)]
    waits = f", and waits for {join_names(innermost, 5)}" if innermost else ""
    last = Deployments(call.cloud.swift, stack.name).get(stack.deployment_id)
    if stack.action == "ROLLBACK":
        way_on = (
            "Heat lets each resource finish or time out before it undoes it, and cannot stop a rollback. "
            "Deploy again when it has ended. Only undeploying does not wait for it."
        )
    elif stack.action == "DELETE":
        way_on = "Heat cannot stop a deletion. If it is stuck, undeploy again."
    elif stack.action not in ("CREATE", "UPDATE"):
        way_on = "Wait for it to end."
    elif last and last.left_heat_working:
        way_on = "Wait for it to end. If Heat is stuck, run cancel_deployment."
    else:
        way_on = "The pack did not start this. Wait for it to end, or use `openstack stack cancel`."
    return f"Stack {stack.name} is {stack.status}{waits}. {way_on}"


def list_failures(context: PlanContext) -> results.Failures:
    open_plans(context.call).require(context.name)
    stacks = context.stacks
    stack = stacks.find(context.name)
    if stack is None:
        message = f"Plan {context.name} has no stack."
        return {"message": message, "stack_status": None, "resources": [], "failures": {}}
    record = context.deployments.get(stack.deployment_id)
    secrets = records.collect_secrets(context, record)
    failed = waiting.list_failed_resources(stacks, stack, secrets)
    message = f"Stack {context.name} is {stack.status}, with {len(failed)} failed resources."
    if not stack.deployed:
        message += (
            f" {secrets.redact(stack.reason)}"
            f"{hooks.describe_paused_hooks(stack, hooks.list_paused(stacks, stack))}"
        )
    if record and record.outcome == "FAILED" and stack.deployed:
        message += f" Its deployment failed afterwards: {record.message}"
    # python-tripleoclient reads pairs of a task and its details, by host.
    by_stack: dict[str, list[Any]] = {}
    for entry in failed:
        by_stack.setdefault(entry["stack"], []).append([entry["resource"], entry])
    return {"message": message, "stack_status": stack.status, "resources": failed, "failures": by_stack}


def judge_state(stack: Stack | None, current: Sequence[Deployment], last: Deployment | None) -> str:
    """`current` is `records.current`, settled, and `last` the record that the stack's tag names."""
    if record := _find_under_way(current):
        return "UNDEPLOYING" if record.operation == "undeploy" else "DEPLOYING"
    if stack is None:
        return "UNDEPLOYED"
    if stack.action == "DELETE":
        return "UNDEPLOY_FAILED" if stack.status == "DELETE_FAILED" else "UNDEPLOYING"
    if stack.status == "SUSPEND_COMPLETE":
        return "SUSPENDED"
    if stack.action in ("SUSPEND", "RESUME", "CHECK", "SNAPSHOT") and not stack.is_complete:
        return stack.status
    if stack.in_progress:
        return "DEPLOY_FAILED" if last and last.outcome == "FAILED" else "DEPLOYING"
    if failed := _find_failed_attempt(current, last):
        return "UNDEPLOY_FAILED" if failed.operation == "undeploy" else "DEPLOY_FAILED"
    if not stack.deployed:
        return "DEPLOY_FAILED"
    return "UNCONFIGURED" if last and last.steps_pending else "DEPLOY_SUCCESS"


def describe_setback(
    state: str, stack: Stack | None, current: Sequence[Deployment], last: Deployment | None
) -> dict[str, str | None] | None:
    """TripleO's states call a cancellation and a clean rollback failures too."""
    if not (stack and state.endswith("DEPLOY_FAILED")):
        return None
    cleared = next((record for record in current if record.was_cleared), None)
    record = _find_failed_attempt(current, last) or (cleared if stack.action == "ROLLBACK" else last)
    kind = "cancelled" if record and record.outcome == "CANCELLED" else "failed"
    kinds = {"ROLLBACK_COMPLETE": "rolled_back", "ROLLBACK_FAILED": "rollback_failed"}
    if not (record and record.outcome == "FAILED" and not record.reached_heat):
        kind = kinds.get(stack.status, kind)
    return {"kind": kind, "deployment_id": record.id if record else None}


def _find_under_way(current: Sequence[Deployment]) -> Deployment | None:
    for record in current:
        # Outside a workflow, nothing says that a record which has not reached Heat ever will.
        going = record.outcome is None and (record.execution or record.sent_at)
        if going and record.state != "awaiting_approval" and record.operation in ("deploy", "undeploy"):
            return record
    return None


def _find_failed_attempt(current: Sequence[Deployment], last: Deployment | None) -> Deployment | None:
    """One that stopped in its steps, or before Heat, where the steps for leaving may have run."""
    if last and last.configures and last.outcome != "SUCCESS":
        return last
    attempt = next((record for record in current if record.was_cleared), None)
    if attempt is None or attempt.reached_heat:
        return None
    has_servers = attempt.steps_pending or attempt.retires
    return (
        attempt if attempt.outcome == "FAILED" or (attempt.outcome == "CANCELLED" and has_servers) else None
    )


def _describe_unfinished(
    call: Call,
    stack: Stack | None,
    current: Sequence[Deployment],
    last: Deployment | None,
    running: Deployment | None,
) -> dict[str, str]:
    found = {}
    if record := _find_under_way(current):
        found["under_way"] = f"{record.user}'s {record.operation}ment is under way."
    elif stack and stack.deployed:
        if failed := _find_failed_attempt(current, last):
            found["unfinished"] = f"The last {failed.operation}ment did not finish: {failed.message}"
        elif last and last.steps_pending:
            found["unfinished"] = (
                f"The steps of revision {last.revision} are not known to have run. Deploy the plan."
            )
        elif (
            stack.deployment_id
            and not (running and running.revision)
            and ownership.is_own(PlanContext(call, stack.name), stack)
        ):
            cure = "Deploy the plan again." if running else "Run repair_plan."
            found["unfinished"] = (
                f"The last deployment's record is lost, so its revision is not known. {cure}"
            )
    if waiting := [record for record in current if record.state == "awaiting_approval"]:
        newest = min(waiting, key=lambda record: record.id)
        more = f" So do {len(waiting) - 1} more." if waiting[1:] else ""
        found["awaiting_approval"] = (
            f"{_name_subject(newest)}, proposed by {newest.proposed_by}, waits for approval.{more}"
        )
    return found


def _name_subject(proposal: Deployment) -> str:
    subjects = {"undeploy": "An undeployment", "exec": "A command"}
    return subjects.get(proposal.operation, f"Revision {proposal.revision}")


def _can_cancel(stack: Stack | None, current: Sequence[Deployment]) -> bool:
    """Heat cannot stop a deletion or a rollback."""
    if record := _find_under_way(current):
        return not (record.operation == "undeploy" and record.sent_at)
    stoppable = stack is not None and stack.in_progress and stack.action in ("CREATE", "UPDATE")
    return stoppable and any(record.left_heat_working for record in current)


def _describe_proposal(context: PlanContext, record: Deployment) -> dict[str, Any]:
    stored = context.previews.get(record.preview_id)
    shown = record.model_dump(
        mode="json",
        include={"operation", "command", "revision", "execution", "proposed_by", "approval", "started_at"},
    )
    return {
        "deployment_id": record.id,
        "subject": _name_subject(record),
        "may_approve": record.may_be_approved_by(context.call.cloud.user_name),
        **shown,
        "preview": stored and previews.show_preview(stored),
    }
