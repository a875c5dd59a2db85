"""Hands one run's attempts to the agents, for one slice of time.

A call's id comes from the run, the step and the server, so a repeated slice runs nothing twice.
"""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from overcloud_pack.agent_interface.agent_work import Attempt, Job, Lines, Probe, Template, Work
from overcloud_pack.agent_interface.fleet import SLICE_SECONDS, Slice, open_fleet
from overcloud_pack.framework.action import Call
from tripleo_actions.store.records.runs import (
    Outline,
    RunningOutput,
    RunStore,
    Stage,
    StepAttempt,
    note_change,
)

# The server has cut the output already, and this leaves room for parsed JSON.
PROGRAM_RESULT_BYTES = 800_000

_ALLOWED_SECONDS = 0.5
_RUNNING_OUTPUT_CHARACTERS = 20_000


class Dispatch:
    def __init__(
        self, call: Call, store: RunStore, may_send: Callable[[], bool], mask: Callable[[str], str]
    ) -> None:
        self.store = store
        self.until = time.monotonic() + SLICE_SECONDS
        self._fleet, self._may_send, self._mask = open_fleet(call.cloud), may_send, mask
        self._printed: dict[str, RunningOutput] = {}
        self._allowed_until = 0.0

    def advance(self, make_work: Callable[[], Work], job: Job, attempts: Mapping[str, StepAttempt]) -> bool:
        """One step's wave. Returns whether it has ended: attempts that wait then were held back by failures.

        The caller saves the store before its slice ends.
        """
        if _has_work(attempts, job):
            work = make_work()

            def save() -> None:
                # The last replies share the next wave's write. After a crash, their servers give them again.
                if isinstance(work, Template) or _has_work(attempts, job):
                    self.store.save(keep_results=True)
                    self._allowed_until = 0

            self._hand_over(work, job, attempts, save)
        for attempt in attempts.values():
            note_change(attempt)
        return not _has_work(attempts, job)

    def run_once(
        self, name: str, agents: Collection[str], work: Work, job: Job
    ) -> dict[str, StepAttempt] | None:
        """One job outside any step. Returns the attempts once all have ended."""

        def save() -> None:
            self.store.save()
            self._allowed_until = 0

        attempts = _read_attempts(self.store, name, agents)
        self._hand_over(work, job, attempts, save)
        return None if _has_work(attempts, job) else attempts

    def probe(
        self, agents: Collection[str], seconds: int, known: Collection[str]
    ) -> dict[str, StepAttempt] | None:
        """A probe changes nothing, so it is stored only if it outlasts the slice."""
        job = Job(concurrency=max(len(agents), 1), timeout=seconds, on_restart="rerun", known_agents=known)
        store = self.store.beside("probes")
        attempts = _read_attempts(store, "agents", agents)
        self._hand_over(Probe(), job, attempts, lambda: None)
        if not _has_work(attempts, job):
            return attempts
        store.save()
        return None

    def _hand_over(
        self, work: Work, job: Job, attempts: Mapping[str, StepAttempt], save: Callable[[], None]
    ) -> None:
        if _has_work(attempts, job):
            part = Slice(self.until, save, self._is_allowed, self._keep_lines)
            self._fleet.advance(work, replace(job, mask=self._mask), attempts, part)

    def _is_allowed(self) -> bool:
        """A write comes before anything new is sent, and after one this always asks."""
        if (now := time.time()) < self._allowed_until:
            return True
        allowed = self._may_send()
        self._allowed_until = now + _ALLOWED_SECONDS if allowed else 0
        return allowed

    def _keep_lines(self, _agent: str, attempt: Attempt, report: Lines) -> None:
        if attempt.call_id not in self._printed:
            self._printed[attempt.call_id] = self.store.running_output(attempt.call_id)
        output = self._printed[attempt.call_id]
        if not (new := report.lines[max(output.ends.get(report.stream, 0) - report.first, 0) :]):
            return
        # A reader may not know all of the sender's secrets.
        lines, size = self._mask("\n".join([*output.lines.get(report.stream, []), *new])).split("\n"), 0
        start = len(lines)
        while start and size < _RUNNING_OUTPUT_CHARACTERS:
            start -= 1
            size += len(lines[start]) + 1
        output.lines[report.stream], output.ends[report.stream] = (
            lines[start:],
            report.first + len(report.lines),
        )
        self.store.put_running_output(attempt.call_id, output)


def _read_attempts(store: RunStore, name: str, agents: Collection[str]) -> dict[str, StepAttempt]:
    run = store.stage(name) or store.reach(name, Stage(outline=[Outline(name=name)], batches=[list(agents)]))
    return {agent: run.attempts(name, agent)[agent] for agent in run.agents}


def _has_work(attempts: Mapping[str, StepAttempt], job: Job) -> bool:
    states = [attempt.state for attempt in attempts.values()]
    held_back = job.max_failures is not None and states.count("failed") > job.max_failures
    return "running" in states or ("waiting" in states and not held_back)
