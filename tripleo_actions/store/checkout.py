"""A plan as it stands now, and the steps that move it to its next revision."""

from dataclasses import replace

from overcloud_pack.errors import Problem
from overcloud_pack.swift import Swift
from tripleo_actions.plan.files import Plan
from tripleo_actions.store import names, worktree
from tripleo_actions.store.history import History
from tripleo_actions.store.manifest import Origin
from tripleo_actions.store.revision import Revision


class Checkout:
    """The head revision with direct edits on top. Only the lock's holder may call what writes."""

    def __init__(self, swift: Swift, name: str, marked: bool = True) -> None:
        self._swift = swift
        self._marked = marked
        self.history = History(swift, name)
        self.tip = self.history.tip()
        self.head = self.history.open(self.tip.head) if self.tip.head else None
        self._epoch, self._complete = self.tip.epoch, self.tip.complete
        recorded = self.head.plan if self.head else Plan(name)
        laid_out = recorded
        if self._complete != self.tip.head:
            laid_out = self.history.open(self._complete).plan if self._complete else Plan(name)
        self._container = worktree.survey(swift, recorded, laid_out)
        self.plan = recorded.overlaid(self._container.edits) if self._container.edits else recorded

    @property
    def direct_edits(self) -> list[str]:
        """The paths that were changed in Swift and are in no revision yet."""
        return sorted(self._container.edits)

    @property
    def number(self) -> int:
        """Direct edits count as the revision that the next change will record for them."""
        return (self.head.number if self.head else 0) + bool(self._container.edits)

    @property
    def warnings(self) -> list[Problem]:
        message = "no file can have this name, so the object is not part of the plan"
        return [Problem(message, name) for name in self._container.ignored]

    def at(self, number: int | None) -> Plan:
        if number in (None, self.number):
            return self.plan
        return self.history.find(self.tip.head, number or 0).plan

    def back_to_checked(self) -> list[Revision]:
        """The head and its parents, as far as the newest revision that a workflow made."""
        found = [self.head] if self.head else []
        while found and found[-1].manifest.outside and (parent := self.history.parent(found[-1])):
            found.append(parent)
        return found

    def last_checked(self) -> Plan | None:
        return next((each.plan for each in self.back_to_checked() if not each.manifest.outside), None)

    def settle(self, origin: Origin) -> None:
        """Record direct edits, and finish what a crash or a late writer left undone."""
        if edits := self.direct_edits:
            named = ", ".join(edits[:3]) + (f" and {len(edits) - 3} more" if len(edits) > 3 else "")
            found = replace(origin, user="unknown", task="direct", reason=f"Direct edit in Swift: {named}")
            self._commit(self.plan, found, outside=True)
        elif self.head:
            if not worktree.is_current(self.plan, self._container.etags):
                # What looks left over may be the work of a writer that took over the lock.
                self.history.require_newest(self.head)
                self._lay_out(self.head)
            self._mark_complete(self.head)

    def save(self, plan: Plan, origin: Origin) -> None:
        """Make `plan` the next revision, unless it is the plan as it stands."""
        if self.number and plan.same_as(self.plan):
            # Direct edits that needed nothing more are recorded with what their rendering found.
            self.plan = plan
            self.settle(origin)
        else:
            self.settle(origin)
            self._commit(plan, origin)

    def revive(self, origin: Origin) -> None:
        """Bring a plan into being from a history alone."""
        self._commit(self.plan, origin, outside=bool(self.head and self.head.manifest.outside))

    def _commit(self, plan: Plan, origin: Origin, outside: bool = False) -> None:
        self.head = self.history.commit(self.head, self._epoch, plan, origin, outside)
        self.plan, self._epoch = plan, self.head.name.epoch
        self._container.edits = {}
        if not self._marked:
            # From here on the plan exists, whole, whatever becomes of its plain objects.
            self._swift.put_container(plan.name, {names.PLAN_MARKER: "plan"})
            self._marked = True
        self._lay_out(self.head)
        self._mark_complete(self.head)

    def _lay_out(self, head: Revision) -> None:
        self._container.etags = worktree.lay_out(self._swift, self.plan, head.number, self._container.etags)

    def _mark_complete(self, head: Revision) -> None:
        if self._complete != head.name:
            self.history.mark_complete(head)
            self._complete = head.name
