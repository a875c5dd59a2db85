"""HTTP to an object store. No redirect is followed, so the token goes to the catalog's endpoint alone."""

import io
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests
from swiftclient import client
from swiftclient.exceptions import ClientException

from overcloud_pack.config import settings

NEWEST = {"X-Newest": "true"}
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

    @property
    def client(self) -> Any:
        if not hasattr(self._per_thread, "connection"):
            self._per_thread.connection = _DirectConnection(
                preauthurl=self.url,
                preauthtoken=self._token,
                # Workflows retry; a retry here as well would hold the thread and the lock.
                retries=0,
                cacert=settings.cafile,
                timeout=settings.request_timeout,
            )
        return self._per_thread.connection

    def send(
        self, method: str, target: str, headers: Mapping[str, str] | None = None, body: bytes = b""
    ) -> requests.Response:
        """For a reply that swiftclient's own calls would discard. `target` follows the account's URL."""
        return send(method, self.url + target, {**(headers or {}), "X-Auth-Token": self._token}, body)


def send(
    method: str, url: str, headers: Mapping[str, str], body: bytes = b"", timeout: int | None = None
) -> requests.Response:
    connection = _DirectConnection(cacert=settings.cafile, timeout=timeout or settings.request_timeout)
    _, http = connection.http_connection(url)
    with closing(http):
        target = urlsplit(url)._replace(scheme="", netloc="").geturl()
        # Swift reads only as fast as it stores. Sent as a stream, each block has the whole timeout.
        reply: requests.Response = http.request(method, target, io.BytesIO(body) if body else None, headers)
        _ = reply.content  # Read it before the connection closes.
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
def unless_absent() -> Iterator[None]:
    try:
        yield
    except ClientException as error:
        if error.http_status != HTTPStatus.NOT_FOUND:
            raise
