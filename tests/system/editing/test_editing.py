"""Editing roles, networks, environments, parameters and passwords."""

import json

import pytest
import requests

from tests.system.support.plans import ENVIRONMENTS, PARAMETERS, PLANS, PlanUnderTest, example

pytestmark = pytest.mark.slow

TENANT = {"name": "Tenant", "vlan": 50, "ip_subnet": "172.16.0.0/24"}
REGISTRY = "overcloud-resource-registry.yaml"


@pytest.fixture
def plan(cloud):
    return PlanUnderTest(cloud).create()


@pytest.fixture(scope="module")
def unchanged(cloud):
    """Shared by tests that store nothing."""
    return PlanUnderTest(cloud).create()


def names(entries):
    return [entry["name"] for entry in entries]


def test_listing_and_validating(unchanged, cloud):
    assert names(unchanged.run(f"{PLANS}.list_roles")["roles_data"]) == ["Controller", "Compute"]
    assert cloud.action("tripleo.role.list", container=unchanged.name) == ["Controller", "Compute"]
    assert "BlockStorage" in names(unchanged.run(f"{PLANS}.list_available_roles")["available_roles"])
    assert names(unchanged.run(f"{PLANS}.list_networks")["network_data"]) == ["InternalApi", "Storage"]
    assert names(unchanged.run(f"{PLANS}.list_available_networks")["available_networks"]) == ["External"]
    assert len(unchanged.run(f"{PLANS}.validate_roles")["roles_data"]) == 2
    assert len(unchanged.run(f"{PLANS}.validate_networks")["network_data"]) == 2
    assert unchanged.run(f"{PLANS}.validate_roles_and_networks")["warnings"] == []
    assert unchanged.fail(f"{PLANS}.list_roles", roles_data_file="role_data.yaml")["code"] == "NotFound"


def test_role_edits_keep_order_and_comments_and_regenerate(plan):
    output = plan.run(f"{PLANS}.update_roles", roles=[{"name": "Aardvark", "custom": {"kept": True}}])
    assert (output["revision"], names(output["updated_roles"])) == (2, ["Controller", "Compute", "Aardvark"])
    assert output["diff"]["generated_files"]["added"] == ["nodes/aardvark-node.yaml"]
    assert plan.read("roles_data.yaml").startswith(example()["roles_data.yaml"])
    assert plan.data("roles_data.yaml")[2]["custom"] == {"kept": True}

    output = plan.run(f"{PLANS}.select_roles", role_names=["Controller", "Compute:ComputeFast", "Aardvark"])
    assert names(output["selected_roles"]) == ["Controller", "ComputeFast", "Aardvark"]
    plan.run(f"{PLANS}.delete_roles", role_names=["Aardvark"])
    nodes = {path for path in plan.listing() if path.endswith("-node.yaml")}
    assert nodes == {"nodes/controller-node.yaml", "nodes/computefast-node.yaml"}
    assert "AardvarkCount" not in plan.data("overcloud.yaml")["parameters"]


def test_network_edits_regenerate(plan):
    plan.run("tripleo.networks.v1.update_networks", networks=[TENANT])
    assert "network/tenant.yaml" in plan.listing()
    output = plan.run(f"{PLANS}.assign_networks", role="Compute", networks=["Tenant"])
    assert list(output["diff"]["roles"]["changed"]["Compute"]["networks"]["new"]) == ["InternalApi", "Tenant"]
    assert "Compute" in plan.refuse(f"{PLANS}.delete_networks", network_names=["Tenant"])["message"]
    plan.run(f"{PLANS}.assign_networks", role="Compute", networks=["InternalApi"], replace_all=True)
    assert (
        names(plan.run(f"{PLANS}.delete_networks", network_names=["Tenant"])["network_data"])[-1] == "Storage"
    )
    assert "network/tenant.yaml" not in plan.listing()
    assert plan.read("network_data.yaml") == example()["network_data.yaml"]


@pytest.mark.parametrize(
    ("workflow", "inputs", "causes"),
    [
        (
            "assign_networks",
            {"role": "Compute", "networks": ["Storge"]},
            ["Compute", "did you mean 'Storage'"],
        ),
        ("update_roles", {"roles": [{"name": "A", "CountDefault": -1, "tags": 3}]}, ["CountDefault", "tags"]),
        ("update_roles", {"roles": [{"CountDefault": 1}]}, ["name"]),
        ("update_roles", {"roles": [{"name": "A"}], "replace_all": True}, ["primary"]),
        ("select_roles", {"role_names": ["Controler"]}, ["did you mean 'Controller'"]),
        ("delete_roles", {"role_names": ["Absent"]}, ["Absent"]),
        (
            "update_networks",
            {"networks": [{**TENANT, "ip_subnet": "172.16.1.0/25", "vlan": 20}]},
            ["overlap", "20"],
        ),
    ],
)
@pytest.mark.smoke
def test_a_bad_edit_names_every_cause_and_changes_nothing(unchanged, workflow, inputs, causes):
    message = unchanged.refuse(f"{PLANS}.{workflow}", **inputs)["message"]
    assert [cause for cause in causes if cause not in message] == []


def test_an_unknown_network_in_whole_files_is_a_warning_but_fails_strict_validation(plan):
    plan.write("network_data.yaml", b"")
    warning = plan.run(f"{PLANS}.update_deployment_plan")["warnings"][0]
    assert (warning["file"], warning["line"] > 0) == ("roles_data.yaml", True)
    plan.set(ComputeCount=2)
    assert len(plan.fail(f"{PLANS}.validate_roles_and_networks")["problems"]) == 3


def test_environments_keep_their_order_and_rules(plan):
    update = f"{ENVIRONMENTS}.update"
    small, large, monitoring = (f"environments/{name}.yaml" for name in ("small", "large", "monitoring"))
    assert monitoring in plan.refuse(update, environments={large: True})["message"]
    assert "absent.yaml" in plan.refuse(update, environments={"absent.yaml": True})["message"]
    output = plan.run(update, environments={monitoring: True, large: True})
    assert output["plan_environment"]["environments"] == [
        {"path": item} for item in (REGISTRY, monitoring, large)
    ]
    assert output["plan_environment"]["passwords"]["AdminPassword"] == "******"
    assert output["diff"]["parameters"]["added"] == {"ControllerCount": 3, "ComputeCount": 4}
    assert large in plan.refuse(update, environments={small: True})["message"]
    groups = plan.run(f"{ENVIRONMENTS}.get")["capabilities"]["Deployment"]["environment_groups"]
    assert {environment["file"]: environment["enabled"] for environment in groups[1]["environments"]} == {
        small: False,
        large: True,
    }
    plan.run(update, environments={REGISTRY: True}, purge_missing=True)
    assert plan.data()["environments"] == [{"path": REGISTRY}]


def test_registry_overrides_and_inline_environments_reach_heats_request(plan, cloud):
    update = f"{ENVIRONMENTS}.update"
    inline = [{"parameter_defaults": {"CloudName": "inline.example.org"}}]
    plan.run(
        update, resource_registry={"OS::TripleO::Monitor": "OS::Heat::Value"}, inline_environments=inline
    )
    sent = cloud.action("tripleo.templates.process", container=plan.name)["environment"]
    assert sent["resource_registry"]["OS::TripleO::Monitor"] == "OS::Heat::Value"
    assert sent["parameter_defaults"]["CloudName"] == "inline.example.org"
    assert sent["parameter_defaults"]["AdminPassword"] == "******"
    assert (
        "outside the plan"
        in plan.refuse(update, resource_registry={"My::Type": "/nonexistent.yaml"})["message"]
    )
    plan.run(update, resource_registry={"OS::TripleO::Monitor": None}, inline_environments=[])
    assert (plan.data()["environments"], plan.data()["resource_registry"]) == ([{"path": REGISTRY}], {})


@pytest.mark.smoke
def test_parameters_are_set_traced_and_reset(plan):
    plan.run(f"{ENVIRONMENTS}.update", environments={"environments/small.yaml": True})
    assert "'ComputeCount'" in plan.refuse(f"{PARAMETERS}.update", parameters={"ComputeCuont": 1})["message"]
    output = plan.run(f"{PARAMETERS}.update", parameters={"ControllerCount": 3, "Spare": "<% 1 + 1 %>"})
    assert output["diff"]["parameters"]["changed"] == {"ControllerCount": {"old": 1, "new": 3}}
    assert "no template declares" in output["warnings"][0]["message"]
    assert b"  # Shown in the stack's `site` output.\n  TimeZone: UTC\n" in plan.read("plan-environment.yaml")
    wanted = ["ControllerCount", "ComputeCount", "Spare", "CloudName", "AdminPassword"]
    assert plan.run(f"{PARAMETERS}.get", names=wanted)["parameters"] == {
        "ControllerCount": {"value": 3, "source": "plan-environment.yaml: parameter_defaults"},
        "ComputeCount": {"value": 2, "source": "environments/small.yaml"},
        "Spare": {"value": "<% 1 + 1 %>", "source": "plan-environment.yaml: parameter_defaults"},
        "CloudName": {"value": "cloud.example.org", "source": "template default"},
        "AdminPassword": {"value": "******", "source": "plan-environment.yaml: passwords"},
    }
    plan.run(f"{PARAMETERS}.reset", names=["Spare"])
    assert plan.data()["parameter_defaults"] == {"TimeZone": "UTC", "ControllerCount": 3}
    plan.run(f"{PARAMETERS}.reset")
    assert "parameter_defaults" not in plan.data()
    assert "passwords" in plan.data()


@pytest.mark.parametrize(
    ("name", "value"), [("ControllerCount", "abc"), ("ComputeCount", -1), ("StorageMtu", "x")]
)
@pytest.mark.smoke
def test_heat_refuses_a_bad_value_before_it_is_stored(unchanged, name, value):
    error = unchanged.refuse(f"{PARAMETERS}.update", parameters={name: value})
    assert error["code"] == "StackRejected"
    assert name in error["message"]


def test_the_parameter_tree_has_tripleos_shapes_and_no_password(unchanged, cloud):
    nested = unchanged.run(f"{PARAMETERS}.get")
    assert nested["heat_resource_tree"]["NestedParameters"]["StorageNetwork"]["Parameters"]["StorageMtu"]
    assert nested["environment_parameters"] == {"TimeZone": "UTC"}
    flat = cloud.action("tripleo.parameters.get_flatten", container=unchanged.name)["heat_resource_tree"]
    assert flat["parameters"]["StorageMtu"]["default"] == 9000
    root = next(node for node in flat["resources"].values() if node["name"] == "Root")
    assert "Compute" in [flat["resources"][child]["name"] for child in root["resources"]]
    assert unchanged.data()["passwords"]["AdminPassword"] not in json.dumps([nested, flat])


def test_a_query_selects_and_is_bounded(unchanged):
    get = f"{PARAMETERS}.get"
    output = unchanged.run(
        get, query="$.heat_resource_tree.Parameters.keys().where($.endsWith('Count')).orderBy($)"
    )
    assert (output["result"], output["heat_resource_tree"]) == (["ComputeCount", "ControllerCount"], None)
    assert unchanged.fail(get, query="$.(")["problems"][0]["field"] == "query"
    assert "items" in unchanged.fail(get, query="range(1000000000).toList()")["message"]
    assert "did you mean 'CloudName'" in unchanged.fail(get, names=["Cloudname"])["message"]


def test_a_stored_change_whose_diff_is_too_large_still_succeeds(plan):
    value = "x" * 500_000
    output = plan.set(Large=value)
    assert plan.data()["parameter_defaults"]["Large"] == value
    whole = requests.get(output["message"].split()[-1], timeout=30).json()
    assert whole["diff"]["parameters"] == {"added": {"Large": value}}


def test_deprecated_and_unused_parameters(plan):
    plan.set(PublicHostname="old", Unheard=1, ComputeParameters={"TimeZone": "CET"})
    output = plan.run(f"{PLANS}.get_deprecated_parameters")
    assert output["deprecated"] == [{"parameter": "PublicHostname", "deprecated": True, "user_defined": True}]
    assert "Unheard" in output["unused"]
    assert output["invalid_role_specific"] == ["TimeZone"]


def test_passwords_are_made_once_and_rotated_on_request(plan, cloud):
    first = plan.run(f"{PLANS}.get_passwords")["passwords"]
    assert cloud.action("tripleo.parameters.generate_passwords", container=plan.name) == first
    output = plan.run(f"{PLANS}.rotate_passwords")
    second = cloud.action("tripleo.parameters.get_passwords", container=plan.name)
    assert set(output["rotated"]) == {name for name in first if first[name] != second[name]}
    assert "AdminPassword" in output["rotated"]
    assert not {"PcsdPassword", "KeystoneFernetKeys", "CephClusterFSID"} & set(output["rotated"])
    assert second["AdminPassword"] not in json.dumps(output)

    assert plan.run(f"{PLANS}.rotate_passwords", password_list=["KeystoneFernetKeys"])["rotated"] == [
        "KeystoneFernetKeys"
    ]
    keys, folder = plan.data()["passwords"]["KeystoneFernetKeys"], "/etc/keystone/fernet-keys"
    assert keys[f"{folder}/2"] == first["KeystoneFernetKeys"][f"{folder}/0"]
    assert (
        "AdminPassword" in plan.refuse(f"{PLANS}.rotate_passwords", password_list=["AdminPasword"])["message"]
    )


def test_the_actions_that_clients_call_return_tripleos_keys(plan, cloud):
    def action(name, **inputs):
        return cloud.action(f"tripleo.{name}", container=plan.name, **inputs)

    assert action("parameters.update", parameters={"ComputeCount": 2})["heat_resource_tree"]["parameters"]
    assert (
        action("parameters.update", parameters={"ComputeCount": 3}, validate=False)["template"]
        == "overcloud.yaml"
    )
    assert action("parameters.get")["environment_parameters"]["ComputeCount"] == 3
    assert "parameter_defaults" not in action("parameters.reset")
    assert (
        len(
            action("heat_capabilities.update", environments={"environments/small.yaml": True})["environments"]
        )
        == 2
    )
    assert "Operations" in action("heat_capabilities.get")
    processed = action("templates.process")
    assert (processed["stack_name"], len(processed["files"])) == (plan.name, 5)
    exported = cloud.action("tripleo.plan.export", plan=plan.name, delete_after=60, exports_container="mine")
    assert "x-delete-at" in cloud.swift.head_object("mine", exported["source_url"].rpartition("/")[2])


@pytest.mark.smoke
def test_sixteen_parallel_parameter_edits_all_land(plan, cloud):
    started = [plan.start(f"{PARAMETERS}.update", parameters={f"Value{index}": index}) for index in range(16)]
    assert sorted(cloud.wait(item).output.get("revision") for item in started) == list(range(2, 18))
    assert plan.data()["parameter_defaults"] == {
        "TimeZone": "UTC",
        **{f"Value{index}": index for index in range(16)},
    }


def test_sixteen_parallel_mixed_edits_all_land(plan, cloud):
    networks = [{"name": f"Net{index}", "ip_subnet": f"10.0.{index}.0/24"} for index in range(5)]
    started = [plan.start(f"{PLANS}.update_networks", networks=[network]) for network in networks]
    started += [plan.start(f"{PLANS}.update_roles", roles=[{"name": f"Role{index}"}]) for index in range(5)]
    started += [plan.start(f"{PARAMETERS}.update", parameters={f"Value{index}": index}) for index in range(6)]
    assert [cloud.wait(item).state for item in started] == ["SUCCESS"] * 16
    generated = {
        path for index in range(5) for path in (f"nodes/role{index}-node.yaml", f"network/net{index}.yaml")
    }
    assert generated <= plan.listing().keys()
    assert (len(plan.data()["parameter_defaults"]), len(plan.history())) == (7, 17)
