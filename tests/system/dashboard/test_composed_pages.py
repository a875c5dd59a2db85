"""A composed plan in the browser, from an empty catalogue on."""

import pytest
import yaml

from tests.system.support.plans import PlanUnderTest, example

pytestmark = pytest.mark.clients


def role(*parameters):
    declared = {name: {"type": "string", "default": "none"} for name in parameters}
    template = {
        "heat_template_version": "rocky",
        "parameters": declared,
        "outputs": {"address": {"value": "10.0.0.1"}},
    }
    return yaml.safe_dump(template).encode()


def test_instances_versions_shared_values_and_bindings(user, tenant):
    def register(name, template):
        user.click("Add Role to Catalogue")
        user.fill(name=name)
        user.upload("template", template)
        user.click("Add Role")

    def described():
        return PlanUnderTest(tenant, "shop").run("tripleo.composition.v1.describe")

    user.open("_create/")
    user.fill(name="shop")
    user.page.check("[value=composed]")
    user.click("Create Plan")
    assert "no instances yet" in user.text()
    user.click("Instances")
    for name, template in (("db", role("Domain")), ("web", role("Domain", "Database"))):
        register(name, template)
        user.click("Add Instance")
        user.page.select_option("#id_role", f"{name} 1")
        user.store()
    register("web", role("Domain", "Database", "Theme"))
    user.act("web", "Set Version")
    user.store()
    user.act("web", "Set Count")
    user.fill(counts=3)
    user.store("Changed")
    user.click("Share a Value")
    user.click("Domain")
    user.shoot("share")
    user.store()
    user.click("Bind a Parameter")
    user.page.select_option("#id_parameter", "web::Database")
    user.page.select_option("#id_output", "db::address")
    user.store("web::Database", "db::address")
    user.act("Domain", "Set Value")
    user.fill(value="shop.example.org")
    user.store("shop.example.org")
    user.click("Instances")
    user.shoot("instances")
    found = described()
    assert [
        (instance["name"], instance["version"], instance["count"]) for instance in found["instances"]
    ] == [
        ("db", 1, 1),
        ("web", 2, 3),
    ]
    assert (found["shared"][0]["value"], found["bindings"][0]["output"]) == (
        "shop.example.org",
        "db::address",
    )
    user.click("Overview")
    assert "output of db" in user.main.locator("svg").text_content()
    user.shoot("overview-composed")

    user.click("Instances")
    user.act("db", "Remove")
    user.click("Review Change")
    assert "web::Database" in user.main.locator(".alert-danger").inner_text()
    user.click("Back")
    for row, action in (("web::Database", "Unbind"), ("Domain", "Stop Sharing"), ("db", "Remove")):
        user.act(row, action)
        user.store()
    found = described()
    assert ([instance["name"] for instance in found["instances"]], found["shared"], found["bindings"]) == (
        ["web"],
        [],
        [],
    )


def test_an_imported_plans_own_roles_serve(user, tenant):
    plan = PlanUnderTest(tenant).create(example("composed"))
    first = plan.run("tripleo.composition.v1.describe")["instances"][0]
    user.open(f"{plan.name}/upgrade_instance/?item={first['name']}")
    assert "Nothing would change" in user.review().inner_text()
    user.open(f"{plan.name}/add_instance/")
    user.page.select_option("#id_role", f"{first['role']} {first['version']}")
    user.fill(name="second")
    user.store("second")
