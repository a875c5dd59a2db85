"""Turns references between a plan's files into Heat's `files`, and keeps them inside the plan."""

import base64
import json
import posixpath
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any
from urllib.parse import quote

from overcloud_pack.errors import InvalidFile, Problem
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.archives.tree import MAX_PATH_BYTES
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.intake.site_request import FOLDER
from tripleo_actions.plan.templates import links
from tripleo_actions.plan.templates.resolver import File, Reach, Reference, Resolver

_MOST_NAMED = 100


class Linker:
    """Rewrites each reference to the file's URL in Swift, which is its key in Heat's `files`."""

    def __init__(self, plan: Plan, base_url: str) -> None:
        self._plan = plan
        self._base_url = f"{base_url}/"
        self._resolver = Resolver(plan, self._base_url)
        self.warnings: list[Problem] = []

    def url(self, path: str) -> str:
        return self._base_url + quote(path)

    def registry(self, entries: Mapping[str, Any], file: str, found: dict[str, Reference]) -> dict[str, Any]:
        """The registry with its paths made absolute. `found` gains each reference, by its URL."""

        def linked(link: links.Link) -> str:
            reference = self._resolver.resolve(link, file)
            found[self._target(reference)] = reference
            return self._target(reference)

        return dict(links.map_registry_links(entries, linked))

    def gather(self, references: list[Reference], mapped: Mapping[str, Any]) -> dict[str, str]:
        """The text of every file that these lead to, by URL.

        `mapped` is the registry. A broken template is an error only if the first reference uses it.
        """
        reach = self._resolver.follow(references)
        if reach.dangling:
            missing = sorted({reference.path for reference in reach.dangling if reference.path})
            problems = dict.fromkeys(map(self._problem, reach.dangling))
            raise InvalidPlan("A reference cannot be followed", problems, {"missing": missing[:_MOST_NAMED]})
        if broken := [file for file in reach.files.values() if file.faults]:
            used = self._list_used(references[0], mapped, reach)
            if faults := [fault for file in broken if file.path in used for fault in file.faults]:
                raise InvalidFile("Invalid template", faults)
            self.warnings += [
                Problem(f"{fault.message}. No resource has this template as its type", fault.file, fault.line)
                for file in broken
                for fault in file.faults
            ]
        # Where a file is reached both ways, `get_file` decides: its text is a value in the stack.
        in_order = sorted(reach.files.items(), key=lambda entry: (bool(entry[1].template), not entry[0][1]))
        return {self.url(file.path): self._text(file) for _, file in in_order}

    def _text(self, file: File) -> str:
        if file.template:
            return file.template.text(map(self._target, file.references))
        try:
            return self._plan[file.path].decode()
        except UnicodeDecodeError:
            # As python-heatclient sends a binary file.
            return base64.encodebytes(self._plan[file.path]).decode()

    def _list_used(self, root: Reference, registry: Mapping[str, Any], reach: Reach) -> set[str]:
        """The templates that a `type` leads to. Heat itself refuses one whose type comes from a value."""
        by_url = {self.url(file.path): file for (_, is_template), file in reach.files.items() if is_template}
        met, ahead = set(), [self._target(root)]
        while ahead:
            if (name := ahead.pop()) not in met:
                met.add(name)
                if isinstance(target := registry.get(name), str):
                    ahead.append(target)
                if name in by_url and by_url[name].template:
                    ahead += _list_resource_types(json.loads(self._text(by_url[name])))
        return {file.path for url, file in by_url.items() if url in met}

    def _target(self, reference: Reference) -> str:
        return reference.written if reference.path is None else self.url(reference.path)

    def _problem(self, reference: Reference) -> Problem:
        lines = self._plan[reference.referrer].decode(errors="replace").splitlines()
        line = next((number for number, text in enumerate(lines, 1) if reference.written in text), None)
        if reference.path is None:
            fault = f"is outside the plan. {self._explain_way_in(reference.written)}"
        elif reference.path.startswith(FOLDER):
            # The user knows a gathered file by another name.
            fault = "is not among the files that were pushed"
        else:
            fault = f"names {reference.path}, which is not in the plan"
        return Problem(f"{reference.written} {fault}", reference.referrer, line)

    def _explain_way_in(self, written: str) -> str:
        path = links.find_local_path(written)
        if path is None:
            return "No URL is fetched: keep a copy of the file in the plan, and refer to that"
        folders = path.split("/") if path.startswith("/") and len(path) <= MAX_PATH_BYTES else []
        for count, home in product(range(2, len(folders)), ("site", ".")):
            if (inside := posixpath.normpath(posixpath.join(home, *folders[count:]))) in self._plan:
                entry = f"{'/'.join(folders[:count])}: {home}"
                return f"If it means {inside}, add `folders: {{{entry}}}` to {links.LINKS_FILE}"
        return "`overcloud-pack push` brings it along if -t or -e names the file that refers to it"


def _list_resource_types(data: Any) -> Iterator[str]:
    if isinstance(data, dict):
        yield from (data[key] for key in ("type", "Type") if isinstance(data.get(key), str))
        for value in data.values():
            yield from _list_resource_types(value)
