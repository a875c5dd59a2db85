"""YAML reads 1.10 as 1.1 and 0644 as 420. A command or a file gets them as they were typed."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from overcloud_pack.yaml_io import Document


@dataclass(frozen=True)
class _Numeral:
    text: str
    value: float


class _NumbersAsText(yaml.CSafeLoader):
    pass


for _tag in ("int", "float", "timestamp"):
    _NumbersAsText.add_constructor(f"tag:yaml.org,2002:{_tag}", yaml.CSafeLoader.construct_scalar)  # type: ignore[type-var]


def mark_numerals(source: Document) -> Any:
    """The document's data, with the spelling of the numbers that are values for servers."""
    with suppress(yaml.YAMLError):
        return _merge_numerals(source.data, yaml.load(source.content, _NumbersAsText))
    return source.data


def make_plain(data: Any, as_text: bool) -> Any:
    """As JSON can hold it, and sort it."""
    if isinstance(data, dict):
        mixed = len({type(key) for key in data}) > 1
        return {
            json.dumps(key) if mixed and not isinstance(key, str) else key: make_plain(value, as_text)
            for key, value in data.items()
        }
    if isinstance(data, list):
        return [make_plain(item, as_text) for item in data]
    if isinstance(data, _Numeral):
        return data.text if as_text else data.value
    return data


def _merge_numerals(data: Any, typed: Any, key: Any = None, in_parameters: bool = False) -> Any:
    if isinstance(data, dict) and isinstance(typed, dict) and len(data) == len(typed):
        inside = in_parameters or key == "parameters"
        pairs = zip(data.items(), typed.values(), strict=True)
        return {name: _merge_numerals(value, text, name, inside) for (name, value), text in pairs}
    if isinstance(data, list) and isinstance(typed, list):
        return [_merge_numerals(*pair, None, in_parameters) for pair in zip(data, typed, strict=True)]
    if type(data) not in (int, float) or not isinstance(typed, str) or typed == json.dumps(data):
        return data
    if in_parameters:
        return _Numeral(typed, data)
    return typed if key in ("mode", "once") else data
