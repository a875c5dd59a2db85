"""What a message may say, and how large it may be."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from overcloud_pack.client.install import list_shipped_workbooks
from overcloud_pack.engine import records
from overcloud_pack.errors import InternalError, NotFound, Problem
from overcloud_pack.messages import payloads
from tripleo_actions.errors import StepFailed

PLANS = "tripleo.plan_management.v1"
DEPLOYMENT = "tripleo.deployment.v1"
SECRET = "marker-secret"


def outcome(workflow, output, succeeded=True, **inputs):
    return payloads.describe_outcome(records.Execution("id", None, workflow, inputs, output), succeeded)


@pytest.mark.parametrize(
    ("workflow", "key"),
    [
        (f"{PLANS}.get_passwords", "passwords"),
        (f"{DEPLOYMENT}.deploy_plan", "outputs"),
        (f"{DEPLOYMENT}.deploy_and_configure", "results"),
        (f"{DEPLOYMENT}.deploy_and_configure", "tempurl"),
        (f"{DEPLOYMENT}.get_deployment_status", "deployments"),
        ("murano.agent.v1.prepare", "plan"),
        ("murano.agent.v1.call", "result"),
        ("murano.agent.v1.call_many", "outcomes"),
    ],
)
def test_keys_that_may_hold_secrets_are_withheld(workflow, key):
    payload = outcome(
        workflow, {"message": "Done.", key: SECRET}, plan=SECRET if "murano" in workflow else None
    )
    assert SECRET not in json.dumps(payload)
    assert payload["message"] == "Done."


def test_an_export_tells_its_url():
    payload = outcome(f"{PLANS}.export_deployment_plan", {"tempurl": "url"}, plan='"overcloud"')
    assert (payload["tempurl"], payload["plan_name"]) == ("url", "overcloud")


@pytest.mark.parametrize("kind", [StepFailed, InternalError])
def test_an_error_that_quotes_data_is_told_by_its_code(kind):
    error = kind(SECRET, [Problem(SECRET)], {"stderr": SECRET}).to_dict()
    output = {"message": SECRET, "error": error, "result": SECRET}
    payload = outcome(f"{DEPLOYMENT}.deploy_and_configure", output, succeeded=False)
    assert SECRET not in json.dumps(payload)
    assert (payload["error"]["code"], payload["deployment_status"]) == (kind.__name__, "DEPLOY_FAILED")


def test_other_errors_are_told_whole_even_with_a_bad_plan_name():
    error = NotFound("Gone", [Problem("here", "a.yaml", 3)]).to_dict()
    payload = outcome(f"{PLANS}.list_roles", {"error": error}, succeeded=False, container=["a"])
    assert (payload["error"], payload["message"], payload["plan_name"]) == (error, error["message"], None)


def test_a_deployment_that_did_not_wait_is_still_deploying():
    payload = outcome(f"{DEPLOYMENT}.deploy_plan", {"stack_status": "CREATE_IN_PROGRESS"})
    assert (payload["status"], payload["deployment_status"]) == ("SUCCESS", "DEPLOYING")


def test_progress_names_real_tasks():
    tasks = {
        f"{workbook.name}.{name}": workflow["tasks"].keys()
        for workbook in list_shipped_workbooks()
        for name, workflow in yaml.load(workbook.text, yaml.CSafeLoader)["workflows"].items()
    }
    for workflow, steps in payloads.PROGRESS.items():
        assert steps.keys() - {"WORKFLOW_LAUNCHED"} <= tasks[workflow]


@given(st.dictionaries(st.sampled_from(["message", "diff", "plans", "roles_data"]), st.integers(0, 30_000)))
def test_a_payload_always_fits_and_says_what_it_lost(lengths):
    payload = outcome(f"{PLANS}.list_plans", {key: "é" * length for key, length in lengths.items()})
    fitted = payloads.fit_payload(payload, 60_000)
    assert len(json.dumps(fitted)) <= 60_000
    assert (fitted["status"], fitted["execution_id"]) == ("SUCCESS", "id")
    lost = {key for key in payload if fitted[key] != payload[key]}
    assert lost - {"message"} == set(fitted.get("omitted", ())) - {"message"}
