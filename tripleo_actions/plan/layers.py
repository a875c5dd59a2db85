"""The Heat environments of a plan, in the order in which they override one another."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import Problem, suggestion
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.parsed import parsed

VALUE_SECTIONS = ("parameter_defaults", "parameters")
_MAP_SECTIONS = (*VALUE_SECTIONS, "resource_registry", "parameter_merge_strategies")
_SECTIONS = (*_MAP_SECTIONS, "encrypted_param_names", "event_sinks")


@dataclass(frozen=True)
class Layer:
    file: str
    data: Mapping[str, Any]
    part: str | None = None
    """Where in plan-environment.yaml it stands."""

    @property
    def source(self) -> str:
        return f"{self.file}: {self.part}" if self.part else self.file


@dataclass(frozen=True)
class Setting:
    value: Any
    source: str


def layers(plan: Plan) -> list[Layer]:
    """Files first, then inline environments, then the plan's own values and registry."""
    settings = environment.load(plan)
    environment.check(plan)
    given = [Layer(path, parsed(plan, path) or {}) for path in settings.paths]
    given += [
        Layer(PLAN_ENVIRONMENT, entry.data, f"environments[{index}]")
        for index, entry in enumerate(settings.environments)
        if entry.data
    ]
    if problems := [problem for layer in given for problem in _faults(plan, layer)]:
        raise InvalidPlan("An environment is not valid", problems)
    underived = {
        name: value for name, value in settings.passwords.items() if name not in settings.derived_parameters
    }
    own = [
        ("passwords", {"parameter_defaults": underived}),
        ("derived_parameters", {"parameter_defaults": settings.derived_parameters}),
        ("parameter_defaults", {"parameter_defaults": settings.parameter_defaults}),
        ("resource_registry", {"resource_registry": settings.resource_registry}),
    ]
    return given + [Layer(PLAN_ENVIRONMENT, data, part) for part, data in own]


def merged(environments: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for data in environments:
        result = deep_merge(result, {section: value for section, value in data.items() if value})
    return result


def deep_merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Maps merge, everything else replaces, and null leaves a map alone. Neither input changes."""
    result = dict(base)
    for key, value in over.items():
        earlier = result.get(key)
        if isinstance(earlier, dict) and isinstance(value, dict | None):
            result[key] = deep_merge(earlier, value or {})
        else:
            result[key] = value
    return result


def settings(plan: Plan) -> dict[str, Setting]:
    """Every value that the plan sets, and the last layer that had a say in it."""
    stack = layers(plan)
    values = merged(layer.data for layer in stack)
    return {
        str(name): Setting(values[section][name], layer.source)
        for section in VALUE_SECTIONS
        for layer in stack
        for name in layer.data.get(section) or {}
    }


def values(plan: Plan) -> dict[str, Any]:
    return {name: setting.value for name, setting in settings(plan).items()}


def _faults(plan: Plan, layer: Layer) -> Iterator[Problem]:
    def problem(section: str | None, message: str) -> Problem:
        if layer.part:
            return Problem(message, layer.file, field=".".join(filter(None, (layer.part, section))))
        source = yaml_io.parse(plan[layer.file], layer.file, unique_keys=False)
        return source.problem([section] if section else [], message)

    if not isinstance(layer.data, dict):
        yield problem(None, "an environment must be a map")
        return
    for section, content in layer.data.items():
        if section not in _SECTIONS:
            yield problem(str(section), f"Heat knows no such section{suggestion(str(section), _SECTIONS)}")
        elif section in _MAP_SECTIONS and not isinstance(content or {}, dict):
            yield problem(section, "must be a map")
