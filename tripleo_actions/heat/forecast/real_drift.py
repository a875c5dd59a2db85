"""Where Nova, Neutron and Cinder differ from what Heat last made."""

from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_network
from typing import Any

from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.addresses import find_detached, list_given_ports
from tripleo_actions.heat.forecast.definitions import Definitions
from tripleo_actions.heat.forecast.live import Resource
from tripleo_actions.heat.forecast.properties import NOT_KNOWN, Comparison, normalise
from tripleo_actions.heat.forecast.symbols import OMITTED
from tripleo_actions.heat.stacks.real_resources import SERVERS, VOLUMES, Entry, RealResources

Finding = tuple[str, str]
"""The kind of a difference, and the difference in words."""

_ATTACHMENT = "OS::Cinder::VolumeAttachment"
_SECURITY_GROUP = "OS::Neutron::SecurityGroup"
# The services have these under the property's own name, in the form in which they were given.
_COMPARED = (
    "name",
    "description",
    "size",
    "admin_state_up",
    "enable_dhcp",
    "port_id",
    "port_security_enabled",
)
_PROTOCOLS = {"1": "icmp", "6": "tcp", "17": "udp"}


def find_all(deployed: Definitions, real: RealResources) -> Iterator[dict[str, Any]]:
    live = deployed.live
    types = {
        path: node.type if (node := deployed.at(path)) else resource.type
        for path, resource in live.resources.items()
    }
    live.sort_out_replacements(lambda resource: bool(kinds.look_up(types[resource.path]).real))
    made = [resource for resource in live.resources.values() if resource.physical_id and resource.was_created]
    real.load(
        (collection, resource.physical_id)
        for resource in made
        if (collection := kinds.look_up(types[resource.path]).real)
    )
    for resource in made:
        for change, message in _RealResource(resource, types[resource.path], deployed, real).compare():
            place = {"resource": resource.path[-1], "path": resource.name, "type": resource.type}
            yield {**place, "physical_id": resource.physical_id, "change": change, "message": message}


class _RealResource:
    def __init__(self, resource: Resource, kind: str, deployed: Definitions, real: RealResources) -> None:
        self._resource, self._kind, self._real, self._live = resource, kind, real, deployed.live
        node = deployed.at(resource.path)
        self._applied = node and "external_id" not in node.written and Comparison(resource, node, node, real)

    def compare(self) -> Iterator[Finding]:
        resource, collection = self._resource, kinds.look_up(self._kind).real
        thing = self._real.find(collection, resource.physical_id) if collection else {}
        if thing is None:
            yield "missing", "no longer exists"
            return
        inside_failed = any(child.status == "CHECK_FAILED" for child in self._live.children(resource.path))
        if resource.status == "CHECK_FAILED" and not inside_failed:
            yield "unhealthy", f"is marked unhealthy: {resource.reason}"
        status = str(thing.get("status", "ACTIVE"))
        if status.lower().startswith("error") or (self._kind == kinds.SERVER and status != "ACTIVE"):
            yield "status", f"is {status}"
        if self._applied and (thing or self._kind == _ATTACHMENT):
            yield from (("changed", message) for message in self._list_changes(thing))

    def _given(self, name: str) -> Any:
        """None if the template leaves it to the service."""
        value = self._applied.old_value(name) if self._applied else None
        if value is OMITTED or value is NOT_KNOWN or value in (None, ""):
            return None
        return normalise(value, self._live.stacks.schema(self._kind).get(name) or {})

    def _list_changes(self, thing: Entry) -> Iterator[str]:
        for name in _COMPARED:
            if name in thing and (given := self._given(name)) is not None and given != thing[name]:
                yield f"its {name} is {thing[name]!r}, not {given!r}"
        if self._kind == kinds.SERVER:
            yield from self._compare_server(thing)
        elif self._kind == kinds.PORT:
            yield from self._compare_port(thing)
        elif self._kind == _SECURITY_GROUP:
            yield from self._compare_rules(thing.get("security_group_rules") or [])
        elif self._kind == _ATTACHMENT:
            volume, server = (
                self._real.find(VOLUMES, self._resource.physical_id),
                self._given("instance_uuid"),
            )
            holders = (
                [attachment["server_id"] for attachment in volume["attachments"]] if volume else [server]
            )
            # A server or a volume that is gone is reported itself.
            if server and server not in holders and self._real.find(SERVERS, server):
                yield "the volume is not attached to its server"

    def _compare_server(self, server: Entry) -> Iterator[str]:
        wanted, has = self._real.flavor(self._given("flavor")), self._real.flavor(server["flavor"].get("id"))
        if wanted and has and wanted["name"] != has["name"]:
            yield f"its flavor is {has['name']}, not {wanted['name']}"
        # An image is often renamed when a newer one takes its name, and that is no drift.
        given, image = (
            self._given("image"),
            server.get("image") and self._real.find("image/images", server["image"]["id"]),
        )
        if (
            given
            and image
            and given not in (image["id"], image["name"])
            and self._real.was_rebuilt(server["id"])
        ):
            yield f"its image is {image['name']}, not {given}"
        for port in find_detached(server["id"], list_given_ports(self._given("networks")), self._real):
            yield f"port {port} is detached"

    def _compare_port(self, port: Entry) -> Iterator[str]:
        addresses = [entry["ip_address"] for entry in port["fixed_ips"]]
        for entry in self._given("fixed_ips") or ():
            if entry.get("ip_address") and entry["ip_address"].lower() not in addresses:
                yield f"it lacks the address {entry['ip_address']}"
        if given := self._given("security_groups"):
            has = port.get("security_groups") or []
            named = [
                group
                for group in has
                if any(
                    item == group or self._real.is_named("neutron.security_group", group, item)
                    for item in given
                )
            ]
            if len(named) != len(has) or len(named) != len({*given}):
                yield f"its security groups are {', '.join(has) or 'none'}, not {', '.join(given)}"

    def _compare_rules(self, rules: list[Entry]) -> Iterator[str]:
        if self._applied and self._applied.old_value("rules") is NOT_KNOWN:
            return
        own = {resource.physical_id for resource in self._live.resources.values()}
        wanted = {self._describe_rule(rule) for rule in self._given("rules") or ()}
        has = {self._describe_rule(rule) for rule in rules if rule["id"] not in own}
        # Neutron starts every group with these.
        defaults = {
            self._describe_rule({"direction": "egress", "ethertype": name}) for name in ("IPv4", "IPv6")
        }
        yield from (f"has a rule that its template lacks: {rule}" for rule in sorted(has - wanted - defaults))
        yield from (f"lacks a rule of its template: {rule}" for rule in sorted(wanted - has))

    def _describe_rule(self, rule: Entry) -> str:
        """Equal for a rule as the template and as Neutron write it."""
        mode = rule.get("remote_mode")
        remote = (
            rule.get("remote_ip_prefix")
            if mode
            else rule.get("remote_ip_prefix") or rule.get("remote_group_id")
        )
        if mode == "remote_group_id":
            remote = rule.get("remote_group_id") or self._resource.physical_id
        with suppress(ValueError):
            network = ip_network(remote or "::/0", strict=False)
            remote = network if network.prefixlen else "anywhere"
        protocol = str(rule.get("protocol") or "any").lower()
        ports = [
            str(port) for port in (rule.get("port_range_min"), rule.get("port_range_max")) if port is not None
        ]
        words = [
            rule.get("direction") or "ingress",
            rule.get("ethertype") or "IPv4",
            _PROTOCOLS.get(protocol, protocol),
            "" if ports == ["1", "65535"] else "-".join(dict.fromkeys(ports)),
            f"{'to' if rule.get('direction') == 'egress' else 'from'} {remote}",
        ]
        return " ".join(filter(None, words))
