"""``overcloud-pack push``"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from overcloud_pack.cli.common import cloud_option, connect, reported

EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def push_options(command: Callable[..., None]) -> Callable[..., None]:
    """What ``push`` and ``deploy`` both take."""
    options = (
        click.option("-m", "--reason", metavar="TEXT", help="Why, for the plan's history."),
        click.option("--force", is_flag=True, help="Push even if the plan has changed since DIR was pulled."),
        click.option(
            "--no-validate",
            "validate",
            flag_value=False,
            default=True,
            help="Skip Heat's check of the files.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=EXISTING_FOLDER)
@click.option("--dry-run", is_flag=True, help="Check the files and show the diff, but store nothing.")
@push_options
@cloud_option
@reported()
def push(name: str, folder: Path, **options: Any) -> None:
    """Create or update plan NAME from the files in DIR.

    Templates are generated and checked, and the result is one new revision. Files that DIR lacks
    leave the plan. Passwords stay as they are, and the stack changes only when you deploy.

    If DIR came from `pull`, its plan-environment.yaml is taken as it is, and the push is refused
    if someone has changed the plan since. From any other folder, the plan keeps the parameters
    and environments that the folder does not mention.

    \b
    Examples:
      overcloud-pack push lab examples/two-tier
      overcloud-pack push lab ./lab --dry-run
      overcloud-pack push lab ./lab -m 'Add a storage network'
    """
    from overcloud_pack.cli.syncing import Push

    Push(connect(), name, folder, **options).run()
