"""Which git commit the files of a push come from, and whether they differ from it."""

import os
import subprocess
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

_SECONDS = 30


@dataclass(frozen=True)
class Commit:
    id: str
    dirty: bool


def find_repository(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def commit_of(sent: Collection[Path], tree: Path | None) -> Commit | None:
    """Of the first repository that tracks one of the files. Paths are absolute, with folders resolved.

    It is dirty if a file that is sent is changed or untracked, or if one is deleted from `tree`.
    """
    folders = dict.fromkeys(path.parent for path in sent)
    for repository in dict.fromkeys(filter(None, map(find_repository, folders))):
        try:
            head = _run_git(repository, "rev-parse", "--verify", "HEAD").strip()
            tracked = _list_paths(repository, "ls-files", "--recurse-submodules")
            changed = _list_paths(repository, "diff", "--name-only", "--no-renames", "HEAD")
        except (OSError, subprocess.SubprocessError):
            continue
        if own := {path for path in sent if path in tracked}:
            others = [path for path in sent if path.is_relative_to(repository) and path not in own]
            # A file that is reached through a link is tracked under its real name.
            untracked = any(path.resolve() not in tracked for path in others)
            edited = any(
                changed.intersection([path, path.resolve(), *path.parents]) for path in (*own, *others)
            )
            deleted = any(tree and path.is_relative_to(tree) and not path.exists() for path in changed)
            return Commit(head, untracked or edited or deleted)
    return None


def list_tracked_and_ignored(folder: Path) -> tuple[set[str], set[str]]:
    """Paths from the folder. An ignored folder's ends with a slash, and is `./` for the folder itself."""
    if find_repository(folder) is None:
        return set(), set()
    try:
        tracked = _run_git(folder, "ls-files", "-z", "--recurse-submodules")
        ignored = _run_git(
            folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
    except (OSError, subprocess.SubprocessError):
        # git lists nothing from deep inside an ignored folder.
        return set(), {"./"}
    return {*tracked.split("\0")} - {""}, {*ignored.split("\0")} - {""}


def _list_paths(repository: Path, command: str, *arguments: str) -> frozenset[Path]:
    listed = _run_git(repository, command, "-z", *arguments).split("\0")
    return frozenset(repository / name for name in listed if name)


def _run_git(repository: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(repository), *arguments]
    done = subprocess.run(
        command, capture_output=True, check=True, timeout=_SECONDS, stdin=subprocess.DEVNULL
    )
    return os.fsdecode(done.stdout)
