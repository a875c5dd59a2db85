"""The ways of logging in, with the openstack command and with the pack's own."""

import json
import sys
import uuid
from pathlib import Path

import pytest
import yaml

from overcloud_pack.sandbox.launch.accounts import ensure
from tests.system.support.clients import Tenant, shell
from tests.system.support.plans import DEPLOYMENT, PLANS, PlanUnderTest, single_template

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tenant(sandbox):
    with Tenant(sandbox) as tenant:
        yield tenant


@pytest.fixture
def with_cloud(tmp_path):
    """Runs a command with `--os-cloud`, for this entry of clouds.yaml."""

    def run(entry, words, *more, **options):
        (tmp_path / "clouds.yaml").write_text(yaml.safe_dump({"clouds": {"lab": entry}}))
        program, *arguments = words.split()
        command = [Path(sys.executable).with_name(program), "--os-cloud", "lab", *arguments, *more]
        return shell(command, tmp_path, {}, **options)

    return run


def application_credential(tenant):
    wanted = {"application_credential": {"name": uuid.uuid4().hex, "unrestricted": True}}
    url = f"{tenant.auth_url}/users/{tenant.user_id}/application_credentials"
    made = tenant.session.post(url, json=wanted).json()["application_credential"]
    auth = {f"application_credential_{key}": made[key] for key in ("id", "secret")}
    return {"auth_type": "v3applicationcredential", "auth": {"auth_url": tenant.auth_url, **auth}}


@pytest.mark.smoke
def test_the_openstack_command_starts_a_workflow_and_shows_its_output(tenant, with_cloud):
    entry = {"auth": tenant.login}
    start = f"openstack workflow execution create -f value -c ID {PLANS}.create_deployment_plan"
    execution_id = with_cloud(entry, start, '{"container": "web", "use_default_templates": true}').strip()
    tenant.wait(tenant.client.get(execution_id))
    output = with_cloud(entry, "openstack workflow execution output show", execution_id)
    assert json.loads(output)["message"] == "Plan created."


def test_the_region_and_the_interface_choose_the_endpoint(sandbox, tenant, with_cloud):
    keystone, region = tenant.keystone, tenant.name
    keystone.put(f"/regions/{region}", json={"region": {}})
    service = ensure(keystone, "service", {"type": "workflowv2"})
    place = {"service_id": service, "region_id": region, "interface": "internal"}
    endpoint = ensure(keystone, "endpoint", place, url=sandbox.url("mistral", "/v2"))
    try:
        entry, command = (
            {"auth": tenant.login, "region_name": region},
            f"overcloud-pack run {PLANS}.list_plans",
        )
        assert json.loads(with_cloud({**entry, "interface": "internal"}, command))["status"] == "SUCCESS"
        assert region in with_cloud({**entry, "interface": "public"}, command, succeeds=False)
    finally:
        keystone.delete(f"/endpoints/{endpoint}")
        keystone.delete(f"/regions/{region}")


def test_an_application_credential_does_all_that_needs_no_trust(tenant, with_cloud):
    entry, plan = application_credential(tenant), PlanUnderTest(tenant).create(single_template())

    def run(workflow, **options):
        words = f"overcloud-pack run {DEPLOYMENT}.{workflow}"
        return with_cloud(entry, words, f"container: {plan.name}", **options)

    assert "Log in with a password" in run("deploy_plan", succeeds=False)
    plan.deploy()
    assert json.loads(run("deploy_plan"))["stack_status"] == "UPDATE_COMPLETE"
    run("undeploy_plan")
    cron = f"openstack cron trigger create nightly {PLANS}.list_plans --pattern"
    assert "trusts" in with_cloud(entry, cron, "0 3 * * *", succeeds=False)
    assert not tenant.mistral.cron_triggers.list()
