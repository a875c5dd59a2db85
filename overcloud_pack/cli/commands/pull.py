"""``overcloud-pack pull``"""

from pathlib import Path

import click

from overcloud_pack.cli import cloud_option
from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.login import connect
from overcloud_pack.cli.sync import pulling


@click.command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--revision", metavar="N", type=click.IntRange(1), help="An older revision, not the newest.")
@click.option(
    "--passwords/--no-passwords",
    default=None,
    help="Whether to write passwords and hidden values. [default: as DIR was last pulled, or without them]",
)
@click.option("--force", is_flag=True, help="Overwrite local edits. Files that only DIR has are kept.")
@cloud_option
@report_errors()
def pull(name: str, folder: Path, revision: int | None, passwords: bool | None, force: bool) -> None:
    """Write the files of plan NAME into DIR, to edit and push back.

    Your edits in DIR are kept. If you and the plan both changed plan-environment.yaml, the roles
    or the networks, they are merged by key. If you both changed one key, or any other file,
    nothing is written. DIR/.overcloud-pack.json notes the plan and its revision, for `push`.

    Secrets are left out, so DIR can go into version control, and a push puts them back.
    With --passwords they are written, by later pulls too, and only you can read the files.

    \b
    Example:
      overcloud-pack pull lab ./lab
      $EDITOR lab/roles_data.yaml
      overcloud-pack push lab ./lab
    """
    pulling.pull(connect(), name, folder, revision, passwords, force)
