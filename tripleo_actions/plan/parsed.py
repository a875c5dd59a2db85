"""Parsed plan files, cached by content. Callers must not change what they get."""

from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from overcloud_pack import yaml_io
from tripleo_actions.plan.files import Plan

_CACHED_SOURCE_BYTES = 8 * 2**20


def parsed(plan: Plan, path: str) -> Any:
    """A Heat template or environment. As in Heat, a repeated key is no error here."""
    return _parse(plan, path)[0]


@cached(
    LRUCache(_CACHED_SOURCE_BYTES, getsizeof=lambda item: item[1] + 200),
    key=lambda plan, path: plan.digest(path),
    lock=Lock(),
)
def _parse(plan: Plan, path: str) -> tuple[Any, int]:
    content = plan[path]
    return yaml_io.load(content, path, unique_keys=False), len(content)
