"""Schedules, backups and restoring in the browser."""

import pytest

from overcloud_pack.client import Plans
from tests.system.support.agents import wait_until
from tests.system.support.plans import PLANS, PlanUnderTest, single_template

pytestmark = pytest.mark.clients


def test_a_scheduled_backup_brings_a_deleted_plan_back(user, tenant, plan):
    user.open(f"{plan.name}/schedules/")
    user.click("Add Schedule")
    user.page.check("[value=pattern]")
    user.fill(name="often", pattern="whenever")
    user.click("Add Schedule")
    assert "no cron pattern" in user.problem("pattern")
    user.shoot("add-schedule")
    for pattern, cause in (("", "no cron pattern"), ("0 0 31 2 *", "never run")):
        user.fill(pattern=pattern)
        user.click("Add Schedule")
        assert cause in user.problem("pattern")
    user.fill(pattern="* * * * *")
    user.click("Add Schedule")
    user.click("Add Schedule")
    user.fill(name="often")
    user.click("Add Schedule")
    assert "already" in user.problem("name")

    wait_until(
        lambda: tenant.mistral.executions.list(
            workflow_name="tripleo.maintenance.v1.backup_plan", state="SUCCESS"
        ),
        130,
    )
    user.click("Back")
    assert "Succeeded" in user.main.locator("#schedules").inner_text()
    user.shoot("schedules")
    user.click("Delete", user.main.locator("#schedules"))
    user.click("Delete Schedule")
    assert tenant.mistral.cron_triggers.list() == []

    files = plan.export()
    plan.run(f"{PLANS}.delete_deployment_plan")
    user.open()
    user.click("Schedules and Backups")
    user.click("Restore as New Plan")
    user.click("Restore as New Plan")
    assert plan.export() == files


def test_going_back_to_a_backup_shows_its_diff_first(user, plan):
    user.open(f"{plan.name}/schedules/")
    user.click("Back Up Now")
    user.click("Back Up")
    plan.set(TimeZone="CET")
    user.click("Go Back to This")
    user.store("TimeZone")
    assert "Restore backup" in user.row("3").inner_text()
    assert b"CET" not in plan.export()["plan-environment.yaml"]


def test_a_backup_by_hand_deletes_none_and_a_new_plan_inherits_nothing(user, tenant):
    plan = PlanUnderTest(tenant).create(
        single_template(parameters={"Size": {"type": "number", "default": 0}})
    )
    handle = Plans(tenant.client)[plan.name]
    for size in range(1, 16):
        handle.set({"Size": size}, validate=False)
        handle.backup(keep=30)
    user.open(f"{plan.name}/add_schedule/")
    user.fill(name="nightly")
    user.click("Add Schedule")
    user.click("Back Up Now")
    user.click("Back Up")
    assert user.main.locator("#backups tbody tr").count() == 15

    handle.delete()
    plan.create(single_template())
    user.open(f"{plan.name}/schedules/")
    assert "Nothing is scheduled" in user.text()
    assert "There are no backups" in user.text()
