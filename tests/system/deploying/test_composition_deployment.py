"""Composed plans on real Heat."""

import functools
import uuid

import pytest

from tests.unit.tripleo_actions.compose.building import EXAMPLE, TUSKAR_PACKAGE, folder, opened
from tripleo_actions.plan.archives import archive

pytestmark = pytest.mark.slow

V1 = "tripleo.composition.v1."
DEPLOY = "tripleo.deployment.v1.deploy_plan"

PEERS = """
heat_template_version: 2018-08-31
parameters:
  count: {type: number, default: 0}
  peers: {type: comma_delimited_list, default: []}
  leader: {type: string, default: none, constraints: [{length: {min: 3}}]}
outputs:
  refs: {value: {list_join: [-, [node, {get_param: OS::stack_id}]]}}
  got: {value: [{get_param: count}, {get_param: peers}, {get_param: leader}]}
"""


@pytest.fixture
def stack_name(cloud, plan_name):
    yield plan_name
    for stack in cloud.heat.stacks.list(filters={"name": plan_name}):
        cloud.heat.stacks.delete(stack.id)


@pytest.fixture
def edit(cloud, stack_name):
    return lambda workflow, **inputs: cloud.run(V1 + workflow, container=stack_name, **inputs)


def outputs(cloud, stack_name):
    return {
        output["output_key"]: output["output_value"] for output in cloud.heat.stacks.get(stack_name).outputs
    }


def members(cloud, stack_name, group):
    nested = cloud.heat.resources.get(stack_name, group).physical_resource_id
    return {item.resource_name: item.physical_resource_id for item in cloud.heat.resources.list(nested)}


def register(cloud, name, copy):
    (path,) = (EXAMPLE / "providers").glob(f"{copy}-*")
    files = {item: content.decode() for item, content in folder(path).items()}
    text = files.pop(f"provider-{copy.partition('/')[0]}.yaml")
    cloud.run(V1 + "register_role", name=name, template=text, files=files)


def test_the_example_deploys_and_then_scales_upgrades_and_shrinks(cloud, stack_name, edit):
    database, web = (f"{name}-{uuid.uuid4().hex[:8]}" for name in ("database", "web"))
    for name, copy in ((database, "database/v1"), (web, "web/v1"), (web, "web/v2")):
        register(cloud, name, copy)
    edit("create_plan", description="A database, and one web role used twice.")
    edit("add_role", role=database, name="database")
    edit("add_role", role=web, name="web", version=1, count=2)
    edit("add_role", role=web, name="web-large")
    edit("share_parameter", name="key_name", value="operators")
    edit("bind_parameter", parameter="web::database", output="database::address")
    edit("bind_parameter", parameter="web-large::database", output="database::address")
    assert cloud.swift.get_object(stack_name, "plan.yaml")[1] == (EXAMPLE / "plan.yaml").read_bytes()

    refused = cloud.fail(DEPLOY, container=stack_name)
    assert (refused["code"], len(refused["problems"])) == ("DeploymentRefused", 4)
    assert not list(cloud.heat.stacks.list(filters={"name": stack_name}))

    images = {"database::image_id": "db", "web::image_id": "plain", "web-large::image_id": "tuned"}
    others = {
        "database::admin_password": "long-enough",
        "web-large::flavor": "large",
        "web-large::workers": 16,
    }
    edit("set_parameters", parameters=images | others)
    cloud.run(DEPLOY, container=stack_name)

    first = outputs(cloud, stack_name)
    of_group = functools.partial(members, cloud, stack_name)
    had = {group: of_group(group) for group in ("database", "web")}
    script = "#!/bin/sh\nsystemctl enable --now {}\n".format
    common = {
        "key_name": "operators",
        "database": first["database::address"][0],
        "user_data": script("nginx"),
    }
    small = {**common, "image": "plain", "flavor": "small"}
    assert first["database::server"] == [
        {"key_name": "operators", "image": "db", "user_data": script("postgresql")}
    ]
    assert first["web::server"] == [small, small]
    assert first["web-large::server"] == [{**common, "image": "tuned", "flavor": "large", "workers": 16}]

    edit("set_parameters", counts={"web": 3})
    upgraded = edit("upgrade_role", name="web")
    assert (upgraded["previous_version"], upgraded["version"], upgraded["added"]) == (1, 2, ["workers"])
    cloud.run(DEPLOY, container=stack_name)

    second, grown = outputs(cloud, stack_name), of_group("web")
    assert second["web::server"] == [{**small, "workers": 4}] * 3
    assert second["web::address"][:2] == first["web::address"]
    assert second["web-large::address"] == first["web-large::address"]
    assert had["web"].items() < grown.items()

    edit("set_parameters", counts={"web": 2}, remove_members={"web": [0]})
    edit("remove_role", name="web-large")
    assert cloud.fail(DEPLOY, container=stack_name)["code"] == "DeploymentRefused"
    cloud.run(DEPLOY, container=stack_name, allow_destroy=True)

    third = outputs(cloud, stack_name)
    assert of_group("web") == {index: grown[index] for index in ("1", "2")}
    assert third["web::address"] == second["web::address"][1:]
    assert (of_group("database"), third["database::address"]) == (had["database"], first["database::address"])
    assert {item.resource_name for item in cloud.heat.resources.list(stack_name)} == {"database", "web"}


def test_bindings_outlive_member_zero_and_a_parameter_may_be_called_count(cloud, stack_name, edit):
    role = f"peers-{uuid.uuid4().hex[:8]}"
    cloud.run(V1 + "register_role", name=role, template=PEERS)
    edit("create_plan")
    edit(
        "add_roles", instances=[{"role": role, "name": "seeds", "count": 2}, {"role": role, "name": "client"}]
    )
    edit("set_parameters", parameters={"client::count": 7}, remove_members={"seeds": [0]})
    edit("bind_parameter", parameter="client::peers", output="seeds::refs")
    edit("bind_parameter", parameter="client::leader", output="seeds::refs")

    cloud.run(DEPLOY, container=stack_name)

    seeds = [f"node-{stack_id}" for _, stack_id in sorted(members(cloud, stack_name, "seeds").items())]
    assert sorted(members(cloud, stack_name, "seeds")) == ["1", "2"]
    assert outputs(cloud, stack_name)["client::got"] == [[7, seeds, seeds[0]]]
    preview = cloud.run("tripleo.deployment.v1.preview_plan", container=stack_name)
    assert preview["destroys"] == [], "the role's count was taken for the size of its group"


@pytest.mark.smoke
def test_a_package_from_tuskar_imports_and_deploys(cloud, stack_name, edit, web):
    (web.root / "tuskar.tar.gz").write_bytes(archive.pack(opened(TUSKAR_PACKAGE)))
    source_url = f"{web.url}/tuskar.tar.gz"
    cloud.run(
        "tripleo.plan_management.v1.import_deployment_plan", container=stack_name, source_url=source_url
    )
    assert edit("describe")["missing"] == ["block-storage-2::image_id"]
    edit("set_parameters", parameters={"block-storage-2::image_id": "disks"})

    cloud.run(DEPLOY, container=stack_name)

    assert outputs(cloud, stack_name) == {
        "controller-1::booted": [["control-image", "default", 8080]],
        "block-storage-2::booted": [["disks", "default", 80]] * 2,
    }
    assert {item.resource_name for item in cloud.heat.resources.list(stack_name)} == {
        "controller",
        "block-storage",
    }
