"""What previews say of servers, ports and volumes, beside what Nova, Neutron and Cinder then do."""

import pytest

from tests.compute.judging import REFUSALS
from tests.compute.tenant import find_lost

pytestmark = pytest.mark.compute


def list_effects(preview):
    changes = preview["resource_changes"]
    kinds = ("added", "updated", "replaced", "deleted")
    return {entry["path"]: entry["effect"] for kind in kinds for entry in changes[kind]}


def refuse_then_allow(tenant, site):
    """Deploy a change whose losses are certain. Returns their effects, and the kinds of what really went."""
    before, preview = tenant.inventory(), site.preview()
    assert preview["needs_allow_destroy"]
    assert all(loss["certain"] for loss in preview["destroys"]), preview["destroys"]
    refused = site.deploy()
    assert refused.code == "DeploymentRefused", refused.error
    assert tenant.inventory() == before
    assert site.deploy(preview_id=refused.error["details"]["preview_id"], allow_destroy=True).error is None
    lost = find_lost(before, tenant.inventory())
    assert lost == {loss["physical_id"] for loss in preview["destroys"]}
    return sorted((before[loss["physical_id"]].kind, loss["effect"]) for loss in preview["destroys"])


def deploy_without_loss(tenant, site):
    """Returns the effects that the preview gave."""
    before, preview = tenant.inventory(), site.preview()
    assert preview["destroys"] == []
    assert site.deploy(preview_id=preview["preview_id"]).error is None
    assert not find_lost(before, tenant.inventory())
    return list_effects(preview)


def expect_rejection(tenant, site, cause):
    before = tenant.inventory()
    for error in (site.fail("preview"), site.deploy(allow_destroy=True).error):
        assert error["code"] in REFUSALS, error
        assert cause in str(error).lower()
    assert tenant.inventory() == before
    assert tenant.heat.stacks.get(site.name).stack_status == "CREATE_COMPLETE"


@pytest.mark.smoke
def test_a_new_image_erases_a_server_only_when_allowed(tenant, deployed):
    site = deployed("image-rebuild")
    site.set(image="debian-13")
    assert refuse_then_allow(tenant, site) == [("server", "erased")]


def test_a_protected_server_is_never_rebuilt(tenant, deployed):
    site = deployed("image-rebuild", policy={"protect": "stack"})
    site.set(image="debian-13")
    assert site.deploy(allow_destroy=True).code == "DeploymentRefused"
    assert tenant.actions(tenant.server("rebuilt")["id"]) == ["create"]


def test_an_image_name_that_moved_to_another_image_rebuilds_nothing(tenant, deployed):
    first = tenant.add_image("latest")
    site = deployed("everyday", parameter_defaults={"image": "latest"})
    tenant.glance.delete(f"/v2/images/{first}")
    tenant.add_image("latest")
    site.set(name="second")
    assert deploy_without_loss(tenant, site) == {"server": "updated"}


@pytest.mark.smoke
def test_a_volume_that_goes_with_its_server_is_a_loss(tenant, deployed):
    site = deployed("volume-with-server")
    site.set(with_server=False)
    assert refuse_then_allow(tenant, site) == [("server", "deleted"), ("volume", "deleted")]


def test_a_port_that_is_always_replaced_is_a_loss_without_any_change(tenant, deployed):
    tenant.add_network("lan", "10.1.0.0/24")
    assert refuse_then_allow(tenant, deployed("replace-always")) == [("port", "replaced")]


def test_the_port_that_heat_made_for_a_server_is_a_loss(tenant, deployed):
    tenant.add_network("lan", "10.1.0.0/24")
    tenant.add_network("lan2", "10.2.0.0/24")
    site = deployed("server-networks")
    site.set(network="lan2")
    assert refuse_then_allow(tenant, site) == [("port", "deleted")]


@pytest.mark.smoke
def test_new_user_data_surely_replaces_a_server_that_has_a_port(tenant, deployed):
    tenant.add_network("lan", "10.1.0.0/24")
    site = deployed("user-data-with-port")
    site.set(text="two")
    assert refuse_then_allow(tenant, site) == [("server", "replaced")]


def test_user_data_follows_its_policy(tenant, deployed):
    site = deployed("user-data-policies")
    site.set(ignore_text="two")
    deploy_without_loss(tenant, site)
    for parameter in ("replace_text", "config_text"):
        site.set(**{parameter: "two"})
        assert refuse_then_allow(tenant, site) == [("server", "replaced")]
    site.set(rebuild_text="two")
    before = tenant.inventory()
    assert site.deploy().code in REFUSALS
    assert tenant.inventory() == before


def test_what_cannot_work_is_refused_before_anything_is_touched(tenant, deployed):
    site = deployed("doomed-updates")
    site.set(key_name="k2")
    expect_rejection(tenant, site, "volume")
    site.set(key_name="k1", size=1)
    expect_rejection(tenant, site, "shrink")


def test_a_wrong_image_is_refused(tenant, deployed):
    site = deployed("image-rebuild")
    site.set(image="debian-31")
    expect_rejection(tenant, site, "debian-31")


def test_a_quota_that_is_too_small_is_refused(tenant, deployed):
    site = deployed("after-a-failure")
    tenant.limit(instances=2)
    site.set(count=3)
    expect_rejection(tenant, site, "quota")
    site.set(count=2)
    assert deploy_without_loss(tenant, site)["servers/1"] == "added"


def test_a_failed_update_raises_no_alarm_for_what_it_left_whole(tenant, deployed):
    site = deployed("after-a-failure")
    site.set(fail=True)
    assert site.deploy().error
    assert tenant.heat.stacks.get(site.name).stack_status == "UPDATE_FAILED"
    site.set(fail=False)
    assert not {"net", "subnet", "port", "data", "servers/0"} & deploy_without_loss(tenant, site).keys()


def test_a_retained_volume_is_kept_and_needs_no_flag(tenant, deployed):
    site = deployed("retain")
    site.set(with_volume=False)
    assert deploy_without_loss(tenant, site) == {"kept": "kept"}
    assert [event["path"] for event in site.run("get_deployment_log")["events"] if event["kept"]] == ["kept"]


def test_everyday_changes_need_no_flag(tenant, deployed):
    site = deployed("everyday")
    for values, path, effect in [
        ({"flavor": "m1.small"}, "server", "interrupted"),
        ({"name": "second", "tier": "edge"}, "server", "updated"),
        ({"size": 2, "volume_type": "fast"}, "volume", "updated"),
        ({"count": 2}, "group/1", "added"),
    ]:
        site.set(**values)
        assert deploy_without_loss(tenant, site)[path] == effect
    assert tenant.actions(tenant.server("second")["id"]).count("resize") == 1
    site.set(address="10.6.0.11")
    assert "port" in deploy_without_loss(tenant, site)


def test_everyday_losses_are_certain(tenant, deployed):
    site = deployed("everyday")
    for values, loss in [
        ({"key_name": "k2"}, ("server", "replaced")),
        ({"volume_image": "debian-13"}, ("volume", "replaced")),
        ({"cidr": "10.7.0.0/24"}, ("subnet", "replaced")),
        ({"count": 0}, ("volume", "deleted")),
    ]:
        site.set(**values)
        assert refuse_then_allow(tenant, site) == [loss]
