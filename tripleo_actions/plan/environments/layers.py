"""The Heat environments of a plan, in the order in which they override one another."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError, Problem, suggest_name
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import inputs, plan_environment, rules
from tripleo_actions.plan.environments import merge_strategies
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.templates import links
from tripleo_actions.plan.templates import resolver as templates
from tripleo_actions.plan.templates.parsing import parse_file, read_document

DEFAULTS, PARAMETERS = VALUE_SECTIONS = ("parameter_defaults", "parameters")
EMPTY = (None, "")
_DOCKER_IMAGE = re.compile(r"Docker(.*Image)")
_MAP_SECTIONS = (*VALUE_SECTIONS, "resource_registry", merge_strategies.SECTION)
SECTIONS = (*_MAP_SECTIONS, "encrypted_param_names", "event_sinks")

# Parts of plan-environment.yaml, and the sections of an environment that set the same names.
_OWN_PARTS: dict[str, tuple[str, ...]] = {
    "derived_parameters": VALUE_SECTIONS,
    "parameter_defaults": VALUE_SECTIONS,
    "resource_registry": ("resource_registry",),
}


@dataclass(frozen=True)
class Layer:
    file: str
    data: Mapping[str, Any]
    part: str | None = None
    """Where in plan-environment.yaml it stands."""

    @property
    def source(self) -> str:
        return f"{self.file}: {self.part}" if self.part else self.file

    def section(self, name: str) -> dict[str, Any]:
        return self.data.get(name) or {}

    def problem(self, plan: Plan, at: tuple[str, ...], message: str) -> Problem:
        if self.part:
            return Problem(message, self.file, field=".".join(map(str, (self.part, *at))))
        return read_document(plan, self.file).problem(at, message)


@dataclass(frozen=True)
class Setting:
    value: Any
    source: str


def list_environments(plan: Plan) -> list[Layer]:
    """The chosen files, then the inline environments."""
    settings = plan_environment.load(plan)
    plan_environment.check(plan)
    given = [Layer(path, parse_file(plan, path) or {}) for path in settings.paths]
    given += [
        Layer(PLAN_ENVIRONMENT, entry.data, f"environments[{index}]")
        for index, entry in enumerate(settings.environments)
        if entry.data
    ]
    if problems := [problem for layer in given for problem in _find_faults(plan, layer)]:
        files = dict.fromkeys(problem.file for problem in problems if problem.file)
        problems += [problem for file in files for problem in yaml_io.find_no_break_spaces(plan[file], file)]
        raise InvalidPlan("An environment is not valid", problems)
    return given


def is_readable(plan: Plan) -> bool:
    try:
        list_environments(plan)
    except PackError:
        return False
    return True


def list_layers(plan: Plan) -> list[Layer]:
    """The environments, then the plan's own passwords, values and registry."""
    given, own = _arrange(plan, list_environments(plan))
    return given + own


def _arrange(plan: Plan, given: list[Layer]) -> tuple[list[Layer], list[Layer]]:
    """A setting that came with the tree, and that an environment of `-e` also has, goes under those."""
    settings = plan_environment.load(plan)
    record = settings.last_push or plan_environment.LastPush()
    flagged = [layer for layer in given if layer.file in record.flags.get("environments", ())]
    own, lower = {}, []
    for part, sections in _OWN_PARTS.items():
        contested = {name for layer in flagged for section in sections for name in layer.section(section)}
        contested &= {*record.files.get(part, ())}
        own[part] = {name: value for name, value in getattr(settings, part).items() if name not in contested}
        if under := {name: value for name, value in getattr(settings, part).items() if name in contested}:
            lower.append(Layer(PLAN_ENVIRONMENT, {sections[0]: under}, part))
    at = given.index(flagged[0]) if lower else 0
    return given[:at] + lower + given[at:], _list_own_layers(plan, settings.model_copy(update=own), given)


def _list_own_layers(
    plan: Plan, settings: plan_environment.PlanEnvironment, given: list[Layer]
) -> list[Layer]:
    defaults = {name: value for layer in given for name, value in layer.section(DEFAULTS).items()}
    replaced = {name for name in settings.passwords_from_environments if defaults.get(name) not in EMPTY}
    replaced |= settings.derived_parameters.keys()
    only_at_root = _find_like_parameter_flags(plan, settings)
    at_root = {name for layer in given for name in layer.section(PARAMETERS)} | only_at_root

    def overriding(values: dict[str, Any]) -> dict[str, Any]:
        # Heat prefers `parameters`, so a value must replace an environment's there too.
        return {
            DEFAULTS: {name: value for name, value in values.items() if name not in only_at_root},
            PARAMETERS: {name: value for name, value in values.items() if name in at_root},
        }

    own = {
        "passwords": {
            DEFAULTS: {name: value for name, value in settings.passwords.items() if name not in replaced}
        },
        "derived_parameters": overriding(settings.derived_parameters),
        "parameter_defaults": overriding(settings.parameter_defaults),
        "resource_registry": {"resource_registry": settings.resource_registry},
    }
    for name, taken in inputs.read_taken(plan).items():
        own[f"{inputs.KEY}.{name} ({taken.source})"] = overriding({name: taken.value})
    return [Layer(PLAN_ENVIRONMENT, data, part) for part, data in own.items()]


def _find_like_parameter_flags(plan: Plan, settings: plan_environment.PlanEnvironment) -> set[str]:
    """In a plain plan, `--set` gives a root parameter as Heat's `--parameter` does: to the root alone."""
    names = settings.last_push.flags.get(DEFAULTS, ()) if settings.last_push else ()
    if not (names and rules.is_plain(plan) and settings.template in plan):
        return set()
    root = templates.Resolver(plan).file(settings.template, is_template=True).template
    return {*names} & root.parameter_types.keys() if root else set()


def read_value_sections(plan: Plan) -> dict[str, Any]:
    """`parameter_defaults` and `parameters` as Heat gets them. Strategies apply among the environments."""
    given = list_environments(plan)
    (lower, own), whose = _arrange(plan, given), rules.read_rules(plan)
    usual, strategic = combine(plan, [layer.data for layer in lower]), merge_by_strategy(plan, given).values
    result = {}
    for section in VALUE_SECTIONS:
        values = usual.get(section, {})
        values = values | {name: value for name, value in strategic[section].items() if name in values}
        for name, value in (entry for layer in own for entry in layer.section(section).items()):
            # From release 14, a tree gives a strategy to the maps of which a site sets only a part.
            merges = whose == "tripleo" or (whose == "tripleo-14" and name in strategic[section])
            earlier = {name: values.get(name)}
            values[name] = merge_deeply(earlier, {name: value})[name] if merges else value
        if values:
            result[section] = values
    return result


def make_tripleos_additions(plan: Plan, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Each image's later name, and RootStackName, which only the environments of edge stacks give."""
    renamed = {
        f"Container{match[1]}": value
        for name, value in defaults.items()
        if (match := _DOCKER_IMAGE.fullmatch(str(name))) and f"Container{match[1]}" not in defaults
    }
    given = (layer.section(DEFAULTS).get("RootStackName") for layer in reversed(list_environments(plan)))
    return {**renamed, "RootStackName": next(filter(None, given), plan.name)}


def merge_by_strategy(plan: Plan, given: list[Layer]) -> merge_strategies.Merged:
    types = cache(lambda: read_declared_types(plan, given))
    return merge_strategies.apply(
        [layer.data for layer in given], VALUE_SECTIONS, lambda name: types().get(name)
    )


def read_declared_types(plan: Plan, given: list[Layer]) -> dict[str, str]:
    """The parameters that Heat knows of when it merges these environments."""
    resolver = templates.Resolver(plan)
    mapped = (
        resolver.resolve(link, layer.file)
        for layer in given
        for link in links.list_registry_links(layer.data.get("resource_registry"))
    )
    return templates.collect_declared_types(plan, plan_environment.load(plan).template, mapped)


def combine(plan: Plan, environments: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """One environment out of several, under the plan's rules and with no strategy applied."""
    return (merge_environments if rules.read_rules(plan) == "tripleo" else _merge_like_heat)(environments)


def _merge_like_heat(environments: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Heat takes a section's first occurrence as it is. Later entries replace whole, and null is ignored."""
    result: dict[str, Any] = {}
    for section, content in (entry for data in environments for entry in data.items()):
        if not content or section == merge_strategies.SECTION:
            continue
        earlier = result.get(section)
        if isinstance(earlier, dict) and isinstance(content, dict):
            result[section] = earlier | {key: value for key, value in content.items() if value is not None}
        elif isinstance(earlier, list) and isinstance(content, list):
            result[section] = earlier + [item for item in content if item not in earlier]
        else:
            result[section] = content
    return result


def merge_environments(environments: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for data in environments:
        result = merge_deeply(result, {section: value for section, value in data.items() if value})
    return result


def merge_deeply(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Maps merge, everything else replaces, and null leaves a map alone. Neither input changes."""
    result = dict(base)
    for key, value in over.items():
        earlier = result.get(key)
        if isinstance(earlier, dict) and isinstance(value, dict | None):
            result[key] = merge_deeply(earlier, value or {})
        else:
            result[key] = value
    return result


def read_settings(plan: Plan) -> dict[str, Setting]:
    """Every value that the plan sets, and the last layer that had a say in it."""
    stack, values = list_layers(plan), read_value_sections(plan)
    return {
        str(name): Setting(values[section][name], layer.source)
        for section in VALUE_SECTIONS
        for layer in stack
        for name, value in layer.section(section).items()
        if name in values.get(section, ()) and (value is not None or values[section][name] is None)
    }


def read_values(plan: Plan) -> dict[str, Any]:
    return {name: setting.value for name, setting in read_settings(plan).items()}


def _find_faults(plan: Plan, layer: Layer) -> Iterator[Problem]:
    if not isinstance(layer.data, dict):
        yield layer.problem(plan, (), "an environment must be a map")
        return
    for section, content in layer.data.items():
        if section not in SECTIONS:
            hint = suggest_name(str(section), SECTIONS)
            yield layer.problem(plan, (str(section),), f"Heat knows no such section{hint}")
        elif section in _MAP_SECTIONS and not isinstance(content or {}, dict):
            yield layer.problem(plan, (section,), "must be a map")
