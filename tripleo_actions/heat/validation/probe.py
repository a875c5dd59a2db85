"""Heat's validation looks at no given value, and a preview of the whole plan needs every value.

So new values are previewed in a template without resources, which declares them as the plan does.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.validation.tree import Tree, list_nodes

_TYPES = {
    "String": "string",
    "Number": "number",
    "Json": "json",
    "CommaDelimitedList": "comma_delimited_list",
    "Boolean": "boolean",
}
_BOUNDS = {
    "range": {"MinValue": "min", "MaxValue": "max"},
    "length": {"MinLength": "min", "MaxLength": "max"},
    "modulo": {"Step": "step", "Offset": "offset"},
}
_CHOICES = {"AllowedValues": "allowed_values", "AllowedPattern": "allowed_pattern"}


def collect_declarations(tree: Tree, values: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Each distinct way in which the tree declares a value's name."""
    found: dict[str, list[dict[str, Any]]] = {}
    for node in list_nodes(tree):
        for name in values.keys() & (node.get("Parameters") or {}).keys():
            schema = node["Parameters"][name]
            hidden = str(schema.get("NoEcho")).lower() == "true"
            declared = {"type": _TYPES[schema["Type"]], "hidden": hidden}
            declared["constraints"] = list(_list_constraints(schema))
            if declared not in found.setdefault(name, []):
                found[name].append(declared)
    return found


def build_request(declared: Mapping[str, list[dict[str, Any]]], values: Mapping[str, Any]) -> Request:
    parameters = {
        name + "'" * index: declaration
        for name, ways in declared.items()
        for index, declaration in enumerate(ways)
    }
    given = {name: values[name.rstrip("'")] for name in parameters}
    return Request(
        {"heat_template_version": "rocky", "parameters": parameters}, {"parameter_defaults": given}, {}
    )


def _list_constraints(schema: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for kind, keys in _BOUNDS.items():
        if bounds := {new: schema[old] for old, new in keys.items() if old in schema}:
            yield {kind: bounds}
    yield from ({new: schema[old]} for old, new in _CHOICES.items() if old in schema)
