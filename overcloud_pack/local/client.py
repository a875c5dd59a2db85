"""The client of a local engine. It starts the engine whenever none runs."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import requests
from keystoneauth1.session import Session
from keystoneauth1.token_endpoint import Token

from overcloud_pack import private_inputs, swift_references
from overcloud_pack.client import Client, ClientError, explained
from overcloud_pack.errors import PackError
from overcloud_pack.local.home import (
    URL,
    Home,
    find_config_folder,
    find_state_folder,
    identify_installation,
    make_key,
)
from overcloud_pack.local.login import Login

_START_SECONDS = 120
_REQUEST_SECONDS = 180
_Answer = TypeVar("_Answer")


def identify_login(session: Session, login: Login) -> str:
    with explained("log in"):
        who = session.get_user_id(), session.get_project_id()
    return make_key(login.auth.get("auth_url"), who, login.auth_type, login.region, login.interface)


class LocalClient(Client):
    """Call `start_engine` before the first workflow."""

    has_operator = False

    def __init__(self, session: Session, login: Login, plans_folder: Path | None = None) -> None:
        if find_spec("mistral") is None:
            raise ClientError(
                "A local engine needs Mistral on this machine. Install the pack with its extra: "
                "pip install '/path/to/overcloud-pack[local]'"
            )
        self._login, self._plans_folder = login, plans_folder
        key = make_key(
            identify_login(session, login), identify_installation(), plans_folder, find_config_folder()
        )
        self.home = Home(find_state_folder() / "engines" / key)
        self._http = self.home.make_http_session()
        super().__init__(
            session,
            region=login.region,
            interface=login.interface,
            mistral_url=f"{URL}/v2",
            mistral_session=Session(Token(URL, "local"), session=self._http, timeout=_REQUEST_SECONDS),
        )

    def endpoint(self, service_type: str) -> str:
        return self._login.endpoints.get(service_type) or super().endpoint(service_type)

    def start_engine(self) -> None:
        """Hand the engine this login, which also keeps it from going for a while."""
        self._require_store()
        if not self._hand_over():
            with self.home.hold("start"):
                self._start_unless_running()

    def describe_engine(self) -> dict[str, Any] | None:
        """Its process id and its executions, or None if it does not run."""
        with suppress(requests.ConnectionError):
            return dict(self._http.get(f"{URL}/engine", timeout=_REQUEST_SECONDS).json())
        return None

    def stop_engine(self, force: bool = False) -> bool:
        """Returns False while an execution runs. With `force`, the next engine goes on with that."""
        with suppress(requests.ConnectionError):
            if not self._http.delete(
                f"{URL}/engine", params={"force": force or None}, timeout=_REQUEST_SECONDS
            ).ok:
                return False
        with self.home.hold("engine"):
            return True

    def open_port(self) -> dict[str, str]:
        """A `url` on loopback, and the `token` that it asks for."""
        return dict(self._http.post(f"{URL}/engine/port", timeout=_REQUEST_SECONDS).json())

    def _through_outages(self, doing: str, ask: Callable[[], _Answer]) -> _Answer:
        """A command that waits outlives an engine that was killed, since the next one goes on."""

        def ask_a_living_engine() -> _Answer:
            if not self.home.is_running:
                self.start_engine()
            return ask()

        return super()._through_outages(doing, ask_a_living_engine)

    def _require_store(self) -> None:
        try:
            self.endpoint("object-store")
        except ClientError:
            # If Heat is missing too, the login names the wrong region or interface.
            self.endpoint("orchestration")
            raise ClientError(
                "This cloud has no object store to keep plans in. "
                "Keep them on this machine with --plans-folder DIR, or set OVERCLOUD_PACK_PLANS_FOLDER."
            ) from None

    def _hand_over(self) -> bool:
        auth: Any = self.session.auth
        login = replace(self._login, state=auth.get_auth_state())
        with suppress(requests.ConnectionError):
            reply = self._http.put(f"{URL}/engine/login", data=login.dump(), timeout=_REQUEST_SECONDS)
            if reply.status_code == HTTPStatus.BAD_REQUEST:
                raise ClientError(reply.json()["message"])
            return reply.ok
        return False

    def _start_unless_running(self) -> None:
        deadline, process = time.monotonic() + _START_SECONDS, None
        while not self._hand_over():
            if process is None and not self.home.is_running:
                process = self._spawn()
            if (process and process.poll() is not None) or time.monotonic() > deadline:
                last_line = self.home.log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise ClientError(f"The local engine did not start. {self.home.log} ends with: {last_line}")
            time.sleep(0.03)

    def _spawn(self) -> "subprocess.Popen[bytes]":
        # The login goes through the socket. Other processes of the user's could read it in the environment.
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("OS_", "MISTRAL_"))
        }
        arguments = [self.home.folder, *filter(None, [self._plans_folder])]
        with self.home.log.open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "overcloud_pack.local.server", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.home.folder,
                env=environment,
                start_new_session=True,
            )


class FolderClient(LocalClient):
    """Its plans and uploads are in a folder."""

    def __init__(self, session: Session, login: Login, plans_folder: Path) -> None:
        # Few commands need it, and it is slow to load.
        from overcloud_pack.services.object_store.folder import FolderStore

        super().__init__(session, login, plans_folder.expanduser().resolve())
        self._store = FolderStore(plans_folder.expanduser().resolve(), str(session.get_project_id()))

    def put_object(self, name: str, content: bytes, seconds: int) -> str:
        with _explain_store():
            return self._store.put_temporary(private_inputs.CONTAINER, name, content, seconds)

    def get_object(self, reference: str) -> bytes:
        with _explain_store():
            if (place := swift_references.parse(reference)) and (stored := self._store.get(*place)):
                return stored.content
        raise ClientError(f"There is no {reference}.", HTTPStatus.NOT_FOUND)

    def discard(self, *references: str) -> None:
        for container, name in filter(None, map(swift_references.parse, references)):
            with suppress(PackError):
                self._store.delete_many(container, [name])

    def _require_store(self) -> None:
        with _explain_store():
            self._store.containers()


@contextmanager
def _explain_store() -> Iterator[None]:
    try:
        yield
    except PackError as error:
        raise ClientError(error.message) from None
