"""The log of a plan's revisions. `fencing` says how its writers keep out of each other's way."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Lock

from cachetools import LRUCache, cached

from overcloud_pack.errors import Busy, NotFound
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.object_store.objects import Upload
from tripleo_actions.errors import DamagedHistory
from tripleo_actions.plan.files import Plan
from tripleo_actions.store import names
from tripleo_actions.store.names import LogName
from tripleo_actions.store.revisions.fencing import Fence
from tripleo_actions.store.revisions.manifest import Manifest, Origin, make_damage_error
from tripleo_actions.store.revisions.packs import Packs
from tripleo_actions.store.revisions.revision import Ancestry, Revision, lay_out_successor

LOG = logging.getLogger(__name__)

# How far back a repeated task finds its own revision: each revision has two names.
_RECENT_NAMES = 600
_CACHED_ENTRIES = 100_000
_TAKEN_OVER = "x-object-meta-taken-over"
_NEWER = "x-object-meta-newer"


def _weigh_manifest(manifest: Manifest) -> int:
    return min(20 + len(manifest.changes) + len(manifest.generated), _CACHED_ENTRIES)


_manifests: LRUCache[tuple[str, ...], Manifest] = LRUCache(_CACHED_ENTRIES, getsizeof=_weigh_manifest)
_manifests_lock = Lock()


@dataclass(frozen=True)
class Tip:
    """The newest end of the log."""

    recent: list[LogName]
    complete: LogName | None
    """The last revision whose plain objects were all written."""
    taken_over: bool = False
    """Whether another writer finished that revision, so that its own may still be at work."""
    newer: LogName | None = None
    """A later revision, which the mark names for readers whose listing lags."""

    @property
    def head(self) -> LogName | None:
        return next((name for name in self.recent if name.is_manifest), None)

    @property
    def epoch(self) -> int:
        return self.recent[0].epoch if self.recent else 0

    def laid_out(self, head: Manifest) -> int:
        """The last revision whose plain objects were all written, or 0."""
        marked = self.complete.number if self.complete else None
        known = [number for number in (marked, head.laid_out) if number is not None]
        return min(max(known, default=head.number - 1), head.number)

    def including(self, *more: LogName | None) -> "Tip":
        return replace(self, recent=sorted({*self.recent, *filter(None, more)}, key=str))


class History:
    def __init__(self, swift: ObjectStore, plan_name: str) -> None:
        self._swift = swift
        self._plan_name = plan_name
        self._container = names.name_history_container(plan_name)
        self._packs = Packs(swift, self._container)
        self._fence = Fence(swift, self._container)

    def tip(self) -> Tip:
        # A listing may lag, but every acknowledged revision has written the mark.
        mark = self.mark()
        return mark.including(*self.log(_RECENT_NAMES))

    def mark(self) -> Tip:
        """What the object `complete` alone says."""
        stored = self._swift.get(self._container, names.COMPLETE)
        if stored is None:
            return Tip([], None)
        complete = LogName.parse(stored.content.decode(errors="replace"))
        newer = LogName.parse(stored.headers.get(_NEWER, ""))
        return Tip([], complete, _TAKEN_OVER in stored.headers, newer).including(complete, newer)

    def log(self, limit: int | None = None) -> list[LogName]:
        listed = self._swift.listing(self._container, names.LOG_PREFIX, limit) or []
        return [name for entry in listed if (name := LogName.parse(entry.name))]

    def list_tries_after(self, tip: Tip) -> list[LogName]:
        """The manifests that writers set out to store after the head, newest first."""
        return self._fence.list_tries_after(tip.head.epoch if tip.head else 0, tip.recent).names

    def find_newer_than(self, tip: Tip) -> LogName | None:
        """A later head, found without a listing."""
        return next(filter(self.exists, self.list_tries_after(tip)), None)

    def exists(self, name: LogName) -> bool:
        """Asks Swift, and no cache."""
        return self._swift.get(self._container, str(name)) is not None

    def open(self, name: LogName) -> Revision:
        return Revision(self._plan_name, name, self._manifest(str(name)), self._packs)

    def parent(self, revision: Revision) -> Revision | None:
        """None for the first revision, and where the parent was pruned."""
        name = LogName.parse(revision.manifest.parent or "")
        return self.open(name) if name and self.exists(name) else None

    def lineage(self, head: LogName) -> Iterator[LogName]:
        """The revisions that lead to `head`, newest first, without the tries that lost."""
        by_number: dict[int, list[LogName]] = {}
        for name in self.log():
            if name.is_manifest and name.epoch < head.epoch:
                by_number.setdefault(name.number, []).append(name)
        child: LogName | None = head
        while child:
            yield child
            child = self._before(child, by_number)

    def find(self, head: LogName | None, number: int) -> Revision:
        for name in self.lineage(head) if head else ():
            if name.number == number:
                return self.open(name)
            if name.number < number:
                break
        raise NotFound(f"Plan {self._plan_name} has no revision {number}. It may have been pruned.")

    def find_made_by(self, tip: Tip, task: str) -> Revision | None:
        if not tip.head or not any(name.task == task and name.is_manifest for name in tip.recent):
            return None
        return next((self.open(name) for name in self.lineage(tip.head) if name.task == task), None)

    def commit(
        self,
        parent: Revision | None,
        plan: Plan,
        origin: Origin,
        outside: bool,
        seen: Tip,
        ancestry: Ancestry,
    ) -> Revision:
        """Store `plan` as the revision after `parent`. `seen` is the log as the caller found it."""
        writer = names.make_id()
        if parent is None:
            self._swift.put_container(self._container)
        self._fence.enter(writer)
        free_epoch = self.require_unchanged(seen)
        name = LogName(max(free_epoch, seen.epoch + 1), ancestry.number, origin.task, writer)
        manifest, pack = lay_out_successor(parent, plan, name, origin, outside, ancestry)
        self._fence.claim(name)
        if not self._fence.is_last_to_enter(writer):
            raise self._make_overtaken_error()
        self._packs.put(str(name.pack), pack)
        self._swift.put(self._container, str(name), manifest.encode())
        if not self._fence.is_last_to_enter(writer):
            if not self._fence.is_claimed(name.epoch):
                # The history was deleted and begun again, and this epoch would outrank its head.
                self._swift.delete_many(self._container, [str(name), str(name.pack)])
            raise self._make_overtaken_error()
        with _manifests_lock:
            _manifests[self._cache_key(str(name))] = manifest
        note_change(self._plan_name, name.number, origin.execution, f"stored as {name}")
        return Revision(self._plan_name, name, manifest, self._packs)

    def require_unchanged(self, seen: Tip) -> int:
        """Raise Busy if the log has a revision that `seen` lacks. Returns the next free epoch."""
        tries = self._fence.list_tries_after(seen.head.epoch if seen.head else 0, seen.recent)
        if self.mark().complete != seen.complete:
            raise self._make_overtaken_error()
        self._refuse_if_stored(tries.names)
        return tries.free_epoch

    def require_newest(self, revision: Revision) -> None:
        self._refuse_if_stored(self.list_tries_after(Tip([revision.name], None)))

    def point_to(self, newer: LogName | None) -> None:
        """Make a revision known to readers whose listing lacks it."""
        if newer not in (mark := self.mark()).recent:
            self.put_mark(replace(mark, newer=newer))

    def put_mark(self, tip: Tip) -> None:
        headers = {_TAKEN_OVER: "true"} if tip.taken_over else {}
        headers |= {_NEWER: str(tip.newer)} if tip.newer else {}
        self._swift.put(self._container, names.COMPLETE, str(tip.complete or "").encode(), headers)

    def put_objects(self, objects: Mapping[str, bytes]) -> None:
        """Manifests go last, so that a crash leaves no revision without its contents."""
        self._swift.put_container(self._container)
        for manifests in (False, True):
            chosen = (name for name in objects if name.endswith(".manifest") == manifests)
            self._swift.put_many(self._container, [Upload(name, objects[name], {}) for name in chosen])

    def keep_only(self, head: LogName, kept: Collection[LogName]) -> None:
        needed = {name for revision in kept for name in self.open(revision).objects()}
        # Tries above the head still fence their writers.
        doomed = [name for name in self.log() if name.epoch < head.epoch and str(name) not in needed]
        epochs = {name.epoch for name in doomed} - {name.epoch for name in kept}
        # In this order a crash leaves no claim without its manifest, and no manifest without its contents.
        self._swift.delete_many(self._container, [names.claim_object(epoch) for epoch in sorted(epochs)])
        self._swift.delete_many(self._container, [str(name) for name in doomed if name.is_manifest])
        self._swift.delete_many(self._container, [str(name) for name in doomed if not name.is_manifest])

    def _refuse_if_stored(self, tries: list[LogName]) -> None:
        if newer := next(filter(self.exists, tries), None):
            # The next try may get the same lagging listing.
            self.point_to(newer)
            raise self._make_overtaken_error()

    def _before(self, child: LogName, by_number: dict[int, list[LogName]]) -> LogName | None:
        listed = by_number.get(child.number - 1, [])
        if len(listed) == 1:
            return listed[0]
        # Several tries have that number, or the listing lacks it.
        with suppress(DamagedHistory):
            parent = LogName.parse(self.open(child).manifest.parent or "")
            if parent and parent.number < child.number and (parent in listed or self.exists(parent)):
                return parent
        older = [number for number in by_number if number < child.number]
        return by_number[max(older)][0] if older else None

    def _cache_key(self, name: str) -> tuple[str, ...]:
        return self._swift.identity, self._container, name

    @cached(_manifests, key=_cache_key, lock=_manifests_lock)
    def _manifest(self, name: str) -> Manifest:
        stored = self._swift.get(self._container, name)
        if stored is None:
            raise make_damage_error(f"{self._container}/{name}", "is missing")
        return Manifest.decode(stored.content, f"{self._container}/{name}")

    def _make_overtaken_error(self) -> Busy:
        return Busy(f"Another task wrote to plan {self._plan_name} since this one read it.")


def note_change(plan: str, revision: int | None, execution: str | None, what: str) -> None:
    """The one form in which changes to the store are logged."""
    LOG.info("Plan %s, revision %s, execution %s: %s.", plan, revision or "none", execution or "none", what)
