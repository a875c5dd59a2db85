"""Roles, networks, environments, parameters and history in the browser."""

import pytest
import yaml

from tests.system.support.browser import colleague_of
from tests.system.support.plans import PLANS, PlanUnderTest, single_template

pytestmark = pytest.mark.clients

PARAMETERS = {
    "Size": {"type": "string", "default": "small", "constraints": [{"allowed_values": ["small", "large"]}]},
    "Port": {
        "type": "number",
        "default": 80,
        "description": "Where it listens.",
        "constraints": [{"range": {"min": 1, "max": 65535}}],
    },
    "Debug": {"type": "boolean", "default": False},
    "Resolvers": {"type": "comma_delimited_list", "default": "a,b"},
    "Labels": {"type": "json", "default": {}},
    "Zone": {"type": "string", "default": "a1", "constraints": [{"allowed_pattern": "[a-z][0-9]"}]},
    "Licence": {"type": "string", "default": "", "hidden": True},
}


def stored(plan, path):
    return yaml.safe_load(plan.export()[path])


def test_roles(user, plan):
    user.open(f"{plan.name}/roles/")
    user.click("Add Role")
    user.page.select_option("#id_base", "Compute")
    user.click("Review Change")
    assert "none of the plan's roles" in user.problem("name")
    user.fill(name="Edge")
    user.store("Edge")
    user.act("Edge", "Set Count")
    user.fill(count="1O")
    user.click("Review Change")
    assert ("Enter a number" in user.problem("count"), user.page.input_value("#id_count")) == (True, "1O")
    user.fill(count=4)
    user.store("EdgeCount", "1 (default)")
    user.act("Edge", "Set Networks")
    user.page.get_by_label("Storage").check()
    user.store("Edge.networks")
    user.act("Edge", "Edit")
    user.fill(description="Far away.", ServicesDefault="Hypervisor\n\nCache\n")
    user.review()
    user.shoot("review")
    user.click("Store Change")
    user.act("Compute", "Remove")
    user.store("Removed")
    user.shoot("roles")
    assert user.row("Edge").locator("td").all_inner_texts()[1:3] == ["4", "InternalApi, Storage"]
    _, edge = stored(plan, "roles_data.yaml")
    assert (edge["ServicesDefault"], edge["CountDefault"]) == (["Hypervisor", "Cache"], 1)


def test_networks(user, plan):
    user.open(f"{plan.name}/networks/")
    user.click("Add Network")
    user.fill(name="Backup", ip_subnet="10.9.0.0/33", vlan=90, allocation_pools="10.9.0.10 - 10.9.0.99")
    user.click("Review Change")
    assert user.problem("ip_subnet")
    assert user.page.input_value("#id_allocation_pools") == "10.9.0.10 - 10.9.0.99"
    user.shoot("network-problem")
    user.fill(ip_subnet="10.9.0.0/24")
    user.store("Backup", "10.9.0.0/24")
    user.click("Add Network")
    user.click("External")
    user.store("External")
    user.act("Storage", "Edit")
    user.fill(mtu="")
    user.store("Storage.mtu")
    user.shoot("networks")
    user.act("Storage", "Remove")
    user.click("Review Change")
    assert "Controller" in user.main.locator(".alert-danger").inner_text()
    user.click("Back")
    user.act("External", "Remove")
    user.store("External")
    _, storage, backup = stored(plan, "network_data.yaml")
    assert storage.keys() == {"name", "name_lower", "vlan", "ip_subnet", "allocation_pools"}
    pools = [{"start": "10.9.0.10", "end": "10.9.0.99"}]
    assert backup == {"name": "Backup", "ip_subnet": "10.9.0.0/24", "vlan": 90, "allocation_pools": pools}


def test_environments(user, plan):
    user.open(f"{plan.name}/environments/")
    user.page.check("[value='environments/large.yaml']")
    user.click("Review Change")
    assert "requires environments/monitoring.yaml" in user.main.locator(".checkbox.has-error").inner_text()
    user.shoot("environments")
    user.page.check("[value='environments/monitoring.yaml']")
    user.store("environments/large.yaml", "ComputeCount")
    user.click("Change Order")
    user.page.get_by_label("environments/large.yaml").fill("3")
    user.store("order")
    order = ["overcloud-resource-registry.yaml", "environments/monitoring.yaml", "environments/large.yaml"]
    assert user.main.locator(".plans-order li").all_inner_texts() == order


def test_each_type_of_parameter_has_its_field(user, tenant):
    plan = PlanUnderTest(tenant).create(single_template(parameters=PARAMETERS), layout="compact")

    def open_form(name):
        user.open(f"{plan.name}/set_parameter/?item={name}")

    user.open(f"{plan.name}/parameters/?search=listens")
    assert user.main.locator("tbody tr").count() == 1
    user.act("Port", "Set")
    user.fill(value=70000)
    user.click("Review Change")
    assert "65535" in user.problem("value")
    user.shoot("parameter")
    for name, value in (
        ("Port", 8080),
        ("Resolvers", "x\ny"),
        ("Labels", "since: 2020-01-01\nracks: [1, 2]"),
    ):
        open_form(name)
        user.fill(value=value)
        user.store(name)
    for name, value in (("Size", "large"), ("Debug", "true")):
        open_form(name)
        user.page.select_option("#id_value", value)
        user.store(name)
    open_form("Zone")
    user.fill(value="nowhere")
    user.click("Review Change")
    assert "pattern" in user.problem("value")
    user.open(f"{plan.name}/parameters/")
    user.shoot("parameters")
    user.act("Size", "Reset")
    user.store("Size")
    assert stored(plan, "plan-environment.yaml")["parameter_defaults"] == {
        "Port": 8080,
        "Resolvers": ["x", "y"],
        "Labels": {"since": "2020-01-01", "racks": [1, 2]},
        "Debug": True,
    }


def test_a_secret_is_write_only(user, tenant, plan):
    secret, pages = "correct horse battery staple", []
    user.open(f"{plan.name}/set_parameter/?item=AdminPassword")
    user.fill(secret=secret)
    user.review()
    pages.append(user.page.content())
    user.shoot("secret")
    user.click("Store Change")
    for path in ("parameters/", "set_parameter/?item=AdminPassword", "revision/?item=2"):
        user.open(f"{plan.name}/{path}")
        pages.append(user.page.content())
    inputs = [item.input for item in tenant.mistral.executions.list()]
    assert not any(secret in text for text in (*pages, *inputs))
    assert plan.run(f"{PLANS}.get_passwords")["passwords"]["AdminPassword"] == secret


def test_a_change_is_refused_once_a_colleague_has_changed_the_plan(user, visit, tenant, plan):
    with colleague_of(tenant) as colleague:
        other = visit(colleague)
        for window, count in ((user, 5), (other, 2)):
            window.open(f"{plan.name}/count_role/?item=Compute")
            window.fill(count=count, reason=f"Grow to {count}")
        user.review()
        other.store("ComputeCount")
    user.click("Store Change")
    assert f"revision 2 by {colleague.name}: Grow to 2" in user.text()
    assert stored(plan, "plan-environment.yaml")["parameter_defaults"]["ComputeCount"] == 2
    user.shoot("stale")

    user.review()
    user.fill(count=6)
    user.click("Store Change")
    assert "Nothing is stored yet" in user.text(), "What was not reviewed is not stored."
    user.click("Store Change")

    user.click("History")
    assert user.row("2").locator("td").all_inner_texts()[2:4] == [colleague.name, "Grow to 2"]
    user.shoot("history")
    user.act("3", "Show Changes")
    assert "+  ComputeCount: 6" in user.text()
    user.shoot("revision")
    user.click("History")
    user.act("1", "Roll Back")
    user.store("ComputeCount")
    assert "ComputeCount" not in stored(plan, "plan-environment.yaml")["parameter_defaults"]


def test_a_second_try_keeps_what_another_tab_changed(user, visit, tenant, plan):
    other = visit(tenant)
    for window, values in ((user, {"vlan": 77}), (other, {"mtu": 1400})):
        window.open(f"{plan.name}/edit_network/?item=Storage")
        window.fill(**values)
    other.store()
    user.click("Review Change")
    assert user.page.input_value("#id_mtu") == "1400"
    user.store("Storage.vlan")
    storage = stored(plan, "network_data.yaml")[1]
    assert (storage["vlan"], storage["mtu"]) == (77, 1400)

    tenant.swift.put_object(plan.name, "environments/own.yaml", b"parameter_defaults: {TimeZone: CET}")
    for window, name in ((user, "own"), (other, "monitoring")):
        window.open(f"{plan.name}/environments/")
        window.page.check(f"[value='environments/{name}.yaml']")
    other.store()
    user.click("Review Change")
    user.store()
    enabled = user.main.locator(".plans-order li").all_inner_texts()
    assert enabled[1:] == ["environments/monitoring.yaml", "environments/own.yaml"]


def test_a_first_role_and_a_network_under_another_name(user, tenant, plan):
    user.open(f"{plan.name}/add_network/?item=External")
    user.fill(name="Outside")
    user.store("Outside")
    assert "name_lower" not in stored(plan, "network_data.yaml")[-1]

    empty = PlanUnderTest(tenant).create(single_template())
    user.open(f"{empty.name}/add_role/")
    user.fill(name="Web")
    user.store("Web")
    assert stored(empty, "roles_data.yaml") == [{"name": "Web", "tags": ["primary"]}]


def test_a_new_role_does_not_get_a_removed_ones_count(user, plan):
    plan.set(ComputeCount=7)
    user.open(f"{plan.name}/remove_role/?item=Compute")
    user.store()
    user.click("Add Role")
    user.page.select_option("#id_base", "")
    user.fill(name="Compute")
    user.store()
    assert user.row("Compute").locator("td").nth(1).inner_text() == "0"


def test_only_what_nothing_supplies_has_no_value(user, plan):
    user.open(f"{plan.name}/parameters/")
    assert "its parent template" in user.text()
    assert "No value" not in user.text()


def test_a_plan_that_was_broken_in_swift_can_be_rolled_back(user, tenant, plan):
    tenant.swift.put_object(plan.name, "roles_data.yaml", b"- name: [")
    assert user.open(f"{plan.name}/").status == 200
    assert "roles_data.yaml" in user.main.locator(".alert-warning").first.inner_text()
    user.click("History")
    user.act("1", "Roll Back")
    user.store("roles_data.yaml")
    user.click("Roles")
    assert user.row("Compute").count() == 1
