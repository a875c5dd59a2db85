"""Tells Heat itself to refuse the replacement of chosen resources."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from tripleo_actions.heat.request.stack_request import Request

REFUSAL = "replace is restricted for resource"

_KEY = "restricted_actions"


def restrict_replacement(request: Request, paths: Iterable[Sequence[str]]) -> Request:
    registry = copy.deepcopy(request.environment.get("resource_registry") or {})
    # Heat would take a resource of one of these names for a setting.
    for path in (path for path in paths if not {"hooks", _KEY} & {*path}):
        entries = registry["resources"] = registry.get("resources") or {}
        patterns: list[Any] = []
        for name in path:
            if not isinstance(entries.get(name), dict):
                # An entry under an exact name hides the one of the same name under a pattern.
                hidden = [pattern[name] for pattern in patterns if isinstance(pattern.get(name), dict)]
                entries[name] = copy.deepcopy(hidden[-1]) if hidden else {}
            visible = {key: item for level in (*patterns, entries) for key, item in level.items()}
            patterns = [
                entry
                for key, entry in visible.items()
                if key != name and fnmatchcase(name, key) and isinstance(entry, dict)
            ]
            entries = entries[name]
        given = entries.get(_KEY) or []
        entries[_KEY] = sorted({"replace", *([given] if isinstance(given, str) else given)})
    return replace(request, environment={**request.environment, "resource_registry": registry})


def list_restricted_paths(environment: Mapping[str, Any]) -> list[str]:
    """The resources that a stack's environment forbids Heat to replace."""
    found, waiting = [], [("", (environment.get("resource_registry") or {}).get("resources") or {})]
    for parent, entries in waiting:
        for name, entry in entries.items():
            if isinstance(entry, dict):
                waiting.append((f"{parent}{name}/", entry))
                if "replace" in (entry.get(_KEY) or ()):
                    found.append(f"{parent}{name}")
    return found
