"""Give a YAML file new data, and leave the rest of it as its author wrote it.

A round trip of a whole file is slow, evens out its indentation, and leaves a comment behind when the
entry below it moves. So only the lines of the entries that changed go through ruamel.yaml.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from yaml import MappingNode, Node, SequenceNode

from overcloud_pack import yaml_io
from overcloud_pack.decoding import decode_text
from overcloud_pack.errors import InvalidFile
from overcloud_pack.values import are_same
from overcloud_pack.yaml_io import yaml_round_trip
from overcloud_pack.yaml_io.values import MERGE_KEY
from overcloud_pack.yaml_io.yaml_round_trip import Indents, find_origins

_DASH = re.compile(r" *-\s")
_NO_CONTENT = re.compile(r"\s*(#|$)|(---|\.\.\.)\s*(#|$)|%")
_PARENT_KEY = r"(?m)^( *)\w[^\n#]*: *(?:#.*)?\n(?: *(?:#.*)?\n)*\1"
_NESTED_KEY = re.compile(rf"{_PARENT_KEY}( +)\w[^\n#]*:\s")
_NESTED_DASH = re.compile(rf"{_PARENT_KEY}( *)- ")

Lines = list[str]


def rewrite(original: bytes | None, data: Any, file: str) -> bytes:
    """Return a file that loads as `data`. An original that is absent or broken has nothing to keep."""
    if original is not None:
        with suppress(InvalidFile, UnicodeDecodeError):
            document = yaml_io.parse(original, file)
            if are_same(document.data, data):
                return original
            bom = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
            newline = "\r\n" if b"\r\n" in original else "\n"
            text = decode_text(original).replace("\r\n", "\n")
            for draft in _list_drafts(text, document, data):
                content = bom + draft.replace("\n", newline).encode()
                if _loads_as(content, data, file):
                    return content
    return yaml_io.dump(data)


def _list_drafts(text: str, document: yaml_io.Document, data: Any) -> Iterator[str]:
    """From the most faithful to the least. An edit to an anchored value needs the whole file."""
    keys, dashes = _NESTED_KEY.search(text), _NESTED_DASH.search(text)
    indents = Indents(len(keys[2]) if keys else 2, len(dashes[2]) if dashes else 0)
    lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []
    edited = _Editor(indents).collection(_Span(0, lines), document.root, document.data, data)
    if edited is not None:
        yield "".join(edited)
    if document.data and data and (changed := yaml_round_trip.change(text, document.data, data, indents)):
        yield changed
    header = lines[: document.root.start_mark.line] if document.root else lines
    yield "".join(header) + yaml_round_trip.write(data, indents)


def _loads_as(content: bytes, data: Any, file: str) -> bool:
    try:
        return are_same(yaml_io.load(content, file), data)
    except InvalidFile:
        return False


@dataclass(frozen=True)
class _Span:
    """Some lines of the file, and the index of the first."""

    start: int
    lines: Lines


@dataclass(frozen=True)
class _Block:
    """A block map or list, cut into its entries and the comments above each."""

    head: Lines
    comments: list[Lines]
    entries: list[_Span]
    tail: Lines


@dataclass(frozen=True)
class _Editor:
    indents: Indents

    def collection(self, span: _Span, node: Node | None, old: Any, new: Any) -> Lines | None:
        """Edit a block map or list entry by entry. None if the span holds neither."""
        if not old or not new or getattr(node, "flow_style", True):
            return None
        if isinstance(node, MappingNode) and isinstance(new, dict):
            return self._map(span, node, old, new)
        if isinstance(node, SequenceNode) and isinstance(new, list):
            return self._list(span, node, old, new)
        return None

    def _map(self, span: _Span, node: MappingNode, old: dict[Any, Any], new: dict[Any, Any]) -> Lines | None:
        # Keys that come by an alias or a merge are written elsewhere.
        own = [
            (key, value)
            for key, value in node.value
            if key.value != MERGE_KEY and 0 <= key.start_mark.line - span.start < len(span.lines)
        ]
        if not own:
            return None
        column = own[0][0].start_mark.column
        block = _cut(span, [key.start_mark.line - span.start for key, _ in own], column)
        written = {_read_key(key): value for key, value in own}
        if len(written) != len(own):
            return None
        lines = list(block.head)
        for (key, value), comments, entry in zip(written.items(), block.comments, block.entries, strict=True):
            if key in new:
                lines += comments + self._pair(entry, column, value, key, old[key], new[key])
        added = {k: v for k, v in new.items() if k not in written and not (k in old and are_same(old[k], v))}
        return lines + (self._write(added, column) if added else []) + block.tail

    def _pair(self, span: _Span, column: int, node: Node, key: Any, old: Any, new: Any) -> Lines:
        if are_same(old, new):
            return span.lines
        below = self.collection(_Span(span.start + 1, span.lines[1:]), node, old, new)
        if below is None:
            return self._changed(span.lines, column, {key: old}, {key: new})
        return span.lines[:1] + below

    def _list(self, span: _Span, node: SequenceNode, old: list[Any], new: list[Any]) -> Lines | None:
        dashes = [
            (index, _measure_indent(line)) for index, line in enumerate(span.lines) if _DASH.match(line)
        ]
        starts = [index for index, column in dashes if column == dashes[0][1]]
        if len(starts) != len(old):
            return None
        column = dashes[0][1]
        block = _cut(span, starts, column)
        lines = list(block.head)
        for origin, entry in zip(find_origins(old, new), new, strict=True):
            if origin is None:
                lines += self._write([entry], column)
            else:
                lines += block.comments[origin]
                lines += self._item(block.entries[origin], column, node.value[origin], old[origin], entry)
        return lines + block.tail

    def _item(self, span: _Span, column: int, node: Node, old: Any, new: Any) -> Lines:
        if are_same(old, new):
            return span.lines
        # The dash shares a line with the first key, which may go.
        undashed = _Span(span.start, [span.lines[0].replace("-", " ", 1), *span.lines[1:]])
        lines = self.collection(undashed, node, old, new)
        if lines is None:
            return self._changed(span.lines, column, [old], [new])
        if span.lines[0].strip() == "-":
            return [span.lines[0], *lines[1:]]
        if not lines or _measure_indent(lines[0]) <= column + 1:
            return [f"{' ' * column}-\n", *lines]
        return [f"{' ' * column}-{lines[0][column + 1 :]}", *lines[1:]]

    def _changed(self, lines: Lines, column: int, old: Any, new: Any) -> Lines:
        text = "".join(line[min(column, _measure_indent(line)) :] for line in lines)
        changed = yaml_round_trip.change(text, old, new, self.indents)
        if changed and _loads_as(changed.encode(), new, ""):
            return _indent_lines(changed, column)
        return self._write(new, column)

    def _write(self, data: Any, column: int) -> Lines:
        return _indent_lines(yaml_round_trip.write(data, self.indents), column)


def _read_key(node: Node) -> Any:
    return node.value if node.tag.endswith(":str") else yaml_io.load(node.value, "")


def _cut(span: _Span, starts: list[int], column: int) -> _Block:
    lines = span.lines
    ends = [_end_of_entry(lines, stop, column) for stop in [*starts[1:], len(lines)]]
    entries = [_Span(span.start + start, lines[start:end]) for start, end in zip(starts, ends, strict=True)]
    comments = [lines[end:start] for (_, end), (start, _) in pairwise(zip(starts, ends, strict=True))]
    head = lines[: starts[0]]
    if span.start == 0:
        split = _end_of_header(head, comments[0] if comments else [])
    else:
        split = len(head)
        while split and head[split - 1].lstrip().startswith("#"):
            split -= 1
    return _Block(head[:split], [head[split:], *comments], entries, lines[ends[-1] :])


def _end_of_entry(lines: Lines, stop: int, column: int) -> int:
    """Comments that are indented deeper than an entry are part of it. Others introduce the next."""
    while _NO_CONTENT.match(line := lines[stop - 1]) and (
        not line.strip() or _measure_indent(line) <= column
    ):
        stop -= 1
    return stop


def _end_of_header(head: Lines, second: Lines) -> int:
    """Where a file's header ends: at its last gap, or at a banner like that of the second entry."""
    gaps = [index + 1 for index, line in enumerate(head) if not line.lstrip().startswith("#")]
    if gaps:
        return gaps[-1]
    banner = [line for line in second if line.strip()]
    if 0 < len(banner) <= len(head) and head[-len(banner)] == banner[0]:
        return len(head) - len(banner)
    return len(head)


def _measure_indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _indent_lines(text: str, column: int) -> Lines:
    return [f"{' ' * column}{line}\n" if line else "\n" for line in text.removesuffix("\n").split("\n")]


def find_comments(content: bytes) -> list[bytes]:
    return sorted(COMMENT.findall(content))


COMMENT = re.compile(rb"(?m)(?:^|\s)(#[^\r\n]*)")
