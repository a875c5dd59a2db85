"""Which values Heat evaluates when it validates templates. Only those can change its answer.

It evaluates conditions, and what a group or a chain needs to build its members. A value also steers if a
property passes it to a parameter that does. Names are not told apart by template, to err on the safe side.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

# Stands for a name that is itself computed.
_ANY = "*"
# A resource with one of these properties builds a nested stack from them, whatever its type is called.
_BUILDS_MEMBERS = frozenset(
    ("resource_def", "resource", "resources", "LaunchConfigurationName", "TemplateURL")
)
# The properties of those members are passed on; a count does not change the one member that is validated.
_PASSED_ON = ("resource_properties", "properties")
_CLOUDFORMATION = ("HeatTemplateFormatVersion", "AWSTemplateFormatVersion")
_COUNTS = ("count", "desired_capacity")

_Sources = dict[str, set[tuple[str, bool]]]
"""By property: each parameter that it reads, and whether it passes that on as it is."""


@dataclass(frozen=True)
class ValidationInputs:
    names: frozenset[str]
    tested: frozenset[str]
    """Names that steer only by being empty or not, as a count that a condition compares with 0."""
    passed: frozenset[str]
    """The names of all properties."""

    def reduced(self, values: Mapping[Any, Any]) -> list[tuple[str, Any]]:
        """What Heat's validation sees of these values."""
        seen = {
            str(name): value for name, value in values.items() if name in self.names or _ANY in self.names
        }
        for name in (self.tested & values.keys()) - seen.keys():
            value = values[name]
            is_full = all(value) if isinstance(value, list) else type(value) in (int, dict)
            seen[name] = [type(value).__name__, "full" if value and is_full else [value]]
        return sorted(seen.items())

    def may_be_passed(self, name: str) -> bool:
        """Whether a parent template might give this parameter a value."""
        return bool(self.passed & {name, _ANY})


def find_inputs(templates: Iterable[Mapping[str, Any]]) -> ValidationInputs:
    names: set[str] = set()
    tested: set[str] = set()
    sources: _Sources = defaultdict(set)
    for template in templates:
        if template.keys() & _CLOUDFORMATION:
            return ValidationInputs(frozenset([_ANY]), frozenset(), frozenset([_ANY]))
        names.update(_find_in_condition(template.get("conditions"), tested), _find_deciding(template, tested))
        for resource in _map(template.get("resources")).values():
            for key, value in _map(resource).items():
                if key == "properties":
                    names.update(_find_in_properties(value, sources))
                elif key not in ("metadata", "condition"):
                    names.update(_read(value))
    ahead = [*names, *tested]
    while ahead:
        name = ahead.pop()
        for source, as_it_is in sources.get(name, ()):
            kind = tested if as_it_is and name not in names else names
            if source not in kind:
                kind.add(source)
                ahead.append(source)
    return ValidationInputs(frozenset(names), frozenset(tested), frozenset(sources))


def _find_in_condition(data: Any, tested: set[str]) -> Iterator[str]:
    """Note the names that are only compared with an empty value, and yield the others."""
    match data:
        case {"equals": [one, other]} if _is_bare(one) and other in (0, "", [], {}):
            tested.add(one["get_param"])
        case {"get_param": _}:
            yield from _read(data)
        case dict() | list():
            for item in data.values() if isinstance(data, dict) else data:
                yield from _find_in_condition(item, tested)


def _find_in_properties(properties: Any, sources: _Sources) -> Iterator[str]:
    """Note what each property reads, and yield the names that steer."""
    if _is_computed(properties):
        sources[_ANY] = set()
        yield from _read(properties)
    elif (keys := _map(properties).keys()) & _BUILDS_MEMBERS or keys >= {"servers", "config"}:
        yield from _find_in_group(properties, sources)
    for key, value in _map(properties).items():
        sources[key].update((name, _is_bare(value)) for name in _read(value))


def _find_in_group(definition: Mapping[str, Any], sources: _Sources) -> Iterator[str]:
    """Heat reports a function that fails here. A bare `get_param` cannot fail once its type is checked."""
    for key, value in definition.items():
        if key in _PASSED_ON and not _is_computed(value):
            yield from _find_in_properties(value, sources)
            yield from (name for item in _map(value).values() if not _is_bare(item) for name in _read(item))
        elif key in ("resource_def", "resource") and not _is_computed(value):
            yield from _find_in_group(_map(value), sources)
        elif key in (*_PASSED_ON, "resource_def", "resource"):
            sources[_ANY] = set()
            yield from _read(value)
        elif not (key in _COUNTS and _is_bare(value)):
            yield from _read(value)


def _find_deciding(data: Any, tested: set[str]) -> Iterator[str]:
    """What the conditions inside resources and outputs read, and the names that `get_attr` checks."""
    for key, value in _list_entries(data):
        if key == "condition":
            yield from _find_in_condition(value, tested)
        elif key == "if":
            yield from _find_in_condition(value[:1] if isinstance(value, list) else value, tested)
        elif key in ("get_attr", "get_resource"):
            yield from _read(value[:2] if isinstance(value, list) else value)


def _read(data: Any) -> Iterator[str]:
    for key, value in _list_entries(data):
        if key == "get_param":
            name = value[0] if isinstance(value, list) and value else value
            yield name if isinstance(name, str) else _ANY


def _list_entries(data: Any) -> Iterator[tuple[Any, Any]]:
    ahead = [data]
    while ahead:
        if isinstance(item := ahead.pop(), dict):
            yield from item.items()
            ahead += item.values()
        elif isinstance(item, list):
            ahead += item


def _is_bare(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and isinstance(value.get("get_param"), str)


def _is_computed(value: Any) -> bool:
    """Whether a function stands where a map of properties would."""
    return len(_map(value)) == 1 and bool(
        value.keys() & {"get_param", "if", "map_merge", "map_replace", "yaql"}
    )


def _map(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}
