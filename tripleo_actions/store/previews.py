"""Stored previews: what a deployment would do, and the plan and the stack that this was true of."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from overcloud_pack.services.swift import Swift
from tripleo_actions.store import names
from tripleo_actions.store.manifest import versioned

FORMAT = 1
PREFIX = "previews/"
FILES_PREFIX = "previewed-files/"
KEPT = 50

_ID = re.compile(r"\d+-\w+")


class Source(BaseModel):
    """How files that were not stored yet differ from the plan. The contents are stored apart."""

    reason: str
    removed: list[str]
    commit: str | None = None
    dirty: bool | None = None


class Preview(BaseModel):
    format: int = FORMAT
    id: str
    user: str
    created_at: datetime
    lineage: str
    head: str
    """The id of the plan's newest revision."""
    revision: int | None
    """None for files that were not stored yet."""
    content: str
    """A digest of the files."""
    stack: str | None
    """The stack's version."""
    stack_content: str | None
    """A digest of the stack's templates, values and resources, since Heat's times are in whole seconds."""
    skip_deploy_identifier: bool
    needs_allow_destroy: list[dict[str, Any]]
    """The losses that refuse the deployment without the flag, as problems."""
    protected: list[dict[str, Any]]
    """The losses that the policy refuses whatever the flag."""
    restricted: list[list[str]]
    """The paths of the resources that Heat is told not to replace."""
    restricted_unless_allowed: list[list[str]]
    lost_ids: list[str]
    members: dict[str, list[str]]
    shown: dict[str, Any]
    """What the user was told. It holds no secret."""
    source: Source | None = None
    used_by: str | None = None
    """The deployment that took it."""


class Previews:
    def __init__(self, swift: Swift, plan_name: str) -> None:
        self._swift = swift
        self._container = names.history_container(plan_name)

    def id_for(self, task: str) -> str:
        """The id that this task took on an earlier try, or else the next one. Needs the plan's lock."""
        taken = self._ids(KEPT)
        count = names.counted_down(taken[0].partition("-")[0]) if taken else 0
        return next((each for each in taken if each.endswith(task)), f"{names.countdown(count + 1)}-{task}")

    def get(self, preview_id: str | None) -> Preview | None:
        if not preview_id or not _ID.fullmatch(preview_id):
            return None
        name = PREFIX + preview_id
        stored = self._swift.get(self._container, name)
        return Preview.model_validate(versioned(stored.content, FORMAT, name)) if stored else None

    def newest_first(self) -> Iterator[Preview]:
        return filter(None, map(self.get, self._ids()))

    def put(self, preview: Preview) -> None:
        self._swift.put(self._container, PREFIX + preview.id, preview.model_dump_json().encode())

    def put_files(self, preview_id: str, packed: bytes) -> None:
        self._swift.put(self._container, FILES_PREFIX + preview_id, packed)

    def files(self, preview_id: str) -> bytes | None:
        stored = self._swift.get(self._container, FILES_PREFIX + preview_id)
        return stored.content if stored else None

    def surplus(self) -> list[str]:
        """The ids of older ones. Each new preview takes away several, so none stays for long."""
        return self._ids(4 * KEPT)[KEPT:]

    def remove(self, preview_ids: Collection[str]) -> None:
        self._swift.delete_many(
            self._container, [prefix + each for each in preview_ids for prefix in (PREFIX, FILES_PREFIX)]
        )

    def _ids(self, limit: int | None = None) -> list[str]:
        listed = self._swift.listing(self._container, PREFIX, limit) or []
        return [entry.name.removeprefix(PREFIX) for entry in listed]
