"""Bounded, safe YAML, with the line of every value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml
from pydantic import ValidationError
from yaml._yaml import CParser
from yaml.composer import Composer
from yaml.constructor import SafeConstructor
from yaml.parser import Parser
from yaml.reader import Reader, ReaderError
from yaml.resolver import Resolver
from yaml.scanner import Scanner

from overcloud_pack.errors import InvalidFile, LimitExceeded, Problem

MAX_BYTES = 8 * 2**20
MAX_DEPTH = 100
MAX_VALUES = 500_000
MAX_EXPANDED_BYTES = 4 * MAX_BYTES

_STRUCTURAL_NO_BREAK_SPACE = re.compile(r"(?m)(^ *-?|:)\xa0")

Location = Sequence[str | int]


@dataclass(frozen=True)
class Document:
    """A parsed file. A location is the keys and indexes that lead to a value."""

    file: str
    data: Any
    root: yaml.Node | None

    def line(self, location: Location) -> int | None:
        """The line of the value, or of its nearest parent that exists."""
        node = self.root
        if node is None:
            return None
        mark = node.start_mark
        for step in location:
            found = _child(node, step)
            if found is None:
                break
            mark, node = found[0].start_mark, found[1]
        return int(mark.line) + 1

    def problem(self, location: Location, message: str) -> Problem:
        return Problem(message, self.file, self.line(location), field_name(location))

    def problems(self, error: ValidationError) -> list[Problem]:
        """Place what pydantic found in this document's data."""
        return [
            self.problem(fault["loc"], fault["msg"].removeprefix("Value error, ")) for fault in error.errors()
        ]


def field_name(location: Location) -> str | None:
    """Write a location as `networks[2].vlan`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return "".join(steps).removeprefix(".") or None


def parse(content: bytes | str, file: str, *, unique_keys: bool = True) -> Document:
    """Parse one document. Dates stay text, as they do in Heat and Murano."""
    if len(content) > MAX_BYTES:
        raise LimitExceeded("A YAML file is too large", [Problem(f"the limit is {MAX_BYTES} bytes", file)])
    try:
        try:
            return _FastLoader(content).document(file, unique_keys)
        except yaml.scanner.ScannerError:
            # libyaml rejects `{get_attr:[...]}`, which TripleO's templates have and Heat accepts.
            return _LenientLoader(content).document(file, unique_keys)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise InvalidFile(
            "Invalid YAML", [Problem(cause, file, line), *_no_break_spaces(content, file)]
        ) from None
    except ReaderError as error:
        cause = f"not UTF-8 text ({error.reason} at byte {error.position})"
        raise InvalidFile("Invalid YAML", [Problem(cause, file)]) from None
    except (ValueError, KeyError):
        raise InvalidFile("Invalid YAML", [Problem("a value does not fit its type", file)]) from None


def load(content: bytes | str, file: str, *, unique_keys: bool = True) -> Any:
    return parse(content, file, unique_keys=unique_keys).data


def dump(data: Any) -> bytes:
    """Write block style in the given key order, without aliases."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, encoding="utf-8")


def _no_break_spaces(content: bytes | str, file: str) -> list[Problem]:
    """They come with text copied from a web page, and the parser's message does not name them."""
    text = content if isinstance(content, str) else content.decode(errors="replace")
    if not (found := _STRUCTURAL_NO_BREAK_SPACE.search(text)):
        return []
    line = text.count("\n", 0, found.start()) + 1
    return [Problem("has a no-break space where YAML needs a plain one", file, line)]


def _child(node: yaml.Node, step: str | int) -> tuple[yaml.Node, yaml.Node] | None:
    """The node that starts the entry (a mapping's key), and the entry's value."""
    if isinstance(node, yaml.MappingNode):
        return next(((key, value) for key, value in reversed(node.value) if key.value == str(step)), None)
    if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
        return node.value[step], node.value[step]
    return None


@dataclass
class _Extent:
    """How much a document, or an anchored part of it, holds once aliases are expanded."""

    values: int = 0
    size: int = 0
    depth: int = 0


class _BoundedLoader(Composer, SafeConstructor, Resolver):
    """Composes in Python, since libyaml's composer has no bounds and overflows the C stack."""

    def document(self, file: str, unique_keys: bool) -> Document:
        for base in (Composer, SafeConstructor, Resolver):
            base.__init__(self)
        self._file, self._unique_keys = file, unique_keys
        self._depth = 0
        self._total = _Extent()
        self._anchored: dict[str, _Extent] = {}
        self._duplicates: list[Problem] = []
        root = Composer.get_single_node(self)
        if self._duplicates:
            raise InvalidFile("Invalid YAML", self._duplicates)
        data = self.construct_document(root) if root else None
        return Document(file, data, root)

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[attr-defined]
        if isinstance(event, yaml.AliasEvent):
            node = super().compose_node(parent, index)
            # An alias inside its own anchor has no extent yet, and no end.
            self._grow(self._anchored.get(str(event.anchor), _Extent(depth=MAX_DEPTH + 1)), event)
            return node
        values, size, deepest = self._total.values, self._total.size, self._total.depth
        self._total.depth = 0
        self._grow(_Extent(1, len(getattr(event, "value", "")), 1), event)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        total = self._total
        if event.anchor:
            extent = _Extent(total.values - values, total.size - size, total.depth - self._depth)
            self._anchored[event.anchor] = extent
        total.depth = max(total.depth, deepest)
        if self._unique_keys and isinstance(node, yaml.MappingNode):
            self._note_duplicates(node)
        return node

    def _grow(self, extent: _Extent, event: Any) -> None:
        total = self._total
        total.values += extent.values
        total.size += extent.size
        total.depth = max(total.depth, self._depth + extent.depth)
        if total.depth > MAX_DEPTH:
            cause = f"nested more than {MAX_DEPTH} levels deep"
        elif total.values > MAX_VALUES or total.size > MAX_EXPANDED_BYTES:
            cause = f"over {MAX_VALUES} values or {MAX_EXPANDED_BYTES} bytes, with aliases expanded"
        else:
            return
        problem = Problem(cause, self._file, event.start_mark.line + 1)
        raise LimitExceeded("A YAML file is too large", [problem])

    def _note_duplicates(self, mapping: yaml.MappingNode) -> None:
        lines: dict[str, int] = {}
        for key, _ in mapping.value:
            if not isinstance(key, yaml.ScalarNode) or key.value == "<<":
                continue
            line = key.start_mark.line + 1
            if key.value in lines:
                cause = f"duplicate key, on lines {lines[key.value]} and {line}"
                self._duplicates.append(Problem(cause, self._file, line, key.value))
            lines.setdefault(key.value, line)


# What JSON cannot carry stays as it was typed.
_BoundedLoader.yaml_constructors = {
    **SafeConstructor.yaml_constructors,
    "tag:yaml.org,2002:timestamp": SafeConstructor.construct_yaml_str,
    "tag:yaml.org,2002:binary": SafeConstructor.construct_yaml_str,
    "tag:yaml.org,2002:value": SafeConstructor.construct_yaml_str,
    "tag:yaml.org,2002:set": SafeConstructor.construct_yaml_map,
}


class _FastLoader(_BoundedLoader, CParser):
    def __init__(self, content: bytes | str) -> None:
        CParser.__init__(self, content)


class _LenientLoader(_BoundedLoader, Reader, Scanner, Parser):
    def __init__(self, content: bytes | str) -> None:
        Reader.__init__(self, content)
        Scanner.__init__(self)
        Parser.__init__(self)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True
