"""Takes servers through a run's steps, batch by batch, for one slice of time.

Each slice reads the run from its start, so any executor can take the next one. A call's id comes from the
run, the step and the server, so a slice that is repeated sends nothing that could run twice.
"""

import hashlib
import time
from collections.abc import Callable, Collection, Mapping
from threading import Lock

from cachetools import TTLCache, cached

from overcloud_pack.agent_interface.agent_work import Job, Probe, Work
from overcloud_pack.agent_interface.fleet import SLICE_SECONDS, Slice, fleet_of
from overcloud_pack.framework.action import Call
from tripleo_actions.configure import batches
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import Step
from tripleo_actions.operations.deploying.steps.inputs import Evaluated, StepInputs
from tripleo_actions.store.runs import Index, Planned, RunStore, Stage, StepAttempt

# No step has such a name.
PROBES = ".agents"

_TEMPLATE_RESULT_BYTES = 100_000
# The server has cut the output already, and this leaves room for parsed JSON.
PROGRAM_RESULT_BYTES = 800_000


class Rollout:
    def __init__(self, call: Call, store: RunStore, may_send: Callable[[], bool]) -> None:
        self.store = store
        self.until = time.monotonic() + SLICE_SECONDS
        self.failures: dict[str, tuple[str, StepAttempt]] = {}
        """Each failed server's step and attempt."""
        self.stopped_at: str | None = None
        """The stage that had more failures than it allows."""
        self._fleet, self._may_send = fleet_of(call.cloud), may_send

    def attempt(self, step: str, agent: str) -> StepAttempt:
        return StepAttempt(
            call_id=hashlib.sha256(f"{self.store.id} {step} {agent}".encode()).hexdigest()[:32]
        )

    def run_once(
        self, name: str, agents: Collection[str], work: Work, job: Job
    ) -> Mapping[str, StepAttempt] | None:
        """One job outside any stage. Returns the attempts once all have ended."""
        stage = self.store.stage(name) or Stage(
            steps={name: {each: self.attempt(name, each) for each in agents}}
        )
        return stage.steps[name] if self._advance(name, stage, work, job, stage.steps[name]) else None

    def probe(self, agents: Collection[str], seconds: int) -> Mapping[str, StepAttempt] | None:
        job = Job(concurrency=max(len(agents), 1), timeout=seconds, on_restart="rerun")
        return self.run_once(PROBES, agents, Probe(), job)

    def advance(self, index: Index, inputs_for: Callable[[Planned], tuple[Step, StepInputs]]) -> bool:
        """Returns whether the run has ended, well or not."""
        for planned in index.stages:
            declared, inputs = inputs_for(planned)
            inputs.evaluated = _evaluated(self.store.id, planned.revision)
            stage = self.store.stage(planned.name) or self._reach(planned, declared, inputs, index.left_out)
            if not self._run_stage(planned, declared, inputs, stage):
                return False
            if self.stopped_at:
                break
        return True

    def _reach(
        self, planned: Planned, declared: Step, inputs: StepInputs, left_out: Mapping[str, str]
    ) -> Stage:
        out = {**left_out, **{agent: f"step {step} failed" for agent, (step, _) in self.failures.items()}}
        chosen = [Server.of_agent(agent) for agent in planned.agents if agent not in out]
        due = [server.agent for server in inputs.due(declared, chosen)]
        stage = Stage(
            leaving=declared.when == "leaving",
            batches=batches.cut(due, declared.batch, len(planned.agents)),
            steps={
                step: {agent: self.attempt(step, agent) for agent in planned.agents} for step in planned.steps
            },
        )
        for agent in {*planned.agents} - {*due}:
            for attempts in stage.steps.values():
                attempts[agent].state, attempts[agent].reason = "skipped", out.get(agent, "unchanged")
        if not due:
            self.store.put_stage(planned.name, stage)
        return stage

    def _run_stage(self, planned: Planned, declared: Step, inputs: StepInputs, stage: Stage) -> bool:
        allowed = len(self.failures) + batches.count_of(declared.max_failures, len(planned.agents))
        parts = declared.parts
        for batch in stage.batches:
            for step in parts:
                attempts = {
                    agent: stage.steps[step.name][agent] for agent in batch if agent not in self.failures
                }
                if any(each.is_open for each in attempts.values()):
                    # Later steps of the group may look up what the earlier ones returned.
                    inputs.roster.note(stage)
                    work = _work(declared, step, inputs, attempts, len(planned.agents))
                    if not self._advance(planned.name, stage, work, _job(step), attempts):
                        return False
                self.failures |= {
                    agent: (step.name, each) for agent, each in attempts.items() if each.state == "failed"
                }
            if len(self.failures) > allowed:
                self.stopped_at = planned.name
                break
        inputs.roster.note(stage)
        return True

    def _advance(
        self, name: str, stage: Stage, work: Work, job: Job, attempts: Mapping[str, StepAttempt]
    ) -> bool:
        if any(each.is_open for each in attempts.values()):
            part = Slice(self.until, lambda: self.store.put_stage(name, stage), self._may_send)
            self._fleet.advance(work, job, attempts, part)
        return not any(each.is_open for each in attempts.values())


def _work(
    declared: Step, step: Step, inputs: StepInputs, attempts: Mapping[str, StepAttempt], total: int
) -> Work:
    still_open = {agent: each for agent, each in attempts.items() if each.is_open}
    parameters = inputs.parameters(declared, step, [Server.of_agent(agent) for agent in still_open])
    for agent, attempt in still_open.items():
        if not attempt.tries:
            attempt.inputs = inputs.digest(step, parameters[agent])
    return inputs.work(step, parameters, total)


def _job(step: Step) -> Job:
    return Job(
        step.concurrency,
        step.agent_timeout,
        step.on_restart,
        step.reboots,
        step.retries,
        step.delay,
        _TEMPLATE_RESULT_BYTES if step.template else PROGRAM_RESULT_BYTES,
    )


@cached(TTLCache(maxsize=8, ttl=600), lock=Lock())
def _evaluated(_run_id: str, _revision: int | None) -> Evaluated:
    """Evaluating starts a process, and within one run a step's parameters stay the same."""
    return {}
