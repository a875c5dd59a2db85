"""What ``show`` says of each kind of plan, as tables and as a graph."""

import itertools
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from overcloud_pack.cli.output.drawing import GREY, PALETTE, SLATE, Box, Link
from overcloud_pack.cli.output.printing import as_json, print_line, print_table, print_warnings, when
from overcloud_pack.cli.output.proposals import describe_proposal, print_proposal
from overcloud_pack.cli.output.text import in_own_words
from overcloud_pack.client import Client, Plans

Entry = Mapping[str, Any]
Graph = tuple[list[Box], list[Link]]

_STATE_STYLES = {
    "DEPLOY_SUCCESS": "green",
    "UNCONFIGURED": "yellow",
    "DEPLOY_FAILED": "red",
    "UNDEPLOY_FAILED": "red",
}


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

    @classmethod
    def of(cls, found: Entry) -> "RolesAndNetworks":
        counts = {f"{role}Count": count for role, count in found.get("counts", {}).items()}
        return cls(found.get("revision"), found.get("roles", []), found.get("networks", []), counts)

    def print(self) -> None:
        self.print_roles()
        self.print_networks()

    def print_roles(self) -> None:
        roles = (
            (role["name"], self.count(role), self._networks_of(role), role.get("tags")) for role in self.roles
        )
        print_table("Roles", ("Role", "Count", "Networks", "Tags"), roles)

    def print_networks(self) -> None:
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
            boxes.append(Box(role["name"], [_servers(self.count(role))], SLATE))
            for name in self._networks_of(role):
                network = networks.setdefault(name, Box(name, ["not in the plan"], GREY, pill=True))
                links.append(Link(boxes[-1], network, network.colour))
        return [*boxes, *networks.values()], links

    def count(self, role: Entry) -> Any:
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


def read_plan(client: Client, name: str) -> dict[str, Any]:
    """The plan's description, with its deployment's status and, if it is composed, its composition."""
    plan = Plans(client)[name]
    with ThreadPoolExecutor(1) as pool:
        status = pool.submit(plan.deployments.status)
        found = plan.describe()
        composition = plan.composition.describe() if found["composed"] else None
        return {**found, "composition": composition, "deployment": status.result()}


def view_of(found: Entry) -> RolesAndNetworks | Composed:
    if composition := found["composition"]:
        return Composed(
            *(composition[key] for key in ("revision", "instances", "shared", "bindings", "missing"))
        )
    return RolesAndNetworks.of(found)


def print_state(name: str, revision: int | None, status: Entry) -> None:
    print_line(f"Plan {name}" + (f", revision {revision}" if revision else ""), "bold")
    stack = f" (revision {status['revision'] or 'unknown'}, stack {status['stack_status']})"
    state = f"State: {status['state']}{stack if status['stack_status'] else ''}"
    print_line(state, _STATE_STYLES.get(status["state"], ""))
    if status.get("unfinished"):
        print_line(in_own_words(status["unfinished"]), "yellow")
    for proposal in status.get("awaiting_approval") or ():
        print_line(
            f"\n{describe_proposal(proposal)} waits for approval as {proposal['deployment_id']}:", "yellow"
        )
        print_proposal(name, proposal)
    records = (
        (
            when(each["started_at"]),
            each["operation"],
            each["revision"],
            each["user"],
            each["outcome"] or each.get("state"),
        )
        for each in status["deployments"]
    )
    print_table("Deployments", ("Started (UTC)", "Operation", "Revision", "Who", "Outcome"), records)
