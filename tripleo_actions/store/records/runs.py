"""The progress of steps, kept beside the deployment's record.

Attempts are stored in small pages, and their output apart, so a write does not grow with the run.
`progress` names all that was written before anything was sent, so a reader can tell lost from never begun.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock
from typing import Any, NamedTuple, NoReturn, TypeVar

from cachetools import LRUCache
from pydantic import BaseModel, model_validator

from overcloud_pack.agent_interface.agent_work import Attempt
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.store import names
from tripleo_actions.store.records.documents import Documents

FORMAT = 2
PREFIX = "runs/"
RESULTS_PREFIX = "results/"
KEPT_SECONDS = 90 * 24 * 3600
MOST_INLINE_BYTES = 256

_PAGE = 50
_AT_ONCE = 8
_BULKY_DETAILS = ("stdout", "stderr", "info")
_LONGEST_REASON = 2000

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Model = TypeVar("_Model", bound=BaseModel)


class Apart(BaseModel):
    """Stands for an Output in an object of its own."""

    digest: str
    size: int


class Output(BaseModel):
    format: int = 1
    result: Any = None
    error: dict[str, Any] | None = None

    def reference(self) -> Apart:
        text = json.dumps([self.result, self.error]).encode()
        return Apart(digest=hashlib.sha256(text).hexdigest()[:24], size=len(text))


class RunningOutput(BaseModel):
    """The last lines of each stream, and the number of the line that follows them."""

    format: int = 1
    lines: dict[str, list[str]] = {}
    ends: dict[str, int] = {}


class StepAttempt(Attempt):
    inputs: str = ""
    """A digest of all that the step was run with."""
    shared: str | None = None
    """For a step that one server does for its role: the same, without what is that server's own."""
    reason: str | None = None
    """Why it was skipped."""
    unchanged: bool = False
    """Whether it succeeded, and said that it changed nothing."""
    apart: Apart | None = None

    @property
    def began(self) -> bool:
        return self.tries > 0 or self.state == "done"


class Outline(BaseModel):
    """What a reader of the run must know of a step."""

    name: str
    hosts: list[str] | None = None
    """The agents that run it in place of the server whose turn it is."""
    notifies: list[str] = []
    """The steps that are owed once this one may have changed something."""
    conditional: bool = False
    rescue: bool = False


class Stage(BaseModel):
    """A group or a plain step, as the run found it. It is written once."""

    format: int = FORMAT
    leaving: bool = False
    outline: list[Outline] = []
    batches: list[list[str]] = []
    skipped: dict[str, str] = {}
    """Why each other server has no turn."""
    dead: list[str] = []
    """Servers that needed a turn, and did not answer."""
    for_role: bool = False
    """Whether one server does it for its whole role."""
    once: str | None = None
    """A digest of the value that it runs once for."""
    assumed: bool = False
    """Whether the operator said that it is done for that value."""
    steps: dict[str, dict[str, StepAttempt]] = {}
    """Format 1 had its attempts here, by step and agent."""

    @model_validator(mode="after")
    def _from_format_1(self) -> "Stage":
        if self.steps:
            self.outline = [Outline(name=name) for name in self.steps]
            first = next(iter(self.steps.values()))
            self.skipped = {agent: attempt.reason for agent, attempt in first.items() if attempt.reason}
            self.batches = self.batches or [[agent for agent in first if agent not in self.skipped]]
        if not self.outline:
            raise ValueError("a stage has at least one step")
        return self


class Page(BaseModel):
    format: int = 1
    attempts: dict[str, StepAttempt] = {}


class Progress(BaseModel):
    format: int = 1
    pages: dict[str, int] = {}
    """By stage."""


class Planned(BaseModel):
    name: str
    steps: list[str]
    agents: list[str]
    revision: int | None


class Choices(BaseModel):
    """What the operator asked of one deployment's steps."""

    format: int = 1
    skip_servers: list[str] = []
    run_again: list[str] = []
    assume_done: list[str] = []


class Index(BaseModel):
    format: int = FORMAT
    stages: list[Planned]
    servers: list[str]
    """The agents of all servers in the stack."""
    leaving: list[str] = []
    left_out: dict[str, str] = {}
    """Why a server runs no steps."""
    dead: dict[str, dict[str, Any]] = {}
    """The error of each server that did not answer."""
    choices: Choices = Choices()


class Turn(NamedTuple):
    """One step for one server, on the agent `host`."""

    step: str
    agent: str
    host: str


class RunStore:
    """One run: a deployment's steps, its steps for leaving servers, or one command on many servers."""

    def __init__(self, swift: ObjectStore, plan_name: str, run_id: str) -> None:
        self.id, self._plan_name = run_id, plan_name
        self._swift, self._container = swift, names.name_history_container(plan_name)
        self._outputs, self.results = self._documents(Output), Results(swift, plan_name)
        self._progress: Progress | None = None
        self._has_progress = False
        self._stages: dict[str, StageRun] = {}

    def beside(self, name: str) -> "RunStore":
        """Another run, which expires and is pruned with this one."""
        return RunStore(self._swift, self._plan_name, f"{self.id}/{name}")

    def index(self) -> Index | None:
        return self._documents(Index).get("index")

    def put_index(self, index: Index) -> None:
        self._documents(Index).put("index", index)

    def choices(self) -> Choices:
        return self._documents(Choices).get("choices") or Choices()

    def put_choices(self, choices: Choices) -> None:
        self._documents(Choices).put("choices", choices)

    def begin(self) -> None:
        """From now on, a run without `progress` has been lost."""
        if not (self._write().pages or self._has_progress):
            self._documents(Progress).put("progress", self._write())
            self._has_progress = True

    def stage(self, name: str) -> "StageRun | None":
        """None if the run has not reached it. Raises DamagedRecord if any of it is lost."""
        if name not in self._stages:
            counted = self._write().pages.get(name)
            if (stage := self._documents(Stage).get(f"stages/{name}")) is None:
                return None if counted is None else self._refuse_lost(f"stages/{name}")
            run, pages = StageRun(self.id, name, stage), self._documents(Page)
            read = partial(self._read_page, pages, name)
            found = run_side_by_side(read, range(counted or 0))
            if None in found:
                self._refuse_lost(f"pages/{name}/{found.index(None)}")
            # A repeat of the task may have written an older count.
            while len(found) < run.page_count and (more := read(len(found))):
                found.append(more)
            run.load([page for page in found if page])
            self._stages[name] = run
        return self._stages[name]

    def reach(self, name: str, stage: Stage) -> "StageRun":
        """It is stored with the next `save`."""
        self._stages[name] = StageRun(self.id, name, stage)
        return self._stages[name]

    def reached(self) -> "tuple[Index | None, list[StageRun]]":
        """Raises DamagedRecord unless what the run did is known in full."""
        index, found = self.index(), []
        begun = bool(self._write().pages)
        if not (self._has_progress or (index and index.format == 1)) or (begun and not index):
            self._refuse_lost("")
        for planned in index.stages if index else ():
            if not (run := self.stage(planned.name)):
                break
            found.append(run)
        return index, found

    def save(self, keep_results: bool = False) -> None:
        """Store what has changed. With `keep_results`, results also outlast the run."""
        runs = self._stages.values()
        outputs = [write for run in runs for write in self._move_outputs_apart(run, keep_results)]
        run_side_by_side(lambda write: write(), outputs)
        self.save_pages()
        counts = self._write().pages | {run.name: run.stored_page_count for run in runs}
        if counts != self._write().pages:
            self._documents(Progress).put("progress", Progress(pages=counts))
            self._progress, self._has_progress = Progress(pages=counts), True

    def save_pages(self) -> None:
        """All that a reader may store, who has taken late replies."""
        runs, stages, pages = self._stages.values(), self._documents(Stage), self._documents(Page)
        changed = [(run, number, page) for run in runs for number, page in run.list_changed_pages()]
        writes = [partial(stages.put, f"stages/{run.name}", run.stage) for run in runs if not run.is_stored]
        writes += [partial(pages.put, f"pages/{run.name}/{number}", page) for run, number, page in changed]
        run_side_by_side(lambda write: write(), writes)
        for run in runs:
            run.mark_stored({number: page for owner, number, page in changed if owner is run})

    def with_output(self, attempts: Collection[StepAttempt]) -> list[StepAttempt]:
        """Copies that have their whole result or error, as far as that is still stored."""

        def complete(attempt: StepAttempt) -> StepAttempt:
            output = attempt.apart and _read_output(self._outputs, f"output/{attempt.call_id}", attempt.apart)
            whole = {"result": output.result, "error": output.error} if output else {}
            return attempt.model_copy(update=whole) if whole else attempt

        return run_side_by_side(complete, list(attempts))

    def running_output(self, call_id: str) -> RunningOutput:
        return self._documents(RunningOutput).get_if_whole(f"lines/{call_id}") or RunningOutput()

    def put_running_output(self, call_id: str, output: RunningOutput) -> None:
        self._documents(RunningOutput).put(f"lines/{call_id}", output)

    def _move_outputs_apart(self, run: "StageRun", keep_results: bool) -> Iterator[Callable[[], None]]:
        for turn, attempt in run.list_newly_ended():
            output = Output(result=attempt.result, error=attempt.error)
            apart = output.reference()
            # What a whole role relies on stays with its record, and so is backed up.
            if apart.size > MOST_INLINE_BYTES and not run.stage.for_role:
                keep = keep_results and attempt.state == "done" and run.gives_result(turn)
                yield partial(self._put_output, turn, attempt, output, apart, keep)

    def _put_output(self, turn: Turn, attempt: StepAttempt, output: Output, apart: Apart, keep: bool) -> None:
        self._outputs.put(f"output/{attempt.call_id}", output)
        if keep:
            self.results.put(turn.step, turn.agent, output)
        attempt.apart, attempt.result, attempt.error = (
            apart,
            None,
            attempt.error and _shorten_error(attempt.error),
        )

    def _write(self) -> Progress:
        if self._progress is None:
            stored = self._documents(Progress).get("progress")
            self._progress, self._has_progress = stored or Progress(), stored is not None
        return self._progress

    def _refuse_lost(self, name: str) -> NoReturn:
        raise DamagedRecord(f"{self._container}/{PREFIX}{self.id}/{name} is gone, so the run is not known.")

    def _documents(self, model: type[_Model]) -> Documents[_Model]:
        place = self._swift, self._container, f"{PREFIX}{self.id}/"
        return Documents(*place, model, omit_defaults=True, kept_seconds=KEPT_SECONDS)

    @staticmethod
    def _read_page(pages: Documents[Page], stage: str, number: int) -> Page | None:
        return pages.get(f"pages/{stage}/{number}")


class StageRun:
    """A stage with its attempts. They fill pages in the order in which they run."""

    def __init__(self, run_id: str, name: str, stage: Stage) -> None:
        self.name, self.stage, self.is_stored = name, stage, False
        self._run_id = run_id
        self._hosts = {step.name: step.hosts for step in stage.outline}
        self._turns = [
            Turn(step.name, agent, host)
            for batch in stage.batches
            for step in stage.outline
            for agent in batch
            for host in step.hosts or [agent]
        ]
        self._page_of = {turn: position // _PAGE for position, turn in enumerate(self._turns)}
        self._attempts = {
            Turn(step, agent, agent): attempt
            for step, attempts in stage.steps.items()
            for agent, attempt in attempts.items()
        }
        self._stored: list[Page] = []
        self._in_use: set[int] = set()
        self._ended: set[Turn] = set()

    @property
    def page_count(self) -> int:
        return -(-len(self._turns) // _PAGE)

    @property
    def stored_page_count(self) -> int:
        return len(self._stored)

    @property
    def agents(self) -> list[str]:
        """Those that have a turn."""
        return [agent for batch in self.stage.batches for agent in batch]

    def attempts(self, step: str, agent: str) -> dict[str, StepAttempt]:
        """By the agent that runs it. The next `save` stores what the caller changes in them."""
        turns = [Turn(step, agent, host) for host in self._hosts[step] or [agent]]
        self._in_use.update(self._page_of[turn] for turn in turns)
        for turn in turns:
            if turn not in self._attempts:
                named = [self._run_id, *(turn[:2] if turn.host == agent else turn)]
                call_id = hashlib.sha256(" ".join(named).encode()).hexdigest()[:32]
                self._attempts[turn] = StepAttempt(call_id=call_id)
        return {turn.host: self._attempts[turn] for turn in turns}

    def running(self) -> list[tuple[str, StepAttempt]]:
        """Each with the agent that runs it."""
        turns = [turn for turn, attempt in self._attempts.items() if attempt.state == "running"]
        return [(turn.host, self.attempts(turn.step, turn.agent)[turn.host]) for turn in turns]

    def gives_result(self, turn: Turn) -> bool:
        return turn.host == (self._hosts[turn.step] or [turn.agent])[0]

    def load(self, pages: list[Page]) -> None:
        for page in pages:
            for key, attempt in page.attempts.items():
                self._attempts[turn := Turn(*key.split(" "))] = attempt.model_copy()
                if not attempt.is_open:
                    self._ended.add(turn)
        self.is_stored, self._stored = True, pages

    def list_newly_ended(self) -> Iterator[tuple[Turn, StepAttempt]]:
        for number in self._in_use:
            for turn, attempt in self._on_page(number):
                if not (attempt.is_open or attempt.apart or turn in self._ended):
                    yield turn, attempt

    def list_changed_pages(self) -> list[tuple[int, Page]]:
        """With the empty ones before them, since pages are counted."""
        pages = {
            number: Page(
                attempts={" ".join(turn): attempt.model_copy() for turn, attempt in self._on_page(number)}
            )
            for number in self._in_use
        }
        changed = {
            number: page
            for number, page in pages.items()
            if page.attempts != (self._stored[number].attempts if number < len(self._stored) else {})
        }
        gaps = {number: Page() for number in range(len(self._stored), max(changed, default=0))}
        return sorted((gaps | changed).items())

    def mark_stored(self, pages: dict[int, Page]) -> None:
        for number, page in pages.items():
            self._stored[number : number + 1] = [page]
            self._ended.update(turn for turn, attempt in self._on_page(number) if not attempt.is_open)
        self.is_stored, self._in_use = True, set(filter(self._is_open, self._in_use))

    def _is_open(self, number: int) -> bool:
        turns = self._turns[number * _PAGE : (number + 1) * _PAGE]
        return any(turn in self._attempts and self._attempts[turn].is_open for turn in turns)

    def _on_page(self, number: int) -> Iterator[tuple[Turn, StepAttempt]]:
        for turn in self._turns[number * _PAGE : (number + 1) * _PAGE]:
            if (attempt := self._attempts.get(turn)) and attempt.state != "waiting":
                yield turn, attempt


class Results:
    """The last large result of each step on each server."""

    def __init__(self, swift: ObjectStore, plan_name: str) -> None:
        place = swift, names.name_history_container(plan_name), RESULTS_PREFIX
        self._documents = Documents(*place, Output, omit_defaults=True)

    def get(self, step: str, agent: str, apart: Apart) -> Output | None:
        """None if it is lost, or is that of another run."""
        return _read_output(self._documents, f"{step}/{agent}", apart)

    def put(self, step: str, agent: str, output: Output) -> None:
        self._documents.put(f"{step}/{agent}", output)

    def reference(self, step: str, agent: str) -> str:
        return self._documents.swift.reference(self._documents.container, f"{RESULTS_PREFIX}{step}/{agent}")

    def remove(self, places: Iterable[tuple[str, str]]) -> None:
        self._documents.remove(f"{step}/{agent}" for step, agent in places)


def note_change(attempt: StepAttempt) -> None:
    """A step that does not say otherwise has changed something, and so may an earlier try."""
    if attempt.apart:
        return
    result = attempt.result if isinstance(attempt.result, dict) else {}
    said = result if "changed" in result or not isinstance(result.get("json"), dict) else result["json"]
    attempt.unchanged = attempt.state == "done" and attempt.tries <= 1 and said.get("changed") is False


def run_side_by_side(work: Callable[[_Item], _Result], items: Collection[_Item]) -> list[_Result]:
    if len(items) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(work, items))


# Whoever follows a log reads the same output again and again.
_outputs: LRUCache[tuple[str, ...], tuple[Output, int]] = LRUCache(32 * 2**20, getsizeof=lambda kept: kept[1])
_outputs_lock = Lock()


def _read_output(documents: Documents[Output], name: str, apart: Apart) -> Output | None:
    key = documents.swift.identity, documents.container, documents.prefix + name, apart.digest
    with _outputs_lock:
        if key in _outputs:
            return _outputs[key][0]
    output = documents.get_if_whole(name)
    if output is None or output.reference().digest != apart.digest:
        return None
    with _outputs_lock:
        _outputs[key] = output, min(apart.size, int(_outputs.maxsize))
    return output


def _shorten_error(error: dict[str, Any]) -> dict[str, Any]:
    """Text is left out whole, since a cut before masking could split a secret."""
    details = {
        key: value
        for key, value in (error.get("details") or {}).items()
        if key not in _BULKY_DETAILS and len(str(value)) <= _LONGEST_REASON
    }
    return {**error, "details": details}
