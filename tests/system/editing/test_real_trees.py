"""TripleO's own templates, through the same workflows."""

import json

import pytest
import requests
import yaml

from tests import trees
from tests.system.support.plans import DEPLOYMENT, ENVIRONMENTS, PARAMETERS, PLANS, PlanUnderTest, source
from tripleo_actions.plan.archives import archive

pytestmark = pytest.mark.slow

CREATE = f"{PLANS}.create_deployment_plan"
LONG = 1500


def standalone(cloud, version):
    """One role that needs neither Nova nor Neutron."""
    files = archive.read_folder(trees.tree(version))
    files["roles_data.yaml"] = files["roles/Standalone.yaml"]
    files["network_data.yaml"] = files["network_data_undercloud.yaml"]
    plan = PlanUnderTest(cloud).create(files, layout="compact")
    plan.run(f"{ENVIRONMENTS}.update", environments={"environments/standalone/standalone-tripleo.yaml": True})
    return plan


def test_train_through_create_export_and_import(cloud):
    plan = PlanUnderTest(cloud)
    execution = plan.start(CREATE, source_url=source(cloud, trees.archive("11.6.0").read_bytes()))
    output = cloud.wait(execution, LONG).output
    assert output["status"] == "SUCCESS", output
    shipped = archive.read_folder(trees.tree("11.6.0"))
    exported = cloud.run(f"{PLANS}.export_deployment_plan", plan=plan.name)
    imported = PlanUnderTest(cloud)
    imported.run(f"{PLANS}.import_deployment_plan", source_url=exported["source_url"], layout="compact")
    files = imported.export()
    assert files == plan.export()
    assert files.keys() == plan.listing().keys()
    assert len(files.keys() - shipped.keys()) == len(output["diff"]["generated_files"]["added"]) == 145
    assert [path for path in shipped if shipped[path] != files[path]] == ["plan-environment.yaml"]


@pytest.mark.parametrize("version", ["8.4.1", "14.3.0", "18.0.0"])
def test_the_other_releases_are_accepted_as_shipped(cloud, version):
    plan = PlanUnderTest(cloud)
    plan.run(CREATE, source_url=source(cloud, trees.archive(version).read_bytes()), layout="compact")
    assert plan.data()["environments"][0] == {"path": "overcloud-resource-registry-puppet.yaml"}
    assert "Controller" in plan.export()["overcloud.yaml"].decode()


@pytest.mark.parametrize(("version", "too_large"), [("11.6.0", False), ("18.0.0", True)])
def test_heats_nested_validation_passes_and_its_tree_is_not_cut_off(cloud, version, too_large):
    plan = standalone(cloud, version)
    plan.run(f"{PARAMETERS}.update", parameters={"StandaloneCount": 1})
    assert (
        "StandaloneCount"
        in plan.refuse(f"{PARAMETERS}.update", parameters={"StandaloneCount": "x"})["message"]
    )
    output = plan.run(f"{PARAMETERS}.get")
    assert output["parameters"]["StandaloneCount"]["value"] == 1
    assert (output["heat_resource_tree"] is None) == too_large
    whole = requests.get(output["tempurl"], timeout=60).json() if too_large else output
    assert "StandaloneServiceChain" in whole["heat_resource_tree"]["NestedParameters"]
    assert plan.data()["passwords"]["AdminPassword"] not in json.dumps(whole)


def _port(address):
    return {
        "fixed_ips": [{"ip_address": address}],
        "subnets": [{"cidr": "192.0.2.0/24"}],
        "network": {"tags": ["192.0.2.0/24"]},
    }


def test_the_standalone_overcloud_is_created_and_updated_on_real_heat(cloud):
    plan = standalone(cloud, "18.0.0")
    declared = (
        (yaml.safe_load(content).get("parameters") or {}).items()
        for path, content in plan.export().items()
        if path.startswith("deployment/")
        and path.endswith(".yaml")
        and b"Image:\n" in content
        and ".j2" not in path
    )
    images = {
        name
        for item in declared
        for name, _ in item
        if name.startswith("Container") and name.endswith("Image")
    }
    ports = ("control_virtual_ip", "public_virtual_ip", "standalone-ctlplane")
    plan.set(
        **dict.fromkeys(images, "example.org/image"),
        StandaloneCount=1,
        SoftwareConfigTransport="POLL_SERVER_HEAT",
        DeployedServerPortMap={name: _port(f"192.0.2.{index}") for index, name in enumerate(ports, 10)},
    )
    for expected in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
        output = cloud.wait(plan.start(f"{DEPLOYMENT}.deploy_plan"), LONG).output
        assert output.get("stack_status") == expected, output
        plan.run(f"{PARAMETERS}.update", parameters={"TimeZone": "CET"})
    stack = cloud.heat.stacks.get(plan.name, resolve_outputs=False)
    assert cloud.heat.stacks.environment(stack.identifier)["parameter_defaults"]["TimeZone"] == "CET"
