"""What an update does to a resource that stays in the stack."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tripleo_actions.heat.forecast import addresses, kinds
from tripleo_actions.heat.forecast.definitions import Definitions, Node
from tripleo_actions.heat.forecast.kinds import Effect
from tripleo_actions.heat.forecast.live import Path, Resource
from tripleo_actions.heat.forecast.properties import Comparison, PropertyChange, get_value, trace_changes
from tripleo_actions.heat.forecast.symbols import compute_digest, is_late, is_runtime
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.real_resources import RealResources

_BROKEN = ("error", "deleted", "deleting", "soft_deleted")
# The worst first. Heat can be told to refuse a replacement, but not to spare what an update erases.
_SEVERITY = [
    *(("replaced", True), ("erased", True), ("erased", False), ("replaced", False)),
    *(("interrupted", True), ("interrupted", False), ("updated", True), ("updated", False)),
]


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    certain: bool = True
    """False where Heat learns the truth only during the update."""
    cause: str = ""
    properties: tuple[PropertyChange, ...] = ()

    @property
    def renewal(self) -> str | None:
        """Whether the resource gets a new id: None, "certainly" or "possibly"."""
        if self.effect in ("added", "replaced"):
            return "certainly" if self.certain else "possibly"
        return "possibly" if any(change.effect == "replaced" for change in self.properties) else None


UNCHANGED = Verdict("unchanged")


class Verdicts:
    """With `quick`, Heat's own wiring is judged from the templates alone, since there may be thousands."""

    def __init__(
        self,
        old: Definitions,
        request: Request,
        real: RealResources,
        to_replace: Collection[Path],
        quick: bool = False,
    ) -> None:
        self._old, self._live, self._real, self._to_replace, self._quick = (
            old,
            old.live,
            real,
            to_replace,
            quick,
        )
        self.new = Definitions(
            request, old.live, lambda path: self.of(path).renewal, self._changes, is_live=False
        )
        self._verdicts: dict[Path, Verdict] = {}

    def of(self, path: Path) -> Verdict:
        if path not in self._verdicts:
            try:
                self._verdicts[path] = self._judge(path)
            except RecursionError:
                return Verdict("replaced", False, "it depends on too long a chain of resources to tell")
        return self._verdicts[path]

    def type_of(self, resource: Resource) -> str:
        """The built-in type or the file, which a registry may have given another name."""
        old = self._old.at(resource.path)
        return old.type if old else resource.type

    def look_up(self, resource: Resource) -> Mapping[str, Any] | None:
        """What its service says of it: None if it is gone, and empty if that is not known."""
        collection = kinds.look_up(self.type_of(resource)).real
        return (
            self._real.find(collection, resource.physical_id) if collection and resource.physical_id else {}
        )

    def _changes(self, path: Path) -> list[str]:
        return [change.name for change in self.of(path).properties]

    def _judge(self, path: Path) -> Verdict:
        resource, old, new = self._live.resources.get(path), self._old.at(path), self.new.at(path)
        if resource is None or not (resource.was_created or resource.physical_id):
            return Verdict("added")
        if len(path) > 1 and self.of(path[:-1]).effect == "replaced":
            return self.of(path[:-1])
        if path in self._to_replace:
            return Verdict("replaced", cause="you asked for it")
        if new is None:
            return (
                UNCHANGED
                if resource.nested
                else Verdict("replaced", False, "its definition is not known yet")
            )
        if resource.nested:
            return self._judge_nested(resource, old, new)
        if new.is_file or new.type in kinds.NESTING or (old and old.type != new.type):
            return Verdict("replaced", cause="its type changes")
        if "external_id" in new.written or (new.type == kinds.NONE and old):
            return UNCHANGED
        verdict = self._judge_properties(resource, old, new)
        cause = self._explain_replacement(resource, new)
        return replace(verdict, effect="replaced", certain=True, cause=cause) if cause else verdict

    def _judge_nested(self, resource: Resource, old: Node | None, new: Node) -> Verdict:
        # One provider template takes another's place in the same nested stack.
        if old and old.type != new.type and not (old.is_file and new.is_file):
            return Verdict("replaced", cause="its type changes")
        inside_failed = any(child.status == "CHECK_FAILED" for child in self._live.children(resource.path))
        if resource.status == "CHECK_FAILED" and not inside_failed:
            return Verdict("replaced", cause=f"it is marked unhealthy: {resource.reason}")
        return self._judge_properties(resource, old, new) if new.type == kinds.REMOTE_STACK else UNCHANGED

    def _explain_replacement(self, resource: Resource, new: Node) -> str:
        rules, real = kinds.look_up(new.type), self.look_up(resource)
        if real is None or resource.status == "DELETE_COMPLETE":
            return "it no longer exists"
        if resource.status == "CHECK_FAILED":
            return f"it is marked unhealthy: {resource.reason}"
        if resource.failed and (not rules.survives_failure or str(real.get("status")).lower() in _BROKEN):
            return f"it is {resource.status}: {resource.reason}"
        always = (
            f"its {name} is {value}"
            for name, value in rules.always_replaced_by.items()
            if get_value(new, name) == value
        )
        return next(always, "")

    def _judge_properties(self, resource: Resource, old: Node | None, new: Node) -> Verdict:
        # The templates do not tell a value that Heat hides.
        is_hidden = old is not None and is_runtime(old.properties) and not is_late(old.properties)
        if self._quick and kinds.is_wiring(new.type) and not is_hidden:
            changes = list(trace_changes(old, new, self._live.stacks.schema(new.type)))
        else:
            changes = [
                self._add_addresses(resource, change)
                for change in Comparison(resource, old, new, self._real).changes()
            ]
        if not changes:
            same = not resource.failed and (
                old is None or compute_digest(old.rest) == compute_digest(new.rest)
            )
            return UNCHANGED if same else Verdict("updated")
        worst = min(changes, key=lambda change: _SEVERITY.index((change.effect, change.certain)))
        causes = sorted(
            change.name
            for change in changes
            if (change.effect, change.certain) == (worst.effect, worst.certain)
        )
        cause = f"{', '.join(causes)} change{'s' if len(causes) == 1 else ''}"
        return Verdict(worst.effect, worst.certain, cause, tuple(changes))

    def _add_addresses(self, resource: Resource, change: PropertyChange) -> PropertyChange:
        if (self.type_of(resource), change.name) == (kinds.PORT, "fixed_ips"):
            lost = addresses.find_given_up_by_port(
                self.look_up(resource) or {}, change.old, change.new, self._real
            )
            if lost:
                return replace(change, effect="erased", note=f"its address {', '.join(lost)}")
        return change
