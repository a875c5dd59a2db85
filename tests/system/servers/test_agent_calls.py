"""Waiting, deadlines, repeats and restarts, with real agents."""

# ruff: noqa: F401, F811

import json
import time
import uuid
from pathlib import Path

import pytest

from tests.system.support.agents import (
    Gate,
    Server,
    broker,
    gate,
    new_server,
    python_plan,
    server,
    wait_until,
    workflow,
)

pytestmark = pytest.mark.slow

CALL, CALL_RAW, SEND_RAW = workflow("call"), workflow("call_raw"), workflow("send_raw")
COLLECT, CALL_MANY = workflow("collect"), workflow("call_many")
EXAMPLE = Path(__file__).parents[3] / "examples/join-cluster"


def test_replies_go_to_their_own_calls_and_collect_can_be_repeated(cloud, server, broker):
    template = python_plan("return args.n", n="$n")
    sent = [
        cloud.run(workflow("send"), agent=server.name, template=template, parameters={"n": n}) for n in (0, 1)
    ]
    for n in (1, 0, 1):
        assert cloud.run(COLLECT, call_id=sent[n]["call_id"], agent=server.name)["result"] == n
    assert cloud.fail(COLLECT, call_id=sent[0]["call_id"], agent="another")["code"] == "NotFound"
    assert broker.names("queues", server.name) == [server.plans, server.results]
    assert broker.state(server.results).message_count == 0


def test_calls_that_wait_side_by_side_each_get_their_own_result(cloud, server, gate):
    first = cloud.start(CALL_RAW, agent=server.name, plan=gate.plan)
    wait_until(lambda: gate.runs)
    behind = [cloud.start(CALL_RAW, agent=server.name, plan=python_plan(f"return {n}")) for n in range(4)]
    wait_until(lambda: len(cloud.mistral.tasks.list(behind[-1].id)) == 2)
    gate.open()
    assert [cloud.wait(item).output["result"] for item in (first, *behind)] == ["through", 0, 1, 2, 3]


@pytest.mark.smoke
def test_a_waiting_call_is_one_try_that_its_reply_ends(cloud, server, broker, gate):
    call_id = cloud.run(SEND_RAW, agent=server.name, plan=gate.plan)["call_id"]
    # As a call that has waited for long, it would not look for itself within 30 s.
    name = f"calls/{call_id}.json"
    record = json.loads(cloud.swift.get_object("murano.agents", name)[1])
    cloud.swift.put_object("murano.agents", name, json.dumps(record | {"started_at": time.time() - 3000}))
    execution = cloud.start(COLLECT, call_id=call_id)
    wait_until(lambda: broker.has_listener(server))
    gate.open()
    assert cloud.wait(execution).output["result"] == "through"
    (task,) = cloud.mistral.tasks.list(execution.id)
    assert len(cloud.mistral.action_executions.list(task.id)) == 1
    wait_until(lambda: not broker.has_listener(server))


def test_a_task_that_polls_as_in_release_0_2_still_gets_its_result(cloud, server, gate):
    name = f"polling_{uuid.uuid4().hex[:8]}"
    cloud.mistral.workflows.create(f"""
version: '2.0'
{name}:
  input: [call_id]
  vars: {{credentials: <% pack_credentials(lasting => true) %>}}
  output: {{result: <% $.call.result %>}}
  tasks:
    collect:
      action: murano.agent.collect credentials=<% $.credentials %> call_id=<% $.call_id %>
      retry: {{count: 1000000, delay: <% agent_pause() %>, continue-on: <% pack_pending() %>}}
      publish: {{call: <% pack_result() %>}}
""")
    execution = cloud.start(name, call_id=cloud.run(SEND_RAW, agent=server.name, plan=gate.plan)["call_id"])
    (task,) = wait_until(lambda: cloud.mistral.tasks.list(execution.id))
    wait_until(lambda: len(cloud.mistral.action_executions.list(task.id)) > 1)
    gate.open()
    assert cloud.wait(execution).output["result"] == "through"
    cloud.mistral.workflows.delete(name)


@pytest.mark.smoke
def test_a_repeated_task_is_the_same_call_and_runs_once(cloud, server, gate):
    name = f"repeat_{uuid.uuid4().hex[:8]}"
    cloud.mistral.workflows.create(f"""
version: '2.0'
{name}:
  input: [agent, plan]
  output: {{call_id: <% task(send).result.call_id %>}}
  tasks:
    send:
      action: murano.agent.send_raw agent=<% $.agent %> plan=<% $.plan %>
      retry: {{count: 2, delay: 0, continue-on: <% true %>}}
""")
    call_id = cloud.run(name, agent=server.name, plan=gate.open().plan)["call_id"]
    cloud.mistral.workflows.delete(name)
    assert cloud.run(COLLECT, call_id=call_id)["result"] == "through"
    assert cloud.run(workflow("is_ready"), agent=server.name)["ready"] is True
    assert gate.runs == 1


def test_a_prefetched_plan_does_not_start_after_its_deadline(cloud, server, broker, gate, tmp_path):
    busy = cloud.run(SEND_RAW, agent=server.name, plan=gate.plan)
    wait_until(lambda: gate.runs)
    late = Gate(tmp_path).open()
    error = cloud.fail(CALL_RAW, agent=server.name, plan=late.plan, agent_timeout=6)
    assert (error["code"], error["details"]["outcome"]) == ("AgentTimeout", "unknown")
    assert "outcome is unknown" in error["message"]
    gate.open()
    assert cloud.run(COLLECT, call_id=busy["call_id"])["result"] == "through"
    cloud.run(workflow("wait_ready"), agent=server.name)
    # This reply shows that the agent did have the plan.
    assert cloud.fail(COLLECT, call_id=error["details"]["call_id"])["details"]["outcome"] == "not_started"
    assert late.runs == 0


@pytest.mark.smoke
def test_a_plan_is_not_sent_after_its_deadline(cloud, server, gate):
    error = cloud.fail(SEND_RAW, agent=server.name, plan=gate.plan, agent_timeout=0.001)
    assert (error["code"], error["details"]["outcome"]) == ("AgentTimeout", "not_started")


def test_a_result_that_comes_after_the_deadline_can_be_collected(cloud, server, gate):
    error = cloud.fail(CALL_RAW, agent=server.name, plan=gate.plan, agent_timeout=5)
    assert error["details"]["outcome"] == "unknown"
    gate.open()
    cloud.run(workflow("wait_ready"), agent=server.name)
    assert cloud.run(COLLECT, call_id=error["details"]["call_id"])["result"] == "through"


def test_an_agent_that_boots_late_runs_only_what_has_not_expired(cloud, new_server, tmp_path):
    server, expired, waiting = new_server(), Gate(tmp_path).open(), Gate(tmp_path).open()
    asked = cloud.start(workflow("is_ready"), agent=server.name, agent_timeout=2)
    error = cloud.fail(CALL_RAW, agent=server.name, plan=expired.plan, agent_timeout=2)
    assert (error["code"], error["details"]["outcome"]) == ("AgentTimeout", "never_connected")
    assert "no agent ever connected" in error["message"]
    asked = cloud.wait(asked)
    assert (asked.state, asked.output["ready"]) == ("SUCCESS", False)

    ready = cloud.start(workflow("wait_ready"), agent=server.name)
    call_id = cloud.run(SEND_RAW, agent=server.name, plan=waiting.plan)["call_id"]
    server.boot()
    assert cloud.run(COLLECT, call_id=call_id)["result"] == "through"
    assert cloud.wait(ready).state == "SUCCESS"
    assert (expired.runs, waiting.runs) == (0, 1)


def test_the_deadline_is_an_hour_unless_the_call_says(cloud, server):
    for inputs, seconds in (({}, 3600), ({"agent_timeout": "90"}, 90)):
        call_id = cloud.run(SEND_RAW, agent=server.name, plan=python_plan("return"), **inputs)["call_id"]
        headers, body = cloud.swift.get_object("murano.agents", f"calls/{call_id}.json")
        record = json.loads(body)
        assert record["deadline"] - record["started_at"] == pytest.approx(seconds)
        assert time.time() - 120 < record["started_at"] < time.time()
        assert int(headers["x-delete-at"]) > record["deadline"]
    cloud.swift.put_object("murano.agents", f"calls/{call_id}.json", json.dumps(record | {"format": 2}))
    assert cloud.fail(COLLECT, call_id=call_id)["code"] == "UnsupportedFormat"
    cloud.swift.delete_object("murano.agents", f"calls/{call_id}.json")


@pytest.mark.parametrize(("on_restart", "runs"), [("fail", 1), ("Rerun", 2)])
def test_a_restart_in_mid_plan_is_answered(cloud, server, gate, on_restart, runs):
    execution = cloud.start(CALL_RAW, agent=server.name, plan=gate.plan, on_restart=on_restart)
    wait_until(lambda: gate.runs)
    server.stop() if on_restart == "fail" else server.kill()
    gate.open()
    server.boot()
    output = cloud.wait(execution).output
    assert (output.get("result") or output["error"]["code"]) == ("through" if runs == 2 else "AgentRestarted")
    assert gate.runs == runs and output["call_id"]


def test_a_call_survives_the_deletion_of_both_queues(cloud, new_server, broker, gate):
    server = new_server()
    call_id = cloud.run(SEND_RAW, agent=server.name, plan=gate.open().plan)["call_id"]
    broker.delete_queue(server.plans)
    broker.delete_queue(server.results)
    execution = cloud.start(COLLECT, call_id=call_id)
    wait_until(lambda: len(broker.names("queues", server.name)) == 2)
    server.boot()
    assert cloud.wait(execution).output["result"] == "through"


def test_queues_deleted_under_a_running_plan_and_a_waiting_call(cloud, server, broker, gate):
    execution = cloud.start(CALL_RAW, agent=server.name, plan=gate.plan)
    wait_until(lambda: gate.runs and len(cloud.mistral.tasks.list(execution.id)) == 2)
    broker.delete_queue(server.plans)
    broker.delete_queue(server.results)
    gate.open()
    assert cloud.wait(execution).output["result"] == "through"
    cloud.run(workflow("wait_ready"), agent=server.name)
    assert gate.runs == 1


def test_a_lost_reply_is_asked_for_again_without_a_second_run(cloud, server, broker, gate):
    cloud.run(workflow("wait_ready"), agent=server.name)
    call_id = cloud.run(SEND_RAW, agent=server.name, plan=gate.open().plan)["call_id"]
    wait_until(lambda: broker.state(server.results).message_count)
    broker.delete_queue(server.results)
    assert cloud.run(COLLECT, call_id=call_id)["result"] == "through"
    assert gate.runs == 1


def test_format_1_plans_get_rising_stamps_and_their_replies_are_read(cloud, new_server, broker):
    """The test answers as the Windows agent would, which cannot run here."""
    server = new_server()
    template = {"Scripts": ["Dns.ps1"], "Commands": [{"Name": "Get-Dns", "Arguments": {}}]}
    ahead = json.dumps({"format": 1, "stamp": 10**15})  # As an executor with a fast clock leaves it.
    cloud.swift.put_object("murano.agents", f"agents/{server.name}/stamp.json", ahead)
    answers = [
        {"IsException": False, "Result": ["10.0.0.2"]},
        {"IsException": True, "Result": ["IOException", "No route", "Get-Dns", None]},
    ]
    ended = []
    for number, answer in enumerate(answers, 1):
        execution = cloud.start(
            CALL, agent=server.name, template=template, resources={"scripts/Dns.ps1": "x"}
        )
        message = broker.take(server.plans)
        assert json.loads(message.body) == template | {"Scripts": ["eA=="], "Stamp": 10**15 + number}
        reply = json.dumps({"IsException": False, "Result": [answer]})
        broker.put(server.results, reply, message_id=message.message_id, content_type="application/json")
        ended.append(cloud.wait(execution).output)
    assert ended[0]["result"] == ["10.0.0.2"]
    assert "No route" in ended[1]["message"] and ended[1]["error"]["details"]["info"]["command"] == "Get-Dns"


@pytest.fixture(scope="module")
def second_server(sandbox):
    second = Server(sandbox).boot()
    yield second
    second.remove()


def test_call_many_keeps_to_its_limit_and_binds_each_agents_parameters(
    cloud, server, second_server, tmp_path
):
    body = "import os, time\nos.mkdir(args.mutex)\ntime.sleep(0.7)\nos.rmdir(args.mutex)\nreturn args.role"
    output = cloud.run(
        CALL_MANY,
        agents=[server.name, second_server.name],
        template=python_plan(body, mutex="$mutex", role="$role"),
        parameters={"mutex": str(tmp_path / "mutex"), "role": "member"},
        agent_parameters={second_server.name: {"role": "leader"}},
        concurrency="1",
    )
    results = {name: outcome["result"] for name, outcome in output["outcomes"].items()}
    assert results == {server.name: "member", second_server.name: "leader"}


@pytest.mark.smoke
def test_call_many_has_an_outcome_for_each_agent_when_some_fail(cloud, server, second_server):
    execution = cloud.start(
        CALL_MANY,
        agents=[server.name, "absent", second_server.name],
        template=python_plan("return 'x' * (600_000 // args.n)", n="$n"),
        parameters={"n": 1},
        agent_parameters={server.name: {"n": 0}},
    )
    execution = cloud.wait(execution)
    error, outcomes = execution.output["error"], execution.output["outcomes"]
    assert (execution.state, error["code"]) == ("ERROR", "CallsFailed")
    assert {problem["field"] for problem in error["problems"]} == {server.name, "absent"}
    assert outcomes[server.name]["error"]["code"] == "ExecutionFailed"
    assert (outcomes["absent"]["error"]["code"], outcomes["absent"]["result"]) == ("NotFound", None)
    assert outcomes[second_server.name]["result_location"].startswith("swift://")


def test_call_many_sends_nothing_if_one_agent_lacks_a_parameter(cloud, server, gate):
    template = gate.open().plan | {"Name": "$name"}
    own = {server.name: {"name": "x"}}
    error = cloud.fail(CALL_MANY, agents=[server.name, "b"], template=template, agent_parameters=own)
    assert [problem["message"] for problem in error["problems"]] == ["missing parameter 'name', for b"]
    assert gate.runs == 0
    assert cloud.run(CALL_MANY, agents=[], template=gate.plan)["outcomes"] == {}


def test_the_example_joins_a_member_with_what_the_leader_returned(cloud, server, second_server, tmp_path):
    cloud.swift.put_container("join-cluster")
    files = [path.relative_to(EXAMPLE) for path in (EXAMPLE / "Resources").rglob("*.*")]
    for path in files:
        cloud.swift.put_object("join-cluster", str(path), (EXAMPLE / path).read_bytes())
    cloud.mistral.workbooks.create((EXAMPLE / "workbook.yaml").read_text())
    try:
        names = {"leader": server.name, "member": second_server.name}
        output = cloud.run("example.cluster.add_member", data_dir=str(tmp_path), **names)
    finally:
        cloud.mistral.workbooks.delete("example.cluster")
        cloud.mistral.workflows.delete("example.cluster.add_member")
        for path in files:
            cloud.swift.delete_object("join-cluster", str(path))
        cloud.swift.delete_container("join-cluster")
    assert output["members"] == list(names.values())
    [cluster_id] = {(tmp_path / name / "cluster-id").read_text().strip() for name in names.values()}
    assert cluster_id in output["message"]
