"""What MariaDB does otherwise than PostgreSQL."""

import pytest

from overcloud_pack.client import ClientError
from tests.system.support.cloud import Cloud
from tests.system.support.faults import Records
from tests.system.support.plans import DEPLOYMENT, PLANS, PlanUnderTest, single_template


@pytest.fixture(autouse=True)
def mariadb(sandbox):
    assert sandbox.shape.database == "mariadb"


def test_an_error_that_quotes_an_emoji_ends_its_execution(cloud, plan_name):
    error = cloud.fail(f"{PLANS}.create_deployment_plan", container=f"{plan_name}-\N{ROCKET}")
    assert error["code"] == "InvalidInput"


def test_a_plan_leaves_alone_a_stack_whose_name_differs_in_case(cloud, plan_name):
    cloud.heat.stacks.create(stack_name=plan_name.upper(), template={"heat_template_version": "rocky"})
    plan = PlanUnderTest(cloud, plan_name).create(single_template())
    assert plan.status()["stack_status"] is None
    assert plan_name.upper() in cloud.fail(f"{DEPLOYMENT}.deploy_plan", container=plan_name)["message"]
    cloud.wait(plan.start(f"{DEPLOYMENT}.undeploy_plan"))
    assert cloud.heat.stacks.get(plan_name.upper()).stack_status == "CREATE_COMPLETE"


@pytest.fixture
def long_catalog(admin_cloud):
    """As long as that of seven regions. Nothing connects to the added endpoints."""
    session, keystone = admin_cloud.session, admin_cloud.client.endpoint("identity")
    service = session.post(f"{keystone}/services", json={"service": {"type": "filler"}}).json()["service"]
    for interface in ("public", "internal", "admin"):
        endpoint = {"service_id": service["id"], "interface": interface, "url": "http://localhost/"}
        endpoint["description"] = "x" * 22_000
        session.post(f"{keystone}/endpoints", json={"endpoint": endpoint})
    yield
    session.delete(f"{keystone}/services/{service['id']}")


def test_a_catalog_too_long_for_the_scheduler_is_refused_with_a_cure_that_works(sandbox, long_catalog):
    cloud, records = Cloud(sandbox.client()), Records(sandbox)
    try:
        refusal = cloud.wait(cloud.start(f"{PLANS}.list_plans")).state_info
    except ClientError as error:
        refusal = str(error)
    cure = "ALTER TABLE scheduled_jobs_v2 MODIFY auth_ctx MEDIUMTEXT;"
    assert cure in refusal
    records.query(cure)
    try:
        cloud.run(f"{PLANS}.list_plans")
    finally:
        records.query("delete from scheduled_jobs_v2 where length(auth_ctx) > 65535")
        records.query(cure.replace("MEDIUMTEXT", "TEXT"))
