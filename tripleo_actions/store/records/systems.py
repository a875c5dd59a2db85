"""What is kept of a system's stage: its previews, how far each has been carried out, and its plans."""

import json
from contextlib import AbstractContextManager
from typing import Any, Literal

from pydantic import BaseModel

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import StalePreview
from tripleo_actions.plan.policy import Approval
from tripleo_actions.store.names import SYSTEMS
from tripleo_actions.store.records.documents import Documents

# The files may hold secrets, so they do not stay.
KEPT_SECONDS = 7 * 24 * 3600

Operation = Literal["deploy", "undeploy"]


class Member(BaseModel):
    after: list[str]
    """The plans whose turn comes first."""
    changed: bool
    head: str | None = None
    """The plan's revision id when it was previewed, or for an undeployment its stack's version."""
    losses: list[tuple[str, str]] = []
    """The path and the physical id of each loss that was shown."""
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    started_by: str | None = None
    """The task that gave it its turn, so that a repeat gives the same turns."""
    deployment_id: str | None = None
    message: str = ""


class Run(BaseModel):
    format: int = 1
    id: str
    operation: Operation
    members: dict[str, Member]
    """In order."""
    approval: Approval = "none"
    refusals: list[dict[str, Any]] = []
    """The losses that a policy forbids, as problems."""
    needs_allow_destroy: list[dict[str, Any]] = []
    allow_destroy: bool = False
    is_read: bool = True
    proposed_by: str | None = None
    approved_by: str | None = None
    started_by: str | None = None


class Stage(BaseModel):
    format: int = 1
    plans: list[str] = []
    """All that it has ever deployed."""
    proposal: str | None = None


class SystemStore:
    def __init__(self, store: ObjectStore, name: str) -> None:
        self._store, self._name = store, name
        self._runs = Documents(store, SYSTEMS, f"stages/{name}/runs/", Run, kept_seconds=KEPT_SECONDS)
        self._stages = Documents(store, SYSTEMS, "stages/", Stage)

    def lock(self) -> AbstractContextManager[None]:
        return self._store.hold_lock(f"system {self._name}")

    def read_stage(self) -> Stage:
        return self._stages.get_if_whole(self._name) or Stage()

    def put_stage(self, stage: Stage) -> None:
        self._stages.put(self._name, stage)

    def has_run(self, run_id: str) -> bool:
        return self._runs.get_if_whole(run_id) is not None

    def require_run(self, run_id: str) -> Run:
        if run := self._runs.get_if_whole(run_id):
            return run
        raise StalePreview(f"System {self._name} has no preview {run_id}. Preview it again.")

    def put_run(self, run: Run) -> None:
        self._runs.put(run.id, run)

    def put_preview(self, run: Run, shown: Any, bundle: bytes) -> None:
        self._store.put_temporary(SYSTEMS, self._name_part(run.id, "files"), bundle, KEPT_SECONDS)
        self._store.put_temporary(
            SYSTEMS, self._name_part(run.id, "shown"), json.dumps(shown).encode(), KEPT_SECONDS
        )
        self.put_run(run)

    def read_part(self, run_id: str, part: Literal["files", "shown"]) -> bytes:
        if stored := self._store.get(SYSTEMS, self._name_part(run_id, part)):
            return stored.content
        raise StalePreview(f"Preview {run_id} of system {self._name} is used or gone. Preview it again.")

    def remove_files(self, run_id: str) -> None:
        self._store.delete_many(SYSTEMS, [self._name_part(run_id, "files")])

    def _name_part(self, run_id: str, part: str) -> str:
        return f"stages/{self._name}/{part}/{run_id}"
