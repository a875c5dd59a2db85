"""A project of its own on the compute services, and what they really hold in it."""

import itertools
import time
import uuid
from dataclasses import dataclass

from keystoneauth1.adapter import Adapter

from tests.support.deploying import Site
from tests.support.project import Project
from tests.system.support.agents import wait_until
from tests.system.support.clients import Password, Session, Tenant, direct_http, ensure

# The kinds whose loss always counts. The others matter only through the addresses in them.
PRECIOUS = ("server", "volume", "port", "floatingip")
_NETWORK_KINDS = ("port", "floatingip", "network", "subnet", "router", "security_group")


@dataclass(frozen=True)
class Thing:
    kind: str
    name: str
    addresses: frozenset = frozenset()
    rebuilds: int = 0
    resizes: int = 0


class RetryingProject(Project):
    """Tries again after a passing fault, as the workflows do."""

    def attempt(self, action, /, **inputs):
        task = self.using(task=self.task or uuid.uuid4().hex)
        for pause in (1, 2, 4, 8, 16, 0):
            result, error = Project.attempt(task, action, **inputs)
            if not (error and error["retryable"]):
                break
            time.sleep(pause)
        return result, error


class ComputeTenant(Tenant):
    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.nova, self.neutron, self.cinder = _adapters(self.session)
        self.admin_nova, _, self.admin_cinder = _adapters(sandbox.session("admin"))
        self.glance = Adapter(self.session, service_type="image", interface="public")
        # In this process, so that no test depends on Mistral unless it uses the command.
        self.project = RetryingProject.on_services(self.session)
        self._numbers = itertools.count()
        for name in ("k1", "k2"):
            self.nova.post("/os-keypairs", json={"keypair": {"name": name}})

    def _delete_leftovers(self):
        for volume in self.volumes():
            self.cinder.delete(f"/volumes/{volume['id']}", raise_exc=False)
        for network in self._list_in_neutron("network"):
            self.neutron.delete(f"/v2.0/networks/{network['id']}", raise_exc=False)

    def deploy_new(self, files):
        site = Site(self.project, f"site-{next(self._numbers)}", pause=1).create(files)
        assert (error := site.deploy().error) is None, error
        return site

    def join(self, other):
        """Make this tenant's user a member of the other's project, and return a login to that."""
        role = ensure(self.keystone, "role", {"name": "member"})
        self.keystone.put(f"/projects/{other.project_id}/users/{self.user_id}/roles/{role}")
        return Session(Password(**self.login | {"project_name": other.name}), session=direct_http())

    def add_network(self, name, cidr):
        network = self.neutron.post("/v2.0/networks", json={"network": {"name": name}}).json()["network"]
        subnet = {"network_id": network["id"], "cidr": cidr, "ip_version": 4}
        self.neutron.post("/v2.0/subnets", json={"subnet": subnet})

    def add_image(self, name):
        wanted = {"name": name, "disk_format": "raw", "container_format": "bare"}
        image = self.glance.post("/v2/images", json=wanted).json()
        self.glance.put(image["file"], data=bytes(1024), headers={"Content-Type": "application/octet-stream"})
        return image["id"]

    def limit(self, instances=-1, volumes=-1):
        path = f"/os-quota-sets/{self.project_id}"
        self.admin_nova.put(path, json={"quota_set": {"instances": instances, "force": True}})
        self.admin_cinder.put(path, json={"quota_set": {"volumes": volumes}})

    def servers(self):
        return self.nova.get("/servers/detail").json()["servers"]

    def server(self, name):
        return next((server for server in self.servers() if server["name"] == name), None)

    def volumes(self):
        listed = self.cinder.get("/volumes/detail").json()["volumes"]
        return [volume for volume in listed if volume["status"] != "deleting"]

    def delete_server(self, name):
        self.nova.delete(f"/servers/{self.server(name)['id']}")
        wait_until(lambda: not self.server(name))

    def actions(self, server_id):
        listed = self.nova.get(f"/servers/{server_id}/os-instance-actions").json()["instanceActions"]
        return [action["action"] for action in listed]

    def _list_in_neutron(self, kind):
        reply = self.neutron.get(f"/v2.0/{kind.replace('_', '-')}s", params={"project_id": self.project_id})
        # A router's ports are Neutron's own.
        return [item for item in reply.json()[f"{kind}s"] if "network:" not in item.get("device_owner", "")]

    def inventory(self):
        """Everything by its id, from Nova, Neutron and Cinder. Heat's own list keeps what is long gone."""
        found = {volume["id"]: Thing("volume", volume["name"]) for volume in self.volumes()}
        for server in self.servers():
            actions = self.actions(server["id"])
            addresses = frozenset(
                address["addr"]
                for network in server["addresses"].values()
                for address in network
                if address["OS-EXT-IPS:type"] == "fixed"
            )
            counts = actions.count("rebuild"), actions.count("resize")
            found[server["id"]] = Thing("server", server["name"], addresses, *counts)
        for kind in _NETWORK_KINDS:
            for item in self._list_in_neutron(kind):
                addresses = frozenset(fixed["ip_address"] for fixed in item.get("fixed_ips", ()))
                found[item["id"]] = Thing(kind, item.get("name", ""), addresses)
        return found

    def paths(self, stack_name):
        """Each resource's path by its physical id, worked out apart from the pack."""
        stack = next(self.heat.stacks.list(filters={"name": stack_name})).identifier
        listed, found, waiting = self.heat.resources.list(stack, nested_depth=9), {}, [("", stack)]
        for prefix, inside in waiting:
            for resource in listed:
                links = {link["rel"]: link["href"].partition("/stacks/")[2] for link in resource.links}
                if links["stack"] == inside:
                    found[resource.physical_resource_id] = path = prefix + resource.resource_name
                    waiting += [(f"{path}/", links["nested"])] if "nested" in links else []
        return found


def _adapters(session):
    return [
        Adapter(session, service_type=kind, interface="public") for kind in ("compute", "network", "volumev3")
    ]


def find_lost(before, after):
    """The ids of what was deleted, or erased under the same id."""
    return {key for key, thing in before.items() if key not in after or after[key].rebuilds > thing.rebuilds}
