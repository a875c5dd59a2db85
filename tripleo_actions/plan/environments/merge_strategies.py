"""`parameter_merge_strategies`, applied as Heat applies them to a list of environment files."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from overcloud_pack.errors import suggest_name

SECTION = "parameter_merge_strategies"

_OVERWRITE, _MERGE, _DEEP_MERGE = _STRATEGIES = ("overwrite", "merge", "deep_merge")


class Finding(NamedTuple):
    environment: int
    """Its place in the list."""
    location: tuple[str, ...]
    message: str


@dataclass
class Merged:
    values: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By section: the values that have a strategy, but for those that Heat would refuse to merge."""
    refusals: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)


class _Unmergeable(Exception):
    pass


class _Step(NamedTuple):
    """One environment sets a name."""

    environment: int
    section: str
    value: Any
    strategies: Mapping[str, Any]
    starts_section: bool
    """Heat takes the first environment that has a section as it is."""


def apply(
    environments: Sequence[Mapping[str, Any]], sections: Sequence[str], type_of: Callable[[str], str | None]
) -> Merged:
    """`type_of` gives a parameter's type, or None if no template declares it."""
    merged = Merged({section: {} for section in sections})
    named = {name for data in environments for name in data.get(SECTION) or {}}
    if not named:
        return merged
    merged.warnings += [
        Finding(
            index,
            (SECTION, name),
            f"Heat ignores this unknown strategy{suggest_name(str(given), _STRATEGIES)}",
        )
        for index, data in enumerate(environments)
        for name, given in (data.get(SECTION) or {}).items()
        if given not in _STRATEGIES
    ]
    for name, steps in _collect_steps(environments, sections).items():
        if name in named or any("default" in step.strategies for step in steps):
            strategy = _merge_name(name, steps, type_of, merged)
            if strategy == _OVERWRITE and len(steps) > 1:
                merged.warnings += _find_without_effect(name, environments)
    return merged


def _find_without_effect(name: str, environments: Sequence[Mapping[str, Any]]) -> list[Finding]:
    message = "has no effect: Heat takes the strategy from the first environment that sets the parameter"
    return [
        Finding(index, (SECTION, name), message)
        for index, data in enumerate(environments)
        if (data.get(SECTION) or {}).get(name) in (_MERGE, _DEEP_MERGE)
    ]


def _collect_steps(
    environments: Sequence[Mapping[str, Any]], sections: Sequence[str]
) -> dict[str, list[_Step]]:
    steps: dict[str, list[_Step]] = {}
    started = set()
    for index, data in enumerate(environments):
        for section in (section for section in data if section in sections and data[section]):
            for name, value in data[section].items():
                step = _Step(index, section, value, data.get(SECTION) or {}, section not in started)
                steps.setdefault(name, []).append(step)
            started.add(section)
    return steps


def _merge_name(
    name: str, steps: list[_Step], type_of: Callable[[str], str | None], merged: Merged
) -> str | None:
    """Add the name's values or its refusal to `merged`, and return its strategy."""
    values: dict[str, Any] = {}
    strategy = None
    for step in steps:
        if step.value is None:
            # Heat passes over an empty value, but for one in the first environment.
            values.setdefault(step.section, None)
            continue
        default = step.strategies.get("default", _OVERWRITE)
        wanted = step.strategies.get(name, strategy or default)
        wanted = wanted if wanted in _STRATEGIES else default
        try:
            if strategy not in (None, wanted) and type_of(name):
                raise _Unmergeable(
                    f"its strategy is {wanted} here, but {strategy} in the first environment that sets it"
                )
            strategy, value = wanted, step.value
            if strategy in (_MERGE, _DEEP_MERGE) and not step.starts_section and (kind := type_of(name)):
                value = _merge_value(kind, values.get(step.section), value, strategy == _DEEP_MERGE)
        except _Unmergeable as cause:
            message = f"Heat refuses to merge this parameter: {cause}"
            merged.refusals.append(Finding(step.environment, (step.section, name), message))
            return None
        values[step.section] = value
    for section, value in values.items():
        merged.values[section][name] = value
    return strategy


def _merge_value(kind: str, old: Any, new: Any, deep: bool) -> Any:
    if kind == "json":
        return _merge_maps(old, _as_json(new), deep)
    if kind == "commadelimitedlist" and isinstance(new, str | list):
        return _merge_lists(old, new)
    if kind == "string":
        return _merge_texts("" if old is None else old, new)
    raise _Unmergeable(
        f"a {kind} cannot be merged; give it the strategy overwrite"
        if kind in ("number", "boolean")
        else "its value must be a list, or text"
    )


def _as_json(value: Any) -> Any:
    try:
        return json.loads(value) if value and isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise _Unmergeable("its value is not JSON") from None


def _merge_maps(old: Any, new: Any, deep: bool) -> Any:
    if not old:
        return new
    if not isinstance(new, dict):
        raise _Unmergeable("of the type json, only maps merge")
    given = {key: value for key, value in new.items() if value is not None}
    if given and not isinstance(old, dict):
        raise _Unmergeable("the earlier value is not written as a map")
    if deep:
        given = {key: _merge_deeply(old, key, value) for key, value in given.items()}
    return old | given if given else old


def _merge_deeply(old: dict[str, Any], key: str, new: Any) -> Any:
    if isinstance(new, dict):
        return _merge_maps(old.get(key), new, deep=True)
    if isinstance(new, list):
        return _merge_lists(old.get(key), new)
    return _merge_texts(old.get(key, ""), new) if isinstance(new, str) else new


def _merge_lists(old: Any, new: str | list[Any]) -> Any:
    if not old:
        return new
    if type(old) is not type(new):
        raise _Unmergeable("only two lists merge, or two texts with commas")
    return f"{old},{new}" if isinstance(new, str) else [*old, *new]


def _merge_texts(old: Any, new: Any) -> str:
    if not isinstance(old, str) or not isinstance(new, str):
        raise _Unmergeable("text merges only with text; put the value in quotes")
    return old + new
