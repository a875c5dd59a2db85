"""A diff in a sentence or two, for clients that show only `message`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from overcloud_pack.errors import Problem
from overcloud_pack.framework.storable import shorten_text

_MOST_NAMED = 5
_LONGEST_NAME = 200
_LONGEST_WARNING = 300
_SUBJECTS = {
    "policy": "Policy",
    "roles": "Roles",
    "networks": "Networks",
    "environments": "Environments",
    "parameters": "Parameters",
    "resource_registry": "Mappings",
}


def summarize_diff(diff: Mapping[str, Any]) -> str:
    """Names only, never values. Files are named when nothing that has a meaning changed."""
    subjects = {key: title for key, title in _SUBJECTS.items() if key in diff} or {"files": "Files"}
    clauses = ((title, "; ".join(_list_clauses(key, diff.get(key, {})))) for key, title in subjects.items())
    return " ".join(f"{title}: {text}." for title, text in clauses if text)


def summarize_warnings(warnings: Sequence[Problem]) -> str:
    if not warnings:
        return ""
    first = shorten_text(str(warnings[0]), _LONGEST_WARNING).rstrip(".")
    return f"Warning: {first}." if len(warnings) == 1 else f"Warning 1 of {len(warnings)}: {first}."


def name_some(names: Sequence[Any]) -> str:
    named = ", ".join(shorten_text(str(name), _LONGEST_NAME) for name in names[:_MOST_NAMED])
    return f"{named} and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else named


def _list_clauses(subject: str, part: Mapping[str, Any]) -> Iterator[str]:
    # A value that takes the place of a default, or gives way to one, has changed.
    defaults = list(part.get("defaults") or ())
    for verb in ("removed", "added", "changed"):
        names = [name for name in part.get(verb) or () if name not in defaults] + defaults * (
            verb == "changed"
        )
        if verb == "changed" and names and subject in ("roles", "networks"):
            names = [_name_with_losses(name, fields) for name, fields in part[verb].items()]
        if names:
            yield f"{verb} {name_some(names)}"
    if part.get("order"):
        yield "reordered"


def _name_with_losses(name: str, fields: Mapping[str, Any]) -> str:
    """An entry is replaced whole, so it is easy to drop a key or a subnet by accident."""
    lost = []
    for key, change in fields.items():
        old, new = change.get("old"), change.get("new")
        if isinstance(old, dict | list) and isinstance(new or [], dict | list):
            lost += [f"{key}.{item}" for item in old if isinstance(item, str) and item not in (new or ())]
        elif old is not None and new is None:
            lost.append(key)
    return f"{name} (loses {name_some(lost)})" if lost else name
