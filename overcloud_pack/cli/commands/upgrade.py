"""``overcloud-pack upgrade``"""

from functools import partial
from pathlib import Path

import click

from overcloud_pack.cli.answers import answer, answering
from overcloud_pack.cli.login import connect
from overcloud_pack.cli.options import EXISTING_FOLDER, change_options, plan_argument, validate_option
from overcloud_pack.cli.output.printing import print_change
from overcloud_pack.cli.sync.flags import Flags, site_options
from overcloud_pack.cli.sync.gathering import gather
from overcloud_pack.cli.sync.pushing import send
from overcloud_pack.client import Plan


@click.command()
@plan_argument
@click.argument("folder", metavar="DIR", type=EXISTING_FOLDER)
@site_options
@change_options
@validate_option
@answering
def upgrade(name: str, folder: Path, flags: Flags, dry_run: bool, reason: str | None, validate: bool) -> None:
    """Replace the base tree of plan NAME with the release in DIR.

    The site's files, roles, networks, values and passwords stay. Warnings name what the plan uses
    and the release no longer has, or has deprecated. The flags bring files that the new release
    needs in the same revision. The stack changes only when you deploy.

    \b
    Examples:
      overcloud-pack upgrade prod ./tripleo-heat-templates-14.3.0 --dry-run
      overcloud-pack upgrade prod ./tripleo-heat-templates-14.3.0 -r roles-14.yaml
    """
    gathered = gather(folder, flags)
    plan = Plan(connect(), name, dry_run, reason)
    output = send(plan.client, partial(plan.jobs.upgrade, validate_stack=validate), gathered, gathered.files)
    answer(output, print_change, warned=True)
