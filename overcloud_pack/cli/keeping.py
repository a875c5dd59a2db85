"""Commands that keep plans: export, import, copy, adopt, delete, backup, restore, verify and repair."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from overcloud_pack.cli.answers import answer, answering, changes_plan, confirm, plans, reads_plan
from overcloud_pack.cli.options import dry_run_option, revision_option, with_passwords_option, yes_option
from overcloud_pack.cli.text import Failure

if TYPE_CHECKING:
    from overcloud_pack.client import Plan
    from overcloud_pack.client.results import Change

no_passwords_option = click.option(
    "--no-passwords", is_flag=True, help="Leave out passwords and hidden values."
)


def _tell(outcome: Any) -> None:
    from overcloud_pack.cli.printing import print_change

    answer(outcome, print_change)


@click.command()
@reads_plan
@click.argument("file", metavar="[FILE]", type=click.Path(dir_okay=False, path_type=Path), required=False)
@revision_option
@no_passwords_option
@click.option("--force", is_flag=True, help="Overwrite FILE.")
def export(plan: "Plan", file: Path | None, revision: int | None, no_passwords: bool, force: bool) -> None:
    """Write every file of plan NAME into a tarball, by default NAME.tar.gz.

    Only you can read the file. It has no history; a backup has.
    """
    from overcloud_pack.cli.folder import Folder

    file = file or Path(f"{plan.name}.tar.gz")
    if file.exists() and not force:
        raise Failure(f"{file} exists. Choose another name, or add --force.")
    content, output = plan.export(revision, not no_passwords)
    Folder(file.parent).write({file.name: content}, private=True)
    told: dict[str, Any] = dict(output)
    holds = "no passwords" if no_passwords else "the plan's passwords"
    message = f"Wrote revision {told['revision']} of plan {plan.name} to {file}. It holds {holds}."
    _tell({"message": message, "file": str(file), "revision": told["revision"], "warnings": told["warnings"]})


@click.command("import")
@changes_plan
@click.argument("source", metavar="FILE_OR_URL")
def import_plan(plan: "Plan", source: str) -> "Change":
    """Make the new plan NAME from an export, byte for byte."""
    from tripleo_actions.plan.archive import MAX_ARCHIVE_BYTES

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
    plan: "Plan", destination: str, revision: int | None, with_passwords: bool, new_passwords: bool
) -> "Change":
    """Make the new plan DESTINATION from plan NAME. The history and the stack stay with NAME.

    Generated secrets are made anew. The others are named, for you to set before you deploy the copy.
    """
    if with_passwords and new_passwords:
        raise click.UsageError("Give --with-passwords or --new-passwords, not both.")
    return plan.copy_to(destination, revision, with_passwords)


@click.command()
@changes_plan
def adopt(plan: "Plan") -> "Change":
    """Make plan NAME from the live Heat stack of that name."""
    return plan.adopt()


@click.command()
@reads_plan
@click.option("--keep-stack", is_flag=True, help="Leave the plan's stack, untouched, to Heat.")
@yes_option
def delete(plan: "Plan", keep_stack: bool, yes: bool) -> None:
    """Delete plan NAME with its history and exports.

    It is refused while the plan has a stack, unless that is kept. Backups stay.
    """
    stays = " Its stack stays, and Heat will not show you the hidden values." if keep_stack else ""
    confirm(f"Delete plan {plan.name}, with its passwords and all its revisions?{stays}", yes)
    _tell(plan.delete(keep_stack))


@click.command()
@click.argument("name", required=False)
@click.option(
    "--keep", metavar="N", type=click.IntRange(1), help="How many backups of the plan stay. [default: 14]"
)
@click.option(
    "--list", "listing", is_flag=True, help="List the backups, of NAME or of all plans, and make none."
)
@answering
def backup(name: str | None, keep: int | None, listing: bool) -> None:
    """Back up plan NAME with its history, unless nothing has changed since the last backup."""
    if listing:
        answer(plans().backups(name), _print_backups)
    elif name is None:
        raise click.UsageError("Give a plan's NAME, or --list.")
    else:
        _tell(plans()[name].backup(keep))


def _print_backups(found: list[dict[str, Any]]) -> None:
    from overcloud_pack.cli.printing import print_table, when

    rows = ((each["backup"], when(each["created_at"]), each["bytes"]) for each in found)
    print_table("", ("Backup", "Made (UTC)", "Bytes"), rows, "There is no backup.")


@click.command()
@reads_plan
@click.argument("source", metavar="[BACKUP]", required=False)
@click.option(
    "--replace", is_flag=True, help="If the plan exists, make the backup's files its next revision."
)
@with_passwords_option
def restore(plan: "Plan", source: str | None, replace: bool, with_passwords: bool) -> None:
    """Make plan NAME, with its history, from BACKUP or from its newest backup."""
    _tell(plan.restore(source, replace, with_passwords))


@click.command()
@reads_plan
def verify(plan: "Plan") -> None:
    """Read all that plan NAME needs, and fail with a list of what is damaged."""
    _tell(plan.verify())


@click.command()
@reads_plan
@dry_run_option
def repair(plan: "Plan", dry_run: bool) -> None:
    """Rebuild the damaged plan NAME from its objects, its older revisions and its backups."""
    _tell(plan.editing(dry_run=dry_run).repair())
