"""A plan's files in a local folder, and the marker that says where they came from."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pydantic import BaseModel

from overcloud_pack.cli.output.text import Failure
from overcloud_pack.decoding import decode_text
from tripleo_actions.plan.archives import archive, ignore
from tripleo_actions.plan.archives.tree import is_litter
from tripleo_actions.plan.intake import site_request

MARKER = ".overcloud-pack.json"
FORMAT = 1
PLAN_ENVIRONMENT = "plan-environment.yaml"
# The second holds a composed plan's hidden values.
_PRIVATE_FILES = (PLAN_ENVIRONMENT, "environment.yaml")

Files = Mapping[str, bytes]


class _Versioned(BaseModel):
    format: int = FORMAT


class Marker(_Versioned):
    project: str
    plan: str
    revision: int
    revision_id: str | None = None
    """Tells the revision from any other of its number. Markers of version 0.1 lack it."""
    passwords: bool
    partial: bool = False
    """Whether a push has left the plan with settings that the folder lacks, such as those from flags."""
    digests: dict[str, str]
    """Of each file as it was last pulled or pushed. Any other content is a local edit."""

    def is_of(self, project: str, plan: str) -> bool:
        return (self.project, self.plan) == (project, plan)

    @property
    def expected(self) -> int | str:
        return self.revision_id or self.revision


def compute_digests(files: Files) -> dict[str, str]:
    return {path: hashlib.sha256(content).hexdigest()[:16] for path, content in files.items()}


def find_differing(one: Mapping[str, object], other: Mapping[str, object]) -> set[str]:
    return {path for path in {*one, *other} if one.get(path) != other.get(path)}


def belongs_in_folder(path: str) -> bool:
    """A plan must not write the marker, nor into .git, where a file can be a hook."""
    return path not in (MARKER, site_request.REQUEST_FILE) and not is_litter(path)


@dataclass(frozen=True)
class Merge:
    """What a pull does with each path that differs between the folder and the plan."""

    taken: set[str]
    kept: set[str]
    conflicts: set[str]

    @classmethod
    def of(cls, base: Mapping[str, str], local: Files, remote: Files, force: bool) -> "Merge":
        apart = find_differing(local, remote)
        if force:
            only_local = apart - remote.keys() - base.keys()
            return cls(apart - only_local, only_local, set())
        edited = apart & find_differing(base, compute_digests(local))
        conflicts = edited & find_differing(base, compute_digests(remote))
        return cls(apart - edited, edited - conflicts, conflicts)


@dataclass(frozen=True)
class Folder:
    path: Path

    def files(self, left_out: dict[str, str] | None = None) -> dict[str, bytes]:
        """Without what .planignore names. `left_out` gains the links that cannot be followed."""
        if not self.path.exists():
            return {}
        found = archive.read_folder(self.path, self.ignored(), {} if left_out is None else left_out)
        return {path: content for path, content in found.items() if belongs_in_folder(path)}

    def ignored(self, rules: str = ignore.PLANIGNORE) -> Callable[[str], bool]:
        def read(path: str) -> bytes | None:
            return (self.path / path).read_bytes() if (self.path / path).is_file() else None

        return ignore.make_matcher(read, rules)

    def marker(self) -> Marker | None:
        path = self.path / MARKER
        if not path.exists():
            return None
        try:
            content = decode_text(path.read_bytes())
            if _Versioned.model_validate_json(content).format > FORMAT:
                raise Failure(f"{path} was written by a newer release. Upgrade overcloud-pack.")
            return Marker.model_validate_json(content)
        except (OSError, ValueError) as error:
            raise Failure(f"{path} cannot be read as a marker. Delete it, and pull again.") from error

    def mark(self, marker: Marker) -> None:
        self.write({MARKER: marker.model_dump_json(indent=1).encode() + b"\n"})

    def write(self, files: Files, removed: Iterable[str] = (), private: bool = False) -> None:
        removed = list(removed)
        if linked := sorted(filter(self._leads_outside, {*files, *removed})):
            raise Failure(
                f"Nothing was written: a link in {self.path} leads elsewhere from {', '.join(linked[:5])}. "
                f"Remove the link, or list it in {ignore.PLANIGNORE}."
            )
        try:
            for path in removed:
                self._remove(PurePosixPath(path))
            for path, content in files.items():
                self._replace(path, content, private or path in _PRIVATE_FILES)
        except OSError as error:
            raise Failure(f"Cannot write {error.filename or self.path}: {error.strerror}.") from error

    def make_private(self, paths: Iterable[str]) -> None:
        """For files that held secrets before a pull made all of them private."""
        for file in (self.path / path for path in paths):
            with contextlib.suppress(OSError):
                file.chmod(file.stat().st_mode & 0o700)

    def _leads_outside(self, path: str) -> bool:
        root, target = (Path(os.path.realpath(place)) for place in (self.path, self.path / path))
        if target == root / path:
            return False
        return not (target.is_relative_to(root) and belongs_in_folder(target.relative_to(root).as_posix()))

    def _remove(self, path: PurePosixPath) -> None:
        (self.path / path).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # At the first folder that is not empty.
            for parent in path.parents[:-1]:
                (self.path / parent).rmdir()

    def _replace(self, path: str, content: bytes, private: bool) -> None:
        """Through a draft, so that no file is ever half written, or readable by others for a moment."""
        target = self.path / path
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = target.stat().st_mode & 0o777 if target.is_file() else 0o666
        draft = target.with_name(f"._{os.getpid()}")  # A name that push leaves out.
        draft.touch((mode & 0o700 if private else mode) | 0o200, exist_ok=False)
        draft.write_bytes(content)
        draft.replace(target)


def find_clashes(paths: set[str]) -> set[str]:
    """Swift can hold both ``a`` and ``a/b``. A folder cannot."""
    return paths & {str(parent) for path in paths for parent in PurePosixPath(path).parents}
