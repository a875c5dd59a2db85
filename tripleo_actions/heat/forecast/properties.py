"""Which of a resource's properties change, as Heat compares them, and what each change does."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Node
from tripleo_actions.heat.forecast.kinds import Effect
from tripleo_actions.heat.forecast.live import Resource
from tripleo_actions.heat.forecast.symbols import (
    OMITTED,
    Pending,
    Unknown,
    as_type,
    compute_digest,
    is_runtime,
    resolve,
    resolve_or_none,
)
from tripleo_actions.heat.stacks.real_resources import RealResources

Schema = Mapping[str, Any]

NOT_KNOWN = Unknown("not known")

_EMPTY = {"string": "", "integer": 0, "number": 0, "boolean": False, "list": [], "map": {}}


@dataclass(frozen=True)
class PropertyChange:
    name: str
    old: Any
    """With its secrets. NOT_KNOWN where Heat does not tell."""
    new: Any
    effect: Effect
    certain: bool
    note: str = ""
    """What the effect is, in words."""


def trace_changes(old: Node | None, new: Node, schema: Schema) -> Iterator[PropertyChange]:
    """From the templates alone, with no request for any value."""
    for name in dict.fromkeys([*list_names(new), *(list_names(old) if old else ())]):
        if not (old and compute_digest(old.get(name)) == compute_digest(new.get(name))):
            effect: Effect = "updated" if _is_updatable(new.type, name, schema) else "replaced"
            yield PropertyChange(name, NOT_KNOWN, NOT_KNOWN, effect, not is_runtime(new.get(name)))


def list_names(node: Node) -> list[str]:
    """If one function gives all the properties, and its result is not known, `properties` stands for them."""
    with suppress(Pending):
        return list(node.properties if isinstance(node.properties, dict) else resolve(node.properties))
    return ["properties"]


def get_as_written(node: Node, name: str) -> Any:
    """A property's traced value under its name or an earlier one, or OMITTED."""
    names, aliases = list_names(node), kinds.look_up(node.type).aliases
    return next((node.get(text) for text in names if aliases.get(text, text) == name), OMITTED)


def get_value(node: Node | None, name: str) -> Any:
    """None if it is not set, or not known yet."""
    with suppress(Pending):
        return resolve_or_none(get_as_written(node, name)) if node else None
    return None


class Comparison:
    """One live resource beside its new definition."""

    def __init__(self, resource: Resource, old: Node | None, new: Node, real: RealResources) -> None:
        self._resource, self._new, self._real = resource, new, real
        self._live, self._type = new.world.live, kinds.look_up(new.type)
        # After a failed update the stack has the new templates, but some of its resources do not.
        self._old = old if self._live.stack.is_complete else None

    def changes(self) -> Iterator[PropertyChange]:
        earlier = list_names(self._old) if self._old else self._live.stored_properties(self._resource) or ()
        for name in dict.fromkeys(
            self._type.aliases.get(name, name) for name in (*list_names(self._new), *earlier)
        ):
            traced = get_as_written(self._new, name)
            if self._old and compute_digest(get_as_written(self._old, name)) == compute_digest(traced):
                continue
            schema = self._live.stacks.schema(self._new.type).get(name) or {}
            old = self.old_value(name)
            try:
                new = resolve(traced)
            except Pending as pending:
                yield self._judge(name, old, NOT_KNOWN, pending.differs)
                continue
            if old is NOT_KNOWN:
                yield self._judge(
                    name, old, new, bool(self._old and not is_runtime(get_as_written(self._old, name)))
                )
            elif not self._is_same(name, normalise(old, schema), normalise(new, schema), schema):
                yield self._judge(name, old, new, certain=True)

    def old_value(self, name: str) -> Any:
        with suppress(Pending):
            if self._old:
                return resolve(get_as_written(self._old, name))
        stored = self._live.stored_properties(self._resource)
        if stored is None or name == "properties":
            return NOT_KNOWN
        return next(
            (value for key, value in stored.items() if self._type.aliases.get(key, key) == name), OMITTED
        )

    def _is_same(self, name: str, old: Any, new: Any, schema: Schema) -> bool:
        inner = schema.get("schema") or {}
        if old == new or name not in self._type.by_name_or_id:
            return bool(old == new)
        if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
            return all(self._is_same(name, old[key], new[key], inner.get(key) or {}) for key in old)
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            return all(
                self._is_same(name, *pair, inner.get("*") or {}) for pair in zip(old, new, strict=True)
            )
        constraint = find_custom_constraint(schema)
        return self._real.is_named(constraint, old, new) or self._real.is_named(constraint, new, old)

    def _judge(self, name: str, old: Any, new: Any, certain: bool) -> PropertyChange:
        effect, note, is_sure = self._effect(name, old, new)
        return PropertyChange(name, old, new, effect, certain and is_sure, note)

    def _effect(self, name: str, old: Any, new: Any) -> tuple[Effect, str, bool]:
        rules = self._type
        if not _is_updatable(self._new.type, name, self._live.stacks.schema(self._new.type)):
            return "replaced", "", True
        if policy := rules.policies.get(name):
            chosen = get_value(self._new, policy.by) or policy.default
            if effect := policy.effects.get(
                as_type(chosen, "boolean" if policy.default is False else "string")
            ):
                return effect, "", True
        # Turning such a switch off, or dropping a backup's id, does nothing.
        if name in rules.erases and (new not in (False, None, OMITTED) or name in rules.policies):
            return "erased", rules.erases[name], True
        if erased := rules.may_erase.get(name):
            return "erased", erased, False
        if (erased := rules.erases_if_less.get(name)) and (less := _is_less(old, new)) is not False:
            return "erased", erased, bool(less)
        return (
            ("interrupted", rules.interrupts[name], True)
            if name in rules.interrupts
            else ("updated", "", True)
        )


def normalise(value: Any, schema: Schema) -> Any:
    """The value as Heat compares it: of the schema's type, and with its defaults filled in."""
    kind, inner = schema.get("type"), schema.get("schema")
    if value is None or value is OMITTED:
        value = schema.get("default", None if value is OMITTED else _EMPTY.get(str(kind)))
    if inner and isinstance(value, list):
        return [normalise(item, inner.get("*") or {}) for item in value]
    if inner and isinstance(value, dict):
        return {key: normalise(value.get(key, OMITTED), inner.get(key) or {}) for key in {*inner, *value}}
    return as_type(value, "number" if kind == "integer" else kind)


def find_custom_constraint(schema: Schema) -> str | None:
    """The name of the check that asks a service, such as `glance.image`."""
    return next(
        (
            constraint["custom_constraint"]
            for constraint in schema.get("constraints") or ()
            if "custom_constraint" in constraint
        ),
        None,
    )


def _is_updatable(kind: str, name: str, schema: Schema) -> bool:
    """This cloud's Heat knows best, but it does not describe deprecated properties."""
    if name in schema:
        return bool(schema[name].get("update_allowed"))
    return name in kinds.look_up(kind).updatable or kind == kinds.NONE


def _is_less(old: Any, new: Any) -> bool | None:
    """None if it may be. Heat also drops what was added by hand, so any change of a list may be."""
    with suppress(TypeError, ValueError, LookupError):
        if isinstance(new, list):
            return bool({entry["name"] for entry in old} - {entry["name"] for entry in new}) or None
        return int(1 if new is OMITTED else new) < int(1 if old is OMITTED else old)
    return None
