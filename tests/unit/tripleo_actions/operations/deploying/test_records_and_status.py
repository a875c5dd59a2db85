"""Records that are whole however a deployment ends, and a status that is true."""

import pytest

from overcloud_pack.errors import InternalError, ServiceUnavailable, Stopped
from tests.support.deploying import CANCEL_DEPLOYMENT, DEPLOY_PLAN, UNDEPLOY_PLAN, Site, group_files
from tests.support.files import single_template
from tests.support.heat import http_error
from tests.support.swift import Intercepted


@pytest.mark.parametrize(("outcome", "state"), [("COMPLETE", "succeeded"), ("FAILED", "failed")])
def test_a_deployment_that_nobody_waited_for_gets_its_outcome(site, heat, outcome, state):
    heat.slow = True
    site.deploy(wait=False)
    assert (site.status()["state"], site.record()["state"]) == ("DEPLOYING", "in_heat")
    assert site.deploy().code == "DeploymentInProgress"
    heat.finish("lab", outcome)
    heat.slow = False
    # The next deployment is the first to see it.
    site.deploy()
    first = site.status()["deployments"][1]
    assert (first["state"], first["stack_status"], bool(first["finished_at"])) == (
        state,
        f"CREATE_{outcome}",
        True,
    )


def test_a_record_that_is_left_open_does_not_make_a_success_a_failure(site):
    site.deploy(leave_open=True)
    assert (site.status()["state"], site.record()["outcome"]) == ("DEPLOY_SUCCESS", "SUCCESS")


@pytest.mark.parametrize(
    ("message", "state"), [("The broker is down.", "failed"), (Stopped.MESSAGE, "cancelled")]
)
def test_a_record_takes_the_failure_of_any_task(site, message, state):
    deployment = site.start(DEPLOY_PLAN).run(2)
    deployment.mistral.failures[deployment.id] = (Stopped if message == Stopped.MESSAGE else InternalError)(
        message
    ).to_dict()
    deployment.mistral.put(deployment.id, "ERROR")
    assert (site.record()["state"], site.record()["message"]) == (state, message)


def test_after_a_cancel_in_mistral_the_record_follows_the_stack(live, heat):
    heat.slow = True
    deployment = live.start(DEPLOY_PLAN).run(4)
    deployment.mistral.put(deployment.id, "CANCELLED")
    assert (live.record()["state"], live.record()["stack_status"]) == ("cancelled", "UPDATE_IN_PROGRESS")
    heat.finish("lab")
    assert (live.record()["state"], live.record()["stack_status"]) == ("cancelled", "UPDATE_COMPLETE")


def test_a_task_that_was_under_way_when_mistral_cancelled_does_not_call_heat(site, heat):
    deployment = site.start(DEPLOY_PLAN).run(2)
    deployment.mistral.put(deployment.id, "CANCELLED")
    own = {
        "container": "lab",
        "deployment_id": site.project.swift.listing("lab.revisions", "deployments/")[0].name[12:],
    }
    assert deployment.project.fail("tripleo.deployment.deploy", **own)["code"] == "DeploymentCancelled"
    assert heat.calls == []


@pytest.mark.parametrize(
    ("rollback", "status", "revision"), [(False, "UPDATE_FAILED", 2), (True, "ROLLBACK_COMPLETE", 1)]
)
def test_cancelling_stops_heat_too(live, heat, rollback, status, revision):
    live.set(size=4)
    heat.slow = True
    deployment = live.start(DEPLOY_PLAN).run(4)
    heat.slow = False
    assert live.cancel(rollback=rollback, reason="Wrong plan").result["stack_status"] == status
    assert (deployment.state, live.status()["revision"]) == ("CANCELLED", revision)
    record = live.record()
    assert (record["state"], record["stack_status"], record["stopped_by"]) == ("cancelled", status, "demo")
    assert live.cancel().code == "NotFound"
    assert live.deploy().error is None


def test_heat_is_asked_for_one_rollback_however_often_the_task_runs(live, heat):
    heat.slow, asked = True, []
    heat.actions.cancel_update = asked.append
    live.start(DEPLOY_PLAN).run(4)
    for project in (live.project.using(task="same"), live.project.using(task="same"), live.project):
        project.run("tripleo.deployment.cancel", container="lab", rollback=True)
    assert len(asked) == 1


@pytest.mark.parametrize(
    ("tasks", "finished", "told", "status"),
    [
        (2, False, "had not begun", None),
        (4, False, "cannot roll back a stack's creation", "CREATE_FAILED"),
        (3, True, "had finished", "CREATE_COMPLETE"),
    ],
)
def test_a_cancel_stops_the_work_even_where_nothing_can_be_rolled_back(
    site, heat, tasks, finished, told, status
):
    heat.slow = not finished
    deployment = site.start(DEPLOY_PLAN).run(tasks)
    result = site.cancel(rollback=True).result
    assert (deployment.state, result["stack_status"], told in result["message"]) == (
        "CANCELLED",
        status,
        True,
    )


@pytest.mark.parametrize(("rollback", "status"), [(False, "UPDATE_FAILED"), (True, "ROLLBACK_COMPLETE")])
@pytest.mark.parametrize("fault", ["quota", "outage"])
def test_a_cancel_stops_heat_when_nothing_can_be_written(live, heat, fault, rollback, status):
    def refuse_writes(method, arguments, send):
        if method.startswith("put"):
            raise ServiceUnavailable("Swift is read-only.")
        return send()

    heat.slow = True
    deployment = live.start(DEPLOY_PLAN).run(4)
    heat.slow, canceller = False, live
    if fault == "quota":
        live.project.swift.put_container("lab.revisions", {"x-container-meta-quota-bytes": "1"})
    else:
        canceller = Site(live.project.using(swift=Intercepted(live.project.swift, refuse_writes)))
    assert (canceller.cancel(rollback=rollback).result["stack_status"], deployment.state) == (
        status,
        "CANCELLED",
    )
    assert (live.record()["state"], live.record()["stack_status"]) == ("cancelled", status)


def test_a_rollback_that_waits_says_for_what_and_sends_nobody_in_a_circle(live, heat):
    heat.slow, listed = True, heat.resources.list

    def with_a_busy_member(path, nested_depth=0):
        resources = listed(path, nested_depth)
        for resource in resources:
            if resource.resource_name in ("nodes", "1"):
                resource.resource_status = "UPDATE_IN_PROGRESS"
        return resources

    live.start(DEPLOY_PLAN).run(4)
    heat.resources.list = with_a_busy_member
    live.start(CANCEL_DEPLOYMENT, rollback=True).run(2)
    for message in (live.deploy().error["message"], live.cancel().error["message"], live.status()["message"]):
        assert "ROLLBACK_IN_PROGRESS, and waits for nodes/1. Heat lets" in message
        assert "cancel" not in message
    assert live.status()["can_cancel"] is False


def test_an_undeployment_can_be_cancelled_only_until_heat_begins(live, heat):
    early = live.start(UNDEPLOY_PLAN).run(1)
    assert (live.status()["can_cancel"], live.cancel().error, early.state) == (True, None, "CANCELLED")
    heat.slow = True
    late = live.start(UNDEPLOY_PLAN).run(2)
    assert (live.status()["can_cancel"], live.cancel().code, late.state) == (
        False,
        "DeploymentRefused",
        "RUNNING",
    )
    late.mistral.put(late.id, "CANCELLED")
    assert live.status()["state"] == "UNDEPLOYING"
    heat.finish("lab")
    assert (live.record()["state"], live.record()["stack_status"]) == ("succeeded", "DELETE_COMPLETE")


def test_a_deployment_that_failed_before_heat_is_no_success_until_another_succeeds(live):
    failed = live.start(DEPLOY_PLAN).run(2)
    failed.mistral.failures[failed.id] = {"message": "Step drain failed."}
    failed.mistral.put(failed.id, "ERROR")
    live.set(size=1)
    assert live.deploy().code == "DeploymentRefused"
    live.deploy(approval=True, allow_destroy=True)
    assert (live.status()["state"], "Step drain failed." in live.status()["message"]) == (
        "DEPLOY_FAILED",
        True,
    )
    assert live.deploy(allow_destroy=True).error is None
    assert live.status()["state"] == "DEPLOY_SUCCESS"


def test_steps_run_unless_they_are_declined_and_then_the_status_says_so(live):
    live.push({**group_files(), "configuration-steps.yaml": b"version: 1\nsteps: []\n"})
    for inputs, runs in [({}, True), ({"run_steps": "false"}, False), ({"leave_open": True}, False)]:
        assert live.run("begin", **inputs)["runs_steps"] is runs
    assert "steps were not run" in live.deploy().result["message"]
    assert live.status()["state"] == "UNCONFIGURED"


def test_a_stack_that_heat_has_lost_names_the_way_out(site, heat, clock):
    heat.slow = True
    deployment = site.start(DEPLOY_PLAN, timeout=1).run(4)
    clock.advance(minutes=2)
    assert "cancel_deployment" in deployment.run().error["message"]
    assert "cancel_deployment" in site.deploy().error["message"]
    assert (site.status()["state"], "cancel_deployment" in site.status()["message"]) == (
        "DEPLOY_FAILED",
        True,
    )
    heat.slow = False
    assert site.cancel().result["stack_status"] == "CREATE_FAILED"
    assert site.deploy().error is None


def test_an_output_that_does_not_resolve_is_told(site, heat):
    heat.outputs = [{"output_key": "address", "output_value": None, "output_error": "Incorrect index"}]
    result = site.deploy().result
    assert "outputs.address: Incorrect index" in result["message"]
    assert result["warnings"][0]["field"] == "outputs.address"


def test_a_check_is_no_drift_and_a_suspension_is_no_success(live, heat):
    heat.begin("lab", "CHECK")
    assert (live.status()["state"], live.run("detect_drift")["drifted"]) == ("DEPLOY_SUCCESS", False)
    heat.begin("lab", "SUSPEND")
    assert live.status()["state"] == "SUSPENDED"
    assert [finding["kind"] for finding in live.run("detect_drift")["findings"]] == ["stack_suspended"]
    assert "resume" in live.deploy().error["message"]
    heat.begin("lab", "RESUME")
    assert (live.status()["state"], live.run("detect_drift")["drifted"]) == ("DEPLOY_SUCCESS", False)


def test_drift_names_parameters_and_resources(live, heat):
    stack = heat.stack("lab")
    request = {**stack.request, "tags": ",".join(stack.tags)}
    request["environment"] = {**request["environment"], "parameters": {"length": "9", "size": "3"}}
    resources = {**request["template"]["resources"], "stray": {"type": "OS::Heat::None"}}
    request["template"] = {
        **request["template"],
        "resources": {k: v for k, v in resources.items() if k != "label"},
    }
    heat.stacks.update(f"lab/{stack.id}", **request)
    drift = live.run("detect_drift")
    assert drift["parameters"] == {"length": {"deployed": 8, "live": "9"}}
    assert {resource["path"]: resource["change"] for resource in drift["resources"]} == {
        "key": "changed",
        "stray": "added",
        "label": "removed",
    }
    assert "Parameters that differ: length" in live.fail("detect_drift", enforce=True)["message"]


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("MessageDeliveryFailure", "ServiceUnavailable"),
        ("DBConnectionError", "ServiceUnavailable"),
        ("ConnectFailure", "ServiceUnavailable"),
        ("InvalidTemplateAttribute", "StackRejected"),
    ],
)
def test_only_a_fault_of_the_template_is_final(site, heat, fault, code):
    def failing(**request):
        raise http_error(500, fault)

    working, heat.stacks.create = heat.stacks.create, failing
    repeated = site.project.using(task="deploying")
    repeated.cloud.mistral.running.add(repeated.execution)
    error = repeated.fail("tripleo.deployment.deploy", container="lab")
    assert (error["code"], error["retryable"]) == (code, code != "StackRejected")
    if error["retryable"]:
        heat.stacks.create = working
        for _ in range(2):
            repeated.run("tripleo.deployment.deploy", container="lab")
        assert (heat.calls, len(site.status()["deployments"])) == ([("CREATE", "lab")], 1)


def test_a_caller_may_run_the_actions_without_the_records_id(site):
    site.project.cloud.mistral.running.add(site.project.execution)
    site.run("begin")
    site.run("poll", deployment_id=site.run("deploy")["deployment_id"])
    site.run("poll", deployment_id=site.run("undeploy")["deployment_id"])
    assert [
        (deployment["operation"], deployment["state"]) for deployment in site.status()["deployments"]
    ] == [
        ("undeploy", "succeeded"),
        ("deploy", "succeeded"),
    ]


def test_status_and_failures_take_either_name_for_the_plan(live):
    for action in ("get_deployment_status", "get_deployment_failures"):
        assert live.run(action) == live.project.run(f"tripleo.deployment.{action}", plan="lab")
        assert live.fail(action, plan="other")["code"] == "InvalidInput"


@pytest.mark.parametrize("damage", ["record", "history"])
def test_a_damaged_plan_can_be_undeployed_and_deleted(live, heat, damage):
    swift = live.project.swift
    for entry in swift.listing("lab.revisions", "deployments/" if damage == "record" else ""):
        swift.put("lab.revisions", entry.name, b'{"form')
    assert (live.undeploy().error, heat.stack("lab")) == (None, None)
    live.run("tripleo.plan.delete")


@pytest.mark.parametrize(
    ("kind", "code"), [("OS::Heat::ScalingPolicy", "DeploymentRefused"), ("OS::Heat::None", None)]
)
def test_a_stack_that_scales_gets_no_trust_that_ends(site, heat, kind, code):
    site.push({"overcloud.yaml": single_template({"grow": {"type": kind}})["overcloud.yaml"]})
    assert Site(site.project.using(by_trust=True)).deploy().code == code
    assert bool(heat.calls) == (code is None)
