"""Real Horizon with mistral-dashboard, in Chromium. Screenshots go to build/screenshots."""

import json

import pytest
from playwright.sync_api import expect

from overcloud_pack.client.install import list_shipped_workbooks
from tests.system.support import forms
from tests.system.support.agents import wait_until
from tests.system.support.browser import SCREENSHOTS, chromium
from tests.system.support.clients import (
    Tenant,
    full_sandbox,  # noqa: F401
)
from tests.system.support.plans import DEPLOYMENT, PARAMETERS, PLANS

pytestmark = pytest.mark.clients


class Horizon:
    def __init__(self, page, tenant):
        self.page, self.tenant = page, tenant

    def log_in(self):
        self.page.goto("/")
        self.page.fill("#id_username", self.tenant.name)
        self.page.fill("#id_password", self.tenant.password)
        self.page.click("#loginBtn")
        self.page.wait_for_url("**/project/plans/")

    def shoot(self, name):
        self.page.screenshot(path=SCREENSHOTS / f"{name}.png", animations="disabled")

    def execute(self, workflow, /, **entered):
        """Fill in the form, wait for the execution, and read its output from the page."""
        page = self.page
        page.goto("/mistral/workflows/")
        page.locator(f'tr[data-object-id="{workflow}"]').get_by_role("link", name="Execute").click()
        for field, value in entered.items():
            page.fill(f"#id_{field}", forms.typed(value))
        self.shoot(f"{workflow}-form")
        page.locator(".modal [type=submit]").click()
        execution_id = page.locator(".alert-success").inner_text().split('"')[1]
        self.tenant.wait(self.tenant.client.get(execution_id))
        page.goto("/mistral/executions/")
        page.click(f'a[href$="{execution_id}/output"]')
        shown = page.locator(".modal .detail pre").last.text_content()
        self.shoot(f"{workflow}-output")
        return json.loads(shown)


@pytest.fixture(scope="module")
def horizon(full_sandbox):  # noqa: F811
    with Tenant(full_sandbox) as tenant, chromium() as browser:
        page = browser.new_page(base_url=full_sandbox.url("horizon"), viewport={"width": 1280, "height": 800})
        horizon = Horizon(page, tenant)
        horizon.log_in()
        yield horizon


def test_create_edit_and_deploy_a_plan_and_read_a_failure(horizon):
    created = horizon.execute(f"{PLANS}.create_deployment_plan", container="web", use_default_templates=True)
    assert created["message"] == "Plan created."
    edited = horizon.execute(f"{PARAMETERS}.update", container="web", parameters={"ComputeCount": 2})
    assert edited["revision"] == 2
    deployed = horizon.execute(f"{DEPLOYMENT}.deploy_plan", container="web")
    assert deployed["outputs"]["hostnames"]["Compute"] == ["web-compute-0", "web-compute-1"]

    failed = horizon.execute(f"{PLANS}.assign_networks", container="web", role="Compute", networks="Storge")
    assert failed["status"] == "FAILED"
    assert "did you mean 'Storage'?" in failed["message"]
    expect(horizon.page.locator(".modal")).to_contain_text(failed["message"])
    horizon.page.goto("/mistral/executions/")
    horizon.shoot("executions")


def test_a_workflows_definition_describes_its_inputs(horizon):
    horizon.page.goto("/mistral/workflows/")
    horizon.page.click(f'a[href$="{PARAMETERS}.get/definition"]')
    expect(horizon.page.locator(".modal")).to_contain_text("- revision: A revision of the plan.")


def test_a_cron_trigger_made_in_horizon_fires(horizon):
    page, mistral, workflow = horizon.page, horizon.tenant.mistral, "tripleo.maintenance.v1.backup_plans"
    page.goto("/mistral/cron_triggers/")
    page.get_by_role("link", name="Create Cron Trigger").click()
    page.fill("#id_name", "backups")
    page.select_option("#id_workflow_id", mistral.workflows.get(workflow).id)
    page.select_option("#id_input_source", "raw")
    page.fill("#id_input_data", '{"keep": 7}')
    page.fill("#id_schedule_pattern", "* * * * *")
    page.locator(".modal [type=submit]").click()
    expect(page.locator("tbody")).to_contain_text(workflow, timeout=30_000)
    horizon.shoot("cron-triggers")
    fired = wait_until(lambda: mistral.executions.list(workflow_name=workflow), 130)
    assert horizon.tenant.wait(fired[0]).succeeded


def test_every_real_form_has_the_fields_that_test_form_inputs_sends(horizon):
    read_fields = """async url => {
        const reply = await fetch(url, {headers: {"X-Requested-With": "XMLHttpRequest"}});
        const form = new DOMParser().parseFromString(await reply.text(), "text/html");
        return Object.fromEntries([...form.querySelectorAll("input[type=text]")].map(f => [f.name, f.value]));
    }"""
    for name in sorted(name for workbook in list_shipped_workbooks() for name in workbook.workflows):
        fields = horizon.page.evaluate(read_fields, f"/mistral/workflows/{name}/execute")
        expected = forms.prefilled(horizon.tenant.mistral.workflows.get(name))
        assert fields == {"workflow_name": name, "task_name": "", **expected}
