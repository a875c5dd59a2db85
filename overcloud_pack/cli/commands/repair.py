"""``overcloud-pack verify`` and ``repair``"""

import click

from overcloud_pack.cli.answers import print_outcome, reads_plan
from overcloud_pack.cli.options import dry_run_option
from overcloud_pack.client import Plan


@click.command()
@reads_plan
def verify(plan: Plan) -> None:
    """Read all that plan NAME needs, and fail with a list of what is damaged."""
    print_outcome(plan.verify())


@click.command()
@reads_plan
@dry_run_option
def repair(plan: Plan, dry_run: bool) -> None:
    """Rebuild the damaged plan NAME from its objects, its older revisions and its backups."""
    print_outcome(plan.editing(dry_run=dry_run).repair())
