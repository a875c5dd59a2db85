"""HOT's parameter types. Each takes the spellings that Heat takes, and gives one form."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

Kind = Literal["string", "number", "boolean", "comma_delimited_list", "json"]

_TRUE = {"1", "t", "true", "on", "y", "yes"}
_FALSE = {"0", "f", "false", "off", "n", "no"}


def convert(kind: Kind, value: Any) -> Any:
    """Raise ValueError if it is not of that type. The text never quotes the value, which may be hidden."""
    return _CONVERTERS[kind](value)


def _parse_string(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError("must be a string")
    return str(value)


def _parse_number(value: Any) -> int | float:
    for numeric in (int, float):
        with suppress(ValueError, OverflowError):
            number = numeric(str(value))
            if math.isfinite(number):
                return number
    raise ValueError("must be a number")


def _parse_boolean(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in _TRUE | _FALSE:
        raise ValueError("must be true or false")
    return word in _TRUE


def _list(value: Any) -> list[str]:
    if isinstance(value, str):
        return value.split(",") if value else []
    if not isinstance(value, list) or not all(isinstance(item, str | int | float) for item in value):
        raise ValueError("must be a list of strings, or one string with commas")
    items = [str(item) for item in value]
    if any("," in item for item in items):
        raise ValueError("an item holds a comma, at which Heat would split it")
    return items


def _parse_json(value: Any) -> Any:
    if value == "":
        return value
    with suppress(ValueError, RecursionError):
        parsed = json.loads(value) if isinstance(value, str) else value
        if isinstance(parsed, dict | list):
            return parsed
    raise ValueError("must be a JSON object or list")


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "string": _parse_string,
    "number": _parse_number,
    "boolean": _parse_boolean,
    "comma_delimited_list": _list,
    "json": _parse_json,
}
