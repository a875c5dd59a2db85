"""Sends a folder and a site's files to a plan."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from overcloud_pack.cli.answers import require_output, wait_with_spinner
from overcloud_pack.cli.errors import get_error_code
from overcloud_pack.cli.output.printing import (
    describe_error,
    format_as_lines,
    print_diff,
    print_line,
    print_warnings,
)
from overcloud_pack.cli.output.text import Failure, format_count, get_own_command, say
from overcloud_pack.cli.sync.flags import Flags
from overcloud_pack.cli.sync.folder import Files, Folder, Marker, compute_digests, find_differing
from overcloud_pack.cli.sync.gathering import Gathered, gather, shorten_path
from overcloud_pack.cli.sync.pulling import Snapshot, get_project_id
from overcloud_pack.client import Client, ClientError, Execution, Job, Plan, result_of, uploaded
from overcloud_pack.results import Change
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.intake import site_request


@dataclass(frozen=True)
class Parcel:
    """What is sent, and the inputs that tell the plan how to take it."""

    gathered: Gathered
    files: Files
    marker: Marker | None
    exists: bool
    inputs: dict[str, Any]
    unchanged: Change | None = None
    """The update's result, if the cloud knows that sending this would change nothing."""


@dataclass(frozen=True)
class Push:
    client: Client
    name: str
    path: Path | None
    force: bool = False
    reason: str | None = None
    validate: bool = True
    dry_run: bool = False
    flags: Flags = field(default_factory=Flags)
    exact: bool = False
    keep_settings: bool = False
    quiet: bool = False
    """Whether standard output is left to the caller."""

    def stage(self, to_replace: Sequence[str] = ()) -> "Staged":
        """Get the files ready for a deployment. A plan that exists takes them only when that may go on."""
        parcel = self.parcel()
        if parcel.exists and not parcel.unchanged:
            preview = self.preview(parcel, to_replace, validate_stack=self.validate)
            # A plan that tripleo-common made has no history yet, where a preview would go.
            if preview["preview_id"]:
                if not self.quiet:
                    print_diff(preview["diff"])
                return Staged(self, parcel, None, preview)
        return Staged(self, parcel, self.run(parcel).revision, None)

    def preview(self, parcel: Parcel, to_replace: Sequence[str], **inputs: Any) -> dict[str, Any]:
        inputs |= {**parcel.inputs, "replace": list(to_replace) or None, "reason": self.reason}
        return self._send(parcel, lambda url: self._plan.jobs.preview(source_url=url, **inputs))

    @property
    def _plan(self) -> Plan:
        return Plan(self.client, self.name, reason=self.reason)

    def run(self, parcel: Parcel | None = None) -> Snapshot:
        parcel = parcel or self.parcel()
        jobs = self._plan.editing(dry_run=self.dry_run).jobs
        # A dry run is asked for its checks and warnings, so it is always made.
        if parcel.unchanged and not self.dry_run:
            output = self._answer_without_sending(parcel)
        elif parcel.exists:
            output = self._send(parcel, partial(jobs.update, validate_stack=self.validate, **parcel.inputs))
        else:
            # Workbooks that lack this input would store the request as a file, and ignore the flags.
            output = self._send(parcel, partial(jobs.create, validate_stack=self.validate, template=""))
        if not self.quiet:
            self._report(output, parcel.exists)
        if parcel.marker and self.path and not self.dry_run:
            self.move_marker(Folder(self.path), parcel.marker, parcel, output)
        return Snapshot(parcel.gathered.files, output["revision"], output.get("revision_id"), output)

    def parcel(self) -> Parcel:
        if self.exact and not (self.path or self.flags.template):
            raise Failure("--exact makes the plan equal to its files, so it needs DIR or -t.")
        gathered, marker = gather(self.path, self.flags), Folder(self.path).marker() if self.path else None
        if marker and not marker.is_of(get_project_id(self.client), self.name):
            say(f"{self.path} was pulled from another plan or project, so its revision is not checked.")
            marker = None
        if self.exact and self.keep_settings:
            raise Failure("--exact and --keep-settings are opposites. Give one of them.")
        pulled = marker.digests if marker and not self.force else {}
        edited = (
            sorted(
                find_differing(pulled, compute_digests(gathered.tree)) & pulled.keys() & gathered.tree.keys()
            )
            if pulled
            else []
        )
        facts = {
            "mode": self._choose_mode(marker),
            "stripped": bool(marker and not marker.passwords),
            "edited": edited,
        }
        gathered = replace(gathered, request=gathered.request.model_copy(update=facts))
        # A pulled folder has all the settings, so one that it lacks was removed on purpose.
        options = {
            "remove_missing": self.path is not None,
            "keep_settings": marker is None or marker.partial or self.keep_settings,
            "exact": self.exact,
        }
        digest = site_request.compute_digest(gathered.files, gathered.request)
        known = self._plan.check_upload(digest, validate_stack=self.validate, **options)
        files, exists, unchanged = gathered.tree, known["exists"], known["unchanged"]
        if not (exists or self.path or self.flags.template):
            raise Failure(f"There is no plan {self.name}. To create it, give DIR or -t.")
        expected = marker.expected if marker and exists and not self.force else None
        if unchanged and expected not in (None, unchanged["revision"], unchanged["revision_id"]):
            unchanged = None
        inputs = {**options, "expected_revision": expected}
        return Parcel(gathered, {**files, **gathered.added}, marker, exists, inputs, unchanged)

    def _choose_mode(self, marker: Marker | None) -> str | None:
        if self.keep_settings:
            return "keep"
        if marker and not self.exact:
            return "edit"
        return "replace" if self.path or self.flags.template else None

    def _answer_without_sending(self, parcel: Parcel) -> dict[str, Any]:
        """What update_deployment_plan would answer."""
        known: dict[str, Any] = dict(parcel.unchanged or {})
        print_warnings(warning.to_dict() for warning in parcel.gathered.warnings)
        if warnings := _rename_files(known["warnings"], parcel.gathered.origins):
            say("The last push was of the same files. Its warnings were:")
            print_warnings(warnings)
        return {"status": "SUCCESS", "tempurl": None, **known, "warnings": warnings}

    def _send(self, parcel: Parcel, make_job: Callable[[str], Job[Any]]) -> dict[str, Any]:
        stale = (
            f"To take their changes in beside yours: {get_own_command()} pull {self.name} "
            f"{shlex.quote(str(self.path))}\nTo overwrite them, add --force."
        )
        return send(self.client, make_job, parcel.gathered, parcel.files, if_stale=stale)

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

    def move_marker(self, folder: Folder, marker: Marker, parcel: Parcel, output: dict[str, Any]) -> None:
        files, diff = parcel.gathered.tree, output["diff"]
        digests = compute_digests(files)
        edited = find_differing(marker.digests, digests) & files.keys()
        # The next push would take these for the user's own files.
        obsolete = {*diff.get("generated_files", {}).get("removed", ())} & files.keys() - edited
        folder.write({}, obsolete)
        if obsolete:
            say(f"Removed from {self.path}, as they are no longer generated:{format_as_lines(obsolete)}")
        moved = {
            "revision": output["revision"],
            "revision_id": output.get("revision_id"),
            "partial": bool(self.flags) or (parcel.inputs["keep_settings"] and not self.exact),
            "digests": {name: digest for name, digest in digests.items() if name not in obsolete},
        }
        folder.mark(marker.model_copy(update=moved))


@dataclass(frozen=True)
class Staged:
    """Files that are in the plan as `revision`, or wait in a stored `preview`."""

    push: Push
    parcel: Parcel
    revision: int | None
    preview: dict[str, Any] | None

    @property
    def warnings(self) -> list[str]:
        return [warning["message"] for warning in self.preview["warnings"]] if self.preview else []

    def note_deployment(self, execution: Execution) -> None:
        """A pulled folder moves on to the revision that the deployment stored. Failing that, a pull does."""
        if not (self.preview and self.parcel.marker and self.push.path):
            return
        plan = Plan(self.push.client, self.push.name)
        with suppress(ClientError):
            history = plan.history()
            stored = [
                entry["revision"] for entry in history["revisions"] if entry["execution"] == execution.id
            ]
            if stored:
                revision_id = history["revision_id"] if stored[0] == history["revision"] else None
                output = {
                    "revision": stored[0],
                    "revision_id": revision_id,
                    "diff": plan.diff(None, stored[0])["diff"],
                }
                self.push.move_marker(Folder(self.push.path), self.parcel.marker, self.parcel, output)


def send(
    client: Client,
    make_job: Callable[[str], Job[Any]],
    gathered: Gathered,
    files: Files,
    if_stale: str = "",
) -> dict[str, Any]:
    """Run the job that takes the files as its source_url, and return its output."""
    content = archive.pack({**files, site_request.REQUEST_FILE: gathered.request.dump()})
    if len(content) > archive.MAX_ARCHIVE_BYTES:
        raise Failure(f"Packed, the files are over the limit of {archive.MAX_ARCHIVE_BYTES} bytes.")
    print_warnings(warning.to_dict() for warning in gathered.warnings)
    if gathered.ignored:
        say(f"Leaving out what git ignores:{format_as_lines(gathered.ignored, 10)}")
    added = [shorten_path(gathered.origins[path]) for path in gathered.added if path in gathered.origins]
    if files:
        say(
            f"Uploading {format_count(len(files), 'file')}"
            + (f", with these that they lead to:{format_as_lines(added, 20)}" if added else "")
        )
    with uploaded(client, content) as url:
        execution = _use_local_names(wait_with_spinner(client, make_job(url).start()), gathered)
    if if_stale and get_error_code(execution) == "StaleRevision":
        raise Failure(f"{describe_error(execution.output['error'])}\n{if_stale}")
    output = require_output(execution)
    # What was too large for Mistral is fetched whole.
    return {**result_of(client, execution), "warnings": output["warnings"]}


def _rename_files(problems: list[dict[str, Any]] | None, origins: dict[str, Path]) -> list[dict[str, Any]]:
    """Problems name the plan's files. Where the user knows a file by another name, they get that one."""
    return [
        {**problem, "file": shorten_path(origins[problem["file"]])}
        if problem.get("file") in origins
        else problem
        for problem in problems or ()
    ]


def _use_local_names(execution: Execution, gathered: Gathered) -> Execution:
    origins = gathered.origins
    output = {**execution.output, "warnings": _rename_files(execution.output.get("warnings"), origins)}
    if isinstance(error := output.get("error"), dict):
        problems = _rename_files(error.get("problems"), origins)
        problems += [
            {"file": shorten_path(gathered.missing[path]), "message": "there is no such file"}
            for path in error.get("details", {}).get("missing", ())
            if path in gathered.missing
        ]
        output["error"] = {**error, "problems": problems}
    return replace(execution, output=output)
