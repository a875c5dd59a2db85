"""Seeded faults, one after another, while workflows run. FAULTS and FAULT_SEED choose them."""

import contextlib
import itertools
import os
import random
import statistics
import threading
import time
from collections import Counter

import pytest

from tests.system.support.agents import (
    broker,  # noqa: F401
    server,  # noqa: F401
)
from tests.system.support.fault_workloads import AgentCalls, Deployments, Edits, Imports
from tests.system.support.faults import (
    LOST_ACTION,
    Records,
    ha,  # noqa: F401
    kill,
    paused,
    processes,
)

pytestmark = pytest.mark.faults

COUNT = int(os.environ.get("FAULTS", 100))
SEED = int(os.environ.get("FAULT_SEED", 1))
SETTLING_SECONDS = 150
# What is done to which processes, and its share of 20 faults.
SHARES = {
    ("kill", "mistral-executor"): 4,
    ("pause", "mistral-executor"): 5,
    ("kill", "mistral-engine"): 4,
    ("kill", "mistral-api"): 3,
    ("kill", "store"): 3,
    ("kill", "rabbitmq"): 1,
}
# The longest outlasts the heartbeat, so that the executor wakes beside a second try of its actions.
PAUSE_SECONDS = (1, 3, 8, 28)


def schedule(chance):
    deck = [fault for fault, share in SHARES.items() for _ in range(share)]
    rounds = (chance.sample(deck, len(deck)) for _ in itertools.count())
    return list(itertools.islice(itertools.chain.from_iterable(rounds), COUNT))


class Storm:
    """Starts work and injects faults, without waiting for the work to recover."""

    def __init__(self, sandbox, workloads, chance):
        self._sandbox, self._chance, self._records = sandbox, chance, Records(sandbox)
        self._edits, *others = workloads
        self._others = itertools.cycle(others)
        self._pauses = {}
        self.started = {}
        self.hits = []

    def strike(self, fault):
        deed, prefix = fault
        prefix = self._sandbox.store_process if prefix == "store" else prefix
        # A paused executor is spared while the other is awake, so that long pauses run their course.
        candidates = self._chance.sample(names := processes(self._sandbox, prefix), len(names))
        victim = min(candidates, key=self._is_paused)
        self._resume(victim)
        delay, seconds = self._chance.uniform(0, 0.3), self._chance.choice(PAUSE_SECONDS)
        self.hits.append((fault, self._work_in_flight(delay)))
        if deed == "pause":
            self._pause(victim, seconds)
            time.sleep(1)
        else:
            kill(self._sandbox, victim)
            self._sandbox.restart(victim)

    def resume_all(self):
        for name in list(self._pauses):
            self._resume(name)

    def _pause(self, name, seconds):
        pause = contextlib.ExitStack()
        pause.enter_context(paused(self._sandbox, name))
        # It ends by itself, since a workload may wait for a new plan while every executor is paused.
        timer = threading.Timer(seconds, pause.close)
        timer.start()
        self._pauses[name] = pause, timer

    def _is_paused(self, name):
        return name in self._pauses and self._pauses[name][1].is_alive()

    def _resume(self, name):
        if name in self._pauses:
            pause, timer = self._pauses.pop(name)
            timer.cancel()
            timer.join()
            pause.close()

    def _work_in_flight(self, delay):
        for workload in (next(self._others), self._edits):
            self.started[workload.start().id] = workload
        time.sleep(delay)
        return self._records.running(self.started) or self._work_in_flight(0)


def _revivals(sandbox):
    logs = (sandbox.status()[name].log for name in processes(sandbox, "mistral-engine"))
    return sum(log.read_text(errors="replace").count("Reviving execution") for log in logs)


def _report(storm, ended, records):
    print(f"\n{COUNT} faults from seed {SEED}")
    for fault in SHARES:
        hit = [ids for hit, ids in storm.hits if hit == fault]
        kinds = Counter(storm.started[item].name for item in set().union(*hit))
        print(f"  {' '.join(fault)}: {len(hit)} faults, during {dict(sorted(kinds.items()))}")
    for workload in dict.fromkeys(storm.started.values()):
        own = [item for item in ended if storm.started[item.id] is workload]
        seconds = [records.seconds(item) for item in own]
        print(
            f"  {workload.name}: {dict(Counter(item.state for item in own))}, "
            f"{sum(records.failed_with(item, LOST_ACTION) for item in own)} lost an action, "
            f"{sum(records.failed_with(item, 'retryable') for item in own)} retried an error, "
            f"median {statistics.median(seconds)} s, longest {max(seconds)} s"
        )


def _lost_by_heat(storm, execution):
    """The sandbox's Heat shares the broker, and does not recover an operation whose message was lost."""
    hit = any(prefix == "rabbitmq" and execution.id in ids for (_, prefix), ids in storm.hits)
    return hit and execution.output.get("error", {}).get("code") == "DeploymentFailed"


def test_nothing_is_lost_or_done_twice(ha, cloud, server, broker, tmp_path, capsys):  # noqa: F811
    chance, records = random.Random(SEED), Records(ha)
    workloads = [
        Edits(cloud),
        Imports(cloud),
        Deployments(cloud),
        AgentCalls(cloud, server, broker, tmp_path),
    ]
    storm, revived, began = Storm(ha, workloads, chance), _revivals(ha), time.monotonic()
    try:
        for fault in schedule(chance):
            storm.strike(fault)
    finally:
        storm.resume_all()
    calm = time.monotonic()
    while records.running(storm.started) and time.monotonic() < calm + SETTLING_SECONDS:
        time.sleep(1)

    ended = [cloud.client.get(item) for item in storm.started]
    with capsys.disabled():
        _report(storm, ended, records)
        print(f"  {calm - began:.0f} s of faults, then {time.monotonic() - calm:.0f} s to settle")
        print(f"  the watchdog stepped in {_revivals(ha) - revived} times")
    violations = [
        f"{item.workflow} {item.id} is {item.state}: {item.output.get('message')}"
        for item in ended
        if not item.succeeded and not _lost_by_heat(storm, item)
    ]
    for workload in workloads:
        own = [item for item in ended if item.succeeded and storm.started[item.id] is workload]
        violations += workload.violations(own)
    assert not violations, "\n".join(violations)
    assert not records.lock_holders()
