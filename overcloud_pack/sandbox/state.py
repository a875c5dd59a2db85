"""The state folder: a sandbox's ports, passwords and shape."""

import hashlib
import os
import random
import secrets
import socket
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from overcloud_pack.errors import SandboxError as SandboxError
from overcloud_pack.local.home import find_state_folder
from overcloud_pack.sandbox import choices

HOST = "127.0.0.1"
FORMAT_VERSION = 1
FOLDER_VARIABLE = "OVERCLOUD_PACK_SANDBOX"
# Below the ranges that kernels hand to outgoing connections, which could take a port while we are down.
PORTS = range(10000, 16000)

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("overcloud_pack.sandbox"),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)


class Shape(BaseModel):
    """Which parts run. With ``nodes``, Mistral is highly available.

    With ``mistral``, it is that OpenStack release's stock ``mistral-server``, on ``python`` if that is given.
    """

    model_config = ConfigDict(frozen=True)

    nodes: frozenset[int] = frozenset()
    extras: frozenset[str] = frozenset()
    store: str = choices.STORES[0]
    database: str = choices.DATABASES[0]
    mistral: str | None = None
    python: str | None = None

    @model_validator(mode="after")
    def _check(self) -> "Shape":
        for kind, chosen, known in (
            ("store", self.store, choices.STORES),
            ("database", self.database, choices.DATABASES),
            ("release", self.mistral, (*choices.RELEASES, choices.NONE)),
            ("Python", self.python, choices.PYTHONS),
        ):
            if chosen is not None and chosen not in known:
                raise SandboxError(f"The sandbox has no {kind} {chosen}. Choose from {', '.join(known)}.")
        if self.python and self.mistral not in choices.RELEASES:
            raise SandboxError("Another Python is only for a release of Mistral. Name one with --mistral.")
        if self.has_mistral and self.store == choices.NONE:
            raise SandboxError("The cloud's Mistral needs an object store. Add --mistral none.")
        if not self.has_mistral and (self.nodes or self.extras - {"compute"}):
            raise SandboxError("Nodes, Horizon and Zaqar need the cloud's Mistral.")
        return self

    @property
    def has_mistral(self) -> bool:
        return self.mistral != choices.NONE

    @property
    def store_family(self) -> str:
        return self.store.partition("-")[0]

    def changed(self, **parts: Any) -> "Shape":
        return Shape(**{**dict(self), **parts})


class _Saved(BaseModel):
    version: int = FORMAT_VERSION
    shape: Shape = Shape()
    ports: dict[str, int] = {}
    secrets: dict[str, str] = {}


def find_default_folder() -> Path:
    """Each checkout or installation gets a folder of its own, so none runs another's code."""
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen).expanduser()
    return find_state_folder() / compute_installation_id()


def compute_installation_id() -> str:
    return hashlib.sha256(bytes(Path(__file__).resolve())).hexdigest()[:10]


def find_cache_folder() -> Path:
    """Where packages that cannot live beside Mistral are installed, for all of a user's sandboxes."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "overcloud-pack"


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


class State:
    """Ports and passwords are chosen on first use, and kept by ``save``."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = folder / "sandbox.json"
        self._saved = self._load() if self.exists else _Saved()
        self.shape = self._saved.shape

    @property
    def exists(self) -> bool:
        return self._file.exists()

    def _load(self) -> _Saved:
        try:
            saved = _Saved.model_validate_json(self._file.read_bytes())
        except ValidationError as error:
            raise SandboxError(f"{self._file} is damaged. Delete its folder to start afresh.") from error
        if saved.version > FORMAT_VERSION:
            raise SandboxError(f"{self.folder} was made by a newer overcloud-pack (format {saved.version}).")
        return saved

    def save(self) -> None:
        self._saved.shape = self.shape
        draft = self._file.with_suffix(".new")
        draft.write_text(self._saved.model_dump_json(indent=2))
        draft.replace(self._file)

    def port(self, name: str) -> int:
        ports = self._saved.ports
        if name not in ports:
            candidates = random.sample(PORTS, len(PORTS))
            ports[name] = next(port for port in candidates if port not in ports.values() and _is_free(port))
        return ports[name]

    def give_up_taken_ports(self, names: Iterable[str]) -> None:
        for name in names:
            if not _is_free(self.port(name)):
                del self._saved.ports[name]

    def url(self, port_name: str, path: str = "") -> str:
        return f"http://{HOST}:{self.port(port_name)}{path}"

    def secret(self, name: str) -> str:
        """32 hexadecimal digits, which need no quoting anywhere."""
        return self._saved.secrets.setdefault(name, secrets.token_hex(16))

    def render(self, template: str, **values: Any) -> str:
        helpers = {"host": HOST, "port": self.port, "url": self.url, "secret": self.secret}
        return _templates.get_template(f"{template}.j2").render(helpers, state=self.folder, **values)
