"""A plan's files to and from a tar archive, and from a zip archive or a folder."""

import bz2
import gzip
import io
import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, cast

from overcloud_pack.errors import LimitExceeded, UnsupportedFormat
from tripleo_actions.errors import InvalidArchive
from tripleo_actions.plan.archives.tree import (
    MAX_FILES,
    MAX_PATH_BYTES,
    MAX_UNPACKED_BYTES,
    Budget,
    is_litter,
    plan_files,
)
from tripleo_actions.plan.files import Files

MAX_ARCHIVE_BYTES = 128 * 2**20

# A comment in the archive's own header, which tar ignores, marks an export and its format.
_EXPORT = "overcloud-pack export "
_EXPORT_FORMAT = "1"
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_ZIP = b"PK\x03\x04"
_MAX_ENTRIES = 2 * MAX_FILES
_MAX_HEADER_BYTES = 16 * 2**10
_MAX_TRAILING_BYTES = 2**20
_DAMAGE = (tarfile.TarError, OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, RecursionError)


def pack(files: Files) -> bytes:
    """Equal files give equal bytes."""
    plain = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=plain, mode="wb", compresslevel=3, mtime=0) as compressed,
        tarfile.open(
            fileobj=compressed, mode="w|", encoding="utf-8", pax_headers={"comment": _EXPORT + _EXPORT_FORMAT}
        ) as tar,
    ):
        for path in sorted(files):
            content = files[path]
            member = tarfile.TarInfo(f"./{path}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return plain.getvalue()


def is_archive(content: bytes) -> bool:
    """Whether it starts as a zip or a tar archive does, plain or compressed."""
    return content.startswith((_ZIP, *_DECOMPRESSORS)) or content[257:262] == b"ustar"


def unpack(content: bytes, left_out: dict[str, str] | None = None) -> dict[str, bytes]:
    """An export comes back as it was. Any other archive loses its litter and a sole top folder.

    With `left_out`, a link that cannot be followed is noted there with the cause, and is no error.
    """
    if len(content) > MAX_ARCHIVE_BYTES:
        raise LimitExceeded(f"The archive is over the limit of {MAX_ARCHIVE_BYTES} bytes.")
    if not is_archive(content):
        raise InvalidArchive("This is no zip or tar archive, plain or compressed with gzip, bzip2 or xz.")
    if content.startswith(_ZIP):
        return plan_files(_strip_top_folder(_read_zip(content)), left_out)
    stream = _Stream(content)
    try:
        with tarfile.TarFile(fileobj=cast(IO[bytes], stream), encoding="utf-8") as tar:
            exported = _is_export(tar)
            entries = _read_entries(tar, stream, keep_litter=exported)
        stream.check_end()
    except _DAMAGE as error:
        raise InvalidArchive(f"The archive is broken: {error}.") from None
    return plan_files(entries if exported else _strip_top_folder(entries), left_out)


def list_packed(content: bytes, budget: Budget) -> Iterator[bytes]:
    """All that an archive or a compressed file holds, at any depth. Any other file holds nothing."""
    waiting = [content]
    while waiting:
        if is_archive(outer := waiting.pop()):
            try:
                inner = list(_open_one_layer(outer, budget))
            except _DAMAGE as error:
                raise InvalidArchive(f"The archive is broken: {error}.") from None
            yield from inner
            waiting += inner


def _open_one_layer(content: bytes, budget: Budget) -> Iterator[bytes]:
    if content.startswith(_ZIP):
        for entry in _read_zip(content).values():
            if isinstance(entry, bytes):
                budget.spend(len(entry))
                yield entry
    elif content.startswith(tuple(_DECOMPRESSORS)):
        plain = _decompress(content).read(MAX_UNPACKED_BYTES + 1)
        budget.spend(len(plain))
        yield plain
    else:
        with tarfile.TarFile(fileobj=io.BytesIO(content)) as tar:
            for member in tar:
                budget.spend(member.size)
                if member.isreg() and (file := tar.extractfile(member)):
                    yield file.read()


def _decompress(content: bytes) -> IO[bytes]:
    opener = next((way for magic, way in _DECOMPRESSORS.items() if content.startswith(magic)), None)
    return opener(io.BytesIO(content)) if opener else io.BytesIO(content)


def read_folder(
    path: Path, skip: Callable[[str], bool] = lambda path: False, left_out: dict[str, str] | None = None
) -> dict[str, bytes]:
    """`skip` is asked about each path before it is read; a folder's path ends with a slash."""
    try:
        return plan_files(dict(_list_folder_entries(str(path.resolve()), "", Budget(), skip)), left_out)
    except OSError as error:
        raise InvalidArchive(f"Cannot read {error.filename}: {error.strerror}.") from None


class _Stream:
    """The decompressed archive. tarfile reads only headers from it, and would believe any length."""

    def __init__(self, content: bytes) -> None:
        self._plain = _decompress(content)
        self.seek, self.tell = self._plain.seek, self._plain.tell
        self._header_bytes = 0
        self._last = b""

    def read(self, size: int) -> bytes:
        self._header_bytes += size
        if not 0 <= size <= _MAX_HEADER_BYTES or self._header_bytes > MAX_UNPACKED_BYTES:
            raise LimitExceeded("The archive's headers are over the limit of size.")
        self._last = self._plain.read(size)
        return self._last

    def content(self, member: tarfile.TarInfo) -> bytes:
        content = self._plain.read(member.size)
        if len(content) < member.size:
            raise EOFError(f"it ends within {member.name!r}")
        return content

    def check_end(self) -> None:
        """tarfile takes a damaged header for the end, and stops short of the compression's checksum."""
        if self._last != bytes(tarfile.BLOCKSIZE):
            raise EOFError("it is cut short, or a header is damaged")
        self._plain.read(_MAX_TRAILING_BYTES)


def _is_export(tar: tarfile.TarFile) -> bool:
    comment = (tar.pax_headers or {}).get("comment", "")
    if comment.startswith(_EXPORT) and comment != _EXPORT + _EXPORT_FORMAT:
        raise UnsupportedFormat.of("The export", comment.removeprefix(_EXPORT), _EXPORT_FORMAT)
    return comment.startswith(_EXPORT)


def _read_zip(content: bytes) -> dict[str, bytes | str]:
    entries: dict[str, bytes | str] = {}
    budget = Budget()
    # zipfile loads the whole directory at once, and each of its entries starts so.
    if content.count(b"PK\x01\x02") > _MAX_ENTRIES:
        raise LimitExceeded(f"The archive is over the limit of {_MAX_ENTRIES} entries.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as zipped:
            for member in zipped.infolist():
                # Windows' own tools have written backslashes.
                name = member.filename.replace("\\", "/")
                if name.endswith("/") or is_litter(path := _clean_member_path(name)):
                    continue
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError("only deflate can be unpacked within bounds")
                budget.spend(member.file_size)
                with zipped.open(member) as file:
                    found = file.read(member.file_size + 1)
                entries[path] = found.decode() if stat.S_ISLNK(member.external_attr >> 16) else found
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError) as error:
        raise InvalidArchive(f"The archive cannot be read: {str(error)[:200]}.") from None
    return entries


def _read_entries(tar: tarfile.TarFile, stream: _Stream, keep_litter: bool) -> dict[str, bytes | str]:
    entries: dict[str, bytes | str] = {}
    budget = Budget()
    for count, member in enumerate(tar):
        if count >= _MAX_ENTRIES or len(tar.pax_headers or ()) > _MAX_HEADER_BYTES // 100:
            raise LimitExceeded(
                f"The archive is over the limit of {_MAX_ENTRIES} entries, or of header fields."
            )
        member.pax_headers = {}  # tarfile keeps every member, and these are not counted.
        path = _clean_member_path(member.name)
        wanted = not member.isdir() and (keep_litter or not is_litter(path))
        if member.size < 0:
            raise ValueError(f"{path!r} has a negative size")
        budget.spend(member.size, files=int(wanted))
        if wanted:
            entries[path] = _read_entry(member, stream, entries)
    return entries


def _read_entry(member: tarfile.TarInfo, stream: _Stream, earlier: dict[str, bytes | str]) -> bytes | str:
    if member.isreg() and not member.issparse():
        return stream.content(member)
    if member.issym() and len(member.linkname) <= MAX_PATH_BYTES:
        return member.linkname
    if member.islnk() and (linked := earlier.get(_clean_member_path(member.linkname))) is not None:
        return linked
    raise InvalidArchive(f"{member.name!r} is neither a plain file, a folder nor a link within the archive.")


def _clean_member_path(name: str) -> str:
    segments = [segment for segment in name.split("/") if segment not in ("", ".")]
    if name.startswith("/") or ".." in segments:
        raise InvalidArchive(f"{name[:200]!r} leads out of the archive.")
    return "/".join(segments)


def _strip_top_folder(entries: dict[str, bytes | str]) -> dict[str, bytes | str]:
    tops = {path.partition("/")[0] for path in entries}
    if len(tops) != 1 or tops & entries.keys():
        return entries
    return {path.partition("/")[2]: entry for path, entry in entries.items()}


def _list_folder_entries(
    folder: str, prefix: str, budget: Budget, skip: Callable[[str], bool]
) -> Iterator[tuple[str, bytes | str]]:
    """With scandir and plain strings, since pathlib is slow on a large tree."""
    for item in sorted(os.scandir(folder), key=lambda item: item.name):
        path = prefix + item.name
        is_folder = Path(item).is_dir() if item.is_symlink() else item.is_dir()
        if is_litter(path) or skip(f"{path}/" if is_folder else path):
            continue
        if item.is_symlink():
            budget.spend(0)
            target = Path(item).readlink()
            yield (
                path,
                os.path.relpath(os.path.realpath(item), folder) if target.is_absolute() else str(target),
            )
        elif is_folder:
            yield from _list_folder_entries(item.path, f"{path}/", budget, skip)
        elif item.is_file():
            budget.spend(item.stat().st_size)
            with io.FileIO(item.path) as file:
                yield path, file.readall()
        else:
            raise InvalidArchive(f"{path!r} is neither a plain file, a folder nor a link.")
