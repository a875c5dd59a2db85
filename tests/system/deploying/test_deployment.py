"""Deploying, previewing and undeploying on real Heat."""

import json

import pytest
import yaml

from tests.support.deploying import group_files
from tests.support.files import TRIPLEO_RULES
from tests.system.support.agents import wait_until
from tests.system.support.cloud import Cloud
from tests.system.support.plans import (
    DEPLOYMENT,
    PARAMETERS,
    PLANS,
    REVISIONS,
    PlanUnderTest,
    settled,
    single_template,
)

pytestmark = pytest.mark.slow

DEPLOY = f"{DEPLOYMENT}.deploy_plan"
DRIFT = f"{DEPLOYMENT}.detect_drift"


def word_plan(cloud, **resources):
    """A plan whose stack outputs its one parameter."""
    parameters = {"Word": {"type": "string", "default": "default"}}
    files = single_template(
        resources, parameters=parameters, outputs={"word": {"value": {"get_param": "Word"}}}
    )
    return PlanUnderTest(cloud).create(files, generate_passwords=False)


def slow(seconds):
    return {"type": "OS::Heat::TestResource", "properties": {"action_wait_secs": {"create": seconds}}}


def kinds(drift):
    return [finding["kind"] for finding in drift["findings"]]


def test_the_example_through_create_preview_update_and_undeploy(cloud):
    plan = PlanUnderTest(cloud).create()
    assert (plan.status()["state"], plan.status()["deployment_status"]) == ("UNDEPLOYED", {})
    first = plan.run(f"{DEPLOYMENT}.preview_plan")
    assert len(first["resource_changes"]["added"]) >= 5
    files = plan.listing()
    output = plan.deploy()
    assert (output["revision"], output["stack_status"]) == (1, "CREATE_COMPLETE")
    assert output["outputs"]["hostnames"]["Compute"] == [f"{plan.name}-compute-0"]
    assert plan.listing() == files
    assert plan.fail(f"{PLANS}.delete_deployment_plan")["code"] == "StackExists"
    assert plan.run(DRIFT)["drifted"] is False
    assert plan.run(f"{DEPLOYMENT}.preview_plan")["changed"] is False

    plan.set(ComputeCount=2, StorageMtu=1400, ControllerCount=0)
    plan.run(f"{PLANS}.update_networks", networks=[{"name": "Tenant", "ip_subnet": "10.9.0.0/24"}])
    assert kinds(plan.run(DRIFT)) == ["undeployed_changes"]
    preview = plan.run(f"{DEPLOYMENT}.preview_plan")
    assert (preview["deployed_revision"], preview["revision"]) == (1, 3)
    assert preview["diff"]["networks"] == {
        "added": ["Tenant"],
        "added_as": {"Tenant": {"ip_subnet": "10.9.0.0/24"}},
    }
    changes = {
        kind: {entry["resource"] for entry in listed} for kind, listed in preview["resource_changes"].items()
    }
    assert {"TenantNetwork", "Server"} <= changes["added"]
    assert "Server" in changes["deleted"]
    assert {"StorageNetwork", "Network"} <= changes["updated"] | changes["replaced"]
    assert all(loss["field"].endswith("/0") for loss in preview["destroys"]), preview["destroys"]
    assert preview["needs_allow_destroy"]
    assert "allow_destroy" in plan.fail(DEPLOY)["message"]
    output = plan.deploy(allow_destroy=True, preview_id=preview["preview_id"])
    assert (output["stack_status"], len(output["outputs"]["hostnames"]["Compute"])) == ("UPDATE_COMPLETE", 2)

    plan.run(f"{PLANS}.delete_roles", role_names=["Compute"])
    plan.run(f"{PLANS}.delete_networks", network_names=["Tenant"])
    lost = [problem["field"] for problem in plan.fail(DEPLOY)["problems"]]
    assert lost == ["Compute", "Tenant", "Compute/0", "Compute/1"]
    status = plan.status()
    assert (status["state"], status["revision"]) == ("DEPLOY_SUCCESS", 3)
    assert status["deployment_status"]["workflow_status"]["payload"]["plan_name"] == plan.name
    assert [
        (deployment["revision"], deployment["outcome"], deployment["user"])
        for deployment in status["deployments"]
    ] == [
        (3, "SUCCESS", "demo"),
        (1, "SUCCESS", "demo"),
    ]

    plan.run(f"{DEPLOYMENT}.undeploy_plan")
    assert list(cloud.heat.stacks.list(filters={"name": plan.name})) == []
    assert plan.run(DRIFT)["drifted"] is False
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
    plan.run(f"{PLANS}.delete_deployment_plan")


def test_the_stack_gets_exactly_the_named_revision(cloud):
    plan = word_plan(cloud)
    plan.set(Word="reviewed")
    plan.set(Word="later")
    assert plan.deploy(revision=2)["outputs"] == {"word": "reviewed"}
    sent = cloud.heat.stacks.environment(cloud.heat.stacks.get(plan.name).identifier)["parameter_defaults"]
    assert sent == {"Word": "reviewed"}
    assert "StackAction" not in plan.read("plan-environment.yaml").decode()
    plan.run(f"{PARAMETERS}.reset")
    assert plan.deploy()["outputs"] == {"word": "default"}
    plan.write("plan-environment.yaml", b"parameter_defaults: {Word: by hand}")
    # One revision records the direct edit, and one brings back the rules that it dropped.
    assert (plan.deploy()["outputs"], len(plan.history())) == ({"word": "by hand"}, 6)
    assert "plan_rules: heat" in plan.read("plan-environment.yaml").decode()


@pytest.mark.smoke
def test_a_failure_names_nested_resources_and_rolling_back_recovers(cloud):
    failing = {"type": "OS::Heat::TestResource", "properties": {"fail": {"get_param": "Fail"}}}
    inner = single_template({"culprit": failing}, parameters={"Fail": {"type": "boolean", "default": False}})
    files = {**single_template({"outer": {"type": "inner.yaml"}}), "inner.yaml": inner["overcloud.yaml"]}
    plan = PlanUnderTest(cloud).create(files)
    plan.set(Fail=True)
    error = plan.fail(DEPLOY)
    assert (error["code"], error["details"]["stack_status"]) == ("DeploymentFailed", "CREATE_FAILED")
    assert "culprit" in error["message"]
    failures = cloud.run(f"{DEPLOYMENT}.get_deployment_failures", plan=plan.name)["deployment_failures"]
    assert {failure["resource"] for failure in failures} == {"outer", "culprit"}
    assert ["Test Resource failed" in failure["reason"] for failure in failures] == [True, True], failures
    assert kinds(plan.run(DRIFT)) == ["stack_failed"]
    plan.run(f"{REVISIONS}.rollback", revision=1)
    assert plan.status()["state"] == "DEPLOY_FAILED"
    assert plan.deploy()["stack_status"] == "UPDATE_COMPLETE"


def test_a_rejected_stack_is_reported_without_its_secret(cloud):
    pin = {"type": "string", "constraints": [{"allowed_pattern": "[0-9]+"}]}
    plan = PlanUnderTest(cloud).create(single_template(parameters={"DoorPassword": pin}))
    plan.set(DoorPassword="marker-secret")
    error = plan.fail(DEPLOY)
    assert (error["code"], "DoorPassword" in error["message"]) == ("StackRejected", True)
    status = plan.status()
    assert (status["state"], status["deployments"][0]["outcome"]) == ("UNDEPLOYED", "FAILED")
    assert "marker" not in json.dumps([error, status])
    assert plan.fail(DEPLOY, config_download=True)["code"] == "InvalidInput"


def test_of_two_deployments_at_once_one_is_refused_and_a_cancelled_one_blocks_nothing(cloud):
    plan = word_plan(cloud, slow=slow(3))
    both = [plan.start(DEPLOY), plan.start(DEPLOY)]
    refused = wait_until(
        lambda: next((item for item in both if cloud.client.get(item.id).state == "ERROR"), None)
    )
    assert cloud.wait(refused).output["error"]["code"] == "DeploymentInProgress"
    both.remove(refused)
    cloud.mistral.executions.update(both[0].id, "CANCELLED")
    assert plan.status()["deployments"][0]["state"] == "cancelled"
    wait_until(lambda: "IN_PROGRESS" not in (plan.status()["stack_status"] or ""))
    assert plan.deploy(wait=False, timeout=7)["stack_status"].endswith("_IN_PROGRESS")
    assert settled(cloud, plan.name).timeout_mins == 7
    assert plan.status()["deployments"][0]["outcome"] == "SUCCESS"


def test_a_deployment_ends_at_its_timeout(cloud):
    error = word_plan(cloud, slow=slow(600)).fail(DEPLOY, timeout=1)
    assert (error["code"], "time" in error["message"].lower()) == ("DeploymentFailed", True)


@pytest.mark.smoke
def test_approval_by_another_user_rejection_and_a_stale_approval(sandbox):
    """They resume each other's executions, so they share the cloud's Mistral. tests/engines has the rest."""
    cloud = Cloud(sandbox.client("demo"))
    plan, colleague = word_plan(cloud), Cloud(sandbox.client("colleague"))
    plan.write(
        "plan-environment.yaml", b"parameter_defaults: {Word: reviewed}\npolicy: {approval: another_user}"
    )

    def proposed(workflow=DEPLOY):
        execution = plan.start(workflow)
        wait_until(lambda: cloud.client.get(execution.id).state == "PAUSED")
        return execution

    rejected = proposed(f"{DEPLOYMENT}.deploy_and_configure")
    colleague.run(f"{DEPLOYMENT}.reject_deployment", container=plan.name, reason="Not today")
    assert cloud.wait(rejected).output["error"]["code"] == "DeploymentRejected"

    old, execution = proposed(), proposed()
    status = cloud.run(f"{DEPLOYMENT}.get_deployment_status", container=plan.name)
    assert (status["state"], status["awaiting_approval"][0]["proposed_by"]) == ("UNDEPLOYED", "demo")
    cloud.mistral.executions.update(execution.id, "RUNNING")
    wait_until(
        lambda: [task.name for task in cloud.mistral.tasks.list(execution.id)].count("await_approval") == 2
    )
    plan.set(Word="slipped in")
    chosen = status["awaiting_approval"][0]["deployment_id"]
    colleague.run(f"{DEPLOYMENT}.approve_deployment", container=plan.name, deployment_id=chosen)
    assert cloud.wait(execution).output.get("outputs") == {"word": "reviewed"}
    record = plan.status()["deployments"][0]
    assert (record["proposed_by"], record["approved_by"], record["user"]) == (
        "demo",
        "colleague",
        "colleague",
    )
    colleague.mistral.executions.update(old.id, "RUNNING")
    assert cloud.wait(old).output["error"]["code"] == "StalePreview"


@pytest.mark.smoke
def test_a_hook_is_shown_and_cancelling_stops_heat_and_the_polling(cloud):
    files = single_template({"db": {"type": "OS::Heat::RandomString"}})
    files["plan-environment.yaml"] = b"resource_registry: {resources: {db: {hooks: pre-create}}}"
    plan = PlanUnderTest(cloud).create(files, generate_passwords=False)
    execution = plan.start(DEPLOY)
    assert wait_until(lambda: plan.status()["paused_resources"]) == [
        {"resource": "db", "stack": plan.name, "hook": "pre-create"}
    ]
    assert plan.fail(f"{DEPLOYMENT}.undeploy_plan")["code"] == "DeploymentInProgress"
    assert plan.run(f"{DEPLOYMENT}.cancel_deployment")["stack_status"] == "CREATE_FAILED"
    assert cloud.wait(execution).state == "CANCELLED"
    wait_until(lambda: all(task.state != "RUNNING" for task in cloud.mistral.tasks.list(execution.id)))
    record = plan.status()["deployments"][0]
    assert (record["state"], record["stack_status"]) == ("cancelled", "CREATE_FAILED")


@pytest.mark.smoke
def test_outputs_of_more_than_half_of_mistrals_limit_come_back_whole(cloud):
    files = single_template(
        {},
        parameters={"Part": {"type": "string", "default": "x" * 60_000}},
        outputs={"large": {"value": [{"get_param": "Part"}] * 10}},
    )
    plan = PlanUnderTest(cloud).create(files, generate_passwords=False)
    assert plan.deploy()["outputs"] == {"large": ["x" * 60_000] * 10}


def test_an_adopted_stack_is_kept_as_it_is_and_drift_names_what_differs(cloud):
    plan = PlanUnderTest(cloud)
    template = yaml.safe_load(group_files()["overcloud.yaml"])
    template["outputs"] = {"broken": {"value": {"str_split": [",", {"get_attr": ["label", "value"]}, 3]}}}
    values = {"size": "2", "length": "20", "db_password": "hidden-in-heat"}
    stack = plan.make_stack_by_hand(template, **values)
    assert plan.run(f"{DEPLOYMENT}.adopt_stack")["missing_secrets"] == []
    preview = plan.run(f"{DEPLOYMENT}.preview_plan")
    assert (preview["changed"], preview["deployed_revision"]) == (False, 1)
    assert "outputs.broken" in plan.deploy(preview_id=preview["preview_id"])["message"]
    # With --existing, Heat would keep the deployment's restrictions, and refuse to replace the key.
    cloud.heat.stacks.update(stack.identifier, template=template, parameters={**values, "length": "9"})
    assert settled(cloud, plan.name).stack_status == "UPDATE_COMPLETE"
    drift = plan.run(DRIFT)
    assert (kinds(drift), list(drift["parameters"])) == (["stack_changed"], ["length"])
    assert [resource["path"] for resource in drift["resources"]] == ["key"]
    assert [problem["field"] for problem in plan.fail(DEPLOY)["problems"]] == ["key"]
    cloud.heat.stacks.delete(stack.identifier)
    wait_until(lambda: kinds(plan.run(DRIFT)) == ["stack_deleted"])


def test_a_new_plan_adopts_the_passwords_of_a_live_stack(cloud):
    plan = PlanUnderTest(cloud)
    files = single_template(
        {"RabbitCookie": {"type": "OS::Heat::RandomString"}},
        parameters={"AdminPassword": {"type": "string", "hidden": True}},
        outputs={"login": {"value": {"list_join": [":", ["admin", {"get_param": "AdminPassword"}]]}}},
    )
    live = {"AdminPassword": "hidden-in-heat", "NovaPassword": "shown-by-heat"}
    template = files["overcloud.yaml"].decode()
    cloud.heat.stacks.create(
        stack_name=plan.name, template=template, environment={"parameter_defaults": live}
    )
    stack = settled(cloud, plan.name)
    cookie = cloud.heat.resources.get(stack.identifier, "RabbitCookie").attributes["value"]
    stored = plan.create(files | TRIPLEO_RULES).data()["passwords"]
    assert {**live, "RabbitCookie": cookie}.items() <= stored.items()
    assert "adopt_stack" in plan.fail(DEPLOY)["message"]
    takeover = plan.run(f"{DEPLOYMENT}.preview_plan")["preview_id"]
    assert plan.deploy(preview_id=takeover)["outputs"] == {"login": "admin:******"}


def test_switching_the_neutron_driver_needs_force(cloud):
    drivers = {"type": "comma_delimited_list", "default": "openvswitch"}
    plan = PlanUnderTest(cloud).create(single_template(parameters={"NeutronMechanismDrivers": drivers}))
    plan.deploy()
    plan.set(NeutronMechanismDrivers=["ovn", "sriovnicswitch"])
    assert "from openvswitch to ovn" in plan.fail(DEPLOY, allow_destroy=True)["message"]
    plan.set(ForceNeutronDriverUpdate=True)
    assert plan.deploy()["stack_status"] == "UPDATE_COMPLETE"


def test_a_live_stacks_old_network_name_is_kept_and_idle_services_are_left_out(cloud):
    networks = (
        "heat_template_version: rocky\nresources:\n"
        "  {{ networks[0].compat_name | default(networks[0].name) }}Network: {type: 'OS::Heat::None'}"
    )
    root = single_template(
        {"Networks": {"type": "networks.yaml"}}, outputs={"services": {"value": "SERVICES"}}
    )
    idle = {"OS::TripleO::Services::Idle": "OS::Heat::None"}
    role = {"name": "Only", "tags": ["primary"], "ServicesDefault": [*idle, "OS::TripleO::Services::Busy"]}
    files = {
        "overcloud.j2.yaml": root["overcloud.yaml"].replace(b"SERVICES", b"{{ roles[0].ServicesDefault }}"),
        "networks.j2.yaml": networks.encode(),
        "roles_data.yaml": yaml.safe_dump([role]).encode(),
        "network_data.yaml": b"- {name: InternalApi, compat_name: Internal}",
        "plan-environment.yaml": yaml.safe_dump({"resource_registry": idle}).encode(),
    }
    plan = PlanUnderTest(cloud).create(files)
    assert plan.deploy()["outputs"] == {"services": ["OS::TripleO::Services::Busy"]}
    assert plan.read("roles_data.yaml") == files["roles_data.yaml"]
    plan.run(f"{PLANS}.update_networks", networks=[{"name": "InternalApi"}])
    plan.deploy()
    resources = cloud.heat.resources.list(cloud.heat.stacks.get(plan.name).identifier, nested_depth=1)
    assert {resource.resource_name for resource in resources} == {"Networks", "InternalNetwork"}
