"""The plain commands deploy, approve and delete only what was meant."""

import json
import uuid

import pytest

from tests.support.commands import write
from tests.system.support.agents import (
    wait_until,
)
from tests.system.support.plans import PlanUnderTest
from tests.system.support.stepping import plan_with_steps

TEMPLATE = """\
heat_template_version: rocky
parameters:
  Word: {type: string, default: first}
  Length: {type: number, default: 8}
  Phrase: {type: string, hidden: true, default: unset}
  Seconds: {type: number, default: 0}
resources:
  key: {type: OS::Heat::RandomString, properties: {length: {get_param: Length}}}
  kept: {type: OS::Heat::RandomString, deletion_policy: Retain}
  slow:
    type: OS::Heat::TestResource
    properties: {value: {get_param: Word}, action_wait_secs: {update: {get_param: Seconds}}}
outputs:
  word: {value: {get_param: Word}}
  login: {value: {list_join: [':', [admin, {get_param: Phrase}]]}}
"""


@pytest.fixture
def plan(cloud):
    return PlanUnderTest(cloud)


@pytest.fixture
def template(tmp_path):
    return write(tmp_path / "files", {"main.yaml": TEMPLATE}) / "main.yaml"


@pytest.mark.smoke
def test_a_refused_folder_is_not_stored_and_outputs_keep_their_secrets(cli, plan, cloud, template):
    marker = uuid.uuid4().hex
    cli("deploy", plan.name, "-t", template, "--set", f"Phrase={marker}")
    assert "key" in cli("deploy", plan.name, "--set", "Length=9", status=1).stderr
    assert len(plan.history()) == 1
    assert cli("output", plan.name, "word", "--raw").stdout == "first\n"
    assert marker not in cli("output", plan.name).output
    assert "--reveal" in cli("output", plan.name, "login", "--raw", status=1).stderr
    assert cli("output", plan.name, "login", "--raw", "--reveal").stdout == f"admin:{marker}\n"
    executions = cloud.mistral.executions.list(limit=30, sort_keys="created_at", sort_dirs="desc")
    assert marker not in json.dumps(
        [cloud.mistral.executions.get(execution.id).to_dict() for execution in executions]
    )


@pytest.mark.slow
def test_a_pulled_folder_moves_on_with_its_deployment(cli, plan, template, tmp_path):
    cli("deploy", plan.name, "-t", template)
    cli("pull", plan.name, folder := tmp_path / "pulled")
    for word in ("second", "third"):
        (folder / "main.yaml").write_text(TEMPLATE.replace("first", word))
        assert f"word: {word}" in cli("deploy", plan.name, folder).stdout
    assert "Nothing to change" in cli("push", plan.name, folder).stdout


@pytest.mark.slow
def test_a_rejected_change_does_not_go_out_with_the_next_deployment(cli, plan, template):
    cli("deploy", plan.name, "-t", template)
    cli("deploy", plan.name, "--set", "Word=unwelcome", "--approval")
    assert "--yes" in cli("approve", plan.name, status=1).stderr
    cli("reject", plan.name, "-m", "Wrong word")
    for more in ([], ["--set", "Seconds=1"]):
        assert "Wrong word" in cli("deploy", plan.name, *more, status=1).stderr
    assert len(plan.history()) == 2


@pytest.mark.slow
def test_a_policy_holds_up_deploying_and_undeploying(cli, plan, template):
    write(
        template.parent, {"plan-environment.yaml": "template: main.yaml\npolicy: {approval: another_user}\n"}
    )
    cli("deploy", plan.name, template.parent, status=3)
    assert "+ key" in cli("approve", plan.name, "--yes", user="colleague").stdout
    assert "policy" in cli("delete", plan.name, "--keep-stack", "--yes", status=1).stderr
    cli("undeploy", plan.name, "--yes", "--no-wait", status=3)
    assert "[Forbidden]" in cli("approve", plan.name, "--yes", status=1).stderr
    assert plan.status()["state"] == "DEPLOY_SUCCESS"
    approved = cli("approve", plan.name, "--yes", user="colleague").stdout
    assert all(text in approved for text in ("An undeployment", "- key", "is undeployed"))


@pytest.mark.slow
def test_a_stack_that_was_handed_back_is_no_later_plans(cli, plan, cloud, template):
    cli("deploy", plan.name, "-t", template)
    stack = cloud.heat.stacks.get(plan.name)
    assert "Heat's alone" in cli("delete", plan.name, "--keep-stack", "--yes").stdout
    assert "adopt" in cli("deploy", plan.name, "-t", template, status=1).stderr
    assert "stays" in cli("undeploy", plan.name, "--yes", status=1).stderr
    cli("delete", plan.name, "--yes")
    cli("adopt", plan.name)
    assert cloud.heat.stacks.get(plan.name).updated_time == stack.updated_time
    listed = cli("undeploy", plan.name, status=1).output
    assert listed.index("- key") < listed.index("kept (OS::Heat::RandomString")
    cli("undeploy", plan.name, "--yes")


@pytest.mark.slow
def test_a_cancel_stops_heat_at_a_full_quota(cli, plan, cloud, template):
    cli("deploy", plan.name, "-t", template)
    cli("deploy", plan.name, "--set", "Word=second", "--set", "Seconds=15", "--no-wait")
    cloud.swift.post_container(f"{plan.name}.revisions", {"X-Container-Meta-Quota-Bytes": "1"})
    wait_until(lambda: "slow" in plan.fail("tripleo.deployment.v1.deploy_plan")["message"])
    cancelled = cli("cancel", plan.name, "--rollback")
    assert "ROLLBACK_COMPLETE" in cancelled.stdout
    assert "ROLLBACK_COMPLETE" in cli("show", plan.name).stdout
    assert cli("output", plan.name, "word", "--raw").stdout == "first\n"
    cloud.swift.post_container(f"{plan.name}.revisions", {"X-Container-Meta-Quota-Bytes": ""})


@pytest.mark.slow
def test_on_a_terminal_the_bare_flag_asks_about_the_losses(cli, plan, cloud, template, monkeypatch):
    cli("deploy", plan.name, "-t", template)
    key = cloud.heat.resources.get(plan.name, "key").physical_resource_id
    monkeypatch.setattr("overcloud_pack.cli.commands.deploy.is_attended", lambda: True)
    for agrees in (False, True):
        monkeypatch.setattr("click.confirm", lambda *_, agrees=agrees, **__: agrees)
        asked = cli("deploy", plan.name, "--replace", "key", "--allow-destroy", status=0 if agrees else 1)
        assert "! key: would be replaced" in asked.stderr
        assert (cloud.heat.resources.get(plan.name, "key").physical_resource_id != key) == agrees


@pytest.mark.slow
def test_a_policy_holds_up_a_command_and_the_history_has_it(cli, cloud, new_server):
    plan = plan_with_steps(cloud, [{"name": "idle", "role": "App", "command": "true"}])
    plan.set(AppCount=1)
    new_server(f"{plan.name}.App-0").boot()
    assert "idle" in plan.deploy()["results"]
    plan.write(
        "plan-environment.yaml", plan.read("plan-environment.yaml") + b"policy: {approval: another_user}\n"
    )
    assert (
        "echo $((6 * 7))" in cli("exec", plan.name, "--role", "App", "--", "echo $((6 * 7))", status=3).stdout
    )
    assert "  42" in cli("approve", plan.name, "--yes", user="colleague").stdout
    assert "Ran on role App: echo" in cli("history", plan.name).stdout
