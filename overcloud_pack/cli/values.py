"""Reads KEY=VALUE from the command line."""

import re
from collections.abc import Iterable
from typing import Any

import click

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_YAML_STARTS = ("[", "{", '"', "'")


def parse_values(assignments: Iterable[str], hint: str = "--set") -> dict[str, Any]:
    """A later value for a name wins. No message repeats a value, which may be a secret."""
    values = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not (equals and name.strip()):
            raise click.BadParameter("write each as KEY=VALUE.", param_hint=hint)
        try:
            values[name.strip()] = _value(text)
        except PackError:
            cause = f"the value of {name} starts as YAML but is not. For plain text, write {name}=\"'...'\"."
            raise click.BadParameter(cause, param_hint=hint) from None
    return values


def _value(text: str) -> Any:
    """Text such as 1.10, 0755 or no stays as it was typed. Heat converts it by its declared type."""
    if text in ("true", "false"):
        return text == "true"
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    return yaml_io.load(text, "the value") if text.startswith(_YAML_STARTS) else text
