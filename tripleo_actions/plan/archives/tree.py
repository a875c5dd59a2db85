"""Gathers files and links from outside into a plan's files, within the limits of a plan."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator

from overcloud_pack.errors import LimitExceeded
from tripleo_actions.errors import InvalidArchive

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_FILES = 50_000
MAX_PATH_BYTES = 1024

_MAX_LINK_HOPS = 20
_MAX_LINK_STEPS = 20 * MAX_FILES


def find_path_fault(path: str) -> str | None:
    """Say why this cannot be the path of a plan's file, which is also a Swift object's name."""
    if not path:
        return "the path is empty"
    if path.startswith("/"):
        return "the path is absolute"
    if {"", ".", ".."}.intersection(path.split("/")):
        return "the path has an empty, '.' or '..' segment"
    if "\0" in path:
        return "the path has a NUL character"
    try:
        size = len(path.encode())
    except UnicodeEncodeError:
        return "the path is not UTF-8"
    return f"the path is over {MAX_PATH_BYTES} bytes long" if size > MAX_PATH_BYTES else None


def is_litter(path: str) -> bool:
    """What version control, Python and macOS's tar leave among templates."""
    segments = path.split("/")
    return (
        ".git" in segments
        or ".tox" in segments
        or path.endswith((".pyc", ".pyo"))
        or segments[-1].startswith("._")
    )


class Budget:
    """Counts files and bytes, and refuses before they are read."""

    def __init__(self) -> None:
        self._files = self._bytes = 0

    def spend(self, size: int, files: int = 1) -> None:
        self._files += files
        self._bytes += size
        if self._files > MAX_FILES:
            raise LimitExceeded(f"The templates are over the limit of {MAX_FILES} files.")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise LimitExceeded(f"The templates are over the limit of {MAX_UNPACKED_BYTES} bytes, unpacked.")


def plan_files(entries: dict[str, bytes | str], left_out: dict[str, str] | None = None) -> dict[str, bytes]:
    """Entries are contents, or the targets of symbolic links. A link becomes a copy of what it names.

    A link that leads outside or in a circle is an error. With `left_out`, it is noted there with the cause.
    """
    links = _Links(entries, left_out)
    budget = Budget()
    files = {}
    for entry in entries:
        for path, content in links.expand(entry, entry):
            if fault := find_path_fault(path):
                raise InvalidArchive(f"A plan cannot hold {path[:200]!r}: {fault}.")
            budget.spend(len(content))
            files[path] = content
    return files


class _Links:
    def __init__(self, entries: dict[str, bytes | str], left_out: dict[str, str] | None) -> None:
        self._entries, self._left_out = entries, left_out
        self._paths = sorted(entries)
        self._steps = 0

    def expand(self, entry: str, path: str, hops: int = 0) -> Iterator[tuple[str, bytes]]:
        """The files that `entry` stands for, placed at `path`. A link to nothing gives none."""
        content = self._entries[entry]
        if isinstance(content, bytes):
            yield path, content
            return
        try:
            target = self._resolve(entry)
            folder = f"{target}/" if target else ""
            if hops > _MAX_LINK_HOPS or entry.startswith(folder):
                raise InvalidArchive(f"The link {entry!r} leads in a circle.")
        except InvalidArchive as error:
            if self._left_out is None:
                raise
            self._left_out[entry] = error.message
            return
        if target in self._entries:
            yield from self.expand(target, path)
            return
        index = bisect_left(self._paths, folder)
        while index < len(self._paths) and (inner := self._paths[index]).startswith(folder):
            yield from self.expand(inner, f"{path}/{inner.removeprefix(folder)}", hops + 1)
            index += 1

    def _resolve(self, link: str) -> str:
        """Walk the path as the kernel would, without ever leaving the tree."""
        reached, ahead, hops = "", link.split("/")[::-1], 0
        while ahead and len(reached) <= MAX_PATH_BYTES:
            self._step()
            segment = ahead.pop()
            if segment in ("", "."):
                continue
            path = posixpath.dirname(reached) if segment == ".." else posixpath.join(reached, segment)
            target = self._entries.get(path)
            if (segment == ".." and not reached) or (isinstance(target, str) and target.startswith("/")):
                raise InvalidArchive(f"The link {link!r} leads out of the templates' folder.")
            if not isinstance(target, str):
                reached = path
            elif (hops := hops + 1) > _MAX_LINK_HOPS:
                raise InvalidArchive(f"The link {link!r} leads in a circle.")
            else:
                ahead += target.split("/")[::-1]
        return reached

    def _step(self) -> None:
        self._steps += 1
        if self._steps > _MAX_LINK_STEPS:
            raise LimitExceeded(f"Following the links is over the limit of {_MAX_LINK_STEPS} steps.")
