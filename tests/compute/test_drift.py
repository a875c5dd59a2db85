"""What is done to real resources behind Heat's back."""

import pytest

from tests.compute.tenant import find_lost
from tests.system.support.agents import wait_until

pytestmark = pytest.mark.compute


def test_drift_names_each_resource_and_changes_nothing(tenant, deployed):
    site = deployed("behind-heats-back")
    assert not site.run("detect_drift")["drifted"]
    ids = {path: physical_id for physical_id, path in tenant.paths(site.name).items()}
    tenant.delete_server("gone")
    tenant.admin_nova.post(f"/servers/{ids['broken']}/action", json={"os-resetState": {"state": "error"}})
    tenant.nova.post(f"/servers/{ids['stopped']}/action", json={"os-stop": None})
    wait_until(lambda: tenant.server("stopped")["status"] == "SHUTOFF")
    rule = {"security_group_id": ids["group"], "direction": "ingress", "protocol": "udp"}
    tenant.neutron.post("/v2.0/security-group-rules", json={"security_group_rule": rule})
    tenant.heat.resources.mark_unhealthy(site.name, "data", True, "It is slow")
    before, events = tenant.inventory(), len(tenant.heat.events.list(site.name))

    drift = site.run("detect_drift")

    assert drift["drifted"]
    told = {entry["path"]: entry["message"].lower() for entry in drift["resources"]}
    assert told.keys() == {"gone", "broken", "stopped", "group", "data"}
    assert "error" in told["broken"]
    assert "udp" in told["group"]
    assert len({told["gone"], told["broken"], told["stopped"]}) == 3
    assert (tenant.inventory(), len(tenant.heat.events.list(site.name))) == (before, events)


@pytest.mark.smoke
def test_a_server_that_is_gone_is_made_again_and_is_no_loss(tenant, deployed):
    site = deployed("image-rebuild")
    tenant.delete_server("rebuilt")
    assert [entry["path"] for entry in site.run("detect_drift")["resources"]] == ["server"]
    assert site.preview()["destroys"] == []
    assert site.deploy().error is None
    assert tenant.server("rebuilt")["status"] == "ACTIVE"
    assert not site.run("detect_drift")["drifted"]


def test_one_resource_is_replaced_on_request(tenant, deployed):
    site = deployed("everyday")
    before, paths = tenant.inventory(), tenant.paths(site.name)
    assert site.deploy(replace=["server"]).code == "DeploymentRefused"
    assert tenant.inventory() == before
    assert not site.run("detect_drift")["drifted"]
    assert site.deploy(replace=["server"], allow_destroy=True).error is None
    assert [paths[key] for key in find_lost(before, tenant.inventory())] == ["server"]
