"""What the roles file and the network file share: each is a list of maps, known by their names."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidInput, NotFound, Problem, suggest_name
from overcloud_pack.values import are_same
from overcloud_pack.yaml_io import yaml_edit
from overcloud_pack.yaml_io.yaml_round_trip import needs_quotes
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import rules
from tripleo_actions.plan.files import Files
from tripleo_actions.plan.meta import shapes
from tripleo_actions.plan.meta.reading import Entry, Reading, read
from tripleo_actions.plan.meta.shapes import Findings, Location, Shape
from tripleo_actions.plan.templates.parsing import find_repeated_keys

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


def name(value: Any, at: Location, findings: Findings) -> Any:
    """The shape of a name, which becomes part of file, resource and parameter names."""
    clean = shapes.word(value, at, findings)
    if isinstance(clean, str) and not _NAME.fullmatch(clean):
        findings.unfit(at, clean, "up to 100 of A-Z, a-z, 0-9, '_', '-' and '.' (the last three not first)")
    elif isinstance(clean, str) and needs_quotes(clean):
        findings.error(at, f"{clean!r} cannot be a name: in a template, YAML would not read it as text")
    return clean


def check_unique(values: Iterable[tuple[Location, Any]], findings: Findings) -> None:
    """File names are lower case, so names that differ only in case collide."""
    first: dict[str, tuple[Location, str]] = {}
    for at, value in values:
        if isinstance(value, str):
            other_at, other = first.setdefault(value.lower(), (at, value))
            if other_at != at:
                clash = (
                    "a duplicate of the one" if other == value else f"a duplicate, but for case, of {other!r}"
                )
                findings.error(at, f"{value!r} is {clash} {findings.place(other_at)}")


@dataclass(frozen=True)
class NamedList:
    """One kind of list: `noun` is what an entry is called."""

    noun: str
    shape: Shape
    check: Callable[[Any, Findings], None]

    def read(self, files: Files, path: str) -> Reading:
        return read(rules.read_meta_file(files, path), path, self.shape, self.check)

    def load(self, files: Files, path: str) -> list[Entry]:
        return [shapes.make_plain(entry) for _, entry in self._list_usable(files, [path])[0].named()]

    def available(self, files: Files) -> list[Entry]:
        paths = sorted(path for path in files if re.fullmatch(rf"{self.noun}s/[^/]+\.yaml", path))
        return [
            shapes.make_plain(entry)
            for reading in self._list_usable(files, paths)
            for _, entry in reading.named()
        ]

    def update(self, files: Files, entries: list[Entry], replace_all: bool, path: str) -> bytes:
        """Each entry replaces the one of its name, whole and in its place. New ones go last."""
        wanted = self._given(entries)
        # Replacing everything is the way out of a broken file.
        reading = self.read(files, path) if replace_all else self._editable(files, path)
        written = reading.as_written()
        for (index, *_), entry in reading.named():
            if are_same(shapes.make_plain(entry), wanted.get(entry["name"])):
                wanted[entry["name"]] = written[int(index)]
        if replace_all:
            return yaml_edit.rewrite(files.get(path), list(wanted.values()), path)
        for (index, *_), entry in reading.named():
            written[int(index)] = wanted.pop(entry["name"], written[int(index)])
        return yaml_edit.rewrite(files.get(path), [*written, *wanted.values()], path)

    def delete(self, files: Files, names: list[str], path: str) -> bytes:
        reading = self._editable(files, path)
        self.require(names, reading.names(), path)
        doomed = {at for at, entry in reading.named() if entry["name"] in names}
        kept = [entry for index, entry in enumerate(reading.as_written()) if (index,) not in doomed]
        return yaml_edit.rewrite(files.get(path), kept, path)

    def require(self, names: Iterable[str], known: list[str], path: str) -> None:
        problems = [
            Problem(f"there is no {self.noun} {name!r}{suggest_name(name, known)}", path)
            for name in dict.fromkeys(names)
            if name not in known
        ]
        if problems:
            raise NotFound(f"Unknown {self.noun}", problems)

    def _list_usable(self, files: Files, paths: list[str]) -> list[Reading]:
        """Lesser faults do not stop a read, or no edit could mend them."""
        readings = [self.read(files, path) for path in paths]
        problems = [
            error for reading in readings if not reading.is_named_list() for error in reading.findings.errors
        ]
        if problems:
            raise InvalidPlan(f"The {self.noun}s cannot be read", problems)
        return readings

    def _editable(self, files: Files, path: str) -> Reading:
        """A file with a repeated key would have to be written anew, without its comments."""
        reading = self._list_usable(files, [path])[0]
        if repeats := find_repeated_keys(files.get(path, b""), path):
            raise InvalidPlan(f"Remove the repeated keys before editing the {self.noun}s", repeats)
        return reading

    def _given(self, entries: list[Entry]) -> dict[str, Entry]:
        """Entries that can be told apart are checked later, with the whole file and by line."""
        at = (f"{self.noun}s",)
        findings = Findings(yaml_io.Document("", entries))
        clean = self.shape(entries, at, findings)
        named = [
            (where, e) for where, e in shapes.list_members(clean, at, dict) if isinstance(e.get("name"), str)
        ]
        by_name = {entry["name"]: shapes.make_plain(entry) for _, entry in named}
        if len(by_name) != len(entries):
            check_unique((((*where, "name"), entry["name"]) for where, entry in named), findings)
            for index in (index for index, entry in enumerate(entries) if not entry):
                findings.error((*at, index, "name"), "is required")
            problems = [replace(problem, file=None) for problem in findings.errors]
            raise InvalidInput(f"The {self.noun}s are not valid", problems)
        return by_name
