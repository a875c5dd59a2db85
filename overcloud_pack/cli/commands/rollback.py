"""``overcloud-pack rollback``"""

import click

from overcloud_pack.cli.answers import changes_plan
from overcloud_pack.cli.options import with_passwords_option
from overcloud_pack.client import Plan
from overcloud_pack.results import Change


@click.command()
@changes_plan
@click.argument("revision", type=click.IntRange(1), required=False)
@click.option(
    "--last-good", is_flag=True, help="Go back to the last revision that was deployed with its steps."
)
@with_passwords_option
def rollback(plan: Plan, revision: int | None, last_good: bool, with_passwords: bool) -> Change:
    """Make a new revision of plan NAME that equals REVISION, but for its secrets.

    The stack changes only when you deploy.
    """
    if last_good == (revision is not None):
        raise click.UsageError("Give either a REVISION or --last-good.")
    return plan.rollback(revision, with_passwords, last_good)
