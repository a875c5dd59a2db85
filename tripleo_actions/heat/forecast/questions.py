"""Asks Heat whether it would replace a resource, one nested stack at a time."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Definitions, Node
from tripleo_actions.heat.forecast.imagined import Imagined
from tripleo_actions.heat.forecast.live import Path
from tripleo_actions.heat.forecast.symbols import is_late, plain
from tripleo_actions.heat.request import Request
from tripleo_actions.plan.secrets import Secrets

_OTHER = "overcloud-pack.other"
# Heat takes an attribute of a resource that does not exist yet for any valid value.
_NOT_KNOWN_YET = {"get_attr": [_OTHER, "value"]}


@dataclass(frozen=True)
class Answer:
    kind: str | None = None
    """unchanged, updated or replaced. None if Heat gave no answer."""
    withheld: frozenset[str] = frozenset()
    """The properties whose values are not known yet. Heat takes them for null."""

    @property
    def exact(self) -> bool:
        return self.kind is not None and not self.withheld


class Questions:
    """Previews an update of one stack to a template of its plain resources alone, with their new values.

    Heat compares those with what it stored, by each resource type's own rules.
    """

    def __init__(self, wanted: Definitions, imagined: Imagined) -> None:
        self._wanted, self._imagined, self._live = wanted, imagined, wanted.live
        self._answers: dict[Path, dict[str, Answer]] = {}

    def answer(self, path: Path) -> Answer:
        if path[:-1] not in self._answers:
            self._answers[path[:-1]] = self._ask(path[:-1], self._live.resources[path].stack)
        return self._answers[path[:-1]].get(path[-1], Answer())

    def _ask(self, parent: Path, stack: str) -> dict[str, Answer]:
        resources: dict[str, Any] = {}
        for resource in self._live.children(parent):
            node = None if resource.nested else self._wanted.at(resource.path)
            if node and self._can_ask(node) and (values := self._values(node)) is not None:
                resources[resource.path[-1]] = {"type": node.type, "properties": values}
        template = {
            "heat_template_version": "2016-10-14",
            "resources": {**resources, _OTHER: {"type": kinds.NONE}},
        }
        try:
            changes = self._live.stacks.preview_of(stack, Request(template, {}, {}), Secrets())
        except StackRejected:
            return {}
        withheld = {
            name: frozenset(key for key, value in each["properties"].items() if value is _NOT_KNOWN_YET)
            for name, each in resources.items()
        }
        return {
            name: Answer(kind, withheld[name])
            for kind, listed in changes.items()
            for name in resources.keys() & {each["resource_name"] for each in listed}
        }

    def _can_ask(self, node: Node) -> bool:
        nests = node.is_file or node.type in kinds.NESTING
        matters = node.type not in kinds.STATELESS or node.type == kinds.VALUE
        return matters and not nests and self._imagined.exists(node) is not False

    def _values(self, node: Node) -> dict[str, Any] | None:
        if isinstance(node.properties, dict):
            return {name: self._value(node, name) for name in node.properties}
        # One function gives all the properties.
        imagined = None if is_late(node.properties) else self._imagined.properties(node.path)
        return {name: value for name, value in imagined.items() if value is not None} if imagined else None

    def _value(self, node: Node, name: str) -> Any:
        with suppress(LookupError):
            return plain(node.get(name))
        imagined = self._imagined.properties(node.path) or {}
        return _NOT_KNOWN_YET if is_late(node.get(name)) or imagined.get(name) is None else imagined[name]
