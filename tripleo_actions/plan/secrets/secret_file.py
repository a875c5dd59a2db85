"""A user's file of secret values by name."""

from typing import Any

from yaml import MappingNode, ScalarNode

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, Problem
from tripleo_actions.plan.secrets.declared_secrets import PARAMETER_NAME

_WRAPPERS = ("parameter_defaults", "parameters", "passwords")


def read(content: bytes, file: str) -> dict[str, Any]:
    """A plain value is the text that was typed: `0123` and `no` are passwords, not a number and a boolean."""
    source = yaml_io.parse(content, file)
    data, node = source.data, source.root
    if isinstance(data, dict) and len(data) == 1 and str(next(iter(data))).lower() in _WRAPPERS:
        data, node = next(iter(data.values())), node.value[0][1] if node else None
    if not (data and isinstance(data, dict) and isinstance(node, MappingNode)):
        raise InvalidFile("Invalid secrets", [Problem("must map names to values, as `Name: 'value'`", file)])
    values, problems = {}, []
    for key, value in node.value:
        name = key.value if isinstance(key, ScalarNode) else ""
        # A key without a value may be a piece of a password, so only its line is told.
        if not PARAMETER_NAME.fullmatch(name) or data.get(name) in (None, ""):
            fault = "needs a parameter's name and a value, as `Name: 'value'`"
            problems.append(Problem(fault, file, key.start_mark.line + 1))
        else:
            values[name] = data[name] if isinstance(data[name], str | dict | list) else value.value
    if problems:
        raise InvalidFile("Invalid secrets", problems)
    return values
