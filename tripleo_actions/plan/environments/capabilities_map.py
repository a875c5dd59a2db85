"""What capabilities-map.yaml must hold, and the rules that it sets between environments."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.files import CAPABILITIES_MAP, Files
from tripleo_actions.plan.meta import reading, shapes
from tripleo_actions.plan.meta.reading import Entry, Reading
from tripleo_actions.plan.meta.shapes import Findings, Location, list_of, record
from tripleo_actions.plan.rules import read_meta_file
from tripleo_actions.plan.templates.links import plan_path


@dataclass
class Rules:
    requires: dict[str, list[str]] = field(default_factory=dict)
    """What each environment of the map needs. Every one has an entry."""
    exclusive: list[list[str]] = field(default_factory=list)


def read(files: Files) -> Reading:
    return reading.read(read_meta_file(files, CAPABILITIES_MAP), CAPABILITIES_MAP, _MAP, _check)


def list_topics(files: Files) -> list[Entry]:
    """A fresh copy of the map's topics."""
    found = read(files)
    if found.findings.errors:
        raise InvalidPlan("The capabilities map cannot be read", found.findings.errors)
    return list(shapes.make_plain(found.clean.get("topics", [])))


def list_groups(of_topics: list[Entry]) -> Iterator[Entry]:
    return (group for topic in of_topics for group in topic.get("environment_groups", ()))


def read_rules(files: Files) -> Rules:
    found = Rules()
    for group in list_groups(list_topics(files)):
        environments = group.get("environments", ())
        for environment in environments:
            found.requires.setdefault(environment["file"], []).extend(environment.get("requires", ()))
        if group.get("mutually_exclusive"):
            found.exclusive.append(list(dict.fromkeys(environment["file"] for environment in environments)))
    return found


def _parse_path(value: Any, at: Location, findings: Findings) -> Any:
    clean = shapes.word(value, at, findings)
    return plan_path(clean) if isinstance(clean, str) else clean


_ENVIRONMENT = record({"file": _parse_path, "requires": list_of(_parse_path)}, required=("file",))
_GROUP = record({"environments": list_of(_ENVIRONMENT), "mutually_exclusive": shapes.boolean})
_MAP = record({"topics": list_of(record({"environment_groups": list_of(_GROUP)}))})


def _check(capabilities: Any, findings: Findings) -> None:
    """Files that the plan lacks are not reported: every shipped map lists some."""
    if isinstance(capabilities, dict) and capabilities and "topics" not in capabilities:
        findings.warn(("topics",), "is missing, so the map lists no environment")
