"""``overcloud-pack log``"""

import click

from overcloud_pack.cli.answers import answer, is_for_people, reads_plan
from overcloud_pack.cli.options import deployment_argument
from overcloud_pack.cli.output.printing import print_line
from overcloud_pack.cli.output.progress import Journal, follow_log
from overcloud_pack.cli.output.text import Failure, say
from overcloud_pack.client import Plan


@click.command()
@reads_plan
@deployment_argument
@click.option("-f", "--follow", is_flag=True, help="Go on until it ends, and exit with 1 unless it succeeds.")
@click.option("--server", metavar="SERVER", help="Only this server's steps, with their output.")
@click.option(
    "--output", "with_output", is_flag=True, help="Show every step's output, not only a failed one's."
)
def log(plan: Plan, deployment_id: str | None, follow: bool, server: str | None, with_output: bool) -> None:
    """Show Heat's events and the steps of a deployment of plan NAME, by default the newest."""
    journal, show = Journal(plan.name, with_output or bool(server)), print_line if is_for_people() else say
    found = plan.deployments.log(deployment_id, server)
    if follow:
        found = follow_log(lambda name: plan.deployments.log(name, server), journal, show, found)
    answer(
        found,
        lambda _: print_line(
            "\n".join(filter(None, [*journal.news(found), journal.summary(), found["message"]]))
        ),
    )
    if follow and found["deployment"] and found["deployment"]["outcome"] != "SUCCESS":
        raise Failure(f"The {found['deployment']['operation']}ment did not succeed.")
