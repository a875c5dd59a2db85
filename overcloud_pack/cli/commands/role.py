"""``overcloud-pack role``"""

from typing import IO

import click

from overcloud_pack.cli.answers import answer, changes_plan, reads_plan
from overcloud_pack.cli.commands.named_entries import add_entries, available_option, edit_entry, file_option
from overcloud_pack.cli.output.overview import RolesAndNetworks
from overcloud_pack.client import Plan
from overcloud_pack.results import Change


@click.group()
def role() -> None:
    """List, add, edit and remove a plan's roles."""


@role.command("list")
@reads_plan
@available_option
def list_roles(plan: Plan, available: bool) -> None:
    """List the roles of plan NAME."""
    found = {"roles": plan.available_roles(), "counts": {}} if available else dict(plan.describe())
    view = RolesAndNetworks.of(found)
    answer([{**role, "count": view.count(role)} for role in view.roles], lambda _: view.print_roles())


@role.command("add")
@changes_plan
@click.argument("words", metavar="[ROLE...] [KEY=VALUE...]", nargs=-1)
@file_option
def add_roles(plan: Plan, words: tuple[str, ...], file: IO[bytes] | None) -> Change:
    """Add roles to plan NAME: available ones by name, or a new one with its keys.

    \b
    Examples:
      overcloud-pack role add lab BlockStorage
      overcloud-pack role add lab Edge CountDefault=2 'networks=[InternalApi]'
    """
    return add_entries(plan, "role", words, file, type(plan).add_roles, type(plan).put_roles)


@role.command("set")
@changes_plan
@click.argument("entry", metavar="ROLE")
@click.argument("assignments", metavar="KEY=VALUE...", nargs=-1, required=True)
def set_role(plan: Plan, entry: str, assignments: tuple[str, ...]) -> Change:
    """Change keys of a role of plan NAME. An empty value removes the key."""
    return edit_entry(plan, "role", entry, assignments, type(plan).put_roles)


@role.command("networks")
@changes_plan
@click.argument("entry", metavar="ROLE")
@click.argument("networks", metavar="NETWORK...", nargs=-1, required=True)
@click.option("--only", is_flag=True, help="Take the role off its other networks.")
def assign_networks(plan: Plan, entry: str, networks: tuple[str, ...], only: bool) -> Change:
    """Put a role of plan NAME on networks."""
    return plan.assign_networks(entry, networks, only)


@role.command("remove")
@changes_plan
@click.argument("names", metavar="ROLE...", nargs=-1, required=True)
def remove_roles(plan: Plan, names: tuple[str, ...]) -> Change:
    """Remove roles from plan NAME. Their servers go when you deploy with --allow-destroy."""
    return plan.remove_roles(names)
