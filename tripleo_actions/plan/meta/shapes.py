"""Read values as people type them, and note each one that does not have its shape."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from overcloud_pack.errors import Problem, suggest_name
from overcloud_pack.yaml_io import Document

Location = tuple[str | int, ...]

_SHOWN_LENGTH = 60
_LINE = re.compile(r"on line \d+")


@dataclass
class Findings:
    """The errors and warnings about one document."""

    document: Document
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    tolerated: dict[Location, Problem] = field(default_factory=dict)
    """Faults that TripleO deploys in spite of. They are errors only when an edit brings them in.

    Each key is a location followed by the message, which together tell an old fault from a new one.
    """

    def error(self, at: Location, message: str) -> None:
        self.errors.append(self.document.problem(at, message))

    def lenient(self) -> "Findings":
        """The same findings, in which every further error is tolerated."""
        return _Lenient(self.document, self.errors, self.warnings, self.tolerated)

    def warn(self, at: Location, message: str) -> None:
        self.warnings.append(self.document.problem(at, message))

    def tolerate(self, at: Location, message: str, *, of_file: bool = False) -> None:
        """A fault `of_file` stays the same fault wherever it is shown."""
        key = (*(() if of_file else at), _LINE.sub("", message))
        self.tolerated[key] = self.document.problem(at, message)

    def place(self, at: Location) -> str:
        """Say where the other half of a conflict is."""
        problem = self.document.problem(at, "")
        return f"on line {problem.line}" if problem.line else f"at {problem.field}"

    def unfit(self, at: Location, value: Any, expected: str) -> "Unfit":
        self.error(at, f"must be {expected}, not {_show_value(value)}")
        return Unfit(value)


class _Lenient(Findings):
    def error(self, at: Location, message: str) -> None:
        self.tolerate(at, message)


@dataclass(frozen=True)
class Unfit:
    """A value that was reported, so that later checks pass over it."""

    value: Any


Shape = Callable[[Any, Location, Findings], Any]
"""Returns the clean value. None is an empty one, which keeps its place in a list until `plain`."""


def make_plain(value: Any) -> Any:
    """A fresh copy of a clean value, for callers and templates."""
    if isinstance(value, Unfit):
        return make_plain(value.value)
    if isinstance(value, dict):
        return {key: make_plain(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [
            make_plain(entry) for entry in value if entry is not None or not isinstance(value, _CleanList)
        ]
    return value


def list_members(value: Any, at: Location, kind: type) -> Iterator[tuple[Location, Any]]:
    """The members of a clean list or map that are of this kind, each with its location."""
    pairs = value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ())
    return (((*at, step), member) for step, member in pairs if isinstance(member, kind))


def make_lenient(fields: Mapping[str, Shape]) -> dict[str, Shape]:
    """Fields that TripleO passes on as they are, and that an environment may override or nothing may use."""

    def tolerant(shape: Shape) -> Shape:
        return lambda value, at, findings: shape(value, at, findings.lenient())

    return {key: tolerant(shape) for key, shape in fields.items()}


def anything(value: Any, at: Location, findings: Findings) -> Any:
    return value


def text(value: Any, at: Location, findings: Findings) -> Any:
    return value if value is None or isinstance(value, str) else findings.unfit(at, value, "text")


def word(value: Any, at: Location, findings: Findings) -> Any:
    """Text in which outer spaces mean nothing: a name, a tag, a path or an address."""
    return (value.strip() or None) if isinstance(value, str) else text(value, at, findings)


def whole_number(low: int, high: int | None = None) -> Shape:
    expected = f"a whole number, {low} or more" if high is None else f"a whole number from {low} to {high}"
    number = _scalar(Annotated[int, Field(ge=low, le=high)], expected)

    def read(value: Any, at: Location, findings: Findings) -> Any:
        return findings.unfit(at, value, expected) if isinstance(value, bool) else number(value, at, findings)

    return read


def list_of(shape: Shape) -> Shape:
    def read(value: Any, at: Location, findings: Findings) -> Any:
        if not _is_empty(value) and not isinstance(value, list):
            return findings.unfit(at, value, "a list")
        return _CleanList(
            None if _is_empty(entry) else shape(entry, (*at, index), findings)
            for index, entry in enumerate(value or ())
        )

    return read


def map_of(shape: Shape) -> Shape:
    def read(value: Any, at: Location, findings: Findings) -> Any:
        if not _is_empty(value) and not isinstance(value, dict):
            return findings.unfit(at, value, "a map")
        return {str(key): shape(entry, (*at, str(key)), findings) for key, entry in (value or {}).items()}

    return read


def record(fields: Mapping[str, Shape], required: tuple[str, ...] = ()) -> Shape:
    """A map with known keys. Others pass through; a known key without a value is as good as absent."""
    by_spelling = {_fold_spelling(key): key for key in fields}

    def read(value: Any, at: Location, findings: Findings) -> Any:
        if not _is_empty(value) and not isinstance(value, dict):
            return findings.unfit(at, value, f"a map with {' and '.join(required)}" if required else "a map")
        clean = {}
        for key, entry in (value or {}).items():
            if key not in fields:
                clean[key] = entry
                if meant := get_close_matches(_fold_spelling(key), by_spelling, 1, 0.9):
                    findings.warn((*at, key), f"is not a known key (did you mean {by_spelling[meant[0]]!r}?)")
            elif (entry := fields[key](entry, (*at, key), findings)) is not None:
                clean[key] = entry
        for key in required:
            if key not in clean:
                others = (str(other) for other in clean if other not in fields)
                near = suggest_name(key, others, asking="is it misspelt as")
                findings.error((*at, key), f"is required{near}")
        return clean

    return read


class _CleanList(list[Any]):
    """A list whose None entries are empty ones, unlike those in a value that passes through."""


def _scalar(annotation: Any, expected: str) -> Shape:
    adapter = TypeAdapter(annotation)

    def read(value: Any, at: Location, findings: Findings) -> Any:
        if value is None or value == "":
            return None
        try:
            return adapter.validate_python(value.strip() if isinstance(value, str) else value)
        except ValidationError:
            return findings.unfit(at, value, expected)

    return read


boolean = _scalar(bool, "true or false")


def _is_empty(value: Any) -> bool:
    return value in (None, "", [], {})


def _fold_spelling(key: Any) -> str:
    return str(key).casefold().replace("_", "").replace("-", "").strip()


def _show_value(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a map" if isinstance(value, dict) else "a list"
    shown = repr(value)
    return shown if len(shown) <= _SHOWN_LENGTH else f"{shown[:_SHOWN_LENGTH]}..."
