"""``overcloud-pack role`` and ``network``"""

from collections.abc import Callable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

import click

from overcloud_pack.cli.answers import answer, changes_plan, reads_plan
from overcloud_pack.cli.text import Failure

if TYPE_CHECKING:
    from overcloud_pack.client import Plan
    from overcloud_pack.client.results import Change

Entry = Mapping[str, Any]

available_option = click.option("--available", is_flag=True, help="List those that `add` can take by name.")
file_option = click.option(
    "--file",
    metavar="FILE",
    type=click.File("rb"),
    help="Entries in YAML. They replace those of their names.",
)


@click.group()
def role() -> None:
    """List, add, edit and remove a plan's roles."""


@role.command("list")
@reads_plan
@available_option
def list_roles(plan: "Plan", available: bool) -> None:
    """List the roles of plan NAME."""
    from overcloud_pack.cli.overview import RolesAndNetworks

    found = {"roles": plan.available_roles(), "counts": {}} if available else dict(plan.describe())
    view = RolesAndNetworks.of(found)
    answer([{**each, "count": view.count(each)} for each in view.roles], lambda _: view.print_roles())


@role.command("add")
@changes_plan
@click.argument("words", metavar="[ROLE...] [KEY=VALUE...]", nargs=-1)
@file_option
def add_roles(plan: "Plan", words: tuple[str, ...], file: IO[bytes] | None) -> "Change":
    """Add roles to plan NAME: available ones by name, or a new one with its keys.

    \b
    Examples:
      overcloud-pack role add lab BlockStorage
      overcloud-pack role add lab Edge CountDefault=2 'networks=[InternalApi]'
    """
    return _add(plan, "role", words, file, type(plan).add_roles, type(plan).put_roles)


@role.command("set")
@changes_plan
@click.argument("entry", metavar="ROLE")
@click.argument("assignments", metavar="KEY=VALUE...", nargs=-1, required=True)
def set_role(plan: "Plan", entry: str, assignments: tuple[str, ...]) -> "Change":
    """Change keys of a role of plan NAME. An empty value removes the key."""
    return _edit(plan, "role", entry, assignments, type(plan).put_roles)


@role.command("networks")
@changes_plan
@click.argument("entry", metavar="ROLE")
@click.argument("networks", metavar="NETWORK...", nargs=-1, required=True)
@click.option("--only", is_flag=True, help="Take the role off its other networks.")
def assign_networks(plan: "Plan", entry: str, networks: tuple[str, ...], only: bool) -> "Change":
    """Put a role of plan NAME on networks."""
    return plan.assign_networks(entry, networks, only)


@role.command("remove")
@changes_plan
@click.argument("names", metavar="ROLE...", nargs=-1, required=True)
def remove_roles(plan: "Plan", names: tuple[str, ...]) -> "Change":
    """Remove roles from plan NAME. Their servers go when you deploy with --allow-destroy."""
    return plan.remove_roles(names)


@click.group()
def network() -> None:
    """List, add, edit and remove a plan's networks."""


@network.command("list")
@reads_plan
@available_option
def list_networks(plan: "Plan", available: bool) -> None:
    """List the networks of plan NAME."""
    from overcloud_pack.cli.overview import RolesAndNetworks

    view = RolesAndNetworks.of({"networks": plan.available_networks()} if available else plan.describe())
    answer(view.networks, lambda _: view.print_networks())


@network.command("add")
@changes_plan
@click.argument("words", metavar="[NETWORK...] [KEY=VALUE...]", nargs=-1)
@file_option
def add_networks(plan: "Plan", words: tuple[str, ...], file: IO[bytes] | None) -> "Change":
    """Add networks to plan NAME: available ones by name, or a new one with its keys.

    \b
    Examples:
      overcloud-pack network add lab External
      overcloud-pack network add lab Backup ip_subnet=172.16.9.0/24 vlan=90
    """
    return _add(plan, "network", words, file, type(plan).put_networks, type(plan).put_networks)


@network.command("set")
@changes_plan
@click.argument("entry", metavar="NETWORK")
@click.argument("assignments", metavar="KEY=VALUE...", nargs=-1, required=True)
def set_network(plan: "Plan", entry: str, assignments: tuple[str, ...]) -> "Change":
    """Change keys of a network of plan NAME. An empty value removes the key."""
    return _edit(plan, "network", entry, assignments, type(plan).put_networks)


@network.command("remove")
@changes_plan
@click.argument("names", metavar="NETWORK...", nargs=-1, required=True)
def remove_networks(plan: "Plan", names: tuple[str, ...]) -> "Change":
    """Remove networks that no role is on from plan NAME."""
    return plan.remove_networks(names)


Put = Callable[["Plan", Sequence[Any]], "Change"]


def _add(
    plan: "Plan", kind: str, words: Sequence[str], file: IO[bytes] | None, by_name: Put, put: Put
) -> "Change":
    from overcloud_pack import yaml_io
    from overcloud_pack.cli.values import parse_values

    names = [word for word in words if "=" not in word]
    values = parse_values((word for word in words if "=" in word), "KEY=VALUE")
    if bool(file) == bool(words) or (values and len(names) != 1):
        raise click.UsageError(f"Give names of available {kind}s, one name with its keys, or --file.")
    if file:
        data = yaml_io.load(file.read(yaml_io.MAX_BYTES + 1), file.name)
        entries = [each for each in (data if isinstance(data, list) else [data]) if each]
        if not entries or not all(isinstance(each, dict) for each in entries):
            raise Failure(f"{file.name} must hold a list of {kind}s, each a map with a name.")
        return put(plan, entries)
    plan, existing = _as_it_stands(plan, kind)
    if taken := [name for name in names if name in existing]:
        raise Failure(f"Plan {plan.name} has the {kind} {taken[0]} already. To change it, use `{kind} set`.")
    return put(plan, [{**values, "name": names[0]}]) if values else by_name(plan, names)


def _edit(plan: "Plan", kind: str, name: str, assignments: Sequence[str], put: Put) -> "Change":
    from overcloud_pack.cli.values import parse_values
    from overcloud_pack.errors import suggestion

    values = parse_values(assignments, "KEY=VALUE")
    if "name" in values:
        raise click.UsageError(f"A {kind} cannot be renamed. Add another, and remove this one.")
    plan, existing = _as_it_stands(plan, kind)
    if name not in existing:
        raise Failure(f"Plan {plan.name} has no {kind} {name}{suggestion(name, existing)}.")
    entry = {key: value for key, value in {**existing[name], **values}.items() if values.get(key) != ""}
    return put(plan, [entry])


def _as_it_stands(plan: "Plan", kind: str) -> "tuple[Plan, dict[str, Entry]]":
    """The entries by name, and the plan, on which a change is refused if someone else comes first."""
    found = plan.describe()
    pinned = plan.editing(dry_run=plan.dry_run, reason=plan.reason, expected_revision=found["revision_id"])
    return pinned, {each["name"]: each for each in (found["roles"] if kind == "role" else found["networks"])}
