"""``overcloud-pack diff``"""

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.output.printing import print_diff, print_line, print_patches
from overcloud_pack.client import Plan
from overcloud_pack.results import Comparison


@click.command()
@reads_plan
@click.argument("old", metavar="[FROM]", type=click.IntRange(0), required=False)
@click.argument("new", metavar="[TO]", type=click.IntRange(1), required=False)
@click.option("-p", "--text", is_flag=True, help="Also show the lines that changed in each file.")
def diff(plan: Plan, old: int | None, new: int | None, text: bool) -> None:
    """Compare two revisions of plan NAME.

    Roles, networks, environments and parameters are compared by meaning, then files by name.
    Secrets are masked. TO defaults to the newest revision, and FROM to the one before it.

    \b
    Examples:
      overcloud-pack diff lab                   # the last change
      overcloud-pack diff lab 2                 # everything since revision 2
      overcloud-pack push lab ./lab --dry-run   # the plan against a folder
    """
    answer(plan.diff(old, new, text), _print)


def _print(found: Comparison) -> None:
    print_line(found["message"])
    print_diff(found["diff"], most_files=None)
    print_patches(found["patches"] or ())
