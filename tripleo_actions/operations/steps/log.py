"""A deployment's progress and output, while it runs and afterwards."""

import time
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from typing import Any

from overcloud_pack import results
from overcloud_pack.agent_interface.fleet import open_fleet
from overcloud_pack.errors import NotFound, suggest_name
from overcloud_pack.framework.action import Call
from tripleo_actions.configure.servers import Server
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.heat.stacks import events
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps import masking, outcomes
from tripleo_actions.operations.steps.phases import CONFIGURING, LEAVING
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.records.deployments import Deployment, Deployments
from tripleo_actions.store.records.runs import (
    Outline,
    Planned,
    RunStore,
    StageRun,
    StepAttempt,
    Turn,
    run_side_by_side,
)

_SHOWN = {"id", "operation", "state", "revision", "user", "started_at", "finished_at", "outcome", "message"}
_NOT_REACHED = "the deployment stopped before its turn"


def read_log(
    context: PlanContext, deployment_id: str | None, server: str | None, output: bool = True
) -> results.Log:
    checkout = context.read()
    stack, deployments = context.find_stack(), context.deployments
    stored = deployments.require(deployment_id) if deployment_id else records.find_latest(deployments)
    if stored is None:
        return {
            "message": f"Plan {context.name} has not been deployed.",
            "deployment": None,
            "steps": [],
            "events": [],
        }
    record = records.reconcile(context.call, stored, stack)
    if record.revision and records.open_revision(checkout, record) is None:
        raise NotFound(f"Revision {record.revision} was pruned, so its log's secrets cannot be masked.")
    earlier = deployments.get(record.follows)
    more = [earlier.revision] if earlier and earlier.revision else []
    secrets = masking.collect_servers_secrets(context.call, checkout, record.id, more)
    stores = [
        RunStore(context.call.cloud.swift, context.name, f"{record.id}/{phase}")
        for phase in (LEAVING, CONFIGURING)
    ]
    runs = [(store, list(_list_turns(context.call, store, record, secrets))) for store in stores]
    if server:
        agents = {turn.agent for _, turns in runs for turn, _ in turns}
        names = {name: agent for agent in agents for name in (agent, Server.of_agent(agent).key)}
        if server not in names:
            raise NotFound(f"This deployment has no steps on a server {server}{suggest_name(server, names)}.")
        runs = [(store, [pair for pair in turns if pair[0].agent == names[server]]) for store, turns in runs]
    stack_id = record.stack_id or (stack.id if stack and stack.deployment_id == record.id else None)
    since, until = record.sent_at or record.started_at, _find_next_start(deployments, record)
    kept = _list_kept(context, record)
    listed = (
        events.list_between(context.call.cloud, context.name, stack_id, since, until, kept)
        if stack_id
        else []
    )
    return {
        "message": f"State: {record.state.replace('_', ' ')}. {record.message or ''}".strip(),
        "deployment": record.model_dump(mode="json", include=_SHOWN),
        "steps": [entry for store, turns in runs for entry in _list_entries(store, turns, secrets, output)],
        "events": [{**entry, "reason": secrets.redact(entry["reason"])} for entry in listed],
    }


def _list_kept(context: PlanContext, record: Deployment) -> set[str]:
    preview = context.previews.get(record.preview_id)
    leaving = preview.shown["resource_changes"].get("deleted", ()) if preview else ()
    return {change["path"] for change in leaving if change.get("effect") == "kept"}


def _find_next_start(deployments: Deployments, record: Deployment) -> datetime | None:
    """Heat may go on after a cancel, so a deployment's events end only where the next one's begin."""
    newer = (deployments.get(name) for name in reversed(deployments.list_newest_ids()) if name < record.id)
    return next((record.sent_at for record in newer if record and record.sent_at), None)


def _list_turns(
    call: Call, store: RunStore, record: Deployment, secrets: Secrets
) -> Iterator[tuple[Turn, StepAttempt]]:
    try:
        index = store.index()
    except DamagedRecord:
        index = None
    failed: set[str] = set()
    for planned in index.stages if index else ():
        try:
            run, unreached = store.stage(planned.name), _NOT_REACHED
        except DamagedRecord:
            run, unreached = None, "its record is lost"
        if run and record.outcome:
            _take_late_replies(call, store, run, secrets)
        for turn, attempt in _list_turns_of_stage(planned, run, index.dead if index else {}):
            if attempt.state == "waiting" and (record.outcome or turn.agent in failed):
                reason = "an earlier step failed" if turn.agent in failed else unreached
                attempt = attempt.model_copy(update={"state": "skipped", "reason": reason})
            if attempt.state == "running" and record.outcome and (attempt.deadline or 0) < time.time():
                reason = "the deployment stopped, and no success was reported"
                attempt = attempt.model_copy(update={"state": "failed", "reason": reason})
            if attempt.state == "failed":
                failed.add(turn.agent)
            yield turn, attempt


def _list_turns_of_stage(
    planned: Planned, run: StageRun | None, dead: Mapping[str, Any]
) -> Iterator[tuple[Turn, StepAttempt]]:
    """Steps under on_failure are listed only where they ran."""
    taking_part = {*run.agents} if run else set()
    for step in run.stage.outline if run else [Outline(name=name) for name in planned.steps]:
        for agent in planned.agents:
            attempts = {agent: StepAttempt(call_id="")}
            if run and agent in taking_part:
                attempts = run.attempts(step.name, agent)
            elif run and agent in run.stage.skipped:
                attempts[agent].state, attempts[agent].reason = "skipped", run.stage.skipped[agent]
            elif run and step.name == planned.steps[0]:
                attempts[agent].state, attempts[agent].error = "failed", dead.get(agent)
            for host, attempt in attempts.items():
                if attempt.began or not step.rescue:
                    yield Turn(step.name, agent, host), attempt


def _take_late_replies(call: Call, store: RunStore, run: StageRun, secrets: Secrets) -> None:
    """Nothing polls for a deployment that was stopped, so its readers do."""
    if running := run.running():
        open_fleet(call.cloud).collect_late(running, secrets.redact)
        store.save_pages()


def _list_entries(
    store: RunStore, turns: list[tuple[Turn, StepAttempt]], secrets: Secrets, output: bool
) -> list[dict[str, Any]]:
    shown = {turn: attempt for turn, attempt in turns if attempt.apart and (output or attempt.error)}
    whole = dict(zip(shown, store.with_output(shown.values()), strict=True))
    running = {turn: attempt.call_id for turn, attempt in turns if output and attempt.state == "running"}
    printed = dict(zip(running, run_side_by_side(store.running_output, running.values()), strict=True))
    return [
        _make_entry(turn, whole.get(turn, attempt), secrets)
        | (outcomes.show_output_so_far(printed[turn], secrets) if turn in printed else {})
        for turn, attempt in turns
    ]


def _make_entry(turn: Turn, attempt: StepAttempt, secrets: Secrets) -> dict[str, Any]:
    started = attempt.started_at and datetime.fromtimestamp(attempt.started_at, timezone.utc)
    return {
        "step": turn.step,
        "server": turn.agent,
        "ran_on": turn.host,
        "state": attempt.state,
        "started_at": started.isoformat(timespec="seconds") if started else None,
        "seconds": _measure_seconds(attempt),
        "tries": attempt.tries,
        "reason": attempt.reason
        or (outcomes.describe_cause(attempt.error, secrets) if attempt.error else None),
        **outcomes.show_output(attempt, secrets),
    }


def _measure_seconds(attempt: StepAttempt) -> float | None:
    end = time.time() if attempt.state == "running" else attempt.finished_at
    return round(end - attempt.started_at, 1) if attempt.started_at and end else None
