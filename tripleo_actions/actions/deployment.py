"""Deploying a plan through Heat, and looking at the result."""

import dataclasses
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput
from overcloud_pack.framework.action import Call, action, internal
from overcloud_pack.framework.inputs import InputGroup, Verbatim
from tripleo_actions import sources
from tripleo_actions.inputs import (
    DEFAULT_PLAN,
    ChosenRevision,
    DeploymentId,
    Edit,
    ExpectedRevision,
    Minutes,
    Names,
    PlanName,
)
from tripleo_actions.operations.deploying import (
    adoption,
    decisions,
    deletions,
    deployment,
    last_good,
    previews,
    records,
    status,
    undeployment,
    waiting,
)
from tripleo_actions.operations.deploying.orders import Order
from tripleo_actions.operations.editing.arranging import Intake
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.queries import describing, drift
from tripleo_actions.operations.steps import agents, log
from tripleo_actions.store.records.runs import Choices
from tripleo_actions.store.records.servers import ServerRecords

_UNSUPPORTED = "Accepted for TripleO's clients. It must be false: the pack does not run Ansible."
_IGNORED = "Accepted for TripleO's clients, and not used."

Begun = Annotated[
    str | None, Field(description="The id of the record that an earlier task of this deployment began.")
]
ToReplace = Annotated[
    list[str] | None,
    Field(max_length=1000, description="Resources or members to replace, by their paths in a preview."),
]
Chosen = Annotated[
    str | None, Field(description="The id of a deployment's record. Needed only if several are waiting.")
]
Reason = Annotated[
    str | None, Verbatim, Field(max_length=1000, description="Why, for the deployment's record.")
]
LeaveOpen = Annotated[
    bool, Field(description="Leave the deployment's record for the caller's configuration steps to finish.")
]
AlsoPlan = Annotated[
    PlanName | None, Field(description="Another name for `plan`, as other workflows have it.")
]


@dataclass(frozen=True)
class Target(InputGroup):
    container: PlanName = DEFAULT_PLAN
    revision: ChosenRevision = None
    timeout: Minutes = 240
    skip_deploy_identifier: Annotated[
        bool, Field(description="Send an empty DeployIdentifier, so that unchanged resources are left alone.")
    ] = False
    allow_destroy: Annotated[
        bool,
        Field(
            description="Allow the losses: removing members, and deleting or replacing what may hold state."
        ),
    ] = False

    def order(self) -> Order:
        return Order(
            self.container, self.timeout, self.revision, self.skip_deploy_identifier, self.allow_destroy
        )


@dataclass(frozen=True)
class Unstored(InputGroup):
    """Files to preview as `update_deployment_plan` would take them in."""

    source_url: Annotated[
        str | None,
        Field(description="Preview the plan with these files laid over it, and do not store them."),
    ] = None
    remove_missing: Annotated[
        bool, Field(description="Leave out the files that the source does not have.")
    ] = False
    keep_settings: Annotated[
        bool,
        Field(
            description="Keep the parameters and environments that the source's plan-environment.yaml lacks."
        ),
    ] = True
    exact: Annotated[
        bool, Field(description="Preview the plan made equal to the source. Only secrets stay.")
    ] = False
    validate_stack: Annotated[
        bool, Field(description="Check the source's values and their names, as a push does.")
    ] = False
    expected_revision: Annotated[
        ExpectedRevision | None,
        Field(description="Fail unless the plan is still at this revision or revision_id."),
    ] = None
    reason: Annotated[
        str | None,
        Verbatim,
        Field(max_length=1000, description="Why, for the revision that deploying the preview stores."),
    ] = None


@dataclass(frozen=True)
class StepChoices(InputGroup):
    skip_servers: Annotated[
        Names | None, Field(description="Servers to pass over, such as dead ones. Their steps stay due.")
    ] = None
    run_again: Annotated[Names | None, Field(description="Steps to run even where they are done.")] = None
    assume_done: Annotated[
        Names | None, Field(description="Steps with `once` that have run for their present value.")
    ] = None


@internal
@action
def begin(
    call: Call,
    target: Target,
    steps: StepChoices,
    wait: Annotated[bool, Field(description="With false, return as soon as Heat accepts.")] = True,
    approval: Annotated[
        bool, Field(description="Pause after the preview, until someone approves the deployment.")
    ] = False,
    run_validations: Annotated[bool, Field(description=_UNSUPPORTED)] = False,
    config_download: Annotated[bool, Field(description=_UNSUPPORTED)] = False,
    ssh_network: Annotated[str | None, Field(description=_IGNORED)] = None,
    deployment_options: Annotated[dict[str, Any] | None, Field(description=_IGNORED)] = None,
    preview_id: Annotated[
        str | None, Field(description="Do what this preview showed, or fail with StalePreview.")
    ] = None,
    preview_unread: Annotated[
        bool, Field(description="Nobody has read the preview, so refuse what a deployment without one would.")
    ] = False,
    configures: Annotated[bool, Field(description="Configuration steps will follow the stack.")] = False,
    run_steps: Annotated[
        bool, Field(description="Run the plan's steps after the stack, if it has any and `wait` is true.")
    ] = True,
    leave_open: LeaveOpen = False,
    deployment_id: Begun = None,
    replace: ToReplace = None,
    rollback_on_failure: Annotated[
        bool, Field(description="If it fails, roll the plan back to the last good revision, and deploy that.")
    ] = False,
    with_passwords: Annotated[
        bool, Field(description="Deploy an older revision although its secrets were replaced since.")
    ] = False,
) -> dict[str, Any]:
    """Claim the plan with the deployment's record, fix the revision, and parse what workflows branch on."""
    if run_validations or config_download:
        raise InvalidInput(
            "run_validations and config_download need TripleO's Ansible, which the pack does not run."
        )
    order = dataclasses.replace(
        target.order(),
        approval=approval,
        preview_id=preview_id,
        replace=tuple(replace or ()),
        preview_unread=preview_unread,
        with_passwords=with_passwords,
        configures=configures,
        run_steps=run_steps and wait and not leave_open,
        deployment_id=deployment_id,
    )
    choices = Choices(**{name: given for name, given in dataclasses.asdict(steps).items() if given})
    begun = deployment.begin(call, order, choices)
    # A permission that is for one preview's losses does not cover the way back.
    destroys = order.allow_destroy and not begun["is_proposal"] and (preview_unread or not preview_id)
    return {**begun, "wait": wait, "rollback": {"allow_destroy": destroys} if rollback_on_failure else None}


@internal
@action
def prepare_rollback(call: Call, container: PlanName, deployment_id: DeploymentId) -> dict[str, Any]:
    """After a failed deployment, take the plan back to the last good revision, and name the one to deploy."""
    return last_good.prepare_rollback(PlanContext(call, container), deployment_id)


@internal
@action
def report_rollback(
    call: Call,
    failure: Annotated[dict[str, Any], Field(description="The error of the deployment that failed.")],
    prepared: Annotated[str, Field(description="What became of the plan.")],
    outcome: Annotated[
        dict[str, Any] | None, Field(description="The status and message of the deployment that went back.")
    ] = None,
) -> None:
    """Fail, and say how far the rollback got."""
    raise last_good.describe_outcome(failure, prepared, outcome)


@action
def preview(
    call: Call,
    target: Target,
    unstored: Unstored,
    enforce: Annotated[
        bool, Field(description="Fail where the deployment would need allow_destroy.")
    ] = False,
    deployment_id: Begun = None,
    replace: ToReplace = None,
) -> results.Preview:
    """Store a preview: the plan's diff, Heat's changes, the losses, and the steps that would run."""
    order = dataclasses.replace(
        target.order(), expected_revision=unstored.expected_revision, replace=tuple(replace or ())
    )
    if deployment_id:
        found = deployment.review(call, order, deployment_id)
    elif unstored.source_url:
        if target.revision:
            raise InvalidInput("Give either source_url or revision, not both.")
        wanted = Intake(
            "Deploy a preview",
            partial(sources.fetch, unstored.source_url, call.cloud.swift),
            remove_missing=unstored.remove_missing,
            keep_settings=unstored.keep_settings,
            exact=unstored.exact,
            validate_stack=unstored.validate_stack,
        )
        found = previews.preview_source(
            call,
            order,
            Edit(target.container, expected_revision=unstored.expected_revision, reason=unstored.reason),
            wanted,
        )
    else:
        found = previews.preview_revision(call, order, enforce)
    return found


@internal
@action
def confirm_approval(call: Call, container: PlanName, deployment_id: DeploymentId) -> dict[str, Any]:
    """After the pause: record who approved, or fail if the deployment was rejected or went stale."""
    return decisions.confirm(PlanContext(call, container), deployment_id)


@action
def deploy(
    call: Call,
    target: Target,
    leave_open: LeaveOpen = False,
    deployment_id: Begun = None,
) -> dict[str, Any]:
    """Have Heat create or update the stack from one revision. Does not wait."""
    record = deployment.deploy(
        call, dataclasses.replace(target.order(), configures=leave_open, deployment_id=deployment_id)
    )
    left = " Its steps are not run." if record.steps_pending and not record.configures else ""
    return {
        "message": f"Heat is deploying revision {record.revision} of plan {target.container}.{left}",
        "deployment_id": record.id,
        "revision": record.revision,
        "stack_status": record.stack_status,
        "warnings": record.warnings,
    }


@internal
@action
def begin_undeploy(
    call: Call,
    container: PlanName = DEFAULT_PLAN,
    timeout: Minutes = 240,
    can_wait: Annotated[bool, Field(description="The workflow pauses if the result has `approval`.")] = False,
    deployment_id: Begun = None,
) -> dict[str, Any]:
    """Claim the plan with the undeployment's record, unless its policy protects anything in the stack."""
    context = PlanContext(call, container)
    record = (
        records.require_going(context, deployment_id)
        if deployment_id
        else undeployment.begin(context, timeout, can_wait)
    )
    return {
        "deployment_id": record.id,
        "approval": record.state == "awaiting_approval",
        "retired_agents": agents.list_agents(call, container, record.revision),
    }


@action
def undeploy(
    call: Call, container: PlanName = DEFAULT_PLAN, timeout: Minutes = 240, deployment_id: Begun = None
) -> dict[str, Any]:
    """Have Heat delete the plan's stack. Does not wait."""
    record = undeployment.undeploy(PlanContext(call, container), timeout, deployment_id)
    return {"deployment_id": record.id, "retired_agents": ServerRecords(call.cloud.swift, container).agents()}


@internal
@action
def poll(
    call: Call,
    container: PlanName,
    deployment_id: DeploymentId,
    linger: Annotated[
        bool, Field(description="Give an operation that has just begun a moment to end.")
    ] = False,
) -> results.Progress:
    """Look at a deployment once. `done` says whether Heat has finished; a failed stack is an error."""
    return waiting.poll(PlanContext(call, container), deployment_id, linger)


@internal
@action
def finish(call: Call, container: PlanName, deployment_id: DeploymentId) -> None:
    """Record success and release the plan, once the agents of servers that went are removed."""
    waiting.finish(PlanContext(call, container), deployment_id)


@action
def approve(call: Call, container: PlanName, deployment_id: Chosen = None) -> results.Decision:
    """Approve the plan's waiting deployment, which goes on with your credentials."""
    return decisions.approve(PlanContext(call, container), deployment_id)


@action
def reject(
    call: Call, container: PlanName, deployment_id: Chosen = None, reason: Reason = None
) -> results.Decision:
    """Reject the plan's waiting deployment."""
    return decisions.reject(PlanContext(call, container), deployment_id, reason)


@action
def cancel(
    call: Call,
    container: PlanName,
    deployment_id: Chosen = None,
    rollback: Annotated[
        bool, Field(description="Have Heat undo the update so far, if it is updating the stack.")
    ] = False,
    reason: Reason = None,
) -> results.Decision:
    """Cancel the plan's deployment in Mistral and in Heat. Does not wait for Heat."""
    return decisions.cancel(PlanContext(call, container), deployment_id, rollback, reason)


@internal
@action
def poll_cancel(
    call: Call, container: PlanName, deployment_id: DeploymentId, timeout: Minutes = 240
) -> dict[str, Any]:
    """Look at a cancelled deployment once. `done` says whether Heat has stopped or rolled back."""
    return decisions.poll_cancel(PlanContext(call, container), deployment_id, timeout)


@action
def adopt_stack(
    call: Call,
    container: PlanName,
    dry_run: Annotated[
        bool, Field(description="Check the stack and return the plan's diff, but store nothing.")
    ] = False,
    reason: Annotated[
        str | None, Verbatim, Field(max_length=1000, description="Why, for the plan's history.")
    ] = None,
) -> results.Copied:
    """Make a plan from the template, files, environment and values of the live stack of its name."""
    return adoption.adopt(call, Edit(container, dry_run, reason=reason))


@action
def get_status(
    call: Call,
    plan: PlanName = DEFAULT_PLAN,
    container: AlsoPlan = None,
    limit: Annotated[int, Field(ge=1, le=1000, description="How many records to list.")] = 10,
) -> results.Status:
    """The deployment's state, the revision that the stack runs, waiting approvals and the latest records."""
    return status.describe_status(PlanContext(call, _choose_plan_name(plan, container)), limit)


@action
def get_failures(call: Call, plan: PlanName = DEFAULT_PLAN, container: AlsoPlan = None) -> results.Failures:
    """Each failed resource of the stack, nested ones too, with Heat's reason."""
    return status.list_failures(PlanContext(call, _choose_plan_name(plan, container)))


@action
def detect_drift(
    call: Call,
    container: PlanName,
    enforce: Annotated[
        bool, Field(description="Fail if the stack has drifted. Undeployed changes never fail.")
    ] = False,
) -> results.Drift:
    """Find undeployed changes, and a stack that changed, failed or vanished outside the pack."""
    return drift.detect(PlanContext(call, container), enforce)


def _choose_plan_name(plan: str, container: str | None) -> str:
    if container and plan not in (DEFAULT_PLAN, container):
        raise InvalidInput("`plan` and `container` name different plans. Give one of them.")
    return container or plan


@action
def get_outputs(call: Call, container: PlanName) -> results.Outputs:
    """The outputs of the plan's stack. Secrets are masked."""
    return describing.read_outputs(PlanContext(call, container))


@internal
@action
def get_preview(
    call: Call, container: PlanName, preview_id: Annotated[str, Field(description="A preview's id.")]
) -> results.StoredPreview:
    """A stored preview as it was shown, and whether it can still be deployed."""
    return previews.reopen(PlanContext(call, container), preview_id)


@action
def preview_undeploy(call: Call, container: PlanName) -> results.Deletions:
    """What undeploying would delete, and what `deletion_policy: Retain` would keep."""
    return deletions.preview(PlanContext(call, container))


@action
def get_log(
    call: Call,
    container: PlanName,
    deployment_id: Annotated[
        str | None, Field(description="A deployment's id. Defaults to the newest.")
    ] = None,
    server: Annotated[str | None, Field(description="Show only this server's steps.")] = None,
    with_output: Annotated[
        bool, Field(description="Also give the output of steps that did not fail.")
    ] = True,
) -> results.Log:
    """Each step on each server with its state, time and output, and Heat's events."""
    return log.read_log(PlanContext(call, container), deployment_id, server, with_output)
