"""Checks that do what workflows do, and look at the outcome."""

import uuid
from collections.abc import Iterator

from overcloud_pack.client.executions import FINAL_STATES, Execution
from overcloud_pack.doctor.findings import Finding
from overcloud_pack.doctor.installation import WORKFLOW_SECONDS, Installation


def try_workflows(installation: Installation) -> Iterator[Finding]:
    cure = "Read the engine's log. The pack's YAQL functions run there, and use Mistral's internals."
    listing = installation.run("tripleo.plan_management.v1.list_plans")
    if listing.output.get("status") != "SUCCESS":
        yield Finding(f"list_plans should succeed, but {_describe_outcome(listing)}", cure)
    missing = installation.run("tripleo.revisions.v1.history", container=f"doctor-{uuid.uuid4().hex}")
    if missing.state != "ERROR" or (missing.output.get("error") or {}).get("code") != "PlanNotFound":
        yield Finding(
            f"The history of a missing plan should be refused, but {_describe_outcome(missing)}", cure
        )


def _describe_outcome(execution: Execution) -> str:
    if execution.state not in FINAL_STATES:
        return f"it was still {execution.state} after {WORKFLOW_SECONDS} s."
    said = execution.output.get("message") or (execution.state_info or "").partition("\n")[0]
    return f"it ended as {execution.state}. {said}".strip()


def try_object_store(installation: Installation) -> Iterator[Finding]:
    for finding in installation.call("pack.doctor.try_store")["findings"]:
        yield Finding(**finding)
