"""Moves a plan's files between a folder and the cloud, through the plan workflows."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from overcloud_pack.cli.common import (
    PLANS,
    Failure,
    ask,
    describe_failure,
    error_code,
    follow,
    output_of,
    own_command,
    say,
)
from overcloud_pack.cli.folder import (
    PLAN_ENVIRONMENT,
    Files,
    Folder,
    Marker,
    Merge,
    belongs_in_folder,
    clashes,
    differing,
    digests_of,
)
from overcloud_pack.cli.printing import print_diff, print_line, print_warnings
from overcloud_pack.client import Client, download, uploaded
from tripleo_actions.plan import archive


@dataclass(frozen=True)
class Snapshot:
    files: Files
    revision: int


def fetch(client: Client, name: str, revision: int | None = None, passwords: bool = True) -> Snapshot:
    workflow = f"{PLANS}.export_deployment_plan"
    output = ask(
        client, f"Reading plan {name}", workflow, plan=name, revision=revision, include_passwords=passwords
    )
    return Snapshot(archive.unpack(download(client, output["source_url"])), output["revision"])


def _listed(paths: Iterable[str]) -> str:
    return "".join(f"\n  {path}" for path in sorted(paths))


def _warn(message: str, paths: Iterable[str]) -> None:
    print_warnings({"file": path, "message": message} for path in sorted(paths))


def _project(client: Client) -> str:
    return str(client.session.get_project_id())


def _marks(marker: Marker, client: Client, name: str) -> bool:
    return (marker.project, marker.plan) == (_project(client), name)


def pull(client: Client, name: str, path: Path, revision: int | None, passwords: bool, force: bool) -> None:
    folder = Folder(path)
    marker = folder.marker()
    if marker and not _marks(marker, client, name) and not force:
        raise Failure(
            f"{path} holds plan {marker.plan} of project {marker.project}. "
            "Choose another folder, or replace its files with --force."
        )
    pulled = fetch(client, name, revision, passwords)
    remote = {each: content for each, content in pulled.files.items() if belongs_in_folder(each)}
    _warn("is no file of a plan, and is left out", pulled.files.keys() - remote.keys())
    local = folder.files()
    merge = Merge.of(marker.digests if marker else {}, local, remote, force)
    if merge.conflicts:
        raise Failure(
            f"Nothing was written: these have local edits that plan {name} would overwrite."
            f"{_listed(merge.conflicts)}\nCopy them aside, then pull with --force."
        )
    written, removed = {each: remote[each] for each in merge.taken & remote.keys()}, merge.taken - {*remote}
    if both := clashes({*local, *written} - removed):
        raise Failure(f"Nothing was written: each of these would be a file and a folder.{_listed(both)}")
    folder.write(written, removed)
    origin = {"project": _project(client), "plan": name, "revision": pulled.revision}
    folder.mark(Marker.model_validate({**origin, "passwords": passwords, "digests": digests_of(remote)}))
    if merge.kept:
        say(f"Kept your edits, which are not in the plan until you push:{_listed(merge.kept)}")
    tally = f"{len(written)} files written, {len(removed)} removed"
    print_line(f"Pulled revision {pulled.revision} of plan {name} into {path}: {tally}.")


@dataclass(frozen=True)
class Push:
    client: Client
    name: str
    path: Path
    force: bool = False
    reason: str | None = None
    validate: bool = True
    dry_run: bool = False

    def run(self) -> Snapshot:
        folder = Folder(self.path)
        files, marker = folder.files(), folder.marker()
        if not files:
            raise Failure(f"{self.path} holds no files.")
        if marker and not _marks(marker, self.client, self.name):
            say(f"{self.path} was pulled from another plan or project, so its revision is not checked.")
            marker = None
        exists = self.name in ask(self.client, "Listing the plans", f"{PLANS}.list_plans")["plans"]
        output = self._update(files, marker) if exists else self._send("create_deployment_plan", files)
        self._report(output, exists)
        if marker and not self.dry_run:
            self._move_on(folder, marker, files, output)
        return Snapshot(files, output["revision"])

    def _update(self, files: Files, marker: Marker | None) -> dict[str, Any]:
        # A pulled folder has all the settings, so one that it lacks was removed on purpose.
        keep_settings = marker is None
        if marker and not marker.passwords:
            files, keep_settings = self._with_secrets(files, marker)
        return self._send(
            "update_deployment_plan",
            files,
            remove_missing=True,
            keep_settings=keep_settings,
            expected_revision=marker.revision if marker and not self.force else None,
        )

    def _with_secrets(self, files: Files, marker: Marker) -> tuple[Files, bool]:
        """Files that were pulled without their secrets must not take those out of the plan."""
        whole = fetch(self.client, self.name)
        stripped = differing(whole.files, fetch(self.client, self.name, passwords=False).files) & files.keys()
        edited = stripped & differing(marker.digests, digests_of(files))
        if (losing := edited - {PLAN_ENVIRONMENT}) and not self.force:
            raise Failure(
                "These were pulled with --no-passwords, so pushing them would drop their secret values."
                f"{_listed(losing)}\nEdit them in a folder pulled with passwords, or push with --force."
            )
        _warn("was pulled with --no-passwords, so settings that it lacks stay", edited & {PLAN_ENVIRONMENT})
        return {
            **files,
            **{each: whole.files[each] for each in stripped - edited},
        }, PLAN_ENVIRONMENT in edited

    def _send(self, workflow: str, files: Files, **inputs: Any) -> dict[str, Any]:
        content = archive.pack(files)
        if len(content) > archive.MAX_ARCHIVE_BYTES:
            raise Failure(f"Packed, {self.path} is over the limit of {archive.MAX_ARCHIVE_BYTES} bytes.")
        say(f"Uploading {len(files)} files from {self.path}")
        inputs |= {"container": self.name, "dry_run": self.dry_run, "validate_stack": self.validate}
        with uploaded(self.client, content) as url:
            inputs |= {"source_url": url, "reason": self.reason}
            execution = follow(self.client, f"{PLANS}.{workflow}", inputs)
        if error_code(execution) == "StaleRevision":
            raise Failure(
                f"{describe_failure(execution)}\nTo take their changes in beside yours: "
                f"{own_command()} pull {self.name} {shlex.quote(str(self.path))}\n"
                "To overwrite them, add --force."
            )
        return output_of(execution)

    def _report(self, output: dict[str, Any], existed: bool) -> None:
        if existed or self.dry_run:
            print_diff(output["diff"])
        if not output["changed"]:
            print_line(f"Nothing to change: plan {self.name} stays at revision {output['revision']}.")
        elif self.dry_run:
            print_line("Dry run: nothing was stored.")
        else:
            verb = "Updated" if existed else "Created"
            print_line(f"{verb} plan {self.name}: it is at revision {output['revision']}.", "green")

    def _move_on(self, folder: Folder, marker: Marker, files: Files, output: dict[str, Any]) -> None:
        digests, diff = digests_of(files), output["diff"]
        edited = differing(marker.digests, digests) & files.keys()
        # The next push would take these for the user's own files.
        obsolete = {*diff.get("generated_files", {}).get("removed", ())} & files.keys() - edited
        folder.write({}, obsolete)
        if obsolete:
            say(f"Removed from {self.path}, as they are no longer generated:{_listed(obsolete)}")
        stored = diff.get("files", {})
        taken = {PLAN_ENVIRONMENT, *stored.get("changed", ()), *stored.get("added", ())}
        ignored = set() if self.force or "not_listed" in stored else (edited - taken) & marker.digests.keys()
        _warn("is generated, so your edit had no effect: edit its source", ignored)
        # They stay local edits, which a pull does not overwrite unasked.
        digests |= {each: marker.digests[each] for each in ignored}
        remaining = {each: digest for each, digest in digests.items() if each not in obsolete}
        folder.mark(marker.model_copy(update={"revision": output["revision"], "digests": remaining}))
