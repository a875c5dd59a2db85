"""``overcloud-pack backup`` and ``restore``"""

from typing import Any

import click

from overcloud_pack.cli.answers import answer, answering, open_plans, print_outcome, reads_plan
from overcloud_pack.cli.options import with_passwords_option
from overcloud_pack.cli.output.printing import format_time, print_table
from overcloud_pack.client import Plan


@click.command()
@click.argument("name", required=False)
@click.option(
    "--keep", metavar="N", type=click.IntRange(1), help="How many backups of the plan stay. [default: all]"
)
@click.option(
    "--list", "listing", is_flag=True, help="List the backups, of NAME or of all plans, and make none."
)
@answering
def backup(name: str | None, keep: int | None, listing: bool) -> None:
    """Back up plan NAME with its history, unless nothing has changed since the last backup."""
    if listing:
        answer(open_plans().backups(name), _print_backups)
    elif name is None:
        raise click.UsageError("Give a plan's NAME, or --list.")
    else:
        print_outcome(open_plans()[name].backup(keep))


def _print_backups(found: list[dict[str, Any]]) -> None:
    rows = (
        (
            one["backup"],
            format_time(one["created_at"]),
            one["bytes"],
            "of an earlier plan" * one["of_former_plan"],
        )
        for one in found
    )
    print_table("", ("Backup", "Made (UTC)", "Bytes", "Notes"), rows, "There is no backup.")


@click.command()
@reads_plan
@click.argument("source", metavar="[BACKUP]", required=False)
@click.option(
    "--replace", is_flag=True, help="If the plan exists, make the backup's files its next revision."
)
@with_passwords_option
def restore(plan: Plan, source: str | None, replace: bool, with_passwords: bool) -> None:
    """Make plan NAME, with its history, from BACKUP or from its newest backup."""
    print_outcome(plan.restore(source, replace, with_passwords))
