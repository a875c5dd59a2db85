"""``overcloud-pack undeploy``"""

import sys
from contextlib import redirect_stdout

import click

from overcloud_pack.cli.answers import confirm, reads_plan
from overcloud_pack.cli.commands.deploy import finish, heat_options, leave_running
from overcloud_pack.cli.options import (
    yes_option,
)
from overcloud_pack.cli.output.proposals import print_deletions
from overcloud_pack.client import Plan


@click.command()
@reads_plan
@heat_options
@yes_option
def undeploy(plan: Plan, timeout: int, skip_leaving: tuple[str, ...], no_wait: bool, yes: bool) -> None:
    """Delete the stack of plan NAME, and its servers' agents. The plan stays.

    It lists what goes and what is kept, and asks. It exits with 3 if the plan's policy makes it
    wait for an approval.
    """
    if not yes:
        with redirect_stdout(sys.stderr):
            print_deletions(plan)
    confirm(f"Delete the stack {plan.name}, with all the data in it?", yes)
    execution = plan.deployments.start_undeploy(timeout, skip_leaving=list(skip_leaving) or None)
    if no_wait:
        leave_running(plan, execution, f"undeploys plan {plan.name}")
    else:
        finish(plan, execution)
