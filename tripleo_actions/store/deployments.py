"""The record of each deployment and undeployment, kept beside the plan's revisions."""

import re
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel

from overcloud_pack.errors import NotFound
from overcloud_pack.swift import Swift
from tripleo_actions.store import names
from tripleo_actions.store.manifest import versioned

FORMAT = 1

_ID = re.compile(r"\d+-\w+")

Outcome = Literal["SUCCESS", "FAILED"]


class Deployment(BaseModel):
    format: int = FORMAT
    id: str
    operation: Literal["deploy", "undeploy"]
    revision: int | None
    execution: str | None
    user: str
    started_at: datetime
    deadline: datetime
    stack_changed_at: str | None = None
    """Heat's own time for this operation. Any other means a change behind our back."""
    configures: bool = False
    """Whether configuration steps follow the stack, and so decide the outcome."""
    finished_at: datetime | None = None
    outcome: Outcome | None = None
    message: str | None = None

    def finished(self, outcome: Outcome, message: str) -> Self:
        now = datetime.now(UTC).replace(microsecond=0)
        return self.model_copy(update={"finished_at": now, "outcome": outcome, "message": message})


class Deployments:
    def __init__(self, swift: Swift, plan_name: str) -> None:
        self._swift = swift
        self._container = names.history_container(plan_name)

    def newest_ids(self, limit: int | None = None) -> list[str]:
        listed = self._swift.listing(self._container, names.DEPLOYMENTS_PREFIX, limit) or []
        return [entry.name.removeprefix(names.DEPLOYMENTS_PREFIX) for entry in listed]

    def newest(self, limit: int) -> list[Deployment]:
        return [record for each in self.newest_ids(limit) if (record := self.get(each))]

    def id_for(self, task: str) -> str:
        """The id that this task took on an earlier try, or else the next one. Needs the plan's lock."""
        taken = self.newest_ids(limit=50)
        count = names.counted_down(taken[0].partition("-")[0]) if taken else 0
        return next((each for each in taken if each.endswith(task)), f"{names.countdown(count + 1)}-{task}")

    def get(self, deployment_id: str | None) -> Deployment | None:
        if not deployment_id or not _ID.fullmatch(deployment_id):
            return None
        name = names.DEPLOYMENTS_PREFIX + deployment_id
        stored = self._swift.get(self._container, name)
        return Deployment.model_validate(versioned(stored.content, FORMAT, name)) if stored else None

    def require(self, deployment_id: str) -> Deployment:
        if record := self.get(deployment_id):
            return record
        raise NotFound(f"{self._container} has no deployment {deployment_id}.")

    def put(self, record: Deployment) -> None:
        name = names.DEPLOYMENTS_PREFIX + record.id
        self._swift.put(self._container, name, record.model_dump_json().encode())
