"""Brings a plan's files into a folder, beside the edits that it has."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from overcloud_pack.cli.output.printing import format_as_lines, print_line, print_warnings, warn_of_files
from overcloud_pack.cli.output.spinner import show_spinner
from overcloud_pack.cli.output.text import Failure, say
from overcloud_pack.cli.sync import merging
from overcloud_pack.cli.sync.folder import (
    Files,
    Folder,
    Marker,
    Merge,
    belongs_in_folder,
    compute_digests,
    find_clashes,
)
from overcloud_pack.client import Client, Plans, Refused
from overcloud_pack.errors import Problem
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.archives.ignore import PLANIGNORE
from tripleo_actions.plan.files import META_FILES


@dataclass(frozen=True)
class Snapshot:
    files: Files
    revision: int
    revision_id: str | None = None
    output: Mapping[str, Any] = field(default_factory=dict)
    """Of the workflow, if the files were pushed."""


def fetch(client: Client, name: str, revision: int | None = None, passwords: bool = True) -> Snapshot:
    with show_spinner(f"Reading plan {name}"):
        content, output = Plans(client)[name].export(revision, passwords)
    told: dict[str, Any] = dict(output)
    print_warnings(told["warnings"])
    return Snapshot(archive.unpack(content), told["revision"], told.get("revision_id"))


def get_project_id(client: Client) -> str:
    return str(client.session.get_project_id())


def pull(
    client: Client, name: str, path: Path, revision: int | None, passwords: bool | None, force: bool
) -> None:
    """With None for `passwords`, only a folder that was pulled with them gets them."""
    folder = Folder(path)
    marker = folder.marker()
    if marker and not marker.is_of(get_project_id(client), name) and not force:
        raise Failure(
            f"{path} holds plan {marker.plan} of project {marker.project}. "
            "Choose another folder, or replace its files with --force."
        )
    if passwords is None:
        passwords = bool(marker and marker.passwords)
    say(
        "These files hold the plan's passwords."
        if passwords
        else "Secrets are left out. To add them: --passwords"
    )
    pulled = fetch(client, name, revision, passwords)
    remote, local = _select_for_folder(pulled.files, folder), folder.files()
    merge = Merge.of(marker.digests if marker else {}, local, remote, force)
    base: Files | None = {}
    if (
        marker
        and marker.is_of(get_project_id(client), name)
        and (merge.taken & local.keys() or merge.conflicts)
    ):
        base = _fetch_last_synced(client, marker, pulled, passwords)
    if base is None:
        # No revision has what the folder was last in step with, so the folder may be its only copy.
        say(f"Plan {name} no longer has the revision that {path} came from, so its files count as edits.")
        merge = Merge.of({}, local, remote, force)
    merged, conflicts = _merge_meta_files(marker, merge.conflicts, base or {}, local, remote)
    if conflicts:
        raise Failure(
            f"Nothing was written: these have local edits that plan {name} would overwrite."
            f"{format_as_lines(map(str, conflicts))}\nCopy them aside, then pull with --force."
            + (" Or push with --force, to make the plan what the folder is." if base is None else "")
        )
    written = {name: remote[name] for name in merge.taken & remote.keys()} | merged
    removed = merge.taken - {*remote}
    if both := find_clashes({*local, *written} - removed):
        raise Failure(
            f"Nothing was written: each of these would be a file and a folder.{format_as_lines(both)}"
        )
    folder.write(written, removed, private=passwords)
    if passwords:
        folder.make_private(remote.keys() & local.keys())
    folder.mark(
        Marker(
            project=get_project_id(client),
            plan=name,
            revision=pulled.revision,
            revision_id=pulled.revision_id,
            passwords=passwords,
            digests=compute_digests(remote),
        )
    )
    for paths, heading in (
        (removed, "Removed, as the plan no longer has them"),
        (merged, "Merged the plan's changes with yours"),
        (merge.kept, "Kept your edits, which are not in the plan until you push"),
    ):
        if paths:
            say(f"{heading}:{format_as_lines(paths)}")
    tally = f"{len(written)} files written, {len(removed)} removed"
    print_line(f"Pulled revision {pulled.revision} of plan {name} into {path}: {tally}.")


def _select_for_folder(files: Files, folder: Folder) -> Files:
    """What .planignore leaves out of a push is the user's own, and no pull may overwrite it."""
    warn_of_files(
        "is no file of a plan, and is left out", (path for path in files if not belongs_in_folder(path))
    )
    is_ignored = folder.ignored()
    wanted = {path: content for path, content in files.items() if belongs_in_folder(path)}
    if ignored := {path for path in wanted if is_ignored(path)}:
        say(f"{PLANIGNORE} leaves out {len(ignored)} of the plan's files.")
    return {path: content for path, content in wanted.items() if path not in ignored}


def _merge_meta_files(
    marker: Marker | None, paths: Iterable[str], base: Files, local: Files, remote: Files
) -> tuple[dict[str, bytes], list[Problem | str]]:
    """The files that both sides changed: meta files merged by key, and the conflicts."""
    mergeable = {path for path in paths if path in META_FILES and path in local and path in remote}
    merged: dict[str, bytes] = {}
    conflicts: list[Problem | str] = [path for path in paths if path not in mergeable & base.keys()]
    for path in mergeable & base.keys():
        complete = bool(marker and not marker.partial)
        merged[path], problems = merging.merge_file(path, base[path], local[path], remote[path], complete)
        conflicts += problems
    return merged, conflicts


def _fetch_last_synced(client: Client, marker: Marker, pulled: Snapshot, passwords: bool) -> Files | None:
    """None if that revision is pruned, or its number now means another."""
    if marker.revision_id == pulled.revision_id and marker.passwords == passwords:
        return pulled.files
    with suppress(Refused):
        base = fetch(client, marker.plan, marker.revision, marker.passwords)
        if marker.revision_id:
            return base.files if base.revision_id == marker.revision_id else None
        digests = compute_digests(base.files)
        alike = {path: base.files[path] for path in base.files if digests[path] == marker.digests.get(path)}
        return alike if marker.digests.keys() <= digests.keys() else None
    return None
