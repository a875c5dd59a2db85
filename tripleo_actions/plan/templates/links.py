"""What a Heat file refers to, and which file of the plan each reference means."""

import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator
from typing_extensions import Self

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError, UnsupportedFormat
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.templates.parsing import as_template, parse_environment_data, parse_template_data

LINKS_FILE = "site/plan-links.yaml"
INSTALL_PATH = "/usr/share/openstack-tripleo-heat-templates"

_FORMAT = 1
_TEMPLATE_SUFFIXES = (".yaml", ".template")
_NOT_MAPPINGS = ("hooks", "restricted_actions")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_FILE_URL = re.compile(r"file:(//(localhost)?)?(?=/)", re.IGNORECASE)
# A relative path may climb to the root first.
_INSTALLED = re.compile(rf"(/|(\.\./)+){INSTALL_PATH[1:]}(/|$)")

Kind = Literal["environment", "template", "file"]


@dataclass(frozen=True)
class Link:
    written: str
    """As the file has it, with a registry's `base_url` in front."""
    kind: Kind


Replace = Callable[[Link], str]


def list_links(content: bytes, path: str, kind: Kind) -> list[Link]:
    """The references that python-heatclient would follow from this file. A broken file has none."""
    with suppress(PackError):
        if kind != "environment":
            return _note_links(
                map_template_links, (as_template if kind == "file" else parse_template_data)(content, path)
            )
        if isinstance(data := parse_environment_data(content, path), dict):
            return list_registry_links(data.get("resource_registry"))
    return []


def list_registry_links(registry: Any) -> list[Link]:
    return _note_links(map_registry_links, registry)


def _note_links(walk: Callable[[Any, Replace], Any], data: Any) -> list[Link]:
    found: dict[Link, None] = {}

    def note(link: Link) -> str:
        found[link] = None
        return link.written

    walk(data, note)
    return list(found)


def map_template_links(data: Any, replace: Replace, key: Any = None) -> Any:
    """A copy of a template, with each reference replaced."""
    if isinstance(data, dict):
        return {inner: map_template_links(value, replace, inner) for inner, value in data.items()}
    if isinstance(data, list):
        return [map_template_links(item, replace) for item in data]
    if key == "get_file" and isinstance(data, str):
        return replace(Link(data, "file"))
    if key == "type" and isinstance(data, str) and data.endswith(_TEMPLATE_SUFFIXES):
        return replace(Link(data, "template"))
    return data


def map_registry_links(data: Any, replace: Replace, key: Any = None, base: str = "") -> Any:
    """A copy of a resource registry, with each reference replaced and no `base_url`."""
    if isinstance(data, dict):
        base = str(data.get("base_url") or base)
        entries = ((inner, value) for inner, value in data.items() if inner != "base_url")
        return {inner: map_registry_links(value, replace, inner, base) for inner, value in entries}
    if not isinstance(data, str) or "::" in data or key in _NOT_MAPPINGS:
        return data
    return replace(Link(data if _URL.match(data) else posixpath.join(base, data), "template"))


def find_local_path(written: str) -> str | None:
    """The path that python-heatclient would open, or None if the reference is to another host."""
    path = _as_path(written)
    return None if path is None else unquote(path)


def find_installed_path(path: str) -> str | None:
    """The plan's own path for one under TripleO's install path."""
    path = posixpath.normpath(path)
    return path[found.end() :] or "." if (found := _INSTALLED.match(path)) else None


def plan_path(written: str) -> str:
    """A path as a person gives it for one of the plan's files, such as an environment."""
    path = posixpath.normpath(written.strip())
    return find_installed_path(path) or path


class Links(BaseModel):
    """The references that do not lead to their file by themselves, because it was gathered from outside."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    version: int = _FORMAT
    files: dict[str, dict[str, str]] = {}
    """By referring file: each reference as it is written, and the plan's file that it means."""
    folders: dict[str, str] = {}
    """Absolute folders, and the plan's folder that each one means."""

    @field_validator("files", "folders", mode="before")
    @classmethod
    def _without_empty_entries(cls, given: Any) -> Any:
        return (
            {key: value for key, value in given.items() if value} if isinstance(given, dict) else given or {}
        )

    @field_validator("folders")
    @classmethod
    def _absolute(cls, folders: dict[str, str]) -> dict[str, str]:
        if relative := [folder for folder in folders if not folder.startswith("/")]:
            raise ValueError(f"{relative[0]} is not an absolute path")
        return {posixpath.normpath(folder): target for folder, target in folders.items()}

    @classmethod
    def load(cls, content: bytes) -> Self:
        source = yaml_io.parse(content, LINKS_FILE)
        version = source.data.get("version") if isinstance(source.data, dict) else None
        if isinstance(version, int) and version > _FORMAT:
            raise UnsupportedFormat.of(LINKS_FILE, version, _FORMAT)
        try:
            return cls.model_validate(source.data or {})
        except ValidationError as error:
            raise InvalidPlan("The plan is not valid", source.problems(error)) from None

    def dump(self) -> bytes:
        """Equal links give equal bytes."""
        files = {path: _sort_in_order(targets) for path, targets in self.files.items()}
        data = {"version": _FORMAT, "folders": _sort_in_order(self.folders), "files": _sort_in_order(files)}
        return yaml_io.dump({key: value for key, value in data.items() if value})

    def merged(self, newer: "Links") -> "Links":
        return Links(files=self.files | newer.files, folders=self.folders | newer.folders)

    def resolve(self, written: str, referrer: str) -> str | None:
        """The plan's path for a reference, whether or not it has such a file. None if it leads outside."""
        path = self.files.get(referrer, {}).get(written) or self._unlisted(written, referrer)
        if path is None:
            return None
        path = posixpath.normpath(path)
        return None if path.split("/")[0] in ("", "..") else path

    def _unlisted(self, written: str, referrer: str) -> str | None:
        if (given := _as_path(written)) is None:
            return None
        path = posixpath.normpath(posixpath.join(posixpath.dirname(referrer), given))
        for folder in sorted(self.folders, key=len, reverse=True):
            if path.startswith(start := folder.rstrip("/") + "/"):
                return posixpath.join(self.folders[folder], path.removeprefix(start))
        return find_installed_path(path) or path


def _as_path(written: str) -> str | None:
    # A folded value ends with a line break, which is no part of a URL.
    written = written.rstrip("\r\n")
    if found := _FILE_URL.match(written):
        return written[found.end() :]
    return None if _URL.match(written) else written


def _sort_in_order(entries: Mapping[str, Any]) -> dict[str, Any]:
    return dict(sorted(entries.items()))
