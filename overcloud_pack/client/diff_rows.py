"""A change's diff as rows that people can read, for the command line and the panel."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

# Past this, a list of files says more as a count.
MOST_FILES = 40
_KINDS = ("added", "removed", "changed")


@dataclass(frozen=True)
class Row:
    kind: str
    """`added`, `removed`, `changed` or `note`."""
    name: str
    old: str = ""
    new: str = ""

    def __str__(self) -> str:
        values = " -> ".join(filter(None, (self.old, self.new)))
        return ": ".join(filter(None, (self.name, values)))


def list_sections(
    diff: Mapping[str, Any] | None, most_files: int | None = MOST_FILES
) -> list[tuple[str, list[Row]]]:
    return [
        (name.replace("_", " ").capitalize(), list(_list_rows(name, part, most_files)))
        for name, part in (diff or {}).items()
    ]


def as_json(value: Any) -> str:
    """Text keeps its quote marks, so that a change from 1 to "1" can be seen."""
    return json.dumps(value, ensure_ascii=False)


def _list_rows(section: str, part: Mapping[str, Any], most_files: int | None) -> Iterator[Row]:
    if "new" in part:
        yield _make_changed_row("", part)
    defaults = part.get("defaults", {})
    for name, default in defaults.items():
        old, new = (
            as_json(part[kind][name]) if name in part.get(kind, ()) else f"{as_json(default)} (default)"
            for kind in ("removed", "added")
        )
        yield Row("changed", name, old, new)
    most = most_files if section.endswith("files") else None
    for kind in _KINDS:
        rows = [
            row for row in _list_rows_of_kind(section, kind, part.get(kind, [])) if row.name not in defaults
        ]
        details = part.get("added_as", {}) if kind == "added" else {}
        rows = [replace(row, new=as_json(details[row.name])) if row.name in details else row for row in rows]
        yield from rows[:most]
        if most and len(rows) > most:
            yield Row(kind, f"and {len(rows) - most} more")
    if "order" in part:
        yield Row("changed", "order", new=", ".join(part["order"]))
    if "not_listed" in part:
        yield Row("note", f"and {part['not_listed']} more that the workflow does not list")


def _list_rows_of_kind(section: str, kind: str, listed: list[str] | dict[str, Any]) -> Iterator[Row]:
    if isinstance(listed, list):
        yield from (Row(kind, name) for name in listed)
        return
    for name, value in listed.items():
        if kind != "changed":
            yield (
                Row(kind, name, new=as_json(value))
                if kind == "added"
                else Row(kind, name, old=as_json(value))
            )
        elif section in ("roles", "networks"):
            yield from (_make_changed_row(f"{name}.{field}", change) for field, change in value.items())
        else:
            yield _make_changed_row(name, value)


def _make_changed_row(name: str, change: Mapping[str, Any]) -> Row:
    return Row("changed", name, as_json(change["old"]), as_json(change["new"]))
