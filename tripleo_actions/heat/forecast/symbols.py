"""Values in a template, as far as they can be known without running it.

A traced value is plain data, in which `Unknown` stands for what is not. Equal traces mean equal values.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Unknown:
    digest: str
    """Of all that it is made from."""
    late: bool = False
    """It comes from another resource, so Heat's previews see nothing in its place."""
    runtime: bool = False
    """It may stay the same although its digest changes, as an attribute of an updated resource may."""
    value: Any = None
    """The traced value, where the other resource only passes one on."""
    compute: Callable[[], Any] | None = field(default=None, compare=False)
    """Gives the value, with Heat's help. Raises Pending if only the update will."""


class Pending(LookupError):
    """A value that Heat learns only during the update."""

    def __init__(self, differs: bool = False) -> None:
        self.differs = differs
        """Whether it is sure to be a new one, as the id of a replaced resource is."""


OMITTED = object()
"""What an `if` without an alternative gives. Heat leaves its key or item out."""


def make_unknown_from(
    *parts: Any, late: bool = False, runtime: bool = False, compute: Callable[[], Any] | None = None
) -> Unknown:
    inner = list(_list_unknowns(parts))
    return Unknown(
        compute_digest(parts),
        late or any(unknown.late for unknown in inner),
        runtime or any(unknown.runtime for unknown in inner),
        compute=compute,
    )


def pass_on(value: Any) -> Unknown:
    """The value as an attribute gives it."""
    if isinstance(value, Unknown):
        return replace(value, late=True)
    return Unknown(compute_digest(value), True, is_runtime(value), value, lambda: None)


def resolve(value: Any) -> Any:
    """The value itself, which may take requests to Heat. Raises Pending if any part of it is."""
    if isinstance(value, Unknown):
        if value.value is not None:
            return resolve(value.value)
        if value.compute is None:
            raise Pending
        return value.compute()
    if not isinstance(value, dict | list):
        return value
    parts, pending = {}, []
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        try:
            parts[key] = resolve(part)
        except Pending as error:
            pending.append(error.differs)
    if pending:
        raise Pending(any(pending))
    parts = {key: part for key, part in parts.items() if part is not OMITTED}
    return parts if isinstance(value, dict) else list(parts.values())


def resolve_or_none(value: Any) -> Any:
    """For a property, to which being left out is the same as null."""
    return None if (found := resolve(value)) is OMITTED else found


def resolve_for_part(value: Any) -> Any:
    """For a caller that takes only a part of the value: that part may stay although the whole differs."""
    try:
        return resolve(value)
    except Pending:
        raise Pending from None


def compute_digest(value: Any) -> str:
    if isinstance(value, Unknown):
        return value.digest
    text = json.dumps(value, sort_keys=True, default=lambda item: {"": getattr(item, "digest", str(item))})
    return hashlib.sha256(text.encode()).hexdigest()


def is_late(value: Any) -> bool:
    return any(unknown.late for unknown in _list_unknowns(value))


def is_runtime(value: Any) -> bool:
    return any(unknown.runtime for unknown in _list_unknowns(value))


def make_plain(value: Any) -> Any:
    """The value itself. Raises LookupError if any part of it is not known."""
    if isinstance(value, Unknown):
        if value.value is None:
            raise LookupError
        return make_plain(value.value)
    if isinstance(value, dict):
        return {key: make_plain(item) for key, item in value.items()}
    return [make_plain(item) for item in value] if isinstance(value, list) else value


def select_path(value: Any, keys: Sequence[Any]) -> Any:
    """The part of a value that `get_param` or `get_attr` names."""
    if not keys:
        return value
    if isinstance(value, Unknown) and value.value is not None:
        return pass_on(select_path(value.value, keys))
    if isinstance(keys[0], str | int):
        if isinstance(value, dict):
            return (
                select_path(value[keys[0]], keys[1:])
                if keys[0] in value
                else make_unknown_from("absent", keys)
            )
        with suppress(ValueError, IndexError):
            if isinstance(value, list):
                return select_path(value[int(keys[0])], keys[1:])
    return make_unknown_from(
        value, keys, runtime=True, compute=lambda: pick(*resolve_for_part([value, [*keys]]))
    )


def pick(value: Any, keys: Sequence[Any]) -> Any:
    """The part of a plain value."""
    try:
        for key in keys:
            value = value[int(key) if isinstance(value, list) else key]
    except (LookupError, TypeError, ValueError):
        raise Pending from None
    return value


def fill_index(value: Any, placeholder: str, name: str) -> Any:
    """As a group fills its member's name into the member's properties."""
    if isinstance(value, Unknown):
        filled = fill_index(value.value, placeholder, name)
        return replace(value, value=filled, compute=lambda: fill_index(resolve(value), placeholder, name))
    if isinstance(value, dict):
        return {key: fill_index(item, placeholder, name) for key, item in value.items()}
    if isinstance(value, list):
        return [fill_index(item, placeholder, name) for item in value]
    return value.replace(placeholder, name) if isinstance(value, str) else value


def as_type(value: Any, kind: Any) -> Any:
    """As Heat reads a parameter's value, which may have been given as text."""
    if isinstance(value, Unknown):
        if value.value is None:
            return replace(value, compute=lambda: as_type(resolve(value), kind))
        return pass_on(as_type(value.value, kind))
    with suppress(ValueError):
        if kind == "string" and isinstance(value, int | float):
            return str(value)
        if kind == "comma_delimited_list" and isinstance(value, list):
            return [item if isinstance(item, Unknown | dict) else str(item) for item in value]
        if kind == "boolean" and isinstance(value, str | int):
            return str(value).lower() in ("1", "t", "true", "on", "y", "yes")
        if isinstance(value, str):
            if kind == "comma_delimited_list":
                return value.split(",") if value else []
            if kind == "number":
                return int(value) if value.strip().lstrip("-").isdecimal() else float(value)
            if kind == "json":
                return json.loads(value)
    return value


def _list_unknowns(value: Any) -> Iterator[Unknown]:
    if isinstance(value, Unknown):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _list_unknowns(item)
