"""``overcloud-pack export``, ``import`` and ``copy``"""

from pathlib import Path
from typing import Any

import click

from overcloud_pack.cli.answers import changes_plan, print_outcome, reads_plan
from overcloud_pack.cli.options import revision_option
from overcloud_pack.cli.output.text import Failure
from overcloud_pack.cli.sync.folder import Folder
from overcloud_pack.client import Plan
from overcloud_pack.results import Change
from tripleo_actions.plan.archives.archive import MAX_ARCHIVE_BYTES

no_passwords_option = click.option(
    "--no-passwords", is_flag=True, help="Leave out passwords and hidden values."
)


@click.command()
@reads_plan
@click.argument("file", metavar="[FILE]", type=click.Path(dir_okay=False, path_type=Path), required=False)
@revision_option
@no_passwords_option
@click.option("--force", is_flag=True, help="Overwrite FILE.")
def export(plan: Plan, file: Path | None, revision: int | None, no_passwords: bool, force: bool) -> None:
    """Write every file of plan NAME into a tarball, by default NAME.tar.gz.

    Only you can read the file. It has no history; a backup has.
    """
    file = file or Path(f"{plan.name}.tar.gz")
    if file.exists() and not force:
        raise Failure(f"{file} exists. Choose another name, or add --force.")
    content, output = plan.export(revision, not no_passwords)
    Folder(file.parent).write({file.name: content}, private=True)
    told: dict[str, Any] = dict(output)
    holds = "no passwords" if no_passwords else "the plan's passwords"
    message = f"Wrote revision {told['revision']} of plan {plan.name} to {file}. It holds {holds}."
    print_outcome(
        {"message": message, "file": str(file), "revision": told["revision"], "warnings": told["warnings"]}
    )


@click.command("import")
@changes_plan
@click.argument("source", metavar="FILE_OR_URL")
def import_plan(plan: Plan, source: str) -> Change:
    """Make the new plan NAME from an export, byte for byte."""
    if "://" in source:
        return plan.import_(source)
    try:
        with click.open_file(source, "rb") as file:
            content = file.read(MAX_ARCHIVE_BYTES + 1)
    except OSError as error:
        raise Failure(f"Cannot read {source}: {error.strerror}.") from error
    if len(content) > MAX_ARCHIVE_BYTES:
        raise Failure(f"{source} is over the limit of {MAX_ARCHIVE_BYTES} bytes.")
    return plan.import_(content)


@click.command()
@changes_plan
@click.argument("destination")
@revision_option
@click.option("--with-passwords", is_flag=True, help="Give the copy the same secrets.")
@click.option("--new-passwords", is_flag=True, help="Give the copy passwords of its own, as is the default.")
def copy(
    plan: Plan, destination: str, revision: int | None, with_passwords: bool, new_passwords: bool
) -> Change:
    """Make the new plan DESTINATION from plan NAME. The history and the stack stay with NAME.

    Generated secrets are made anew. The others are named, for you to set before you deploy the copy.
    """
    if with_passwords and new_passwords:
        raise click.UsageError("Give --with-passwords or --new-passwords, not both.")
    return plan.copy_to(destination, revision, with_passwords)
