"""What a deployment does on its servers before and after Heat. Each call does one slice of the work."""

import time
from collections.abc import Collection, Mapping
from functools import cache
from threading import Lock

from cachetools import TTLCache, cached

from overcloud_pack.caching import cached_property
from overcloud_pack.errors import InvalidInput, PackError, Problem, suggest_name
from overcloud_pack.framework.action import Call
from tripleo_actions.configure import servers
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import Step
from tripleo_actions.errors import DeploymentFailed, DeploymentRefused
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.operations import reading
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps import agents, leaving, masking, opening, outcomes
from tripleo_actions.operations.steps.dispatch import Dispatch
from tripleo_actions.operations.steps.inputs import StepInputs
from tripleo_actions.operations.steps.rollout import Rollout
from tripleo_actions.operations.steps.scope import Memory, Scope
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.records.deployments import Deployments
from tripleo_actions.store.records.previews import Previews
from tripleo_actions.store.records.runs import Choices, Index, Planned, RunStore, StepAttempt
from tripleo_actions.store.records.servers import ServerRecords

LEAVING, CONFIGURING = "leaving", "steps"
PASSED_OVER = "named in skip_servers"

# A leaving server is up already, or it never came up.
_UNSEEN_PROBE_SECONDS = 15
_SECONDS_BETWEEN_ASKING_MISTRAL = 1
_HOW_TO_PASS = "Nothing was deleted. To remove a server without its steps, name it in skip_leaving."


class Phases:
    def __init__(self, call: Call, container: str, deployment_id: str) -> None:
        self._call, self._container = call, container
        self._record = records.require_going(PlanContext(call, container), deployment_id)
        self._store = ServerRecords(call.cloud.swift, container)
        self._census_at = cache(self._make_census)
        self._ask_mistral_at = 0.0

    def choose(self, choices: Choices) -> None:
        """Check and keep what the operator asks of this deployment's steps."""
        stages = self._inventory.steps.stages()
        names = {stage.name: {stage.name, *(step.name for step in stage.parts)} for stage in stages}
        allowed = {
            "run_again": set[str]().union(*names.values()),
            "assume_done": set[str]().union(*(names[stage.name] for stage in stages if stage.once)),
        }
        kinds = {"run_again": "step", "assume_done": "step with `once` named"}
        problems = [
            Problem(f"the plan has no {kinds[key]} {name}{suggest_name(name, known)}", field=key)
            for key, known in allowed.items()
            for name in getattr(choices, key)
            if name not in known
        ]
        problems += [
            Problem(f"step {stage} is also in assume_done", field="run_again")
            for stage, own in names.items()
            if own & {*choices.run_again} and own & {*choices.assume_done}
        ]
        if problems:
            raise InvalidInput("Invalid input", problems)
        skipped = servers.find(choices.skip_servers, self._inventory.roster.in_order(), "skip_servers")
        choices.skip_servers = [server.agent for server in skipped]
        self._run_store(CONFIGURING).put_choices(choices)

    def before_stack(self, skip_leaving: Collection[str]) -> bool:
        """Provision new servers' agents, then run the steps of those that leave."""
        self._require_open()
        dispatch, deploys = self._dispatch(LEAVING), self._record.operation == "deploy"
        if (index := dispatch.store.index()) is None:
            if deploys and not agents.provision(self._inventory, self._record.id, dispatch.until):
                return False
            if not deploys and not self._finds_servers():
                return True
            index = self._plan_leaving(skip_leaving)
            if index and not self._open_leaving(dispatch, index):
                return False
        if index and not self._run(dispatch, index, _HOW_TO_PASS):
            return False
        if deploys and (renewed := leaving.list_renewed(self._inventory, self._record.lost_ids)):
            # A rebuilt server keeps its id, and may keep its agent's storage.
            with self._inventory.editing() as roster:
                for agent in renewed:
                    roster.record(agent).renewed = True
        return True

    def after_stack(self, until: float) -> bool:
        """Remove the agents of servers that Heat no longer has."""
        self._require_open()
        if self._record.operation == "deploy":
            gone, founding = agents.list_gone(self._inventory), self._inventory.steps.founding
        else:
            gone, founding = (
                [] if Stacks(self._call.cloud).find(self._container) else self._store.agents(),
                set(),
            )
        return agents.retire(self._call, self._container, gone, until, founding)

    def configure(self) -> bool:
        """Wait for the agents, then run the steps."""
        inventory = self._inventory
        if inventory.stack is None or inventory.stack.deployment_id != self._record.id:
            raise DeploymentFailed(
                f"Stack {self._container} was deleted or changed while it was being configured."
            )
        dispatch = self._dispatch(CONFIGURING)
        index = dispatch.store.index() or self._open_configuring(dispatch)
        return index is not None and self._run(dispatch, index, "")

    def _require_open(self) -> None:
        """An earlier deployment's idea of the servers must not act on today's."""
        if self._record.outcome:
            raise DeploymentRefused(f"Deployment {self._record.id} has ended.")

    def _finds_servers(self) -> bool:
        """A plan whose history is damaged can still be undeployed, though without its steps."""
        try:
            inventory = self._inventory if self._record.revision else None
        except PackError as error:
            if error.retryable:
                raise
            return False
        if inventory:
            # This stores the servers whose records were lost, so that their agents are removed.
            with inventory.editing():
                pass
        return inventory is not None

    def _plan_leaving(self, skip_leaving: Collection[str]) -> Index | None:
        inventory, now = self._inventory, leaving.list_present(self._inventory)
        undeploys = self._record.operation != "deploy"
        going = (
            {server.agent for server in now}
            if undeploys
            else leaving.list_going(inventory, self._record.lost_ids)
        )
        planned = [
            _plan_stage(
                stage, chosen, self._record.revision if source is inventory else self._deployed_revision
            )
            for stage, source, chosen in leaving.list_stages(inventory, self._deployed_inventory, now, going)
        ]
        if not planned:
            return None
        # The two revisions may give one name to the stages of different roles.
        for position, stage in enumerate(planned):
            stage.name += "." * [other.name for other in planned[:position]].count(stage.name)
        passed = {*self._run_store(CONFIGURING).choices().skip_servers} - going
        excused = leaving.list_excused(skip_leaving, now) & going
        left_out = dict.fromkeys(passed, PASSED_OVER) | dict.fromkeys(excused, "named in skip_leaving")
        listed = [server.agent for server in now]
        return Index(stages=planned, servers=listed, left_out=left_out, leaving=sorted(going))

    def _open_leaving(self, dispatch: Dispatch, index: Index) -> bool:
        """A server that is dead keeps all from leaving, unless no step has to run on it."""
        inventory, present = self._inventory, [Server.of_agent(agent) for agent in index.servers]
        asked: set[str] = set()
        for planned in index.stages:
            source, staying_in = self._census_at(planned.revision), {*planned.agents} - index.left_out.keys()
            inputs = StepInputs(Scope(source, present, inventory.roster, {}), index.left_out)
            for step in _find_declared(source, planned).parts if staying_in else ():
                hosts = inputs.hosts(step)
                asked.update(staying_in if hosts is None else hosts)
        seen = {agent for agent in asked if self._may_have_worked(agent)}
        patience = (
            inventory.steps.boot_timeout if seen == asked else _UNSEEN_PROBE_SECONDS * (4 if seen else 1)
        )
        probes = dispatch.probe(sorted(asked), min(inventory.steps.boot_timeout, patience), seen)
        if probes is None:
            return False
        silent = _collect_errors(probes)
        index.left_out |= dict.fromkeys(silent.keys() - seen, "its agent has never answered")
        if dead := {agent: error for agent, error in silent.items() if agent in seen}:
            raise outcomes.make_silence_error(dead, _HOW_TO_PASS)
        dispatch.store.begin()
        with inventory.editing(but_for_run=dispatch.store.id) as roster:
            records.require_going(PlanContext(self._call, self._container), self._record.id)
            opening.take_late_replies(self._call, roster)
            roster.open_run = dispatch.store.id
        dispatch.store.put_index(index)
        return True

    def _may_have_worked(self, agent: str) -> bool:
        record = self._inventory.roster.record(agent)
        return record.has_answered or record.doubtful

    def _open_configuring(self, dispatch: Dispatch) -> Index | None:
        """An agent answers in order, so no reply to an earlier deployment comes after a probe's."""
        inventory, choices = self._inventory, dispatch.store.choices()
        present = inventory.in_stack(inventory.roles_with_steps)
        self._require_agents(present)
        left_out = {server.agent: PASSED_OVER for server in present if server.agent in choices.skip_servers}
        renewed = {
            server.agent
            for server in present
            if opening.is_another_server(inventory, inventory.roster, server)
        }
        asked = [server.agent for server in present if server.agent not in left_out]
        known = {agent for agent in asked if self._may_have_worked(agent)} - renewed
        known -= self._list_restarted(present)
        probes = dispatch.probe(asked, inventory.steps.boot_timeout, known)
        if probes is None:
            return None
        dead = _collect_errors(probes)
        dispatch.store.begin()
        with inventory.editing(but_for_run=dispatch.store.id) as roster:
            records.require_going(PlanContext(self._call, self._container), self._record.id)
            opening.take_late_replies(self._call, roster)
            opening.forget_stale_steps(roster, self._earlier_plan)
            disks = {agent: probe.result for agent, probe in probes.items() if probe.result}
            renewed |= {
                agent for agent, disk in disks.items() if roster.record(agent).disk_id not in (None, disk)
            }
            assigned = opening.assign(inventory, roster, present, renewed, {*dead, *left_out})
            for server in present:
                record, member = roster.record(server.agent), inventory.member(server)
                record.disk_id = disks.get(server.agent, record.disk_id)
                record.server_ids = member.server_ids if member else []
                if self._record.revision and server.agent not in {*dead, *left_out}:
                    older = [number for number in record.revisions if number != self._record.revision]
                    record.revisions = [*older, self._record.revision]
            roster.open_run = dispatch.store.id
        planned = [
            _plan_stage(stage, [server.agent for server in assigned[stage.name]], self._record.revision)
            for stage in inventory.steps.stages()
        ]
        listed = [server.agent for server in present]
        index = Index(stages=planned, servers=listed, left_out=left_out, dead=dead, choices=choices)
        dispatch.store.put_index(index)
        return index

    def _list_restarted(self, present: list[Server]) -> set[str]:
        """A server that Heat has just resized needs as long to come up as a new one."""
        if not (self._record.preview or {}).get("resource_changes", {}).get("updated"):
            return set()
        preview = Previews(self._call.cloud.swift, self._container).get(self._record.preview_id)
        updated = preview.shown["resource_changes"]["updated"] if preview else []
        ids = {change.get("physical_id") for change in updated if change.get("effect") == "interrupted"}
        members = ((server.agent, self._inventory.member(server)) for server in present)
        return {agent for agent, member in members if member and ids & {*member.server_ids}}

    def _earlier_plan(self) -> Plan | None:
        earlier = Deployments(self._call.cloud.swift, self._container).get(self._record.follows)
        return records.open_revision(open_plans(self._call).read(self._container), earlier)

    def _run(self, dispatch: Dispatch, index: Index, advice: str) -> bool:
        store = dispatch.store
        roster = self._store.roster(but_for_run=store.id)
        present = [Server.of_agent(agent) for agent in index.servers]

        @cache
        def inputs_at(revision: int | None) -> StepInputs:
            inventory = self._census_at(revision)
            assigned = opening.find_holders(inventory, roster, present) if index.leaving else {}
            assigned |= {stage.name: [*map(Server.of_agent, stage.agents)] for stage in index.stages}
            scope = Scope(
                inventory, present, roster, assigned, index.leaving, _get_memory(store.id, revision)
            )
            return StepInputs(scope, index.left_out)

        def inputs_for(planned: Planned) -> tuple[Step, StepInputs]:
            return _find_declared(self._census_at(planned.revision), planned), inputs_at(planned.revision)

        rollout = Rollout(dispatch, index, roster)
        try:
            ended = rollout.advance(inputs_for)
        except PackError as error:
            if not error.retryable:
                store.save(keep_results=True)
            raise
        store.save(keep_results=True)
        if not ended:
            return False
        self._store.close_run(store)
        if roster.inherited and not index.leaving:
            self._complete_inherited(inputs_at(self._record.revision))
        # Failures that a leaving step allows do not keep its servers.
        if rollout.stopped_at or (rollout.failures and not index.leaving):
            raise outcomes.make_rollout_error(rollout, store, index, self._secrets, advice)
        if never_up := {
            agent: index.dead[agent] for agent in index.dead if not roster.record(agent).has_answered
        }:
            raise outcomes.make_silence_error(never_up, "")
        return True

    def _complete_inherited(self, inputs: StepInputs) -> None:
        """A record of format 2 has no digest for the whole role. With one, a later change shows."""
        scope, inherited = inputs.scope, inputs.scope.roster.inherited
        digests = {
            step.name: inputs.shared_digest(stage, step, server)
            for stage in self._inventory.steps.stages()
            for step in stage.parts
            if step.name in inherited and inherited[step.name].done.shared is None
            for server in scope.assigned[stage.name][:1]
        }
        if digests:
            with self._store.editing() as roster:
                for name in digests.keys() & roster.inherited.keys():
                    roster.inherited[name].done.shared = digests[name]

    def _require_agents(self, present: list[Server]) -> None:
        known = self._inventory.roster.servers
        if missing := [
            Problem("it has no agent", field=one.key) for one in present if one.agent not in known
        ]:
            raise DeploymentFailed(
                "Heat learned only during the update that it would make these servers, so they have no user "
                "data. Size their group by a parameter, and deploy again",
                missing,
            )

    def _run_store(self, phase: str) -> RunStore:
        return RunStore(self._call.cloud.swift, self._container, f"{self._record.id}/{phase}")

    def _dispatch(self, phase: str) -> Dispatch:
        return Dispatch(
            self._call,
            self._run_store(phase),
            self._may_go_on,
            lambda text: str(self._secrets.redact(text)),
        )

    def _may_go_on(self) -> bool:
        """The pack's cancel marks the record. Mistral, which is slow to ask, tells of a cancel made there."""
        ask_mistral = time.time() >= self._ask_mistral_at
        going = records.may_go_on(PlanContext(self._call, self._container), self._record.id, ask_mistral)
        if ask_mistral and going:
            self._ask_mistral_at = time.time() + _SECONDS_BETWEEN_ASKING_MISTRAL
        return going

    def _make_census(self, revision: int | None) -> ServerInventory:
        members = self._record.members if revision == self._record.revision else None
        return ServerInventory(
            self._call, reading.read_rendered(self._call, self._container, revision)[0], members
        )

    @property
    def _inventory(self) -> ServerInventory:
        return self._census_at(self._record.revision)

    @cached_property
    def _secrets(self) -> Secrets:
        return masking.collect_servers_secrets(
            self._call, open_plans(self._call).read(self._container), self._record.id
        )

    def _deployed_inventory(self) -> ServerInventory | None:
        return self._census_at(self._deployed_revision) if self._deployed_revision else None

    @cached_property
    def _deployed_revision(self) -> int | None:
        running = records.find_running(
            Deployments(self._call.cloud.swift, self._container), self._inventory.stack
        )
        readable = records.open_revision(open_plans(self._call).read(self._container), running) is not None
        return running.revision if running and readable else None


def _plan_stage(stage: Step, chosen: list[str], revision: int | None) -> Planned:
    return Planned(
        name=stage.name, steps=[part.name for part in stage.parts], agents=chosen, revision=revision
    )


def _find_declared(inventory: ServerInventory, planned: Planned) -> Step:
    return next(stage for stage in inventory.steps.steps if stage and stage.name == planned.name.rstrip("."))


def _collect_errors(probes: Mapping[str, StepAttempt]) -> dict[str, dict[str, object]]:
    return {agent: probe.error for agent, probe in probes.items() if probe.error}


@cached(TTLCache(maxsize=8, ttl=600), lock=Lock())
def _get_memory(_run_id: str, _revision: int | None) -> Memory:
    return Memory()
