"""Stored previews: what a deployment would do, and the plan and the stack that this was true of."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.store import names
from tripleo_actions.store.records.documents import COUNTED_ID, Documents

FORMAT = 1
PREFIX = "previews/"
FILES_PREFIX = "previewed-files/"
KEPT = 50


class Source(BaseModel):
    """How files that were not stored yet differ from the plan. The contents are stored apart."""

    reason: str
    removed: list[str] = []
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
    lost_ids_if_allowed: list[str] = []
    """Of what Heat may turn out to replace."""
    replace: list[str] = []
    """The resources that the user asked to replace."""
    to_mark: dict[str, str] = {}
    """The stack of each resource, by its path, that is marked unhealthy so that Heat replaces it."""
    key_pairs: dict[str, str] = {}
    """Those that servers name, each with its fingerprint if new servers would get it."""
    members: dict[str, list[str]]
    shown: dict[str, Any]
    """What the user was told. It holds no secret."""
    source: Source | None = None
    used_by: str | None = None
    """The deployment that took it."""


class Previews:
    def __init__(self, swift: ObjectStore, plan_name: str) -> None:
        self._swift = swift
        self._container = names.name_history_container(plan_name)
        self.documents = Documents(swift, self._container, PREFIX, Preview)

    def make_id_for(self, task: str) -> str:
        return self.documents.make_id_for(task)

    def get(self, preview_id: str | None) -> Preview | None:
        """A preview can always be made again, so one that is damaged counts as gone."""
        is_id = preview_id and COUNTED_ID.fullmatch(preview_id)
        return self.documents.get_if_whole(str(preview_id)) if is_id else None

    def newest_first(self) -> Iterator[Preview]:
        return filter(None, map(self.get, self.documents.ids()))

    def put(self, preview: Preview) -> None:
        self.documents.put(preview.id, preview)

    def put_files(self, preview_id: str, packed: bytes) -> None:
        self._swift.put(self._container, FILES_PREFIX + preview_id, packed)

    def files(self, preview_id: str) -> bytes | None:
        stored = self._swift.get(self._container, FILES_PREFIX + preview_id)
        return stored.content if stored else None

    def surplus(self) -> list[str]:
        """The ids of older ones. Each new preview takes away several, so none stays for long."""
        return self.documents.ids(4 * KEPT)[KEPT:]

    def remove(self, preview_ids: Collection[str]) -> None:
        self._swift.delete_many(
            self._container, [prefix + name for name in preview_ids for prefix in (PREFIX, FILES_PREFIX)]
        )
