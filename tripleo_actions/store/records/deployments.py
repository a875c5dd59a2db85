"""The record of each deployment and undeployment, kept beside the plan's revisions."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timezone
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from overcloud_pack.errors import NotFound
from overcloud_pack.services.mistral_api import CLOUDS_ENGINE
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.plan.policy import Approval, Policy
from tripleo_actions.store import names
from tripleo_actions.store.records.documents import COUNTED_ID, Documents
from tripleo_actions.store.revisions.history import note_change

FORMAT = 2

_FIRST_PAGE = 50
_CLAIM = "claim"
_ENTRANT = names.HOLDER_PREFIX + "entrant"

Operation = Literal["deploy", "undeploy", "adopt", "delete", "exec"]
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


class Proposal(BaseModel):
    workflow: str
    inputs: dict[str, Any]
    """Those that may hold a secret are references to uploads."""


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
    engine: str = CLOUDS_ENGINE
    """The engine that has those executions."""
    proposal: Proposal | None = None
    """How another engine can go on with it, while it awaits approval."""
    proposed_in: str | None = None
    """The execution that proposed it, if another one has gone on in its place."""
    approved_in: str | None = None
    """The execution that started that other one."""
    user: str
    """Whose credentials the work runs with: the approver's, once there is one."""
    proposed_by: str | None = None
    approved_by: str | None = None
    stopped_by: str | None = None
    """Who rejected or cancelled it."""
    decided_in: str | None = None
    """The task that approved, rejected or cancelled it, so that a repeat finds its own work."""
    approval: Approval = "none"
    policy: Policy | None = None
    """That of its revision, which may be lost while the stack lives. Release 0.2 did not store it."""
    of_newest: bool = True
    """Whether its revision was the plan's newest."""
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
    replace: list[str] = []
    """The resources that the user asked to replace."""
    command: str | None = None
    """What an `exec` that needs approval will run, without secrets."""
    command_digest: str | None = None
    lost_ids: list[str] = []
    """The physical ids of what Heat will delete or replace."""
    members: dict[str, list[str]] = {}
    """The members that each group will have afterwards, by the group's path."""
    region: str | None = None
    """That of the Heat which it used."""
    stack_before: str | None = None
    """The stack's version when this began."""
    stack_id_before: str | None = None
    """The stack that an undeployment was allowed to delete. Empty if there was none."""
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
    steps_pending: bool = False
    """Whether its revision has steps that it has not run to their end."""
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
    def working_execution(self) -> str | None:
        return self.workflow_execution or self.execution

    @property
    def reached_heat(self) -> bool:
        return bool(self.stack_changed_at or self.stack_id)

    @property
    def was_cleared(self) -> bool:
        """Whether it passed its preview and its approval, and so may have touched servers or the stack."""
        previewed = self.operation == "undeploy" or (self.operation == "deploy" and self.preview is not None)
        return bool(self.sent_at or (previewed and (self.approval == "none" or self.approved_by)))

    @property
    def left_heat_working(self) -> bool:
        return (self.stack_status or "").endswith("_IN_PROGRESS")

    @property
    def is_good(self) -> bool:
        """Whether it deployed a revision, and ran that revision's steps if it has any."""
        succeeded = self.operation in ("deploy", "adopt") and self.outcome == "SUCCESS"
        return succeeded and (self.configures or not self.steps_pending)

    def may_be_approved_by(self, user: str) -> bool:
        return self.approval != "another_user" or user != self.proposed_by

    def changed(self, **fields: Any) -> "Deployment":
        return self.model_copy(update=fields)

    def finished(self, outcome: Outcome, message: str) -> "Deployment":
        return self.changed(state=_FINAL_STATES[outcome], finished_at=now(), outcome=outcome, message=message)


class Claim(BaseModel):
    """The ids of the records that may be unfinished. It is read by name, since a listing may lack any."""

    format: int = 1
    newest: str | None = None
    holders: list[str] = []
    """In the order in which they took the plan. The last to do any work stays until the next has."""
    waiting: list[str] = []
    """Proposals, which hold nothing."""


class Deployments:
    def __init__(self, swift: ObjectStore, plan_name: str) -> None:
        self._swift, self._plan_name = swift, plan_name
        self._container = names.name_history_container(plan_name)
        self.documents = Documents(swift, self._container, names.DEPLOYMENTS_PREFIX, Deployment)
        self.claims = Documents(swift, self._container, names.HOLDER_PREFIX, Claim)

    def claim(self, entrant: str | None = None) -> Claim:
        """A writer that lost its lock may have overwritten the claim, but not the `entrant` who beat it."""
        stored = self.claims.get_if_whole(_CLAIM)
        # A node of release 0.2 writes records, and no claim.
        ids = self.documents.ids(_FIRST_PAGE)
        claim = stored or (self._claim_from_records() if ids else Claim())
        listed = filter(COUNTED_ID.fullmatch, reversed(ids))
        newer = (name for name in listed if claim.newest is None or name[:10] <= claim.newest[:10])
        unclaimed = [name for name in newer if name != claim.newest and name not in claim.waiting]
        holders = list(dict.fromkeys(filter(None, [*claim.holders, *unclaimed, entrant])))
        return Claim(
            newest=min(filter(None, [claim.newest, *holders]), default=None),
            holders=holders,
            waiting=[name for name in claim.waiting if name not in holders],
        )

    def put_claim(self, claim: Claim) -> None:
        self.claims.put(_CLAIM, claim)

    def stop_waiting(self, deployment_id: str) -> None:
        if deployment_id in (claim := self.claim()).waiting:
            claim.waiting.remove(deployment_id)
            self.put_claim(claim)

    def entrant(self) -> str | None:
        """The last record to set out to claim the plan."""
        stored = self._swift.get(self._container, _ENTRANT)
        name = stored.content.decode(errors="replace") if stored else ""
        return name if COUNTED_ID.fullmatch(name) else None

    def enter(self, deployment_id: str) -> None:
        self._swift.put(self._container, _ENTRANT, deployment_id.encode())

    def list_newest_ids(self, limit: int | None = None) -> list[str]:
        return sorted(filter(COUNTED_ID.fullmatch, {*self.documents.ids(limit), *self._list_claimed_ids()}))[
            :limit
        ]

    def newest(self, limit: int) -> list[Deployment]:
        return list(self.newest_first(limit))

    def newest_first(self, limit: int | None = None, but_for: Collection[str] = ()) -> Iterator[Deployment]:
        """Reads each record only when it is reached."""
        return islice(
            filter(None, (self.get(name) for name in self._list_all_ids() if name not in but_for)), limit
        )

    def make_id_for(self, task: str) -> str:
        return self.documents.make_id_for(task, self._list_claimed_ids())

    def has(self, deployment_id: str | None) -> bool:
        """Whether the record is there, whole or not."""
        is_id = deployment_id and COUNTED_ID.fullmatch(deployment_id)
        return bool(is_id and self._swift.get(self._container, f"{names.DEPLOYMENTS_PREFIX}{deployment_id}"))

    def get_all(self, ids: Iterable[str]) -> list[Deployment]:
        return list(filter(None, map(self.get, ids)))

    def get(self, deployment_id: str | None) -> Deployment | None:
        """A damaged record must not keep the plan from being deployed, undeployed or deleted."""
        is_id = deployment_id and COUNTED_ID.fullmatch(deployment_id)
        return self.documents.get_if_whole(str(deployment_id)) if is_id else None

    def require(self, deployment_id: str) -> Deployment:
        if record := self.get(deployment_id):
            return record
        raise NotFound(f"Plan {self._plan_name} has no deployment {deployment_id}.")

    def put(self, record: Deployment) -> None:
        self.documents.put(record.id, record)
        what = f"{record.operation} record {record.id} is {record.state}"
        note_change(self._plan_name, record.revision, record.execution, what)

    def remove(self, deployment_id: str) -> None:
        self.documents.remove([deployment_id])

    def _list_all_ids(self) -> Iterator[str]:
        yield from (first := self.list_newest_ids(_FIRST_PAGE))
        if len(first) == _FIRST_PAGE:
            yield from (name for name in self.list_newest_ids() if name > first[-1])

    def _list_claimed_ids(self) -> list[str]:
        claim = self.claims.get_if_whole(_CLAIM)
        return [*filter(None, [claim.newest]), *claim.holders, *claim.waiting] if claim else []

    def _claim_from_records(self) -> Claim:
        """Those back to the last that changed the stack. That change made any older proposal stale."""
        found: list[str] = []
        for record in self.newest_first():
            found.insert(0, record.id)
            if record.reached_heat:
                break
        return Claim(newest=min(found, default=None), holders=found)
