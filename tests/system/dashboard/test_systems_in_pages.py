"""A plan's inputs, dependants and policy in the browser."""

import pytest
import yaml

from overcloud_pack.client import Plans
from tests.support.systems import make_template
from tests.system.support.plans import PlanUnderTest

pytestmark = pytest.mark.clients


def make_plan(tenant, name, **inputs):
    settings = {"template": "main.yaml", "generated_secrets": ["Token"], "inputs": inputs}
    files = {"main.yaml": make_template(list(inputs)), "plan-environment.yaml": settings}
    plan = PlanUnderTest(tenant, name).create(
        {path: yaml.safe_dump(data).encode() for path, data in files.items()}
    )
    plan.deploy()
    return plan


def test_inputs_and_dependants(user, tenant):
    base = make_plan(tenant, "network")
    make_plan(tenant, "database", Net={"output": "network.id"})
    make_plan(tenant, "app", Db={"output": "database.id"})
    user.open("database/")
    assert user.main.locator(".plans-inputs").inner_text() == "Net is the output id of network"
    assert user.main.locator(".plans-dependants").inner_text() == "app takes the output id as Db"
    boxes = user.main.locator(".plans-system g[fill=white] text[font-weight=bold]")
    assert boxes.all_text_contents() == ["network", "database", "app"]
    user.shoot("system")

    user.open("network/undeploy/")
    assert "database" in user.main.locator(".alert-danger").inner_text()
    assert not user.main.get_by_role("button", name="Undeploy").count()
    base.set(Salt="two")
    user.preview("network")
    assert "database takes the output id as Net" in user.text()
    user.accept_losses("network")
    user.submit("Deploy")
    user.await_state("Succeeded")
    user.open("database/")
    assert "one of its inputs has changed" in user.text()


def test_a_policy_is_shown_and_set(user, tenant):
    plan = make_plan(tenant, "guarded")
    user.open("guarded/")
    assert "need no approval" in user.main.locator(".plans-policy").inner_text()
    user.click("Set Policy")
    user.page.select_option("#id_approval", "anyone")
    user.fill(protect="key")
    user.store()
    assert "None may destroy key" in user.main.locator(".plans-policy").inner_text()
    assert Plans(tenant.client)["guarded"].policy()["in_force"] == {"approval": "anyone", "protect": ["key"]}
    plan.set(Salt="two")
    user.preview("guarded")
    assert "cannot be deployed" in user.text()
    assert user.main.locator(".plans-buttons .btn").all_inner_texts() == ["Back"]
