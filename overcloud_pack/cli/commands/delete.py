"""``overcloud-pack delete``"""

import click

from overcloud_pack.cli.answers import confirm, print_outcome, reads_plan
from overcloud_pack.cli.options import yes_option
from overcloud_pack.client import Plan


@click.command()
@reads_plan
@click.option("--keep-stack", is_flag=True, help="Leave the plan's stack, untouched, to Heat.")
@yes_option
def delete(plan: Plan, keep_stack: bool, yes: bool) -> None:
    """Delete plan NAME with its history and exports.

    It is refused while the plan has a stack, unless that is kept. Backups stay.
    """
    stays = " Its stack stays, and Heat will not show you the hidden values." if keep_stack else ""
    confirm(f"Delete plan {plan.name}, with its passwords and all its revisions?{stays}", yes)
    print_outcome(plan.delete(keep_stack))
