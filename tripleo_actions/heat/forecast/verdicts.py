"""Whether a resource that stays in the stack would be left alone, updated or replaced."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Definitions, Node
from tripleo_actions.heat.forecast.live import Path, Resource
from tripleo_actions.heat.forecast.questions import Answer, Questions
from tripleo_actions.heat.forecast.symbols import digest, is_late, is_runtime
from tripleo_actions.heat.request import Request

# Stands for the properties of a resource that gets them all from one function.
_ALL = "properties"


@dataclass(frozen=True)
class Verdict:
    kind: str
    """unchanged, updated or replaced."""
    certain: bool = True
    """False where Heat learns the truth only during the update."""
    cause: str = ""


UNCHANGED = Verdict("unchanged")


class Verdicts:
    def __init__(
        self,
        old: Definitions,
        request: Request,
        chain_types: Callable[[Node], Any],
        questions: Questions,
        updatable: Callable[[str], set[str]],
    ) -> None:
        self._old, self._live, self._questions, self._updatable = old, old.live, questions, updatable
        self._new = Definitions(request, old.live, self._renewal, chain_types)
        self._verdicts: dict[Path, Verdict] = {}

    def of(self, path: Path) -> Verdict:
        if path not in self._verdicts:
            try:
                self._verdicts[path] = self._judge(self._live.resources[path])
            except RecursionError:
                return Verdict("replaced", False, "it depends on too long a chain of resources to tell")
        return self._verdicts[path]

    def holds_state(self, resource: Resource) -> bool:
        old = self._old.at(resource.path)
        return not resource.nested and (old.type if old else resource.type) not in kinds.STATELESS | {
            *kinds.NESTING
        }

    def _renewal(self, path: Path) -> str | None:
        verdict = self.of(path) if path in self._live.resources else Verdict("replaced")
        return ("certainly" if verdict.certain else "possibly") if verdict.kind == "replaced" else None

    def _judge(self, resource: Resource) -> Verdict:
        old, new = self._old.at(resource.path), self._new.at(resource.path)
        if new is None:
            return (
                UNCHANGED
                if resource.nested
                else Verdict("replaced", False, "its definition is not known yet")
            )
        if resource.nested:
            return self._judge_nested(resource, old, new)
        if not resource.was_created:
            return Verdict("replaced", cause="it was never created")
        if new.is_file or new.type in kinds.NESTING or (old and old.type != new.type):
            return Verdict("replaced", cause="its type changes")
        return UNCHANGED if new.type == kinds.NONE and old else self._judge_plain(resource, old, new)

    def _judge_nested(self, resource: Resource, old: Node | None, new: Node) -> Verdict:
        # One provider template takes another's place in the same nested stack.
        if old and old.type != new.type and not (old.is_file and new.is_file):
            return Verdict("replaced", cause="its type changes")
        inside_failed = any(each.status == "CHECK_FAILED" for each in self._live.children(resource.path))
        if resource.status == "CHECK_FAILED" and not inside_failed:
            return Verdict("replaced", cause="it is marked unhealthy")
        return UNCHANGED

    def _judge_plain(self, resource: Resource, old: Node | None, new: Node) -> Verdict:
        stateful = self.holds_state(resource)
        # After a failed update the stack has the new templates, but some resources do not.
        trusted = old is not None and (self._live.stack.settled or not stateful)
        names = {name for node in (old, new) if node for name in _names(node)}
        changed = {name for name in names if not (old and trusted and _same(old.get(name), new.get(name)))}
        blind = stateful and is_late(new.properties)
        if old and trusted and not changed and not resource.failed:
            return Verdict("unchanged" if _same(old.rest, new.rest) else "updated", not blind)
        hidden = old is not None and is_runtime(old.properties) and not is_late(old.properties)
        answer = self._questions.answer(resource.path) if stateful or hidden else Answer()
        fixed = changed - self._updatable(new.type)
        suspects = fixed | changed & kinds.REPLACED_BY_POLICY.get(new.type, set())
        if answer.kind in ("unchanged", "updated") and not suspects & answer.withheld:
            return Verdict(answer.kind, not blind)
        if resource.failed:
            return Verdict("replaced", answer.exact or not stateful, f"it is {resource.status}")
        if trusted and not suspects and not answer.exact:
            return Verdict("updated", False)
        known = fixed - {_ALL} if trusted else ()
        surely = [name for name in known if old and not is_runtime([old.get(name), new.get(name)])]
        cause = f"{', '.join(sorted(surely or suspects or changed))} changes" if trusted else ""
        return Verdict("replaced", bool(surely or (answer.exact and suspects)), cause)


def _names(node: Node) -> list[str]:
    return list(node.properties) if isinstance(node.properties, dict) else [_ALL]


def _same(old: Any, new: Any) -> bool:
    return digest(old) == digest(new)
