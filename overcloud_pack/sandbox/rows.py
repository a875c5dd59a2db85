"""The rows of the sandbox's table: steps that run once, and processes that keep running."""

import hashlib
import os
import re
import shutil
import signal
import socket
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import requests

from overcloud_pack.sandbox.state import HOST, SandboxError

# Agents are started one by one, and are in no table.
AGENT_PREFIX = "agent-"

# Takes what the process has logged since it started.
Probe = Callable[[str], bool]
Command = Sequence[str | Path]


@dataclass(frozen=True, kw_only=True)
class Row:
    """A command, run in ``folder`` once ``files`` are written there and the rows in ``needs`` are ready."""

    name: str
    folder: Path
    command: Command
    files: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    needs: Sequence[str] = ()
    version: str = ""

    @property
    def fingerprint(self) -> str:
        """When this changes, a step runs again and a process is restarted."""
        parts = (list(map(str, self.command)), dict(self.files), dict(self.env), self.version)
        return hashlib.sha256(repr(parts).encode()).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Step(Row):
    """Set-up that is safe to repeat."""


@dataclass(frozen=True, kw_only=True)
class Process(Row):
    ready: Probe
    ports: Sequence[str] = ()
    stop_signal: signal.Signals = signal.SIGTERM


def launcher(module: str, *arguments: str | Path, interpreter: Path | None = None) -> Command:
    # Run by path, to import nothing of ours. -P keeps launch/swift.py from hiding the real Swift.
    return [
        interpreter or python(),
        "-P",
        Path(__file__).resolve().parent / f"launch/{module}.py",
        *arguments,
    ]


def pip(*arguments: str | Path) -> Command:
    return [python(), "-P", "-m", "pip", *arguments]


def constraints() -> dict[str, str]:
    """The pinned versions, as a row's ``files``."""
    return {"constraints.txt": Path(__file__).with_name("constraints.txt").read_text()}


def python() -> Path:
    """The environment's interpreter, under one name however it was called."""
    return Path(sys.prefix).resolve() / "bin/python3"


def script(name: str) -> Path:
    return python().with_name(name)


def program(name: str, package: str, debian_folders: str = "usr/sbin") -> Path:
    """Find a server that ``./run`` installed from conda-forge, or else Debian's, or else the path's."""
    conda = Path(sys.prefix).resolve() / "programs"
    folders = [conda / "lib/rabbitmq/sbin", conda / "bin", *sorted(Path("/").glob(debian_folders))[::-1]]
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
    if not found:
        raise SandboxError(
            f"The sandbox needs {name}. Start it with ./run, or install Debian's package {package}."
        )
    return Path(found)


def logs(pattern: str) -> Probe:
    return lambda log: re.search(pattern, log) is not None


def listens(port: int) -> Probe:
    def probe(_log: str) -> bool:
        with socket.socket() as client:
            return client.connect_ex((HOST, port)) == 0

    return probe


def direct_http() -> requests.Session:
    """A session that ignores the user's proxy, which could not reach loopback."""
    session = requests.Session()
    session.trust_env = False
    return session


def answers(url: str) -> Probe:
    def probe(_log: str) -> bool:
        try:
            with direct_http() as http:
                return http.get(url, timeout=5).ok
        except requests.RequestException:
            return False

    return probe
