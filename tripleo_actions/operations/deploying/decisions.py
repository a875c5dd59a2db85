"""Approving, rejecting and cancelling a plan's deployment."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import Busy, Forbidden, InvalidInput, NotFound, PackError
from overcloud_pack.framework.action import Call
from overcloud_pack.services.service_errors import translate_errors
from tripleo_actions.errors import DeploymentInProgress, DeploymentRefused, StalePreview
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import claims, handover, previews, records, status
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.store.records.deployments import Deployment, Deployments, now

# Heat starts a rollback only after it has answered, and a second one at that moment would empty the stack.
_ONE_ROLLBACK_IN = timedelta(minutes=1)
_ROLLBACK_BEGINS_IN_SECONDS = 10
# A step that was sent just before a cancel may still start on its server for so long.
_STEPS_START_IN = timedelta(seconds=6)
_STOPPABLE = ("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS")


def approve(context: PlanContext, deployment_id: str | None) -> results.Decision:
    """The execution goes on with the approver's credentials."""
    try:
        with context.lock():
            record = _find_waiting(context, deployment_id)
            if record.decided_in != context.call.task_key:
                if not record.may_be_approved_by(context.call.cloud.user_name):
                    raise Forbidden(
                        f"The plan's policy requires approval by someone other than {record.proposed_by}."
                    )
                record = _store_approval(context, record)
    except StalePreview as stale:
        # It then ends with the same error.
        _resume(context.call, record)
        raise stale from None
    if record.proposal and record.proposed_in:
        handover.start(context, record, record.proposal)
    _resume(context.call, record)
    return _make_result(record, f"{_describe(record, context.name)} is approved, and goes on.")


def confirm(context: PlanContext, deployment_id: str) -> dict[str, Any]:
    """The task after the pause. Whoever resumed the execution approves, unless someone has already."""
    with context.lock():
        record = records.require_going(context, deployment_id)
        if record.state == "awaiting_approval":
            if not record.may_be_approved_by(context.call.cloud.user_name):
                return {
                    "approved": False,
                    "message": f"Someone other than {record.proposed_by} must approve.",
                }
            record = _store_approval(context, record)
    return {"approved": True, "message": f"{record.approved_by} approved the deployment."}


def pass_on_approval(
    context: PlanContext, deployment_id: str, proposed_by: str, approved_by: str | None
) -> None:
    """One approval of a system covers each of its plans, if it is all that the plan's policy asks for."""
    with context.lock():
        record = records.require_going(context, deployment_id)
        if record.state != "awaiting_approval":
            return
        if approved_by is None or (record.approval == "another_user" and approved_by == proposed_by):
            stale = StalePreview(
                f"The policy of plan {context.name} changed after the preview. Run it again."
            )
            context.deployments.put(record.finished("STALE", stale.message))
            raise stale
        _store_approval(context, record.changed(proposed_by=proposed_by))


def reject(context: PlanContext, deployment_id: str | None, reason: str | None) -> results.Decision:
    """The execution is resumed, and ends with DeploymentRejected."""
    deployments = context.deployments
    with context.lock():
        record = _find_waiting(context, deployment_id)
        if record.decided_in != context.call.task_key:
            record = _mark_stopped(context.call, record).finished(
                "REJECTED", _describe_decision(context.call, "rejected", reason)
            )
            deployments.put(record)
        deployments.stop_waiting(record.id)
    _resume(context.call, record)
    return _make_result(record, f"{_describe(record, context.name)} is rejected.")


def cancel(
    context: PlanContext, deployment_id: str | None, rollback: bool, reason: str | None
) -> results.Decision:
    stacks, deployments = context.stacks, context.deployments
    with context.lock(optional=True):
        stack = stacks.find(context.name)
        record = _to_cancel(context, deployment_id, stack)
        if record.operation == "undeploy" and record.sent_at:
            raise DeploymentRefused(
                f"Heat has begun to delete stack {context.name}, and cannot stop. The undeployment goes on."
            )
        in_heat = stack is not None and _can_stop(record, stack)
        rolls_back = rollback and in_heat and stack is not None and stack.action == "UPDATE"
        asked = record.rollback_asked_at is not None and now() < record.rollback_asked_at + _ONE_ROLLBACK_IN
        record = _mark_stopped(context.call, records.note_stack(record, stack))
        if record.outcome is None:
            message = _describe_decision(context.call, "cancelled", reason)
            if rollback and not rolls_back:
                message = f"{message.rstrip('.')}. {_explain_why_no_rollback(record, in_heat)}"
            record = record.finished("CANCELLED", message)
        if rolls_back and not asked:
            record = record.changed(rollback_asked_at=now())
        is_stored = _try_to_store(deployments, record)
        if stack and in_heat and not asked:
            stacks.stop(stack, rolls_back)
            if rolls_back and not is_stored:
                _await_rollback(stacks, stack)
    execution = record.working_execution
    if execution and context.call.cloud.mistral.is_running(execution):
        context.call.cloud.mistral.cancel(execution, str(record.message))
    if not is_stored:
        context.call.warnings.append(f"Swift did not take the record of the cancellation. {record.message}")
    return _make_result(record, str(record.message))


def poll_cancel(context: PlanContext, deployment_id: str, minutes: int) -> dict[str, Any]:
    """Done once Heat has stopped or rolled back and no step can start, or after `minutes`."""
    stack, deployments = context.find_stack(), context.deployments
    with context.lock(optional=True):
        stored = deployments.require(deployment_id)
        if (record := records.reconcile(context.call, stored, stack)) != stored:
            _try_to_store(deployments, record)
    working = stack is not None and stack.in_progress and stack.deployment_id == record.id
    since = stored.rollback_asked_at or stored.finished_at or stored.started_at
    sent_steps = record.was_cleared and (record.steps_pending or record.retires)
    became = f"Stack {context.name} is {stack.status}." if stack else "There is no stack."
    if stack and working:
        became = status.describe_work(context.call, stack)
    why = (
        f"{stored.message} "
        if stored.state == "cancelled"
        else f"{_describe(record, context.name)} is cancelled."
    )
    busy = working or (sent_steps and now() < since + _STEPS_START_IN)
    return {
        **_make_result(record, f"{why.rstrip('. ')}. {became}"),
        "done": not busy or now() > since + timedelta(minutes=minutes),
        "stack_status": stack and stack.status,
    }


def _try_to_store(deployments: Deployments, record: Deployment) -> bool:
    """Heat must stop even when nothing can be written. The record is then settled from Mistral's state."""
    with suppress(PackError), translate_errors():
        deployments.put(record)
        return True
    return False


def _await_rollback(stacks: Stacks, stack: Stack) -> None:
    """No record says that a rollback was asked for, so the lock is held until the stack itself does."""
    deadline = time.monotonic() + _ROLLBACK_BEGINS_IN_SECONDS
    while stacks.find(stack.name) == stack and time.monotonic() < deadline:
        time.sleep(0.2)


def _find_waiting(context: PlanContext, deployment_id: str | None) -> Deployment:
    """The deployment whose execution is paused for approval. One that has gone stale counts last."""
    listed = _list_candidates(context, deployment_id, context.find_stack())
    if own := next((record for record in listed if record.decided_in == context.call.task_key), None):
        return own
    # An approval that an engine lost leaves the execution paused, and can be given again.
    open_ones = [record for record in listed if record.approval != "none" and not record.sent_at]
    paused = [one for one in open_ones if records.get_execution_state(context.call, one) == "PAUSED"]
    if any(one.state == "awaiting_approval" and one not in paused for one in open_ones):
        raise Busy(f"The deployment of plan {context.name} is about to pause.")
    fresh = [record for record in paused if record.outcome is None]
    if not fresh and not (paused := [record for record in paused if record.state == "stale"][:1]):
        raise NotFound(f"No deployment of plan {context.name} waits for approval.")
    return _require_only(fresh or paused, context.name)


def _to_cancel(context: PlanContext, deployment_id: str | None, stack: Stack | None) -> Deployment:
    listed = _list_candidates(context, deployment_id, stack)
    for found in (
        [record for record in listed if record.decided_in == context.call.task_key],
        [record for record in listed if record.outcome is None and record.state != "awaiting_approval"][:1],
        # Its execution has ended, but Heat goes on or is stuck.
        [record for record in listed if stack and _can_stop(record, stack)],
        [record for record in listed if record.outcome is None],
    ):
        if found and found[0].operation in ("deploy", "undeploy", "exec"):
            return _require_only(found, context.name)
    if stack and stack.in_progress:
        if context.deployments.has(stack.deployment_id) and stack.action == "ROLLBACK":
            raise DeploymentInProgress(status.describe_work(context.call, stack))
        raise NotFound(
            f"Plan {context.name} has no deployment to cancel. {status.describe_work(context.call, stack)}"
        )
    raise NotFound(f"Plan {context.name} has no deployment to cancel.")


def _list_candidates(
    context: PlanContext, deployment_id: str | None, stack: Stack | None
) -> list[Deployment]:
    """Each one that is open, the stack's own, and the newest, among which a repeat finds its work."""
    open_plans(context.call).check_removable(context.name)
    deployments = context.deployments
    if deployment_id:
        return [records.reconcile(context.call, deployments.require(deployment_id), stack)]
    claim, tag = deployments.claim(), stack.deployment_id if stack else None
    ids = {*claim.holders, *claim.waiting, *deployments.list_newest_ids(records.SHOWN), *filter(None, [tag])}
    return [records.reconcile(context.call, record, stack) for record in deployments.get_all(sorted(ids))]


def _require_only(found: Iterable[Deployment], container: str) -> Deployment:
    first, *others = found
    if others:
        listed = "; ".join(
            f"{record.id} (revision {record.revision}, by {record.proposed_by})"
            for record in (first, *others)
        )
        raise InvalidInput(
            f"Several deployments of plan {container} are waiting. Give one's deployment_id: {listed}."
        )
    return first


def _store_approval(context: PlanContext, record: Deployment) -> Deployment:
    """Needs the plan's lock. From here on the record holds the plan again."""
    deployments = context.deployments
    stack = context.find_stack()
    try:
        _require_fresh(context, record, stack)
    except StalePreview as stale:
        deployments.put(record.finished("STALE", stale.message))
        raise
    claims.refuse_if_held(context, record.id)
    if not _can_reach(context.call, record):
        record = handover.take_over(context.call, record)
    user = context.call.cloud.user_name
    record = record.changed(
        state="provisioning", user=user, approved_by=user, approved_at=now(), decided_in=context.call.task_key
    )
    claims.take(context, record, stack)
    return record


def _require_fresh(context: PlanContext, record: Deployment, stack: Stack | None) -> None:
    if record.state == "stale":
        raise StalePreview(str(record.message))
    if record.operation != "deploy":
        if record.stack_before != (stack and stack.version):
            raise StalePreview("The stack changed after this was proposed. Propose it again.")
    elif preview := context.previews.get(record.preview_id):
        previews.require_same_stack(context.call, preview, stack)
        previews.require_key_pairs(context.call, preview)
    else:
        raise StalePreview(f"Preview {record.preview_id} is damaged or gone. Propose the deployment again.")


def _explain_why_no_rollback(record: Deployment, in_heat: bool) -> str:
    if in_heat:
        return "Heat cannot roll back a stack's creation, so what it has made stays until you undeploy."
    if record.sent_at:
        return "Heat had finished, so there was nothing to roll back. To go back, deploy an older revision."
    return "Heat had not begun, so there was nothing to roll back."


def _describe(record: Deployment, container: str) -> str:
    if record.operation == "undeploy":
        return f"The undeployment of plan {container}"
    if record.operation == "exec":
        return f"The command on the servers of plan {container}"
    return f"The deployment of revision {record.revision} of plan {container}"


def _can_stop(record: Deployment, stack: Stack) -> bool:
    return stack.deployment_id == record.id and stack.status in _STOPPABLE


def _can_reach(call: Call, record: Deployment) -> bool:
    return not records.is_elsewhere(call, record) and records.ask_own_engine(call, record) is not None


def _resume(call: Call, record: Deployment) -> None:
    if not records.is_elsewhere(call, record) and records.ask_own_engine(call, record) == "PAUSED":
        call.cloud.mistral.resume(str(record.working_execution))


def _mark_stopped(call: Call, record: Deployment) -> Deployment:
    return record.changed(stopped_by=call.cloud.user_name, decided_in=call.task_key)


def _describe_decision(call: Call, what: str, reason: str | None) -> str:
    return f"{call.cloud.user_name} {what} the deployment{f': {reason}' if reason else '.'}"


def _make_result(record: Deployment, message: str) -> results.Decision:
    return {
        "message": message,
        "deployment_id": record.id,
        "execution_id": record.execution,
        "revision": record.revision,
    }
