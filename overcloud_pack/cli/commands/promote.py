"""``overcloud-pack promote``"""

import click

from overcloud_pack.cli.answers import answer, answering, open_plans
from overcloud_pack.cli.options import change_options, validate_option
from overcloud_pack.cli.output.printing import print_change


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("--revision", metavar="N", type=click.IntRange(1), help="A revision of SOURCE, not its newest.")
@change_options
@validate_option
@answering
def promote(
    source: str, target: str, revision: int | None, dry_run: bool, reason: str | None, validate: bool
) -> None:
    """Give plan TARGET the files of the tested plan SOURCE.

    TARGET keeps its choice of environments, its values and its secrets. Its stack changes only
    when you deploy.

    \b
    Example:
      overcloud-pack promote staging prod --revision 12
      overcloud-pack deploy prod
    """
    plan = open_plans()[target].editing(dry_run=dry_run, reason=reason)
    answer(plan.promote_from(source, revision, validate), print_change)
