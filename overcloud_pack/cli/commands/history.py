"""``overcloud-pack history``"""

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.output.printing import print_activity, print_history, print_line
from overcloud_pack.cli.output.text import say
from overcloud_pack.client import Plan
from overcloud_pack.results import History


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
def history(plan: Plan, limit: int, before: int | None) -> None:
    """List the revisions of plan NAME, newest first: when, who and why.

    \b
    To see what revision 4 changed, and to go back to the one before:
      overcloud-pack diff lab 3 4
      overcloud-pack rollback lab 3
    """
    answer(plan.history(limit, before), _print_history)


def _print_history(found: History) -> None:
    print_line(found["message"])
    for path in found["direct_edits"]:
        print_line(f"  ~ {path}", "yellow")
    print_history(found["revisions"])
    print_activity(found["activity"])
    if found["more"]:
        say(f"There are older ones: add --before {found['revisions'][-1]['revision']}")
