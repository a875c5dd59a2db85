"""What a step is given, and what it gives back."""

import json

import pytest
import yaml

from tests.support.servers import PLAN, lab  # noqa: F401

# ruff: noqa: F811

AWKWARD = "$(touch x) `id` '\" ; \n <% 1 %> {{ 2 }} $HOME é😀 \\n"
RUN = "tripleo.configuration.run_on_servers"


def result_of(lab, files=None, **step):
    lab.write({"name": "a", "role": "Seed", **step}, files=files).project.set(PLAN, ClusterName=AWKWARD)
    assert lab.deploy() is None
    return lab.results["a"]["lab.Seed-0"]


def polled(lab, action, **inputs):
    task = lab.project.using(task=f"{len(lab.broker.sent):032}")
    while not (result := task.run(action, **inputs))["done"]:
        pass
    return result


def test_parameters_stay_text(lab):
    parameters = {"a": "<% $.parameters.ClusterName %>", "b": [1, True], "c": None}
    result = result_of(lab, command='printf "%s|%s|%s" "$a" "$b" "$c"; echo note >&2', parameters=parameters)
    assert result == {"exit_code": 0, "stdout": f"{AWKWARD}|[1, true]|", "stderr": "note", "json": None}


@pytest.mark.parametrize(
    "script",
    [
        b"#!/bin/sh\necho '{\"a\": 1}'\n",
        b"\xef\xbb\xbf#!/bin/sh\r\necho '{\"a\": 1}'\r\n",
        b"echo working\r\necho '{\"a\": 1}'",
        b"#!/usr/bin/env python3\nprint('{\\n\"a\": 1}')",
        b"sleep 5 &\necho '{\"a\": 1}'",
    ],
)
def test_a_script_runs_however_it_was_saved_and_its_json_is_parsed(lab, script):
    assert result_of(lab, {"Resources/scripts/a.sh": script}, script="a.sh")["json"] == {"a": 1}


def test_long_output_keeps_its_end(lab):
    result = result_of(lab, command="seq 500000")
    assert result["stdout"].startswith("[earlier output is left out]\n49")
    assert result["stdout"].endswith("\n500000")


def test_a_command_is_ended_at_its_deadline(lab):
    error = lab.write({"name": "a", "role": "Seed", "command": "exec sleep 600", "agent_timeout": 1}).deploy()
    assert error["details"]["outcome"] == "stopped"


def test_a_step_that_should_reboot_its_server_fails_if_it_does_not(lab):
    step = {"name": "a", "role": "Seed", "command": True, "reboots": True, "agent_timeout": 1}
    assert "did not reboot" in lab.write(step).deploy()["message"]


def test_a_server_without_ansible_says_how_to_get_it(lab, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    error = lab.write(
        {"name": "a", "role": "Seed", "playbook": "a.yml"}, files={"Resources/a.yml": b"[]"}
    ).deploy()
    assert "pip install ansible-core" in error["message"]


def test_secrets_are_masked_in_results_errors_and_logs(lab):
    token = {"t": "<% $.parameters.AdminToken %>"}
    echo = {"name": "a", "role": "Seed", "command": f'echo "$t" | tee {lab.log}', "parameters": token}
    error = lab.write(echo, {**echo, "name": "b", "command": 'echo "$t"; echo "$t" >&2; false'}).deploy()
    (secret,) = lab.ran()
    ad_hoc = polled(lab, RUN, container=PLAN, role="Seed", command=f"echo {secret}")
    assert secret not in json.dumps([error, lab.results, list(lab.entries().values()), ad_hoc])
    assert lab.entries()["b", "Seed-0"]["stdout"] == "******"


def test_expressions_see_other_servers_and_in_a_group_the_servers_own_results(lab):
    parameters = {"peers": "<% $.servers.Seed.key %>", "own": "<% $.steps.first.stdout %>"}
    steps = [
        {"name": "first", "command": 'echo "$me"', "parameters": {"me": "<% $.server.key %>"}},
        {"name": "second", "command": 'echo "$peers $own"', "parameters": parameters},
    ]
    lab.write({"name": "group", "role": "Member", "batch": 1, "steps": steps})
    assert lab.deploy() is None
    printed = [entry["stdout"] for entry in lab.results["second"].values()]
    assert printed == ['["Seed-0"] ["Member-0"]', '["Seed-0"] ["Member-1"]']
    assert lab.forecast() == {}


def test_run_on_servers_has_a_result_for_each_and_changes_no_record(lab):
    lab.write(lab.noting("a", role="Member"), files={"Resources/who.sh": b'echo "$word"'}).deploy()
    before = lab.project.objects("lab.revisions")["servers/all"]
    lab.fail("b", "Member-1")
    ran = polled(lab, RUN, container=PLAN, role="Member", command=lab.noting("b")["command"])
    assert [entry["exit_code"] for entry in ran["results"].values()] == [0, 3]
    assert ran["failures"] == {"lab.Member-1": "exit code 3"}
    for script in ("who.sh", 'echo "$word"\n'):
        ran = polled(lab, RUN, container=PLAN, servers="Member-1", script=script, parameters={"word": "hi"})
        assert {name: entry["stdout"] for name, entry in ran["results"].items()} == {"lab.Member-1": "hi"}
    assert lab.project.objects("lab.revisions")["servers/all"] == before
    for inputs, told in [
        ({"role": "member", "command": "true"}, "did you mean 'Member'"),
        ({"servers": ["Member-0", "Member-7"], "command": "true"}, "Member-7"),
        ({"role": "Member"}, "either command or script"),
        ({"role": "Member", "script": "../plan-environment.yaml"}, "Resources/ has no"),
    ]:
        assert told in lab.project.fail(RUN, container=PLAN, **inputs)["message"]


def test_call_many_has_an_outcome_for_each_agent_which_collect_finds_too(lab):
    for agent in "ab":
        lab.project.run("murano.agent.provision", agent=agent)
    template = {
        "FormatVersion": "2.0.0",
        "Parameters": {"v": "$v"},
        "Body": "return args.v * 150000",
        "Scripts": {},
    }
    inputs = {"template": template, "parameters": {"v": "x"}, "agent_parameters": {"b": {"v": ""}}}
    outcomes = polled(lab, "murano.agent.advance_batch", agents=["a", "b", "c"], concurrency=1, **inputs)[
        "outcomes"
    ]
    assert [outcome["status"] for outcome in outcomes.values()] == ["SUCCESS", "SUCCESS", "FAILED"]
    assert outcomes["c"]["error"]["code"] == "NotFound"
    collected = lab.project.run("murano.agent.collect", call_id=outcomes["a"]["call_id"])
    assert collected["result"] == outcomes["a"]["result"] == "x" * 150000


def test_a_command_waits_for_the_policys_approval_and_is_recorded(lab):
    lab.write(lab.noting("a", role="Member"), files={"Resources/job.sh": b"echo approved"}).deploy()
    project, mistral = lab.project, lab.project.cloud.mistral
    settings = yaml.safe_load(project.objects(PLAN)["plan-environment.yaml"]) | {
        "policy": {"approval": "another_user"}
    }
    project.swift.put(PLAN, "plan-environment.yaml", yaml.safe_dump(settings).encode())
    for execution, script in [("changed", b"echo slipped in"), ("same", b"echo approved")]:
        project.swift.put(PLAN, "Resources/job.sh", b"echo approved")
        lab.project, sent = project.using(execution=execution), len(lab.broker.sent)
        mistral.running.add(execution)
        inputs = {"container": PLAN, "servers": "Member-0", "script": "job.sh"}
        assert lab.project.run(RUN, **inputs)["awaiting_approval"]
        mistral.put(execution, "PAUSED")
        (proposal,) = project.run("tripleo.deployment.get_deployment_status", plan=PLAN)["awaiting_approval"]
        assert (proposal["command"], len(lab.broker.sent)) == ("On lab.Member-0:\necho approved", sent)
        assert project.fail("tripleo.deployment.approve", container=PLAN)["code"] == "Forbidden"
        project.using(user_name="colleague").run("tripleo.deployment.approve", container=PLAN)
        project.swift.put(PLAN, "Resources/job.sh", script)
        if execution == "changed":
            assert lab.project.fail(RUN, **inputs)["code"] == "StalePreview"
        else:
            assert polled(lab, RUN, **inputs)["results"]["lab.Member-0"]["stdout"] == "approved"
        mistral.put(execution, "ERROR" if execution == "changed" else "SUCCESS")
    records = project.run("tripleo.deployment.get_deployment_status", plan=PLAN)["deployments"]
    assert [(record["operation"], record["state"]) for record in records[:2]] == [
        ("exec", "succeeded"),
        ("exec", "failed"),
    ]
    (entry,) = project.run("tripleo.revisions.history", container=PLAN)["activity"]
    assert (entry["kind"], entry["what"]) == ("exec", "Ran on Member-0: job.sh")


def test_a_running_steps_lines_are_in_the_log_and_masked(lab):
    lab.write({"name": "a", "role": "Seed", "command": "true"}).project.set(PLAN, AdminToken="a-secret-token")
    lab.until_steps()
    lab.broker.busy.add("lab.Seed-0")
    for _ in range(3):
        lab.slice("advance")
    for first, lines in [(0, ["one", "two"]), (1, ["two", "it is a-secret-token"])]:
        lab.broker.pulse(*lab.broker.sent[-1], stdout={"first": first, "lines": lines})
        lab.slice("advance")
    entry = lab.entries()["a", "Seed-0"]
    assert (entry["state"], entry["stdout"]) == ("running", "one\ntwo\nit is ******")
