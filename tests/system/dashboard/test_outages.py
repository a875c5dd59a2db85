"""What the panel says while a service is down, or the pack is missing."""

import pytest
from playwright.sync_api import expect

from overcloud_dashboard.failures import describe_failure
from overcloud_pack.client import ClientError

pytestmark = pytest.mark.clients


def test_without_mistral_what_was_typed_is_kept(user, sandbox, plan):
    user.open(f"{plan.name}/count_role/?item=Compute")
    user.fill(count=7)
    sandbox.stop("mistral-api")
    try:
        user.click("Review Change")
        assert "Mistral is not answering" in user.text()
        user.shoot("outage")
    finally:
        sandbox.up()
    user.click("Try Again")
    user.click("Store Change")
    assert user.row("Compute").locator("td").nth(1).inner_text() == "7"


def test_without_swift_a_page_says_so_and_leaves_no_row(user, sandbox, tenant, plan):
    before = len(tenant.mistral.executions.list())
    sandbox.stop(sandbox.store_process)
    try:
        assert user.open(f"{plan.name}/").status == 503
        assert "cannot be reached" in user.text()
        user.shoot("no-swift")
    finally:
        sandbox.up()
    assert len(tenant.mistral.executions.list()) == before


def test_without_heat_the_plan_is_still_shown_and_no_state_is_guessed(user, sandbox, plan):
    plan.deploy()
    sandbox.stop("heat-api")
    try:
        user.open()
        assert "states are not known" in user.text()
        assert "Unknown" in user.row(plan.name).inner_text()
        assert user.open(f"{plan.name}/").status == 200
        expect(user.main.locator("[data-plans-part] .alert-danger")).to_contain_text("Heat")
        user.shoot("no-heat")
    finally:
        sandbox.up()
    expect(user.main.locator("[data-plans-part]")).to_contain_text("matches its stack")


def test_mistrals_words_for_a_missing_workflow_become_advice(tenant):
    with pytest.raises(ClientError) as refusal:
        tenant.start("tripleo.plan_management.v1.absent")
    assert "does not have overcloud-pack" in describe_failure(refusal.value).sentence
