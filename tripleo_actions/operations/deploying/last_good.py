"""Going back to the last revision that was deployed with all its steps."""

from contextlib import suppress
from typing import Any

from overcloud_pack.errors import NotFound, PackError
from tripleo_actions.errors import DeploymentFailed, DeploymentRolledBack, StaleRevision
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.editing import revisions
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps.phases import LEAVING
from tripleo_actions.store.records.deployments import Deployment
from tripleo_actions.store.records.runs import RunStore


def find_last_good(context: PlanContext) -> int:
    open_plans(context.call).require(context.name)
    stack = context.find_stack()
    for stored in context.deployments.newest_first():
        record = records.reconcile(context.call, stored, stack)
        if record.is_good and record.revision:
            return record.revision
    raise NotFound(f"No deployment of plan {context.name} has succeeded, so there is nothing to go back to.")


def prepare_rollback(context: PlanContext, deployment_id: str) -> dict[str, Any]:
    """The `revision` to deploy after this failure, or None with the reason."""
    failed, swift = context.deployments.require(deployment_id), context.call.cloud.swift
    if not (failed.sent_at or RunStore(swift, context.name, f"{deployment_id}/{LEAVING}").index()):
        return {"revision": None, "message": "The stack and its servers were not changed."}
    try:
        return _go_back(context, failed)
    except PackError as error:
        if error.retryable:
            raise
        return {"revision": None, "message": error.message}


def _go_back(context: PlanContext, failed: Deployment) -> dict[str, Any]:
    good, checkout = find_last_good(context), context.read()
    if checkout.at(good).content_digest() == checkout.at(failed.revision).content_digest():
        return {"revision": None, "message": f"Revision {good}, which last succeeded, has the same files."}
    # Otherwise the next deployment would bring the failed revision back. Someone's newer work stays.
    with suppress(StaleRevision):
        reason = f"Roll back to revision {good}, since revision {failed.revision} failed to deploy"
        edit = Edit(context.name, reason=reason, expected_revision=failed.revision)
        made = revisions.rollback(context.call, edit, good, with_passwords=False)["revision"]
        return {"revision": made, "message": f"The plan is back at revision {good}, as revision {made}."}
    return {
        "revision": good,
        "message": f"The plan keeps its newer files, and revision {good} is the last good one.",
    }


def describe_outcome(failure: dict[str, Any], prepared: str, second: dict[str, Any] | None) -> PackError:
    """`second` is the output of the deployment that went back."""
    succeeded = second is not None and second.get("status") == "SUCCESS"
    if second is None:
        sequel = f"It was not rolled back. {prepared}"
    elif second.get("status") == "SUCCESS":
        sequel = f"It was rolled back. {prepared} {second['message']}"
    else:
        sequel = f"{prepared} Deploying that failed too: {second.get('message') or 'it was stopped.'}"
    details = {**(failure.get("details") or {}), "failure": failure["code"]}
    kind = DeploymentRolledBack if succeeded else DeploymentFailed
    return kind(f"{failure['message']}\n{sequel}", details=details)
