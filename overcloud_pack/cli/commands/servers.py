"""``overcloud-pack servers`` and ``inventory``"""

from collections.abc import Mapping
from typing import Any

import click
import yaml

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.output.printing import print_line, print_table
from overcloud_pack.client import Plan


@click.command()
@reads_plan
def servers(plan: Plan) -> None:
    """Show each server of plan NAME: its address, whether its agent is up, and the steps it has done."""
    found = plan.deployments.servers()
    answer({"message": found["message"], "servers": found["servers"]}, _print)


@click.command()
@reads_plan
def inventory(plan: Plan) -> None:
    """Print an Ansible inventory of plan NAME, with a group for each role.

    \b
    Example:
      overcloud-pack inventory lab >hosts.yaml && ansible -i hosts.yaml web -m ping
    """
    answer(
        plan.deployments.servers()["inventory"],
        lambda hosts: click.echo(yaml.safe_dump(hosts, sort_keys=False), nl=False),
    )


def _print(found: Mapping[str, Any]) -> None:
    rows = [
        (
            server["key"],
            ", ".join(server["addresses"]),
            server["agent"],
            server["state"] or "",
            server["revision"] or "",
            ", ".join([*server["done"], *(f"{name} (owed)" for name in server["owed"])]),
        )
        for server in found["servers"]
    ]
    if rows:
        print_table("", ("Server", "Addresses", "Agent", "State", "Revision", "Steps done"), rows)
    print_line(found["message"])
