"""A deployment's record through its states. Every write is made under the plan's lock."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import chain

from overcloud_pack.auth import heartbeats
from overcloud_pack.errors import NotFound, Stopped
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import (
    DamagedHistory,
    DeploymentCancelled,
    DeploymentFailed,
    DeploymentRefused,
    DeploymentRejected,
    PlanNotFound,
    StalePreview,
)
from tripleo_actions.heat.stacks import login
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.container import write_if_room
from tripleo_actions.store.records.deployments import Deployment, Deployments, Operation, Outcome, State, now

# Heat enforces the timeout itself, and its reason says more than ours.
GRACE = timedelta(seconds=30)
RECENT = 50
SHOWN = 10

_LIVE = ("RUNNING", "PAUSED", "IDLE")
_STOPPED = {
    "cancelled": DeploymentCancelled,
    "rejected": DeploymentRejected,
    "stale": StalePreview,
    "failed": DeploymentFailed,
}


def make_record(
    call: Call, deployment_id: str, operation: Operation, state: State, minutes: int
) -> Deployment:
    return Deployment(
        id=deployment_id,
        operation=operation,
        state=state,
        revision=None,
        execution=call.credentials.execution_id,
        workflow_execution=call.workflow_execution_id,
        engine=call.cloud.mistral.engine_id,
        user=call.cloud.user_name,
        proposed_by=call.cloud.user_name,
        region=call.cloud.heat_region,
        started_at=now(),
        deadline=now() + timedelta(minutes=minutes),
    )


def update(
    context: PlanContext, deployment_id: str, change: Callable[[Deployment], Deployment]
) -> Deployment:
    """Takes the plan's lock."""
    deployments = context.deployments
    with context.lock():
        record = deployments.require(deployment_id)
        if (changed := change(record)) != record:
            deployments.put(changed)
        return changed


def finish(
    context: PlanContext, deployment_id: str, failure: str | None, message: str, on_all: bool = True
) -> Deployment:
    """Record the outcome, unless the deployment was cancelled first. Takes the plan's lock."""

    def finished(record: Deployment) -> Deployment:
        if record.state == "cancelled":
            return record
        if failure:
            return record.finished("FAILED", failure)
        return record.finished("SUCCESS", message).changed(
            steps_pending=record.steps_pending and not (record.configures and on_all)
        )

    return update(context, deployment_id, finished)


def get_execution_state(call: Call, record: Deployment) -> str | None:
    """The state in its engine. That of another engine is known only by its heartbeat."""
    if is_elsewhere(call, record):
        state = None
        if record.state != "awaiting_approval" and heartbeats.is_alive(
            call.cloud.swift, str(record.working_execution)
        ):
            return "RUNNING"
    else:
        state = ask_own_engine(call, record)
    # A proposal is a fact in the record, and outlives its execution.
    return "PAUSED" if state is None and record.state == "awaiting_approval" and record.proposal else state


def is_elsewhere(call: Call, record: Deployment) -> bool:
    return record.engine != call.cloud.mistral.engine_id


def ask_own_engine(call: Call, record: Deployment) -> str | None:
    """A sub-workflow may have ended while the user's own workflow goes on."""
    mistral = call.cloud.mistral
    root = mistral.state(record.execution) if record.execution else None
    if root is None and record.approved_in and mistral.is_running(record.approved_in):
        # It is about to be started.
        return "IDLE"
    if record.workflow_execution in (None, record.execution):
        return root
    own = mistral.state(str(record.workflow_execution))
    return own if own and (root in _LIVE or own not in _LIVE) else root


def keep_alive(call: Call, record: Deployment) -> None:
    if record.outcome is None and call.credentials.execution_id == record.execution:
        call.keep_alive(record.working_execution)


def is_live(call: Call, record: Deployment) -> bool:
    return record.outcome is None and get_execution_state(call, record) in _LIVE


def may_go_on(context: PlanContext, deployment_id: str, ask_mistral: bool = True) -> bool:
    """Whether the deployment may still start work. It may not after a cancel, by either way."""
    record = context.deployments.get(deployment_id)
    if record:
        keep_alive(context.call, record)
    return (
        record is not None
        and record.state not in _STOPPED
        and not (ask_mistral and was_stopped(context.call, record))
    )


def require_going(
    context: PlanContext, deployment_id: str, just_read: Deployment | None = None
) -> Deployment:
    record = just_read or context.deployments.get(deployment_id)
    if record is None:
        raise StalePreview(
            f"Plan {context.name} has no deployment {deployment_id}: the plan was deleted or replaced "
            "after the deployment began. Preview and deploy it again."
        )
    if record.proposed_in and record.proposed_in == context.call.workflow_execution_id:
        raise DeploymentRefused(f"{record.approved_by} approved it on another engine, where it goes on.")
    keep_alive(context.call, record)
    if record.state in _STOPPED:
        raise _STOPPED[record.state](record.message or f"The deployment is {record.state}.")
    if was_stopped(context.call, record):
        raise DeploymentCancelled(f"Execution {record.execution} was stopped in Mistral.")
    return record


def find_running(deployments: Deployments, stack: Stack | None) -> Deployment | None:
    """The deployment whose revision the stack was last given, if the pack knows of one."""
    if stack is None:
        return None
    tag = stack.deployment_id

    def stands_in(record: Deployment) -> bool:
        # An adopted stack has no tag, or another plan's, and an update by hand may drop it.
        if record.operation == "adopt":
            return tag in (None, record.follows) or record.stack_changed_at == stack.changed_at
        # Where the tag's record is lost, an older one would name the wrong revision.
        return record.operation == "deploy" and tag is None

    of_stack = (record for record in deployments.newest_first() if record.stack_id == stack.id)
    record = deployments.get(tag) or next(filter(stands_in, of_stack), None)
    if record and "ROLLBACK_COMPLETE" in (stack.status, record.stack_status):
        # Heat keeps the tag of the update that it rolled back.
        return deployments.get(record.follows)
    return record


def choose_heat_login(context: PlanContext, stack: Stack | None, minutes: int) -> login.Login:
    """Heat keeps a trust of whoever last changed the stack."""
    last = context.deployments.get(stack.deployment_id) if stack else None
    untouched = stack is not None and last is not None and last.stack_changed_at == stack.changed_at
    own = untouched and last is not None and last.user == context.call.cloud.user_name
    return login.choose_login(context.call, minutes, heat_has_trust=own)


def open_revision(checkout: Checkout | None, record: Deployment | None) -> Plan | None:
    """The revision that the record deployed, unless it was lost with a damaged history."""
    with suppress(NotFound, DamagedHistory):
        return checkout.at(record.revision) if checkout and record and record.revision else None
    return None


def collect_secrets(context: PlanContext, record: Deployment | None) -> Secrets:
    """Those of the record's revision and of the newest. Without either, Heat's reasons are withheld."""
    try:
        checkout = context.read()
    except (PlanNotFound, DamagedHistory):
        return Secrets(Plan(context.name))
    return Secrets(checkout.plan, *filter(None, [open_revision(checkout, record)]))


def list_current(deployments: Deployments) -> list[Deployment]:
    """Every record that may be unfinished, and the last to do any work. The latest holder comes first."""
    claim = deployments.claim()
    return deployments.get_all(reversed([*claim.waiting, *claim.holders]))


def find_latest(deployments: Deployments) -> Deployment | None:
    """The last to take the plan. An approved proposal may be older than others that it made stale."""
    holders = map(deployments.get, reversed(deployments.claim().holders))
    found = chain(filter(None, holders), deployments.newest_first())
    return next((record for record in found if record.operation != "exec"), None)


def list_rejected(deployments: Deployments) -> Iterator[Deployment]:
    """The deployments that were rejected since the plan's newest revision last went to Heat."""
    for record in deployments.newest_first(but_for=deployments.claim().waiting):
        if record.operation == "deploy" and record.state == "rejected":
            yield record
        elif record.operation == "deploy" and record.reached_heat and record.of_newest:
            return


def reconcile_and_store(
    call: Call, deployments: Deployments, stack: Stack | None, stored: Iterable[Deployment]
) -> list[Deployment]:
    """Bring records up to date that were read under the plan's lock, and store them if there is room."""
    found = []
    for record in stored:
        found.append(reconcile(call, record, stack))
        if found[-1] != record:
            write_if_room(lambda: deployments.put(found[-1]))
    return found


def read(context: PlanContext, stack: Stack | None, ids: list[str]) -> list[Deployment]:
    """The same for a reader, who takes the lock only when there is something to store.

    A reader stores no verdict on another engine's work, which may only be asleep.
    """
    call, deployments = context.call, context.deployments
    stored = deployments.get_all(ids)
    found = {record.id: reconcile(call, record, stack) for record in stored}
    if own := [
        record.id for record in stored if found[record.id] != record and not is_elsewhere(call, record)
    ]:
        with context.lock():
            again = (record for record in deployments.get_all(own) if not is_elsewhere(call, record))
            found |= {
                record.id: record
                for record in reconcile_and_store(call, deployments, context.find_stack(), again)
            }
    return list(found.values())


def reconcile(call: Call, record: Deployment, stack: Stack | None) -> Deployment:
    """The record with what has happened since its last task wrote it."""
    if record.outcome:
        return note_stack(record, stack) if record.left_heat_working else record
    state = get_execution_state(call, record)
    if state in _LIVE:
        if record.state == "awaiting_approval" and record.stack_before != (stack and stack.version):
            return record.finished("STALE", "The stack changed after the preview. Preview and deploy again.")
        return record
    if record.execution is None and not record.sent_at and now() < record.deadline:
        # The caller runs the actions one by one, outside any workflow.
        return record
    record = note_stack(record, stack)
    if state == "CANCELLED" and record.operation == "undeploy" and record.sent_at:
        # Heat cannot stop a deletion, so the stack decides.
        return _judge_by_stack(record, stack, steps_known=False)
    if state == "CANCELLED":
        return record.finished("CANCELLED", "The execution was cancelled in Mistral.")
    if state == "ERROR":
        error = call.cloud.mistral.failure(str(record.working_execution))
        outcome: Outcome = "CANCELLED" if error.get("code") == Stopped.__name__ else "FAILED"
        return record.finished(outcome, error.get("message") or "The execution failed.")
    if record.operation == "exec":
        ran = state == "SUCCESS" and record.approved_by
        return (
            record.finished("SUCCESS", "It ran.")
            if ran
            else record.finished("FAILED", "Its outcome is not known.")
        )
    return _judge_by_stack(record, stack, steps_known=state == "SUCCESS")


def note_stack(record: Deployment, stack: Stack | None) -> Deployment:
    """Note what became of the stack, as long as the stack's last operation is this record's."""
    if record.operation == "undeploy" and record.sent_at:
        same = stack is not None and record.stack_id in (None, stack.id)
        return record.changed(stack_status=stack.status if stack and same else "DELETE_COMPLETE")
    if stack and stack.deployment_id == record.id and stack.action in ("CREATE", "UPDATE", "ROLLBACK"):
        changed_at = record.stack_changed_at or stack.changed_at
        return record.changed(stack_id=stack.id, stack_status=stack.status, stack_changed_at=changed_at)
    return record.changed(stack_status=None) if record.left_heat_working else record


def _judge_by_stack(record: Deployment, stack: Stack | None, steps_known: bool) -> Deployment:
    """Nobody waited for Heat, so only the stack knows the outcome."""
    status = record.stack_status
    if status is None and stack and stack.deployment_id == record.id and stack.action != "DELETE":
        # It was checked or suspended since.
        status = stack.status
    if status is None:
        told = "The stack was changed or deleted before the outcome was seen."
        return record.finished("FAILED", told if record.reached_heat else "It ended before Heat was called.")
    if status.endswith("_IN_PROGRESS"):
        late = now() > record.deadline + GRACE
        return (
            record.finished("FAILED", f"The stack is still {status} after the timeout.") if late else record
        )
    if record.configures and not steps_known:
        return record.finished("FAILED", f"The stack is {status}, but the steps did not finish.")
    complete = status.endswith("_COMPLETE") and status != "ROLLBACK_COMPLETE"
    succeeded = complete and (status == "DELETE_COMPLETE") == (record.operation == "undeploy")
    return record.finished("SUCCESS" if succeeded else "FAILED", f"The stack is {status}.")


def was_stopped(call: Call, record: Deployment) -> bool:
    """Whether its execution was cancelled or failed, which the record may not say yet."""
    return get_execution_state(call, record) in ("CANCELLED", "ERROR")
