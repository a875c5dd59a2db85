"""``overcloud-pack upgrade``"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from overcloud_pack.cli.answers import answer, answering
from overcloud_pack.cli.common import PLANS, connect
from overcloud_pack.cli.options import (
    EXISTING_FOLDER,
    change_options,
    plan_argument,
    site_options,
    validate_option,
)

if TYPE_CHECKING:
    from overcloud_pack.cli.gathering import Flags


@click.command()
@plan_argument
@click.argument("folder", metavar="DIR", type=EXISTING_FOLDER)
@site_options
@change_options
@validate_option
@answering
def upgrade(
    name: str, folder: Path, flags: "Flags", dry_run: bool, reason: str | None, validate: bool
) -> None:
    """Replace the base tree of plan NAME with the release in DIR.

    The site's files, roles, networks, values and passwords stay. Warnings name what the plan uses
    and the release no longer has, or has deprecated. The flags bring files that the new release
    needs in the same revision. The stack changes only when you deploy.

    \b
    Examples:
      overcloud-pack upgrade prod ./tripleo-heat-templates-14.3.0 --dry-run
      overcloud-pack upgrade prod ./tripleo-heat-templates-14.3.0 -r roles-14.yaml
    """
    from overcloud_pack.cli.gathering import gather
    from overcloud_pack.cli.printing import print_change
    from overcloud_pack.cli.pushing import send

    gathered = gather(folder, flags)
    inputs = {"container": name, "dry_run": dry_run, "reason": reason, "validate_stack": validate}
    output = send(connect(), f"{PLANS}.upgrade_templates", gathered, gathered.files, inputs)
    answer(output, print_change, warned=True)
