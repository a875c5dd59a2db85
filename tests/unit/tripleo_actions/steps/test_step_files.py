"""Commands, scripts, playbooks and groups in configuration-steps.yaml."""

import pytest

from overcloud_pack.errors import PackError
from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.configure import checking, steps

FILES = {"Resources/scripts/a.sh": b"true", "Resources/app/site.yml": b"[]", "Resources/app/files/x": b"x"}
INNER = {"name": "inner", "command": "true"}


def check(*listed):
    plan = plan_of({**FILES, "overcloud.yaml": {}, steps.STEPS_FILE: {"steps": list(listed)}})
    checking.check(plan, ["Web"])
    return plan, steps.load(plan)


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
    assert [len(checking.files_of(plan, step)) for step in declared.in_order] == [1, 2]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({}, "needs one of command, script, playbook, template or steps"),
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
    ],
)
def test_a_fault_is_named(step, message):
    leave = {"name": "leave", "role": "Web", "when": "leaving", "command": "true"}
    with pytest.raises(PackError, match=message):
        check(leave, {"name": "a", "role": "Web", **step})
