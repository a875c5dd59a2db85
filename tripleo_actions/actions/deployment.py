"""Deploying a plan through Heat, and looking at the result."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.action import Call, action
from overcloud_pack.errors import InvalidInput
from overcloud_pack.inputs import InputGroup
from overcloud_pack.oversize import fitted
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.inputs import DEFAULT_PLAN, AgentName, ChosenRevision, DeploymentId, PlanName
from tripleo_actions.operations import agents, deployment, status
from tripleo_actions.operations.deployment import Order
from tripleo_actions.store.servers import ServerRecords

Minutes = Annotated[int, Field(ge=1, le=100_000, description="Minutes that Heat may take.")]
_UNSUPPORTED = "Accepted for TripleO's clients. It must be false: the pack does not run Ansible."
_IGNORED = "Accepted for TripleO's clients, and not used."


@dataclass(frozen=True)
class Target(InputGroup):
    container: PlanName = DEFAULT_PLAN
    revision: ChosenRevision = None
    timeout: Minutes = 240
    skip_deploy_identifier: Annotated[
        bool, Field(description="Send an empty DeployIdentifier, so that unchanged resources are left alone.")
    ] = False
    allow_destroy: Annotated[
        bool, Field(description="Allow removing a role or a network from the live stack, and scaling down.")
    ] = False

    def order(self) -> Order:
        return Order(
            self.container, self.timeout, self.revision, self.skip_deploy_identifier, self.allow_destroy
        )


@action
def begin(
    call: Call,
    target: Target,
    wait: Annotated[bool, Field(description="With false, return as soon as Heat accepts.")] = True,
    approval: Annotated[
        bool, Field(description="Pause after the preview, until someone resumes the execution.")
    ] = False,
    run_validations: Annotated[bool, Field(description=_UNSUPPORTED)] = False,
    config_download: Annotated[bool, Field(description=_UNSUPPORTED)] = False,
    ssh_network: Annotated[str | None, Field(description=_IGNORED)] = None,
    deployment_options: Annotated[dict[str, Any] | None, Field(description=_IGNORED)] = None,
) -> dict[str, Any]:
    """Fix and check the revision to deploy, name its agents, and parse what workflows branch on."""
    if run_validations or config_download:
        raise InvalidInput(
            "run_validations and config_download need TripleO's Ansible, which the pack does not run."
        )
    return {**deployment.begin(call, target.order()), "wait": wait, "approval": approval}


@action
def preview(
    call: Call,
    target: Target,
    enforce: Annotated[
        bool, Field(description="Fail where the deployment would need allow_destroy.")
    ] = False,
) -> dict[str, Any]:
    """The plan's diff against the deployed revision, and what Heat would add, update, replace or delete."""
    return fitted(call, status.preview(call, target.order(), enforce), ["resource_changes", "diff"])


@action
def deploy(
    call: Call,
    target: Target,
    user_data: Annotated[
        dict[AgentName, str] | None, Field(description="Each agent's user data, as a swift:// reference.")
    ] = None,
    leave_open: Annotated[
        bool,
        Field(description="Leave the deployment's record for the caller's configuration steps to finish."),
    ] = False,
) -> dict[str, Any]:
    """Have Heat create or update the stack from one revision. Does not wait."""
    agents.note_user_data(call, target.container, user_data or {})
    record = deployment.deploy(call, replace(target.order(), configures=leave_open))
    message = f"Heat is deploying revision {record.revision} of plan {target.container}."
    stack = Stacks(call.cloud).find(target.container)
    return {
        "message": message,
        "deployment_id": record.id,
        "revision": record.revision,
        "stack_status": stack and stack.status,
    }


@action
def undeploy(call: Call, container: PlanName = DEFAULT_PLAN, timeout: Minutes = 240) -> dict[str, Any]:
    """Have Heat delete the plan's stack. Does not wait."""
    record = deployment.undeploy(call, container, timeout)
    return {"deployment_id": record.id, "retired_agents": ServerRecords(call.cloud.swift, container).agents()}


@action
def poll(
    call: Call,
    container: PlanName,
    deployment_id: DeploymentId,
) -> dict[str, Any]:
    """Look at a deployment once. `done` says whether Heat has finished; a failed stack is an error."""
    return fitted(call, deployment.poll(call, container, deployment_id), ["outputs"])


@action
def get_status(call: Call, plan: PlanName = DEFAULT_PLAN) -> dict[str, Any]:
    """The deployment's state, the revision that the stack runs, and the latest deployment records."""
    return status.status(call, plan)


@action
def get_failures(call: Call, plan: PlanName = DEFAULT_PLAN) -> dict[str, Any]:
    """Each failed resource of the stack, nested ones too, with Heat's reason."""
    return fitted(call, status.failures(call, plan), ["failures", "resources"])


@action
def detect_drift(
    call: Call,
    container: PlanName,
    enforce: Annotated[
        bool, Field(description="Fail if the stack has drifted. Undeployed changes never fail.")
    ] = False,
) -> dict[str, Any]:
    """Find undeployed changes, and a stack that changed, failed or vanished outside the pack."""
    return fitted(call, status.drift(call, container, enforce), ["diff"])
