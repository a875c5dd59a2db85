"""``overcloud-pack promote``"""

from typing import Any

import click

from overcloud_pack.cli.common import PLANS, ask, cloud_option, connect, reported
from overcloud_pack.cli.options import change_options, validate_option


@click.command()
@click.argument("source")
@click.argument("name", metavar="TARGET")
@click.option("--revision", metavar="N", type=click.IntRange(1), help="A revision of SOURCE, not its newest.")
@change_options
@validate_option
@cloud_option
@reported()
def promote(source: str, name: str, validate: bool, **inputs: Any) -> None:
    """Give plan TARGET the files of the tested plan SOURCE.

    TARGET keeps its choice of environments, its values and its secrets. Its stack changes only
    when you deploy.

    \b
    Example:
      overcloud-pack promote staging prod --revision 12
      overcloud-pack deploy prod
    """
    from overcloud_pack.cli.printing import print_change

    inputs |= {"container": name, "source": source, "validate_stack": validate}
    print_change(ask(connect(), f"Promoting plan {source} to {name}", f"{PLANS}.promote_plan", **inputs))
