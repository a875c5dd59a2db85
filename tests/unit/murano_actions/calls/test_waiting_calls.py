"""An executor's held calls, with the listener's news and the passing of time put in by hand."""

import time
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from mistral_lib.actions import Result

from murano_actions import actions
from murano_actions.calls import waiting
from murano_actions.plan.sending import PROBE
from overcloud_pack.engine import held_actions
from tests.support.fleet import servers  # noqa: F401

# ruff: noqa: F811


class Executor:
    """Stands in for Mistral's side. It starts no thread."""

    def __init__(self, project, monkeypatch):
        self.project, self.results, self.heartbeats, self.now, self.running = project, [], [], 1000.0, True
        self.calls = waiting.WaitingCalls()
        self.calls._started, self.calls._pool = True, SimpleNamespace(submit=lambda work, call: work(call))
        monkeypatch.setattr(waiting, "_waiting", self.calls)
        monkeypatch.setattr(waiting, "time", SimpleNamespace(monotonic=lambda: self.now))
        monkeypatch.setattr(waiting, "HeldAction", self._hold)
        monkeypatch.setattr(waiting, "Call", lambda *_: project.call())
        monkeypatch.setattr("overcloud_pack.framework.action.Call", lambda *_: project.call())
        monkeypatch.setattr(held_actions, "can_hold", lambda: self.running)
        monkeypatch.setattr(held_actions, "compute_heartbeat_seconds", lambda: 5)
        monkeypatch.setattr(held_actions, "send_heartbeats", self.heartbeats.append)

    def run(self, task="task", **inputs):
        """Returns what the try found, which Mistral gets at once unless the action is held."""
        sent = self.project.run("murano.agent.send_raw", agent="web", plan=PROBE, **inputs)
        action = actions.await_reply(call_id=sent["call_id"])
        assert action.is_sync()
        context = SimpleNamespace(
            execution=SimpleNamespace(task_execution_id=task, action_execution_id="try")
        )
        result = action.run(context)
        if action.is_sync():
            self.results.append(result)
        return result.data

    def wait(self, seconds):
        self.now += seconds
        self.calls.attend()

    def _hold(self, action_id):
        return SimpleNamespace(id=action_id, as_caller=nullcontext, finish=self.results.append)


@pytest.fixture
def executor(servers, monkeypatch):
    servers.broker.down.add("web")
    return Executor(servers.project, monkeypatch)


def test_a_call_is_held_until_its_own_reply_is_heard(servers, executor):
    held = executor.run()
    servers.broker.wake("web")
    executor.calls.hear("another agent's", held["call_id"])
    executor.calls.hear(held["exchange"], "another call")
    executor.wait(0)
    assert (executor.results, executor.heartbeats) == ([], [["try"]])
    executor.calls.hear(held["exchange"], held["call_id"])
    executor.wait(0)
    executor.wait(60)
    assert ([result.data["done"] for result in executor.results], len(executor.heartbeats)) == ([True], 1)


def test_a_reply_that_is_heard_before_it_can_be_read_is_looked_for_again(servers, executor):
    held = executor.run()
    executor.calls.hear(held["exchange"], held["call_id"])
    executor.wait(0)
    servers.broker.wake("web")
    executor.wait(waiting.EAGER_SECONDS)
    assert executor.results[0].data["done"]


def test_a_reply_that_nobody_heard_is_found_by_a_later_look(servers, executor):
    held = executor.run()
    servers.broker.wake("web")
    executor.wait(held["pause"])
    assert executor.results[0].data["done"]


@pytest.mark.parametrize("outage", [False, True])
def test_a_held_call_fails_at_its_deadline(servers, executor, clock, outage):
    began = time.time()
    executor.run(agent_timeout=200)
    servers.broker.unreachable = outage
    while not executor.results and time.time() < began + 300:
        clock.advance(seconds=1)
        executor.wait(1)
    assert executor.results[0].error["code"] == "AgentTimeout" and 200 <= time.time() - began <= 203


@pytest.mark.parametrize(("running", "seconds"), [(False, 0), (True, waiting.HOLD_SECONDS)])
def test_mistral_gets_a_call_back_in_the_end_or_when_the_executor_stops(executor, running, seconds):
    held = executor.run()
    executor.running = running
    executor.wait(seconds)
    assert executor.results == [Result(data={**held, "pause": 0})]


def test_an_action_that_is_no_task_is_not_held(executor):
    assert executor.run(task=None)["done"] is False and len(executor.results) == 1


def test_nor_is_any_where_an_executors_death_would_go_unnoticed(executor):
    executor.running = False
    assert executor.run()["done"] is False and len(executor.results) == 1
