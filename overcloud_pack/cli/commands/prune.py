"""``overcloud-pack prune``"""

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.options import dry_run_option
from overcloud_pack.cli.output.printing import print_change
from overcloud_pack.client import Plan


@click.command()
@reads_plan
@click.option(
    "--keep", metavar="N", type=click.IntRange(1), required=True, help="How many of the newest stay."
)
@dry_run_option
def prune(plan: Plan, keep: int, dry_run: bool) -> None:
    """Delete old revisions of plan NAME, but never one that is deployed."""
    answer(plan.editing(dry_run=dry_run).prune(keep), print_change)
