"""The end of a deployment that ran steps."""

from typing import Any

from overcloud_pack.framework.action import Call
from tripleo_actions.operations import reading
from tripleo_actions.operations.deploying import agents, records
from tripleo_actions.operations.deploying.steps.inputs import StepInputs
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.deployments import Deployments


def finish(call: Call, container: str, deployment_id: str, failure: str | None) -> dict[str, Any]:
    """Record the outcome, and return each step's results by server."""
    record = Deployments(call.cloud.swift, container).require(deployment_id)
    plan = reading.rendered(call, container, record.revision)[0]
    census, secrets = agents.Census(call, plan), Secrets(plan)
    steps = [part for stage in census.steps.stages() for part in stage.parts]
    roster = census.store.roster()
    inputs = StepInputs(census, roster.in_order(), roster)
    results = {step.name: inputs.results(step) for step in steps}
    done = f"Revision {record.revision} of plan {container} is deployed and configured."
    records.finish(call, container, deployment_id, failure, done)
    return {"message": failure or done, "results": secrets.redact(results)}
