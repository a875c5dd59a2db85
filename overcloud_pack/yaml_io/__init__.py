"""Bounded, safe YAML, with the line of every value."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml
from pydantic import ValidationError
from yaml.parser import ParserError
from yaml.reader import ReaderError
from yaml.scanner import ScannerError

from overcloud_pack.caching import cached_property
from overcloud_pack.decoding import decode_text
from overcloud_pack.errors import InvalidFile, LimitExceeded, Problem
from overcloud_pack.yaml_io.values import Builder

MAX_BYTES = 8 * 2**20

_MOST_SPACES_ADDED = 4
_STRUCTURAL_NO_BREAK_SPACE = re.compile(r"(?m)(^ *-?|:)\xa0")
_QUOTATION = re.compile(
    r""", but (found|got) (?!'<).*|(?:(?<=character)|(?<=handle)) (['"]).*\2| byte 0x.*"""
)

Location = Sequence[str | int]


@dataclass(frozen=True)
class Document:
    """A parsed file. A location is the keys and indexes that lead to a value."""

    file: str
    data: Any
    content: bytes | str = field(default="", repr=False)

    @cached_property
    def root(self) -> yaml.Node | None:
        """Only problems and edits need the nodes. `parse` has checked the bounds by then."""
        with suppress(yaml.YAMLError):
            return yaml.compose(self.content, yaml.CSafeLoader)
        # Some JSON is not YAML.
        with suppress(yaml.YAMLError):
            return yaml.compose(self.content, yaml.SafeLoader)
        return None

    def line(self, location: Location) -> int | None:
        """The line of the value, or of its nearest parent that exists."""
        node = self.root
        if node is None:
            return None
        mark = node.start_mark
        for step in location:
            found = _find_child(node, step)
            if found is None:
                break
            mark, node = found[0].start_mark, found[1]
        return int(mark.line) + 1

    def problem(self, location: Location, message: str) -> Problem:
        return Problem(message, self.file, self.line(location), format_field_name(location))

    def problems(self, error: ValidationError) -> list[Problem]:
        """Place what pydantic found in this document's data."""
        return [
            self.problem(fault["loc"], fault["msg"].removeprefix("Value error, ")) for fault in error.errors()
        ]


def format_field_name(location: Location) -> str | None:
    """Write a location as `networks[2].vlan`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return "".join(steps).removeprefix(".") or None


def parse(content: bytes | str, file: str, *, unique_keys: bool = True) -> Document:
    """Parse one document. Dates stay text, as they do in Heat and Murano."""
    if len(content) > MAX_BYTES:
        raise LimitExceeded("A YAML file is too large", [Problem(f"the limit is {MAX_BYTES} bytes", file)])
    try:
        return Document(file, _load_data(content, file, unique_keys), content)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InvalidFile(
            "Invalid YAML",
            [Problem(_describe_cause(error), file, line), *find_no_break_spaces(content, file)],
        ) from None
    except ReaderError as error:
        cause = f"not UTF-8 text ({error.reason} at byte {error.position})"
        raise InvalidFile("Invalid YAML", [Problem(cause, file)]) from None
    except UnicodeError:
        raise InvalidFile("Invalid YAML", [Problem("not UTF-8 text", file)]) from None
    except (ValueError, OverflowError):
        cause = "an escape stands for no character. In single quotes, a backslash is plain text"
        raise InvalidFile("Invalid YAML", [Problem(cause, file)]) from None


def load(content: bytes | str, file: str, *, unique_keys: bool = True) -> Any:
    return parse(content, file, unique_keys=unique_keys).data


def dump(data: Any) -> bytes:
    """Write block style in the given key order, without aliases."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, encoding="utf-8")


def _load_data(content: bytes | str, file: str, unique_keys: bool) -> Any:
    """libyaml rejects `{get_attr:[...]}`, which TripleO's templates have and Heat accepts.

    PyYAML's own parser takes it, but is ten times slower. So a few of them get their missing space.
    """
    spaced = content.encode() if isinstance(content, str) else content
    for _ in range(1 + _MOST_SPACES_ADDED):
        try:
            return Builder(yaml.CSafeLoader(spaced).get_event, file, unique_keys).document()
        except ScannerError as error:
            mark, lines = error.problem_mark, spaced.splitlines(keepends=True)
            line = lines[mark.line] if mark and mark.line < len(lines) else b""
            if not (mark and spaced.isascii() and line.startswith((b":[", b":{"), mark.column)):
                break
            lines[mark.line] = line[: mark.column] + b": " + line[mark.column + 1 :]
            spaced = b"".join(lines)
    return Builder(yaml.SafeLoader(content).get_event, file, unique_keys).document()


def _describe_cause(error: yaml.MarkedYAMLError) -> str:
    """What the parser says, without what it quotes of the file: that may be part of a password."""
    problem = error.problem or ""
    if isinstance(error, ScannerError | ParserError):
        if problem.startswith(r"found character '\t'"):
            problem = "found a tab, where YAML needs spaces"
        else:
            problem = f"{_QUOTATION.sub('', problem)}. If a value holds signs, put it in single quotes"
    return ", ".join(filter(None, (error.context, problem)))


def find_no_break_spaces(content: bytes | str, file: str) -> list[Problem]:
    """They come with text copied from a web page, and the parser's message does not name them."""
    text = content if isinstance(content, str) else decode_text(content, "replace")
    if not (found := _STRUCTURAL_NO_BREAK_SPACE.search(text)):
        return []
    line = text.count("\n", 0, found.start()) + 1
    return [Problem("has a no-break space where YAML needs a plain one", file, line)]


def _find_child(node: yaml.Node, step: str | int) -> tuple[yaml.Node, yaml.Node] | None:
    """The node that starts the entry (a mapping's key), and the entry's value."""
    if isinstance(node, yaml.MappingNode):
        return next(((key, value) for key, value in reversed(node.value) if key.value == str(step)), None)
    if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
        return node.value[step], node.value[step]
    return None


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True
