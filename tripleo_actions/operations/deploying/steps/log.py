"""A deployment's progress and output, while it runs and afterwards."""

import time
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any

from overcloud_pack.agent_interface.fleet import fleet_of
from overcloud_pack.errors import NotFound, PackError, suggestion
from overcloud_pack.framework.action import Call
from tripleo_actions.configure.servers import Server
from tripleo_actions.heat import events
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.deploying.steps import outcomes
from tripleo_actions.operations.deploying.steps.phases import CONFIGURING, LEAVING
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.deployments import Deployment, Deployments
from tripleo_actions.store.runs import RunStore, Stage, StepAttempt

_SHOWN = {"id", "operation", "state", "revision", "user", "started_at", "finished_at", "outcome", "message"}
_NOT_REACHED = "the deployment stopped before its turn"


def log(call: Call, container: str, deployment_id: str | None, server: str | None) -> dict[str, Any]:
    checkout = plans_of(call).read(container)
    stack, deployments = Stacks(call.cloud).find(container), Deployments(call.cloud.swift, container)
    stored = deployments.require(deployment_id) if deployment_id else next(deployments.newest_first(1), None)
    if stored is None:
        return {
            "message": f"Plan {container} has not been deployed.",
            "deployment": None,
            "steps": [],
            "events": [],
        }
    record = records.settled(call, stored, stack)
    earlier = deployments.get(record.follows)
    plans = [checkout.at(None)]
    for revision in {record.revision, earlier.revision if earlier else None} - {None}:
        try:
            plans.append(checkout.at(revision))
        except PackError:
            if revision == record.revision:
                raise NotFound(
                    f"Revision {revision} was pruned, so its log's secrets cannot be masked."
                ) from None
    secrets = Secrets(*plans)
    attempts = list(_attempts(call, container, record))
    if server:
        names = {name for _, agent, _ in attempts for name in (agent, Server.of_agent(agent).key)}
        if server not in names:
            raise NotFound(f"This deployment has no steps on a server {server}{suggestion(server, names)}.")
        attempts = [each for each in attempts if server in (each[1], Server.of_agent(each[1]).key)]
    stack_id = record.stack_id or (stack.id if stack and stack.deployment_id == record.id else None)
    since, until = record.sent_at or record.started_at, _next_start(deployments, record)
    listed = events.between(call.cloud, container, stack_id, since, until) if stack_id else []
    return {
        "message": f"State: {record.state.replace('_', ' ')}. {record.message or ''}".strip(),
        "deployment": record.model_dump(mode="json", include=_SHOWN),
        "steps": [_entry(*each, secrets) for each in attempts],
        "events": [{**each, "reason": secrets.redact(each["reason"])} for each in listed],
    }


def _next_start(deployments: Deployments, record: Deployment) -> datetime | None:
    """Heat may go on after a cancel, so a deployment's events end only where the next one's begin."""
    newer = (deployments.get(each) for each in reversed(deployments.newest_ids()) if each < record.id)
    return next((each.sent_at for each in newer if each and each.sent_at), None)


def _attempts(call: Call, container: str, record: Deployment) -> Iterator[tuple[str, str, StepAttempt]]:
    for phase in (LEAVING, CONFIGURING):
        store = RunStore(call.cloud.swift, container, f"{record.id}/{phase}")
        index, failed = store.index(), set()
        for planned in index.stages if index else ():
            stage = store.stage(planned.name)
            if stage and record.outcome:
                _take_late_replies(call, store, planned.name, stage)
            for step in planned.steps:
                for agent in planned.agents:
                    attempt = stage.steps[step][agent] if stage else StepAttempt(call_id="")
                    if attempt.state == "waiting" and (record.outcome or agent in failed):
                        attempt.state = "skipped"
                        attempt.reason = "an earlier step failed" if agent in failed else _NOT_REACHED
                    if attempt.state == "failed":
                        failed.add(agent)
                    yield step, agent, attempt


def _take_late_replies(call: Call, store: RunStore, name: str, stage: Stage) -> None:
    """Nothing polls for a deployment that was stopped, so its readers do."""
    running = [each for step in stage.steps.values() for each in step.items() if each[1].state == "running"]
    if not running:
        return
    fleet_of(call.cloud).collect_late(running)
    if any(not attempt.is_open for _, attempt in running):
        store.put_stage(name, stage)
    for _, attempt in running:
        if attempt.is_open and (attempt.deadline or 0) < time.time():
            attempt.state, attempt.reason = "failed", "the deployment stopped, and no success was reported"


def _entry(step: str, agent: str, attempt: StepAttempt, secrets: Secrets) -> dict[str, Any]:
    started = attempt.started_at and datetime.fromtimestamp(attempt.started_at, timezone.utc)
    return {
        "step": step,
        "server": agent,
        "state": attempt.state,
        "started_at": started.isoformat(timespec="seconds") if started else None,
        "seconds": _seconds(attempt),
        "tries": attempt.tries,
        "reason": attempt.reason or (outcomes.cause(attempt.error, secrets) if attempt.error else None),
        **outcomes.output(attempt, secrets),
    }


def _seconds(attempt: StepAttempt) -> float | None:
    end = time.time() if attempt.state == "running" else attempt.finished_at
    return round(end - attempt.started_at, 1) if attempt.started_at and end else None
