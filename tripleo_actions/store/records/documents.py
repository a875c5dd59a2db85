"""Reads and writes stored records: JSON objects of one model, under one prefix."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.store import names
from tripleo_actions.store.revisions.manifest import parse_versioned

COUNTED_ID = re.compile(r"\d{10}-\w+")
"""A count that runs down, and the task that took it."""

# How far back a repeated task finds its own id.
_RECENT = 50

_Model = TypeVar("_Model", bound=BaseModel)


@dataclass(frozen=True)
class Documents(Generic[_Model]):
    """The default of the model's field `format` is the newest format that this release reads."""

    swift: ObjectStore
    container: str
    prefix: str
    model: type[_Model]
    omit_defaults: bool = False
    kept_seconds: int | None = None

    def get(self, name: str) -> _Model | None:
        """None if it is absent. Raises DamagedRecord if it is there and cannot be read."""
        stored = self.swift.get(self.container, self.prefix + name)
        return self.parse(name, stored.content) if stored else None

    def get_if_whole(self, name: str) -> _Model | None:
        with suppress(DamagedRecord):
            return self.get(name)
        return None

    def parse(self, name: str, content: bytes) -> _Model:
        path = f"{self.container}/{self.prefix}{name}"
        with suppress(ValueError, TypeError, RecursionError):
            # A model whose fields all have defaults would take any JSON map for an empty record.
            if "format" in (document := parse_versioned(content, self._format, path)):
                return self.model.model_validate(document)
        raise DamagedRecord.of(path)

    def put(self, name: str, document: _Model) -> None:
        fields = document.model_dump(exclude_defaults=self.omit_defaults)
        # pydantic's own encoder refuses the lone surrogates that a step's output may hold.
        text = json.dumps(
            {"format": self._format, **fields}, separators=(",", ":"), default=to_jsonable_python
        )
        headers = {"X-Delete-After": str(self.kept_seconds)} if self.kept_seconds else {}
        self.swift.put(self.container, self.prefix + name, text.encode(), headers)

    def remove(self, doomed: Iterable[str]) -> None:
        self.swift.delete_many(self.container, [self.prefix + name for name in doomed])

    def ids(self, limit: int | None = None) -> list[str]:
        """From a listing, which may lag. Counted ids come newest first."""
        listed = self.swift.listing(self.container, self.prefix, limit) or []
        return [entry.name.removeprefix(self.prefix) for entry in listed]

    def make_id_for(self, task: str, unlisted: Iterable[str] = ()) -> str:
        """The counted id that this task took on an earlier try, or else the next. Needs the plan's lock."""
        taken = sorted(filter(COUNTED_ID.fullmatch, {*self.ids(_RECENT), *unlisted}))
        count = names.parse_countdown(taken[0].partition("-")[0]) if taken else 0
        return next(
            (name for name in taken if name.endswith(task)), f"{names.format_countdown(count + 1)}-{task}"
        )

    @property
    def _format(self) -> int:
        return int(self.model.model_fields["format"].default)
