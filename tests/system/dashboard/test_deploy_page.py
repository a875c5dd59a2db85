"""Previewing, deploying, approving and cancelling in the browser."""

import re
from types import SimpleNamespace

import pytest
import yaml
from playwright.sync_api import expect

from tests.system.support.agents import (
    wait_until,
)
from tests.system.support.browser import colleague_of
from tests.system.support.plans import DEPLOYMENT, PlanUnderTest, example, single_template

pytestmark = pytest.mark.clients


def preview(user, plan):
    user.open(f"{plan.name}/deploy/")
    user.click("Preview Deployment")


def deploy(user):
    user.click("Deploy", user.main.locator(".plans-buttons"))


def becomes(user, state):
    """The page is not reloaded."""
    expect(user.main.locator(".plans-current .label")).to_have_text(state)


@pytest.mark.smoke
def test_deploy_then_scale_down_then_undeploy(user, tenant, plan):
    plan.set(ComputeCount=2)
    preview(user, plan)
    deploy(user)
    becomes(user, "Succeeded")
    user.click("Overview")
    expect(user.main.locator(".plans-outputs")).to_contain_text(f"{plan.name}-compute-1")
    assert "matches its stack" in user.text()
    user.shoot("overview")

    plan.set(ComputeCount=1)
    user.open()
    assert "Undeployed changes" in user.row(plan.name).inner_text()
    preview(user, plan)
    assert "Compute/1" in user.main.locator(".plans-losses").inner_text()
    deploy(user)
    assert "Confirm this loss" in user.problem("loss_0")
    user.shoot("preview")
    assert plan.status()["revision"] == 2
    for box in user.main.get_by_label("I accept the losses").all():
        box.check()
    user.fill(confirmation=plan.name)
    deploy(user)
    becomes(user, "Succeeded")
    assert plan.status()["revision"] == 3

    user.click("Undeploy")
    user.fill(confirmation=plan.name)
    user.click("Undeploy")
    expect(user.main.locator(".plans-summary")).to_contain_text("Not deployed")
    assert list(tenant.heat.stacks.list(filters={"name": plan.name})) == []


def test_a_stale_preview_deploys_nothing(user, plan):
    preview(user, plan)
    plan.set(TimeZone="CET")
    deploy(user)
    expect(user.main.locator(".alert-danger")).to_contain_text("changed after the preview")
    assert plan.status()["stack_status"] is None


def test_a_colleague_rejects_and_then_approves(user, visit, tenant):
    files = example()
    files["plan-environment.yaml"] += (
        b"\n" + yaml.safe_dump({"policy": {"approval": "another_user"}}).encode()
    )
    plan = PlanUnderTest(tenant).create(files, layout="compact")

    def propose():
        preview(user, plan)
        deploy(user)
        becomes(user, "Awaiting approval")

    propose()
    user.shoot("approval")
    user.click("Review and Approve")
    user.click("Approve")
    assert "someone other than" in user.main.locator(".alert-danger").inner_text()
    with colleague_of(tenant) as colleague:
        other = visit(colleague)
        other.shoot("list")
        other.click("Awaiting approval", other.row(plan.name))
        other.click("Reject")
        other.fill(reason="Not today")
        other.click("Reject Deployment")
        becomes(other, "Rejected")
        assert "Not today" in other.text()
        propose()
        other.open(f"{plan.name}/deploy/")
        other.click("Review and Approve")
        other.click("Approve")
        becomes(user, "Succeeded")
        assert f"approved by {colleague.name}" in user.text()
        user.click("Undeploy")
        user.fill(confirmation=plan.name)
        user.click("Undeploy")
        expect(user.main.locator(".plans-summary")).to_contain_text("Not deployed")


def test_progress_by_resource_and_cancel(user, tenant):
    slow = {"type": "OS::Heat::TestResource", "properties": {"action_wait_secs": {"create": 120}}}
    plan = PlanUnderTest(tenant).create(single_template({"Slow": slow, "Quick": {"type": "OS::Heat::None"}}))
    preview(user, plan)
    deploy(user)
    resources = user.main.locator("#resources tr")
    expect(resources.filter(has_text="Quick")).to_contain_text("Create complete")
    expect(resources.filter(has_text="Slow")).to_contain_text("Create in progress")
    user.shoot("progress")
    user.click("Cancel Deployment")
    user.click("Cancel Deployment")
    becomes(user, "Cancelled")
    expect(user.main.get_by_role("button", name="Preview Deployment")).to_be_visible()


def test_a_failed_resource_is_named(user, tenant):
    broken = {"type": "OS::Heat::TestResource", "properties": {"fail": True}}
    plan = PlanUnderTest(tenant).create(single_template({"Broken": broken}))
    preview(user, plan)
    deploy(user)
    becomes(user, "Failed")
    expect(user.main.locator("#resources tr").filter(has_text="Broken").first).to_contain_text(
        "Create failed"
    )
    user.shoot("failed")
    user.click("Overview")
    assert "See Why" in user.text()


def test_work_that_fails_before_the_form_answers_is_shown_with_its_record(user, tenant):
    slow = {"type": "OS::Heat::TestResource", "properties": {"action_wait_secs": {"create": 120}}}
    plan = PlanUnderTest(tenant).create(single_template({"Slow": slow}))
    preview(user, plan)
    execution = plan.start(f"{DEPLOYMENT}.deploy_plan")
    wait_until(lambda: plan.status()["stack_status"])
    plan.run(f"{DEPLOYMENT}.cancel_deployment")
    tenant.wait(execution)
    # A form that carries an execution starts none, so this is as if the work had ended at once.
    add_field = """(form, id) => form.append(
        Object.assign(document.createElement("input"), {type: "hidden", name: "execution", value: id}))"""
    user.main.locator("form:has(.plans-buttons)").evaluate(add_field, execution.id)
    deploy(user)
    becomes(user, "Cancelled")


def test_the_page_looks_once_more_when_work_seems_to_have_ended(user, tenant):
    plan = PlanUnderTest(tenant).create(single_template({"Quick": {"type": "OS::Heat::None"}}))
    execution = tenant.wait(plan.start(f"{DEPLOYMENT}.deploy_plan"))
    # What a status from before the deployment and an execution from after it add up to.
    outdated = {"body": "The plan has no stack.", "headers": {"X-Plans-Part": "true", "X-Outdated": "true"}}
    user.page.route(re.compile("/progress/"), lambda route: route.fulfill(**outdated), times=1)
    with user.page.expect_response(lambda got: "/progress/" in got.url and "x-outdated" not in got.headers):
        user.open(f"{plan.name}/deploy/?execution={execution.id}")
    becomes(user, "Succeeded")


def test_steps_are_shown_by_server_with_their_output(visit, cloud, sandbox, new_server):
    user = visit(SimpleNamespace(name="demo", password=sandbox.environment()["OS_PASSWORD"]))
    steps = [
        {"name": "greet", "role": "Seed", "command": "echo '<b>hello</b> {$ 6*7 $}'"},
        {"name": "burn", "role": "Seed", "command": "echo disk on fire >&2; exit 3"},
    ]
    files = {**example("cluster"), "configuration-steps.yaml": yaml.safe_dump({"steps": steps}).encode()}
    plan = PlanUnderTest(cloud).create(files, layout="compact")
    plan.set(MemberCount=0)
    preview(user, plan)
    deploy(user)
    new_server(f"{plan.name}.Seed-0").boot()
    becomes(user, "Failed")
    greet, burn = (user.main.locator(".plans-steps tr").filter(has_text=name) for name in ("greet", "burn"))
    expect(burn).to_contain_text("disk on fire")
    greet.get_by_text("Output").click()
    assert "<b>hello</b> {$ 6*7 $}" in greet.inner_text()
    user.shoot("steps")
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
