"""Heat's templates and environments as data. Callers must not change what they get: it is cached."""

import json
from contextlib import suppress
from dataclasses import replace
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, LimitExceeded, Problem
from overcloud_pack.yaml_io.values import MAX_DEPTH, MAX_VALUES, DuplicateKey
from tripleo_actions.plan.files import CAPABILITIES_MAP, NETWORK_DATA, ROLES_DATA, Files, Plan

_CACHED_SOURCE_BYTES = 8 * 2**20
# With its lines, a file takes some thirty times its size.
_CACHED_DOCUMENT_BYTES = 2**20
_VERSION_KEYS = ("heat_template_version", "HeatTemplateFormatVersion", "AWSTemplateFormatVersion")


def parse_file(plan: Plan, path: str) -> Any:
    """One of the plan's environments, or a template whose structure alone is of interest."""
    return _parse(plan, path)[0]


@cached(
    LRUCache(_CACHED_DOCUMENT_BYTES, getsizeof=lambda source: len(source.content) + 200),
    key=lambda plan, path: (path, plan.digest(path)),
    lock=Lock(),
)
def read_document(plan: Plan, path: str) -> yaml_io.Document:
    """The same, with the line of each value."""
    return yaml_io.Document(path, parse_file(plan, path), plan[path])


def parse_environment_data(content: bytes, path: str) -> Any:
    """python-heatclient reads a JSON environment as YAML, in which `1e3` is text."""
    try:
        return _parse_yaml(content, path)
    except InvalidFile:
        with suppress(ValueError):
            return _parse_json(content, path)
        raise


def parse_template_data(content: bytes, path: str) -> Any:
    """Heat tries JSON first."""
    with suppress(ValueError):
        return _parse_json(content, path)
    return _parse_yaml(content, path)


def as_template(content: bytes, path: str) -> dict[str, Any] | None:
    """The data of a file that may be anything, if it is a Heat template."""
    if any(key.encode() in content for key in _VERSION_KEYS):
        with suppress(InvalidFile):
            data = parse_template_data(content, path)
            if isinstance(data, dict) and data.keys() & _VERSION_KEYS:
                return data
    return None


def is_foreign(files: Files, path: str) -> bool:
    """Whether a file with the name of a meta file holds something else, and no source could need it."""
    if path not in files or path not in (ROLES_DATA, NETWORK_DATA, CAPABILITIES_MAP):
        return False
    if any(other.endswith(".j2.yaml") for other in files):
        return False
    try:
        data = _parse_yaml(files[path], path)
    except (InvalidFile, LimitExceeded):
        return False
    if path == CAPABILITIES_MAP:
        return bool(data) and not (isinstance(data, dict) and "topics" in data)
    is_named_list = isinstance(data, list) and any(isinstance(item, dict) and "name" in item for item in data)
    return bool(data) and not is_named_list


def find_repeated_keys(content: bytes, path: str) -> list[Problem]:
    """Heat and TripleO keep the last value of a repeated key, and say nothing."""
    try:
        yaml_io.parse(content, path)
    except InvalidFile as error:
        repeats = (problem for problem in error.problems if isinstance(problem, DuplicateKey))
        return [
            replace(repeat, message=f"{repeat.message}; the earlier value is lost")
            for repeat in sorted(repeats, key=lambda key: key.line or 0)
        ]
    return []


def _parse_yaml(content: bytes, path: str) -> Any:
    """As in Heat, a repeated key is no error."""
    return yaml_io.load(content, path, unique_keys=False)


def _parse_json(content: bytes, path: str) -> Any:
    """Within the same limits as YAML."""
    if len(content) > yaml_io.MAX_BYTES:
        raise LimitExceeded("A file is too large", [Problem(f"the limit is {yaml_io.MAX_BYTES} bytes", path)])
    with suppress(RecursionError):
        data = json.loads(content)
        level, count = [data], 1
        for _ in range(MAX_DEPTH):
            groups = (item.values() if isinstance(item, dict) else item for item in level)
            level = [
                item for group in groups if not isinstance(group, str | float | int | None) for item in group
            ]
            if (count := count + len(level)) > MAX_VALUES:
                break
            if not level:
                return data
    cause = f"over {MAX_VALUES} values, or nested more than {MAX_DEPTH} levels deep"
    raise LimitExceeded("A JSON file is too large", [Problem(cause, path)])


@cached(
    LRUCache(_CACHED_SOURCE_BYTES, getsizeof=lambda item: item[1] + 200),
    key=lambda plan, path: plan.digest(path),
    lock=Lock(),
)
def _parse(plan: Plan, path: str) -> tuple[Any, int]:
    content = plan[path]
    return parse_environment_data(content, path), len(content)
