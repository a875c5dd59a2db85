"""The stored form of a revision."""

import gzip
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, TypeAdapter
from typing_extensions import Self

from overcloud_pack.errors import UnsupportedFormat
from tripleo_actions.errors import DamagedHistory
from tripleo_actions.plan.files import Rendering

FORMAT = 1
FIRST_LINEAGE = "0"
"""The lineage of every plan that release 0.1 made."""


@dataclass(frozen=True)
class Origin:
    """Who makes a change, and why."""

    user: str
    execution: str | None
    task: str
    reason: str
    commit: str | None = None
    dirty: bool | None = None
    """Whether the folder that the files came from differed from its git commit."""


class Entry(NamedTuple):
    """A content, and the pack that holds it."""

    digest: str
    etag: str
    size: int
    pack: str


INDEX = TypeAdapter(dict[str, Entry])


class Manifest(BaseModel):
    """The files are those of a shared index plus `changes`, so a small edit has a small manifest."""

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    number: int
    parent: str | None
    created_at: datetime
    user: str
    execution: str | None
    reason: str
    outside: bool
    """Whether it records direct edits in Swift, which nothing has checked."""
    compact: bool
    generated: list[str]
    rendering_reads: list[str]
    rendering_fingerprint: str
    index: Entry
    changes: dict[str, Entry | None]
    lineage: str = FIRST_LINEAGE
    """The same in all revisions of a plan. A plan that is deleted and made again has another."""
    follows: str | None = None
    """The lineage that the plan had until its history was lost."""
    laid_out: int | None = None
    """The last revision whose plain objects were all written before this one was made; 0 for none."""
    interrupted: dict[int, datetime] = {}
    """Revisions whose writers did not finish, and until when their late writes are expected."""
    commit: str | None = None
    dirty: bool | None = None

    @property
    def rendering(self) -> Rendering:
        return Rendering(
            frozenset(self.generated), frozenset(self.rendering_reads), self.rendering_fingerprint
        )

    def encode(self) -> bytes:
        return gzip.compress(self.model_dump_json().encode(), compresslevel=6, mtime=0)

    @classmethod
    def decode(cls, content: bytes, name: str) -> Self:
        try:
            return cls.model_validate(parse_versioned(gzip.decompress(content), FORMAT, name))
        except (OSError, EOFError, zlib.error, ValueError):
            raise make_damage_error(name, "is damaged") from None

    def entries(self, index: Mapping[str, Entry]) -> dict[str, Entry]:
        return {path: entry for path, entry in {**index, **self.changes}.items() if entry}


def make_damage_error(what: str, state: str) -> DamagedHistory:
    return DamagedHistory(f"{what} {state}. Run repair_plan, which rebuilds the plan from what survives.")


def parse_versioned(content: bytes, newest_known: int, name: str) -> dict[str, Any]:
    """Parse a stored JSON document, unless a later release wrote it."""
    document: dict[str, Any] = json.loads(content)
    if not isinstance(document, dict) or not isinstance(document.get("format", 0), int):
        raise ValueError(f"{name} is no versioned document.")
    if document.get("format", newest_known) > newest_known:
        raise UnsupportedFormat.of(name, document["format"], newest_known)
    return document
