"""A change's diff as rows that people can read."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

_MOST_FILES = 25
_KINDS = ("added", "removed", "changed")


@dataclass(frozen=True)
class Row:
    kind: str
    name: str
    old: str = ""
    new: str = ""


def sections(diff: Mapping[str, Any] | None) -> list[tuple[str, list[Row]]]:
    return [
        (name.replace("_", " ").capitalize(), list(_rows(name, part))) for name, part in (diff or {}).items()
    ]


def _rows(section: str, part: Mapping[str, Any]) -> Iterator[Row]:
    if "new" in part:
        yield _changed(section, part)
    for kind in _KINDS:
        rows = list(_of_kind(section, kind, part.get(kind, [])))
        most = _MOST_FILES if section.endswith("files") else len(rows)
        yield from rows[:most]
        if len(rows) > most:
            yield Row(kind, f"and {len(rows) - most} more")
    if "order" in part:
        yield Row("changed", "order", new="\n".join(part["order"]))
    if "not_listed" in part:
        yield Row("changed", f"and {part['not_listed']} more that are not listed")


def _of_kind(section: str, kind: str, listed: list[str] | dict[str, Any]) -> Iterator[Row]:
    if isinstance(listed, list):
        yield from (Row(kind, name) for name in listed)
        return
    for name, value in listed.items():
        if kind != "changed":
            yield (
                Row(kind, name, new=_typed(value)) if kind == "added" else Row(kind, name, old=_typed(value))
            )
        elif section in ("roles", "networks"):
            yield from (_changed(f"{name}: {key}", change) for key, change in value.items())
        else:
            yield _changed(name, value)


def _changed(name: str, change: Mapping[str, Any]) -> Row:
    return Row("changed", name, _typed(change["old"]), _typed(change["new"]))


def _typed(value: Any) -> str:
    """Text keeps its quote marks, so that a change from 1 to "1" can be seen."""
    return "" if value is None else json.dumps(value, ensure_ascii=False)
