"""Packs: zip files of contents, each named by its SHA-256."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from threading import Lock

from cachetools import LRUCache, cached

from overcloud_pack.swift import Swift
from tripleo_actions.errors import DamagedHistory
from tripleo_actions.plan.archive import MAX_UNPACKED_BYTES
from tripleo_actions.plan.files import Blob
from tripleo_actions.store.manifest import INDEX, Entry

_CACHE_BYTES = 96 * 2**20
_BYTES_PER_MEMBER = 600
_CACHED_INDEX_ENTRIES = 60_000


@dataclass(frozen=True)
class _Pack:
    archive: zipfile.ZipFile
    weight: int


def encode(contents: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for digest, content in contents.items():
            archive.writestr(digest, content)
    return packed.getvalue()


class Packs:
    """Reads one history's packs. They never change, so they are cached by account and name."""

    def __init__(self, swift: Swift, container: str) -> None:
        self._swift = swift
        self._container = container
        # A pack that is too large for the shared cache must still be fetched only once.
        self._open: dict[str, _Pack] = {}

    def blob(self, entry: Entry) -> Blob:
        return Blob(entry.digest, entry.etag, entry.size, partial(self.read, entry))

    def read(self, entry: Entry) -> bytes:
        try:
            if entry.pack not in self._open:
                self._open[entry.pack] = self._fetch(entry.pack)
            with self._open[entry.pack].archive.open(entry.digest) as member:
                content = member.read(min(entry.size, MAX_UNPACKED_BYTES))
        except (KeyError, zipfile.BadZipFile, zlib.error):
            content = None
        # Other caches trust a digest, and the project itself can write to its history.
        if content is None or hashlib.sha256(content).hexdigest() != entry.digest:
            raise DamagedHistory(f"{self._container}/{entry.pack} is missing or damaged.")
        return content

    @cached(
        LRUCache(_CACHED_INDEX_ENTRIES, getsizeof=lambda index: len(index) + 1),
        key=lambda self, entry: (self._swift.url, self._container, entry),
        lock=Lock(),
    )
    def index(self, entry: Entry) -> Mapping[str, Entry]:
        return INDEX.validate_json(self.read(entry))

    @cached(
        LRUCache(_CACHE_BYTES, getsizeof=lambda pack: pack.weight),
        key=lambda self, name: (self._swift.url, self._container, name),
        lock=Lock(),
    )
    def _fetch(self, name: str) -> _Pack:
        stored = self._swift.get(self._container, name, max_bytes=2 * MAX_UNPACKED_BYTES)
        if stored is None:
            raise KeyError(name)
        archive = zipfile.ZipFile(io.BytesIO(stored.content))
        return _Pack(archive, len(stored.content) + _BYTES_PER_MEMBER * (len(archive.filelist) + 1))
