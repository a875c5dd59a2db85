"""What each of a plan's servers is known to have done. A step that is not known to be done has no record."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from tripleo_actions.configure.servers import Server
from tripleo_actions.store.records.runs import Apart, Index, Outline, StageRun, StepAttempt, note_change

FORMAT = 3

_DOUBTFUL = "doubtful"
# After these, the step is not running, and has not done its work.
_PLAIN_FAILURES = ("ExecutionFailed", "InvalidExecutionPlan", "never_connected", "not_started", "stopped")


class Done(BaseModel):
    inputs: str
    """A digest of all that the step was run with."""
    shared: str | None = None
    """For a step that one server does for its role: the same, without what is that server's own."""
    result: Any = None
    apart: Apart | None = None

    @classmethod
    def of(cls, attempt: StepAttempt) -> "Done":
        return cls(inputs=attempt.inputs, shared=attempt.shared, result=attempt.result, apart=attempt.apart)


class Inherited(BaseModel):
    """A step that a server did for its role, before it went."""

    agent: str
    done: Done


class Once(BaseModel):
    done: list[str] = []
    """Digests of the values that it has run for."""
    unsure: dict[str, str] = {}
    """Those whose outcome is not known, each with the call whose late success would complete it."""
    agent: str | None = None
    results: dict[str, Done] = {}
    """Of the last time, by step."""


class ServerRecord(BaseModel):
    format: int = FORMAT
    agent: str
    user_data: str | None = None
    """A swift:// reference. Provisioning the agent again rewrites what it names."""
    made_with: str | None = None
    """The text of the user data that the server keeps."""
    provisioned_in: str | None = None
    """A deployment's id."""
    server_ids: list[str] = []
    """Heat's ids of the server that did the steps."""
    disk_id: str | None = None
    """What its agent answered when it was last asked."""
    is_new: bool = False
    """Whether it has yet to finish its steps for the first time."""
    unfinished: bool = False
    """Whether it stopped in the middle of a change, and so may be out of service."""
    left: bool = False
    """Whether it began the steps for leaving, which may have undone the others."""
    renewed: bool = False
    """Whether Heat was allowed to rebuild or replace it."""
    doubtful: bool = False
    """Whether it may have done steps that are not recorded."""
    revisions: list[int] = []
    """Those whose secrets it may hold."""
    steps: dict[str, Done] = {}
    owed: dict[str, list[str]] = {}
    """Each step with `if_changed` that has yet to succeed, and the steps that called for it."""
    unanswered: dict[str, StepAttempt] = {}
    """Steps that were running when their deployment stopped."""
    restored_after: str | None = None
    """As in the roster, for format 1."""

    @property
    def has_answered(self) -> bool:
        return bool(self.disk_id or self.steps)


class Roster(BaseModel):
    format: int = FORMAT
    servers: dict[str, ServerRecord] = {}
    inherited: dict[str, Inherited] = {}
    once: dict[str, Once] = {}
    once_doubtful: bool = False
    """Whether steps with `once` may have run for values that are not recorded."""
    open_run: str | None = None
    """A run whose outcomes are not in the records yet."""
    restored_after: str | None = None
    """If it came from a backup: the last deployment that the backup knew the end of, or an empty text."""

    def in_order(self) -> list[Server]:
        return sorted(map(Server.of_agent, self.servers))

    def record(self, agent: str) -> ServerRecord:
        if agent not in self.servers:
            self.servers[agent] = ServerRecord(agent=agent, is_new=True)
        return self.servers[agent]

    def start_over(self, agent: str, founding: Collection[str], same_disk: bool = False) -> None:
        """What the server did for its whole role, the `founding` steps, stays with the role."""
        record = self.record(agent)
        for name in record.steps.keys() & founding:
            self.inherited[name] = Inherited(agent=agent, done=record.steps[name])
        given = record.model_dump(include={"user_data", "made_with", "provisioned_in"})
        kept = record.model_dump(include={"disk_id", "revisions", "owed"} if same_disk else set())
        self.servers[agent] = ServerRecord(agent=agent, is_new=True, **given, **kept)

    def doubt(self, roles: Collection[str] | None = None) -> None:
        """Steps may have run that are not recorded. Results stay, for expressions that look them up."""
        for agent, record in self.servers.items():
            if roles is None or Server.of_agent(agent).role in roles:
                record.doubtful, record.is_new, record.unanswered = True, False, {}
                for done in record.steps.values():
                    done.inputs = done.shared = _DOUBTFUL
        if roles is None:
            self.once_doubtful = True
            for inherited in self.inherited.values():
                inherited.done.shared = _DOUBTFUL

    def take_run(self, index: Index, runs: list[StageRun]) -> None:
        pending = {agent for planned in index.stages[len(runs) :] for agent in planned.agents}
        pending |= index.left_out.keys() | index.dead.keys()
        for run in runs:
            for agent in (agent for agent in run.agents if agent in self.servers):
                steps = [step for step in run.stage.outline if not step.rescue]
                if not all([self.take_step(run, step, agent) for step in steps]):  # noqa: C419
                    pending.add(agent)
                    self.servers[agent].unfinished |= _has_begun(run, agent)
            self.take_once(run)
        if not index.leaving:
            for agent in self.servers.keys() & {*index.servers} - pending:
                record = self.servers[agent]
                record.is_new, record.unfinished, record.revisions = False, False, record.revisions[-1:]
            self.once_doubtful &= len(runs) < len(index.stages)

    def take_step(self, run: StageRun, step: Outline, agent: str) -> bool:
        """Returns whether the server is through with the step.

        A server that began a group has done only those of its steps that it finished this time.
        """
        record, attempts = self.record(agent), list(run.attempts(step.name, agent).values())
        states = {attempt.state for attempt in attempts}
        if states == {"skipped"} or not _has_begun(run, agent):
            return states == {"skipped"}
        record.left |= run.stage.leaving
        if any(attempt.tries and not attempt.unchanged for attempt in attempts):
            for name in step.notifies:
                record.owed[name] = sorted({*record.owed.get(name, ()), step.name})
        if states != {"waiting"} or not step.conditional:
            record.steps.pop(step.name, None)
            record.unanswered.pop(step.name, None)
            self.inherited.pop(step.name, None)
        if states == {"done"}:
            record.steps[step.name] = Done.of(attempts[0])
            record.owed.pop(step.name, None)
        elif states == {"running"} and step.hosts is None:
            record.unanswered[step.name] = attempts[0]
        return states == {"done"}

    def take_late_replies(self) -> None:
        """Once the caller has closed those of the unanswered attempts that have a reply."""
        for record in self.servers.values():
            for name, attempt in list(record.unanswered.items()):
                if attempt.is_open:
                    continue
                del record.unanswered[name]
                if attempt.state == "done":
                    note_change(attempt)
                    record.steps[name] = Done.of(attempt)
                    record.owed.pop(name, None)
                for once in self.once.values():
                    for value in [value for value, call in once.unsure.items() if call == attempt.call_id]:
                        if attempt.state == "done":
                            once.done.append(value)
                            once.agent, once.results[name] = record.agent, Done.of(attempt)
                        if not _is_unknown(attempt):
                            del once.unsure[value]

    def list_results_apart(self) -> set[tuple[str, str]]:
        """The step and the agent of each result that is in an object of its own."""
        return {(step, agent) for step, agent, done in self.all_done() if done.apart}

    def all_done(self) -> Iterable[tuple[str, str, Done]]:
        for agent, record in self.servers.items():
            yield from ((step, agent, done) for step, done in record.steps.items())
        yield from ((step, kept.agent, kept.done) for step, kept in self.inherited.items())

    def take_once(self, run: StageRun) -> None:
        if not (value := run.stage.once):
            return
        once = self.once.setdefault(run.name, Once())
        by_step: Mapping[str, list[StepAttempt]] = {
            step.name: [
                attempt for agent in run.agents for attempt in run.attempts(step.name, agent).values()
            ]
            for step in run.stage.outline
            if not step.rescue
        }
        attempts = [attempt for listed in by_step.values() for attempt in listed]
        finished = bool(attempts) and all(attempt.state == "done" for attempt in attempts)
        if finished:
            once.agent = run.agents[0]
            once.results = {name: Done.of(listed[0]) for name, listed in by_step.items()}
        if finished or run.stage.assumed:
            once.done = list(dict.fromkeys([*once.done, value]))
            once.unsure.pop(value, None)
        elif any(map(_is_unknown, attempts)):
            once.unsure[value] = attempts[-1].call_id
        elif any(attempt.began for attempt in attempts):
            once.unsure.pop(value, None)


def _has_begun(run: StageRun, agent: str) -> bool:
    steps = run.stage.outline
    return any(attempt.began for step in steps for attempt in run.attempts(step.name, agent).values())


def _is_unknown(attempt: StepAttempt) -> bool:
    if attempt.state != "failed" or not attempt.error:
        return attempt.state == "running"
    told = attempt.error["code"], (attempt.error.get("details") or {}).get("outcome")
    return attempt.began and not any(word in _PLAIN_FAILURES for word in told)
