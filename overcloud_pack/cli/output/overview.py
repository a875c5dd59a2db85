"""What ``show`` says of each kind of plan, as tables and as a graph."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from overcloud_pack.cli.output.printing import format_time, print_line, print_table, print_warnings
from overcloud_pack.cli.output.proposals import describe_proposal, print_proposal
from overcloud_pack.cli.output.text import add_command_names
from overcloud_pack.client import Client, Plans
from overcloud_pack.client.diff_rows import as_json
from overcloud_pack.client.picture import Picture, lay_out_instances, lay_out_roles, list_subnets
from overcloud_pack.results import Summary

Entry = Mapping[str, Any]

_STATE_STYLES = {
    "DEPLOY_SUCCESS": "green",
    "UNCONFIGURED": "yellow",
    "DEPLOY_FAILED": "red",
    "UNDEPLOY_FAILED": "red",
}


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
                network["name"] if _is_on(network) else f"{network['name']} (disabled)",
                list_subnets(network),
                network.get("vlan"),
                [role["name"] for role in self.roles if network["name"] in self._networks_of(role)],
            )
            for network in self.networks
        )
        print_table("Networks", ("Network", "Subnets", "VLAN", "Roles"), networks)

    def lay_out(self) -> Picture:
        counts = {role["name"]: self.count(role) for role in self.roles}
        return lay_out_roles({"roles": self.roles, "networks": self.networks, "counts": counts}, whole=True)

    def count(self, role: Entry) -> Any:
        return self.counts.get(f"{role['name']}Count", role.get("CountDefault") or 0)

    @staticmethod
    def _networks_of(role: Entry) -> list[str]:
        return list(dict.fromkeys(map(str, role.get("networks") or ())))


@dataclass(frozen=True)
class Composed:
    revision: int | None
    instances: list[Entry]
    shared: list[Entry]
    bindings: list[Entry]
    missing: list[str]

    def print(self) -> None:
        instances = (
            [instance[key] for key in ("name", "role", "version", "count")] for instance in self.instances
        )
        print_table("Instances", ("Instance", "Role", "Version", "Count"), instances)
        shared = ((entry["name"], as_json(entry["value"]), entry["members"]) for entry in self.shared)
        print_table("Shared values", ("Name", "Value", "Used by"), shared)
        bindings = ((binding["parameter"], binding["output"], binding["take"]) for binding in self.bindings)
        print_table("Bindings", ("Parameter", "Takes output", "Of members"), bindings)
        print_warnings({"field": name, "message": "has no value"} for name in self.missing)

    def lay_out(self) -> Picture:
        return lay_out_instances(vars(self), whole=True)


def read_plan(client: Client, name: str) -> dict[str, Any]:
    """The plan's description, with its deployment's status and, if it is composed, its composition."""
    plan = Plans(client)[name]
    with ThreadPoolExecutor(1) as pool:
        status = pool.submit(plan.deployments.status)
        found = plan.describe()
        composition = plan.composition.describe() if found["composed"] else None
        return {**found, "composition": composition, "deployment": status.result()}


def make_view(found: Entry) -> RolesAndNetworks | Composed:
    if composition := found["composition"]:
        return Composed(
            *(composition[key] for key in ("revision", "instances", "shared", "bindings", "missing"))
        )
    return RolesAndNetworks.of(found)


def print_state(name: str, revision: int | None, status: Entry) -> None:
    print_line(f"Plan {name}" + (f", revision {revision}" if revision else ""), "bold")
    stack = f" (revision {status['revision'] or 'unknown'}, stack {status['stack_status']})"
    setback = f", {_name_setback(status)}" if _name_setback(status) else ""
    state = f"State: {status['state']}{setback}{stack if status['stack_status'] else ''}"
    print_line(state, _STATE_STYLES.get(status["state"], ""))
    if status.get("unfinished"):
        print_line(add_command_names(status["unfinished"]), "yellow")
    for proposal in status.get("awaiting_approval") or ():
        print_line(
            f"\n{describe_proposal(proposal)} waits for approval as {proposal['deployment_id']}:", "yellow"
        )
        print_proposal(name, proposal)
    records = (
        (
            format_time(deployment["started_at"]),
            deployment["operation"],
            deployment["revision"],
            deployment["user"],
            deployment["outcome"] or deployment.get("state"),
        )
        for deployment in status["deployments"]
    )
    print_table("Deployments", ("Started (UTC)", "Operation", "Revision", "Who", "Outcome"), records)


def print_plans(found: list[Summary]) -> None:
    rows = (
        (
            summary["name"],
            summary["revision"],
            summary["state"],
            format_time(summary["changed_at"]),
            summary["changed_by"],
            _list_notes(summary),
        )
        for summary in found
    )
    columns = ("Plan", "Revision", "State", "Changed (UTC)", "By", "Notes")
    print_table("", columns, rows, "No plan was found. `push` makes one from a folder.")


def _name_setback(found: Mapping[str, Any]) -> str:
    kind = (found.get("setback") or {}).get("kind", "failed")
    return "" if kind == "failed" else str(kind).replace("_", " ")


def _list_notes(plan: Summary) -> list[str]:
    notes = {
        "undeployed changes": plan["undeployed_changes"],
        "waits for approval": plan["awaiting_approval"],
        _name_setback(plan): _name_setback(plan),
    }
    return [note for note, applies in notes.items() if applies] + (
        [plan["problem"]] if plan["problem"] else []
    )


def print_inputs(found: Entry) -> None:
    taken = ((use["input"], f"{use['kind']} {use['name']}", use["plan"]) for use in found["inputs"])
    print_table("Inputs", ("Parameter", "Takes", "Of plan"), taken)
    given = ((use["plan"], use["input"], f"{use['kind']} {use['name']}") for use in found["dependants"])
    print_table("Plans that use it", ("Plan", "Parameter", "Takes"), given)
