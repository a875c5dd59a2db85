"""Read a meta file once for each content: every change checks all of them."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile
from tripleo_actions.plan.meta import shapes
from tripleo_actions.plan.meta.shapes import Findings, Location, Shape
from tripleo_actions.plan.templates.parsing import find_repeated_keys

Entry = dict[str, Any]

# Counted in bytes of YAML. Parsed, with its positions, it takes some thirty times as much.
_CACHED_BYTES = 2 * 2**20
_SMALLEST_WEIGHT = 2**10


@dataclass(frozen=True)
class Reading:
    """A file's clean data and its faults. Readings are cached and shared: never change one."""

    clean: Any
    findings: Findings
    size: int

    def named(self) -> list[tuple[Location, Entry]]:
        entries = shapes.list_members(self.clean, (), dict)
        return [(at, entry) for at, entry in entries if isinstance(entry.get("name"), str)]

    def names(self) -> list[str]:
        return [entry["name"] for _, entry in self.named()]

    def as_written(self) -> list[Any]:
        data = self.findings.document.data
        return list(data) if isinstance(data, list) else []

    def is_named_list(self) -> bool:
        return isinstance(self.clean, list) and len(self.named()) == len(self.clean) - self.clean.count(None)


@cached(LRUCache(_CACHED_BYTES, lambda reading: max(reading.size, _SMALLEST_WEIGHT)), lock=Lock())
def read(content: bytes, path: str, shape: Shape, check: Callable[[Any, Findings], None]) -> Reading:
    """Parse, clean and check a file. The clean data of broken YAML is None."""
    try:
        document = yaml_io.parse(content, path, unique_keys=False)
    except InvalidFile as error:
        return Reading(None, Findings(yaml_io.Document(path, None), error.problems), len(content))
    findings = Findings(document)
    for index, problem in enumerate(find_repeated_keys(content, path)):
        # A second name means that a dash is missing, and a whole entry would be lost.
        if problem.field == "name":
            return Reading(None, Findings(document, [problem]), len(content))
        findings.tolerated[("repeated", index)] = problem
    clean = shape(document.data, (), findings)
    check(clean, findings)
    return Reading(clean, findings, len(content))
