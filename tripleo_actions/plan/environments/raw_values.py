"""The values that a plan gives, read as far as its files allow. Masking must work on a broken plan too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from overcloud_pack.errors import PackError
from tripleo_actions.plan import inputs, plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.templates.parsing import parse_file

_VALUE_SECTION = re.compile(rb"parameter_defaults|parameters|passwords")
_TEMPLATE = re.compile(rb"(?m)^heat_template_version:")


@dataclass
class RawValues:
    settings: dict[str, Any] = field(default_factory=dict)
    """plan-environment.yaml, unchecked."""
    environments: list[dict[str, Any]] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """The files whose values are not known."""

    def section(self, name: str) -> dict[Any, Any]:
        return _as_map(self.settings.get(name))

    def value_maps(self) -> Iterator[dict[Any, Any]]:
        for data in self.environments:
            yield from (_as_map(data.get(section)) for section in layers.VALUE_SECTIONS)
        yield from map(self.section, ("passwords", "derived_parameters", "parameter_defaults"))

    def has_value(self, name: str) -> bool:
        return any(values.get(name) not in (None, "") for values in self.value_maps())


def read_values_leniently(plan: Plan) -> RawValues:
    found = RawValues()

    def read(path: str) -> dict[str, Any]:
        try:
            data = (parse_file(plan, path) or {}) if path in plan else None
        except PackError:
            data = None
        if not _is_readable(data):
            found.unreadable.append(path)
        return _as_map(data)

    if settings := plan_environment.load_if_valid(plan):
        found.settings = plan_environment.read_document(plan)
        found.environments = [entry.data or {} for entry in settings.environments]
        if not all(map(_is_readable, found.environments)):
            found.unreadable.append(PLAN_ENVIRONMENT)
        found.environments += map(read, settings.paths)
        found.environments += [read(inputs.VALUES_FILE)] if inputs.VALUES_FILE in plan else []
    elif plan:
        found.settings = read(PLAN_ENVIRONMENT)
        found.unreadable = [PLAN_ENVIRONMENT]
    return found


def read_environment(plan: Plan, path: str) -> dict[str, Any] | None:
    """The data of a file that may be anything, if it reads as an environment."""
    content = plan.get(path, b"").replace(b"\0", b"")
    # A real tree has hundreds of templates, and none need be parsed for this.
    if not _VALUE_SECTION.search(content) or _TEMPLATE.search(content):
        return None
    try:
        data = parse_file(plan, path)
    except PackError:
        return None
    if not isinstance(data, dict) or "heat_template_version" in data:
        return None
    has_values = "parameter_defaults" in data or isinstance(data.get("passwords"), dict)
    return data if has_values or path == PLAN_ENVIRONMENT or data.keys() <= {*layers.SECTIONS} else None


def _is_readable(data: Any) -> bool:
    return isinstance(data, dict) and all(
        isinstance(data.get(section) or {}, dict) for section in layers.VALUE_SECTIONS
    )


def _as_map(data: Any) -> dict[Any, Any]:
    return data if isinstance(data, dict) else {}
