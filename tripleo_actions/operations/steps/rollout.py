"""Takes servers through a run's steps, batch by batch.

Each slice reads the run from its start, so any executor can take the next one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from overcloud_pack.agent_interface.agent_work import Job, Work
from tripleo_actions.configure import batches
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import Step
from tripleo_actions.errors import StepFailed, StepInDoubt
from tripleo_actions.operations.steps.dispatch import PROGRAM_RESULT_BYTES, Dispatch
from tripleo_actions.operations.steps.inputs import StepInputs
from tripleo_actions.store.records.roster import Once, Roster
from tripleo_actions.store.records.runs import Index, Outline, Planned, Stage, StageRun, StepAttempt

UNCHANGED = "unchanged"

_TEMPLATE_RESULT_BYTES = 100_000


@dataclass(frozen=True)
class _Place:
    """A stage that the run has reached."""

    declared: Step
    inputs: StepInputs
    run: StageRun
    server_count: int


class Rollout:
    def __init__(self, dispatch: Dispatch, index: Index, roster: Roster) -> None:
        self.failures: dict[str, tuple[str, StepAttempt]] = {}
        """Each failed server's step and attempt."""
        self.held: dict[str, str] = {}
        """The servers that failures kept from a step in the middle of their group, with that step."""
        self.stopped_at: str | None = None
        """The stage that had more failures than it allows."""
        self._dispatch, self._store, self._index, self._roster = dispatch, dispatch.store, index, roster

    def advance(self, inputs_for: Callable[[Planned], tuple[Step, StepInputs]]) -> bool:
        """Returns whether the run has ended, well or not."""
        for planned in self._index.stages:
            declared, inputs = inputs_for(planned)
            run = self._store.stage(planned.name)
            run = run or self._store.reach(planned.name, self._lay_out(planned, declared, inputs))
            if not self._run_stage(_Place(declared, inputs, run, len(planned.agents))):
                return False
            if self.stopped_at:
                break
        return True

    def _lay_out(self, planned: Planned, declared: Step, inputs: StepInputs) -> Stage:
        index, chosen = self._index, [Server.of_agent(agent) for agent in planned.agents]
        out = {
            **index.left_out,
            **{agent: f"step {step} failed" for agent, (step, _) in self.failures.items()},
        }
        names = {declared.name, *planned.steps}
        stage = Stage(
            leaving=declared.when == "leaving",
            outline=_make_outline(declared, inputs),
            for_role=bool(declared.once) or declared.servers == "first",
        )
        if declared.once and chosen:
            stage.once = inputs.once_value(declared, chosen[0])
            stage.assumed = bool(names & {*index.choices.assume_done})
        if names & {*index.choices.run_again}:
            due = chosen
        elif stage.once:
            due = chosen if not stage.assumed and self._is_due_once(declared, stage.once) else []
        else:
            due = inputs.due(
                declared, [server for server in chosen if stage.for_role or server.agent not in out]
            )
        if stage.for_role and not stage.leaving and due and due[0].agent in out:
            raise StepFailed(
                f"Step {declared.name} has to run on {due[0].agent} for its whole role, and cannot: "
                f"{out[due[0].agent]}. No later step was started."
            )
        agents = [server.agent for server in due if server.agent not in out]
        stage.dead = [agent for agent in agents if agent in index.dead]
        stage.batches = self._cut_batches(
            declared, [agent for agent in agents if agent not in index.dead], planned
        )
        idle = "assumed done" if stage.assumed else UNCHANGED
        stage.skipped = {agent: out.get(agent, idle) for agent in {*planned.agents} - {*agents}}
        return stage

    def _is_due_once(self, declared: Step, value: str) -> bool:
        once = self._roster.once.get(declared.name, Once())
        if value in once.done and value not in once.unsure:
            return False
        if value in once.unsure or self._roster.once_doubtful:
            cause = "it gave no result last time" if value in once.unsure else "its record is old or lost"
            raise StepInDoubt(
                f"Step {declared.name} runs only once, and may have run already: {cause}. Find out, "
                f"then deploy with --assume-done {declared.name} or with --run-again {declared.name}.",
                details={"step": declared.name},
            )
        return True

    def _cut_batches(self, declared: Step, due: list[str], planned: Planned) -> list[list[str]]:
        records = [self._roster.record(agent) for agent in due]
        unfinished = [record.agent for record in records if record.unfinished and not record.is_new]
        new = [record.agent for record in records if record.is_new]
        healthy = [record.agent for record in records if not (record.unfinished or record.is_new)]
        if declared.batch:
            unfinished += [record.agent for record in records if record.unfinished and record.is_new]
            new = [agent for agent in new if agent not in unfinished]
        return batches.arrange(unfinished, new, healthy, declared.batch, len(planned.agents))

    def _run_stage(self, place: _Place) -> bool:
        stage, parts = place.run.stage, place.declared.parts
        allowed = len(self.failures) + batches.count_of(place.declared.max_failures, place.server_count)
        self.failures |= {
            agent: (parts[0].name, _make_failed_attempt(self._index.dead[agent])) for agent in stage.dead
        }
        outlines = {step.name: step for step in stage.outline}
        for batch in stage.batches:
            if len(self.failures) > allowed:
                break
            going = batch
            for step in parts:
                outline, spare = outlines[step.name], max(allowed - len(self.failures), 0)
                if not self._run_step(place, step, outline, going, spare):
                    return False
                going = self._sort_out(place.run, outline, going, is_first=step is parts[0])
            failed = [agent for agent in batch if agent in self.failures]
            # A stage that an earlier release began has no place for these.
            for step in (step for step in place.declared.rescues if failed and step.name in outlines):
                if not self._run_step(place, step, outlines[step.name], failed, None):
                    return False
                for agent in failed:
                    self._roster.take_step(place.run, outlines[step.name], agent)
        self._roster.take_once(place.run)
        if len(self.failures) > allowed:
            self.stopped_at = place.run.name
        return True

    def _sort_out(self, run: StageRun, step: Outline, agents: list[str], is_first: bool) -> list[str]:
        """Returns the servers that go on. Later steps may look up what this one returned."""
        going = []
        for agent in agents:
            attempts = run.attempts(step.name, agent).values()
            if self._roster.take_step(run, step, agent):
                going.append(agent)
            elif failed := next((attempt for attempt in attempts if attempt.state == "failed"), None):
                self.failures[agent] = step.name, failed
            elif not is_first:
                self.held[agent] = step.name
        return going

    def _run_step(
        self, place: _Place, step: Step, outline: Outline, agents: list[str], spare: int | None
    ) -> bool:
        """No further server starts once more than `spare` have failed."""
        turns = {agent: place.run.attempts(step.name, agent) for agent in agents}
        for agent, attempts in turns.items():
            self._settle_unsent(place, step, outline, agent, attempts)
        if outline.hosts is None:
            own = {agent: attempts[agent] for agent, attempts in turns.items()}
            return self._send(place, step, own, {agent: agent for agent in agents}, spare)
        # An agent does one thing at a time, so the servers take turns on it.
        failed = 0
        for agent, attempts in turns.items():
            if spare is not None and failed > spare:
                break
            if not self._send(
                place, step, attempts, dict.fromkeys(attempts, agent), None if spare is None else 0
            ):
                return False
            failed += any(attempt.state == "failed" for attempt in attempts.values())
        return True

    def _settle_unsent(
        self, place: _Place, step: Step, outline: Outline, agent: str, attempts: Mapping[str, StepAttempt]
    ) -> None:
        """End the attempts that need no agent, or have none."""
        forced = {place.declared.name, step.name} & {*self._index.choices.run_again}
        owed = forced or not outline.conditional or step.name in self._roster.record(agent).owed
        for host, attempt in attempts.items():
            if attempt.state != "waiting":
                continue
            if not owed:
                attempt.state, attempt.reason = "skipped", "nothing changed"
            elif outline.hosts == []:
                attempt.state = "done"
                self._note_inputs(place, step, {agent: [attempt]})
            elif host in self._index.dead:
                attempt.state, attempt.error = "failed", self._index.dead[host]

    def _send(
        self,
        place: _Place,
        step: Step,
        attempts: Mapping[str, StepAttempt],
        subjects: Mapping[str, str],
        spare: int | None,
    ) -> bool:
        """`subjects` says whose turn it is on each agent."""
        job = Job(
            concurrency=step.concurrency,
            timeout=step.agent_timeout,
            on_restart=step.on_restart,
            reboots=step.reboots,
            retries=step.retries,
            delay=step.delay,
            max_result_bytes=_TEMPLATE_RESULT_BYTES if step.template else PROGRAM_RESULT_BYTES,
            max_failures=spare,
            known_agents=attempts.keys(),
        )
        work = partial(self._work, place, step, attempts, subjects)
        return self._dispatch.advance(work, job, attempts)

    def _work(
        self, place: _Place, step: Step, attempts: Mapping[str, StepAttempt], subjects: Mapping[str, str]
    ) -> Work:
        by_subject: dict[str, list[StepAttempt]] = {}
        still_open = [host for host, attempt in attempts.items() if attempt.is_open]
        for host in still_open:
            by_subject.setdefault(subjects[host], []).append(attempts[host])
        given = self._note_inputs(place, step, by_subject)
        return place.inputs.work(
            step, {host: given[subjects[host]] for host in still_open}, place.server_count
        )

    @staticmethod
    def _note_inputs(place: _Place, step: Step, attempts: Mapping[str, list[StepAttempt]]) -> dict[str, Any]:
        """Returns each server's parameters."""
        inputs, servers = place.inputs, [Server.of_agent(agent) for agent in attempts]
        given = inputs.scope.parameters(place.declared, step, servers)
        digests = inputs.digests(step, given)
        for server in servers:
            for attempt in (attempt for attempt in attempts[server.agent] if not attempt.tries):
                attempt.inputs = digests[server.agent]
                if place.run.stage.for_role:
                    attempt.shared = inputs.shared_digest(place.declared, step, server)
        return given


def _make_outline(declared: Step, inputs: StepInputs) -> list[Outline]:
    rescues, everything = declared.rescues, inputs.scope.inventory.steps.in_order
    return [
        Outline(
            name=step.name,
            hosts=inputs.hosts(step),
            notifies=[other.name for other in everything if step.name in other.if_changed],
            conditional=bool(step.if_changed),
            rescue=step in rescues,
        )
        for step in (*declared.parts, *rescues)
    ]


def _make_failed_attempt(error: dict[str, Any]) -> StepAttempt:
    return StepAttempt(call_id="", state="failed", error=error)
