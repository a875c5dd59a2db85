"""A plan as it stands now, and the steps that move it to its next revision."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, timezone

from overcloud_pack.errors import Busy, NotFound, PackError, Problem
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import DamagedHistory
from tripleo_actions.plan.files import META_FILES, Blob, Plan
from tripleo_actions.plan.intake import carry_over_policy
from tripleo_actions.store import names, notices, worktree
from tripleo_actions.store.container import Container, write_if_room
from tripleo_actions.store.recovery.backups import Backups
from tripleo_actions.store.revisions.history import History, Tip, note_change
from tripleo_actions.store.revisions.manifest import FIRST_LINEAGE, Origin, make_damage_error
from tripleo_actions.store.revisions.revision import Ancestry, Revision

# A stalled writer can go on for as long as its token lasts.
_LATE_WRITES_END = timedelta(days=1)


class Checkout:
    """The head revision with direct edits on top. Only the lock's holder may call what writes."""

    plan: Plan

    def __init__(
        self, swift: ObjectStore, name: str, marked: bool = True, container: Container | None = None
    ) -> None:
        self._swift = swift
        self._container = container or Container(name, swift.container_headers(name))
        self._quota_reached = False
        self.history = History(swift, name)
        # A large plan's listing takes longer than all the rest.
        with swift.listing_ahead(name):
            self._open(self.history.tip())
        # What looks like a direct edit may be a revision that the listing lacks.
        if self.direct_edits and (newer := self.history.find_newer_than(self.tip)):
            self._open(self.tip.including(newer))
        self.lineage = self.head.manifest.lineage if self.head else self._container.first_lineage()
        exists = marked and self._container.is_marked
        self._lost_history = (
            exists and self.head is None and (self._tree.found.stamped or bool(self._container.lineage))
        )
        self._follows = self.head.manifest.follows if self.head else None
        if self._lost_history:
            self._follows = self._container.lineage or FIRST_LINEAGE
        self._lost_container = not exists and self.tip.complete is not None
        if exists:
            self._require_whole()

    @property
    def direct_edits(self) -> list[str]:
        """The paths that were changed in Swift and are in no revision yet."""
        return sorted(self._tree.found.edits)

    @property
    def number(self) -> int:
        """Direct edits count as the revision that the next change will record for them."""
        return (self.head.number if self.head else 0) + bool(self._tree.found.edits)

    def revision_id(self, number: int | None = None) -> str:
        """Names a revision by its lineage and content as well, since a number can come again."""
        state = json.dumps([self.lineage, self.at(number).digests()], sort_keys=True).encode()
        return f"{number or self.number}-{hashlib.sha256(state).hexdigest()[:12]}"

    @property
    def warnings(self) -> list[Problem]:
        found, name = self._tree.found, self.plan.name
        return [
            *map(notices.warn_of_ignored_object, found.ignored),
            *(notices.warn_of_late_write(path, number) for path, number in sorted(found.late.items())),
            *([notices.warn_of_lost_history(name)] if self._lost_history else []),
            *([notices.warn_of_surviving_history(name)] if self._lost_container else []),
            *([notices.warn_of_quota_reached(self._container, self.number)] if self._quota_reached else []),
        ]

    def at(self, number: int | None) -> Plan:
        """A direct edit that drops the plan's rules is still read under them."""
        if number in (None, self.number):
            plan, edited, revision = self.plan, bool(self.direct_edits), self.head
        else:
            revision = self.history.find(self.head.name if self.head else None, number or 0)
            plan, edited = revision.plan, False
        if revision and (edited or revision.manifest.outside):
            with suppress(PackError):
                return carry_over_policy.carry_over_rules(plan, self._back_to_checked(revision)[-1].plan)
        return plan

    def back_to_checked(self) -> list[Revision]:
        """The head and its parents, as far as the newest revision that a workflow made."""
        return self._back_to_checked(self.head) if self.head else []

    def _back_to_checked(self, start: Revision) -> list[Revision]:
        found = [start]
        while found[-1].manifest.outside and (parent := self.history.parent(found[-1])):
            found.append(parent)
        return found

    def last_checked(self) -> Plan | None:
        """The newest revision that a workflow made. Where the history was lost, a backup stands in."""
        made = next(
            (revision.plan for revision in self.back_to_checked() if not revision.manifest.outside), None
        )
        return made or Backups(self._swift).read_newest_files(self.plan.name, self._follows)

    @property
    def laid_out(self) -> int:
        """The last revision whose plain objects were all written, or 0. Objects may be from any later one."""
        return self._seen.laid_out(self.head.manifest) if self.head else 0

    @property
    def is_settled(self) -> bool:
        """Whether the plain objects are those of the head, and no writer left anything undone."""
        return (
            self.head is not None
            and not self.direct_edits
            and self._seen.complete == self.head.name
            and self._container.is_marked
            and worktree.is_current(self.plan, self._tree.found.etags)
        )

    def flush(self, origin: Origin) -> None:
        """Record direct edits, and finish what a crash or a late writer left undone."""
        self._confirm(self.plan, origin)
        if self.direct_edits:
            self._record_edits(origin)
        elif self.head and not self._quota_reached and not self.is_settled:
            # What looks left over may be the work of a writer that took over the lock.
            self.history.require_unchanged(self._seen)
            self._finish(self.head, taken_over=True)
            note_change(self.plan.name, self.number, origin.execution, "its plain objects are written again")

    def save(self, plan: Plan, origin: Origin) -> None:
        """Make `plan` the next revision, unless it is the plan as it stands."""
        if self.number and plan.is_same_as(self.plan):
            # Direct edits that needed nothing more are recorded with what their rendering found.
            self.plan = plan
            self.flush(origin)
            if self.head:
                # Against an old head, a real change can look like none.
                self.history.require_newest(self.head)
        else:
            self._confirm(plan, origin)
            self.flush(origin)
            self._commit(plan, origin)

    def revive(self, origin: Origin) -> None:
        """Bring a plan into being from a history alone. It is another plan than the one that wrote that."""
        self.lineage = names.make_id()
        self._commit(self.plan, origin, outside=bool(self.head and self.head.manifest.outside))

    def _open(self, tip: Tip) -> None:
        self.tip = self._seen = tip
        self.head = self.history.open(tip.head) if tip.head else None
        recorded = self.head.plan if self.head else Plan(self._container.name)
        self._tree = worktree.Worktree(self._swift, recorded, self._maybe_shown(), self._is_late)
        self.plan = recorded.overlay(self._tree.found.edits) if self._tree.found.edits else recorded

    def _maybe_shown(self) -> list[Plan]:
        """The earlier states that the container may still be in, after a crash or at a quota."""
        if self.head is None or (self._seen.complete == self.head.name and self._container.is_marked):
            return []
        # Without the mark nothing says that an absent object was ever written.
        was_laid_out = bool(self._seen.complete) and self._container.is_marked
        states = [] if was_laid_out else [Plan(self._container.name)]
        revision = self.head
        while revision.number > self.laid_out and revision.manifest.parent:
            if parent := self.history.parent(revision):
                states.append((revision := parent).plan)
            elif was_laid_out:
                # Its objects would pass for direct edits, and so undo the revisions after it.
                history = names.name_history_container(self._container.name)
                raise make_damage_error(f"{history}/{revision.manifest.parent}", "is missing")
            else:
                break
        return states

    def _require_whole(self) -> None:
        name = self._container.name
        layout = self._container.layout or ("plain" if self.plan.keys() - META_FILES else "compact")
        if self._lost_history and layout == "compact":
            raise make_damage_error(
                f"The history of plan {name}, which alone holds a compact plan's files,", "is gone"
            )
        # Without the mark, a lost manifest looks like one that was never written.
        if (
            self.head
            and not self.tip.complete
            and not self.tip.newer
            and self.tip.epoch > self.head.name.epoch
        ):
            raise make_damage_error(
                f"{names.name_history_container(name)}/{names.COMPLETE}", "is missing or damaged"
            )

    def _interrupted(self) -> dict[int, datetime]:
        """Revisions whose writers may still be at work, because another had to finish for them."""
        if self.head is None:
            return {}
        now = datetime.now(timezone.utc).replace(microsecond=0)
        found = {number: until for number, until in self.head.manifest.interrupted.items() if until > now}
        if self._seen.taken_over or self._seen.complete != self.head.name:
            found[self.head.number] = now + _LATE_WRITES_END
        return found

    def _is_late(self, number: int, path: str, blob: Blob) -> bool:
        if self.head and number in self._interrupted():
            with suppress(NotFound, DamagedHistory):
                return self.history.find(self.head.name, number).plan.digest(path) == blob.digest
        return False

    def _confirm(self, plan: Plan, origin: Origin) -> None:
        """Make sure that laying out `plan` overwrites no direct edit that the listing hid."""
        if self._container.headers is None:
            return
        known = self._tree.found.edits.copy()
        self._tree.confirm_before_writing(plan)
        if hidden := {path: edit for path, edit in self._tree.found.edits.items() if path not in known}:
            self.plan = self.plan.overlay(hidden)
            self._record_edits(origin)
            raise Busy(f"{min(hidden)} was edited in Swift while plan {plan.name} was being changed.")

    def _record_edits(self, origin: Origin) -> None:
        edits = self.direct_edits
        named = ", ".join(edits[:3]) + (f" and {len(edits) - 3} more" if len(edits) > 3 else "")
        found = Origin("unknown", origin.execution, "direct", f"Direct edit in Swift: {named}")
        self._commit(self.plan, found, outside=True)

    def _commit(self, plan: Plan, origin: Origin, outside: bool = False) -> None:
        ancestry = replace(
            Ancestry.after(self.head),
            lineage=self.lineage,
            follows=self._follows,
            laid_out=self.laid_out,
            interrupted=self._interrupted(),
        )
        self.head = self.history.commit(self.head, plan, origin, outside, self._seen, ancestry)
        self.plan, self._seen = plan, self._seen.including(self.head.name)
        self._tree.found.edits = {}
        self._finish(self.head, taken_over=False)

    def _finish(self, head: Revision, taken_over: bool) -> None:
        """Write the plain objects of a stored revision. Once the container is marked, the plan exists."""
        lacks_files = self.plan.compact or self._container.layout == "compact"
        self._container.mark(self._swift, self.lineage, "compact" if lacks_files else "plain")
        removed = self._tree.found.etags.keys() - worktree.compute_plain_etags(self.plan).keys()
        if write_if_room(lambda: self._tree.lay_out(self.plan, head.number)):
            self._seen = replace(self._seen, complete=head.name, taken_over=taken_over, newer=None)
            self._container.mark(self._swift, self.lineage, self.plan.layout)
        else:
            self._quota_reached, self._seen = True, replace(self._seen, newer=head.name)
        if removed and (newer := self.history.find_newer_than(self._seen)):
            self._put_back(removed, self.history.open(newer))
        if not write_if_room(lambda: self.history.put_mark(self._seen)):
            self._quota_reached, self._seen = True, replace(self._seen, complete=self.history.mark().complete)

    def _put_back(self, removed: set[str], newer: Revision) -> None:
        """This writer lost its lock, and may just have deleted what a later revision had written again."""
        wanted = worktree.compute_plain_etags(newer.plan)
        gone = {path for path in removed & wanted.keys() if self._swift.get(newer.plan_name, path) is None}
        present = {path: etag for path, etag in wanted.items() if path not in gone}
        worktree.lay_out(self._swift, newer.plan, newer.number, present)
