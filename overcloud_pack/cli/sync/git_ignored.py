"""The files of a folder that git ignores, such as `.env`. They stay behind unless the plan needs them."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from overcloud_pack.cli.sync import git
from overcloud_pack.decoding import decode_text
from tripleo_actions.plan.archives import ignore
from tripleo_actions.plan.archives.ignore_worker import Ignored
from tripleo_actions.plan.files import META_FILES
from tripleo_actions.plan.templates import links

_STEPS_FILE = "configuration-steps.yaml"
_STEPS_FOLDER = "Resources/"
_ALWAYS_READ = (
    *META_FILES,
    _STEPS_FILE,
    _STEPS_FOLDER,
    "j2_excludes.yaml",
    links.LINKS_FILE,
    ignore.PLANIGNORE,
)
_PATH = re.compile(r"[^\s'\"`,:=<>(){}\[\]]+")


class GitIgnored:
    """Says whether to pass over a path, and notes those that were. A folder's path ends with a slash."""

    def __init__(self, root: Path, wanted: Collection[str] = ()) -> None:
        self._root, self.skipped = root, list[str]()
        tracked, self._listed = git.list_tracked_and_ignored(root)
        kept = {*tracked, *wanted, *_ALWAYS_READ}
        self._kept = kept | {f"{folder}/" for path in kept for folder in PurePosixPath(path).parents}
        # Whoever names a folder that git ignores whole means its files, but hardly a `.env` among them.
        self._outer = git.find_repository(root) if "./" in self._listed else None
        self._matches = Ignored(self._read_rules)
        self._is_asked_for = Ignored(self._read_exceptions)

    def __call__(self, path: str) -> bool:
        if path in self._kept or not self._is_ignored(path) or self._is_asked_for(path):
            return False
        if path.endswith("/") and any(PurePosixPath(path).name in line for line in self._read_exceptions("")):
            return False
        self.skipped.append(path)
        return True

    def list_needed_by(self, files: Mapping[str, bytes]) -> Iterator[str]:
        """The skipped files that these refer to."""
        names = {PurePosixPath(path).name.encode() for path in self.skipped}
        for referrer, content in files.items():
            if any(name in content for name in names) or referrer.startswith(tuple(self.skipped)):
                for path in map(posixpath.normpath, _list_references(referrer, content)):
                    is_skipped = path in self.skipped or any(
                        f"{folder}/" in self.skipped for folder in PurePosixPath(path).parents
                    )
                    if is_skipped and os.path.isfile(self._root / path):  # noqa: PTH113, as a word may be too long for a name
                        yield path

    def _is_ignored(self, path: str) -> bool:
        folders = (f"{folder}/" for folder in PurePosixPath(path).parents[:-1])
        return bool(self._listed & {path, *folders}) or self._matches(path)

    def _read_rules(self, folder: str) -> list[str]:
        outer = _list_patterns(self._outer / ignore.GITIGNORE) if self._outer and not folder else []
        return outer + _list_patterns(self._root / folder / ignore.GITIGNORE)

    def _read_exceptions(self, folder: str) -> list[str]:
        """The lines of a .planignore that start with `!`, as patterns of their own."""
        return [
            line[1:]
            for line in _list_patterns(self._root / folder / ignore.PLANIGNORE)
            if line.startswith("!")
        ]


def _list_patterns(path: Path) -> list[str]:
    """As git does, this passes over a line that is no pattern."""
    valid = []
    for line in decode_text(path.read_bytes(), "replace").splitlines() if path.is_file() else ():
        with suppress(ValueError, re.error):
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return valid


def _list_references(referrer: str, content: bytes) -> Iterator[str]:
    folder = posixpath.dirname(referrer)
    if (
        referrer.endswith((".j2.yaml", ".j2"))
        or referrer.startswith(_STEPS_FOLDER)
        or referrer in _ALWAYS_READ
    ):
        # These cannot be read as Heat's files, so any word that is a path counts.
        is_for_steps = referrer == _STEPS_FILE or referrer.startswith(_STEPS_FOLDER)
        starts = (
            (_STEPS_FOLDER, f"{_STEPS_FOLDER}scripts", folder or _STEPS_FOLDER)
            if is_for_steps
            else (folder, "")
        )
        words = _PATH.findall(content.decode(errors="replace")) if referrer != ignore.PLANIGNORE else ()
        yield from (posixpath.join(start, word) for word in words for start in starts)
    for link in (
        *links.list_links(content, referrer, "file"),
        *links.list_links(content, referrer, "environment"),
    ):
        if written := links.find_local_path(link.written):
            yield links.find_installed_path(written) or posixpath.join(folder, written)
