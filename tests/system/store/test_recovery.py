"""Damaged plans on the real Swift. The whole contract is slow; CI has the main cases, through workflows."""

import pytest

from tests.formats.stored import account_of, empty_project
from tests.support.files import single_template
from tests.support.project import Project
from tests.support.recovery_contract import RecoveryContract
from tests.system.support.agents import wait_until
from tests.system.support.plans import DEPLOYMENT, PARAMETERS, PLANS, PlanUnderTest

MAINTENANCE = "tripleo.maintenance.v1"
VERIFY, REPAIR, RESTORE = (f"{MAINTENANCE}.{name}_plan" for name in ("verify", "repair", "restore"))


@pytest.mark.slow
class TestOnSwift(RecoveryContract):
    @pytest.fixture
    def project(self, other_cloud):
        return Project.on_services(other_cloud.session)


@pytest.fixture
def plan(cloud):
    plan = PlanUnderTest(cloud).create(single_template())
    plan.set(Step=2)
    return plan


def test_a_plan_comes_back_from_each_loss(cloud, plan):
    swift, files = account_of(cloud), plan.export()
    plan.run(f"{MAINTENANCE}.backup_plan")
    swift.remove_container(plan.name)
    assert plan.fail(RESTORE, backup="mistyped.tar")["code"] == "NotFound"
    assert plan.fail(VERIFY)["problems"][0]["file"] == plan.name
    assert plan.run(REPAIR)["lost"] == []

    pack = max(name for name in plan.listing(".revisions", "log/") if name.endswith(".pack"))
    swift.put(f"{plan.name}.revisions", pack, b"PK")
    assert pack in plan.fail(VERIFY)["message"]
    assert plan.fail(f"{MAINTENANCE}.backup_plan", keep=1)["code"] == "DamagedHistory"
    assert plan.run(REPAIR, dry_run=True)["set_aside"] == plan.run(REPAIR)["set_aside"] != []

    swift.remove_container(f"{plan.name}.revisions")
    assert len(plan.run(REPAIR)["backups"]) == 1
    assert plan.run(VERIFY)["revisions"] == 2
    plan.set(Step=3)
    assert plan.run(RESTORE, replace=True)["revision"] == 4
    assert plan.export() == files


@pytest.mark.parametrize("lost", ["", ".revisions", "log"])
def test_undeploying_and_deleting_need_no_healthy_plan(cloud, lost):
    plan, swift = PlanUnderTest(cloud).create(single_template(), layout="compact"), account_of(cloud)
    plan.deploy()
    if lost == "log":
        swift.put(f"{plan.name}.revisions", "complete", b"log/0000000001.9.task.writer.manifest")
    else:
        swift.remove_container(plan.name + lost)
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
    plan.run(f"{PLANS}.delete_deployment_plan")
    assert not [name for name in swift.containers() if name.startswith(plan.name)]
    assert not list(cloud.heat.stacks.list(filters={"name": plan.name}))


def test_an_edit_at_the_quota_is_stored_and_its_id_guards_the_next(cloud, plan):
    cloud.swift.post_container(plan.name, {"X-Container-Meta-Quota-Count": "1"})
    # The proxy remembers a container's metadata until it is asked again.
    cloud.swift.head_container(plan.name)
    stored = plan.set(Step=3)
    assert any("quota of container" in warning["message"] for warning in stored["warnings"])
    cloud.swift.post_container(plan.name, {"X-Container-Meta-Quota-Count": ""})
    plan.run(f"{PARAMETERS}.reset", expected_revision=stored["revision_id"])
    assert "Step" not in plan.read("plan-environment.yaml").decode()
    assert (
        plan.refuse(f"{PARAMETERS}.reset", expected_revision=stored["revision_id"])["code"] == "StaleRevision"
    )


def test_a_plan_that_is_deleted_during_the_backups_is_skipped(sandbox):
    with empty_project(sandbox) as project:
        gone = PlanUnderTest(project, "gone").create(single_template(), generate_passwords=False)
        with Project.on_services(project.client.session).swift.hold_lock("plan gone"):
            run = project.start(f"{MAINTENANCE}.backup_plans")
            wait_until(lambda: len(project.mistral.tasks.list(run.id)) > 1)
            for container in (gone.name, f"{gone.name}.revisions"):
                account_of(project).remove_container(container)
        output = project.wait(run).output
        assert (output["status"], output["outcomes"]["gone"]["status"]) == ("SUCCESS", "SKIPPED")
