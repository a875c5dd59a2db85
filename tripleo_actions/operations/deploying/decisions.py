"""Approving, rejecting and cancelling a plan's deployment."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from overcloud_pack.errors import Busy, Forbidden, InvalidInput, NotFound
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DeploymentRefused, StalePreview
from tripleo_actions.heat.stacks import Stack, Stacks
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import claims, previews, records
from tripleo_actions.store.deployments import Deployment, Deployments, now
from tripleo_actions.store.previews import Previews

# Heat starts a rollback only after it has answered, and a second one at that moment would empty the stack.
_ONE_ROLLBACK_IN = timedelta(minutes=1)
_STOPPABLE = ("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS")


def approve(call: Call, container: str, deployment_id: str | None) -> dict[str, Any]:
    """The execution goes on with the approver's credentials."""
    try:
        with plans_of(call).editing(container):
            record = _waiting(call, container, deployment_id)
            if record.decided_in != call.task_key:
                if not _may_approve(call, record):
                    raise Forbidden(
                        f"The plan's policy requires approval by someone other than {record.proposed_by}."
                    )
                record = _approved(call, container, record)
    except StalePreview as stale:
        # It then ends with the same error.
        _resume(call, record)
        raise stale from None
    _resume(call, record)
    return _result(
        record, f"Revision {record.revision} of plan {container} is approved, and is being deployed."
    )


def confirm(call: Call, container: str, deployment_id: str) -> dict[str, Any]:
    """The task after the pause. Whoever resumed the execution approves, unless someone has already."""
    with plans_of(call).lock(container):
        record = records.require_going(call, container, deployment_id)
        if record.state == "awaiting_approval":
            if not _may_approve(call, record):
                return {
                    "approved": False,
                    "message": f"Someone other than {record.proposed_by} must approve.",
                }
            record = _approved(call, container, record)
    return {"approved": True, "message": f"{record.approved_by} approved the deployment."}


def reject(call: Call, container: str, deployment_id: str | None, reason: str | None) -> dict[str, Any]:
    """The execution is resumed, and ends with DeploymentRejected."""
    with plans_of(call).editing(container):
        record = _waiting(call, container, deployment_id)
        if record.decided_in != call.task_key:
            record = _stopped(call, record).finished("REJECTED", _told(call, "rejected", reason))
            Deployments(call.cloud.swift, container).put(record)
    _resume(call, record)
    return _result(record, f"The deployment of revision {record.revision} of plan {container} is rejected.")


def cancel(
    call: Call, container: str, deployment_id: str | None, rollback: bool, reason: str | None
) -> dict[str, Any]:
    stacks, deployments = Stacks(call.cloud), Deployments(call.cloud.swift, container)
    with plans_of(call).editing(container):
        stack = stacks.find(container)
        record = _to_cancel(call, container, deployment_id, stack)
        in_heat = stack is not None and _can_stop(record, stack)
        if rollback and record.decided_in != call.task_key:
            _require_rollback_possible(record, stack, in_heat)
        asked = record.rollback_asked_at is not None and now() < record.rollback_asked_at + _ONE_ROLLBACK_IN
        record = _stopped(call, records.with_stack(record, stack))
        if record.outcome is None:
            record = record.finished("CANCELLED", _told(call, "cancelled", reason))
        if in_heat and rollback and not asked:
            record = record.changed(rollback_asked_at=now())
        deployments.put(record)
        if stack and in_heat and not asked:
            stacks.stop(stack, rollback)
    execution = record.workflow_execution or record.execution
    if execution and call.cloud.mistral.is_running(execution):
        call.cloud.mistral.cancel(execution, str(record.message))
    return _result(record, str(record.message))


def poll_cancel(call: Call, container: str, deployment_id: str, minutes: int) -> dict[str, Any]:
    """Done once Heat has stopped or rolled back, or after `minutes`."""
    stack = Stacks(call.cloud).find(container)
    record = records.update(call, container, deployment_id, lambda each: records.settled(call, each, stack))
    working = stack is not None and stack.in_progress and stack.deployment_id == record.id
    since = record.rollback_asked_at or record.finished_at or record.started_at
    became = f"Stack {container} is {stack.status}." if stack else "There is no stack."
    if record.operation == "undeploy" and record.sent_at:
        became += " Heat cannot stop a deletion. Undeploy again to remove the agents."
    return {
        **_result(record, f"The {record.operation}ment is cancelled. {became}"),
        "done": not working or now() > since + timedelta(minutes=minutes),
        "stack_status": stack and stack.status,
    }


def _waiting(call: Call, container: str, deployment_id: str | None) -> Deployment:
    """The deployment whose execution is paused for approval. One that has gone stale counts last."""
    listed = _candidates(call, container, deployment_id, Stacks(call.cloud).find(container))
    if own := next((each for each in listed if each.decided_in == call.task_key), None):
        return own
    # An approval that an engine lost leaves the execution paused, and can be given again.
    open_ones = [each for each in listed if each.approval != "none" and not each.sent_at]
    paused = [each for each in open_ones if records.execution_state(call, each) == "PAUSED"]
    if any(each.state == "awaiting_approval" and each not in paused for each in open_ones):
        raise Busy(f"The deployment of plan {container} is about to pause.")
    fresh = [each for each in paused if each.outcome is None]
    if not fresh and not (paused := [each for each in paused if each.state == "stale"][:1]):
        raise NotFound(f"No deployment of plan {container} waits for approval.")
    return _only(fresh or paused, container)


def _to_cancel(call: Call, container: str, deployment_id: str | None, stack: Stack | None) -> Deployment:
    listed = _candidates(call, container, deployment_id, stack)
    for found in (
        [each for each in listed if each.decided_in == call.task_key],
        [each for each in listed if each.outcome is None and each.state != "awaiting_approval"][:1],
        # Its execution has ended, but Heat goes on or is stuck.
        [each for each in listed if stack and _can_stop(each, stack)],
        [each for each in listed if each.outcome is None],
    ):
        if found and found[0].operation in ("deploy", "undeploy"):
            return _only(found, container)
    foreign = stack is not None and stack.in_progress
    hint = " The pack did not start what its stack is doing: use `openstack stack cancel`." if foreign else ""
    raise NotFound(f"Plan {container} has no deployment to cancel.{hint}")


def _candidates(
    call: Call, container: str, deployment_id: str | None, stack: Stack | None
) -> list[Deployment]:
    deployments = Deployments(call.cloud.swift, container)
    stored = [deployments.require(deployment_id)] if deployment_id else deployments.newest(records.SHOWN)
    return [records.settled(call, record, stack) for record in stored]


def _only(found: Iterable[Deployment], container: str) -> Deployment:
    first, *others = found
    if others:
        listed = "; ".join(
            f"{each.id} (revision {each.revision}, by {each.proposed_by})" for each in (first, *others)
        )
        raise InvalidInput(
            f"Several deployments of plan {container} are waiting. Give one's deployment_id: {listed}."
        )
    return first


def _may_approve(call: Call, record: Deployment) -> bool:
    return record.approval != "another_user" or call.cloud.user_name != record.proposed_by


def _approved(call: Call, container: str, record: Deployment) -> Deployment:
    """Needs the plan's lock. From here on the record holds the plan again."""
    deployments = Deployments(call.cloud.swift, container)
    preview = Previews(call.cloud.swift, container).get(record.preview_id)
    try:
        if record.state == "stale" or preview is None:
            raise StalePreview(record.message or "The plan was replaced after the preview. Deploy it again.")
        previews.require_same_stack(call, preview, Stacks(call.cloud).find(container))
    except StalePreview as stale:
        deployments.put(record.finished("STALE", stale.message))
        raise
    claims.refuse_if_held(call, container, record.id)
    user = call.cloud.user_name
    record = record.changed(
        state="provisioning", user=user, approved_by=user, approved_at=now(), decided_in=call.task_key
    )
    deployments.put(record)
    return record


def _require_rollback_possible(record: Deployment, stack: Stack | None, in_heat: bool) -> None:
    if stack and in_heat and stack.action == "CREATE":
        raise DeploymentRefused(
            "Heat cannot roll back a stack's creation. Cancel without rollback, then undeploy."
        )
    if record.sent_at and not in_heat:
        raise DeploymentRefused(
            "Heat is not updating the stack, so it has nothing to roll back. "
            "Cancel without rollback, then deploy the earlier revision."
        )


def _can_stop(record: Deployment, stack: Stack) -> bool:
    return stack.deployment_id == record.id and stack.status in _STOPPABLE


def _resume(call: Call, record: Deployment) -> None:
    if records.execution_state(call, record) == "PAUSED":
        call.cloud.mistral.resume(str(record.workflow_execution or record.execution))


def _stopped(call: Call, record: Deployment) -> Deployment:
    return record.changed(stopped_by=call.cloud.user_name, decided_in=call.task_key)


def _told(call: Call, what: str, reason: str | None) -> str:
    return f"{call.cloud.user_name} {what} the deployment{f': {reason}' if reason else '.'}"


def _result(record: Deployment, message: str) -> dict[str, Any]:
    return {
        "message": message,
        "deployment_id": record.id,
        "execution_id": record.execution,
        "revision": record.revision,
    }
