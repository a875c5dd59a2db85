"""The shop example's whole life, through the command and Mistral."""

import re
import shlex

import pytest
from click.testing import CliRunner

from overcloud_pack.cli import main
from tests.compute.tenant import find_lost
from tests.support.files import EXAMPLES

pytestmark = pytest.mark.compute


def test_from_files_to_servers_and_back(tenant):
    def cli(*arguments, status=0):
        variables = {**tenant.variables(), "OS_CLOUD": None}
        result = CliRunner().invoke(main, list(map(str, arguments)), env=variables, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    deployed = cli("deploy", "shop", EXAMPLES / "shop")
    assert "web/1/server: create complete" in deployed
    assert "Resources: 19 created." in deployed
    states = {server["name"]: server["status"] for server in tenant.servers()}
    assert states == {"web-0": "ACTIVE", "web-1": "ACTIVE", "db": "ACTIVE"}
    web = {tenant.server(name)["id"] for name in ("web-0", "web-1")}
    [[fixed, floating]] = tenant.server("web-0")["addresses"].values()
    assert floating["addr"] in deployed.partition("Outputs")[2]
    first = tenant.inventory()

    assert "Resources: 2 updated." in cli("deploy", "shop", "--set", "flavor=m1.medium")
    resized = tenant.inventory()
    assert {key for key, thing in resized.items() if thing.resizes} == web
    assert not find_lost(first, resized)

    refusal = cli("deploy", "shop", "--set", "image=debian-13", status=1)
    assert "web/0/server" in refusal
    assert tenant.inventory() == resized
    offered = re.search(r"overcloud-pack (deploy shop .*--allow-destroy.*)", refusal)
    assert offered, refusal
    cli(*shlex.split(offered[1]))
    rebuilt = tenant.inventory()
    assert (rebuilt.keys(), find_lost(resized, rebuilt)) == (resized.keys(), web)

    cli("drift", "shop", "--detailed-exitcode")
    tenant.delete_server("web-0")
    assert "web/0/server" in cli("drift", "shop", "--detailed-exitcode", status=2)
    without_one = tenant.inventory()
    cli("deploy", "shop")
    assert not find_lost(without_one, tenant.inventory())
    again = tenant.server("web-0")
    assert (again["status"], len(again["os-extended-volumes:volumes_attached"])) == ("ACTIVE", 1)
    assert [address["addr"] for address in next(iter(again["addresses"].values()))] == [
        fixed["addr"],
        floating["addr"],
    ]
    cli("drift", "shop", "--detailed-exitcode")

    assert "Resources: 19 deleted." in cli("undeploy", "shop", "--yes")
    assert [(thing.kind, thing.name) for thing in tenant.inventory().values()] == [
        ("security_group", "default")
    ]
