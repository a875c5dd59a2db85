"""Calls through outages, and under other settings. These restart services, so they are slow."""

# ruff: noqa: F401, F811

import configparser
import contextlib
import json
import os
import select
import signal
import socket
import socketserver
import ssl
import threading

import pytest
import trustme
import yaml
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from overcloud_pack.sandbox import SandboxError
from overcloud_pack.sandbox.agent import Agent
from tests.system.support.agents import (
    Gate,
    broker,
    download,
    gate,
    new_server,
    python_plan,
    wait_until,
    workflow,
)
from tests.system.support.cloud import Cloud

pytestmark = pytest.mark.slow

CALL_RAW, SEND_RAW, COLLECT = workflow("call_raw"), workflow("send_raw"), workflow("collect")
MURANO_QUEUES = ("eenv1-hvm1", "-execution-results-stack1")


class Relay(socketserver.ThreadingTCPServer):
    """A link to the sandbox's broker that can be cut, and can add TLS."""

    daemon_threads = True

    def __init__(self, broker, tls=None):
        super().__init__(("127.0.0.1", 0), None)
        self.port = self.server_address[1]
        self._target = (broker.login["host"], int(broker.login["port"]))
        self._tls = tls
        self._era = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def cut(self):
        """As a firewall would: the open connections go silent, and nobody is told."""
        self._era += 1

    def finish_request(self, client, _address):
        era = self._era
        with contextlib.suppress(OSError), socket.create_connection(self._target) as upstream:
            client = self._tls.wrap_socket(client, server_side=True) if self._tls else client
            other = {client: upstream, upstream: client}
            while True:
                for end in select.select(list(other), [], [])[0]:
                    if not (data := end.recv(2**16)):
                        return
                    if era == self._era:
                        other[end].sendall(data)


@pytest.fixture
def relay(broker):
    made = []
    yield lambda tls=None: made.append(Relay(broker, tls)) or made[-1]
    for item in made:
        item.shutdown()
        item.server_close()


@pytest.fixture
def configure(sandbox, new_server):
    """Restarts the executor with other [murano_agent] options, until the test ends."""
    yield lambda **options: sandbox.restart(
        "mistral-executor", settings={f"murano_agent.{name}": str(value) for name, value in options.items()}
    )
    sandbox.restart("mistral-executor")


def waiting_call(cloud, server, broker, gate, **inputs):
    execution = cloud.start(CALL_RAW, agent=server.name, plan=gate.plan, **inputs)
    wait_until(lambda: gate.runs and len(cloud.mistral.tasks.list(execution.id)) == 2)
    wait_until(lambda: broker.has_listener(server))
    return execution


def test_calls_survive_a_broker_restart(sandbox, cloud, new_server, broker, gate, tmp_path):
    running, unbooted, queued = new_server().boot(), new_server(), Gate(tmp_path).open()
    execution = waiting_call(cloud, running, broker, gate)
    call_id = cloud.run(SEND_RAW, agent=unbooted.name, plan=queued.plan)["call_id"]
    sandbox.stop("rabbitmq")
    gate.open()
    sandbox.restart("rabbitmq")
    unbooted.boot()
    assert cloud.wait(execution).output["result"] == "through"
    assert cloud.run(COLLECT, call_id=call_id)["result"] == "through"
    assert (gate.runs, queued.runs) == (1, 1)


def test_another_executor_finishes_the_calls_of_a_dead_one(sandbox, cloud, new_server, broker, gate):
    server, unbooted = new_server().boot(), new_server()
    doomed = cloud.start(CALL_RAW, agent=unbooted.name, plan=python_plan("return"), agent_timeout=15)
    execution = waiting_call(cloud, server, broker, gate)
    os.kill(sandbox.pid("mistral-executor"), signal.SIGKILL)
    gate.open()
    sandbox.restart("mistral-executor")
    assert cloud.wait(execution).output["result"] == "through"
    assert gate.runs == 1
    assert "within 15 s" in cloud.wait(doomed).output["error"]["message"]


def test_a_call_survives_links_that_go_silent(cloud, new_server, broker, gate, relay, configure):
    link = relay()
    configure(port=link.port)
    server = new_server().boot()
    assert server.broker["port"] == str(link.port)
    execution = waiting_call(cloud, server, broker, gate)
    link.cut()
    gate.open()
    assert cloud.wait(execution).output["result"] == "through"
    assert gate.runs == 1


def test_a_plan_longer_than_the_agents_heartbeat_and_the_callers_token(sandbox, new_server, tmp_path):
    server, long, behind = new_server().boot(), Gate(tmp_path), Gate(tmp_path).open()
    # A blocking call, unlike time.sleep, keeps the agent from sending heartbeats.
    long.plan["Body"] = "import os\nos.system('sleep 125')\n" + long.open().plan["Body"]
    with sandbox.token_lifetime(40):
        cloud = Cloud(sandbox.client("demo"))
        executions = [cloud.start(CALL_RAW, agent=server.name, plan=item.plan) for item in (long, behind)]
    assert [cloud.wait(execution, 300).output["result"] for execution in executions] == ["through"] * 2
    cloud.run(workflow("wait_ready"), agent=server.name)
    assert (long.runs, behind.runs) == (1, 1)


def test_a_plan_that_kills_its_agent_is_not_rerun_for_ever(cloud, new_server):
    server = new_server()
    plan = python_plan("import os\nos._exit(1)")
    execution = cloud.start(CALL_RAW, agent=server.name, plan=plan, on_restart="rerun")
    for _ in range(3):
        with contextlib.suppress(SandboxError):
            server.boot()
        wait_until(lambda: not server.pid)
    server.boot()
    assert cloud.wait(execution).output["error"]["code"] == "AgentRestarted"


def test_tls_is_used_and_verified(cloud, new_server, relay, configure, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(ca_certs := tmp_path / "ca.pem")
    configure(ssl=True, port=relay(context).port, ca_certs=ca_certs)
    server = new_server()
    server.start(server.config, ca_certs)
    assert cloud.run(CALL_RAW, agent=server.name, plan=python_plan("return 1"))["result"] == 1
    user_data = download(cloud, cloud.run(workflow("provision"), agent=server.name)["user_data"])
    assert ca_certs.read_text() in [file["content"] for file in yaml.safe_load(user_data)["write_files"]]

    trustme.CA().cert_pem.write_to_path(ca_certs)
    error = cloud.fail(CALL_RAW, agent=server.name, plan=python_plan("return 1"))
    assert error["code"] == "Misconfigured" and "TLS" in error["message"]


def test_plans_are_signed_for_their_queue_when_a_key_is_set(cloud, new_server, broker, configure, tmp_path):
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (tmp_path / "key").write_bytes(key.private_bytes(*pem))
    configure(signing_key=tmp_path / "key", agent_timeout=77)
    server = new_server()
    cloud.run(SEND_RAW, agent=server.name, plan=python_plan("return"))
    message = broker.take(server.plans)
    assert 17_000 < int(message.expiration) <= 77_000

    config = configparser.ConfigParser(interpolation=None)
    config.read_string(server.config)
    public = serialization.load_pem_public_key(config["DEFAULT"]["engine_key"].encode())
    signed = (server.plans + message.body).encode()
    public.verify(message.headers["signature"], signed, padding.PKCS1v15(), hashes.SHA256())

    # This is why signing is off by default.
    with pytest.raises(SandboxError, match="TypeError"):
        server.boot()


def test_an_agent_that_murano_set_up_shares_its_result_queue(sandbox, cloud, other_cloud, broker, configure):
    plans, results = MURANO_QUEUES
    configure(existing_agents=f"{cloud.project_id}:legacy:{plans}:{results}")
    with broker.channel() as channel:
        for queue in MURANO_QUEUES:
            channel.queue_declare(queue, durable=True, auto_delete=False, arguments={"x-expires": 86_400_000})
    login = "".join(
        f"{key} = {broker.login[key]}\n" for key in ("host", "port", "virtual_host", "login", "password")
    )
    legacy = Agent(sandbox, "legacy")
    try:
        legacy.start(f"[rabbitmq]\n{login}input_queue = {plans}\nresult_routing_key = {results}\n")
        broker.put(results, json.dumps({"FormatVersion": "2.0.0", "SourceID": "a" * 32}))
        assert cloud.run(CALL_RAW, agent="legacy", plan=python_plan("return 1"))["result"] == 1
        assert json.loads(broker.take(results).body)["SourceID"] == "a" * 32
        assert other_cloud.fail(CALL_RAW, agent="legacy", plan=python_plan("return"))["code"] == "NotFound"
        assert cloud.fail(workflow("deprovision"), agent="legacy")["code"] == "Forbidden"
    finally:
        legacy.stop()
        for queue in MURANO_QUEUES:
            broker.delete_queue(queue)


def test_without_its_own_settings_no_broker_is_used(cloud, configure):
    configure(login="")
    error = cloud.fail(workflow("provision"), agent="web-0")
    assert error["code"] == "Misconfigured" and "login in [murano_agent]" in error["message"]
