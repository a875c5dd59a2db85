"""HTTP to an object store. No redirect is followed, so the token goes to the catalog's endpoint alone."""

import io
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict
from swiftclient import client
from swiftclient.exceptions import ClientException

from overcloud_pack.config import find_authority, find_client_certificate, settings

NEWEST = {"X-Newest": "true"}
REQUESTS_AT_ONCE = 16
_VERSION_SEGMENT = re.compile(r"(.*)(/v1(?:\.0)?(?:/.*)?)")


class _DirectConnection(client.Connection):  # type: ignore[misc]
    def http_connection(self, url: str | None = None) -> Any:
        parsed, http = super().http_connection(url)
        http.requests_args["allow_redirects"] = False
        return parsed, http


class Connections:
    """One connection to an account for each thread."""

    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self._token = token
        self._per_thread = threading.local()
        self._sender = Sender(url)

    @property
    def client(self) -> Any:
        if not hasattr(self._per_thread, "connection"):
            self._per_thread.connection = _DirectConnection(
                preauthurl=self.url,
                preauthtoken=self._token,
                # Workflows retry; a retry here as well would hold the thread and the lock.
                retries=0,
                cacert=settings.cafile,
                insecure=settings.insecure,
                cert=settings.certfile,
                cert_key=settings.keyfile,
                timeout=settings.request_timeout,
            )
        return self._per_thread.connection

    def send(
        self, method: str, target: str, headers: Mapping[str, str] | None = None, body: bytes = b""
    ) -> requests.Response:
        """A request as the account's user. `target` follows the account's URL, and is quoted already."""
        return self._sender.send(method, target, {**(headers or {}), "X-Auth-Token": self._token}, body)


class Sender:
    """Plain requests below one URL, from any thread.

    It gives the replies that swiftclient discards. It also needs a third less CPU, which counts
    where each file of a plan is a request.
    """

    def __init__(self, url: str, timeout: int | None = None) -> None:
        self._url = url
        self._adapter = HTTPAdapter(pool_maxsize=REQUESTS_AT_ONCE)
        self._options: dict[str, Any] = {
            **requests.Session().merge_environment_settings(
                url, {}, False, find_authority(), find_client_certificate()
            ),
            "timeout": timeout or settings.request_timeout,
        }

    def send(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes = b""
    ) -> requests.Response:
        request = requests.PreparedRequest()
        request.method, request.url = method, self._url + target
        request.headers = CaseInsensitiveDict({**headers, "Content-Length": str(len(body))})
        # Swift reads only as fast as it stores. Sent as a stream, each block has the whole timeout.
        request.body = io.BytesIO(body) if body else None  # type: ignore[assignment]
        reply = self._adapter.send(request, **self._options)
        _ = reply.content  # Reading it frees the connection.
        return reply


def split_at_version(url: str) -> tuple[str, str]:
    """Such as "https://host/swift" and "/v1/AUTH_project". The account may be missing."""
    parts = urlsplit(url)
    match = _VERSION_SEGMENT.fullmatch(parts.path)
    prefix, rest = match.groups() if match else ("", parts.path)
    return f"{parts.scheme}://{parts.netloc}{prefix}", rest


def is_passing(status: int) -> bool:
    """Whether the reply tells only of this moment, and nothing of what the store can do."""
    return status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in (408, 429, 498)


@contextmanager
def ignore_absence() -> Iterator[None]:
    try:
        yield
    except ClientException as error:
        if error.http_status != HTTPStatus.NOT_FOUND:
            raise
