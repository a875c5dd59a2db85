"""``overcloud-pack approve`` and ``reject``"""

import sys
from contextlib import redirect_stdout

import click

from overcloud_pack.cli.answers import answer, confirm, is_for_people, reads_plan
from overcloud_pack.cli.commands.deploy import finish
from overcloud_pack.cli.commands.exec import follow_command
from overcloud_pack.cli.options import deployment_argument, why_option, yes_option
from overcloud_pack.cli.output.printing import print_change, print_line, print_warnings
from overcloud_pack.cli.output.proposals import describe_proposal, print_deletions, print_proposal
from overcloud_pack.cli.output.text import Failure, say
from overcloud_pack.client import Plan
from overcloud_pack.client.jobs import RUN_ON_SERVERS


@click.command()
@reads_plan
@deployment_argument
@click.option("--no-wait", is_flag=True, help="Return once it is approved.")
@yes_option
def approve(plan: Plan, deployment_id: str | None, no_wait: bool, yes: bool) -> None:
    """Show what waits for approval on plan NAME, ask, and then follow it.

    It goes on with your credentials. DEPLOYMENT is needed only if several wait.
    """
    # The id is sent, so that what is approved is what was shown.
    decision = plan.deployments.approve(_show_and_ask(plan, deployment_id, yes))
    if no_wait or not decision["execution_id"]:
        answer(decision, print_change)
    else:
        say(decision["message"])
        execution = plan.client.get(decision["execution_id"])
        if execution.workflow == RUN_ON_SERVERS:
            follow_command(plan, execution, after_approval=True)
        else:
            finish(plan, execution, after_approval=True)


def _show_and_ask(plan: Plan, deployment_id: str | None, yes: bool) -> str | None:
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
    with redirect_stdout(sys.stdout if is_for_people() else sys.stderr):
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
def reject(plan: Plan, deployment_id: str | None, reason: str | None) -> None:
    """Reject the waiting deployment of plan NAME."""
    answer(plan.editing(reason=reason).deployments.reject(deployment_id), print_change)
