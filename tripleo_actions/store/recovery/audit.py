"""Reads all that a history needs, past every cache, and finds what is damaged and what could replace it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import DamagedHistory
from tripleo_actions.plan.files import Blob, Plan
from tripleo_actions.store import names
from tripleo_actions.store.names import LogName
from tripleo_actions.store.revisions import packs
from tripleo_actions.store.revisions.manifest import INDEX, Entry, Manifest, make_damage_error

Read = Callable[[str], bytes | None]
"""Gives an object of a history, from Swift or from a backup."""

_PACKS_IN_MEMORY = 8


@dataclass
class Audited:
    """One revision."""

    name: LogName
    manifest: Manifest | None
    lacking: set[str] = field(default_factory=set)
    """The files of which no copy was found."""
    has_index: bool = False

    @property
    def is_whole(self) -> bool:
        return self.has_index and not self.lacking


class Audit:
    def __init__(self, read: Read, head: LogName | None, listed: Collection[LogName]) -> None:
        self.read = read
        self._head, self._listed = head, sorted(listed, key=str)
        self._members = lru_cache(_PACKS_IN_MEMORY)(lambda pack: dict(packs.list_members(read(pack) or b"")))
        self._manifests: dict[LogName, Manifest | None] = {}
        self._indexes: dict[str, dict[str, Entry]] = {}
        self._held: dict[str, set[str]] = {}
        """The digests in each pack."""
        self._holder: dict[str, str] = {}
        self._faults: dict[str, str] = {}
        self._spares: dict[str, bytes] = {}
        """Copies from elsewhere: manifests by name, and contents by digest."""
        self._walk()

    def draw_on(self, copies: Callable[[], Iterable[tuple[str, bytes]]]) -> bool:
        """Take what is still wanted from `copies`. Returns whether they helped."""
        helped = False
        while self.wanted:
            # A manifest or an index that is found names more to look for.
            found = {key: copy for key, copy in copies() if key in self.wanted or LogName.parse(key)}
            if not (found.keys() - self._spares.keys()) & self.wanted:
                break
            self._spares |= found
            self._walk()
            helped = True
        return helped

    def entries(self, revision: Audited) -> dict[str, Entry] | None:
        if revision.manifest and (index := self._index(revision.manifest.index)) is not None:
            return revision.manifest.entries(index)
        return None

    def has(self, digest: str) -> bool:
        return digest in self._holder or digest in self._spares

    def content(self, digest: str) -> bytes:
        found = self._spares.get(digest)
        if found is None and (found := self._members(self._holder[digest]).get(digest)) is None:
            raise make_damage_error(self._holder[digest], "changed while it was read")
        return found

    def plan(self, name: str, manifest: Manifest | None, entries: Mapping[str, Entry]) -> Plan:
        blobs = {
            path: Blob(*entry[:3], partial(self.content, entry.digest)) for path, entry in entries.items()
        }
        return Plan(name, blobs, manifest.rendering, manifest.compact) if manifest else Plan(name, blobs)

    def mended(self, name: str) -> bytes | None:
        """A damaged object, as whole as it can be made again."""
        if (parsed := LogName.parse(name)) and parsed.is_manifest:
            manifest = self._manifest(parsed)
            return manifest.encode() if manifest else None
        found = {digest: self.content(digest) for digest in self.needed[name] if self.has(digest)}
        members = self._members(name) | found
        return packs.encode(members) if members else None

    def _walk(self) -> None:
        self.revisions: list[Audited] = []
        self.needed: dict[str, set[str]] = {}
        """The digests that revisions expect in each pack."""
        self.wanted: set[str] = set()
        """The manifests and contents of which no copy was found."""
        name = self._head
        while name:
            self.revisions.append(self._audit(name))
            name = self._before(self.revisions[-1])
        used = [*(str(revision.name) for revision in self.revisions), *self.needed]
        self.damaged = {name: self._faults[name] for name in used if name in self._faults}
        """What is wrong with each object."""

    def _before(self, child: Audited) -> LogName | None:
        """Pruning removes a revision's claim too. So one that has a claim, and no manifest, was lost."""
        parent = LogName.parse(child.manifest.parent or "") if child.manifest else None
        older = (name for name in self._listed if name.is_manifest and name.epoch < child.name.epoch)
        for name in filter(None, (parent, *older)):
            if name.number < child.name.number and self._was_kept(name):
                return name
        return None

    def _was_kept(self, name: LogName) -> bool:
        if name not in self._manifests:
            return any(self.read(name) is not None for name in (str(name), names.claim_object(name.epoch)))
        return True

    def _audit(self, name: LogName) -> Audited:
        revision = Audited(name, self._manifest(name))
        if revision.manifest is None:
            self.wanted.add(str(name))
            return revision
        self._is_there(revision.manifest.index)
        entries = self.entries(revision)
        revision.has_index = entries is not None
        for path, entry in (revision.manifest.changes if entries is None else entries).items():
            if entry and not self._is_there(entry):
                revision.lacking.add(path)
        return revision

    def _is_there(self, entry: Entry) -> bool:
        self.needed.setdefault(entry.pack, set()).add(entry.digest)
        if entry.digest not in self._scan(entry.pack):
            self._faults.setdefault(entry.pack, "is damaged")
            # Packs that were folded together, or tries that lost, may hold the same content.
            for other in () if self.has(entry.digest) else self._listed:
                self._scan(str(other.pack))
        if not self.has(entry.digest):
            self.wanted.add(entry.digest)
        return self.has(entry.digest)

    def _scan(self, pack: str) -> set[str]:
        if pack not in self._held:
            content = self.read(pack)
            self._held[pack] = {digest for digest, _ in packs.list_members(content or b"")}
            self._holder |= dict.fromkeys(self._held[pack], pack)
            if content is None or not packs.is_whole(content, len(self._held[pack])):
                self._faults[pack] = "is missing" if content is None else "is damaged"
        return self._held[pack]

    def _manifest(self, name: LogName) -> Manifest | None:
        if name not in self._manifests:
            content = self.read(str(name))
            self._manifests[name] = decode_manifest(content, name)
            if self._manifests[name] is None:
                self._faults[str(name)] = "is missing" if content is None else "is damaged"
                self._manifests[name] = decode_manifest(
                    self._members(str(name.pack)).get(packs.SPARE_MANIFEST), name
                )
        return self._manifests[name] or decode_manifest(self._spares.get(str(name)), name)

    def _index(self, entry: Entry) -> dict[str, Entry] | None:
        if entry.digest not in self._indexes and self.has(entry.digest):
            self._indexes[entry.digest] = INDEX.validate_json(self.content(entry.digest))
        return self._indexes.get(entry.digest)


def decode_manifest(content: bytes | None, name: LogName) -> Manifest | None:
    with suppress(DamagedHistory):
        return Manifest.decode(content or b"", str(name))
    return None


def make_reader(swift: ObjectStore, plan: str) -> Read:
    def read(name: str) -> bytes | None:
        stored = swift.get(names.name_history_container(plan), name, packs.MAX_PACK_BYTES)
        return stored.content if stored else None

    return read
