"""What ``show`` says of each kind of plan, as tables and as a graph."""

import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from overcloud_pack.cli.common import DEPLOYMENT, PLANS, describe_failure, error_code, output_of, working
from overcloud_pack.cli.drawing import GREY, PALETTE, SLATE, Box, Link
from overcloud_pack.cli.printing import as_json, print_line, print_table, print_warnings
from overcloud_pack.client import Client
from overcloud_pack.client.transfer import download

Entry = Mapping[str, Any]
Graph = tuple[list[Box], list[Link]]

_COUNTS = "$.parameters.items().where($[0].endsWith('Count')).toDict($[0], $[1].value)"
_STATE_STYLES = {"DEPLOY_SUCCESS": "green", "DEPLOY_FAILED": "red", "UNDEPLOY_FAILED": "red"}


def _servers(count: Any) -> str:
    return f"{count} server{'' if str(count) == '1' else 's'}"


def _subnets(network: Entry) -> list[str]:
    parts = (network, *(network.get("subnets") or {}).values())
    return [part[key] for part in parts if part for key in ("ip_subnet", "ipv6_subnet") if part.get(key)]


def _is_on(network: Entry) -> bool:
    return network.get("enabled") is not False


@dataclass(frozen=True)
class RolesAndNetworks:
    revision: int | None
    roles: list[Entry]
    networks: list[Entry]
    counts: Mapping[str, Any]

    def print(self) -> None:
        roles = (
            (role["name"], self._count(role), self._networks_of(role), role.get("tags"))
            for role in self.roles
        )
        print_table("Roles", ("Role", "Count", "Networks", "Tags"), roles)
        networks = (
            (
                each["name"] if _is_on(each) else f"{each['name']} (disabled)",
                _subnets(each),
                each.get("vlan"),
                [role["name"] for role in self.roles if each["name"] in self._networks_of(role)],
            )
            for each in self.networks
        )
        print_table("Networks", ("Network", "Subnets", "VLAN", "Roles"), networks)

    def graph(self) -> Graph:
        networks = {
            each["name"]: self._network_box(each, colour)
            for each, colour in zip(self.networks, itertools.cycle(PALETTE), strict=False)
        }
        boxes, links = [], []
        for role in self.roles:
            boxes.append(Box(role["name"], [_servers(self._count(role))], SLATE))
            for name in self._networks_of(role):
                network = networks.setdefault(name, Box(name, ["not in the plan"], GREY, pill=True))
                links.append(Link(boxes[-1], network, network.colour))
        return [*boxes, *networks.values()], links

    def _count(self, role: Entry) -> Any:
        return self.counts.get(f"{role['name']}Count", role.get("CountDefault") or 0)

    @staticmethod
    def _networks_of(role: Entry) -> list[str]:
        return list(dict.fromkeys(map(str, role.get("networks") or ())))

    @staticmethod
    def _network_box(network: Entry, colour: str) -> Box:
        if not _is_on(network):
            return Box(network["name"], ["disabled"], GREY, pill=True)
        vlan = [f"VLAN {network['vlan']}"] if network.get("vlan") else []
        return Box(network["name"], [*_subnets(network), *vlan], colour, pill=True)


@dataclass(frozen=True)
class Composed:
    revision: int | None
    instances: list[Entry]
    shared: list[Entry]
    bindings: list[Entry]
    missing: list[str]

    def print(self) -> None:
        instances = ([each[key] for key in ("name", "role", "version", "count")] for each in self.instances)
        print_table("Instances", ("Instance", "Role", "Version", "Count"), instances)
        shared = ((each["name"], as_json(each["value"]), each["members"]) for each in self.shared)
        print_table("Shared values", ("Name", "Value", "Used by"), shared)
        bindings = ((each["parameter"], each["output"], each["take"]) for each in self.bindings)
        print_table("Bindings", ("Parameter", "Takes output", "Of members"), bindings)
        print_warnings({"field": name, "message": "has no value"} for name in self.missing)

    def graph(self) -> Graph:
        instances = {each["name"]: self._instance_box(each) for each in self.instances}
        # A parameter is named <instance>::<name>, so its owner is looked up rather than parsed.
        owners = {
            slot["name"]: instances[each["name"]]
            for each in self.instances
            for slot in each["parameters"].values()
        }
        boxes, links = list(instances.values()), []
        for each in self.shared:
            value = "no value" if each["value"] is None else as_json(each["value"])
            boxes.append(Box(each["name"], [f"shared: {value}"], PALETTE[0], pill=True))
            users = dict.fromkeys(owners[member] for member in each["members"])
            links += [Link(boxes[-1], user, PALETTE[0], arrow=True) for user in users]
        for each in self.bindings:
            source, _, output = each["output"].partition("::")
            if source not in instances:  # A resource that was added to the master template by hand.
                boxes.append(instances.setdefault(source, Box(source, ["resource"], GREY)))
            label = f"{output} \N{RIGHTWARDS ARROW} {each['parameter'].partition('::')[2]}"
            links.append(Link(instances[source], owners[each["parameter"]], PALETTE[1], True, label))
        return boxes, links

    @staticmethod
    def _instance_box(instance: Entry) -> Box:
        version = f" v{instance['version']}" if instance["version"] else ""
        return Box(
            instance["name"], [f"role {instance['role']}{version}", _servers(instance["count"])], SLATE
        )


def look_at(client: Client, name: str) -> tuple[RolesAndNetworks | Composed, Entry]:
    """The plan, and its deployment's status."""
    plan = {"container": name}
    with working(f"Reading plan {name}"):
        started = [
            client.start(f"{PLANS}.list_roles", plan),
            client.start(f"{PLANS}.list_networks", plan),
            client.start(f"{DEPLOYMENT}.get_deployment_status", {"plan": name}),
        ]
        roles, networks, status = (output_of(client.wait(each)) for each in started)
        if not roles["roles_data"] and (composed := _composed(client, name)):
            return composed, status
        values = client.run("tripleo.parameters.v1.get", {**plan, "query": _COUNTS})
    if not values.succeeded:
        print_warnings([{"message": f"The counts are the roles' defaults. {describe_failure(values)}"}])
    revision, counts = values.output.get("revision"), values.output.get("result") or {}
    return RolesAndNetworks(revision, roles["roles_data"], networks["network_data"], counts), status


def _composed(client: Client, name: str) -> Composed | None:
    execution = client.run("tripleo.composition.v1.describe", {"container": name})
    if error_code(execution) == "NotComposed":
        return None
    found = output_of(execution)
    if found["tempurl"]:
        found = json.loads(download(client, found["tempurl"]))
    return Composed(*(found[key] for key in ("revision", "instances", "shared", "bindings", "missing")))


def print_state(name: str, revision: int | None, status: Entry) -> None:
    print_line(f"Plan {name}" + (f", revision {revision}" if revision else ""), "bold")
    stack = f" (revision {status['revision'] or 'unknown'}, stack {status['stack_status']})"
    state = f"State: {status['state']}{stack if status['stack_status'] else ''}"
    print_line(state, _STATE_STYLES.get(status["state"], ""))
    keys = ("started_at", "operation", "revision", "user", "outcome")
    records = ([each[key] for key in keys] for each in status["deployments"])
    print_table("Deployments", ("Started", "Operation", "Revision", "Who", "Outcome"), records)
