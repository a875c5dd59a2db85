"""``overcloud-pack adopt``"""

import click

from overcloud_pack.cli.answers import changes_plan
from overcloud_pack.client import Plan
from overcloud_pack.results import Change


@click.command()
@changes_plan
def adopt(plan: Plan) -> Change:
    """Make plan NAME from the live Heat stack of that name."""
    return plan.adopt()
