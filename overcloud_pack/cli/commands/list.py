"""``overcloud-pack list``"""

import click

from overcloud_pack.cli.answers import answer, answering, open_plans
from overcloud_pack.cli.output.overview import print_plans


@click.command("list")
@click.argument("search", metavar="[TEXT]", required=False)
@answering
def list_plans(search: str | None) -> None:
    """List the project's plans, with the state and the last change of each.

    With TEXT, only those whose names hold it.
    """
    answer(open_plans().summaries(search), print_plans)
