"""Heat's tree of parameters: what it declares, in the shapes that TripleO's clients read."""

import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from overcloud_pack.errors import Problem, suggest_name
from tripleo_actions.plan.files import PLAN_ENVIRONMENT
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK

Tree = Mapping[str, Any]

_NODE_KEYS = {"Type": "type", "Description": "description", "ParameterGroups": "parameter_groups"}
_VALUE_KEYS = ("Default", "Value")


def list_nodes(tree: Tree) -> Iterator[Tree]:
    """Parents before their children."""
    yield tree
    for child in (tree.get("NestedParameters") or {}).values():
        yield from list_nodes(child)


def collect_declared(tree: Tree) -> dict[str, Any]:
    """Each parameter, as its first occurrence describes it."""
    found: dict[str, Any] = {}
    for node in list_nodes(tree):
        for name, schema in (node.get("Parameters") or {}).items():
            found.setdefault(name, schema)
    return found


def mask_tree(tree: Tree, secrets: Secrets) -> dict[str, Any]:
    def shown(name: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        hidden = str(schema.get("NoEcho")).lower() == "true"
        values = {key: schema[key] for key in _VALUE_KEYS if schema.get(key)}
        return {
            **schema,
            **{key: MASK if hidden else secrets.redact_value(name, value) for key, value in values.items()},
        }

    result = dict(tree)
    if tree.get("Parameters"):
        result["Parameters"] = {name: shown(name, schema) for name, schema in tree["Parameters"].items()}
    if tree.get("NestedParameters"):
        result["NestedParameters"] = {
            name: mask_tree(child, secrets) for name, child in tree["NestedParameters"].items()
        }
    return result


def flatten_tree(tree: Tree) -> dict[str, Any]:
    resources: dict[str, Any] = {}

    def add(name: str, node: Tree) -> str:
        node_id = str(uuid.uuid4())
        flat = {
            "id": node_id,
            "name": name,
            **{new: node[old] for old, new in _NODE_KEYS.items() if old in node},
        }
        resources[node_id] = flat
        if "Parameters" in node:
            flat["parameters"] = list(node["Parameters"])
        if "NestedParameters" in node:
            flat["resources"] = [add(*child) for child in node["NestedParameters"].items()]
        return node_id

    add("Root", tree)
    parameters = {
        name: {**{key[0].lower() + key[1:]: value for key, value in schema.items()}, "name": name}
        for name, schema in collect_declared(tree).items()
    }
    return {"resources": resources, "parameters": parameters}


def find_undeclared(tree: Tree, names: list[str]) -> list[Problem]:
    known = collect_declared(tree)
    return [
        Problem(
            f"no template declares this parameter{suggest_name(name, known)}", PLAN_ENVIRONMENT, field=name
        )
        for name in names
        if name not in known
    ]


def find_deprecations(tree: Tree, given: Mapping[str, Any], role_names: list[str]) -> dict[str, Any]:
    known = collect_declared(tree)
    groups = (group for node in list_nodes(tree) for group in node.get("ParameterGroups") or [])
    deprecated = {
        name for group in groups if group.get("label") == "deprecated" for name in group["parameters"]
    }
    role_specific = {
        name
        for node in list_nodes(tree)
        for name, schema in (node.get("Parameters") or {}).items()
        if "role_specific" in (schema.get("Tags") or [])
    }
    in_use = (role for role in role_names if float(known.get(f"{role}Count", {}).get("Default") or 0) > 0)
    per_role = (given.get(f"{role}Parameters") for role in in_use)
    return {
        "deprecated": [
            {"parameter": name, "deprecated": True, "user_defined": name in given}
            for name in sorted(deprecated)
        ],
        "unused": [name for name in given if name not in known],
        "invalid_role_specific": sorted(
            {name for values in per_role if isinstance(values, dict) for name in values} - role_specific
        ),
    }
