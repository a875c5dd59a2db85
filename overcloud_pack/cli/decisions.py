"""``overcloud-pack approve``, ``reject``, ``cancel`` and ``log``"""

import sys
import time
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import click

from overcloud_pack.cli.answers import answer, confirm, for_people, reads_plan
from overcloud_pack.cli.deploy import finish
from overcloud_pack.cli.execute import follow_command
from overcloud_pack.cli.options import yes_option
from overcloud_pack.cli.text import Failure, in_own_words, say

if TYPE_CHECKING:
    from overcloud_pack.client import Execution, Plan

_SECONDS_BETWEEN_LOOKS = 10

deployment_argument = click.argument("deployment_id", metavar="[DEPLOYMENT]", required=False)
why_option = click.option("-m", "--reason", metavar="TEXT", help="Why, for the deployment's record.")


@click.command()
@reads_plan
@deployment_argument
@click.option("--no-wait", is_flag=True, help="Return once it is approved.")
@yes_option
def approve(plan: "Plan", deployment_id: str | None, no_wait: bool, yes: bool) -> None:
    """Show what waits for approval on plan NAME, ask, and then follow it.

    It goes on with your credentials. DEPLOYMENT is needed only if several wait.
    """
    from overcloud_pack.cli.printing import print_change

    # The id is sent, so that what is approved is what was shown.
    decision = plan.deployments.approve(_show_and_ask(plan, deployment_id, yes))
    if no_wait or not decision["execution_id"]:
        answer(decision, print_change)
    else:
        say(decision["message"])
        execution = plan.client.get(decision["execution_id"])
        if execution.workflow.endswith(".run_on_servers"):
            follow_command(plan, execution, after_approval=True)
        else:
            finish(plan, execution, after_approval=True)


def _show_and_ask(plan: "Plan", deployment_id: str | None, yes: bool) -> str | None:
    from overcloud_pack.cli.printing import print_line, print_warnings
    from overcloud_pack.cli.proposals import describe_proposal, print_deletions, print_proposal

    waiting = plan.deployments.status()["awaiting_approval"]
    chosen = [proposal for proposal in waiting if deployment_id in (None, proposal["deployment_id"])]
    if len(chosen) > 1:
        lines = "".join(
            f"\n  {other['deployment_id']}: {describe_proposal(other).rstrip(',')}" for other in chosen
        )
        raise Failure(f"Several proposals for plan {plan.name} are waiting. Name one:{lines}")
    if not chosen and not deployment_id:
        raise Failure(f"Nothing waits for approval on plan {plan.name}.")
    if not chosen:
        # The pack says what became of it, or repeats an approval that Mistral lost.
        confirm(f"{deployment_id} is not among the waiting proposals. Try to approve it all the same?", yes)
        return deployment_id
    with redirect_stdout(sys.stdout if for_people() else sys.stderr):
        print_line(f"{describe_proposal(chosen[0])} waits for approval.", "bold")
        print_proposal(plan.name, chosen[0])
        if chosen[0]["operation"] == "undeploy":
            print_deletions(plan)
    print_warnings((chosen[0]["preview"] or {}).get("warnings"))
    confirm("Approve it?", yes)
    return str(chosen[0]["deployment_id"])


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
    """Stop the running deployment of plan NAME, in Mistral and in Heat.

    It returns once Heat has stopped. A rollback first waits for the resources that are being changed.
    """
    from overcloud_pack.cli.printing import print_change
    from overcloud_pack.client import result_of

    told, next_look = "", time.monotonic() + _SECONDS_BETWEEN_LOOKS

    def tell_what_it_waits_for(_: "Execution") -> bool:
        nonlocal told, next_look
        if time.monotonic() > next_look:
            if (message := plan.deployments.status()["message"]) != told:
                say(f"{in_own_words(message)} Ctrl-C ends only this wait.")
            told, next_look = message, time.monotonic() + _SECONDS_BETWEEN_LOOKS
        return False

    execution = plan.editing(reason=reason).deployments.start_cancel(deployment_id, rollback)
    answer(result_of(plan.client, plan.client.wait(execution, until=tell_what_it_waits_for)), print_change)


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
