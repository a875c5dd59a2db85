"""Workflows that ask for lasting credentials, in the real engine."""

import uuid

import psutil
import pytest
import yaml

from overcloud_pack.client import Client
from tests.system.support.agents import wait_until
from tests.system.support.cloud import Cloud
from tests.system.support.faults import Records, paused
from tests.system.support.plans import DEPLOYMENT, PlanUnderTest, single_template
from tests.system.support.trusting import Tenant, application_credential, revoke, trusts_of

LASTING = "<% pack_credentials(lasting => true) %>"
LIST_PLANS = {"action": "tripleo.plan.list", "input": {"credentials": "<% $.credentials %>"}}


@pytest.fixture
def own_workflow():
    """Store a workflow of one task, as a user would write it."""
    stored = []

    def store(cloud, task, credentials=LASTING):
        name = f"own_{uuid.uuid4().hex[:8]}"
        flow = {"vars": {"credentials": credentials}, "tasks": {"only": task}}
        cloud.mistral.workflows.create(yaml.safe_dump({"version": "2.0", name: flow}))
        stored.append((cloud, name))
        return name

    yield store
    for cloud, name in stored:
        cloud.mistral.workflows.delete(name)


def unanswered_requests(sandbox, process):
    """The process's connections whose requests a paused Keystone has not read."""
    port = int(sandbox.url("keystone").rpartition(":")[2])
    links = psutil.Process(sandbox.pid(process)).net_connections()
    return {
        link.laddr
        for link in links
        if link.raddr and link.raddr.port == port and link.status == "ESTABLISHED"
    }


def test_another_projects_workflow_ends_while_a_deployment_waits_for_keystone(
    sandbox, other_cloud, own_workflow, plan_name
):
    idle = own_workflow(other_cloud, {"action": "std.noop"}, "<% pack_credentials() %>")
    cloud = Cloud(sandbox.client())
    # Mistral's API remembers the tokens that it has seen.
    cloud.mistral.environments.list()
    with paused(sandbox, "keystone"):
        before = unanswered_requests(sandbox, "mistral-engine")
        deployment = cloud.start(f"{DEPLOYMENT}.deploy_plan", container=plan_name)
        waiting = wait_until(lambda: unanswered_requests(sandbox, "mistral-engine") - before or None, 20)
        assert other_cloud.wait(other_cloud.start(idle)).succeeded
        assert waiting <= unanswered_requests(sandbox, "mistral-engine")
        assert [state for state, _ in Records(sandbox).tries(deployment)] == ["RUNNING"]
    assert cloud.wait(deployment).output["error"]["code"] == "PlanNotFound"


def test_a_users_workflow_outlives_a_token_that_ends_before_its_first_action(sandbox, own_workflow):
    tenant, records = Tenant(sandbox), Records(sandbox)
    cloud, leaving = Cloud(Client(tenant.session())), Cloud(Client(tenant.session()))
    name, keystone = own_workflow(cloud, LIST_PLANS), tenant.keystone
    with paused(sandbox, "mistral-executor"):
        execution = leaving.start(name)
        wait_until(lambda: trusts_of(cloud.session, keystone, execution.id), 30)
        revoke(leaving.session, keystone)
    assert cloud.wait(execution).succeeded
    assert len(trusts_of(cloud.session, keystone, execution.id)) == 1

    sql = "select j.key from scheduled_jobs_v2 j where j.key like %s"
    wait_until(lambda: not records.query(sql, f"pack-%-{execution.id}"))
    wait_until(lambda: not trusts_of(cloud.session, keystone, execution.id))


def test_a_wait_keeps_only_its_latest_polls(sandbox, cloud, own_workflow):
    task = {
        "action": "std.echo",
        "input": {"output": {"done": False}},
        "publish": {"result": "<% task().result %>"},
        "retry": {"count": 8, "delay": 0, "continue-on": "<% pack_pending() %>"},
    }
    execution = cloud.wait(cloud.start(own_workflow(cloud, task, "<% pack_credentials() %>")))
    assert execution.succeeded
    assert len(Records(sandbox).tries(execution)) == 4


@pytest.mark.slow
def test_callers_without_a_trust_are_told_what_that_means(sandbox):
    tenant = Tenant(sandbox)
    owner, colleague = (Cloud(Client(tenant.session(user))) for user in ("demo", "colleague"))
    plan, deploy = PlanUnderTest(colleague).create(single_template()), f"{DEPLOYMENT}.deploy_plan"
    plan.run(deploy)

    def triggered():
        trigger = owner.mistral.cron_triggers.create(
            uuid.uuid4().hex, deploy, {"container": plan.name}, None, "* * * * * *", count=1
        )
        started = wait_until(
            lambda: [e for e in owner.mistral.executions.list() if trigger.id in e.description]
        )
        return owner.wait(owner.client.get(started[0].id)).output

    refused = triggered()["error"]
    assert refused["code"] == "DeploymentRefused" and "by hand as demo" in refused["message"]
    owner.run(deploy, container=plan.name)
    assert triggered()["status"] == "SUCCESS"

    output = Cloud(Client(application_credential(tenant))).run(deploy, container=plan.name)
    assert "no trust, so it can work only until your token ends at" in output["message"]
    owner.run(f"{DEPLOYMENT}.undeploy_plan", container=plan.name)
