"""Change YAML text through ruamel.yaml's round trip.

ruamel.yaml speaks YAML 1.2, and plans are read as 1.1. So its values are never compared: callers say
what the text meant before, and new values are quoted by the rules of 1.1.
"""

import copy
import io
import re
import sys
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString, SingleQuotedScalarString

from overcloud_pack import yaml_io
from overcloud_pack.values import are_same

_BLOCK_TEXT = re.compile(r"[!-~][ -~]*(\n+[ -~]*[!-~][ -~]*)*\n?")
# ruamel.yaml takes seconds to write a large value, which nobody lays out by hand anyway.
_MAX_STYLED_LENGTH = 2**15
_QUOTED = (SingleQuotedScalarString, DoubleQuotedScalarString)


@dataclass(frozen=True)
class Indents:
    """How far a file indents the keys of a nested map, and the dashes of a nested list."""

    keys: int = 2
    dashes: int = 0


def needs_quotes(text: str) -> bool:
    return yaml_io.dump(text).startswith(b"'")


def find_origins(old: list[Any], new: list[Any]) -> list[int | None]:
    """For each new entry, the index of the old entry that it continues."""
    unclaimed: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, entry in enumerate(old):
        unclaimed[_identify_entry(entry)].append(index)
    candidates = (unclaimed[_identify_entry(entry)] for entry in new)
    return [indexes.popleft() if indexes else None for indexes in candidates]


def write(data: Any, indents: Indents) -> str:
    plain = yaml_io.dump(data).decode()
    return plain if len(plain) > _MAX_STYLED_LENGTH else _dump(_style_value(data), indents)


def change(text: str, old: Any, new: Any, indents: Indents) -> str | None:
    """Make `text`, which means `old`, mean `new`. None if ruamel.yaml cannot read it."""
    try:
        node = _make_yaml().load(text)
    except (YAMLError, ValueError):
        return None
    return _dump(_merge_node(node, old, new), indents)


def _identify_entry(entry: Any) -> str:
    if not isinstance(entry, dict):
        return repr(entry)
    # Maps without a name or a path pair off in order.
    return next((f"{key}={entry[key]!r}" for key in ("name", "path") if key in entry), "map")


def _merge_node(node: Any, old: Any, new: Any) -> Any:
    if are_same(old, new):
        return node
    if isinstance(node, CommentedMap) and isinstance(new, dict) and node and new:
        return _merge_map(node, old, new)
    if isinstance(node, CommentedSeq) and isinstance(new, list) and node and new:
        return _merge_list(node, old, new)
    if isinstance(node, _QUOTED) and isinstance(new, str) and new.isprintable():
        return type(node)(new)
    return _style_value(new)


def _merge_map(node: CommentedMap, old: dict[Any, Any], new: dict[Any, Any]) -> CommentedMap:
    """Change a copy, since aliases may share the node."""
    merged = CommentedMap()
    _copy_looks(node, merged)
    own = dict(node.non_merged_items())
    quoted_keys = {key: key for key in own}
    inherited = old.keys() - own.keys()
    keeps_merge = inherited <= new.keys()
    for key in [*(key for key in old if key in new), *(key for key in new if key not in old)]:
        if not (keeps_merge and key in inherited and are_same(old[key], new[key])):
            value = _merge_node(own[key], old[key], new[key]) if key in own else _style_value(new[key])
            merged[quoted_keys[key] if key in own else _style_value(key)] = value
    if keeps_merge and node.merge:
        merged.add_yaml_merge(node.merge)
    return merged


def _merge_list(node: CommentedSeq, old: list[Any], new: list[Any]) -> CommentedSeq:
    merged = CommentedSeq()
    _copy_looks(node, merged)
    merged.ca.items.clear()
    for index, (origin, entry) in enumerate(zip(find_origins(old, new), new, strict=True)):
        merged.append(
            _style_value(entry) if origin is None else _merge_node(node[origin], old[origin], entry)
        )
        if origin in node.ca.items:
            merged.ca.items[index] = node.ca.items[origin]
    return merged


def _copy_looks(source: CommentedMap | CommentedSeq, target: CommentedMap | CommentedSeq) -> None:
    """Comments and flow style carry over. The anchor stays with the value that its aliases mean."""
    setattr(target, source.ca.attrib, copy.deepcopy(source.ca))
    setattr(target, source.fa.attrib, source.fa)


def _style_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {_style_value(key): _style_value(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_style_value(entry) for entry in value]
    if isinstance(value, float):
        # YAML 1.1 reads 1e+17 as text, and needs 1.0e+17.
        return _make_yaml().load(yaml_io.dump(value))
    if not isinstance(value, str):
        return value
    if not value.isprintable():
        return (LiteralScalarString if _BLOCK_TEXT.fullmatch(value) else DoubleQuotedScalarString)(value)
    return SingleQuotedScalarString(value) if needs_quotes(value) else value


def _dump(node: Any, indents: Indents) -> str:
    """A list at the top starts in the first column, however nested ones are indented."""
    yaml, stream = _make_yaml(), io.StringIO()
    yaml.indent(mapping=indents.keys, sequence=indents.dashes + 2, offset=indents.dashes)
    yaml.dump(node, stream)
    margin = indents.dashes if isinstance(node, list) else 0
    return re.sub(rf"(?m)^ {{{margin}}}", "", stream.getvalue())


def _make_yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = sys.maxsize
    return yaml
