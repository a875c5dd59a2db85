"""Agents' broker users, their boot files, and the walls between agents and between projects."""

# ruff: noqa: F401, F811

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import amqp
import pytest
import yaml

from overcloud_pack.sandbox.rows import script
from overcloud_pack.sandbox.state import find_cache_folder
from tests.system.support.agents import (
    broker,
    channel_as,
    download,
    gate,
    new_server,
    python_plan,
    server,
    workflow,
)

pytestmark = pytest.mark.slow

PROVISION, DEPROVISION, LIST = workflow("provision"), workflow("deprovision"), workflow("list_agents")
CALL_RAW, SEND_RAW, COLLECT = workflow("call_raw"), workflow("send_raw"), workflow("collect")

# A later cloud-init may look for its data source, and so for a metadata address.
OFFLINE_CLOUD_INIT = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(99))
from cloudinit.cmd.main import main
sys.argv[0] = "cloud-init"
sys.exit(main(sys.argv))
"""


@pytest.fixture(scope="module")
def cloud_init():
    """Debian's cloud-init, only unpacked: installing it would enable its services on this machine."""
    folder = find_cache_folder() / "cloud-init"
    modules = folder / "usr/lib/python3/dist-packages"
    if not modules.exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "cloud-init"], cwd=folder, check=True)
        subprocess.run(["dpkg", "--extract", max(folder.glob("*.deb")), folder], check=True)
    command = [sys.executable, "-c", OFFLINE_CLOUD_INIT]
    environment = os.environ | {"PYTHONPATH": str(modules)}
    return lambda *words: subprocess.run([*command, *words], env=environment, capture_output=True, text=True)


@pytest.mark.smoke
def test_provision_can_be_repeated_and_shows_no_secret(cloud, server):
    output = cloud.run(PROVISION, agent=server.name)
    assert download(cloud, output["agent_conf"]).decode() == server.config
    assert server.broker["password"] not in json.dumps(output)
    assert cloud.run(workflow("is_ready"), agent=server.name)["ready"] is True


def test_the_user_data_is_valid_cloud_config(cloud, server, broker, cloud_init, tmp_path):
    user_data = download(cloud, cloud.run(PROVISION, agent=server.name)["user_data"]).decode()
    files = {file["path"]: file for file in yaml.safe_load(user_data)["write_files"]}
    assert files["/etc/murano/agent.conf"]["content"] == server.config
    assert files["/etc/murano/agent.conf"]["permissions"] == "0600"
    assert broker.login["password"] not in user_data
    for text, status in ((user_data, 0), (user_data.replace("permissions:", "mode:"), 1)):
        (tmp_path / "user-data").write_text(text)
        checked = cloud_init("schema", "--config-file", tmp_path / "user-data")
        assert checked.returncode == status, checked.stdout + checked.stderr


def test_windows_gets_its_config_and_boot_script(cloud, new_server):
    server = new_server()
    output = cloud.run(PROVISION, agent=server.name, os="Windows")
    config = ElementTree.fromstring(download(cloud, output["agent_conf"]))
    assert config.find("appSettings/add[@key='rabbitmq.inputQueue']").get("value") == server.plans
    assert download(cloud, output["user_data"]).startswith(b"#ps1\n")


def test_deprovision_removes_everything_and_ends_waiting_calls(cloud, new_server, broker):
    server = new_server()
    waiting = cloud.start(
        COLLECT, call_id=cloud.run(SEND_RAW, agent=server.name, plan=python_plan("1"))["call_id"]
    )
    assert "is removed" in cloud.run(DEPROVISION, agent=server.name)["message"]
    assert cloud.wait(waiting).output["error"]["code"] == "NotFound"
    assert [broker.names(kind, server.name) for kind in ("queues", "exchanges", "users")] == [[], [], []]
    assert cloud.swift.get_container("murano.agents", prefix=f"agents/{server.name}/")[1] == []
    assert "was no agent" in cloud.run(DEPROVISION, agent=server.name)["message"]
    assert server.provision() != server.config


def test_agents_are_listed_with_whether_they_are_connected(cloud, other_cloud, server, new_server):
    idle = new_server()
    connected = {agent["name"]: agent["connected"] for agent in cloud.run(LIST)["agents"]}
    assert (connected[server.name], connected[idle.name]) == (True, False)
    assert server.name not in json.dumps(other_cloud.run(LIST))


def test_a_wrong_name_is_refused_at_once(cloud, server):
    error = cloud.fail(workflow("is_ready"), agent=server.name.lower())
    assert error["code"] == "NotFound" and f"did you mean '{server.name}'" in error["message"]
    assert cloud.fail(PROVISION, agent="web 0\n[rabbitmq]")["code"] == "InvalidInput"


def test_an_agents_user_has_rights_to_its_own_queue_and_results_only(server, new_server):
    other = new_server()
    reply = amqp.Message("{}")
    for attempt in (
        lambda channel: channel.basic_get(other.plans),
        lambda channel: channel.basic_get(server.results),
        lambda channel: channel.basic_publish_confirm(reply, exchange=other.results),
        lambda channel: channel.basic_publish_confirm(reply, routing_key=other.plans),
        lambda channel: channel.queue_declare("mine"),
    ):
        with channel_as(server.broker) as channel, pytest.raises(amqp.AccessRefused):
            attempt(channel)


def test_a_reply_counts_only_from_the_agent_that_was_called(cloud, server, new_server, broker):
    other = new_server()
    call_id = cloud.run(SEND_RAW, agent=other.name, plan=python_plan("return"))["call_id"]
    broker.put(server.results, json.dumps({"FormatVersion": "2.0.0", "SourceID": call_id, "Body": "wrong"}))
    broker.put(server.results, b"\xff not JSON")
    cloud.run(workflow("wait_ready"), agent=server.name)
    assert broker.state(server.results).message_count == 0
    broker.put(other.results, json.dumps({"FormatVersion": "2.0.0", "SourceID": call_id, "Body": "right"}))
    assert cloud.run(COLLECT, call_id=call_id)["result"] == "right"


@pytest.mark.smoke
def test_another_project_cannot_call_collect_or_replace(cloud, other_cloud, server, new_server, gate):
    call_id = cloud.run(SEND_RAW, agent=server.name, plan=gate.open().plan)["call_id"]
    assert other_cloud.fail(CALL_RAW, agent=server.name, plan=gate.plan)["code"] == "NotFound"
    assert other_cloud.action_error("murano.agent.collect", call_id=call_id)["code"] == "NotFound"

    namesake = new_server(server.name, user="other")
    assert namesake.plans != server.plans and namesake.broker["login"] != server.broker["login"]
    other_cloud.run(DEPROVISION, agent=server.name)

    # A record names no queue, so a copy of it leads to the project's own agent.
    record = f"calls/{call_id}.json"
    other_cloud.swift.put_object("murano.agents", record, cloud.swift.get_object("murano.agents", record)[1])
    assert other_cloud.fail(COLLECT, call_id=call_id)["code"] == "NotFound"
    assert cloud.run(COLLECT, call_id=call_id)["result"] == "through"
    assert gate.runs == 1


def test_sandbox_agent_returns_when_the_agent_listens(sandbox, new_server, broker):
    server = new_server()
    command = [script("overcloud-pack"), "sandbox", "agent", server.name]
    assert "is listening" in subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert broker.state(server.plans).consumer_count == 1
    subprocess.run([*command, "--stop"], check=True)
    assert server.pid is None
