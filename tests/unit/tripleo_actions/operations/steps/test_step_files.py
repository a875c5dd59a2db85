"""Commands, scripts, playbooks and groups in configuration-steps.yaml."""

import pytest

from overcloud_pack.errors import PackError, UnsupportedFormat
from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.configure import checking, steps

FILES = {
    "Resources/bad.j2": b"a\n{% if %}",
    "Resources/scripts/a.sh": b"true",
    "Resources/app/site.yml": b"[]",
    "Resources/app/files/x": b"x",
}
INNER = {"name": "inner", "command": "true"}


ROOT = {"resources": {"Web": {"type": "OS::Heat::ResourceGroup"}, "lb": {"type": "OS::Nova::Server"}}}


def saved(content, files=None):
    plan = plan_of({**FILES, **(files or {}), "overcloud.yaml": ROOT, steps.STEPS_FILE: content})
    checking.check(plan)
    checking.check_edits(plan, plan_of({}))
    return plan, steps.load(plan)


def check(*listed, files=None):
    return saved({"steps": list(listed)}, files)


def test_a_group_as_people_type_it_hands_down_its_settings():
    inner = [None, {**INNER, "command": True, "retries": "3", "parameters": {"b": 2}}]
    typed = {"batch": "1, 25 %", "max_failures": "10%", "when": "Always", "delay": 1, "parameters": {"a": 1}}
    (step,) = check({"name": "group", "role": "Web", "steps": inner, **typed})[1].in_order
    assert (step.batch, step.max_failures, step.when, step.role) == ([1, "25%"], "10%", "always", "Web")
    assert (step.command, step.retries, step.delay, step.parameters) == ("true", 3, 1, {"a": 1, "b": 2})


def test_a_playbook_takes_its_folder_and_a_script_only_itself():
    plan, declared = check(
        {"name": "a", "role": "Web", "script": "a.sh"},
        {"name": "b", "role": "Web", "playbook": "app/site.yml"},
    )
    assert [len(checking.list_files(plan, step)) for step in declared.in_order] == [1, 2]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({}, "needs one of command, script, playbook, template, file or steps"),
        ({"command": "a", "script": "a.sh"}, "has command and script"),
        ({"command": "a", "role": None}, "a role is required"),
        ({"command": "a", "batch": [1, 0]}, "at least one server"),
        ({"command": "a", "batch": 0.25}, "whole number of servers, or a share"),
        ({"command": "a", "max_failures": "101%"}, "up to 100%"),
        ({"command": "echo <% $.server.name %>"}, "use a parameter"),
        ({"command": "a", "parameters": {"a-b": 1}}, "a variable's name"),
        ({"command": "a", "parameters": {"a": "<% $.servers.web %>"}}, "did you mean 'Web'"),
        ({"command": "a", "parameters": {"a": "<% $.steps.leave %>"}}, "leave is not in earlier steps"),
        ({"script": "../overcloud.yaml"}, "Resources/ has no"),
        ({"playbook": "app/sit.yml"}, "did you mean 'app/site.yml'"),
        ({"steps": [{**INNER, "batch": 1}]}, "in a group, so it cannot have batch"),
        ({"steps": [INNER, None, INNER]}, r"steps\[1\].steps\[2\].name: another step is named inner"),
        ({"steps": [{**INNER, "name": f"s{n}"} for n in range(100)]}, "100 steps at most"),
        ({"command": "a", "parameters": {"a": ["<% $.server.key"]}}, r"parameters.a\[0\]: <% has no closing"),
        ({"command": "a", "run_on": "lbb"}, "did you mean 'lb'"),
        ({"command": "a", "if_changed": "a"}, "a is no earlier step of role Web"),
        ({"command": "a", "if_changed": ["leave"]}, "leave is no earlier step"),
        ({"command": "a", "once": True, "when": "always"}, "once cannot go with when: always"),
        ({"command": "a", "once": "<% $.server.key %>"}, "once is for the whole role"),
        ({"steps": [{**INNER, "once": True}]}, "in a group, so it cannot have once"),
        ({"command": "a", "on_failure": [{**INNER, "name": "a"}]}, r"on_failure\[0\].name: another step"),
        ({"file": {"source": "a.sh", "dest": "etc/a"}}, "whole path of a file"),
        ({"file": {"source": "a.sh", "dest": "/a", "mode": "rw"}}, "octal digits"),
        ({"file": {"source": "a.sh", "dst": "/a"}}, "did you mean 'dest'"),
        ({"file": {"source": "bad.j2", "dest": "/a"}}, "Resources/bad.j2:2"),
    ],
)
def test_a_fault_is_named(step, message):
    leave = {"name": "leave", "role": "Web", "when": "leaving", "command": "true"}
    with pytest.raises(PackError, match=message):
        check(leave, {"name": "a", "role": "Web", **step})


def test_numbers_reach_a_command_and_a_file_as_they_were_typed():
    typed = b"""
steps:
  - name: group
    role: Web
    parameters: {version: 1.10, mask: 0644, count: 3, mixed: {1: a, b: c}}
    steps:
      - {name: a, command: 'true'}
      - {name: b, playbook: app/site.yml}
      - {name: c, file: {source: a.sh, dest: /a, mode: 0640}}
      - {name: d, file: {source: a.sh, dest: /a, mode: 640}}
"""
    command, playbook, *files = saved(typed)[1].in_order
    assert command.evaluated == {"version": "1.10", "mask": "0644", "count": 3, "mixed": {"1": "a", "b": "c"}}
    assert (playbook.evaluated["version"], [step.file.mode for step in files]) == (1.1, [0o640, 0o640])
    with pytest.raises(UnsupportedFormat):
        saved(b"version: 2.0")


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("run_once: yes", r"site.yml:5.*with `once`"),
        ("delegate_to: '{{ groups.lb[0] }}'", r"site.yml:5.*with `run_on`"),
    ],
)
def test_a_playbook_for_several_hosts_is_refused_when_it_is_saved_and_a_stored_one_still_opens(task, message):
    playbook = "- hosts: all\n  tasks:\n  - block:\n    - command: !unsafe x\n      {}\n"
    step = {"name": "a", "role": "Web", "playbook": "app/site.yml"}
    plan, _ = check(
        step, files={"Resources/app/site.yml": playbook.format("delegate_to: localhost").encode()}
    )
    stored = plan.changed({"Resources/app/site.yml": playbook.format(task).encode()})
    with pytest.raises(PackError, match=message):
        checking.check_edits(stored, plan)
    checking.check(stored)
    checking.check_edits(stored, stored)
