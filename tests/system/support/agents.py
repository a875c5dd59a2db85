"""Real agents for tests. A test module imports the fixtures that it uses."""

import configparser
import contextlib
import os
import shutil
import signal
import time
import uuid
from urllib.parse import quote, unquote

import amqp
import pytest

from overcloud_pack.sandbox.agent import Agent
from overcloud_pack.sandbox.rows import direct_http

WORKBOOK = "murano.agent.v1"


def workflow(name):
    return f"{WORKBOOK}.{name}"


def python_plan(body, **parameters):
    """A template, and a raw plan as well, that runs only Python."""
    return {"FormatVersion": "2.0.0", "Parameters": parameters, "Body": body, "Scripts": {}}


def shell_package(script, body="return run().stdout", files=(), **resources):
    """The inputs `template` and `resources` for one shell script."""
    run = {"Type": "Application", "EntryPoint": "run.sh", "Files": list(files)}
    return {
        "template": {"FormatVersion": "2.1.0", "Body": body, "Scripts": {"run": run}},
        "resources": {"scripts/run.sh": script}
        | {f"scripts/{name}": text for name, text in resources.items()},
    }


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.1)
    return outcome


def download(cloud, reference):
    container, _, name = reference.removeprefix("swift://").partition("/")
    return cloud.swift.get_object(container, name)[1]


class Gate:
    """A plan that counts its runs in a file, and ends when the test lets it."""

    def __init__(self, folder):
        self._runs = folder / f"runs-{uuid.uuid4().hex}"
        self._opened = self._runs.with_suffix(".open")
        body = (
            "import os, time\n"
            "with open(args.runs, 'a') as runs: runs.write('x')\n"
            "while not os.path.exists(args.opened): time.sleep(0.05)\n"
            "return 'through'"
        )
        self.plan = python_plan(body, runs=str(self._runs), opened=str(self._opened))

    @property
    def runs(self):
        return len(self._runs.read_text()) if self._runs.exists() else 0

    def open(self):
        self._opened.touch()
        return self


class Server(Agent):
    """A provisioned agent, and what tests do to one."""

    def __init__(self, sandbox, name=None, user="demo"):
        super().__init__(sandbox, name or f"test-{uuid.uuid4().hex[:8]}-Web-0", user)
        self.config = self.provision()
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(self.config)
        self.broker = {key: unquote(value) for key, value in parser["rabbitmq"].items()}
        self.plans, self.results = self.broker["input_queue"], self.broker["result_routing_key"]

    def boot(self):
        self.start(self.config)
        return self

    def kill(self):
        """As a power cut would."""
        if pid := self.pid:
            os.killpg(pid, signal.SIGKILL)
            wait_until(lambda: not self.pid)

    def remove(self):
        self.kill()
        self._sandbox.client(self._user).run(workflow("deprovision"), {"agent": self.name})
        shutil.rmtree(self.folder, ignore_errors=True)
        self.log.unlink(missing_ok=True)


@contextlib.contextmanager
def channel_as(login):
    """A channel on the sandbox's broker. `login` is a section of an agent's or of Mistral's config."""
    address = f"{login['host']}:{login['port']}"
    with amqp.Connection(
        address, login["login"], login["password"], virtual_host=login["virtual_host"]
    ) as link:
        yield link.channel()


class Broker:
    """The agents' virtual host, as its administrator sees it."""

    def __init__(self, sandbox):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read(sandbox.mistral_config)
        self.login = parser["murano_agent"]

    def channel(self):
        return channel_as(self.login)

    def api(self, method, *path):
        url = "/".join([self.login["management_url"], "api", *(quote(part, safe="") for part in path)])
        with direct_http() as http:
            return http.request(method, url, auth=(self.login["login"], self.login["password"]), timeout=30)

    def names(self, kind, containing):
        """The queues, exchanges or users with this in their names."""
        return sorted(entry["name"] for entry in self.api("GET", kind).json() if containing in entry["name"])

    def state(self, queue):
        with self.channel() as channel:
            return channel.queue_declare(queue, passive=True)

    def has_listener(self, server):
        """Whether an executor holds a call of this agent."""
        bound = self.api("GET", "exchanges", self.login["virtual_host"], server.results, "bindings", "source")
        return any(binding["destination"].startswith("listener.") for binding in bound.json())

    def delete_queue(self, queue):
        with self.channel() as channel:
            channel.queue_delete(queue)

    def take(self, queue):
        """The next message, once there is one."""
        with self.channel() as channel:
            return wait_until(lambda: channel.basic_get(queue, no_ack=True))

    def put(self, queue, body, **properties):
        with self.channel() as channel:
            channel.basic_publish_confirm(amqp.Message(body, **properties), routing_key=queue)


@pytest.fixture(scope="session")
def broker(sandbox):
    return Broker(sandbox)


@pytest.fixture
def new_server(sandbox):
    """Provisions agents, which `boot()` starts. They are removed after the test."""
    made = []

    def provision(name=None, user="demo"):
        made.append(Server(sandbox, name, user))
        return made[-1]

    yield provision
    for item in made:
        item.remove()


@pytest.fixture(scope="module")
def server(sandbox):
    """A running agent, shared by a module's tests."""
    shared = Server(sandbox).boot()
    yield shared
    shared.remove()


@pytest.fixture
def gate(tmp_path):
    made = Gate(tmp_path)
    yield made
    made.open()
