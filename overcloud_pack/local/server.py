"""The engine's process: ``python -m overcloud_pack.local.server FOLDER [PLANS_FOLDER]``."""

import gc
import json
import os
import secrets
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from http import HTTPStatus
from pathlib import Path
from typing import Any, NoReturn

from cheroot import wsgi
from cryptography.fernet import Fernet
from oslo_config import cfg

from overcloud_pack.local.home import Home, find_config_folder, make_key
from overcloud_pack.local.login import Login

IDLE_SECONDS = float(os.environ.get("OVERCLOUD_PACK_IDLE_SECONDS") or 600)
# Other clients cannot start the engine again.
_IDLE_WITH_PORT_SECONDS = 3600
# macOS takes 104 bytes.
_LONGEST_SOCKET_PATH = 100
_LONGEST_LOG_BYTES = 10 * 2**20
_THREADS = 12

Respond = Callable[..., Any]


class Server:
    def __init__(self, home: Home, plans_folder: Path | None) -> None:
        from overcloud_pack.auth import shape
        from overcloud_pack.engine import embedded
        from overcloud_pack.local.shape import LocalShape

        key = _read_or_make_key(home)
        self._mistral = embedded.Mistral(home.database, find_config_folder(), key)
        self._shape = shape.current = LocalShape(home, f"local-{make_key(key)}", plans_folder)
        self._home, self._guard = home, threading.Lock()
        self._asked_at, self._requests = time.monotonic(), 0
        self._port: dict[str, str] | None = None
        self._socket = home.folder / "socket"
        if len(bytes(self._socket)) > _LONGEST_SOCKET_PATH:
            self._socket = Path(tempfile.mkdtemp(prefix="overcloud-pack-")) / "socket"

    def serve(self) -> NoReturn:
        _listen(str(self._socket), self._answer_owner)
        # cheroot opens its socket to everyone.
        self._socket.chmod(0o600)
        self._home.address_file.write_text(str(self._socket))
        signal.signal(signal.SIGTERM, lambda *_: self._leave())
        while True:
            time.sleep(min(IDLE_SECONDS, 5))
            with self._guard:
                patience = _IDLE_WITH_PORT_SECONDS if self._port else IDLE_SECONDS
                if not self._requests and time.monotonic() > self._asked_at + patience:
                    if not self._mistral.is_working():
                        self._leave()
                    self._asked_at = time.monotonic()

    def _leave(self) -> NoReturn:
        self._socket.unlink(missing_ok=True)
        if self._socket.parent != self._home.folder:
            self._socket.parent.rmdir()
        # Mistral's timers would hold up an ordinary exit, and all that counts is in the database.
        os._exit(0)

    def _answer_owner(self, request: dict[str, Any], respond: Respond) -> Iterable[bytes]:
        with self._guard:
            self._requests += 1
        try:
            if not request["PATH_INFO"].startswith("/engine"):
                return self._mistral.answer(request, respond)
            return _reply(respond, *self._control(request))
        finally:
            with self._guard:
                self._asked_at, self._requests = time.monotonic(), self._requests - 1

    def _control(self, request: dict[str, Any]) -> tuple[HTTPStatus, dict[str, Any]]:
        asked = request["REQUEST_METHOD"], request["PATH_INFO"]
        with self._guard:
            if asked == ("PUT", "/engine/login"):
                self._shape.take(Login.parse(request["wsgi.input"].read()))
                try:
                    # Work that the last engine left goes on only now, since it needs the login.
                    self._mistral.start_or_reconfigure()
                except cfg.Error as error:
                    return HTTPStatus.BAD_REQUEST, {
                        "message": f"Mend the file in {find_config_folder()}: {error}"
                    }
            elif asked == ("POST", "/engine/port"):
                self._port = self._port or self._open_port()
                return HTTPStatus.OK, self._port
            elif asked == ("DELETE", "/engine"):
                if "force" in request["QUERY_STRING"] or not self._mistral.is_working():
                    self._leave()
                return HTTPStatus.CONFLICT, {}
            else:
                return HTTPStatus.OK, {"pid": os.getpid(), "executions": self._mistral.list_unfinished()}
        return HTTPStatus.OK, {}

    def _open_port(self) -> dict[str, str]:
        token = secrets.token_hex(24)

        def answer(request: dict[str, Any], respond: Respond) -> Iterable[bytes]:
            """Every user of this machine can reach the port."""
            is_owner = secrets.compare_digest(request.get("HTTP_X_AUTH_TOKEN", "").encode(), token.encode())
            if is_owner and request["PATH_INFO"].startswith("/v2"):
                return self._answer_owner(request, respond)
            return _reply(
                respond, HTTPStatus.UNAUTHORIZED, {"faultstring": "Run `overcloud-pack engine env` again."}
            )

        return {
            "url": f"http://127.0.0.1:{_listen(('127.0.0.1', 0), answer).bind_addr[1]}/v2",
            "token": token,
        }


def _listen(address: Any, application: Any) -> Any:
    server = wsgi.Server(address, application, numthreads=_THREADS, server_name="engine")
    server.prepare()
    threading.Thread(target=server.serve, name="api", daemon=True).start()
    return server


def _reply(respond: Respond, status: HTTPStatus, body: dict[str, Any]) -> list[bytes]:
    respond(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
    return [json.dumps(body).encode()]


def _read_or_make_key(home: Home) -> str:
    """It seals no secret. It stays as long as the database, and tells this engine from all others."""
    file = home.folder / "key"
    if not (file.exists() and home.database.exists()):
        file.write_bytes(Fernet.generate_key())
    return file.read_text()


def main() -> None:
    os.umask(0o077)
    home, plans_folder = Home(Path(sys.argv[1])), Path(sys.argv[2]) if sys.argv[2:] else None
    with home.hold("engine"):
        if home.log.stat().st_size > _LONGEST_LOG_BYTES:
            os.truncate(home.log, 0)
        # This process is ours alone. Importing makes little garbage, and looking for it slows the start.
        gc.disable()
        server = Server(home, plans_folder)
        gc.freeze()
        gc.enable()
        server.serve()


if __name__ == "__main__":
    main()
