"""The template, environment and files that Heat is sent for one state of a plan."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from typing_extensions import Self

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError, Problem, suggest_name
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.heat.request.references import Linker
from tripleo_actions.plan import plan_environment, rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.templates.resolver import Reference

_VERSION_KEYS = {"heat_template_version", "HeatTemplateFormatVersion", "AWSTemplateFormatVersion"}
_REGISTRY = "resource_registry"


@dataclass(frozen=True)
class Request:
    template: dict[str, Any]
    environment: dict[str, Any]
    files: dict[str, str]
    warnings: tuple[Problem, ...] = ()
    is_plain: bool = False
    """Whether names such as DeployIdentifier are the user's own, like any other."""
    pending: frozenset[str] = frozenset()
    """Parameters whose value another plan's deployment will give. Such a request is only for a preview."""

    @property
    def values(self) -> dict[str, Any]:
        """The root template's parameters as Heat will see them, and all other defaults."""
        declared = self.template.get("parameters") or {}
        defaults = {name: entry["default"] for name, entry in declared.items() if "default" in (entry or {})}
        given = (self.environment.get(section, {}) for section in layers.VALUE_SECTIONS)
        return defaults | {name: value for section in given for name, value in section.items()}

    def with_defaults(self, values: Mapping[str, Any]) -> Self:
        defaults = {**self.environment.get("parameter_defaults", {}), **values}
        return replace(self, environment={**self.environment, "parameter_defaults": defaults})

    def to_dict(self) -> dict[str, Any]:
        return {"template": self.template, "environment": self.environment, "files": self.files}


def build(plan: Plan, storage_url: str) -> Request:
    linker = Linker(plan, f"{storage_url}/{plan.name}")
    mapped: dict[str, Reference] = {}
    merged = layers.combine(
        plan,
        (
            {**layer.data, _REGISTRY: linker.registry(layer.section(_REGISTRY), layer.file, mapped)}
            for layer in layers.list_layers(plan)
        ),
    )
    merged |= layers.read_value_sections(plan)
    root, registry = plan_environment.load(plan).template, merged.get(_REGISTRY, {})
    # A mapping that a later layer overrides is not followed.
    references = [mapped[target] for target in _list_strings(registry) if target in mapped]
    files = linker.gather([Reference(root, PLAN_ENVIRONMENT, root, is_template=True), *references], registry)
    template = json.loads(files.pop(linker.url(root)))
    request = Request(template, merged, files, tuple(linker.warnings), rules.is_plain(plan))
    if request.is_plain:
        return _drop_ignored_values(request, plan)
    return request.with_defaults(layers.make_tripleos_additions(plan, merged.get(layers.DEFAULTS, {})))


def _drop_ignored_values(request: Request, plan: Plan) -> Request:
    """In all but the first environment that has the section, Heat ignores a name that nothing declares."""
    if STEPS_FILE in plan:
        return request  # A step may read any value.
    stack, sections, warnings = layers.list_layers(plan), {}, [*request.warnings]
    declared = layers.read_declared_types(plan, stack)
    for section in (name for name in layers.VALUE_SECTIONS if name in request.environment):
        values = {name: value for name, value in request.environment[section].items() if name in declared}
        for index, layer in enumerate(layer for layer in stack if layer.section(section)):
            unknown = {name: value for name, value in layer.section(section).items() if name not in declared}
            if index == 0 or layer.file == PLAN_ENVIRONMENT:
                values |= unknown
                continue
            warnings += [
                layer.problem(
                    plan, (section, name), f"no template declares it{suggest_name(str(name), declared)}"
                )
                for name in unknown
            ]
        sections[section] = values
    return replace(request, environment=request.environment | sections, warnings=tuple(warnings))


def parse_template(text: str | None) -> dict[str, Any] | None:
    """The template that one of a request's files holds, if it holds one."""
    try:
        data = json.loads(text or "null")
    except ValueError:
        try:
            data = json.loads(
                json.dumps(yaml_io.load(text or "", "a template", unique_keys=False), default=str)
            )
        except PackError:
            return None
    return data if isinstance(data, dict) and data.keys() & _VERSION_KEYS else None


def _list_strings(registry: Mapping[str, Any]) -> Iterator[str]:
    for value in registry.values():
        if isinstance(value, dict):
            yield from _list_strings(value)
        elif isinstance(value, str):
            yield value
