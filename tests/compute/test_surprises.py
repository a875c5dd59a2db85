"""Changes whose effect the template does not show: other spellings, other users, and failed replacements."""

import pytest

from tests.compute.tenant import ComputeTenant, find_lost
from tests.support.deploying import Site
from tests.support.files import single_template
from tests.support.project import Project
from tripleo_actions.plan.files import PLAN_ENVIRONMENT

pytestmark = pytest.mark.compute

SERVER = {"name": "it", "image": "debian-12", "flavor": "m1.tiny", "networks": [{"allocate_network": "none"}]}


def files(settings="", **resources):
    """Each resource is its type and its properties."""
    written = {
        name: {"type": f"OS::{kind}", "properties": given} for name, (kind, given) in resources.items()
    }
    return single_template(written) | {PLAN_ENVIRONMENT: f"template: overcloud.yaml\n{settings}".encode()}


def list_losses(site):
    return {loss["path"]: (loss["effect"], loss["certain"]) for loss in site.preview()["destroys"]}


def test_another_spelling_and_a_new_rule_lose_nothing_even_under_protection(tenant):
    tenant.add_network("lan", "10.1.0.0/24")
    lan = tenant.neutron.get("/v2.0/networks?name=lan").json()["networks"][0]["id"]
    image = tenant.glance.get("/v2/images?name=debian-12").json()["images"][0]["id"]

    def write(key, network, image, prefix):
        return files(
            "policy: {protect: stack}",
            net=("Neutron::Net", {}),
            subnet=("Neutron::Subnet", {key: {"get_resource": "net"}, "cidr": "10.2.0.0/24"}),
            port=("Neutron::Port", {"network": network}),
            group=("Neutron::SecurityGroup", {}),
            rule=(
                "Neutron::SecurityGroupRule",
                {"security_group": {"get_resource": "group"}, "remote_ip_prefix": prefix},
            ),
            server=("Nova::Server", SERVER | {"image": image}),
        )

    site = tenant.deploy_new(write("network_id", "lan", "debian-12", "10.0.0.0/8"))
    before = tenant.inventory()
    site.push(write("network", lan, image, "10.9.0.0/16"))
    changes = site.preview()["resource_changes"]
    assert [(entry["path"], entry["effect"]) for listed in changes.values() for entry in listed] == [
        ("rule", "replaced")
    ]
    assert site.deploy().error is None
    assert not find_lost(before, tenant.inventory())
    tenant.delete_server("it")
    assert site.deploy().error is None
    assert tenant.server("it")


def test_a_flavor_with_a_smaller_disk_is_refused_unless_the_server_is_replaced(tenant):
    site = tenant.deploy_new(files(server=("Nova::Server", SERVER | {"flavor": "m1.small"})))
    site.push(files(server=("Nova::Server", SERVER)))
    assert "disk cannot shrink" in site.deploy().error["message"]
    assert site.deploy(replace=["server"], allow_destroy=True).error is None


def test_a_new_cloud_config_surely_replaces_its_server_and_can_be_undone(tenant):
    def write(*keys):
        user_data = {"user_data_format": "RAW", "user_data": {"get_resource": "config"}}
        config = {"cloud_config": {"ssh_authorized_keys": list(keys)}}
        return files(config=("Heat::CloudConfig", config), server=("Nova::Server", SERVER | user_data))

    site = tenant.deploy_new(write("one"))
    site.push(write("one", "two"))
    assert list_losses(site) == {"server": ("replaced", True)}
    assert site.deploy().code == "DeploymentRefused"
    site.push(write("one"))
    assert site.preview()["changed"] is False


def test_an_undone_replacement_keeps_the_old_server_and_does_not_leave_it_cut_off(tenant):
    tenant.add_network("lan", "10.1.0.0/24")

    def write(**more):
        server = SERVER | {"networks": [{"port": {"get_resource": "port"}}], **more}
        return files(port=("Neutron::Port", {"network": "lan"}), server=("Nova::Server", server))

    site = tenant.deploy_new(write())
    server = tenant.server("it")["id"]
    site.push(write(availability_zone="nowhere"))
    assert site.deploy(allow_destroy=True).code == "DeploymentFailed"
    assert [loss["physical_id"] for loss in site.preview()["destroys"]] == [server]
    site.push(write())
    port = site.deploy().error["problems"][0]["message"].rstrip("`").split()[-1]
    tenant.nova.post(f"/servers/{server}/os-interface", json={"interfaceAttachment": {"port_id": port}})
    assert list_losses(site) == {}
    assert site.deploy().error is None
    assert (tenant.server("it")["id"], list(tenant.server("it")["addresses"])) == (server, ["lan"])


def test_an_approver_needs_the_servers_key_pair(compute_sandbox, tenant):
    site = tenant.deploy_new(files(server=("Nova::Server", SERVER | {"key_name": "k1"})))
    site.push(files(server=("Nova::Server", SERVER | {"key_name": "k1", "name": "renamed"})))
    proposal = site.deploy(user=tenant.name, approval=True)
    with ComputeTenant(compute_sandbox) as colleague:
        session = colleague.join(tenant)
        approver = Site(Project.on_services(session).using(mistral=site.project.cloud.mistral), site.name)
        colleague.nova.delete("/os-keypairs/k1")
        refused = approver.decide("approve")
        assert (refused.code, refused.error["problems"][0]["field"]) == ("DeploymentRefused", "k1")
        assert tenant.heat.stacks.get(site.name).stack_status == "CREATE_COMPLETE"
        key = tenant.nova.get("/os-keypairs/k1").json()["keypair"]["public_key"]
        colleague.nova.post("/os-keypairs", json={"keypair": {"name": "k1", "public_key": key}})
        assert approver.decide("approve").error is None
        proposal.project = approver.project.using(execution=proposal.id)
        assert proposal.run(pause=1).error is None
        assert tenant.server("renamed")
        site.undeploy()
