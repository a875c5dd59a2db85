"""What is said about an execution, in the shape that TripleO's clients read."""

import json
from collections.abc import Mapping
from typing import Any

from overcloud_pack.engine.records import Execution
from overcloud_pack.errors import InvalidInput
from overcloud_pack.framework.inputs import Input

_CREATE = "tripleo.plan_management.v1.create_deployment_plan"
_EXPORT = "tripleo.plan_management.v1.export_deployment_plan"
_DEPLOY = "tripleo.deployment.v1.deploy_plan"
_CONFIGURE = "tripleo.deployment.v1.deploy_and_configure"
_UNDEPLOY = "tripleo.deployment.v1.undeploy_plan"

_DEPLOYING = {"RUNNING": "DEPLOYING", "SUCCESS": "DEPLOY_SUCCESS", "FAILED": "DEPLOY_FAILED"}
_DEPLOYMENT_STATUS = {
    _CREATE: {"SUCCESS": "UNDEPLOYED", "FAILED": "UNDEPLOYED"},
    _DEPLOY: _DEPLOYING,
    _CONFIGURE: _DEPLOYING,
    _UNDEPLOY: {"RUNNING": "UNDEPLOYING", "SUCCESS": "UNDEPLOYED", "FAILED": "UNDEPLOY_FAILED"},
}

_BEFORE_HEAT = {
    "WORKFLOW_LAUNCHED": "Preparing the deployment.",
    "preview": "Waiting for approval. Resume the execution to go on.",
}
# By workflow, then by its event or the task that has succeeded. Only these workflows tell of progress:
# python-tripleoclient takes RUNNING from most others for a failure.
PROGRESS = {
    _DEPLOY: {**_BEFORE_HEAT, "wait_for_stack": "Heat is deploying the stack."},
    _CONFIGURE: {**_BEFORE_HEAT, "deploy": "The stack is complete. Configuring its servers."},
    _UNDEPLOY: {
        "WORKFLOW_LAUNCHED": "Preparing the deletion.",
        "wait_for_stack": "Heat is deleting the stack.",
    },
}

# A tempurl leads to a whole result, with the other withheld keys in it.
_WITHHELD = {"passwords", "outputs", "result", "results", "deployments", "tempurl"}
# The rest of an agent workflow's output is a script, its parameters or what it printed.
_TOLD_OF_AGENTS = {"status", "message", "error", "agent", "agents", "call_id", "ready"}
# These quote what a script printed, or the data of an expression.
_QUOTING_ERRORS = {"ExecutionFailed", "CallsFailed", "StepFailed", "InternalError"}
_LONGEST_MESSAGE = 4000


def describe_progress(execution: Execution, step: str) -> dict[str, Any]:
    return _make_standard_fields(execution, "RUNNING", PROGRESS[execution.workflow][step])


def describe_outcome(execution: Execution, succeeded: bool) -> dict[str, Any]:
    told = {key: value for key, value in execution.output.items() if _may_tell(execution.workflow, key)}
    if isinstance(error := told.get("error"), dict):
        told["error"] = _strip_quotations(error)
        told["message"] = told["error"]["message"]
    payload = (
        _make_standard_fields(execution, "SUCCESS" if succeeded else "FAILED", "The execution was stopped.")
        | told
    )
    if execution.workflow == _DEPLOY and str(told.get("stack_status")).endswith("_IN_PROGRESS"):
        payload["deployment_status"] = "DEPLOYING"
    return payload


def fit_payload(payload: Mapping[str, Any], most_bytes: int) -> dict[str, Any]:
    """Null the largest values until the payload fits, and name them under `omitted`."""
    if _measure_size(payload) <= most_bytes:
        return dict(payload)
    shortened = {**payload, "message": str(payload["message"])[:_LONGEST_MESSAGE], "omitted": []}
    for key in sorted(payload, key=lambda key: -_measure_size(shortened[key])):
        if _measure_size(shortened) > most_bytes:
            shortened[key] = None
            shortened["omitted"].append(key)
    return shortened


def _make_standard_fields(execution: Execution, status: str, message: str) -> dict[str, Any]:
    about_a_plan = execution.workflow.startswith("tripleo.")
    plan_name = (
        read_text_input(execution, "container") or read_text_input(execution, "plan")
        if about_a_plan
        else None
    )
    return {
        "status": status,
        "message": message,
        "execution_id": execution.id,
        "root_execution_id": execution.root_id,
        "plan_name": plan_name,
        "deployment_status": _DEPLOYMENT_STATUS.get(execution.workflow, {}).get(status),
    }


def _may_tell(workflow: str, key: str) -> bool:
    if workflow.startswith("murano."):
        return key in _TOLD_OF_AGENTS
    return key not in _WITHHELD or (workflow, key) == (_EXPORT, "tempurl")


def _strip_quotations(error: Mapping[str, Any]) -> dict[str, Any]:
    told = {key: value for key, value in error.items() if key != "details"}
    if error["code"] in _QUOTING_ERRORS:
        message = f"{error['code']}: the execution's output has the cause."
        told |= {"message": message, "summary": message, "problems": []}
    return told


def _measure_size(value: Any) -> int:
    return len(json.dumps(value))


def read_text_input(execution: Execution, name: str) -> str | None:
    """An input as the actions read it, or None if they would refuse it."""
    try:
        text: str | None = Input(name, str, None).parse(execution.input.get(name))
    except InvalidInput:
        return None
    return text
