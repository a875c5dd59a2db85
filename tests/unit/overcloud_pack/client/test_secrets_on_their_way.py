"""What the command and the client send to Mistral, and what they leave in Swift."""

import io
import json
import logging
import tarfile

import pytest
from oslo_config import cfg

from overcloud_pack.client import Plans, Refused
from overcloud_pack.config import GROUP
from tests.support.commands import command_line

MARKER = "Zq7marker4Kx9value"
PASSING = ("overcloud-pack.uploads", "overcloud-pack.results", "plan-exports")


@pytest.fixture
def cli(memory, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    memory.create("lab")
    return command_line(memory, monkeypatch)


@pytest.fixture
def plan(cli):
    return Plans(cli.client)["lab"]


def left_behind(memory):
    return [name for container in PASSING for name in memory.objects(container) if "used/" not in name]


def test_no_value_enters_mistral_or_stays_in_swift(cli, plan, memory):
    for flags in (["--dry-run"], []):
        done = cli("set", "lab", f"DbPassword={MARKER}", "--no-validate", *flags)
        assert "execution" not in done.output
    settings = {"parameter_defaults": {"ApiToken": MARKER}}
    plan.editing(dry_run=True).update(None, plan_environment=settings, validate_stack=False)
    with pytest.raises(Refused, match="https"):
        plan.update(f"ftp://me:{MARKER}@localhost/plan.tar.gz")
    with pytest.raises(Refused):
        plan.set_secrets({"not a name": MARKER})
    plan.set_secrets({"Licence": MARKER}, validate=False)
    assert "Licence" in cli("secret", "list", "lab").stdout.split()
    assert cli("secret", "get", "lab", "Licence").stdout == f"{MARKER}\n"
    assert "did you mean 'Licence'" in cli("secret", "get", "lab", "License", status=1).stderr
    assert plan.secrets()["Licence"] == MARKER
    cli("pull", "lab", "folder", "--passwords")
    cli("export", "lab")
    stored = json.dumps(cli.client.stored)
    assert MARKER not in stored
    assert memory.swift.public_url not in stored
    assert left_behind(memory) == []


@pytest.mark.parametrize(
    ("action", "inputs", "field"),
    [
        ("parameters.update", {"parameters": f"{{DbPass: {MARKER}, A: 1}}", "validate": False}, "DbPass"),
        ("plan.update", {"parameters": {"DbPass": MARKER}, "validate_stack": False}, "DbPass"),
        (
            "plan.update",
            {"plan_environment": {"parameter_defaults": {"DbPass": MARKER}}, "validate_stack": False},
            "plan_environment",
        ),
    ],
)
def test_a_secret_in_a_plain_input_is_named(plan, memory, action, inputs, field):
    warnings = memory.run(f"tripleo.{action}", container="lab", **inputs)["warnings"]
    assert [warning["field"] for warning in warnings if "execution" in warning["message"]] == [field]


def test_an_input_whose_upload_is_gone_changes_nothing(plan, memory):
    gone = f"swift://overcloud-pack.uploads/inputs/{'0' * 32}.json"
    assert memory.fail("tripleo.parameters.update", container="lab", parameters=gone)["code"] == "NotFound"
    assert plan.history()["revision"] == 1


@pytest.mark.parametrize(
    ("inputs", "operator", "linked"),
    [
        ({}, False, False),
        ({}, True, True),
        ({"link": True}, False, True),
        ({"link": False}, True, False),
        ({"include_passwords": False}, False, True),
    ],
)
def test_passwords_get_a_link_only_when_someone_asked(plan, memory, inputs, operator, linked):
    cfg.CONF.set_override("export_links", operator, GROUP)
    try:
        output = memory.run("tripleo.plan.export", plan="lab", **inputs)
    finally:
        cfg.CONF.clear_override("export_links", GROUP)
    assert (memory.swift.public_url in json.dumps(output)) == linked
    assert linked or "link: true" in output["message"]
    with tarfile.open(fileobj=io.BytesIO(memory.download(output["tempurl"]))) as tar:
        settings = tar.extractfile("./plan-environment.yaml").read()
    assert (b"AdminPassword" in settings) == inputs.get("include_passwords", True)
    assert len(left_behind(memory)) == 1


def test_the_options_of_an_edit_add_up(plan):
    plan.editing(dry_run=True).editing(reason="x").set({"ComputeCount": 3}, validate=False)
    assert plan.history()["revision"] == 1
    plan.backup()
    plan.editing(reason="why").editing(expected_revision=1).set({"ComputeCount": 3}, validate=False)
    assert plan.history()["revisions"][0]["reason"] == "why"
    with pytest.raises(Refused) as refusal:
        plan.editing(expected_revision=1).restore(replace=True)
    assert refusal.value.code == "StaleRevision"
    assert plan.editing(dry_run=True).restore(replace=True)["changed"]
    assert plan.history()["revision"] == 2


@pytest.mark.parametrize(
    ("logger", "message", "kept"),
    [
        (
            "workflow_trace",
            "Starting workflow [name=tripleo.x, input={a: %s}] (execution_id=7,x=8)",
            "=7",
        ),
        ("workflow_trace", "Action 'murano.agent.x' (7) [RUNNING -> SUCCESS, Result [data=%s]]", "SUCCESS"),
        ("workflow_trace", "Workflow 'murano.agent.v1.call' [RUNNING -> ERROR, msg=a\n%s]", "ERROR"),
        ("workflow_trace", "Task 'call' (7) [RUNNING -> ERROR, msg={'retryable': False, 'a': '%s'}]", "call"),
        ("mistral.rpc.clients", "Send RPC request 'on_action_complete'[action_ex_id=7, result=%s]", "=7"),
    ],
)
def test_mistrals_log_has_no_values_of_ours(plan, caplog, logger, message, kept):
    caplog.set_level(logging.INFO)
    logging.getLogger(logger).info(message, MARKER)
    logging.getLogger("workflow_trace").info("Starting workflow [name=theirs, input=%s]", "visible")
    assert MARKER not in caplog.text
    assert kept in caplog.messages[-2]
    assert "visible" in caplog.text
