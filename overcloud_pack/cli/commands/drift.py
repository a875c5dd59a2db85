"""``overcloud-pack drift``"""

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.commands.preview import CHANGES, ExitsWithDetail
from overcloud_pack.cli.output.preview import print_drift
from overcloud_pack.client import Plan


@click.command(cls=ExitsWithDetail)
@reads_plan
@click.option(
    "--detailed-exitcode", is_flag=True, help="Exit with 0 for none, 2 for any finding, 1 for an error."
)
def drift(plan: Plan, detailed_exitcode: bool) -> None:
    """Find undeployed changes of plan NAME, and what happened to its stack outside the pack."""
    found = plan.deployments.drift()
    answer(found, print_drift)
    if detailed_exitcode and found["findings"]:
        raise click.exceptions.Exit(CHANGES)
