"""``overcloud-pack network``"""

from typing import IO

import click

from overcloud_pack.cli.answers import answer, changes_plan, reads_plan
from overcloud_pack.cli.commands.named_entries import add_entries, available_option, edit_entry, file_option
from overcloud_pack.cli.output.overview import RolesAndNetworks
from overcloud_pack.client import Plan
from overcloud_pack.results import Change


@click.group()
def network() -> None:
    """List, add, edit and remove a plan's networks."""


@network.command("list")
@reads_plan
@available_option
def list_networks(plan: Plan, available: bool) -> None:
    """List the networks of plan NAME."""
    view = RolesAndNetworks.of({"networks": plan.available_networks()} if available else plan.describe())
    answer(view.networks, lambda _: view.print_networks())


@network.command("add")
@changes_plan
@click.argument("words", metavar="[NETWORK...] [KEY=VALUE...]", nargs=-1)
@file_option
def add_networks(plan: Plan, words: tuple[str, ...], file: IO[bytes] | None) -> Change:
    """Add networks to plan NAME: available ones by name, or a new one with its keys.

    \b
    Examples:
      overcloud-pack network add lab External
      overcloud-pack network add lab Backup ip_subnet=172.16.9.0/24 vlan=90
    """
    return add_entries(plan, "network", words, file, type(plan).put_networks, type(plan).put_networks)


@network.command("set")
@changes_plan
@click.argument("entry", metavar="NETWORK")
@click.argument("assignments", metavar="KEY=VALUE...", nargs=-1, required=True)
def set_network(plan: Plan, entry: str, assignments: tuple[str, ...]) -> Change:
    """Change keys of a network of plan NAME. An empty value removes the key."""
    return edit_entry(plan, "network", entry, assignments, type(plan).put_networks)


@network.command("remove")
@changes_plan
@click.argument("names", metavar="NETWORK...", nargs=-1, required=True)
def remove_networks(plan: Plan, names: tuple[str, ...]) -> Change:
    """Remove networks that no role is on from plan NAME."""
    return plan.remove_networks(names)
