"""Works out the plan that survives in a damaged history, the plain objects and the backups."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from overcloud_pack.caching import cached_property
from overcloud_pack.errors import NotFound
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.plan.archives.tree import MAX_UNPACKED_BYTES
from tripleo_actions.plan.files import META_FILES, PLAN_ENVIRONMENT, Blob, Plan
from tripleo_actions.store import names, worktree
from tripleo_actions.store.container import Container
from tripleo_actions.store.names import LogName
from tripleo_actions.store.recovery import audit
from tripleo_actions.store.recovery.audit import Audit, Audited
from tripleo_actions.store.recovery.backups import Backup, Backups, parse_lineage
from tripleo_actions.store.revisions import packs
from tripleo_actions.store.revisions.history import History, Tip
from tripleo_actions.store.revisions.manifest import FIRST_LINEAGE, Entry

_READERS = 4


@dataclass(frozen=True)
class PlainObject:
    blob: Blob
    stamp: int | None
    """The revision that wrote it, if the pack did."""


class Salvage:
    """It only reads."""

    def __init__(self, swift: ObjectStore, container: Container, use_backups: bool = True) -> None:
        self._swift, self.container, self.name = swift, container, container.name
        self._read = audit.make_reader(swift, self.name)
        self.strays: list[LogName] = []
        """Unreadable objects above the head, which no writer has claimed."""
        self.backup: Backup | None = None
        """The backup that stands in for a history of which nothing is left."""
        self.backups_used: list[str] = []
        history = History(swift, self.name)
        self.tip, self.listed = self._newest(history), history.log()
        if self.tip.head is None and use_backups:
            self.backup = self._backup_of_this_plan()
        self.audit = self.backup.audit if self.backup else Audit(self._read, self.tip.head, self.listed)
        self.objects = self._plain_objects()
        self.audit.draw_on(
            lambda: (
                (plain_object.blob.digest, plain_object.blob.read()) for plain_object in self.objects.values()
            )
        )
        if use_backups:
            self._draw_on_backups()
        self.head = next(iter(self.audit.revisions), None)
        self._known = next((revision for revision in self.audit.revisions if revision.manifest), None)
        self.put_back: list[str] = []
        """Files whose objects were deleted or cut short, and that the history still has."""
        self.removed: list[str] = []
        """Files that the container lacks, and that a lost revision is taken to have removed."""
        self.lost: dict[str, int | None] = {}
        """Files whose newest content is gone, with the revision whose content takes its place."""
        self.recorded = self._recorded()
        self.plan = self._add_plain_objects(self.recorded)

    @property
    def number(self) -> int:
        """The highest revision that there is a trace of."""
        stamps = (plain_object.stamp or 0 for plain_object in self.objects.values())
        return max(self.head.name.number if self.head else 0, *stamps, 0)

    @cached_property
    def last_checked(self) -> Plan:
        """What survives of the newest revision that a workflow made."""
        made = [
            revision
            for revision in self.audit.revisions
            if revision.manifest and not revision.manifest.outside
        ]
        if made:
            wanted = self._entries(made[0])
            files = self._surviving(wanted)
            # Where its plan environment is gone, an older one still has the passwords.
            older = (self._surviving(self._entries(audited)).get(PLAN_ENVIRONMENT) for audited in made[1:])
            if PLAN_ENVIRONMENT in wanted.keys() - files.keys() and (
                found := next(filter(None, older), None)
            ):
                files[PLAN_ENVIRONMENT] = found
            return self.audit.plan(self.name, None, files)
        follows = self._known.manifest.follows if self._known and self._known.manifest else None
        saved = Backups(self._swift).read_newest_files(self.name, follows) or Plan(self.name)
        # Other files may have been removed on purpose since that backup.
        return replace(saved, blobs={path: saved.blobs[path] for path in META_FILES if path in saved})

    @property
    def is_foreign(self) -> bool:
        """Whether the container holds objects, and nothing shows that it ever was a plan."""
        return bool(self.objects) and not any(plain_object.stamp for plain_object in self.objects.values())

    def is_intact(self, path: str) -> bool:
        """Whether the file is just as the pack wrote it."""
        found = self.objects.get(path)
        return bool(found and found.stamp and found.blob == self.plan.blobs.get(path))

    def _newest(self, history: History) -> Tip:
        tip = history.tip()
        while (head := tip.head) and self._is_stray(head, tip):
            # A lagging listing also names objects that are gone.
            self.strays += [head] * history.exists(head)
            tip = replace(tip, recent=[name for name in tip.recent if name != head])
        newer = history.find_newer_than(tip)
        if newer is None and tip.complete is None and self.container.is_plan:
            # Without the mark, the last try may have been acknowledged. Its pack has its manifest.
            newer = next((name for name in history.list_tries_after(tip) if self._has_spare(name)), None)
        return tip.including(newer)

    def _is_stray(self, name: LogName, tip: Tip) -> bool:
        if name in (tip.complete, tip.newer) or self._read(names.claim_object(name.epoch)) is not None:
            return False
        return audit.decode_manifest(self._read(str(name)), name) is None and not self._has_spare(name)

    def _has_spare(self, name: LogName) -> bool:
        return any(
            key == packs.SPARE_MANIFEST for key, _ in packs.list_members(self._read(str(name.pack)) or b"")
        )

    def _backup_of_this_plan(self) -> Backup | None:
        """The newest that can be read, but never one of an earlier plan of the same name."""
        backups, lineage = Backups(self._swift), self.container.lineage or FIRST_LINEAGE
        for name in reversed(backups.of_plan(self.name)):
            if parse_lineage(name) == lineage or not self.container.is_plan:
                with suppress(NotFound):
                    backup = backups.open(name)
                    if any(revision.manifest for revision in backup.audit.revisions):
                        self.backups_used.append(name)
                        return backup
        return None

    def _draw_on_backups(self) -> None:
        """Copies are known by unique names and by digests, so a backup of any lineage is safe to use."""
        backups = Backups(self._swift)
        for name in reversed(backups.of_plan(self.name) if self.audit.wanted else []):
            with suppress(NotFound):
                if self.audit.wanted and self.audit.draw_on(backups.open(name).copies):
                    self.backups_used.append(name)
        self.audit.draw_on(
            lambda: (
                (plain_object.blob.digest, plain_object.blob.read()) for plain_object in self.objects.values()
            )
        )

    def _plain_objects(self) -> dict[str, PlainObject]:
        listed, _ = worktree.list_objects(self._swift, self.name)
        named = (path for revision in self.audit.revisions[:1] for path in self._list_plain_paths(revision))
        paths = sorted({*listed, *named, *META_FILES}) if self.container.headers is not None else []
        with ThreadPoolExecutor(_READERS) as pool:
            found = pool.map(lambda path: self._swift.get(self.name, path, MAX_UNPACKED_BYTES), paths)
            return {
                path: PlainObject(
                    Blob.of(stored.content), worktree.read_stamped_revision(self.name, path, stored)
                )
                for path, stored in zip(paths, found, strict=True)
                if stored
            }

    def _list_plain_paths(self, revision: Audited) -> list[str]:
        return [] if revision.manifest and revision.manifest.compact else list(self._entries(revision))

    def _entries(self, revision: Audited) -> dict[str, Entry]:
        """Without its index, a manifest still names the files that changed since that was made."""
        entries = self.audit.entries(revision)
        if entries is None and revision.manifest:
            return revision.manifest.entries({})
        return entries or {}

    def _surviving(self, entries: dict[str, Entry]) -> dict[str, Entry]:
        return {path: entry for path, entry in entries.items() if self.audit.has(entry.digest)}

    def _recorded(self) -> Plan:
        """The newest revision, with an older content in the place of each that is gone."""
        if self._known is None or self._known.manifest is None:
            return Plan(self.name, compact=self.container.layout == "compact")
        indexed = next((revision for revision in self.audit.revisions if revision.has_index), self._known)
        wanted = self._known.manifest.entries(self._entries(indexed))
        files = self._surviving(wanted)
        self.lost = dict.fromkeys(sorted(wanted.keys() - files.keys()))
        for older in self.audit.revisions:
            if unfound := wanted.keys() - files.keys():
                found = {
                    path: entry
                    for path, entry in self._surviving(self._entries(older)).items()
                    if path in unfound
                }
                files |= found
                self.lost |= dict.fromkeys(found, older.name.number)
        return self.audit.plan(self.name, self._known.manifest, files)

    def _add_plain_objects(self, recorded: Plan) -> Plan:
        edits = {
            path: plain_object.blob.read()
            for path, plain_object in self.objects.items()
            if plain_object.blob != recorded.blobs.get(path)
            and not self._is_stale(path, plain_object, recorded)
        }
        absent = worktree.compute_plain_etags(recorded).keys() - self.objects.keys()
        # Where the newest manifests are gone, the container is the only record of what they removed.
        removed = absent - {*META_FILES} if self._container_is_newer() else set()
        plan = recorded.overlay({**edits, **dict.fromkeys(removed)})
        whole = {**recorded.blobs, **self.last_checked.blobs}
        restored = {
            path: blob
            for path, blob in whole.items()
            if path not in removed
            and not self._is_stamped(path, edits)
            and _is_cut(plan.blobs.get(path), blob)
        }
        self.removed = sorted(removed)
        self.put_back = sorted(
            {
                *restored,
                *(
                    absent - removed
                    if self._is_laid_out() or (self.backup and self.container.is_plan)
                    else ()
                ),
            }
        )
        self.lost = {path: older for path, older in self.lost.items() if path not in removed}
        return replace(plan, blobs={**plan.blobs, **restored})

    def _is_stamped(self, path: str, edits: dict[str, bytes]) -> bool:
        return path in edits and self.objects[path].stamp is not None

    def _is_laid_out(self) -> bool:
        return self.container.is_plan and self.tip.complete == self.tip.head is not None

    def _container_is_newer(self) -> bool:
        if not self.container.is_plan or self.container.layout == "compact" or self._known is None:
            return False
        if self.backup:
            return any(
                (plain_object.stamp or 0) > self._known.name.number for plain_object in self.objects.values()
            )
        return self._known is not self.head and self._is_laid_out()

    def _is_stale(self, path: str, found: PlainObject, recorded: Plan) -> bool:
        """Whether the object is only left from an earlier revision."""
        if (
            self._known is None
            or self._known.manifest is None
            or (path in self.lost and path not in recorded)
        ):
            return False
        manifest = self._known.manifest
        if not self._known.has_index and path not in manifest.changes:
            return False
        behind = self.backup is not None or self.tip.complete != self.tip.head
        if found.stamp and found.stamp < manifest.number and (behind or found.stamp in manifest.interrupted):
            return True
        shown = takewhile(
            lambda audited: audited.name.number >= self.tip.laid_out(manifest), self.audit.revisions
        )
        entries = (self._entries(audited).get(path) for audited in shown) if behind else ()
        return any(entry and entry.digest == found.blob.digest for entry in entries)


def _is_cut(now: Blob | None, before: Blob) -> bool:
    return now is None or (now.size < before.size and before.read().startswith(now.read()))
