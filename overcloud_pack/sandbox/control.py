"""What can be done with a sandbox."""

import contextlib
import dataclasses
import fcntl
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import psutil
from keystoneauth1.identity.v3 import Password
from keystoneauth1.session import Session

from overcloud_pack.client import Client, install_workbooks
from overcloud_pack.local.login import Login
from overcloud_pack.sandbox import services
from overcloud_pack.sandbox.rows import AGENT_PREFIX, Process, direct_http
from overcloud_pack.sandbox.services import mistral_release, store
from overcloud_pack.sandbox.services.keystone import ACCOUNTS, REGION
from overcloud_pack.sandbox.state import HOST, SandboxError, Shape, State, find_default_folder
from overcloud_pack.sandbox.supervisor import Progress, Supervisor


@dataclasses.dataclass(frozen=True)
class ProcessStatus:
    name: str
    pid: int | None
    ports: Sequence[int]
    log: Path

    def memory(self) -> int:
        """Resident bytes, its children's too. Pages that they share count once."""
        total = 0
        with contextlib.suppress(psutil.Error):
            family = [psutil.Process(self.pid), *psutil.Process(self.pid).children(True)] if self.pid else []
            for process in family:
                with contextlib.suppress(psutil.Error):
                    total += process.memory_full_info().pss
        return total


class Sandbox:
    """A handle on the sandbox in one state folder. It holds no state, so any number can be open."""

    def __init__(self, folder: Path | None = None, progress: Progress = lambda _message: None) -> None:
        self.folder = (folder or find_default_folder()).resolve()
        self._progress = progress
        self._supervisor = Supervisor(self.folder, progress)

    @property
    def running(self) -> bool:
        return bool(self._supervisor.running())

    @property
    def shape(self) -> Shape:
        """The shape that runs now; the plain one when nothing runs."""
        return State(self.folder).shape if self.running else Shape()

    @property
    def mistral_config(self) -> Path:
        """With several nodes, the first one's."""
        nodes = self.shape.nodes
        return self.folder / (f"node-{min(nodes)}" if nodes else "mistral") / "mistral.conf"

    @property
    def store_process(self) -> str:
        """The name of the process that answers for the object store."""
        return store.FRONTS[self.shape.store_family]

    def up(self, shape: Shape | None = None) -> None:
        """Bring the sandbox to ``shape`` (by default, the one it has), and install the workbooks.

        Processes that run as they should are left alone. On failure, those started here are stopped.
        """
        with self._locked():
            state = State(self.folder)
            former_shape = self.shape
            state.shape = shape or former_shape
            # What is slow to install, or cannot be, comes before anything is stopped.
            self._supervisor.start(list(mistral_release.rows(state.shape)))
            self._stop_outdated(state)
            running = self._supervisor.running()
            for process in services.list_processes(state):
                if process.name not in running:
                    state.give_up_taken_ports(process.ports)
            self._stop_outdated(state)  # Those that were configured with a port just given up.
            kept = set(self._supervisor.running())
            table = services.build_table(state)
            state.save()
            try:
                self._supervisor.start(table)
                if state.shape.has_mistral:
                    install_workbooks(self.client("admin"), self._progress)
            except BaseException:
                self._supervisor.stop(set(self._supervisor.running()) - kept)
                state.shape = former_shape
                state.save()
                raise

    def _stop_outdated(self, state: State) -> None:
        wanted = {process.name: process.fingerprint for process in services.list_processes(state)}
        running = self._supervisor.running()
        outdated = (name for name in running if running[name].fingerprint != wanted.get(name))
        self._supervisor.stop(name for name in outdated if not name.startswith(AGENT_PREFIX))

    def down(self) -> None:
        """Stop every process that ``up`` started. Data stays."""
        if self.running:
            with self._locked():
                self._supervisor.stop(self._supervisor.running())

    def stop(self, *names: str) -> None:
        """Stop processes or services, until ``restart`` or ``up``."""
        with self._locked():
            self._supervisor.stop(process.name for process in self._select(names))

    def restart(self, *names: str, settings: Mapping[str, str] | None = None) -> None:
        """Restart processes or services, dead or alive, and return when they are ready.

        ``settings``, such as ``{"token.expiration": "30"}``, override the config files of Keystone,
        Heat and Mistral until the next ``restart`` or ``up``.
        """
        # oslo.config reads OS_<SECTION>__<OPTION> before its files.
        overrides = {f"OS_{key.replace('.', '__').upper()}": text for key, text in (settings or {}).items()}
        if not self.running:
            raise SandboxError("No sandbox is running. Start one with `sandbox up`.")
        with self._locked():
            chosen = [dataclasses.replace(row, env={**row.env, **overrides}) for row in self._select(names)]
            self._supervisor.stop(process.name for process in chosen)
            self._supervisor.start(chosen)
            # HAProxy turns to an API only after its next health check.
            if "haproxy" in self._supervisor.running():
                [haproxy] = self._select(["haproxy"])
                if any(process.name in haproxy.needs for process in chosen):
                    self._supervisor.wait_until_ready(haproxy)

    @contextlib.contextmanager
    def token_lifetime(self, seconds: int) -> Iterator[None]:
        """Tokens issued inside the block last this long."""
        self.restart("keystone", settings={"token.expiration": str(seconds)})
        try:
            yield
        finally:
            self.restart("keystone")

    def add_node(self) -> int:
        """Add an engine and an executor to a highly available sandbox, and return their node's number."""
        shape = self.shape
        if not shape.nodes:
            raise SandboxError("Only a highly available sandbox has nodes. Start it with --ha.")
        number = max(shape.nodes) + 1
        self.up(shape.changed(nodes=shape.nodes | {number}))
        return number

    def remove_node(self, number: int) -> None:
        """Stop a node once its running actions have finished."""
        shape = self.shape
        if number not in shape.nodes:
            raise SandboxError(f"The sandbox has no node {number}.")
        if len(shape.nodes) == 1:
            raise SandboxError(f"Node {number} is the last one. Add another first.")
        self.up(shape.changed(nodes=shape.nodes - {number}))

    def status(self) -> dict[str, ProcessStatus]:
        """Every process by name. One that is not running has no ``pid``."""
        state = self._existing_state()
        running = self._supervisor.running()
        return {
            process.name: ProcessStatus(
                name=process.name,
                pid=running[process.name].pid if process.name in running else None,
                ports=[state.port(name) for name in process.ports],
                log=self._supervisor.log(process.name),
            )
            for process in services.list_processes(state)
        }

    def pid(self, name: str) -> int:
        if record := self._supervisor.running().get(name):
            return record.pid
        raise SandboxError(f"No process named {name} is running.")

    def url(self, port_name: str, path: str = "") -> str:
        return self._existing_state().url(port_name, path)

    def environment(self, user: str = "demo") -> dict[str, str]:
        """The variables with which OpenStack's clients log in as ``demo``, ``other`` or ``admin``."""
        state = self._existing_state()
        variables = {
            "OS_AUTH_TYPE": "password",
            "OS_AUTH_URL": state.url("keystone", "/v3"),
            "OS_IDENTITY_API_VERSION": "3",
            "OS_REGION_NAME": REGION,
            "OS_USERNAME": user,
            "OS_PASSWORD": state.secret(f"user-{user}"),
            "OS_USER_DOMAIN_NAME": "Default",
            "OS_PROJECT_NAME": ACCOUNTS[user],
            "OS_PROJECT_DOMAIN_NAME": "Default",
        }
        if {"http_proxy", "all_proxy"} & {name.lower() for name in os.environ}:
            exempt = os.environ.get("no_proxy", os.environ.get("NO_PROXY"))
            variables["no_proxy"] = ",".join(filter(None, [HOST, exempt]))
        return variables

    def session(self, user: str = "demo") -> Session:
        state = self._existing_state()
        password = Password(
            state.url("keystone", "/v3"),
            username=user,
            password=state.secret(f"user-{user}"),
            user_domain_name="Default",
            project_name=ACCOUNTS[user],
            project_domain_name="Default",
        )
        return Session(password, session=direct_http(), timeout=180)

    def describe_login(self, user: str = "demo") -> Login:
        """The same login, as a local engine takes it."""
        names = (
            "auth_url",
            "username",
            "password",
            "user_domain_name",
            "project_name",
            "project_domain_name",
        )
        variables = self.environment(user)
        return Login("password", {name: variables[f"OS_{name.upper()}"] for name in names}, REGION)

    def client(self, user: str = "demo") -> Client:
        return Client(self.session(user))

    def _existing_state(self) -> State:
        state = State(self.folder)
        if not state.exists:
            raise SandboxError(f"{self.folder} holds no sandbox. Start one with `sandbox up`.")
        return state

    def _select(self, names: Sequence[str]) -> list[Process]:
        """``mistral`` stands for every ``mistral-*``, and ``mistral-executor`` for every node's."""
        processes = services.list_processes(self._existing_state())
        chosen: dict[str, Process] = {}
        for name in names:
            matches = {row.name: row for row in processes if f"{row.name}-".startswith(f"{name}-")}
            if not matches:
                known = ", ".join(row.name for row in processes)
                raise SandboxError(f"The sandbox has nothing named {name}. Its processes are: {known}.")
            chosen |= matches
        return list(chosen.values())

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        lock_file = self.folder / "sandbox.lock"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not lock_file.exists() and any(self.folder.iterdir()):
                raise SandboxError(f"{self.folder} holds other files. Give the sandbox a folder of its own.")
            self.folder.chmod(0o700)
            lock = lock_file.open("w")
        except OSError as error:
            raise SandboxError(f"{self.folder} cannot be the state folder: {error.strerror}.") from error
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
