"""Reads a workflow's input from the command line."""

import contextlib
import json
import os
from collections import Counter
from typing import Any

import click
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import YAMLError

# Mistral's default for [engine] execution_field_size_limit_kb is 1 MB; operators raise it.
MAX_BYTES = 16 * 1024 * 1024


class _JsonConstructor(SafeConstructor):
    """JSON has no dates, so they stay as they were typed."""


_JsonConstructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def _make_refusal(reason: str) -> click.BadParameter:
    return click.BadParameter(reason, param_hint="INPUT")


def _read_file(name: str) -> bytes:
    try:
        with click.open_file(name, "rb") as file:
            return bytes(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise _make_refusal(f"cannot read {name}: {error.strerror}.") from error


def _refuse_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise _make_refusal(f"it has the duplicate key {key}.")
    return dict(pairs)


def _parse(data: bytes) -> Any:
    with contextlib.suppress(ValueError):  # YAML reads most JSON, but not its surrogate pairs.
        return json.loads(data, object_pairs_hook=_refuse_duplicates)
    parser = YAML(typ="safe", pure=True)
    parser.Constructor = _JsonConstructor
    return parser.load(data)


def _describe_cause(error: Exception) -> str:
    """The parser's own text quotes the input, which may hold a password."""
    mark = getattr(error, "problem_mark", None)
    place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
    if isinstance(error, DuplicateKeyError):
        return f"it has a duplicate key{place}."
    return (
        f"it is not JSON, or YAML that JSON can hold{place}. If a value holds signs, put it in single quotes."
    )


def _as_json(value: dict[Any, Any]) -> dict[str, Any]:
    """Encoded piece by piece, since a few YAML aliases can stand for gigabytes."""
    text = bytearray()
    for piece in json.JSONEncoder(allow_nan=False).iterencode(value):
        text += piece.encode()
        if len(text) > MAX_BYTES:
            raise _make_refusal(f"it is larger than {MAX_BYTES >> 20} MB.")
    return dict(json.loads(text))


def read_input(source: str) -> dict[str, Any]:
    """``source`` is JSON or YAML text, a file's name, or ``-``."""
    is_file = source == "-" or os.path.exists(source)  # noqa: PTH110 (Path.exists raises on long text)
    data = _read_file(source) if is_file else os.fsencode(source)
    if len(data) > MAX_BYTES:
        raise _make_refusal(f"it is larger than {MAX_BYTES >> 20} MB.")
    try:
        value = _parse(data)
        if value is None and is_file:  # As a failed export leaves it. Defaults could name the wrong plan.
            raise _make_refusal("it is empty. To run with the defaults, leave INPUT out.")
        if isinstance(value, dict | None):
            return _as_json(value or {})
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise _make_refusal(_describe_cause(error)) from None
    if isinstance(value, str) and not is_file:
        raise _make_refusal(
            f"there is no file named {source}, and it is not a mapping such as 'container: name'."
        )
    raise _make_refusal("it must map input names to values, as in 'container: name'.")
