"""``overcloud-pack history``, ``rollback`` and ``prune``"""

from typing import TYPE_CHECKING

import click

from overcloud_pack.cli.answers import answer, changes_plan, reads_plan
from overcloud_pack.cli.options import dry_run_option, with_passwords_option
from overcloud_pack.cli.text import say

if TYPE_CHECKING:
    from overcloud_pack.client import Plan
    from overcloud_pack.client.results import Change, History


@click.command()
@reads_plan
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1, 500),
    default=20,
    show_default=True,
    help="How many to list.",
)
@click.option("--before", metavar="N", type=click.IntRange(1), help="List only revisions older than this.")
def history(plan: "Plan", limit: int, before: int | None) -> None:
    """List the revisions of plan NAME, newest first: when, who and why.

    \b
    To see what revision 4 changed, and to go back to the one before:
      overcloud-pack diff lab 3 4
      overcloud-pack rollback lab 3
    """
    answer(plan.history(limit, before), _print_history)


def _print_history(found: "History") -> None:
    from overcloud_pack.cli.printing import print_activity, print_history, print_line

    print_line(found["message"])
    for path in found["direct_edits"]:
        print_line(f"  ~ {path}", "yellow")
    print_history(found["revisions"])
    print_activity(found["activity"])
    if found["more"]:
        say(f"There are older ones: add --before {found['revisions'][-1]['revision']}")


@click.command()
@changes_plan
@click.argument("revision", type=click.IntRange(1), required=False)
@click.option(
    "--last-good", is_flag=True, help="Go back to the last revision that was deployed with its steps."
)
@with_passwords_option
def rollback(plan: "Plan", revision: int | None, last_good: bool, with_passwords: bool) -> "Change":
    """Make a new revision of plan NAME that equals REVISION, but for its secrets.

    The stack changes only when you deploy.
    """
    if last_good == (revision is not None):
        raise click.UsageError("Give either a REVISION or --last-good.")
    return plan.rollback(revision, with_passwords, last_good)


@click.command()
@reads_plan
@click.option(
    "--keep", metavar="N", type=click.IntRange(1), required=True, help="How many of the newest stay."
)
@dry_run_option
def prune(plan: "Plan", keep: int, dry_run: bool) -> None:
    """Delete old revisions of plan NAME, but never one that is deployed."""
    from overcloud_pack.cli.printing import print_change

    answer(plan.editing(dry_run=dry_run).prune(keep), print_change)
