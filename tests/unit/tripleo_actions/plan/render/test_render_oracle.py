"""Each release's own tools/process-templates.py says what we must generate, byte for byte."""

import os
import subprocess
import sys
from functools import cache

import pytest

from overcloud_pack import yaml_io
from tests import trees
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Plan
from tripleo_actions.plan.render import generate, generate_with


@cache
def shipped(version):
    return archive.unpack(trees.archive(version).read_bytes())


def network(name, number, **more):
    pool = {"start": f"10.{number}.0.10", "end": f"10.{number}.0.99"}
    return {
        "name": name,
        "vlan": number,
        "ip_subnet": f"10.{number}.0.0/24",
        "allocation_pools": [pool],
        **more,
    }


def role(name, networks, version, **more):
    subnets = {network: {"subnet": f"{network.lower()}_subnet"} for network in networks}
    services = ["OS::TripleO::Services::Sshd", "OS::TripleO::Services::Timezone"]
    return {
        "name": name,
        "networks": networks if version == "8.4.1" else subnets,
        "ServicesDefault": services,
        **more,
    }


def own_settings(version):
    roles = [
        role(
            "ComputeOvsDpdkEdge", ["InternalApi", "Replica"], version, deprecated_nic_config_name="edge.yaml"
        ),
        role("Head", ["External", "InternalApi"], version, tags=["primary", "controller"], CountDefault=3),
        role("CephCold", ["Replica", "Legacy"], version, description="Données froides\n", tags=["cold"]),
        role("Bare", [], version, disable_constraints=True),
    ]
    leaf = {
        "ip_subnet": "10.9.0.0/24",
        "allocation_pools": [{"start": "10.9.0.4", "end": "10.9.0.9"}],
        "vlan": 9,
    }
    networks = [
        network("Legacy", 1, name_lower="legacy", enabled=False),
        network("InternalApi", 2, name_lower="private", service_net_map_replace="internal_api", vip=True),
        network("Replica", 3, mtu=9000, subnets={"replica_leaf": leaf}),
        network("External", 4, name_lower="external", vip=True, ipv6=True, ipv6_subnet="2001:db8::/64"),
    ]
    excludes = {"name": ["puppet/bare-role.yaml", "network/ports/replica.yaml", "overcloud.yaml"]}
    files = {ROLES_DATA: roles, NETWORK_DATA: networks, "j2_excludes.yaml": excludes}
    legacy = {"puppet/old.role.j2.yaml": b"name: {{role}}\nfree: {{disable_constraints}}\n"}
    return {path: yaml_io.dump(data) for path, data in files.items()} | legacy


def oracle(files, folder):
    needed = {NETWORK_DATA: b""} | {
        path: content
        for path, content in files.items()
        if ".j2" in path or "/" not in path or path == "tools/process-templates.py"
    }
    for path, content in needed.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    command = [sys.executable, "tools/process-templates.py", "--network-data", NETWORK_DATA]
    subprocess.run(
        command, cwd=folder, env={**os.environ, "PYTHONUTF8": "1"}, check=True, capture_output=True
    )
    return {
        path: content for path, content in archive.read_folder(folder).items() if needed.get(path) != content
    }


@pytest.mark.sweep
@pytest.mark.parametrize(
    "version",
    [pytest.param(version, marks=[pytest.mark.slow] * (version != "11.6.0")) for version in trees.VERSIONS],
)
@pytest.mark.parametrize("settings", [lambda _: {}, own_settings], ids=["shipped", "own"])
def test_outputs_equal_the_releases_own(version, settings, tmp_path):
    files = shipped(version) | settings(version)
    plan = generate(Plan("test").changed(files))
    expected = oracle(files, tmp_path)
    assert len(expected) >= 50
    assert plan.rendering.outputs == expected.keys()
    assert [path for path, content in expected.items() if plan[path] != content] == []


@pytest.mark.sweep
def test_a_disabled_network_without_name_lower_gives_valid_yaml_on_queens():
    files = shipped("8.4.1")
    idle = yaml_io.dump([network("Idle", 77, enabled=False, vip=True)])
    plan = generate(Plan("test").changed(files | {NETWORK_DATA: files[NETWORK_DATA] + b"\n" + idle}))
    assert all(yaml_io.load(plan[path], path, unique_keys=False) for path in plan.rendering.outputs)


@pytest.mark.slow
@pytest.mark.parametrize("version", trees.VERSIONS)
def test_a_hundred_roles_on_sixty_networks_are_within_the_limits(version):
    networks = [network(f"Net{number}", number + 1, vip=True) for number in range(60)]
    roles = [
        role(f"Role{number}", [network["name"] for network in networks], version) for number in range(100)
    ]
    plan = generate_with(Plan("test").changed(shipped(version)), roles, networks)
    assert b"Net59" in plan["puppet/role99-role.yaml"]
