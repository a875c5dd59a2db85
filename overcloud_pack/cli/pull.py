"""``overcloud-pack pull``"""

from pathlib import Path

import click

from overcloud_pack.cli.common import cloud_option, connect, reported


@click.command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--revision", metavar="N", type=click.IntRange(1), help="An older revision, not the newest.")
@click.option("--no-passwords", is_flag=True, help="Leave out passwords and hidden values.")
@click.option("--force", is_flag=True, help="Overwrite local edits. Files that only DIR has are kept.")
@cloud_option
@reported()
def pull(name: str, folder: Path, revision: int | None, no_passwords: bool, force: bool) -> None:
    """Write the files of plan NAME into DIR, to edit and push back.

    Your edits in DIR are kept. If the plan has changed a file that you changed too, nothing is
    written. DIR/.overcloud-pack.json notes the plan and its revision, for `push`.

    plan-environment.yaml holds the passwords, so only you can read it. Pull with --no-passwords
    into a folder that goes into version control.

    \b
    Example:
      overcloud-pack pull lab ./lab
      $EDITOR lab/roles_data.yaml
      overcloud-pack push lab ./lab
    """
    from overcloud_pack.cli import syncing

    syncing.pull(connect(), name, folder, revision, not no_passwords, force)
