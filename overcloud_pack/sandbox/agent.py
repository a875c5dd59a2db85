"""Real murano-agents on this machine, standing in for servers."""

import configparser
import os
import shutil
from importlib import resources
from pathlib import Path
from urllib.parse import unquote

import amqp

from overcloud_pack.client.transfer import download
from overcloud_pack.sandbox.control import Sandbox
from overcloud_pack.sandbox.rows import AGENT_PREFIX, Process, script
from overcloud_pack.sandbox.state import SandboxError
from overcloud_pack.sandbox.supervisor import FAMILY, Supervisor


class Agent:
    """The agent `name` of a sandbox user's project. It runs plans as the user who starts it."""

    def __init__(self, sandbox: Sandbox, name: str, user: str = "demo") -> None:
        self.name = name
        self._sandbox = sandbox
        self._user = user
        self._process = f"{AGENT_PREFIX}{user}-{name}"
        self._supervisor = Supervisor(sandbox.folder, lambda _message: None)
        self.folder = sandbox.folder / "agents" / user / name
        self.log = self._supervisor.log(self._process)

    @property
    def pid(self) -> int | None:
        record = self._supervisor.running().get(self._process)
        return record.pid if record else None

    def provision(self) -> str:
        """Provision the agent, and return its agent.conf."""
        client = self._sandbox.client(self._user)
        execution = client.run("murano.agent.v1.provision", {"agent": self.name})
        if not execution.succeeded:
            raise SandboxError(execution.output.get("message") or execution.state_info)
        return download(client, execution.output["agent_conf"]).decode()

    def start(self, config: str, ca_certs: Path | None = None) -> None:
        """Return when the agent listens. One that already runs with this config is left alone."""
        if (host := _read_broker(config)["host"]) not in ("127.0.0.1", "localhost"):
            raise SandboxError(
                f"The sandbox's agents stay on loopback, but their broker is said to be {host}."
            )
        row = self._row(config, ca_certs)
        running = self._supervisor.running().get(self._process)
        if running and running.fingerprint != row.fingerprint:
            self.stop()
        self._install_tools()
        self._supervisor.start([row])

    def stop(self) -> None:
        """End the agent and whatever its plans started. It stays provisioned."""
        self._supervisor.stop([self._process])

    def _row(self, config: str, ca_certs: Path | None) -> Process:
        storage = str(self.folder / "storage").replace("$", "$$")
        local = f"[DEFAULT]\nstorage = {storage}\nuse_stderr = true\n"
        if ca_certs:
            local += f"[rabbitmq]\nca_certs = {ca_certs}\n"
        path = [str(self.folder / "bin"), *os.get_exec_path()]
        return Process(
            name=self._process,
            folder=self.folder,
            command=[script("muranoagent"), "--config-file", "agent.conf", "--config-file", "local.conf"],
            files={"agent.conf": config, "local.conf": local},
            env={
                "PATH": os.pathsep.join(path),
                FAMILY: str(self.folder),
                # A step that writes into its server's home must not write into the user's.
                "HOME": str(self.folder),
                "PYTHONWARNINGS": "ignore",
                "SANDBOX_PUPPET": shutil.which("puppet") or "",
            },
            ready=lambda _log: _has_consumer(config, ca_certs),
        )

    def _install_tools(self) -> None:
        folder = self.folder / "bin"
        folder.mkdir(parents=True, exist_ok=True)
        for tool in (resources.files(__package__) / "agent_tools").iterdir():
            (folder / tool.name).write_bytes(tool.read_bytes())
            (folder / tool.name).chmod(0o700)


def _read_broker(config: str) -> configparser.SectionProxy:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(config)
    return parser["rabbitmq"]


def _has_consumer(config: str, ca_certs: Path | None) -> bool:
    broker = _read_broker(config)
    try:
        with amqp.Connection(
            f"{broker['host']}:{broker['port']}",
            userid=unquote(broker["login"]),
            password=unquote(broker["password"]),
            virtual_host=unquote(broker["virtual_host"]),
            ssl=broker.getboolean("ssl") and {"ca_certs": ca_certs},
        ) as connection:
            return bool(
                connection.channel().queue_declare(broker["input_queue"], passive=True).consumer_count
            )
    except (OSError, amqp.AMQPError) as error:
        raise SandboxError(f"cannot use its queue: {error}") from None
