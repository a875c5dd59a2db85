"""One deployment at a time holds a plan. Call these under the plan's lock.

The claim names the records that may be at work, and a record holds the plan while `records.is_live`.
"""

from itertools import takewhile

from overcloud_pack.errors import Busy
from tripleo_actions.errors import DeploymentInProgress
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.deploying import ownership, records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.store.records.deployments import Claim, Deployment

_DOING = {
    "deploy": "deploying",
    "undeploy": "undeploying",
    "delete": "deleting",
    "adopt": "adopting",
    "exec": "running a command on",
}


def refuse_if_held(context: PlanContext, own_id: str | None = None) -> list[Deployment]:
    """Raise while another execution deploys, undeploys or deletes the plan. Returns the claim's holders.

    A deployment that awaits approval holds nothing, and nor does one whose execution has ended.
    """
    deployments = context.deployments
    holders = deployments.get_all(deployments.claim(deployments.entrant()).holders)
    _refuse_others(context, holders, own_id)
    return holders


def take(context: PlanContext, record: Deployment, stack: Stack | None) -> None:
    """Store the record as the plan's holder.

    The lock may be lost, so this is fenced as a revision is: name yourself the entrant, read the claim,
    write it, and go on only if you are still the entrant. Of two that overlap, at most one does.
    """
    if stack is None:
        ownership.require_same_region(context)
    deployments = context.deployments
    entrant_before = deployments.entrant()
    deployments.enter(record.id)
    claim = deployments.claim(entrant_before)
    # A proposal changes nothing, so it need not read the others, of which there may be many.
    unread = claim.waiting if record.approval != "none" and not record.approved_by else []
    stored = deployments.get_all(name for name in (*claim.waiting, *claim.holders) if name not in unread)
    _refuse_others(context, stored, record.id)
    others = records.reconcile_and_store(
        context.call, deployments, stack, (other for other in stored if other.id != record.id)
    )
    waiting = [other.id for other in others if other.state == "awaiting_approval"]
    last_attempt = [other for other in others if other.was_cleared][-1:]
    holders = [other.id for other in others if other in last_attempt or _is_open(other)]
    newest = min(record.id, claim.newest or record.id)
    earlier = deployments.get(record.id) if record.approved_by else None
    context.call.keep_alive(record.working_execution)
    deployments.put_claim(Claim(newest=newest, holders=[*holders, record.id], waiting=[*unread, *waiting]))
    deployments.put(record)
    if deployments.entrant() != record.id:
        if earlier:
            deployments.put(earlier)
        else:
            deployments.remove(record.id)
        raise Busy(f"Another execution claimed plan {context.name} at the same moment.")


def _is_open(record: Deployment) -> bool:
    return (record.outcome is None and record.state != "awaiting_approval") or record.left_heat_working


def _refuse_others(context: PlanContext, stored: list[Deployment], own_id: str | None) -> None:
    for record in stored:
        own = record.id == own_id or record.workflow_execution == context.call.workflow_execution_id
        if not own and record.state != "awaiting_approval" and records.is_live(context.call, record):
            raise DeploymentInProgress(
                f"{record.user} is {_DOING[record.operation]} plan {context.name}, in execution "
                f"{record.execution}. Wait for it to end, or run cancel_deployment."
            )


def list_needed_records(context: PlanContext) -> list[Deployment]:
    """Those that say what the stack may be running, what is under way, and what was rejected."""
    deployments, stack = context.deployments, context.find_stack()
    needed = [
        deployments.get(stack.deployment_id if stack else None),
        records.find_running(deployments, stack),
    ]
    for stored in deployments.newest_first(records.RECENT):
        record = records.reconcile(context.call, stored, stack)
        if record.outcome == "SUCCESS" or (record.sent_at and stack is None):
            needed.append(record)
            if record.is_good or record.operation != "deploy" or stack is None:
                break
    current = (records.reconcile(context.call, record, stack) for record in records.list_current(deployments))
    needed += [record for record in current if record.outcome is None or record.was_cleared]
    return [*filter(None, needed), *records.list_rejected(deployments)]


def list_needed_revisions(context: PlanContext) -> set[int]:
    """Those of the needed records, and those that previews still wait on."""
    revisions = {record.revision for record in list_needed_records(context)} | _list_previewed_revisions(
        context
    )
    return {revision for revision in revisions if revision}


def _list_previewed_revisions(context: PlanContext) -> set[int | None]:
    """A preview goes stale with the plan's next revision, so only the newest ones can still be used."""
    previews = context.previews.newest_first()
    newest = next(previews, None)
    if newest is None:
        return set()
    of_same_head = [newest, *takewhile(lambda preview: preview.head == newest.head, previews)]
    return {preview.revision for preview in of_same_head if not preview.used_by}
