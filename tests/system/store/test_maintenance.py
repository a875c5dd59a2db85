"""The workflows for cron triggers, in a project of their own, since they visit every plan."""

import json
import uuid
from datetime import datetime, timedelta, timezone

import pytest
from keystoneauth1.identity.v3 import Password
from keystoneauth1.session import Session

from overcloud_pack.client import Client
from tests.system.support.agents import wait_until
from tests.system.support.cloud import Cloud
from tests.system.support.plans import DEPLOYMENT, PLANS, PlanUnderTest, single_template

pytestmark = pytest.mark.slow

MAINTENANCE = "tripleo.maintenance.v1"
BACKUPS = "overcloud-pack.backups"


@pytest.fixture
def project(sandbox, admin_cloud, cloud):
    keystone, admin = sandbox.url("keystone", "/v3"), admin_cloud.session
    made = admin.post(f"{keystone}/projects", json={"project": {"name": uuid.uuid4().hex}}).json()["project"]
    (member,) = admin.get(f"{keystone}/roles?name=member").json()["roles"]
    user = cloud.session.get_user_id()
    admin.put(f"{keystone}/projects/{made['id']}/users/{user}/roles/{member['id']}")
    password = sandbox.environment()["OS_PASSWORD"]
    return Cloud(Client(Session(Password(keystone, user_id=user, password=password, project_id=made["id"]))))


def small_plan(project, name):
    return PlanUnderTest(project, name).create(single_template(), generate_passwords=False)


def backups(project, plan):
    return [entry["name"] for entry in project.swift.get_container(BACKUPS, prefix=f"{plan.name}/")[1]]


@pytest.mark.smoke
def test_backups_follow_changes_keep_a_few_and_restore_with_history(project):
    plan = PlanUnderTest(project).create()
    for step in (1, 2):
        plan.set(Step=step)
        project.run(f"{MAINTENANCE}.backup_plans", keep=2)
    kept = backups(project, plan)
    assert "Unchanged" in project.run(f"{MAINTENANCE}.backup_plans", keep=2)["outcomes"][plan.name]["message"]
    assert backups(project, plan) == kept
    plan.write("by-hand.txt", b"direct")
    project.run(f"{MAINTENANCE}.backup_plans", keep=2)
    assert backups(project, plan)[:-1] == kept[1:]

    listing, history, first = plan.listing(), plan.history(), plan.export(revision=1)
    assert plan.fail(f"{MAINTENANCE}.restore_plan")["code"] == "PlanExists"
    plan.run(f"{PLANS}.delete_deployment_plan")
    plan.run(f"{MAINTENANCE}.restore_plan")
    assert (plan.listing(), plan.history()[1:], plan.export(revision=1)) == (listing, history, first)
    other = PlanUnderTest(project)
    assert other.fail(f"{MAINTENANCE}.restore_plan")["code"] == "NotFound"
    project.swift.put_object(BACKUPS, "junk.tar", b"junk")
    assert other.fail(f"{MAINTENANCE}.restore_plan", backup="junk.tar")["code"] == "InvalidArchive"
    other.run(f"{MAINTENANCE}.restore_plan", backup=kept[1])
    assert "by-hand.txt" not in other.listing()
    assert other.set(Step=3)["diff"]["parameters"] == {"changed": {"Step": {"old": 2, "new": 3}}}


@pytest.mark.smoke
def test_each_goes_on_past_a_bad_plan_and_ends_in_error(project):
    assert project.run(f"{MAINTENANCE}.check_drift")["outcomes"] == {}
    bad, good = small_plan(project, "bad"), small_plan(project, "good")
    good.set(Step=2)
    bad.write("by-hand", b"")
    project.swift.put_object("bad.revisions", "log/0000000000.9.task.writer.manifest", b"damaged")
    for workflow, inputs in (("backup_plans", {}), ("prune_plans", {"keep": 1}), ("check_drift", {})):
        output = project.wait(project.start(f"{MAINTENANCE}.{workflow}", **inputs)).output
        assert [problem["field"] for problem in output["error"]["problems"]] == ["bad"]
        assert output["outcomes"]["good"]["status"] == "SUCCESS"
    assert (len(backups(project, good)), len(good.history())) == (1, 1)


def test_drift_and_silent_agents_are_failures(project):
    plan = small_plan(project, "watched")
    plan.deploy()
    plan.set(Step=2)
    assert "is at 2" in project.run(f"{MAINTENANCE}.check_drift")["outcomes"]["watched"]["message"]
    project.heat.stacks.delete("watched")
    wait_until(lambda: plan.status()["state"] == "UNDEPLOYED")
    assert "watched: The stack was deleted" in project.fail(f"{MAINTENANCE}.check_drift")["message"]
    project.run("murano.agent.v1.provision", agent="silent")
    assert project.fail(f"{MAINTENANCE}.check_agents", agent_timeout=1)["problems"][0]["field"] == "silent"
    project.run("murano.agent.v1.deprovision", agent="silent")


def test_pruning_skips_a_plan_that_is_being_deployed(project):
    files = single_template({"db": {"type": "OS::Heat::RandomString"}})
    files["plan-environment.yaml"] = b"resource_registry: {resources: {db: {hooks: pre-create}}}"
    plan = PlanUnderTest(project, "busy").create(files, generate_passwords=False)
    plan.start(f"{DEPLOYMENT}.deploy_plan")
    wait_until(lambda: plan.status()["paused_resources"])
    assert project.run(f"{MAINTENANCE}.prune_plans")["outcomes"]["busy"]["status"] == "SKIPPED"
    plan.run(f"{DEPLOYMENT}.cancel_deployment")


def test_under_real_cron_triggers(project):
    live, new = small_plan(project, "live"), small_plan(project, "new")
    live.deploy()
    live.set(Step=2)
    runs = {name: (f"{MAINTENANCE}.{name}", {}) for name in ("backup_plans", "prune_plans", "check_agents")}
    runs["check_drift"] = (f"{MAINTENANCE}.check_drift", {})
    runs |= {item.name: (f"{DEPLOYMENT}.deploy_plan", {"container": item.name}) for item in (live, new)}
    # Mistral takes no first time that is less than a minute away, but a pattern may have seconds.
    soon = datetime.now(timezone.utc) + timedelta(seconds=8)
    pattern = f"{soon.minute} {soon.hour} * * * {soon.second}"
    names = {
        project.mistral.cron_triggers.create(name, workflow, inputs, pattern=pattern, count=1).id: name
        for name, (workflow, inputs) in runs.items()
    }

    def ended():
        listed = [item for item in project.mistral.executions.list(limit=-1) if "cron" in item.description]
        done = [item for item in listed if item.state in ("SUCCESS", "ERROR")]
        return len(done) == len(runs) and done

    outputs = {
        names[json.loads(item.description)["triggered_by"]["id"]]: project.client.get(item.id).output
        for item in wait_until(ended)
    }
    assert "Deploy the plan once by hand" in outputs.pop("new")["message"]
    assert [output for output in outputs.values() if output["status"] != "SUCCESS"] == []
    assert (outputs["live"]["revision"], outputs["live"]["stack_status"]) == (2, "UPDATE_COMPLETE")
    assert outputs["backup_plans"]["outcomes"].keys() == {"live", "new"}
    assert len(backups(project, live)) == 1
    assert live.deploy()["stack_status"] == "UPDATE_COMPLETE"
