"""The log of a plan's revisions.

Swift cannot fence a writer that has lost its lock, so writers fence each other by epochs. A writer
claims the next epoch by storing its pack, checks that no one came between, stores its manifest, and
checks for a higher claim. The manifest of the highest epoch is the head. A late manifest has a lower
epoch than any that was acknowledged without it, so it can never displace one.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from threading import Lock

from cachetools import LRUCache, cached

from overcloud_pack.errors import Busy, NotFound
from overcloud_pack.swift import Swift
from tripleo_actions.errors import DamagedHistory
from tripleo_actions.plan.files import Plan
from tripleo_actions.store import names
from tripleo_actions.store.manifest import Manifest, Origin
from tripleo_actions.store.names import LogName
from tripleo_actions.store.packs import Packs
from tripleo_actions.store.revision import Revision, successor

# How far back a repeated task finds its own revision: each revision has two names.
_RECENT_NAMES = 600
_CHECKED_NAMES = 40
_CACHED_ENTRIES = 100_000


def _weight(manifest: Manifest) -> int:
    return min(20 + len(manifest.changes) + len(manifest.generated), _CACHED_ENTRIES)


_manifests: LRUCache[tuple[str, ...], Manifest] = LRUCache(_CACHED_ENTRIES, getsizeof=_weight)
_manifests_lock = Lock()


@dataclass(frozen=True)
class Tip:
    """The newest end of the log."""

    recent: list[LogName]
    complete: LogName | None
    """The last revision whose plain objects were all written."""

    @property
    def head(self) -> LogName | None:
        return next((name for name in self.recent if name.is_manifest), None)

    @property
    def epoch(self) -> int:
        return self.recent[0].epoch if self.recent else 0


class History:
    def __init__(self, swift: Swift, plan_name: str) -> None:
        self._swift = swift
        self._plan_name = plan_name
        self._container = names.history_container(plan_name)
        self._packs = Packs(swift, self._container)

    def tip(self) -> Tip:
        marked = self._swift.get(self._container, names.COMPLETE)
        complete = LogName.parse(marked.content.decode(errors="replace")) if marked else None
        # A listing may lag, but every acknowledged revision has written the mark.
        return Tip(_newest_first({*self._log(_RECENT_NAMES), *filter(None, [complete])}), complete)

    def open(self, name: LogName) -> Revision:
        return Revision(self._plan_name, name, self._manifest(str(name)), self._packs)

    def parent(self, revision: Revision) -> Revision | None:
        """None for the first revision, and where the parent was pruned."""
        name = LogName.parse(revision.manifest.parent or "")
        return self.open(name) if name and name in self._log() else None

    def lineage(self, head: LogName) -> Iterator[LogName]:
        """The revisions that lead to `head`, newest first, without the tries that lost."""
        by_number: dict[int, list[LogName]] = {}
        for name in self._log():
            if name.is_manifest and name.number < head.number and name.epoch < head.epoch:
                by_number.setdefault(name.number, []).append(name)
        child = head
        yield head
        for _, tries in sorted(by_number.items(), reverse=True):
            parent = self.open(child).manifest.parent if len(tries) > 1 else None
            child = next((name for name in tries if str(name) == parent), tries[0])
            yield child

    def find(self, head: LogName | None, number: int) -> Revision:
        for name in self.lineage(head) if head else ():
            if name.number == number:
                return self.open(name)
        raise NotFound(f"Plan {self._plan_name} has no revision {number}. It may have been pruned.")

    def made_by(self, tip: Tip, task: str) -> Revision | None:
        if not tip.head or not any(name.task == task and name.is_manifest for name in tip.recent):
            return None
        return next((self.open(name) for name in self.lineage(tip.head) if name.task == task), None)

    def commit(
        self, parent: Revision | None, epoch: int, plan: Plan, origin: Origin, outside: bool = False
    ) -> Revision:
        """Store `plan` as the revision after `parent`. `epoch` is the highest that the caller has seen."""
        name = LogName.new(epoch + 1, parent.number + 1 if parent else 1, origin.task)
        manifest, pack = successor(parent, plan, name, origin, outside)
        if parent is None:
            self._swift.put_container(self._container)
        self._swift.put(self._container, str(name.pack), pack)
        known = parent.name.epoch if parent else 0
        for other in self._log(_CHECKED_NAMES):
            if other != name.pack and (other.epoch > epoch or (other.is_manifest and other.epoch > known)):
                raise self._overtaken()
        self._swift.put(self._container, str(name), manifest.encode())
        if any(other.epoch > name.epoch for other in self._log(_CHECKED_NAMES)):
            raise self._overtaken()
        with _manifests_lock:
            _manifests[self._cache_key(str(name))] = manifest
        return Revision(self._plan_name, name, manifest, self._packs)

    def require_newest(self, revision: Revision) -> None:
        head = self.tip().head
        if head and head.epoch > revision.name.epoch:
            raise self._overtaken()

    def mark_complete(self, revision: Revision) -> None:
        self._swift.put(self._container, names.COMPLETE, str(revision.name).encode())

    def keep_only(self, head: LogName, kept: Collection[LogName]) -> None:
        needed = {name for revision in kept for name in self.open(revision).objects()}
        # Claims above the head still fence their writers.
        doomed = [name for name in self._log() if name.epoch < head.epoch and str(name) not in needed]
        # Manifests go first, so that a crash leaves no revision without its contents.
        self._swift.delete_many(self._container, [str(name) for name in doomed if name.is_manifest])
        self._swift.delete_many(self._container, [str(name) for name in doomed if not name.is_manifest])

    def _log(self, limit: int | None = None) -> list[LogName]:
        listed = self._swift.listing(self._container, names.LOG_PREFIX, limit) or []
        return [name for entry in listed if (name := LogName.parse(entry.name))]

    def _cache_key(self, name: str) -> tuple[str, ...]:
        return self._swift.url, self._container, name

    @cached(_manifests, key=_cache_key, lock=_manifests_lock)
    def _manifest(self, name: str) -> Manifest:
        stored = self._swift.get(self._container, name)
        if stored is None:
            raise DamagedHistory(f"{self._container}/{name} is missing.")
        return Manifest.decode(stored.content, f"{self._container}/{name}")

    def _overtaken(self) -> Busy:
        return Busy(f"This task lost the lock on plan {self._plan_name}, and another wrote to it.")


def _newest_first(log: Collection[LogName]) -> list[LogName]:
    return sorted(log, key=str)
