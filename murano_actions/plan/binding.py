"""Murano's `bind`: puts parameters in place of the strings that start with `$`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from murano_actions.errors import InvalidExecutionPlan
from murano_actions.plan.checks import MAX_PLAN_BYTES, Fault, Location, make_size_error
from overcloud_pack.errors import suggest_name
from overcloud_pack.yaml_io import Document

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def bind(template: Document, parameters: Mapping[str, Any]) -> Any:
    """Return a bound copy of the template."""
    binder = Binder(parameters)
    bound = binder.bind(template.data)
    if binder.faults:
        problems = [template.problem(*fault) for fault in binder.faults]
        raise InvalidExecutionPlan("The template cannot be bound", problems)
    return bound


class Binder:
    """Leaves what it cannot bind as it is, and notes why in `faults`."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.faults: list[Fault] = []
        self.missing: dict[Location, str] = {}
        self._parameters = parameters
        self._added_bytes = 0

    def bind(self, value: Any, at: Location = ()) -> Any:
        if isinstance(value, str) and value.startswith("$"):
            return self._substitute(value, at)
        if isinstance(value, Mapping):
            return {self._key(key, at): self.bind(item, (*at, str(key))) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.bind(item, (*at, index)) for index, item in enumerate(value)]
        return value

    def _key(self, key: Any, parent: Location) -> Any:
        at = (*parent, str(key))
        bound = self.bind(key, at)
        if isinstance(bound, list | dict):
            self.faults.append((at, "a list or a mapping cannot be a key"))
            return key
        return bound

    def _substitute(self, text: str, at: Location) -> Any:
        name = text[1:]
        if _PLACEHOLDER.search(name):
            return _PLACEHOLDER.sub(lambda match: str(self._value(match[1])), name)
        if name not in self._parameters:
            self.missing[at] = name
            self.faults.append((at, f"missing parameter {name[:80]!r}{suggest_name(name, self._parameters)}"))
            return text
        value = self._value(name)
        return text if value is None else value

    def _value(self, name: str) -> Any:
        # Through JSON, so that the plan shares nothing with the parameters and its growth is known.
        text = json.dumps(self._parameters.get(name))
        self._added_bytes += len(text)
        if self._added_bytes > MAX_PLAN_BYTES:
            raise make_size_error()
        return json.loads(text)
