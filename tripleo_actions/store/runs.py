"""The progress of steps, kept beside the deployment's record. One write stores a change on many servers."""

from pydantic import BaseModel

from overcloud_pack.agent_interface.agent_work import Attempt
from overcloud_pack.services.swift import Swift
from tripleo_actions.store import names
from tripleo_actions.store.documents import Documents

FORMAT = 1
PREFIX = "runs/"
KEPT_SECONDS = 90 * 24 * 3600


class StepAttempt(Attempt):
    inputs: str = ""
    """A digest of all that the step was run with."""
    reason: str | None = None
    """Why it was skipped."""


class Stage(BaseModel):
    """A group or a plain step, once the run has reached it."""

    format: int = FORMAT
    leaving: bool = False
    batches: list[list[str]] = []
    steps: dict[str, dict[str, StepAttempt]]
    """By step and agent."""


class Planned(BaseModel):
    name: str
    steps: list[str]
    agents: list[str]
    revision: int | None


class Index(BaseModel):
    format: int = FORMAT
    stages: list[Planned]
    servers: list[str]
    """The agents of all servers in the stack."""
    leaving: list[str] = []
    left_out: dict[str, str] = {}
    """Why a leaving server does not run its steps."""


class RunStore:
    """One run: a deployment's steps, its steps for leaving servers, or one `run_on_servers`."""

    def __init__(self, swift: Swift, plan_name: str, run_id: str) -> None:
        self.id = run_id
        place = swift, names.history_container(plan_name), f"{PREFIX}{run_id}/"
        self._indexes = Documents(*place, Index, omit_defaults=True, kept_seconds=KEPT_SECONDS)
        self._stages = Documents(*place, Stage, omit_defaults=True, kept_seconds=KEPT_SECONDS)

    def index(self) -> Index | None:
        return self._indexes.get("index")

    def put_index(self, index: Index) -> None:
        self._indexes.put("index", index)

    def stage(self, name: str) -> Stage | None:
        return self._stages.get(f"stages/{name}")

    def put_stage(self, name: str, stage: Stage) -> None:
        self._stages.put(f"stages/{name}", stage)

    def stages(self) -> list[Stage]:
        """Those that the run has reached."""
        index, found = self.index(), []
        for planned in index.stages if index else ():
            if not (stage := self.stage(planned.name)):
                break
            found.append(stage)
        return found
