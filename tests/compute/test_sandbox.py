"""The compute services as a part of the sandbox."""

import ipaddress

import psutil
import pytest

from tests.compute.tenant import find_lost

pytestmark = pytest.mark.compute


@pytest.mark.smoke
def test_everything_listens_on_loopback(compute_sandbox):
    parents = [psutil.Process(process.pid) for process in compute_sandbox.status().values()]
    addresses = {
        connection.laddr.ip
        for parent in parents
        for process in (parent, *parent.children(recursive=True))
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert addresses
    assert all(ipaddress.ip_address(address).is_loopback for address in addresses)


def test_servers_outlast_down_and_up(compute_sandbox, tenant, deployed):
    site, shape = deployed("everyday"), compute_sandbox.shape
    before = tenant.inventory()
    compute_sandbox.down()
    compute_sandbox.up(shape)
    assert (tenant.inventory(), tenant.server("first")["status"]) == (before, "ACTIVE")
    site.set(flavor="m1.small", image="debian-13", count=2)
    assert site.deploy(allow_destroy=True).error is None
    server = tenant.server("first")
    assert (server["status"], find_lost(before, tenant.inventory())) == ("ACTIVE", {server["id"]})
    assert "resize" in tenant.actions(server["id"])
    assert site.undeploy().error is None
    assert tenant.servers() == []
