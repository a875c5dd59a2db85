"""Seeded faults while a change rolls through batches. FAULT_SEED chooses them."""

import os
import random
import time

import pytest

from tests.system.support.agents import (
    wait_until,
)
from tests.system.support.faults import (
    Records,
    ha,  # noqa: F401
    kill,
    paused,
    processes,
    start_once,
)
from tests.system.support.plans import DEPLOYMENT
from tests.system.support.stepping import CONFIGURE, noting, plan_with_steps, taken

# ruff: noqa: F811

pytestmark = pytest.mark.faults

SEED = int(os.environ.get("FAULT_SEED", 1))
STEPS = ("drain", "install", "check")
# The pause outlasts the heartbeat, so that an executor wakes beside a second try of its slice.
PAUSE_SECONDS = 28


def strike(sandbox, fault):
    if fault == "pause":
        with paused(sandbox, processes(sandbox, "mistral-executor")[0]):
            time.sleep(PAUSE_SECONDS)
        return
    victims = [sandbox.store_process] if fault == "store" else processes(sandbox, fault)
    for victim in victims:
        kill(sandbox, victim)
    sandbox.restart(*victims)


def rolled_under_faults(sandbox, cloud, plan, log, faults):
    """Each fault comes just after a step has started. Returns the output and the steps that ran."""
    execution, records = start_once(cloud, CONFIGURE, container=plan.name), Records(sandbox)
    for fault in faults:
        before = log.read_text()
        wait_until(
            lambda before=before: log.read_text() != before or not records.running([execution.id]), 240
        )
        if records.running([execution.id]):
            strike(sandbox, fault)
            print(f"{fault} after {log.read_text().splitlines()[-1]}")
    wait_until(lambda: not records.running([execution.id]), 300)
    return cloud.client.get(execution.id).output, taken(log)


def assert_ran_in_order(ran, *batches):
    """The servers of one batch may take a step in any order."""
    turns = [{f"{step} {index}" for index in batch} for batch in batches for step in STEPS]
    assert sorted(ran) == sorted(set().union(*turns))
    positions = [next(n for n, turn in enumerate(turns) if line in turn) for line in ran]
    assert positions == sorted(positions)


def test_no_step_runs_twice_or_is_lost_and_no_batch_starts_after_a_failure(ha, cloud, new_server, tmp_path):
    log, broken = tmp_path / "log", tmp_path / "broken-2"
    log.touch()
    broken.touch()
    steps = [noting(name, log, "sleep 2") for name in STEPS[:2]]
    steps.append(noting("check", log, f"sleep 2; [ ! -e {tmp_path}/broken-$index ]"))
    plan = plan_with_steps(cloud, [{"name": "release", "role": "App", "batch": [1, 2], "steps": steps}])
    plan.set(AppCount=4)
    for index in range(4):
        new_server(f"{plan.name}.App-{index}").boot()
    faults = ["mistral-executor", "pause", "mistral-engine", "store", "rabbitmq", "mistral-api"]
    random.Random(SEED).shuffle(faults)

    output, ran = rolled_under_faults(ha, cloud, plan, log, faults[:3])
    assert output["message"].startswith(f"Step check failed on server {plan.name}.App-2")
    assert_ran_in_order(ran, [0], [1, 2])
    broken.unlink()
    output, ran = rolled_under_faults(ha, cloud, plan, log, faults[3:])
    assert output["status"] == "SUCCESS", output["message"]
    assert_ran_in_order(ran, [2], [3])
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
