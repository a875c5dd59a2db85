"""Previews, drift and servers in the browser, on Nova, Neutron and Cinder."""

import pytest
from playwright.sync_api import expect

from tests.compute.tenant import ComputeTenant
from tests.system.support.agents import wait_until
from tests.system.support.plans import PlanUnderTest, example

pytestmark = pytest.mark.clients


@pytest.fixture(scope="module")
def tenant(sandbox, horizon_url):
    former = sandbox.shape
    sandbox.up(former.changed(extras=former.extras | {"compute"}))
    with ComputeTenant(sandbox) as tenant:
        yield tenant
    sandbox.up(former)


def test_a_rebuild_a_removal_drift_and_a_replacement(user, tenant):
    plan = PlanUnderTest(tenant, "shop").create(example("shop"), parameters={"web_count": 3})
    plan.deploy()
    user.open("shop/servers/")
    user.act("web/1", "Remove")
    user.store("web_count")
    plan.set(image="debian-13")
    user.preview("shop")
    losses = user.main.locator(".plans-losses tr").all_inner_texts()
    assert [loss.split()[0] for loss in losses if "image" in loss] == ["web/0/server", "web/2/server"]
    assert sum("web/1/server" in loss for loss in losses) == 1
    assert '"debian-12" -> "debian-13"' in user.main.locator(".plans-resources").inner_text()
    user.shoot("rebuild")
    user.accept_losses("shop")
    user.submit("Deploy")
    user.await_state("Succeeded")
    user.click("Servers")
    assert (user.row("web/1").count(), user.row("web/2").count()) == (0, 1)

    old = tenant.server("web-0")["id"]
    tenant.nova.post(f"/servers/{old}/action", json={"os-stop": None})
    wait_until(lambda: tenant.server("web-0")["status"] == "SHUTOFF")
    user.open("shop/")
    expect(user.main.locator(".plans-drift")).to_contain_text("web/0/server")
    user.shoot("drift")
    user.click("Replace", user.main.locator(".plans-drift"))
    user.submit("Preview")
    user.accept_losses("shop")
    user.submit("Deploy")
    user.await_state("Succeeded")
    assert tenant.server("web-0")["id"] != old
