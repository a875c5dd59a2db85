"""Names in templates that lead nowhere. Heat finds these too, but one at a time and without their lines."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from overcloud_pack.errors import Problem, suggest_name
from overcloud_pack.yaml_io import Location
from tripleo_actions.heat.request.stack_request import Request, parse_template
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.templates.parsing import read_document

_GIVEN_BY_HEAT = ("OS::stack_id", "OS::stack_name", "OS::project_id")
_SECTION_OF = {"get_param": "parameters", "get_resource": "resources", "get_attr": "resources"}
_SECTIONS = (
    *("heat_template_version", "description", "parameter_groups", "parameters"),
    *("resources", "outputs", "conditions", "capabilities"),
)
_Fault = tuple[Location, str]


def find_faults(plan: Plan, request: Request, storage_url: str) -> Iterator[Problem]:
    base, root = f"{storage_url}/{plan.name}/", plan_environment.load(plan).template
    nested = {url: found for url, text in request.files.items() if (found := parse_template(text))}
    registry = request.environment.get("resource_registry", {})
    nested |= {name: nested[url] for name, url in registry.items() if isinstance(url, str) and url in nested}
    by_path = {unquote(url.removeprefix(base)): nested[url] for url in nested if url.startswith(base)}
    for path, template in {root: request.template, **by_path}.items():
        if "heat_template_version" in template:
            for location, message in _find_in_template(template, nested):
                yield read_document(plan, path).problem(location, message)
    declared = _get_section(request.template, "parameters")
    for layer in layers.list_environments(plan):
        for name in layer.section(layers.PARAMETERS):
            if name not in declared and name in request.environment.get(layers.PARAMETERS, ()):
                told = f"the root template does not declare it{suggest_name(str(name), declared)}"
                yield layer.problem(plan, (layers.PARAMETERS, name), told)


def _find_in_template(template: Mapping[str, Any], nested: Mapping[str, Any]) -> Iterator[_Fault]:
    for key in template:
        if key not in _SECTIONS:
            yield (key,), f"Heat knows no such section{suggest_name(key, _SECTIONS)}"
    for section in ("resources", "outputs", "conditions"):
        yield from _find_in_value(template, template.get(section), (section,))
    for name, resource in _get_section(template, "resources").items():
        at = ("resources", name)
        if not isinstance(resource, dict) or not resource.get("type"):
            yield at, "needs a type"
            continue
        needed = resource.get("depends_on") or []
        for other in needed if isinstance(needed, list) else [needed]:
            yield from _look_up(template, "resources", other, (*at, "depends_on"))
        yield from _look_up(template, "conditions", resource.get("condition"), (*at, "condition"))
        yield from _find_unknown_properties(resource, nested, at)
        member = _get_section(_get_section(resource, "properties"), "resource_def")
        yield from _find_unknown_properties(member, nested, (*at, "properties", "resource_def"))


def _find_in_value(template: Mapping[str, Any], value: Any, at: Location) -> Iterator[_Fault]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _find_in_value(template, item, (*at, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if len(value) == 1 and key in _SECTION_OF:
                name = item[0] if isinstance(item, list) and item else item
                yield from _look_up(template, _SECTION_OF[key], name, (*at, key))
            yield from _find_in_value(template, item, (*at, key))


def _look_up(template: Mapping[str, Any], section: str, name: Any, at: Location) -> Iterator[_Fault]:
    known = _get_section(template, section)
    if isinstance(name, str) and name not in (*known, *_GIVEN_BY_HEAT):
        yield at, f"{name} is not among the template's {section}{suggest_name(name, known)}"


def _find_unknown_properties(
    resource: Mapping[str, Any], nested: Mapping[str, Any], at: Location
) -> Iterator[_Fault]:
    """A template that stands in for one of Heat's types has that type's properties."""
    kind = str(resource.get("type"))
    if "heat_template_version" in nested.get(kind, ()) and not kind.startswith("OS::"):
        known = _get_section(nested[kind], "parameters")
        for name in _get_section(resource, "properties"):
            if name not in (*known, "if"):
                yield (
                    (*at, "properties", name),
                    f"its template has no such parameter{suggest_name(name, known)}",
                )


def _get_section(data: Mapping[str, Any], name: str) -> dict[str, Any]:
    return found if isinstance(found := data.get(name), dict) else {}
