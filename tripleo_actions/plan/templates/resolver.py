"""A plan's templates as Heat is sent them, and the files that they lead to."""

import codecs
import json
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import Any
from urllib.parse import unquote

from cachetools import LRUCache, cached

from overcloud_pack.errors import InvalidFile, LimitExceeded, Problem
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.templates import links
from tripleo_actions.plan.templates.links import LINKS_FILE, Link, Links
from tripleo_actions.plan.templates.parsing import as_template, parse_template_data

MAX_DEPTH = 50

_CACHED_BYTES = 24 * 2**20
# Stands for a reference while a template is turned into JSON.
_GAP = uuid.uuid4().hex


@dataclass(frozen=True)
class Reference:
    written: str
    referrer: str
    path: str | None
    """None if it leads out of the plan."""
    is_template: bool


@dataclass(frozen=True)
class Template:
    """What depends on a template's content alone, and not on the plan that it is in."""

    parts: tuple[str, ...]
    """Its JSON text, cut at each of its links."""
    links: tuple[Link, ...]
    parameter_types: Mapping[str, str]

    def text(self, targets: Iterable[str]) -> str:
        filled = zip(self.parts, [*map(json.dumps, targets), ""], strict=True)
        return "".join(part + target for part, target in filled)


@dataclass(frozen=True)
class File:
    """A file that a reference led to."""

    path: str
    template: Template | None = None
    references: tuple[Reference, ...] = ()
    faults: tuple[Problem, ...] = ()
    """Why it cannot be read as the template that it should be."""


@dataclass
class Reach:
    """All that some references lead to."""

    files: dict[tuple[str, bool], File] = field(default_factory=dict)
    """By the `path` and `is_template` of the reference."""
    dangling: list[Reference] = field(default_factory=list)


class Resolver:
    """Says which file of a plan a reference means. `own_url` is the plan's own address in Swift."""

    def __init__(self, plan: Plan, own_url: str | None = None) -> None:
        self._plan, self._own_url = plan, own_url
        self._links = _load_links(plan)

    def resolve(self, link: Link, referrer: str) -> Reference:
        if self._own_url and link.written.startswith(self._own_url):
            path = Links().resolve("./" + unquote(link.written.removeprefix(self._own_url)), "")
        else:
            path = self._links.resolve(link.written, referrer)
        # python-heatclient takes a reference for a URL, in which %20 is a space.
        if path and path not in self._plan and unquote(path) in self._plan:
            path = unquote(path)
        return Reference(link.written, referrer, path, link.kind == "template")

    def follow(self, references: Iterable[Reference]) -> Reach:
        reach, ahead = Reach(), list(references)
        for _ in range(MAX_DEPTH):
            level, ahead = ahead, []
            for reference in level:
                if reference.path is None or reference.path not in self._plan:
                    reach.dangling.append(reference)
                elif (key := (reference.path, reference.is_template)) not in reach.files:
                    reach.files[key] = self.file(*key)
                    ahead += reach.files[key].references
        if ahead:
            problem = Problem(f"references nest more than {MAX_DEPTH} files deep", ahead[0].referrer)
            raise LimitExceeded("The templates are nested too deeply", [problem])
        return reach

    def file(self, path: str, is_template: bool) -> File:
        try:
            template = _load_template(self._plan, path, is_template)
        except InvalidFile as error:
            return File(path, faults=tuple(error.problems))
        references = (self.resolve(link, path) for link in (template.links if template else ()))
        return File(path, template, tuple(references))


def collect_declared_types(plan: Plan, root: str, mapped: Iterable[Reference]) -> dict[str, str]:
    """Each parameter's type as Heat finds it when it merges: the root template's, or else the last one's."""
    files = Resolver(plan).follow([Reference(root, root, root, is_template=True), *mapped]).files
    in_order = sorted(files.values(), key=lambda file: file.path == root)
    return {
        name: kind
        for file in in_order
        if file.template
        for name, kind in file.template.parameter_types.items()
    }


@cached(LRUCache(32), key=lambda plan: plan.digest(LINKS_FILE), lock=Lock())
def _load_links(plan: Plan) -> Links:
    return Links.load(plan.get(LINKS_FILE, b""))


def _measure_size(template: Template | None) -> int:
    return 500 + (sum(map(len, template.parts)) if template else 0)


_parsed: LRUCache[tuple[str | None, bool], Template | None] = LRUCache(_CACHED_BYTES, getsizeof=_measure_size)
_parsed_lock = Lock()


@cached(_parsed, key=lambda plan, path, is_template: (plan.digest(path), is_template), lock=_parsed_lock)
def _load_template(plan: Plan, path: str, is_template: bool) -> Template | None:
    """None for a file that `get_file` reads, and that is no template."""
    # python-heatclient trims the file, so a block of text at its end loses the last line break.
    content = plan[path] if plan[path].startswith(codecs.BOM_UTF16_BE) else plan[path].rstrip()
    data = (parse_template_data if is_template else as_template)(content, path)
    if data is None and not is_template:
        return None
    if not isinstance(data, dict):
        raise InvalidFile("Invalid template", [Problem("a template must be a map", path)])
    found: list[Link] = []

    def gap(link: Link) -> str:
        found.append(link)
        return _GAP

    # The text of `get_file` is a value in the stack, so it is spaced as python-heatclient spaces it.
    text = json.dumps(links.map_template_links(data, gap), separators=(",", ":") if is_template else None)
    return Template(tuple(text.split(json.dumps(_GAP))), tuple(found), dict(_list_parameter_types(data)))


def _list_parameter_types(template: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """CloudFormation's `CommaDelimitedList` and HOT's `comma_delimited_list` are spelt alike here."""
    declared = template.get("parameters") or template.get("Parameters")
    for name, schema in declared.items() if isinstance(declared, dict) else ():
        if isinstance(schema, dict):
            yield str(name), str(schema.get("type") or schema.get("Type")).replace("_", "").lower()
