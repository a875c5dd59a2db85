"""Packs: zip files of contents, each named by its SHA-256, with a spare copy of their manifest."""

import hashlib
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Lock

from cachetools import LRUCache, cached

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.plan.archives.tree import MAX_UNPACKED_BYTES
from tripleo_actions.plan.files import Blob
from tripleo_actions.store.revisions.manifest import INDEX, Entry, make_damage_error

SPARE_MANIFEST = "manifest"
MAX_PACK_BYTES = 2 * MAX_UNPACKED_BYTES

_CACHE_BYTES = 96 * 2**20
_BYTES_PER_MEMBER = 600
_CACHED_INDEX_ENTRIES = 60_000
# A member's signature, packed size, and the lengths of its name and its extra field.
_MEMBER_HEADER = struct.Struct("<4s14xL4xHH")
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


@dataclass(frozen=True)
class _Pack:
    archive: zipfile.ZipFile
    weight: int


_packs: LRUCache[tuple[str, ...], _Pack] = LRUCache(_CACHE_BYTES, getsizeof=lambda pack: pack.weight)
_packs_lock = Lock()


def encode(contents: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for digest, content in contents.items():
            archive.writestr(digest, content)
    return packed.getvalue()


def list_members(pack: bytes) -> Iterator[tuple[str, bytes]]:
    """Every member that is whole. zipfile reads from the end, and so gets nothing from a truncated pack."""
    start = 0
    while 0 <= (start := pack.find(b"PK\x03\x04", start)) <= len(pack) - _MEMBER_HEADER.size:
        _, size, name_length, extra_length = _MEMBER_HEADER.unpack_from(pack, start)
        name_at = start + _MEMBER_HEADER.size
        data_at = name_at + name_length + extra_length
        name = pack[name_at : name_at + name_length].decode(errors="replace")
        inflater, content = zlib.decompressobj(-zlib.MAX_WBITS), b""
        with suppress(zlib.error):
            content = inflater.decompress(pack[data_at : data_at + size], MAX_UNPACKED_BYTES)
        if inflater.eof and name in (SPARE_MANIFEST, hashlib.sha256(content).hexdigest()):
            yield name, content
            start = data_at + size
        else:
            start += 1


def is_whole(pack: bytes, found: int) -> bool:
    """Whether the pack opens, and lists just as many members as were `found` in it."""
    try:
        return len(zipfile.ZipFile(io.BytesIO(pack)).filelist) == found
    except _BROKEN_ZIP:
        return False


def _open_pack(content: bytes) -> _Pack:
    archive = zipfile.ZipFile(io.BytesIO(content))
    return _Pack(archive, len(content) + _BYTES_PER_MEMBER * (len(archive.filelist) + 1))


class Packs:
    """Reads one history's packs. They never change, so they are cached by account and name."""

    def __init__(self, swift: ObjectStore, container: str) -> None:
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
        except (KeyError, *_BROKEN_ZIP):
            content = None
        # Other caches trust a digest, and the project itself can write to its history.
        if content is None or hashlib.sha256(content).hexdigest() != entry.digest:
            # A repair stores the pack again under the same name.
            with _packs_lock:
                _packs.pop(self._cache_key(entry.pack), None)
            raise make_damage_error(f"{self._container}/{entry.pack}", "is missing or damaged")
        return content

    def put(self, name: str, content: bytes) -> None:
        self._swift.put(self._container, name, content)
        # The next step reads what this one wrote. cachetools refuses a pack that is larger than the cache.
        with _packs_lock, suppress(ValueError):
            _packs[self._cache_key(name)] = _open_pack(content)

    @cached(
        LRUCache(_CACHED_INDEX_ENTRIES, getsizeof=lambda index: len(index) + 1),
        key=lambda self, entry: (self._swift.identity, self._container, entry),
        lock=Lock(),
    )
    def index(self, entry: Entry) -> Mapping[str, Entry]:
        return INDEX.validate_json(self.read(entry))

    def _cache_key(self, name: str) -> tuple[str, ...]:
        return self._swift.identity, self._container, name

    @cached(_packs, key=_cache_key, lock=_packs_lock)
    def _fetch(self, name: str) -> _Pack:
        stored = self._swift.get(self._container, name, max_bytes=MAX_PACK_BYTES)
        if stored is None:
            raise KeyError(name)
        return _open_pack(stored.content)
