"""Several plans that use each other, previewed and deployed as one."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput
from overcloud_pack.framework.action import Call, action, internal
from overcloud_pack.framework.inputs import InputGroup, Verbatim
from tripleo_actions import sources
from tripleo_actions.inputs import Minutes, Names, PlanName
from tripleo_actions.operations.deploying import dependants
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.queries import listing
from tripleo_actions.operations.systems import previewing
from tripleo_actions.operations.systems.running import System
from tripleo_actions.plan.system_file import MOST_PLANS
from tripleo_actions.store.records.systems import Operation, SystemStore

_BUNDLE = "A tarball with a tarball for each plan, named PLAN.tar.gz, as `overcloud-pack system` makes it."
SystemName = Annotated[PlanName, Field(description="The system's name and its stage, as NAME-STAGE.")]
PreviewId = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$", description="The id of a system's preview.")]
Purpose = Annotated[Operation, Field(description="Whether it is to deploy or to undeploy the plans.")]


@dataclass(frozen=True)
class Previewed(InputGroup):
    system: SystemName
    preview_id: PreviewId

    def open(self, call: Call) -> System:
        return System(call, self.system, self.preview_id)


@action
def preview(
    call: Call,
    system: SystemName,
    source_url: Annotated[str, Field(min_length=1, description=_BUNDLE)],
    operation: Purpose = "deploy",
) -> results.SystemPreview:
    """Preview every plan of a stage in order, and follow each change to the plans that it would reach."""
    return previewing.preview(call, system, sources.fetch(source_url, call.cloud.swift), operation)


@action
def get_status(
    call: Call,
    system: SystemName,
    plans: Annotated[
        Names | None,
        Field(max_length=MOST_PLANS, description="Its plans. Defaults to all that it has deployed."),
    ] = None,
) -> results.SystemStatus:
    """Where each plan of a stage stands, and whether the stage waits for an approval."""
    stage = SystemStore(call.cloud.swift, system).read_stage()
    names = plans or stage.plans
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda name: listing.summarize_by_name(call, name), names))
    current = sum(row["state"] == "DEPLOY_SUCCESS" and not row["undeployed_changes"] for row in rows)
    return {
        "message": f"{current} of {len(rows)} plans of system {system} are deployed as they are stored.",
        "plans": rows,
        "left": previewing.list_left(call, system, names),
        "awaiting_approval": stage.proposal,
    }


@action
def list_uses(call: Call, container: PlanName) -> results.Uses:
    """Every input among the plans that are joined to this one, directly or through others."""
    uses = dependants.list_joined_uses(PlanContext(call, container))
    found = [{**use.to_dict(), "source": use.reference.plan} for use in uses]
    return {"message": f"Inputs in the system of plan {container}: {len(found)}.", "uses": found}


@action
def reject(call: Call, previewed: Previewed) -> results.Outcome:
    """Reject the system's waiting proposal."""
    return previewed.open(call).reject()


@internal
@action
def get_preview(call: Call, previewed: Previewed) -> results.SystemPreview:
    """A stored preview, as it was shown."""
    return previewed.open(call).read_preview()


@internal
@action
def get_progress(call: Call, previewed: Previewed) -> results.SystemRun:
    """How far a preview has been carried out."""
    return previewed.open(call).describe()


@internal
@action
def begin(
    call: Call,
    system: SystemName,
    operation: Purpose,
    source_url: Annotated[str | None, Field(description=f"{_BUNDLE} It is previewed first.")] = None,
    preview_id: Annotated[PreviewId | None, Field(description="Do what this preview showed.")] = None,
    allow_destroy: Annotated[bool, Field(description="Allow the losses that the preview shows.")] = False,
    approval: Annotated[bool, Field(description="Only propose it, even if no policy asks for that.")] = False,
    approve: Annotated[
        bool, Field(description="Approve the proposal of this preview_id, and go on.")
    ] = False,
    preview_unread: Annotated[
        bool, Field(description="Nobody has read the preview, so refuse what a deployment without one would.")
    ] = False,
) -> dict[str, Any]:
    """Refuse, propose or start the work, and name the plans whose turn comes first."""
    if bool(source_url) == bool(preview_id) or (approve and not preview_id):
        raise InvalidInput("Give either source_url or preview_id. An approval takes the preview_id.")
    opened = System(call, system, preview_id or call.task_key)
    if source_url and not SystemStore(call.cloud.swift, system).has_run(call.task_key):
        previewing.preview(call, system, sources.fetch(source_url, call.cloud.swift), operation)
    is_read = bool(preview_id) and not preview_unread
    turns = (
        opened.approve(operation) if approve else opened.begin(operation, allow_destroy, approval, is_read)
    )
    return {"preview_id": preview_id or call.task_key, "turns": turns}


@internal
@action
def prepare(call: Call, previewed: Previewed, container: PlanName, timeout: Minutes = 240) -> dict[str, Any]:
    """Preview one plan again with its real inputs, and claim it unless it would lose more than was shown."""
    return previewed.open(call).prepare(container, timeout)


@internal
@action
def finish(
    call: Call,
    previewed: Previewed,
    container: PlanName,
    deployment_id: Annotated[str | None, Field(description="The plan's record, if it had work.")] = None,
    failure: Annotated[str | None, Verbatim, Field(description="Why it failed, if it did.")] = None,
) -> dict[str, Any]:
    """Note one plan's outcome, and name the plans whose turn it now is."""
    return {"turns": previewed.open(call).finish(container, deployment_id, failure)}


@internal
@action
def sum_up(call: Call, previewed: Previewed) -> results.SystemRun:
    """Fail, naming each failure, unless every plan is done or the whole waits for approval."""
    return previewed.open(call).sum_up()
