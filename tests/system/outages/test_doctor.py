"""doctor passes the sandbox, and names each thing that is broken in it, with its cure."""

import subprocess
from pathlib import Path

import pytest
from cryptography.fernet import Fernet

from overcloud_pack.client.install import list_shipped_workbooks
from overcloud_pack.sandbox import Shape
from overcloud_pack.sandbox.rows import script
from overcloud_pack.sandbox.state import State
from tests.system.support.doctoring import examine, release
from tests.system.support.faults import configured, stopped

ETC = Path(__file__).parents[3] / "etc"
RIVAL = "[mistral.actions]\ntripleo.plan.list = mistral.actions.std_actions:NoOpAction\n"


def test_the_sample_config_is_current(tmp_path):
    made = tmp_path / "sample"
    options = ["--config-file", ETC / "oslo-config-generator.conf", "--output-file", made]
    subprocess.run([script("oslo-config-generator"), *options], check=True, capture_output=True)
    stale = "Run: oslo-config-generator --config-file etc/oslo-config-generator.conf"
    assert (ETC / "overcloud-pack.conf.sample").read_text() == made.read_text(), stale


def test_the_sandbox_is_healthy_and_is_left_as_it_was(sandbox, cloud):
    def made():
        trusts = f"{cloud.client.endpoint('identity')}/OS-TRUST/trusts"
        own = cloud.session.get(trusts, params={"trustor_user_id": cloud.session.get_user_id()})
        workflows = cloud.mistral.workflows.list(fields=["name"])
        names = {trust.get("description") for trust in own.json()["trusts"]} | {
            workflow.name for workflow in workflows
        }
        names |= {entry["name"] for entry in cloud.swift.get_account()[1]}
        return {name for name in names if name == "overcloud-pack" or "doctor" in str(name)}

    before = made()
    assert examine(sandbox, "demo") == (0, {})
    assert made() <= before


def test_wrong_settings_and_another_release_on_a_node(sandbox, tmp_path):
    settings = {
        "overcloud_pack.sealing_keys": Fernet.generate_key().decode(),
        "overcloud_pack.region_name": "Atlantis",
        "overcloud_pack.lock_url": sandbox.url("postgres").replace("http://", "postgresql://no:hunter2@"),
        "keystone_authtoken.password": "hunter2",
        "action_heartbeat.max_missed_heartbeats": "0",
    }
    try:
        with release(tmp_path, "0.0.1", lambda name: name != "tripleo.plan.copy", RIVAL):
            sandbox.restart("mistral-executor", settings=settings)
        status, found = examine(sandbox)
    finally:
        sandbox.restart("mistral-executor")
    expected = {
        "actions": ["runs 0.0.1", "lacks tripleo.plan.copy", "its own tripleo.plan.list", "pip install"],
        "sealing key": ["cannot open what an engine seals", "sealing_keys"],
        "endpoints": ["no object-store endpoint", "no orchestration endpoint", "region_name"],
        "trusts": ["[keystone_authtoken]"],
        "lock service": ["lock_url"],
        "heartbeats": ["heartbeats off", "max_missed_heartbeats = 5"],
    }
    assert (status, found.keys()) == (1, expected.keys())
    assert [text for name, texts in expected.items() for text in texts if text not in found[name]] == []
    assert "hunter2" not in str(found)


@pytest.mark.slow
def test_a_wrong_login_for_the_agents_broker(sandbox):
    with configured(sandbox, ["mistral-executor"], {"murano_agent.password": "hunter2"}):
        status, found = examine(sandbox)
    assert (status, found.keys()) == (1, {"agents' broker"})
    assert "refused login" in found["agents' broker"] and "hunter2" not in str(found)


@pytest.mark.slow
def test_a_broker_that_servers_reach_without_tls(sandbox):
    remote = {"murano_agent.guest_host": "broker.example.org"}
    for allowed, expected, told in (({}, 1, "needs TLS"), ({"murano_agent.ssl": "false"}, 0, "clear text")):
        with configured(sandbox, ["mistral-executor"], remote | allowed):
            status, found = examine(sandbox)
        assert (status, found.keys()) == (expected, {"agents' broker"}) and told in found["agents' broker"]


@pytest.mark.slow
def test_a_mistral_that_was_not_set_up_for_the_pack(sandbox):
    settings = {
        "overcloud_pack.sealing_keys": "not-a-key",
        "action_heartbeat.first_heartbeat_timeout": "3600",
        "DEFAULT.scheduler_type": "legacy",
        "engine.execution_field_size_limit_kb": "100",
    }
    with (
        configured(sandbox, ["mistral-engine"], settings),
        stopped(sandbox, "mistral-periodic"),
    ):
        status, found = examine(sandbox)
    assert (status, found.keys()) == (1, {"sealing key", "heartbeats", "result size", "cron"})
    assert "Fernet.generate_key" in found["sealing key"]
    assert "3624 s" in found["heartbeats"] and "scheduler_type = default" in found["heartbeats"]
    assert "execution_field_size_limit_kb" in found["result size"]
    assert "--server periodic" in found["cron"]


@pytest.mark.slow
def test_a_bare_swift_a_strict_heat_and_a_private_workbook(sandbox, admin_cloud, monkeypatch):
    render = State.render
    workbook = min(list_shipped_workbooks(), key=lambda item: len(item.text))
    try:
        admin_cloud.mistral.workbooks.update(workbook.text, scope="private")
        monkeypatch.setattr(State, "render", lambda *a, **k: render(*a, **k).replace(" bulk tempurl ", " "))
        sandbox.restart("swift-proxy", "heat-api", settings={"DEFAULT.max_json_body_size": "1048576"})
        status, found = examine(sandbox)
    finally:
        monkeypatch.undo()
        sandbox.restart("swift-proxy", "heat-api")
        sandbox.up()
    assert (status, found.keys()) == (1, {"workbooks", "object store", "heat request size"})
    assert workbook.name in found["workbooks"] and "overcloud-pack install" in found["workbooks"]
    assert "Add bulk" in found["object store"] and "Add tempurl" in found["object store"]
    assert "max_json_body_size" in found["heat request size"]
    assert examine(sandbox) == (0, {}), "A cure must show without a restart of Mistral."


@pytest.mark.slow
def test_zaqar_in_the_catalog_and_no_publisher(sandbox):
    former = sandbox.shape
    try:
        sandbox.up(Shape(extras={"zaqar"}))
        with configured(sandbox, ["mistral-engine"], {"notifier.notify": "[]"}):
            status, found = examine(sandbox)
    finally:
        sandbox.up(former)
    assert (status, found.keys()) == (0, {"messages"})
    assert "[notifier]" in found["messages"]
