"""Writes what a salvage found back to Swift. Each step can be repeated, and none destroys an only copy."""

from dataclasses import dataclass, field, replace

from overcloud_pack.caching import cached_property
from overcloud_pack.errors import Problem
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.plan.files import Plan
from tripleo_actions.store import names, notices, worktree
from tripleo_actions.store.container import write_if_room
from tripleo_actions.store.names import LogName
from tripleo_actions.store.recovery import audit
from tripleo_actions.store.recovery.salvage import Salvage
from tripleo_actions.store.revisions.history import History, Tip, note_change
from tripleo_actions.store.revisions.manifest import Origin
from tripleo_actions.store.revisions.revision import Ancestry


@dataclass
class Repair:
    swift: ObjectStore
    found: Salvage
    plan: Plan
    """What the head is to be."""
    outside: bool
    """Whether that plan failed its checks."""
    warnings: list[Problem] = field(default_factory=list)

    @cached_property
    def lost_revisions(self) -> list[LogName]:
        """With the other tries at their numbers, which would pass for them once they are gone."""
        lost = {revision.name for revision in self.found.audit.revisions if not revision.is_whole}
        numbers = {name.number for name in lost}
        tries = {name for name in self.found.listed if name.is_manifest and name.number in numbers}
        return sorted(lost | tries, key=str)

    @cached_property
    def mended(self) -> dict[str, bytes]:
        """The objects of the history that are stored again."""
        if self.found.backup:
            return self.found.backup.make_history_for(self.plan.name)
        names_ = self.found.audit.damaged.keys() - map(str, self.lost_revisions)
        return {name: content for name in sorted(names_) if (content := self.found.audit.mended(name))}

    @cached_property
    def set_aside(self) -> dict[str, bytes]:
        """A copy of all that is overwritten or deleted, unless a revision holds it. Named by content."""
        found, read = self.found, audit.make_reader(self.swift, self.plan.name)
        logged = {*found.audit.damaged, *map(str, self.lost_revisions), *map(str, found.strays)}
        copies = {name: read(name) for name in logged} | {
            f"files/{path}": plain_object.blob.read()
            for path, plain_object in found.objects.items()
            if plain_object.blob != self.plan.blobs.get(path)
            and not self._is_in_whole_revision(plain_object.blob.digest)
        }
        return {
            names.set_aside(name, content): content for name, content in sorted(copies.items()) if content
        }

    @cached_property
    def needs_revision(self) -> bool:
        head = self.found.head
        if head is None or not head.is_whole:
            return True
        recorded = self.found.audit.plan(self.plan.name, head.manifest, self.found.audit.entries(head) or {})
        return not self.plan.is_same_as(recorded) or head.name.number < self.found.number

    def carry_out(self, origin: Origin) -> int:
        """Returns the plan's revision."""
        found, history = self.found, History(self.swift, self.plan.name)
        container = names.name_history_container(self.plan.name)
        history.put_objects(self.set_aside)
        self.swift.delete_many(container, [str(name) for name in found.strays])
        history.put_objects(self.mended)
        head, lineage = self._head(history, origin)
        # Claims go first, or a crash would leave these looking lost again.
        self.swift.delete_many(container, [names.claim_object(name.epoch) for name in self.lost_revisions])
        self.swift.delete_many(container, [str(name) for name in self.lost_revisions])
        self._lay_out(history, head, lineage)
        note_change(self.plan.name, head.number, origin.execution, "repaired")
        return head.number

    def _head(self, history: History, origin: Origin) -> tuple[LogName, str]:
        found = self.found
        lineages = (revision.manifest.lineage for revision in found.audit.revisions if revision.manifest)
        lineage = next(lineages, None) or found.container.first_lineage()
        if found.head and not self.needs_revision:
            return found.head.name, lineage
        whole = next((revision for revision in found.audit.revisions if revision.is_whole), None)
        interrupted = whole.manifest.interrupted if whole and whole.manifest else {}
        number = found.number + 1
        ancestry = Ancestry(number, str(whole.name) if whole else None, lineage, number - 1, interrupted)
        seen = found.tip.including(found.head.name if found.head else None)
        # With no parent it gets a pack of its own, which needs nothing that was damaged.
        made = history.commit(None, self.plan, origin, self.outside, seen, ancestry)
        return made.name, lineage

    def _lay_out(self, history: History, head: LogName, lineage: str) -> None:
        container, etags = (
            self.found.container,
            {path: plain_object.blob.etag for path, plain_object in self.found.objects.items()},
        )
        # Until the mark says otherwise, an absent object is no direct edit.
        history.put_mark(Tip([], None, newer=head))
        container.mark(self.swift, lineage, "compact")
        if write_if_room(lambda: worktree.lay_out(self.swift, self.plan, head.number, etags)):
            container.mark(self.swift, lineage, self.plan.layout)
            history.put_mark(replace(Tip([], head), taken_over=self.found.tip.complete != head))
        else:
            self.warnings.append(notices.warn_of_quota_reached(container, head.number))

    def _is_in_whole_revision(self, digest: str) -> bool:
        return not self.lost_revisions and any(digest in item for item in self.found.audit.needed.values())
