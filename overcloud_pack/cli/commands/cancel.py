"""``overcloud-pack cancel``"""

import time

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.options import deployment_argument, why_option
from overcloud_pack.cli.output.printing import print_change
from overcloud_pack.cli.output.text import add_command_names, say
from overcloud_pack.client import Execution, Plan, result_of

_SECONDS_BETWEEN_LOOKS = 10


@click.command()
@reads_plan
@deployment_argument
@click.option("--rollback", is_flag=True, help="Have Heat undo the update so far.")
@why_option
def cancel(plan: Plan, deployment_id: str | None, rollback: bool, reason: str | None) -> None:
    """Stop the running deployment of plan NAME, in Mistral and in Heat.

    It returns once Heat has stopped. A rollback first waits for the resources that are being changed.
    """
    told, next_look = "", time.monotonic() + _SECONDS_BETWEEN_LOOKS

    def tell_what_it_waits_for(_: Execution) -> bool:
        nonlocal told, next_look
        if time.monotonic() > next_look:
            if (message := plan.deployments.status()["message"]) != told:
                say(f"{add_command_names(message)} Ctrl-C ends only this wait.")
            told, next_look = message, time.monotonic() + _SECONDS_BETWEEN_LOOKS
        return False

    execution = plan.editing(reason=reason).deployments.start_cancel(deployment_id, rollback)
    answer(result_of(plan.client, plan.client.wait(execution, until=tell_what_it_waits_for)), print_change)
