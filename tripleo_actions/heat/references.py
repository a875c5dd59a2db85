"""Follows references between a plan's files, and keeps them inside the plan."""

import base64
import json
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from cachetools import LRUCache, cached

from overcloud_pack import yaml_io
from overcloud_pack.errors import LimitExceeded, Problem
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.files import Plan

MAX_DEPTH = 50

_TEMPLATE_SUFFIXES = (".yaml", ".template")
_NOT_MAPPINGS = ("hooks", "restricted_actions")
_CACHED_TEMPLATE_BYTES = 24 * 2**20


@dataclass(frozen=True)
class Reference:
    written: str
    referrer: str
    path: str | None
    """None if it leads out of the plan."""
    is_template: bool


@dataclass(frozen=True)
class _Template:
    text: str
    references: tuple[Reference, ...]


class Linker:
    """Rewrites each reference to the file's URL in Swift, which is its key in Heat's `files`."""

    def __init__(self, plan: Plan, base_url: str) -> None:
        self._plan = plan
        self._base_url = f"{base_url}/"

    def url(self, path: str) -> str:
        return self._base_url + quote(path)

    def registry(self, entries: Mapping[str, Any], file: str, found: dict[str, Reference]) -> dict[str, Any]:
        """The registry with its paths made absolute. `found` gains each reference, by its URL."""
        base = str(entries.get("base_url") or ".").rstrip("/")

        def linked(key: str, value: Any) -> Any:
            if isinstance(value, dict):
                return {inner: linked(inner, each) for inner, each in value.items()}
            if not isinstance(value, str) or "::" in value or key in _NOT_MAPPINGS:
                return value
            written = value if base == "." or _is_absolute(value) else f"{base}/{value}"
            reference = self._resolve(written, file, is_template=True)
            found[self._target(reference)] = reference
            return self._target(reference)

        return {key: linked(key, value) for key, value in entries.items() if key != "base_url"}

    def gather(self, references: list[Reference]) -> dict[str, str]:
        """The text of every file that these lead to, by URL."""
        files: dict[str, str] = {}
        seen: set[tuple[str | None, bool]] = set()
        problems: list[Problem] = []
        for _ in range(MAX_DEPTH):
            following, references = references, []
            for reference in following:
                path = reference.path
                if path is None or path not in self._plan:
                    problems.append(self._problem(reference))
                elif (path, reference.is_template) not in seen:
                    seen.add((path, reference.is_template))
                    references += self._add(path, reference.is_template, files)
        if problems:
            raise InvalidPlan("A reference cannot be followed", dict.fromkeys(problems))
        if references:
            problem = Problem(f"references nest more than {MAX_DEPTH} files deep", references[0].referrer)
            raise LimitExceeded("The templates are nested too deeply", [problem])
        return files

    def _add(self, path: str, is_template: bool, files: dict[str, str]) -> tuple[Reference, ...]:
        if is_template:
            template = self._template(path)
            files[self.url(path)] = template.text
            return template.references
        try:
            text = self._plan[path].decode()
        except UnicodeDecodeError:
            # As python-heatclient sends a binary file.
            text = base64.b64encode(self._plan[path]).decode()
        files.setdefault(self.url(path), text)
        return ()

    @cached(
        LRUCache(_CACHED_TEMPLATE_BYTES, getsizeof=lambda template: len(template.text) + 500),
        key=lambda self, path: (self._base_url, path, self._plan.digest(path)),
        lock=Lock(),
    )
    def _template(self, path: str) -> _Template:
        references: list[Reference] = []

        def linked(key: Any, value: Any) -> Any:
            if isinstance(value, dict):
                return {inner: linked(inner, each) for inner, each in value.items()}
            if isinstance(value, list):
                return [linked(None, item) for item in value]
            if isinstance(value, str) and (
                key == "get_file" or (key == "type" and value.endswith(_TEMPLATE_SUFFIXES))
            ):
                references.append(self._resolve(value, path, is_template=key == "type"))
                return self._target(references[-1])
            return value

        data = yaml_io.load(self._plan[path], path, unique_keys=False)
        return _Template(json.dumps(linked(None, data), separators=(",", ":")), tuple(references))

    def _resolve(self, written: str, referrer: str, is_template: bool) -> Reference:
        if written.startswith(self._base_url):
            path = posixpath.normpath(unquote(written.removeprefix(self._base_url)))
        else:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(referrer), written))
        outside = path.split("/")[0] in ("", "..") or (
            _is_absolute(written) and not written.startswith(self._base_url)
        )
        return Reference(written, referrer, None if outside else path, is_template)

    def _target(self, reference: Reference) -> str:
        return reference.written if reference.path is None else self.url(reference.path)

    def _problem(self, reference: Reference) -> Problem:
        lines = self._plan[reference.referrer].decode(errors="replace").splitlines()
        line = next((number for number, text in enumerate(lines, 1) if reference.written in text), None)
        fault = (
            "is outside the plan"
            if reference.path is None
            else f"names {reference.path}, which is not in the plan"
        )
        return Problem(f"{reference.written} {fault}", reference.referrer, line)


def _is_absolute(reference: str) -> bool:
    return reference.startswith("/") or bool(urlsplit(reference.partition("/")[0]).scheme)
