"""The YAQL functions and the watchdog, on Mistral's own tables."""

# ruff: noqa: F401, F811

import socket
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest

from overcloud_pack.auth import credentials, trust_release, trusts
from overcloud_pack.engine import (
    background,
    executions,
    functions,
    jobs,
    releases,
    revival,
    watchdog,
    wording,
)
from overcloud_pack.errors import Forbidden, ServiceUnavailable
from tests.support.engine import engine

HOUR = 3600
HELD = "murano.agent.await_reply"
LOOK = "overcloud_pack.watchdog.look"


@pytest.fixture
def keystone(monkeypatch):
    """What the background threads ask of Keystone. They answer with `answers` first, and then succeed."""
    asked = SimpleNamespace(made=[], released=[], answers=[])

    def answer(calls, subject):
        calls.append(subject)
        given = asked.answers.pop(0) if asked.answers else True
        if isinstance(given, Exception):
            raise given
        return given

    monkeypatch.setattr(background, "submit", lambda lane, work, backlog: work() or True)
    monkeypatch.setattr(trusts, "make", lambda held: answer(asked.made, held.token))
    monkeypatch.setattr(trust_release, "release", lambda root_id, ran: answer(asked.released, root_id))
    return asked


def start(engine, lasting=False):
    root_id = engine.execution()
    with engine.transaction():
        functions.pack_credentials({"__execution": {"id": root_id}}, lasting)
    return root_id


def run_all_jobs(engine, clock):
    waits = []
    while engine.jobs():
        waits.append(engine.run_next_job(clock))
        assert len(waits) < 50, "The jobs do not end."
    return waits


def of_task(task_id):
    return {"__task_execution": {"id": task_id}}


def test_lasting_credentials_are_sealed_without_a_request(engine, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("A connection was opened."))
    root_id = engine.execution()
    with engine.transaction():
        sealed = functions.pack_credentials({"__execution": {"id": root_id}}, lasting=True)
        assert credentials.unseal(executions.get_request_context(), sealed).lasting
    assert len(engine.jobs()) == 2
    assert not any("the-token" in str(job.to_dict()) for job in engine.jobs())


@pytest.mark.parametrize(("answer", "tries"), [(True, 1), (ServiceUnavailable("x"), 2), (Forbidden("x"), 1)])
def test_the_engine_makes_the_trust_until_keystone_has_answered(engine, clock, keystone, answer, tries):
    keystone.answers.append(answer)
    start(engine, lasting=True)
    for _ in range(6):
        engine.run_next_job(clock)
    assert keystone.made == ["the-token"] * tries


@pytest.mark.parametrize("state", ["SUCCESS", "ERROR", "CANCELLED", "deleted"])
def test_the_trusts_go_when_the_execution_has_ended(engine, clock, keystone, state):
    root_id = start(engine, lasting=True)
    if state == "deleted":
        with engine.transaction():
            engine.api.delete_workflow_execution(root_id)
    else:
        engine.set_state(root_id, state)
    assert sum(run_all_jobs(engine, clock)) <= 15
    assert (keystone.made, keystone.released) == ([], [root_id])


def test_a_trust_that_cannot_go_yet_is_tried_again(engine, clock, keystone):
    keystone.answers += [ServiceUnavailable("Keystone is down."), False]
    root_id = start(engine)
    engine.set_state(root_id, "SUCCESS")
    run_all_jobs(engine, clock)
    assert keystone.released == [root_id] * 3


def test_a_paused_execution_is_looked_at_ever_more_rarely_and_then_left(engine, clock, keystone, monkeypatch):
    monkeypatch.setattr(watchdog, "settings", SimpleNamespace(trust_lifetime=4 * HOUR))
    engine.set_state(start(engine), "PAUSED")
    waits = run_all_jobs(engine, clock)
    assert waits[1:] == sorted(waits[1:]) and sum(waits[:12]) > HOUR
    assert 4 * HOUR <= sum(waits) < 5 * HOUR
    assert keystone.released == []


def test_a_resumed_execution_is_watched_again_and_only_once(engine, clock, keystone):
    root_id = start(engine)
    engine.set_state(root_id, "PAUSED")
    for _ in range(4):
        engine.run_next_job(clock)
    engine.set_state(root_id, "RUNNING")
    for task_id in (engine.task(root_id), engine.task(root_id)):
        with engine.transaction():
            functions.pack_backoff(of_task(task_id))
    assert [job.func_name for job in engine.jobs()].count(LOOK) == 1
    for _ in range(12):
        engine.run_next_job(clock)
    assert [job.func_name for job in engine.jobs()] == [LOOK]


def test_a_workflow_goes_on_when_the_watchdog_fails_on_an_unknown_release(engine, monkeypatch, caplog):
    monkeypatch.setattr(releases, "find_installed", lambda: releases.Release("99.0.0"))
    monkeypatch.delattr("mistral.scheduler.base.SchedulerJob")
    root_id = engine.execution()
    with engine.transaction():
        sealed = functions.pack_credentials({"__execution": {"id": root_id}}, lasting=True)
        assert credentials.unseal(executions.get_request_context(), sealed).token == "the-token"
    assert f"{root_id} goes on without the watchdog, which failed on Mistral 99.0.0" in caplog.text


def poll(engine, clock, task_id, number, state="SUCCESS"):
    """One try, and what Mistral evaluates after it. Return the delay, and how many queries that took."""
    from mistral.workflow import data_flow

    clock.advance(seconds=2)
    error = ServiceUnavailable("Heat is down.").to_dict()
    result = {"done": False} if state == "SUCCESS" else error
    run_id = engine.add_try(task_id, state, result, accepted=True, runtime_context={"index": 0})
    with engine.transaction():
        counted = {"retry_task_policy": {"retry_no": number}}
        engine.api.update_task_execution(task_id, {"state": state, "runtime_context": counted})
    with engine.counted_queries() as queries, engine.transaction():
        delay = functions.pack_backoff(of_task(task_id))
        assert functions.pack_pending(of_task(task_id))
        assert data_flow.get_task_execution_result(engine.api.get_task_execution(task_id)) == result
        engine.api.get_action_execution(run_id).accepted = False
    return delay, len(queries)


def test_a_poll_costs_the_same_however_many_came_before(engine, clock):
    task_id = engine.task(engine.execution(), name="poll", version="2.0", type="direct")
    poll(engine, clock, task_id, 0, "ERROR")
    delays, queries = zip(*(poll(engine, clock, task_id, number) for number in range(1, 61)), strict=True)
    assert set(queries[5:]) == {queries[5]}
    assert (delays[0], delays[-1]) == (1, 20)
    with engine.transaction():
        kept = [run.state for run in engine.api.get_task_execution(task_id).action_executions]
    assert (kept.count("ERROR"), kept.count("SUCCESS")) == (1, 4)


def test_the_result_is_that_of_the_latest_try_although_a_lost_one_counts_too(engine, clock):
    task_id = engine.task(engine.execution(), "SUCCESS")
    engine.add_try(task_id, "ERROR", wording.LOST_HEARTBEAT, accepted=True)
    clock.advance(seconds=30)
    engine.add_try(task_id, "SUCCESS", {"done": False}, accepted=False)
    engine.add_try(task_id, "SUCCESS", {"done": True}, accepted=True)
    with engine.transaction():
        assert functions.pack_result(of_task(task_id)) == {"done": True}
        assert not functions.pack_pending(of_task(task_id))


def test_a_retry_gets_its_project_back_from_a_context_that_may_read_nothing(engine):
    from mistral import context

    task_id = engine.task(engine.execution(), "ERROR")
    engine.add_try(task_id, "ERROR", wording.LOST_HEARTBEAT, accepted=True)
    with engine.transaction(auth_token=None, user_id=None, project_id=None):
        assert functions.pack_retryable(of_task(task_id))
        assert (context.ctx().project_id, context.ctx().is_admin) == ("shop", False)


@pytest.mark.parametrize(("version", "fails_it"), [("18.1.0", True), ("22.0.0", True), ("23.0.0", False)])
def test_the_watchdog_fails_a_lost_action_where_mistral_does_not(
    engine, clock, monkeypatch, version, fails_it
):
    failed = []
    monkeypatch.setattr(releases, "find_installed", lambda: releases.Release(version))
    monkeypatch.setattr(
        "mistral.engine.action_handler.on_action_complete",
        lambda run, result: failed.append((run.id, result.error)),
    )
    root_id = engine.execution()
    task_id = engine.task(root_id)
    lost = engine.add_try(task_id, "RUNNING", is_sync=True)
    engine.add_try(task_id, "RUNNING", is_sync=False)
    clock.advance(hours=2)
    engine.add_try(
        task_id, "RUNNING", is_sync=True, last_heartbeat=datetime.now(timezone.utc).replace(tzinfo=None)
    )
    with jobs.act_without_token("shop", root_id):
        revival.revive(root_id)
    assert failed == [(lost, wording.LOST_HEARTBEAT)] * fails_it


@pytest.mark.parametrize(
    ("version", "action", "seconds"), [("23.0.0", HELD, 90), ("22.0.0", HELD, 15), ("23.0.0", "poll", 15)]
)
def test_an_execution_that_waits_for_an_agent_is_looked_at_less_often(
    engine, clock, monkeypatch, version, action, seconds
):
    monkeypatch.setattr(releases, "find_installed", lambda: releases.Release(version))
    engine.add_try(engine.task(start(engine)), "RUNNING", name=action)
    engine.run_next_job(clock)
    assert engine.run_next_job(clock) == pytest.approx(seconds, abs=1)


@pytest.mark.parametrize(("held_for", "goes_on"), [(300, True), (0, False)])
def test_a_held_call_outlives_any_number_of_executors_unless_each_dies_at_once(
    engine, clock, held_for, goes_on
):
    task_id = engine.task(engine.execution(), "ERROR", name="poll", version="2.0", type="direct")
    for _ in range(12):
        began = datetime.now(timezone.utc).replace(tzinfo=None)
        clock.advance(seconds=held_for + 20)
        times = {
            "last_heartbeat": began + timedelta(seconds=held_for),
            "updated_at": began + timedelta(seconds=held_for + 20),
        }
        engine.add_try(task_id, "ERROR", wording.LOST_HEARTBEAT, name=HELD, created_at=began, **times)
    with engine.transaction():
        assert functions.pack_pending(of_task(task_id)) is goes_on
