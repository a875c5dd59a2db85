"""deploy_and_configure, with real agents standing in for servers."""

import json

import pytest
import requests
import yaml

from tests.system.support.agents import (
    broker,  # noqa: F401
    python_plan,
    wait_until,
)
from tests.system.support.noting import STEPS, noting_plan
from tests.system.support.plans import DEPLOYMENT, ENVIRONMENTS, PLANS, PlanUnderTest, example, source

# ruff: noqa: F811

pytestmark = pytest.mark.slow

CONFIGURE = f"{DEPLOYMENT}.deploy_and_configure"


def agents_of(plan):
    listed = plan.cloud.run("murano.agent.v1.list_agents")["agents"]
    return [entry["name"].partition(".")[2] for entry in listed if entry["name"].startswith(plan.name)]


def members(output):
    (started,) = output["results"]["start"].values()
    return [name.partition(".")[2] for name in requests.get(started["url"], timeout=10).json()["members"]]


def test_a_cluster_forms_grows_shrinks_and_goes(cloud, new_server, broker):
    plan = PlanUnderTest(cloud).create(example("cluster"))
    nodes = ["Member-0", "Member-1", "Seed-0"]
    execution = plan.start(CONFIGURE)
    for name in nodes:
        new_server(f"{plan.name}.{name}").boot()
    first = cloud.wait(execution).output
    assert (first.get("stack_status"), first.get("error")) == ("CREATE_COMPLETE", None)
    assert members(first) == agents_of(plan) == nodes
    seen = [item.input for item in cloud.mistral.executions.list(root_execution_id=execution.id, limit=-1)]
    assert plan.data()["passwords"]["AdminToken"] not in json.dumps([first, seen])
    sent = cloud.heat.stacks.export(plan.name)["environment"]["parameter_defaults"]["AgentUserData"]
    assert sorted(sent) == nodes
    assert sent["Seed-0"].startswith("#cloud-config")

    plan.set(MemberCount=3)
    new_server(f"{plan.name}.Member-2").boot()
    grown = plan.run(CONFIGURE)
    assert grown["results"]["start"] == first["results"]["start"]
    assert members(grown) == sorted([*nodes, "Member-2"])
    assert (plan.status()["state"], plan.status()["deployments"][0]["outcome"]) == (
        "DEPLOY_SUCCESS",
        "SUCCESS",
    )

    plan.set(MemberCount=1)
    assert "allow_destroy" in plan.fail(CONFIGURE)["message"]
    plan.deploy(allow_destroy=True)
    assert agents_of(plan) == ["Member-0", "Seed-0"]
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
    assert broker.names("users", plan.name) == broker.names("queues", plan.name) == []


def test_a_failure_is_named_and_running_again_does_only_what_is_left(cloud, new_server, tmp_path):
    log = tmp_path / "log"
    plan = noting_plan(cloud, log, concurrency=1)
    for index in range(2):
        new_server(f"{plan.name}.Member-{index}").boot()
    fire = tmp_path / "log.member-1"
    fire.touch()
    error = plan.fail(CONFIGURE)
    assert error["code"] == "StepFailed"
    assert error["message"].startswith(f"Step note failed on server {plan.name}.Member-1")
    assert "disk on fire" in error["message"]
    assert (error["details"]["exit_code"], error["details"]["stderr"]) == (3, "disk on fire")
    status = plan.status()
    assert (status["state"], status["deployments"][0]["message"]) == ("DEPLOY_FAILED", error["message"])

    fire.unlink()
    assert list(plan.run(CONFIGURE)["results"]["note"].values()) == ["noted", "noted"]
    assert log.read_text().splitlines() == ["member-0 demo", "member-1 demo", "member-1 demo"]
    plan.set(ClusterName="<% 1 + 1 %>")
    plan.run(CONFIGURE)
    assert log.read_text().splitlines()[3:] == ["member-0 <% 1 + 1 %>", "member-1 <% 1 + 1 %>"]


def test_an_agent_that_never_boots_fails_the_deployment_which_blocks_others_until_then(cloud, tmp_path):
    plan = noting_plan(cloud, tmp_path / "log")
    plan.write(STEPS, plan.read(STEPS).replace(b"boot_timeout: 60", b"boot_timeout: 5"))
    plan.set(MemberCount=1)
    execution = plan.start(CONFIGURE)
    wait_until(lambda: plan.status()["stack_status"] == "CREATE_COMPLETE")
    assert execution.id in plan.fail(f"{DEPLOYMENT}.deploy_plan")["message"]
    error = cloud.wait(execution).output["error"]
    assert (error["code"], f"{plan.name}.Member-0" in error["message"]) == ("AgentTimeout", True)
    cloud.heat.stacks.delete(plan.name)
    wait_until(lambda: plan.status()["state"] == "UNDEPLOYED")
    plan.run(f"{PLANS}.delete_deployment_plan")
    assert agents_of(plan) == []


def test_a_composed_plans_instances_get_user_data_and_steps(cloud, new_server):
    plan, compose = PlanUnderTest(cloud), "tripleo.composition.v1"
    node = example("cluster")["nodes/stand-in.yaml"].decode()
    cloud.run(f"{compose}.register_role", name=plan.name, template=node)
    plan.run(f"{compose}.create_plan")
    plan.run(f"{compose}.add_role", role=plan.name, name="web", count=3)
    values = {"web::Name": "web-%index%", "web::Networks": {}}
    plan.run(f"{compose}.set_parameters", parameters=values, counts={"web": 2}, remove_members={"web": [0]})
    step = {
        "name": "echo",
        "role": "web",
        "template": "Echo.template",
        "parameters": {"index": "<% $.server.index %>"},
    }
    plan.write("Resources/Echo.template", yaml.safe_dump(python_plan("return args.index", index="$index")))
    plan.write(STEPS, yaml.safe_dump({"boot_timeout": 60, "steps": [step]}))
    agents = [new_server(f"{plan.name}.web-{index}").boot().name for index in (1, 2)]

    assert plan.run(CONFIGURE)["results"]["echo"] == dict(zip(agents, (1, 2), strict=True))
    group = cloud.heat.resources.get(plan.name, "web").physical_resource_id
    for member in cloud.heat.resources.list(group):
        got = cloud.heat.stacks.export(member.physical_resource_id)["environment"]["parameters"]
        assert got["AgentUserData"][got["Name"]].startswith("#cloud-config")
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
    assert agents_of(plan) == []


@pytest.mark.smoke
def test_steps_are_checked_when_the_plan_is_saved(cloud):
    files = example("cluster")
    plan = PlanUnderTest(cloud).create(files)
    error = plan.refuse(f"{PLANS}.delete_roles", role_names=["Member"])
    assert (error["problems"][0]["file"], error["problems"][0]["field"]) == (STEPS, "steps[1].role")
    broken = {
        STEPS: files[STEPS].replace(b"steps.start[0]", b"steps.strat[0]").replace(b" token:", b" tokn:", 1)
    }
    error = plan.refuse(f"{PLANS}.update_deployment_plan", source_url=source(cloud, broken))
    assert {problem["file"] for problem in error["problems"]} == {"Resources/StartCluster.template", STEPS}


def test_the_nova_variant_has_valid_references_and_parameters(cloud):
    plan = PlanUnderTest(cloud).create(example("cluster"))
    plan.run(f"{ENVIRONMENTS}.update", environments={"environments/nova.yaml": True})
    output = plan.run(
        "tripleo.parameters.v1.update", parameters={"Flavor": "large", "ExternalNetwork": "outside"}
    )
    assert output["warnings"] == []
