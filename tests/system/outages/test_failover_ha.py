"""Locks, the loss of a node, and the operator's guide, on two APIs and two nodes."""

# ruff: noqa: F401, F811

import contextlib
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import yaml

from overcloud_pack.client import install_workbooks
from overcloud_pack.client.install import list_shipped_workbooks
from overcloud_pack.doctor.installation import Installation
from overcloud_pack.sandbox import Shape
from overcloud_pack.services.object_store import lease
from tests.system.support.agents import wait_until
from tests.system.support.doctoring import examine, release
from tests.system.support.faults import LOST_ACTION, Records, ha, kill, paused, stack_operations, start_once
from tests.system.support.plans import DEPLOYMENT, PARAMETERS, PlanUnderTest, single_template

pytestmark = pytest.mark.faults

UPDATE = f"{PARAMETERS}.update"


@pytest.fixture
def plan(ha, cloud):
    return PlanUnderTest(cloud).create(single_template())


@pytest.fixture
def records(ha):
    return Records(ha)


@pytest.fixture
def one_task(cloud):
    """Defines a workflow of one task, and returns its name."""
    names = []

    def define(**task):
        names.append(f"one_task_{uuid.uuid4().hex[:8]}")
        definition = {"output-on-error": {"error": "<% pack_failure() %>"}}
        definition["tasks"] = {"only": task}
        cloud.mistral.workflows.create(yaml.safe_dump({"version": "2.0", names[-1]: definition}))
        return names[-1]

    yield define
    for name in names:
        cloud.mistral.workflows.delete(name)


def settings_of(plan):
    """The numbers that the tests have set."""
    return {name: value for name, value in plan.data()["parameter_defaults"].items() if type(value) is int}


def test_a_paused_holder_keeps_its_lock_and_a_dead_one_frees_it(ha, cloud, plan, records, one_task):
    def edit_without_retry(name):
        return one_task(
            action="tripleo.parameters.update", input={"container": plan.name, "parameters": {name: 1}}
        )

    first, other = edit_without_retry("First"), edit_without_retry("Other")
    with contextlib.ExitStack() as frozen:
        with paused(ha, "heat-api"):
            cloud.start(first)
            wait_until(records.lock_holders)
            holder = records.executor_with_lock(ha)
            frozen.enter_context(paused(ha, holder))
        # The broker deals one of the two to the executor that is awake.
        waiting = [cloud.start(other) for _ in range(2)]
        ended = wait_until(lambda: [item for item in waiting if not records.running([item.id])])
        refused = cloud.wait(ended[0])
        kill(ha, holder)
    try:
        error = refused.output["error"]
        assert (error["code"], error["retryable"]) == ("Busy", True)
        assert f"held the lock on plan {plan.name} for 15 s" in error["message"]
        assert records.seconds(refused) >= 14
        # The dead holder's lease in the store outlasts its lock.
        wait_until(lambda: cloud.wait(cloud.start(other)).succeeded, 2 * lease.SECONDS)
        wait_until(lambda: not records.running(item.id for item in waiting))
        assert (settings_of(plan), records.lock_holders()) == ({"Other": 1}, [])
    finally:
        ha.restart(holder)


def test_an_edit_does_not_wait_for_another_plans_lock(ha, cloud, plan, records):
    other = PlanUnderTest(cloud).create(single_template())
    with paused(ha, "heat-api"):
        holding = plan.start(UPDATE, parameters={"First": 1})
        holders = wait_until(records.lock_holders)
        other.run(UPDATE, parameters={"Other": 1}, validate=False)
        assert records.lock_holders() == holders
    assert cloud.wait(holding).succeeded
    assert (settings_of(plan), settings_of(other)) == ({"First": 1}, {"Other": 1})


def test_a_holder_that_lost_its_lock_destroys_no_acknowledged_edit(ha, cloud, plan, records):
    # An edit asks Heat after it has read the plan, and before it writes.
    with paused(ha, "heat-api"):
        stale = plan.start(UPDATE, parameters={"Late": 1})
        (holder,) = wait_until(records.lock_holders)
        time.sleep(2)
        records.cut_lock_connection(holder)
        for held in cloud.swift.get_container(lease.CONTAINER)[1]:
            if held["name"].endswith(".holder"):
                cloud.swift.delete_object(lease.CONTAINER, held["name"])
        assert plan.set(Acknowledged=1)["revision"] == 2
    assert cloud.wait(stale).output["revision"] == 3
    assert records.failed_with(stale, "Busy")
    assert settings_of(plan) == {"Acknowledged": 1, "Late": 1}


def test_deployments_go_on_when_a_node_and_an_api_die_for_good(ha, cloud, records):
    files = single_template({"slow": {"type": "OS::Heat::TestResource", "properties": {"wait_secs": 6}}})
    plans = [PlanUnderTest(cloud).create(files) for _ in range(4)]
    victims = ["mistral-api-1", "mistral-engine-1", "mistral-executor-1"]
    started = [plan.start(f"{DEPLOYMENT}.deploy_plan") for plan in plans]
    for name in victims:
        kill(ha, name)
    try:
        assert len(records.running(item.id for item in started)) == len(plans)
        wait_until(lambda: not records.running(item.id for item in started), 60)
        assert [cloud.wait(item).output["stack_status"] for item in started] == ["CREATE_COMPLETE"] * 4
        assert [stack_operations(cloud, plan.name) for plan in plans] == [1] * 4
    finally:
        ha.restart(*victims)


@contextlib.contextmanager
def traffic(cloud, start, afterwards=lambda _started: None):
    """Call `start(number)` every second during the block. Every execution must succeed."""
    over, started = threading.Event(), []

    def keep_starting():
        while not over.wait(1):
            started.append(start(len(started)))

    with ThreadPoolExecutor(1) as pool:
        starting = pool.submit(keep_starting)
        try:
            yield started
        finally:
            over.set()
    starting.result()
    afterwards(started)
    assert {cloud.wait(item).state for item in started} == {"SUCCESS"}


def edits(plan):
    def start(number):
        return start_once(plan.cloud, UPDATE, container=plan.name, parameters={f"Edit{number}": number})

    return traffic(plan.cloud, start)


def resume_stalled(cloud, records, started):
    """The guide's last step, for workflows that are not the pack's and so have no watchdog."""
    time.sleep(5)
    for execution_id in records.running(item.id for item in started):
        for state in ("PAUSED", "RUNNING"):
            cloud.mistral.executions.update(execution_id, state)


def restart_node(sandbox, number):
    sandbox.restart(*(f"mistral-{server}-{number}" for server in ("api", "engine", "executor")))


def delete_workbooks(admin_cloud):
    for workbook in list_shipped_workbooks():
        for name in workbook.workflows:
            admin_cloud.mistral.workflows.delete(name)
        admin_cloud.mistral.workbooks.delete(workbook.name)


def test_a_node_joins_and_another_leaves_while_edits_run(ha, cloud, plan):
    try:
        with edits(plan) as started:
            joined = ha.add_node()
            ha.remove_node(1)
        executors = Installation(cloud.client).inventory.executors
        assert sorted(name.split()[1] for name in executors) == ["node-2", f"node-{joined}"]
        assert len(plan.history()) - 1 == len(settings_of(plan)) == len(started)
    finally:
        ha.up(Shape(nodes={1, 2}))


def test_the_guide_removes_adds_and_upgrades_the_pack_with_no_downtime(
    ha, cloud, admin_cloud, plan, records, one_task, tmp_path
):
    unrelated = one_task(action="std.noop", retry={"count": 2, "delay": 1})
    try:
        with traffic(
            cloud, lambda _number: start_once(cloud, unrelated), partial(resume_stalled, cloud, records)
        ) as others:
            delete_workbooks(admin_cloud)
            with release(tmp_path / "none", "0", keep=lambda _name: False):
                for number in (1, 2):
                    restart_node(ha, number)
            assert not Installation(cloud.client).inventory.nodes

            restart_node(ha, 1)
            assert "lacks the pack" in examine(ha)[1]["actions"]
            restart_node(ha, 2)
            install_workbooks(admin_cloud.client)
            assert examine(ha) == (0, {})

            with edits(plan) as started, release(tmp_path / "next", "99"):
                for number in (1, 2):
                    restart_node(ha, number)
                assert set(install_workbooks(admin_cloud.client).values()) == {"unchanged"}
        # The retry is there for an action that a stopping executor loses, and may hide nothing else.
        failures = [output for other in others for state, output in records.tries(other) if state == "ERROR"]
        assert [output for output in failures if LOST_ACTION not in output] == []
        assert [node.version for node in Installation(cloud.client).inventory.nodes] == ["99"] * 4
        assert len(plan.history()) - 1 == len(settings_of(plan)) == len(started)
    finally:
        ha.restart("mistral")
