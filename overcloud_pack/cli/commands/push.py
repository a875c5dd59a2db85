"""``overcloud-pack push``"""

from pathlib import Path
from typing import Any

import click

from overcloud_pack.cli.answers import answer, answering, is_for_people
from overcloud_pack.cli.login import connect
from overcloud_pack.cli.options import EXISTING_FOLDER, dry_run_option, plan_argument
from overcloud_pack.cli.sync.flags import push_options
from overcloud_pack.cli.sync.pushing import Push


@click.command()
@plan_argument
@click.argument("folder", metavar="[DIR]", type=EXISTING_FOLDER, required=False)
@dry_run_option
@push_options
@answering
def push(name: str, folder: Path | None, **options: Any) -> None:
    """Create or update plan NAME from the files in DIR, and those that the flags name.

    Templates are generated and checked, and the result is one new revision. Files that DIR lacks
    leave the plan, and .planignore says what is left out. Files outside DIR come along with all
    that they refer to. Passwords stay as they are, and the stack changes only when you deploy.

    If DIR came from `pull`, its plan-environment.yaml is taken as it is, and the push is refused
    if someone has changed the plan since. With DIR or -t, the -e and --set that you give
    are the whole list. What someone chose with `set` or in the panel stays, and if it would hide
    a value that this push changes, the push is refused. --exact removes such choices.

    \b
    Examples:
      overcloud-pack push lab examples/two-tier
      overcloud-pack push lab ./lab --dry-run
      overcloud-pack push prod ./templates -r roles.yaml -e site.yaml --exact
      overcloud-pack push web -t main.yaml -e prod.yaml --set Size=large
    """
    if not (folder or options["flags"]):
        raise click.UsageError("Give DIR, or name files with -t, -r, -n or -e.")
    pushed = Push(connect(), name, folder, quiet=not is_for_people(), **options).run()
    if not is_for_people():
        answer(pushed.output, print, warned=True)
