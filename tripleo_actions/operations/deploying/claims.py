"""A deployment's record is the one claim on its plan. Call these under the plan's lock."""

from itertools import takewhile

from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DeploymentInProgress
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.operations.deploying import records
from tripleo_actions.store.deployments import Deployment, Deployments
from tripleo_actions.store.previews import Previews

_DOING = {"deploy": "deploying", "undeploy": "undeploying", "delete": "deleting", "adopt": "adopting"}


def refuse_if_held(call: Call, container: str, own_id: str | None = None) -> list[Deployment]:
    """Raise while another execution deploys, undeploys or deletes the plan. Returns the current records.

    A deployment that awaits approval holds nothing, and nor does one whose execution has ended.
    """
    current = list(records.current(Deployments(call.cloud.swift, container)))
    for record in current:
        own = record.id == own_id or record.workflow_execution == call.workflow_execution_id
        if not own and record.state != "awaiting_approval" and records.is_live(call, record):
            raise DeploymentInProgress(
                f"{record.user} is {_DOING[record.operation]} plan {container}, in execution "
                f"{record.execution}. Wait for it to end, or run cancel_deployment."
            )
    return current


def needed_revisions(call: Call, container: str) -> set[int]:
    """The revisions that the stack may be running, and those that approvals and previews still wait on."""
    deployments, stack = Deployments(call.cloud.swift, container), Stacks(call.cloud).find(container)
    needed = [deployments.get(stack.deployment_id if stack else None), records.running_on(deployments, stack)]
    for stored in deployments.newest_first(records.RECENT):
        record = records.settled(call, stored, stack)
        if record.outcome in (None, "SUCCESS"):
            needed.append(record)
        if record.outcome == "SUCCESS":
            break
    revisions = {record.revision for record in needed if record} | _previewed(call, container)
    return {revision for revision in revisions if revision}


def _previewed(call: Call, container: str) -> set[int | None]:
    """A preview goes stale with the plan's next revision, so only the newest ones can still be used."""
    previews = Previews(call.cloud.swift, container).newest_first()
    newest = next(previews, None)
    if newest is None:
        return set()
    of_same_head = [newest, *takewhile(lambda each: each.head == newest.head, previews)]
    return {each.revision for each in of_same_head if not each.used_by}
