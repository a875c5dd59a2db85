"""``overcloud-pack approve``, ``reject``, ``cancel`` and ``log``"""

from typing import TYPE_CHECKING

import click

from overcloud_pack.cli.answers import answer, for_people, reads_plan
from overcloud_pack.cli.deploy import finish
from overcloud_pack.cli.text import Failure, say

if TYPE_CHECKING:
    from overcloud_pack.client import Plan

deployment_argument = click.argument("deployment_id", metavar="[DEPLOYMENT]", required=False)
why_option = click.option("-m", "--reason", metavar="TEXT", help="Why, for the deployment's record.")


@click.command()
@reads_plan
@deployment_argument
@click.option("--no-wait", is_flag=True, help="Return once it is approved.")
def approve(plan: "Plan", deployment_id: str | None, no_wait: bool) -> None:
    """Approve the waiting deployment of plan NAME, and follow it.

    It goes on with your credentials. `show` has its preview. DEPLOYMENT is needed only if several wait.
    """
    from overcloud_pack.cli.printing import print_change

    decision = plan.deployments.approve(deployment_id)
    if no_wait or not decision["execution_id"]:
        answer(decision, print_change)
    else:
        say(decision["message"])
        finish(plan, plan.client.get(decision["execution_id"]), after_approval=True)


@click.command()
@reads_plan
@deployment_argument
@why_option
def reject(plan: "Plan", deployment_id: str | None, reason: str | None) -> None:
    """Reject the waiting deployment of plan NAME."""
    from overcloud_pack.cli.printing import print_change

    answer(plan.editing(reason=reason).deployments.reject(deployment_id), print_change)


@click.command()
@reads_plan
@deployment_argument
@click.option("--rollback", is_flag=True, help="Have Heat undo the update so far.")
@why_option
def cancel(plan: "Plan", deployment_id: str | None, rollback: bool, reason: str | None) -> None:
    """Stop the running deployment of plan NAME, in Mistral and in Heat."""
    from overcloud_pack.cli.printing import print_change

    answer(plan.editing(reason=reason).deployments.cancel(deployment_id, rollback), print_change)


@click.command()
@reads_plan
@deployment_argument
@click.option("-f", "--follow", is_flag=True, help="Go on until it ends, and exit with 1 unless it succeeds.")
@click.option("--server", metavar="SERVER", help="Only this server's steps, with their output.")
@click.option(
    "--output", "with_output", is_flag=True, help="Show every step's output, not only a failed one's."
)
def log(plan: "Plan", deployment_id: str | None, follow: bool, server: str | None, with_output: bool) -> None:
    """Show Heat's events and the steps of a deployment of plan NAME, by default the newest."""
    from overcloud_pack.cli.printing import print_line
    from overcloud_pack.cli.progress import Journal, follow_log

    journal, show = Journal(plan.name, with_output or bool(server)), print_line if for_people() else say
    found = plan.deployments.log(deployment_id, server)
    if follow:
        found = follow_log(lambda each: plan.deployments.log(each, server), journal, show, found)
    answer(
        found,
        lambda _: print_line(
            "\n".join(filter(None, [*journal.news(found), journal.summary(), found["message"]]))
        ),
    )
    if follow and found["deployment"] and found["deployment"]["outcome"] != "SUCCESS":
        raise Failure(f"The {found['deployment']['operation']}ment did not succeed.")
