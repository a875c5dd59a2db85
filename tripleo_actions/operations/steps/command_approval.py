"""A command on a plan's servers can do all that a deployment can, so it needs the policy's approval too."""

import hashlib
import json
from typing import Any

from overcloud_pack.errors import LimitExceeded
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import StalePreview
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import claims, handover, policies, records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployment, Deployments

_LONGEST_SHOWN = 50_000


def propose_unless_allowed(call: Call, checkout: Checkout, shown: str, exact: Any) -> Deployment | None:
    """The record that awaits approval, or None if the command may run.

    `shown` is what an approver reads, without secrets. `exact` is all that the command is, as JSON values.
    """
    container = checkout.plan.name
    stack, deployments = Stacks(call.cloud).find(container), Deployments(call.cloud.swift, container)
    approval = policies.find_in_force(PlanContext(call, container), stack, checkout).approval
    if approval == "none":
        return None

    def digest(execution_id: str | None) -> str:
        return hashlib.sha256(json.dumps([execution_id, exact], sort_keys=True).encode()).hexdigest()

    with open_plans(call).lock(container):
        for record in claims.refuse_if_held(PlanContext(call, container)):
            own = record.operation == "exec" and record.workflow_execution == call.workflow_execution_id
            if own and record.state == "provisioning":
                if record.command_digest != digest(record.proposed_in or record.workflow_execution):
                    raise StalePreview(
                        "The script or its servers changed after it was proposed. Run it again."
                    )
                records.keep_alive(call, record)
                return None
        deployment_id = deployments.make_id_for(call.task_key)
        if proposed := deployments.get(deployment_id):
            return proposed
        if len(shown) > _LONGEST_SHOWN:
            raise LimitExceeded(f"A script that needs approval may have at most {_LONGEST_SHOWN} characters.")
        proposed = records.make_record(call, deployment_id, "exec", "awaiting_approval", 0).changed(
            approval=approval,
            stack_before=stack and stack.version,
            command=shown,
            command_digest=digest(call.workflow_execution_id),
            proposal=handover.describe_proposal(call),
        )
        claims.take(PlanContext(call, container), proposed, stack)
        return proposed
