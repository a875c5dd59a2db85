"""Hands one run's attempts to the agents, for one slice of time.

A call's id comes from the run, the step and the server, so a repeated slice runs nothing twice.
"""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from overcloud_pack.agent_interface.agent_work import Attempt, Job, Lines, Probe, Work
from overcloud_pack.agent_interface.fleet import SLICE_SECONDS, Slice, fleet_of
from overcloud_pack.framework.action import Call
from tripleo_actions.store.runs import Outline, RunningOutput, RunStore, Stage, StepAttempt

# The server has cut the output already, and this leaves room for parsed JSON.
PROGRAM_RESULT_BYTES = 800_000

_RUNNING_OUTPUT_CHARACTERS = 20_000


class Dispatch:
    def __init__(
        self, call: Call, store: RunStore, may_send: Callable[[], bool], mask: Callable[[str], str]
    ) -> None:
        self.store = store
        self.until = time.monotonic() + SLICE_SECONDS
        self._fleet, self._may_send, self._mask = fleet_of(call.cloud), may_send, mask
        self._printed: dict[str, RunningOutput] = {}

    def advance(
        self, work: Callable[[], Work], job: Job, attempts: Mapping[str, StepAttempt], keep_results: bool
    ) -> bool:
        """Returns whether it has ended. Attempts that wait then were held back by failures."""
        if _has_work(attempts, job):
            part = Slice(self.until, lambda: self.store.save(keep_results), self._may_send, self._keep_lines)
            self._fleet.advance(work(), replace(job, mask=self._mask), attempts, part)
        return not _has_work(attempts, job)

    def run_once(
        self, name: str, agents: Collection[str], work: Work, job: Job
    ) -> dict[str, StepAttempt] | None:
        """One job outside any step. Returns the attempts once all have ended."""
        stage = Stage(outline=[Outline(name=name)], batches=[list(agents)])
        run = self.store.stage(name) or self.store.reach(name, stage)
        attempts = {agent: run.attempts(name, agent)[agent] for agent in run.agents}
        return attempts if self.advance(lambda: work, job, attempts, keep_results=False) else None

    def probe(
        self, agents: Collection[str], seconds: int, known: Collection[str]
    ) -> dict[str, StepAttempt] | None:
        job = Job(concurrency=max(len(agents), 1), timeout=seconds, on_restart="rerun", known_agents=known)
        # No step has such a name.
        return self.run_once(".agents", agents, Probe(), job)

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


def _has_work(attempts: Mapping[str, StepAttempt], job: Job) -> bool:
    states = [attempt.state for attempt in attempts.values()]
    held_back = job.max_failures is not None and states.count("failed") > job.max_failures
    return "running" in states or ("waiting" in states and not held_back)
