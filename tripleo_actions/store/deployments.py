"""The record of each deployment and undeployment, kept beside the plan's revisions."""

from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from overcloud_pack.errors import NotFound
from overcloud_pack.services.swift import Swift
from tripleo_actions.plan.policy import Approval
from tripleo_actions.store import names
from tripleo_actions.store.documents import COUNTED_ID, Documents
from tripleo_actions.store.history import note_change

FORMAT = 2

_FIRST_PAGE = 50

Operation = Literal["deploy", "undeploy", "adopt", "delete"]
Outcome = Literal["SUCCESS", "FAILED", "CANCELLED", "REJECTED", "STALE"]
State = Literal[
    "previewing",
    "awaiting_approval",
    "provisioning",
    "in_heat",
    "configuring",
    "succeeded",
    "failed",
    "cancelled",
    "rejected",
    "stale",
]

_FINAL_STATES: dict[str, State] = {
    "SUCCESS": "succeeded",
    "FAILED": "failed",
    "CANCELLED": "cancelled",
    "REJECTED": "rejected",
    "STALE": "stale",
}


def now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)


class Deployment(BaseModel):
    format: int = FORMAT
    id: str
    operation: Operation
    state: State = "in_heat"
    revision: int | None
    execution: str | None
    """The execution that the user started."""
    workflow_execution: str | None = None
    """The execution that does the work: the same one, or one of its sub-workflows."""
    user: str
    """Whose credentials the work runs with: the approver's, once there is one."""
    proposed_by: str | None = None
    approved_by: str | None = None
    stopped_by: str | None = None
    """Who rejected or cancelled it."""
    decided_in: str | None = None
    """The task that approved, rejected or cancelled it, so that a repeat finds its own work."""
    approval: Approval = "none"
    started_at: datetime
    approved_at: datetime | None = None
    sent_at: datetime | None = None
    """When Heat was about to be called."""
    deadline: datetime
    preview_id: str | None = None
    preview: dict[str, Any] | None = None
    """The preview's summary and losses, which outlast the preview itself."""
    warnings: list[dict[str, Any]] = []
    """Those of the first task, and then those of the preview."""
    lost_ids: list[str] = []
    """The physical ids of what Heat will delete or replace."""
    members: dict[str, list[str]] = {}
    """The members that each group will have afterwards, by the group's path."""
    stack_before: str | None = None
    """The stack's version when this began."""
    follows: str | None = None
    """The record of the deployment that the stack was running then."""
    stack_id: str | None = None
    stack_changed_at: str | None = None
    """Heat's own time for this operation."""
    rollback_asked_at: datetime | None = None
    stack_status: str | None = None
    """What became of the stack."""
    configures: bool = False
    """Whether configuration steps follow the stack, and so decide the outcome."""
    retires: bool = False
    """Whether agents are removed after the stack operation, which needs the plan held until then."""
    finished_at: datetime | None = None
    outcome: Outcome | None = None
    message: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_any_format(cls, stored: Any) -> Any:
        """Format 1 has no state. Its records were first written just before Heat was called."""
        if "state" in stored:
            return stored
        state = _FINAL_STATES.get(stored.get("outcome"), "in_heat")
        return {"sent_at": stored.get("started_at"), **stored, "state": state, "format": FORMAT}

    @property
    def reached_heat(self) -> bool:
        return bool(self.stack_changed_at or self.stack_id)

    def changed(self, **fields: Any) -> "Deployment":
        return self.model_copy(update=fields)

    def finished(self, outcome: Outcome, message: str) -> "Deployment":
        return self.changed(state=_FINAL_STATES[outcome], finished_at=now(), outcome=outcome, message=message)


class Deployments:
    def __init__(self, swift: Swift, plan_name: str) -> None:
        self._swift, self._plan_name = swift, plan_name
        self._container = names.history_container(plan_name)
        self.documents = Documents(swift, self._container, names.DEPLOYMENTS_PREFIX, Deployment)

    def newest_ids(self, limit: int | None = None) -> list[str]:
        return self.documents.ids(limit)

    def newest(self, limit: int) -> list[Deployment]:
        return list(self.newest_first(limit))

    def newest_first(self, limit: int | None = None) -> Iterator[Deployment]:
        """Reads each record only when it is reached."""
        ids = self.newest_ids(limit or _FIRST_PAGE)
        yield from filter(None, map(self.get, ids))
        if not limit and len(ids) == _FIRST_PAGE:
            yield from filter(None, (self.get(each) for each in self.newest_ids() if each > ids[-1]))

    def id_for(self, task: str) -> str:
        return self.documents.id_for(task)

    def get(self, deployment_id: str | None) -> Deployment | None:
        """A damaged record must not keep the plan from being deployed, undeployed or deleted."""
        is_id = deployment_id and COUNTED_ID.fullmatch(deployment_id)
        return self.documents.get_if_whole(str(deployment_id)) if is_id else None

    def require(self, deployment_id: str) -> Deployment:
        if record := self.get(deployment_id):
            return record
        raise NotFound(f"{self._container} has no deployment {deployment_id}.")

    def put(self, record: Deployment) -> None:
        self.documents.put(record.id, record)
        what = f"{record.operation} record {record.id} is {record.state}"
        note_change(self._plan_name, record.revision, record.execution, what)

    def remove(self, deployment_id: str) -> None:
        self.documents.remove([deployment_id])
