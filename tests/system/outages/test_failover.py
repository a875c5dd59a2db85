"""Deaths, repeats and lost messages that need only one of each process."""

# ruff: noqa: F401, F811

import json
import uuid

import pytest
import yaml

from tests.support.files import TRIPLEO_RULES
from tests.system.support.agents import server, wait_until, workflow
from tests.system.support.cloud import Cloud
from tests.system.support.faults import (
    LOST_ACTION,
    Records,
    kill,
    noting_plan,
    paused,
    stack_operations,
    start_once,
    stopped,
)
from tests.system.support.plans import DEPLOYMENT, PARAMETERS, PLANS, PlanUnderTest, single_template, source

UPDATE = f"{PARAMETERS}.update"
GOES_ON_WITHIN_SECONDS = 60


@pytest.fixture
def plan(cloud):
    return PlanUnderTest(cloud).create(single_template())


@pytest.fixture
def records(sandbox):
    return Records(sandbox)


def test_workflows_finish_without_a_token_when_the_executor_dies_in_their_first_task(
    sandbox, cloud, records, plan, server, tmp_path
):
    imported, url = PlanUnderTest(cloud), source(cloud, single_template())
    approved = PlanUnderTest(cloud).create(single_template())
    with paused(sandbox, "swift-proxy"):
        started = [
            approved.start(f"{DEPLOYMENT}.deploy_plan", approval=True),
            plan.start(UPDATE, parameters={"Zone": "east"}),
            plan.start(f"{DEPLOYMENT}.deploy_plan"),
            imported.start(f"{PLANS}.import_deployment_plan", source_url=url),
            cloud.start(workflow("call_raw"), agent=server.name, plan=noting_plan(tmp_path / "runs", "x", 6)),
        ]
        records.await_action(started[-1])
        kill(sandbox, "mistral-executor")
    sandbox.restart("mistral-executor")
    wait_until(lambda: cloud.client.get(started[0].id).state == "PAUSED", GOES_ON_WITHIN_SECONDS)
    assert {task.name for task in cloud.mistral.tasks.list(started[0].id)} >= {"preview", "await_approval"}
    cloud.mistral.executions.update(started[0].id, "RUNNING")
    for execution in started:
        assert cloud.wait(execution, GOES_ON_WITHIN_SECONDS).output["status"] == "SUCCESS"
        assert records.failed_with(execution, LOST_ACTION)
    assert [(entry["revision"], entry["user"]) for entry in plan.history()] == [(2, "demo"), (1, "demo")]
    assert len(imported.history()) == stack_operations(cloud, plan.name) == 1
    assert stack_operations(cloud, approved.name) == 1
    assert (tmp_path / "runs").read_text() == "x\n"


def test_a_lost_try_that_two_engines_failed_does_not_spoil_the_next_ones_result(
    sandbox, cloud, records, plan
):
    left_by_the_later_engine = """
        insert into action_executions_v2
            (id, name, state, accepted, output, created_at,
            runtime_context, task_execution_id, project_id, scope)
        select %s, a.name, 'ERROR', true, %s, a.created_at - interval '30' second,
            a.runtime_context, a.task_execution_id, a.project_id, a.scope
        from action_executions_v2 a join task_executions_v2 t on t.id = a.task_execution_id
        where t.workflow_execution_id = %s"""
    with paused(sandbox, "swift-proxy"):
        execution = plan.start(UPDATE, parameters={"Zone": "east"})
        records.await_action(execution)
        lost = json.dumps({"result": LOST_ACTION})
        assert records.query(left_by_the_later_engine, str(uuid.uuid4()), lost, execution.id) == 1
    assert cloud.wait(execution).output["revision"] == 2


def run_three_times(cloud, records, action, **inputs):
    name = f"repeat_{uuid.uuid4().hex[:8]}"
    task = {"action": action, "input": inputs, "retry": {"count": 2, "delay": 0, "continue-on": "<% true %>"}}
    cloud.mistral.workflows.create(yaml.safe_dump({"version": "2.0", name: {"tasks": {"repeat": task}}}))
    execution = cloud.wait(cloud.start(name))
    cloud.mistral.workflows.delete(name)
    assert [state for state, _ in records.tries(execution)] == ["SUCCESS"] * 3, execution.state_info


def test_a_repeated_task_makes_one_revision_and_one_stack_operation(cloud, records):
    plan = PlanUnderTest(cloud)
    files = single_template(parameters={"AdminPassword": {"type": "string"}}) | TRIPLEO_RULES
    run_three_times(
        cloud, records, "tripleo.plan.import", container=plan.name, source_url=source(cloud, files)
    )
    run_three_times(cloud, records, "tripleo.parameters.rotate_passwords", container=plan.name)
    run_three_times(cloud, records, "tripleo.deployment.deploy", container=plan.name)
    assert [entry["revision"] for entry in plan.history()] == [2, 1]
    wait_until(lambda: cloud.heat.stacks.get(plan.name).stack_status == "CREATE_COMPLETE")
    assert stack_operations(cloud, plan.name) == 1


def test_a_start_that_is_sent_again_with_its_id_runs_once(cloud, plan, records):
    inputs = {"execution_id": str(uuid.uuid4()), "container": plan.name, "parameters": {"Zone": "east"}}
    first, second = (start_once(cloud, UPDATE, **inputs) for _ in range(2))
    assert cloud.wait(first).succeeded and second.id == first.id
    assert len(records.tries(first)) == 1


def rewind(records, execution, task_state):
    """Leave a finished execution as an engine does that dies between a commit and its message."""
    before = "output = '{}', state = 'RUNNING'", f"state = '{task_state}', processed = false"
    sql = "update {} set {}, updated_at = updated_at - interval '1 minute' where %s in ({})"
    if task_state == "IDLE":
        tasks = "select id from task_executions_v2 where workflow_execution_id = %s"
        records.query(f"delete from action_executions_v2 where task_execution_id in ({tasks})", execution.id)
    for table, change, column in (
        ("task_executions_v2", before[1], "workflow_execution_id"),
        ("workflow_executions_v2", "accepted = true", "root_execution_id"),
        ("workflow_executions_v2", before[0], "id"),
    ):
        records.query(sql.format(table, change, column), execution.id)
    records.query("delete from scheduled_jobs_v2 where key = %s", f"wfh_c_a_f_i-{execution.id}")


def test_the_watchdog_makes_up_for_each_message_that_an_engine_can_lose(cloud, plan, records, server):
    lost = {
        "IDLE": plan.start(UPDATE, parameters={"Zone": "east"}),
        "SUCCESS": plan.start(f"{PLANS}.get_passwords"),
        "RUNNING": cloud.start(workflow("is_ready"), agent=server.name),
    }
    for task_state, execution in lost.items():
        assert cloud.wait(execution).succeeded
        rewind(records, execution, task_state)
    assert len(records.running(item.id for item in lost.values())) == len(lost)
    for execution in lost.values():
        assert cloud.wait(execution, GOES_ON_WITHIN_SECONDS).output["status"] == "SUCCESS"
    assert len(plan.history()) == 2


@pytest.mark.faults
def test_an_approval_that_an_engine_loses_is_asked_for_again(cloud, plan, records):
    execution = plan.start(f"{DEPLOYMENT}.deploy_plan", approval=True)

    def is_paused():
        return cloud.client.get(execution.id).state == "PAUSED"

    wait_until(is_paused)
    # The approval is committed, and the message that would start the next task is not sent.
    records.query("update workflow_executions_v2 set state = 'RUNNING' where id = %s", execution.id)
    wait_until(is_paused, GOES_ON_WITHIN_SECONDS)
    cloud.mistral.executions.update(execution.id, "RUNNING")
    assert cloud.wait(execution).output["stack_status"] == "CREATE_COMPLETE"
    assert stack_operations(cloud, plan.name) == 1


@pytest.mark.faults
@pytest.mark.parametrize("service", ["swift-proxy", "keystone", "heat-api"])
def test_a_brief_outage_is_retried(sandbox, plan, records, service):
    with_new_token = Cloud(sandbox.client())
    try:
        with paused(sandbox, "mistral-executor"):
            execution = with_new_token.start(f"{DEPLOYMENT}.deploy_plan", container=plan.name)
            sandbox.stop(service)
        wait_until(lambda: records.failed_with(execution, "ServiceUnavailable"), 30)
    finally:
        sandbox.restart(service)
    assert plan.cloud.wait(execution).output["status"] == "SUCCESS"
    assert stack_operations(plan.cloud, plan.name) == 1


@pytest.mark.faults
def test_a_lasting_outage_ends_in_a_retryable_error_and_the_task_can_be_rerun(sandbox, cloud, plan, records):
    with stopped(sandbox, "swift-proxy"):
        execution = cloud.wait(plan.start(UPDATE, parameters={"Zone": "east"}))
    error = execution.output["error"]
    assert (execution.state, error["code"], error["retryable"]) == ("ERROR", "ServiceUnavailable", True)
    assert "cannot be reached" in error["message"]
    assert len(records.tries(execution)) == 9
    assert records.seconds(execution) >= sum([1, 2, 4, 8, 16, 20, 20, 20]) - 8  # Times are in whole seconds.

    (task,) = cloud.mistral.tasks.list(execution.id)
    cloud.mistral.tasks.rerun(task.id)
    assert cloud.wait(execution).output["revision"] == 2
