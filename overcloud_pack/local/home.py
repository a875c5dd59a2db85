"""An engine's folder, and the socket through which only its owner reaches it."""

import fcntl
import hashlib
import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import requests
from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

URL = "http://engine"
"""Stands for the socket. No name is looked up."""


def find_state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "overcloud-pack"


def find_config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "overcloud-pack"


def make_key(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:16]


def identify_installation() -> str:
    """Changes with the pack's version, its workbooks and its place, so that no engine runs older code."""
    workbooks = sorted(resources.files("overcloud_pack.workbooks").iterdir(), key=lambda file: file.name)
    texts = [file.read_text("utf-8") for file in workbooks if file.name.endswith(".yaml")]
    return make_key(
        metadata.version("overcloud-pack"), metadata.version("mistral"), Path(__file__).parent, texts
    )


@dataclass(frozen=True)
class Home:
    folder: Path

    @property
    def log(self) -> Path:
        return self.folder / "engine.log"

    @property
    def database(self) -> Path:
        return self.folder / "mistral.sqlite"

    @property
    def address_file(self) -> Path:
        """Holds the socket's path, which is elsewhere if the folder's is too long for a socket."""
        return self.folder / "address"

    @contextmanager
    def hold(self, name: str, wait: bool = True) -> Iterator[None]:
        """Raises BlockingIOError unless it may wait."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield

    @property
    def is_running(self) -> bool:
        with suppress(BlockingIOError), self.hold("engine", wait=False):
            return False
        return True

    def make_http_session(self) -> requests.Session:
        session = requests.Session()
        session.trust_env = False
        session.mount(URL, _SocketAdapter(self))
        return session


class _SocketAdapter(requests.adapters.HTTPAdapter):
    def __init__(self, home: Home) -> None:
        super().__init__()

        class Connection(HTTPConnection):
            def _new_conn(self) -> socket.socket:
                path = Path(home.address_file.read_text())
                # After a reboot, someone else may have made a folder of that name in /tmp.
                if path.parent.stat().st_uid != os.geteuid():
                    raise ConnectionRefusedError(f"{path} belongs to another user")
                made = socket.socket(socket.AF_UNIX)
                made.settimeout(self.timeout if isinstance(self.timeout, int | float) else None)
                try:
                    made.connect(str(path))
                except OSError:
                    made.close()
                    raise
                return made

        self._pool = HTTPConnectionPool("engine", maxsize=16)
        self._pool.ConnectionCls = Connection

    def get_connection_with_tls_context(self, *_arguments: Any, **_options: Any) -> HTTPConnectionPool:
        return self._pool
