"""Previewing, deploying, approving and cancelling in the browser."""

import re
import time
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


@pytest.mark.smoke
def test_deploy_then_scale_down_then_undeploy(user, tenant, plan):
    plan.set(ComputeCount=2)
    user.preview(plan.name)
    user.submit("Deploy")
    user.await_state("Succeeded")
    user.click("Overview")
    expect(user.main.locator(".plans-outputs")).to_contain_text(f"{plan.name}-compute-1")
    assert "matches its stack" in user.text()
    user.shoot("overview")

    plan.set(ComputeCount=1)
    user.open()
    assert "Undeployed changes" in user.row(plan.name).inner_text()
    user.preview(plan.name)
    assert user.main.locator(".plans-losses th").all_inner_texts() == ["Compute/1"]
    user.submit("Deploy")
    assert "Confirm this loss" in user.problem("loss_0")
    user.shoot("preview")
    assert plan.status()["revision"] == 2
    user.accept_losses(plan.name)
    user.submit("Deploy")
    user.await_state("Succeeded")
    assert plan.status()["revision"] == 3

    user.click("Undeploy")
    user.fill(confirmation=plan.name)
    user.click("Undeploy")
    expect(user.main.locator(".plans-summary")).to_contain_text("Not deployed")
    assert list(tenant.heat.stacks.list(filters={"name": plan.name})) == []


def test_a_stale_preview_deploys_nothing(user, plan):
    user.preview(plan.name)
    plan.set(TimeZone="CET")
    user.submit("Deploy")
    expect(user.main.locator(".alert-danger")).to_contain_text("changed after the preview")
    seen = time.time()
    assert plan.status()["stack_status"] is None
    refused = user.page.url
    wait_until(lambda: time.time() > seen + 2)
    plan.deploy()
    user.page.goto(refused)
    assert not user.main.locator(".alert-danger").count(), "The refusal is no longer true."


def test_a_colleague_rejects_and_then_approves(user, visit, tenant):
    files = example()
    files["plan-environment.yaml"] += (
        b"\n" + yaml.safe_dump({"policy": {"approval": "another_user"}}).encode()
    )
    plan = PlanUnderTest(tenant).create(files, layout="compact")

    def propose():
        user.preview(plan.name)
        user.submit("Propose")
        user.await_state("Awaiting approval")

    propose()
    user.shoot("approval")
    user.click("Review")
    proposal = user.page.url
    assert "someone else must approve" in user.text()
    assert user.main.locator(".plans-buttons .btn").all_inner_texts() == ["Reject", "Back"]
    with colleague_of(tenant) as colleague:
        other = visit(colleague)
        other.shoot("list")
        other.click("Awaiting approval", other.row(plan.name))
        other.click("Reject")
        other.fill(reason="Not today")
        other.click("Reject Deployment")
        other.await_state("Rejected")
        user.page.goto(proposal)
        assert f"rejected by {colleague.name}" in user.text()
        assert "Not today" in user.text()
        propose()
        other.open(f"{plan.name}/deploy/")
        other.click("Review and Approve")
        other.shoot("approve")
        other.click("Approve")
        user.await_state("Succeeded")
        assert f"approved by {colleague.name}" in user.text()
        user.click("Undeploy")
        user.fill(confirmation=plan.name)
        user.click("Undeploy")
        user.await_state("Awaiting approval")
        other.open(f"{plan.name}/deploy/")
        other.click("Review and Approve")
        other.fill(confirmation=plan.name)
        other.click("Approve")
        expect(user.main.locator(".plans-summary")).to_contain_text("Not deployed")


def test_progress_by_resource_and_cancel(user, tenant):
    slow = {"type": "OS::Heat::TestResource", "properties": {"action_wait_secs": {"create": 120}}}
    plan = PlanUnderTest(tenant).create(single_template({"Slow": slow, "Quick": {"type": "OS::Heat::None"}}))
    user.preview(plan.name)
    user.submit("Deploy")
    resources = user.main.locator("#resources tr")
    expect(resources.filter(has_text="Quick")).to_contain_text("Create complete")
    expect(resources.filter(has_text="Slow")).to_contain_text("Create in progress")
    user.shoot("progress")
    user.click("Cancel Deployment")
    user.page.check("#id_rollback")
    user.click("Cancel Deployment")
    user.await_state("Cancelled")
    expect(user.main.get_by_role("button", name="Preview Deployment")).to_be_visible()
    expect(user.main.locator(".plans-summary .label").first).to_have_text("Cancelled")


def test_a_failed_resource_is_named(user, tenant):
    broken = {"type": "OS::Heat::TestResource", "properties": {"fail": True}}
    plan = PlanUnderTest(tenant).create(single_template({"Broken": broken}))
    user.preview(plan.name)
    user.submit("Deploy")
    user.await_state("Failed")
    expect(user.main.locator("#resources tr").filter(has_text="Broken").first).to_contain_text(
        "Create failed"
    )
    user.shoot("failed")
    user.click("Overview")
    user.click("See Why")
    assert "item=" in user.page.url
    user.await_state("Failed")


def test_work_that_fails_before_the_form_answers_is_shown_with_its_record(user, tenant):
    slow = {"type": "OS::Heat::TestResource", "properties": {"action_wait_secs": {"create": 120}}}
    plan = PlanUnderTest(tenant).create(single_template({"Slow": slow}))
    user.preview(plan.name)
    execution = plan.start(f"{DEPLOYMENT}.deploy_plan")
    wait_until(lambda: plan.status()["stack_status"])
    plan.run(f"{DEPLOYMENT}.cancel_deployment")
    tenant.wait(execution)
    # A form that carries an execution starts none, so this is as if the work had ended at once.
    add_field = """(form, id) => form.append(
        Object.assign(document.createElement("input"), {type: "hidden", name: "execution", value: id}))"""
    user.main.locator("form:has(.plans-buttons)").evaluate(add_field, execution.id)
    user.submit("Deploy")
    user.await_state("Cancelled")


def test_the_page_looks_once_more_when_work_seems_to_have_ended(user, tenant):
    plan = PlanUnderTest(tenant).create(single_template({"Quick": {"type": "OS::Heat::None"}}))
    execution = tenant.wait(plan.start(f"{DEPLOYMENT}.deploy_plan"))
    # What a status from before the deployment and an execution from after it add up to.
    outdated = {"body": "The plan has no stack.", "headers": {"X-Plans-Part": "true", "X-Outdated": "true"}}
    user.page.route(re.compile("/progress/"), lambda route: route.fulfill(**outdated), times=1)
    with user.page.expect_response(lambda got: "/progress/" in got.url and "x-outdated" not in got.headers):
        user.open(f"{plan.name}/deploy/?execution={execution.id}")
    user.await_state("Succeeded")


def test_a_preview_opens_only_for_its_plan_and_says_when_it_is_spent(user, tenant):
    plan, other = (PlanUnderTest(tenant).create(single_template()) for _ in range(2))
    user.preview(plan.name)
    address = user.page.url
    assert "Deploy starts it at once" in user.text()
    user.fill(timeout=999999)
    user.submit("Deploy")
    assert "100000" in user.problem("timeout")
    user.fill(timeout=5)
    user.submit("Deploy")
    user.await_state("Succeeded")
    user.page.goto(address)
    assert "has used this preview" in user.text()
    assert not user.main.get_by_role("button", name="Deploy").count()
    user.click("Show That Deployment")
    user.await_state("Succeeded")
    assert user.page.goto(address.replace(plan.name, other.name)).status == 404


def test_older_deployments_are_within_reach(user, tenant):
    plan = PlanUnderTest(tenant).create(single_template())
    first, *_ = [plan.deploy()["deployment_id"] for _ in range(11)]
    user.open(f"{plan.name}/deploy/?item={first}")
    user.await_state("Succeeded")
    assert not user.main.locator(f"#record-{first}").count()
    user.click("Show More")
    assert user.main.locator(f"#record-{first}").count()


def test_a_rollback_is_called_one_and_a_refresh_keeps_the_selection(user, tenant):
    work = {"value": {"get_param": "Note"}, "action_wait_secs": {"update": 15}}
    resources = {"Work": {"type": "OS::Heat::TestResource", "properties": work}}
    plan = PlanUnderTest(tenant).create(
        single_template(resources, parameters={"Note": {"type": "string", "default": "a"}})
    )
    plan.deploy()
    plan.set(Note="b")
    user.preview(plan.name)
    user.submit("Deploy")
    expect(user.main.locator("#resources")).to_contain_text("Update in progress")
    user.main.locator(".plans-current h2").select_text()
    plan.start(f"{DEPLOYMENT}.cancel_deployment", rollback=True)
    wait_until(lambda: plan.status()["stack_status"] == "ROLLBACK_COMPLETE", 120)
    assert "Deploy revision 2" in user.page.evaluate("getSelection().toString()")
    user.page.evaluate("getSelection().removeAllRanges()")
    expect(user.main.locator(".plans-summary .label").first).to_have_text("Rolled back")


def test_a_deletion_that_heat_has_begun_cannot_be_cancelled(user, tenant):
    slow = {"type": "OS::Heat::TestResource", "properties": {"action_wait_secs": {"delete": 15}}}
    plan = PlanUnderTest(tenant).create(single_template({"Slow": slow}))
    plan.deploy()
    user.open(f"{plan.name}/undeploy/")
    user.shoot("undeploy")
    user.fill(confirmation=plan.name)
    user.click("Undeploy")
    expect(user.main.locator("#resources")).to_contain_text("Delete in progress")
    assert not user.main.locator("#cancel").count()
    user.await_state("Succeeded")


def test_steps_are_shown_by_server_with_their_output(visit, cloud, sandbox, new_server, tmp_path):
    user = visit(SimpleNamespace(name="demo", password=sandbox.environment()["OS_PASSWORD"]))
    wait = f"echo started; for n in $(seq 900); do [ -e {tmp_path}/go ] && break; sleep 0.1; done"
    steps = [
        {"name": "greet", "role": "Seed", "command": f"echo '<b>hello</b> {{$ 6*7 $}}' {'x' * 300}"},
        {"name": "wait", "role": "Seed", "command": wait},
        {"name": "burn", "role": "Seed", "command": "echo disk on fire >&2; exit 3"},
    ]
    files = {**example("cluster"), "configuration-steps.yaml": yaml.safe_dump({"steps": steps}).encode()}
    plan = PlanUnderTest(cloud).create(files, layout="compact")
    plan.set(MemberCount=0)
    user.preview(plan.name)
    user.submit("Deploy")
    new_server(f"{plan.name}.Seed-0").boot()
    greet, waiting, burn = (user.main.locator(".plans-steps tr").nth(row) for row in (1, 2, 3))
    expect(waiting.locator("pre")).to_have_text("started")
    assert "Running" in waiting.inner_text()
    (tmp_path / "go").touch()
    user.await_state("Failed")
    expect(burn).to_contain_text("disk on fire")
    greet.get_by_text("Output").click()
    assert "<b>hello</b> {$ 6*7 $}" in greet.inner_text()
    user.shoot("steps")

    user.click("Overview")
    expect(user.main.locator(".plans-behind")).to_have_text("Seed-0 has not done burn")
    assert "matches its stack" not in user.text()
    user.click("Servers")
    assert user.row("Seed/0").locator("td").all_inner_texts()[2:6] == [
        "Up",
        "Unfinished",
        "greet, wait",
        "burn",
    ]
    user.shoot("servers")

    user.preview(plan.name)
    user.main.get_by_text("is in the way").click()
    user.fill(skip_servers="Seed-0")
    user.submit("Deploy")
    user.await_state("Succeeded")
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
