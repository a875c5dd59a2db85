"""``overcloud-pack scale``"""

import click

from overcloud_pack.cli.answers import changes_plan
from overcloud_pack.client import Plan
from overcloud_pack.results import Change


@click.command()
@changes_plan
@click.argument("role")
@click.argument("count", type=click.IntRange(0), required=False)
@click.option(
    "--remove", metavar="MEMBER", multiple=True, help="A member that goes, such as web-1. Repeatable."
)
def scale(plan: Plan, role: str, count: int | None, remove: tuple[str, ...]) -> Change:
    """Set how many servers ROLE of plan NAME has, and which of them go.

    ROLE is any ResourceGroup of the root template. Without COUNT, it shrinks by the members that
    you remove. With the same COUNT as before, new members take their place. The next deployment
    makes the change.

    \b
    Examples:
      overcloud-pack scale shop web 4
      overcloud-pack scale shop web --remove web-1
    """
    return plan.scale(role, count, remove)
