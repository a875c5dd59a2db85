"""The command beside python-heatclient's, on the shop example and real compute services."""

import itertools
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import click

from overcloud_pack.sandbox import Sandbox
from tests.support.files import EXAMPLES
from tests.system.support.clients import Tenant, shell

SHOP = EXAMPLES / "shop"
# The most times as long as heatclient that the pack may take.
TARGETS = {"a first deployment": 1.0, "a preview of one change": 0.8}
TOOLS = ("the pack", "heatclient")
TEMPLATE = ("--template", SHOP / "main.yaml")


def list_commands(tool, name):
    """Each work's command, then those that clean up."""
    if tool == "the pack":
        return "overcloud-pack", [
            ["deploy", name, SHOP],
            ["preview", name, "--set", "flavor=m1.medium"],
            ["undeploy", name, "--yes"],
            ["delete", name, "--yes"],
        ]
    change = ("--parameter", "flavor=m1.medium")
    return "openstack", [
        ["stack", "create", "--wait", *TEMPLATE, name],
        ["stack", "update", "--dry-run", "--show-nested", *TEMPLATE, *change, name],
        ["stack", "delete", "--wait", "--yes", name],
    ]


def measure(tenant, home, rounds):
    samples = defaultdict(list)
    # The first round warms the services. The tools take turns to go first.
    for number in range(rounds + 1):
        for tool in TOOLS[:: -1 if number % 2 else 1]:
            program, commands = list_commands(tool, f"shop-{number}")
            for arguments, work in itertools.zip_longest(commands, TARGETS):
                began = time.perf_counter()
                shell([Path(sys.executable).with_name(program), *arguments], home, tenant.variables())
                if work and number:
                    samples[work, tool].append(time.perf_counter() - began)
    return samples


@click.command()
@click.option("--rounds", default=5, show_default=True, help="Samples of each command.")
def main(rounds):
    """Print every run and the medians. Exits with 1 if a target is missed."""
    sandbox = Sandbox()
    sandbox.up(sandbox.shape.changed(extras=sandbox.shape.extras | {"compute"}))
    with Tenant(sandbox) as tenant, tempfile.TemporaryDirectory() as home:
        samples = measure(tenant, home, rounds)
    missed = []
    for work, most in TARGETS.items():
        ours, theirs = (statistics.median(samples[work, tool]) for tool in TOOLS)
        print(f"{work}: {ours:.1f} s, {ours / theirs:.2f} times heatclient's {theirs:.1f} s (at most {most})")
        for tool in TOOLS:
            print(f"  {tool}: {', '.join(f'{seconds:.1f}' for seconds in samples[work, tool])}")
        missed += [work] * (ours / theirs > most)
    if missed:
        raise click.ClickException(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
