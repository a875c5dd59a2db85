"""A proposal outlives its execution: an approver who cannot reach that one starts another in its place."""

import json
import uuid

from overcloud_pack import private_inputs
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import StalePreview
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.store.records.deployments import Deployment, Proposal

_COMMAND = "tripleo.configuration.v1.run_on_servers"
# Any member can write a record, so an approver starts no other workflow with their login.
_WORKFLOWS = (
    *(f"tripleo.deployment.v1.{name}" for name in ("deploy_plan", "deploy_and_configure", "undeploy_plan")),
    _COMMAND,
)
_UPLOAD_SECONDS = 24 * 3600


def describe_proposal(call: Call) -> Proposal | None:
    """None in a workflow of the user's own, which only its own engine can go on with."""
    workflow, inputs = call.cloud.mistral.describe(str(call.workflow_execution_id))
    if workflow not in _WORKFLOWS:
        return None
    for name, value in private_inputs.may_hold_secrets(inputs).items():
        place = private_inputs.CONTAINER, private_inputs.make_object_name()
        inputs[name] = call.cloud.swift.put_temporary(*place, json.dumps(value).encode(), _UPLOAD_SECONDS)
    return Proposal(workflow=workflow, inputs=inputs)


def take_over(call: Call, record: Deployment) -> Deployment:
    """The record, as that of an execution which `start` then starts on this engine."""
    if record.proposal is None or record.proposal.workflow not in _WORKFLOWS:
        raise StalePreview(
            "Only the engine that it was proposed on can go on with it. Propose it again here."
        )
    execution_id = str(uuid.UUID(call.task_key, version=4))
    return record.changed(
        engine=call.cloud.mistral.engine_id,
        execution=execution_id,
        workflow_execution=execution_id,
        proposed_in=record.workflow_execution,
        approved_in=call.credentials.execution_id,
    )


def start(context: PlanContext, record: Deployment, proposal: Proposal) -> None:
    # A command finds its record by its execution.
    own = {} if proposal.workflow == _COMMAND else {"deployment_id": record.id}
    inputs = {**proposal.inputs, "container": context.name, **own}
    context.call.cloud.mistral.start(str(record.execution), proposal.workflow, inputs)
