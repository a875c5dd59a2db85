"""From a YAML parser's events to plain values, within bounds.

libyaml's own composer has no bounds and overflows the C stack. PyYAML's nodes cost four times the parsing,
and a real plan has over 100,000 of them.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import yaml
from yaml.constructor import SafeConstructor
from yaml.resolver import Resolver

from overcloud_pack.errors import InvalidFile, LimitExceeded, Problem

MAX_DEPTH = 100
MAX_VALUES = 500_000
MAX_EXPANDED_BYTES = 32 * 2**20

MERGE_KEY = "<<"

_TAG = "tag:yaml.org,2002:"
# What JSON cannot carry stays as it was typed.
_TEXT_TAGS = {_TAG + name for name in ("str", "timestamp", "binary", "value")}
_COLLECTION_TAGS = {None, "!", *(_TAG + name for name in ("map", "set", "seq", "omap", "pairs"))}
_TYPE_TAGS = {_TAG + name for name in ("null", "bool", "int", "float")}
# Python refuses to write a longer number as text.
_LONGEST_NUMBER = 4300
_TOO_LARGE = 10**_LONGEST_NUMBER

# No fault quotes the file, since the text at fault may be a password.
_QUOTE_IT = "If this is a value that starts with {}, put it in quotes"
_UNKNOWN_TAG = f"found unknown tag. {_QUOTE_IT.format('!')}"
_LONG_NUMBER = f"a number has over {_LONGEST_NUMBER} digits. If it is text, put it in quotes"


class _Anchored(NamedTuple):
    """A value, and how much it holds once its own aliases are expanded."""

    value: Any
    values: int
    size: int
    depth: int


# An alias to an anchor that is still being read would expand for ever, so it counts as too deep.
_UNFINISHED = _Anchored(None, 0, 0, MAX_DEPTH + 1)


class DuplicateKey(Problem):
    """A map has a key twice."""


class Builder:
    """Builds one document."""

    def __init__(self, next_event: Callable[[], Any], file: str, unique_keys: bool) -> None:
        self._next, self._file, self._unique_keys = next_event, file, unique_keys
        self._values = self._size = self._deepest = 0
        self._anchored: dict[str, _Anchored] = {}
        self._plain: dict[str, Any] = {}
        self._duplicates: list[Problem] = []

    def document(self) -> Any:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return None
        data = self._value(self._next(), 1)
        self._next()
        if not isinstance(after := self._next(), yaml.StreamEndEvent):
            raise _make_fault(after, "expected a single document, but found another")
        if self._duplicates:
            raise InvalidFile("Invalid YAML", self._duplicates)
        return data

    def _value(self, event: Any, depth: int) -> Any:
        if event.anchor is None:
            return self._write(event, depth)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.anchor in self._anchored:
            raise _make_fault(event, f"found duplicate anchor. {_QUOTE_IT.format('&')}")
        self._anchored[event.anchor] = _UNFINISHED
        values, size, deepest, self._deepest = self._values, self._size, self._deepest, 0
        value = self._write(event, depth)
        extent = self._values - values, self._size - size, self._deepest - depth
        self._anchored[event.anchor] = _Anchored(value, *extent)
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchored:
            raise _make_fault(event, f"found undefined alias. {_QUOTE_IT.format('*')}")
        anchored = self._anchored[event.anchor]
        self._values += anchored.values
        self._size += anchored.size
        self._check(event, depth + anchored.depth)
        return anchored.value

    def _write(self, event: Any, depth: int) -> Any:
        self._values += 1
        if depth > self._deepest or self._values > MAX_VALUES:
            self._check(event, depth)
        if type(event) is yaml.ScalarEvent:
            self._size += len(event.value)
            return self._scalar(event)
        if event.tag not in _COLLECTION_TAGS:
            raise _make_fault(event, _UNKNOWN_TAG)
        if type(event) is yaml.MappingStartEvent:
            return self._mapping(depth + 1)
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth + 1))
        return items

    def _scalar(self, event: Any) -> Any:
        text = event.value
        if not event.implicit[0]:
            if event.tag not in (None, "!") and event.tag not in _TEXT_TAGS:
                return _convert_scalar(event.tag, event)
            return text if text.isascii() else _join_whole_characters(event)
        if text not in self._plain:
            tag = Resolver().resolve(yaml.ScalarNode, text, event.implicit)  # type: ignore[no-untyped-call]
            self._plain[text] = _convert_scalar(tag, event)
        return self._plain[text]

    def _mapping(self, depth: int) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        lines: dict[str, int] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            text = getattr(event, "value", None)
            if text == MERGE_KEY and event.implicit[0]:
                merged |= _merge_maps(self._value(self._next(), depth), event)
                continue
            key = self._value(event, depth)
            if type(key) is not str and not isinstance(key, Hashable):
                raise _make_fault(event, "a list or a map cannot be a key")
            own[key] = self._value(self._next(), depth)
            if self._unique_keys and text is not None:
                self._note_key(text, event.start_mark.line + 1, lines, named=own[key] is not None)
        return merged | own if merged else own

    def _note_key(self, key: str, line: int, lines: dict[str, int], named: bool) -> None:
        """A key without a value may be a piece of an unquoted password, so it is not named."""
        if key in lines:
            cause = f"duplicate key, on lines {lines[key]} and {line}"
            self._duplicates.append(DuplicateKey(cause, self._file, line, key if named else None))
        lines.setdefault(key, line)

    def _check(self, event: Any, depth: int) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            cause = f"nested more than {MAX_DEPTH} levels deep"
        elif self._values > MAX_VALUES or self._size > MAX_EXPANDED_BYTES:
            cause = f"over {MAX_VALUES} values or {MAX_EXPANDED_BYTES} bytes, with aliases expanded"
        else:
            return
        problem = Problem(cause, self._file, event.start_mark.line + 1)
        raise LimitExceeded("A YAML file is too large", [problem])


def _convert_scalar(tag: str, event: Any) -> Any:
    if tag in _TEXT_TAGS:
        return event.value
    if tag not in _TYPE_TAGS:
        raise _make_fault(event, _UNKNOWN_TAG if event.tag else "a value that is only a sign needs quotes")
    if len(event.value) > _LONGEST_NUMBER:
        raise _make_fault(event, _LONG_NUMBER)
    try:
        node = yaml.ScalarNode(tag, event.value, event.start_mark)
        value = SafeConstructor().construct_object(node, deep=True)
    except (ValueError, LookupError, ArithmeticError):
        raise _make_fault(event, "a value does not fit its type. If it is text, put it in quotes") from None
    if isinstance(value, int) and abs(value) >= _TOO_LARGE:
        raise _make_fault(event, _LONG_NUMBER)
    return value


def _join_whole_characters(event: Any) -> str:
    """JSON writes an emoji as two escapes. One of them alone is no character."""
    try:
        return str(event.value.encode("utf-16", "surrogatepass").decode("utf-16"))
    except UnicodeError:
        raise _make_fault(event, "an escape stands for half a character (a lone surrogate)") from None


def _merge_maps(given: Any, key: Any) -> dict[Any, Any]:
    """Of several maps, the first one wins."""
    maps = given if isinstance(given, list) else [given]
    if not all(isinstance(other_map, dict) for other_map in maps):
        raise _make_fault(key, f"{MERGE_KEY} takes a map or a list of maps")
    return {name: value for other_map in reversed(maps) for name, value in other_map.items()}


def _make_fault(event: Any, cause: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=event.start_mark)
