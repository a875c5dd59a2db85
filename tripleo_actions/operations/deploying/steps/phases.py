"""What a deployment does on its servers before and after Heat. Each call does one slice of the work."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from overcloud_pack.agent_interface.agent_work import AgentTimeout
from overcloud_pack.agent_interface.fleet import fleet_of
from overcloud_pack.caching import cached_property
from overcloud_pack.errors import PackError, Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.configure import servers
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import Step
from tripleo_actions.errors import DeploymentFailed, DeploymentRefused
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.operations import reading
from tripleo_actions.operations.deploying import agents, records
from tripleo_actions.operations.deploying.agents import Census
from tripleo_actions.operations.deploying.steps import leaving, outcomes
from tripleo_actions.operations.deploying.steps.inputs import StepInputs
from tripleo_actions.operations.deploying.steps.rollout import Rollout
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.deployments import Deployments
from tripleo_actions.store.runs import Index, Planned, RunStore, StepAttempt
from tripleo_actions.store.servers import Done, Roster, ServerRecords

LEAVING, CONFIGURING = "leaving", "steps"

# A leaving server is up already, or it is dead.
_LEAVING_PROBE_SECONDS = 60
_UNSEEN_PROBE_SECONDS = 15
_HOW_TO_PASS = "Nothing was deleted. To remove a server without its steps, name it in skip_leaving."


class Phases:
    def __init__(self, call: Call, container: str, deployment_id: str) -> None:
        self._call, self._container = call, container
        self._record = records.require_going(call, container, deployment_id)
        self._store = ServerRecords(call.cloud.swift, container)
        self._census_at = cache(lambda revision: Census(call, reading.rendered(call, container, revision)[0]))

    def before_stack(self, skip_leaving: Collection[str]) -> bool:
        """Provision new servers' agents, then run the steps of those that leave."""
        self._require_open()
        rollout = self._rollout(LEAVING)
        index = rollout.store.index()
        if index is None:
            deploys = self._record.operation == "deploy"
            if deploys and not agents.provision(self._census, self._record.id, rollout.until):
                return False
            index = self._plan_leaving(skip_leaving) if deploys or self._opens() else None
            if index is None:
                return True
            if not self._ask_leaving_servers(rollout, index):
                return False
        return self._run(rollout, index, _HOW_TO_PASS)

    def after_stack(self, until: float) -> bool:
        """Remove the agents of servers that Heat no longer has."""
        self._require_open()
        if self._record.operation == "deploy":
            gone = agents.gone(self._census)
        else:
            gone = [] if Stacks(self._call.cloud).find(self._container) else self._store.agents()
        return agents.retire(self._call, self._container, gone, until)

    def configure(self) -> bool:
        """Wait for the agents, then run the steps."""
        census = self._census
        if census.stack is None or census.stack.deployment_id != self._record.id:
            raise DeploymentFailed(
                f"Stack {self._container} was deleted or changed while it was being configured."
            )
        rollout = self._rollout(CONFIGURING)
        if not (index := rollout.store.index()):
            present = census.in_stack(census.steps.roles)
            self._require_agents(present)
            probes = rollout.probe([server.agent for server in present], census.steps.boot_timeout)
            if probes is None:
                return False
            _raise_for_silent(probes, "")
            planned = [
                self._planned(
                    stage, [each.agent for each in servers.of_step(stage, present)], self._record.revision
                )
                for stage in census.steps.stages()
            ]
            index = Index(stages=planned, servers=list(probes))
            self._open(rollout, index, probes, present)
        return self._run(rollout, index, "")

    def _require_open(self) -> None:
        """An earlier deployment's idea of the servers must not act on today's."""
        if self._record.outcome:
            raise DeploymentRefused(f"Deployment {self._record.id} has ended.")

    def _opens(self) -> bool:
        """A plan whose history is damaged can still be undeployed, though without its steps."""
        try:
            return bool(self._record.revision and self._census)
        except PackError as error:
            if error.retryable:
                raise
            return False

    def _plan_leaving(self, skip_leaving: Collection[str]) -> Index | None:
        census, earlier = self._census, self._deployed_revision
        stages = leaving.stages(census, self._census_at(earlier) if earlier else None)
        if not stages:
            return None
        now = leaving.present(census)
        undeploys = self._record.operation != "deploy"
        going = {each.agent for each in now} if undeploys else leaving.going(census, self._record.lost_ids)
        planned = [
            self._planned(stage, chosen, self._record.revision if source is census else earlier)
            for stage, source in stages
            if (chosen := leaving.chosen(stage, now, going))
        ]
        if not planned:
            return None
        left_out = dict.fromkeys(leaving.excused(skip_leaving, now), "named in skip_leaving")
        return Index(
            stages=planned, servers=[each.agent for each in now], left_out=left_out, leaving=sorted(going)
        )

    def _ask_leaving_servers(self, rollout: Rollout, index: Index) -> bool:
        asked = sorted({agent for stage in index.stages for agent in stage.agents} - index.left_out.keys())
        known = [self._census.roster.record(agent) for agent in asked]
        seen = {record.agent for record in known if record.disk_id or record.steps}
        patience = _LEAVING_PROBE_SECONDS if seen else _UNSEEN_PROBE_SECONDS
        probes = rollout.probe(asked, min(self._census.steps.boot_timeout, patience))
        if probes is None:
            return False
        for agent, probe in probes.items():
            if probe.error and agent not in seen:
                index.left_out[agent] = "its agent has never answered"
        _raise_for_silent(
            {agent: each for agent, each in probes.items() if agent not in index.left_out}, _HOW_TO_PASS
        )
        self._open(rollout, index, {}, [])
        return True

    def _open(
        self, rollout: Rollout, index: Index, probes: Mapping[str, StepAttempt], present: list[Server]
    ) -> None:
        """Bring the records up to date. An agent answers in order, so no reply comes after a probe's."""
        members = self._census.members(present)
        with self._store.editing(self._census.expected()) as roster:
            note_late_replies(self._call, roster)
            for agent, probe in probes.items():
                record, member = roster.record(agent), members.get(agent)
                other_disk = record.disk_id and probe.result and record.disk_id != probe.result
                if record.left or other_disk or agents.was_replaced(record, member):
                    record.start_over()
                record.disk_id, record.unanswered = probe.result or record.disk_id, {}
                record.server_ids = member.server_ids if member else []
            roster.open_run = rollout.store.id
        rollout.store.put_index(index)

    def _run(self, rollout: Rollout, index: Index, advice: str) -> bool:
        roster = self._store.roster(but_for_run=rollout.store.id)
        present = [Server.of_agent(agent) for agent in index.servers]
        inputs_at = cache(
            lambda revision: StepInputs(self._census_at(revision), present, roster, index.leaving)
        )

        def inputs_for(planned: Planned) -> tuple[Step, StepInputs]:
            declared = self._census_at(planned.revision).steps.steps
            return next(each for each in declared if each and each.name == planned.name), inputs_at(
                planned.revision
            )

        if not rollout.advance(index, inputs_for):
            return False
        # Editing takes in what the open run has done.
        with self._store.editing():
            pass
        # Failures that a leaving step allows do not keep its servers.
        if rollout.stopped_at or (rollout.failures and not index.leaving):
            sequel = advice or _what_was_left(rollout)
            failures = {agent: (step, each.error or {}) for agent, (step, each) in rollout.failures.items()}
            plans = (self._census_at(each.revision).plan for each in index.stages)
            raise outcomes.step_failed(
                failures, Secrets(*{id(plan): plan for plan in plans}.values()), sequel
            )
        return True

    def _require_agents(self, present: list[Server]) -> None:
        known = self._census.roster.servers
        if missing := [
            Problem("it has no agent", field=each.key) for each in present if each.agent not in known
        ]:
            raise DeploymentFailed(
                "Heat made other servers than the plan's counts and removal policies name",
                missing,
            )

    def _rollout(self, phase: str) -> Rollout:
        store = RunStore(self._call.cloud.swift, self._container, f"{self._record.id}/{phase}")
        return Rollout(
            self._call, store, lambda: records.may_go_on(self._call, self._container, self._record.id)
        )

    @staticmethod
    def _planned(stage: Step, chosen: list[str], revision: int | None) -> Planned:
        return Planned(
            name=stage.name, steps=[part.name for part in stage.parts], agents=chosen, revision=revision
        )

    @property
    def _census(self) -> Census:
        return self._census_at(self._record.revision)

    @cached_property
    def _deployed_revision(self) -> int | None:
        """Only if a role with agents is no longer in the plan."""
        census = self._census
        if all(Server.of_agent(agent).role in census.counts for agent in census.roster.servers):
            return None
        running = records.running_on(Deployments(self._call.cloud.swift, self._container), census.stack)
        return running.revision if running else None


def note_late_replies(call: Call, roster: Roster) -> None:
    """Count the steps that finished after their deployment was stopped."""
    waiting = [(record, *each) for record in roster.servers.values() for each in record.unanswered.items()]
    if waiting:
        fleet_of(call.cloud).collect_late([(record.agent, attempt) for record, _, attempt in waiting])
    for record, step, attempt in waiting:
        if attempt.state == "done":
            record.steps[step] = Done(inputs=attempt.inputs, result=attempt.result)
        if not attempt.is_open:
            del record.unanswered[step]


def _raise_for_silent(probes: Mapping[str, StepAttempt], advice: str) -> None:
    silent: dict[str, Any] = {agent: each.error for agent, each in probes.items() if each.error}
    if not silent:
        return
    first = next(iter(silent.values()))
    others = f" {len(silent)} agents did not answer in all." if len(silent) > 1 else ""
    error = AgentTimeout(f"{first['message']}{others} {advice}".strip(), details=first.get("details"))
    error.problems = [Problem("its agent did not answer", field=agent) for agent in silent]
    raise error


def _what_was_left(rollout: Rollout) -> str:
    if not rollout.stopped_at:
        return "The other servers did all their steps."
    return "No later batch or step was started. Deploy again to go on from here."
