"""Finds templates, plans and resources: in the inputs themselves, or in the caller's Swift."""

import base64
import json
import posixpath
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from murano_actions.plan import building
from murano_actions.plan.building import Resources
from murano_actions.plan.checks import MAX_PLAN_BYTES
from overcloud_pack import swift_references
from overcloud_pack.errors import InvalidInput, NotFound, Problem
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.yaml_io import Document

Inline = Mapping[str, str | Mapping[str, str]]

_REFERENCE = re.compile(rf"{swift_references.SCHEME}([^/\n]+)/?([^\n]*)")
_FILE_NAME = re.compile(r"[^:{\n]+")


def read_package(
    swift: ObjectStore, template: str | dict[str, Any], resources: str | Inline | None
) -> tuple[Document, Resources]:
    """A template and its resources. One in Swift that is given none has those in its own folder."""
    if not resources and isinstance(template, str) and _REFERENCE.fullmatch(template):
        resources = template.rpartition("/")[0]
    read = cache(
        _open_folder(swift, resources) if isinstance(resources, str) else _open_inline(swift, resources or {})
    )
    if isinstance(template, str) and _FILE_NAME.fullmatch(template):
        content = read(template)
        if content is None:
            raise NotFound(f"The template is not a mapping, and the resources have no file {template[:200]}.")
        return building.parse(content, template), read
    return read_document(swift, template, "template"), read


def read_document(swift: ObjectStore, given: str | dict[str, Any], input_name: str) -> Document:
    if isinstance(given, dict):
        return Document(input_name, given)
    if not _REFERENCE.fullmatch(given):
        return building.parse(given, input_name)
    content = _get(swift, given)
    if content is None:
        raise NotFound(f"There is no {given}.")
    return building.parse(content, given)


def read_parameters(swift: ObjectStore, given: str | dict[str, Any]) -> dict[str, Any]:
    """Those given by reference are a JSON object, which no execution's input shows."""
    if isinstance(given, dict):
        return given
    content = _get(swift, given)
    if content is None:
        raise NotFound(f"There is no {given}.")
    try:
        return dict(json.loads(content).items())
    except (ValueError, AttributeError, RecursionError):
        raise InvalidInput(f"{given} must hold a JSON object.") from None


def _open_folder(swift: ObjectStore, folder: str) -> Resources:
    return lambda path: _get(swift, f"{folder.rstrip('/')}/{path}")


def _open_inline(swift: ObjectStore, resources: Inline) -> Resources:
    by_path = {posixpath.normpath(path): content for path, content in resources.items()}

    def read(path: str) -> bytes | None:
        content = by_path.get(posixpath.normpath(path))
        if isinstance(content, str):
            return _get(swift, content) if _REFERENCE.fullmatch(content) else content.encode(errors="replace")
        return None if content is None else _decode_resource(content, path)

    return read


def _decode_resource(content: Mapping[str, str], path: str) -> bytes:
    try:
        return base64.b64decode("".join(content["base64"].split()), validate=True)
    except (KeyError, ValueError):
        problem = Problem("must be text, a swift:// reference, or {base64: ...}", path, field="resources")
        raise InvalidInput("Invalid input", [problem]) from None


def _get(swift: ObjectStore, reference: str) -> bytes | None:
    if not (place := swift_references.parse(reference)):
        raise InvalidInput(f"{reference} is not of the form {swift_references.SCHEME}CONTAINER/OBJECT.")
    stored = swift.get(*place, MAX_PLAN_BYTES)
    return stored.content if stored else None
