"""Comparing and measuring plain values."""

from collections.abc import Mapping
from typing import Any


def are_same(old: Any, new: Any) -> bool:
    """Equality that tells 1 from true and from 1.0, at any depth. Python's `==` does not."""
    if isinstance(old, dict) and isinstance(new, dict):
        same_keys = {*map(repr, old)} == {*map(repr, new)}
        return same_keys and all(key in new and are_same(value, new[key]) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(are_same, old, new))
    return old is new or repr(old) == repr(new)


def find_differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The keys whose values are not the same. A key that is absent counts as null."""
    return [key for key in {**old, **new} if not are_same(old.get(key), new.get(key))]


def is_deeper_than(value: Any, most: int) -> bool:
    """Whether lists and maps are nested more than `most` levels deep. It does not recurse."""
    level = [value]
    for _ in range(most + 1):
        groups = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        if not groups:
            return False
        level = [item for group in groups for item in group]
    return True
