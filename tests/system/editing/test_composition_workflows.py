"""The role catalogue and the editing of composed plans, on real Mistral and Swift."""

import json
import uuid

import pytest

from overcloud_pack.services.swift import Swift
from tests.unit.tripleo_actions.compose.building import NUMBER, STRING, template
from tripleo_actions.compose import roles
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.catalogue import CONTAINER, INDEX, Catalogue, Registered

pytestmark = pytest.mark.slow

V1 = "tripleo.composition.v1."
SECRET = "correct-horse"


@pytest.fixture
def role_name():
    return f"role-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="module")
def node(cloud):
    name = f"node-{uuid.uuid4().hex[:8]}"
    text = template(key=STRING, port={**NUMBER, "default": 80}, pin={**STRING, "hidden": True})
    cloud.run(V1 + "register_role", name=name, template=text)
    return name


@pytest.fixture
def plan(cloud, plan_name, node):
    """A plan at revision 2, with the instances a and b."""
    cloud.run(V1 + "create_plan", container=plan_name)
    instances = [{"role": node, "name": "a"}, {"role": node, "name": "b", "count": 2}]
    cloud.run(V1 + "add_roles", container=plan_name, instances=instances)
    return plan_name


def objects(cloud, container):
    return {entry["name"]: entry["hash"] for entry in cloud.swift.get_container(container)[1]}


def described(cloud, container):
    return {
        instance["name"]: instance
        for instance in cloud.run(V1 + "describe", container=container)["instances"]
    }


def test_only_changed_content_makes_a_version(cloud, other_cloud, role_name, web):
    text = template(port=NUMBER) + "description: Serves\nresources: {run: {get_file: bin/run.sh}}\n"
    source = Plan("").changed({"web.yaml": text.encode(), "bin/run.sh": b"one", "README": b"unused"})
    (web.root / f"{role_name}.tar.gz").write_bytes(archive.pack(source))

    outputs = [
        cloud.run(V1 + "register_role", name=role_name, **given)
        for given in (
            {"template": text, "files": {"bin/run.sh": "one"}},
            {"template": "web.yaml", "source_url": f"{web.url}/{role_name}.tar.gz"},
            {"template": text, "files": json.dumps({"bin/run.sh": "two"})},
        )
    ]
    incomplete = cloud.fail(V1 + "register_role", name=role_name, template=text)
    listed = [role for role in cloud.run(V1 + "list_roles")["roles"] if role["name"] == role_name]

    assert [(output["version"], output["created"]) for output in outputs] == [
        (1, True),
        (1, False),
        (2, True),
    ]
    assert (incomplete["code"], incomplete["problems"][0]["field"]) == ("InvalidRole", "get_file")
    assert [(entry["version"], entry["latest"]) for entry in listed] == [(1, False), (2, True)]
    assert (listed[0]["description"], listed[0]["parameters"]) == ("Serves", {"port": NUMBER})
    assert other_cloud.fail(V1 + "list_roles", name=role_name)["code"] == "NotFound"


def test_parallel_registrations_each_get_a_version(cloud, role_name):
    started = [
        cloud.start(V1 + "register_role", name=role_name, template=template(**{f"p{n}": STRING}))
        for n in range(4)
    ]

    assert sorted(cloud.wait(item).output["version"] for item in started) == [1, 2, 3, 4]


def test_a_repeated_task_makes_no_second_version(cloud, role_name):
    url = cloud.session.get_endpoint(service_type="object-store")
    catalogue = Catalogue(Swift(url, url, cloud.session.get_token()))
    first, second = (roles.gather(role_name, template(**{key: STRING}), {}, {}) for key in "ab")

    catalogue.register(role_name, first, "the task")
    catalogue.register(role_name, second, "another task")

    assert catalogue.register(role_name, first, "the task") == Registered(1, created=True)


def test_a_damaged_or_newer_catalogue_is_refused_clearly(admin_cloud, role_name):
    given = {"name": role_name, "template": template(**{role_name: STRING})}
    admin_cloud.run(V1 + "register_role", **given)
    index = json.loads(admin_cloud.swift.get_object(CONTAINER, INDEX)[1])

    admin_cloud.swift.delete_object(CONTAINER, f"contents/{index['roles'][role_name][0]['digest']}.json")
    assert admin_cloud.fail(V1 + "list_roles", name=role_name)["code"] == "DamagedCatalogue"
    admin_cloud.run(V1 + "register_role", **given)
    assert len(admin_cloud.run(V1 + "list_roles", name=role_name)["roles"]) == 1

    admin_cloud.swift.put_object(CONTAINER, INDEX, json.dumps({**index, "format": 2}))
    try:
        assert admin_cloud.fail(V1 + "register_role", **given)["code"] == "UnsupportedFormat"
    finally:
        admin_cloud.swift.put_object(CONTAINER, INDEX, json.dumps(index))


@pytest.mark.smoke
def test_refused_changes_say_why_and_store_nothing(cloud, plan, node):
    cloud.run(V1 + "set_parameters", container=plan, parameters={"a::port": 81})
    cloud.run(V1 + "bind_parameter", container=plan, parameter="a::key", output="b::address")
    before = objects(cloud, plan)
    refusals = [
        ("create_plan", {}, "PlanExists", plan),
        ("add_role", {"role": node, "name": "a"}, "InstanceExists", "another `name`"),
        ("add_role", {"role": node[:-1]}, "NotFound", f"did you mean '{node}'"),
        (
            "add_roles",
            {"instances": [{"role": node}, {"role": node, "count": -1}]},
            "InvalidInput",
            "[1].count",
        ),
        ("upgrade_role", {"name": "a", "version": 9}, "NotFound", "latest is 1"),
        ("remove_role", {"name": "b"}, "InstanceInUse", "a::key"),
        ("set_parameters", {"parameters": {"a::prot": 1, "b::port": 1}}, "InvalidInput", "mean 'a::port'"),
        ("set_parameters", {"counts": {"a": 2}, "expected_revision": 2}, "StaleRevision", "revision 4"),
        ("share_parameter", {"name": "port"}, "ParameterClash", "a::port: is 81"),
        ("unshare_parameter", {"name": "port"}, "NotFound", "no shared parameter"),
        ("bind_parameter", {"parameter": "b::key", "output": "a::address"}, "BindingCycle", "a -> b -> a"),
        ("unbind_parameter", {"parameter": "a::kye"}, "NotFound", "mean 'a::key'"),
        ("describe", {"names": ["c"]}, "NotFound", "no instance 'c'"),
    ]

    for workflow, inputs, code, cause in refusals:
        error = cloud.fail(V1 + workflow, container=plan, **inputs)
        assert error["code"] == code, error
        assert cause in error["message"]
    assert objects(cloud, plan) == before


def test_sharing_and_binding_can_be_undone(cloud, plan):
    shared = cloud.run(V1 + "share_parameter", container=plan, name="pin", value=SECRET)
    cloud.run(V1 + "bind_parameter", container=plan, parameter="a::key", output="b::address")
    parted = cloud.run(V1 + "unshare_parameter", container=plan, name="pin")
    unbound = cloud.run(V1 + "unbind_parameter", container=plan, parameter="a::key")
    description = cloud.run(V1 + "describe", container=plan)

    assert shared["members"] == parted["members"] == ["a::pin", "b::pin"]
    assert sorted(unbound["missing"]) == sorted(description["missing"]) == ["a::key", "b::key"]
    assert {suggestion["name"] for suggestion in description["suggestions"]} == {"key", "port", "pin"}
    assert SECRET not in json.dumps([shared, parted, description])
    assert cloud.swift.get_object(plan, "environment.yaml")[1].count(SECRET.encode()) == 2


def test_a_composed_plan_is_an_ordinary_plan(cloud, plan):
    at_two = objects(cloud, plan)

    dry = cloud.run(V1 + "set_parameters", container=plan, counts={"b": 5}, dry_run=True)
    assert dry["diff"]["parameters"] == {"changed": {"b::count": {"old": 2, "new": 5}}}
    assert objects(cloud, plan) == at_two

    updated = cloud.run("tripleo.parameters.v1.update", container=plan, parameters={"a::port": "8080"})
    assert updated["diff"]["files"] == {"changed": ["environment.yaml"]}
    assert described(cloud, plan)["a"]["parameters"]["port"]["value"] == 8080
    cloud.run("tripleo.parameters.v1.reset", container=plan, names=["a::port"])
    assert objects(cloud, plan) == at_two

    cloud.run(V1 + "remove_role", container=plan, name="b")
    cloud.swift.put_object(plan, "plan.yaml", b"resources:\n  - a\n")
    broken = cloud.fail(V1 + "describe", container=plan)
    assert (broken["code"], broken["problems"][0]["file"]) == ("InvalidPlan", "plan.yaml")
    cloud.run("tripleo.revisions.v1.rollback", container=plan, revision=2)
    assert objects(cloud, plan) == at_two


def test_an_export_stands_alone_in_a_project_without_the_role(cloud, other_cloud, plan, node, web):
    cloud.run(V1 + "set_parameters", container=plan, parameters={"a::pin": SECRET, "a::key": "ops"})
    export = cloud.run(
        "tripleo.plan_management.v1.export_deployment_plan", plan=plan, include_passwords=False
    )
    container, name = export["source_url"].removeprefix("swift://").split("/")
    (web.root / name).write_bytes(cloud.swift.get_object(container, name)[1])

    other_cloud.run(
        "tripleo.plan_management.v1.import_deployment_plan", container=plan, source_url=f"{web.url}/{name}"
    )
    other_cloud.run(V1 + "add_role", container=plan, role=node)

    instances = described(other_cloud, plan)
    assert list(instances) == ["a", "b", node]
    assert instances["a"]["parameters"]["key"]["value"] == "ops"
    assert instances["a"]["parameters"]["pin"]["source"] == "missing"
