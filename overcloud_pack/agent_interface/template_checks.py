"""Lets plans check their execution plan templates when they are saved, with no import of Murano's code."""

from collections.abc import Callable, Collection
from functools import cache
from importlib.metadata import entry_points

from overcloud_pack.errors import Problem

ReadResource = Callable[[str], bytes | None]
Check = Callable[[bytes, str, ReadResource, Collection[str]], list[Problem]]
"""Takes a template's content, its file name, its resources and the names of its parameters."""


@cache
def load_checks() -> list[Check]:
    return [entry.load() for entry in entry_points(group="overcloud_pack.template_checks")]
