"""Downloads from a checked address, within a deadline.

requests would resolve the name again, and read netrc and proxies. urllib3 can keep the address, but not the
deadline: even its total timeout starts again with each byte, and it hides the socket until the headers end.
"""

import http.client
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from http import HTTPStatus
from urllib.parse import urljoin

from overcloud_pack.config import settings
from overcloud_pack.errors import LimitExceeded
from tripleo_actions.errors import SourceForbidden, SourceUnreachable
from tripleo_actions.plan.archives.archive import MAX_ARCHIVE_BYTES
from tripleo_actions.sources import guard
from tripleo_actions.sources.url import Url

MAX_SECONDS = 300

_MAX_REDIRECTS = 5
_CONNECT_SECONDS = 10
_REDIRECTS = (301, 302, 303, 307, 308)


def download(url: Url, addresses: list[str]) -> bytes:
    deadline = time.monotonic() + MAX_SECONDS
    # A redirect's own path may be signed, so messages name only the first URL.
    asked = url
    try:
        for _ in range(_MAX_REDIRECTS + 1):
            with _open_response(url, addresses, deadline) as response:
                if response.status not in _REDIRECTS:
                    return _read_body(response, asked)
                url = _follow_redirect(url, response.getheader("Location", ""))
            addresses = guard.list_allowed_addresses(url)
    except OSError as error:
        raise SourceUnreachable(f"Cannot fetch {asked}: {error.strerror or error}.") from None
    except http.client.HTTPException:
        raise SourceUnreachable(f"Cannot fetch {asked}: the reply is cut short, or is not HTTP.") from None
    raise SourceUnreachable(f"Cannot fetch {asked}: it redirects over {_MAX_REDIRECTS} times.")


def _read_body(response: http.client.HTTPResponse, url: Url) -> bytes:
    if response.status != HTTPStatus.OK:
        reason = http.client.responses.get(response.status, "")
        raise SourceUnreachable(
            f"Cannot fetch {url}: the server answered {response.status} {reason}.",
            details={"http_status": response.status},
        )
    announced = response.length or 0
    if (
        announced > MAX_ARCHIVE_BYTES
        or len(content := response.read(MAX_ARCHIVE_BYTES + 1)) > MAX_ARCHIVE_BYTES
    ):
        raise LimitExceeded(f"{url} is over the limit of {MAX_ARCHIVE_BYTES} bytes.")
    if len(content) < announced:
        raise http.client.IncompleteRead(b"")
    return content


def _follow_redirect(url: Url, location: str) -> Url:
    try:
        target = Url.parse(urljoin(str(url), location))
    except ValueError:
        raise http.client.InvalidURL from None
    if target.scheme == "git":
        raise SourceForbidden(f"{url.origin} redirects to another protocol.")
    return replace(target, authorization=url.authorization) if target.origin == url.origin else target


@contextmanager
def _open_response(url: Url, addresses: list[str], deadline: float) -> Iterator[http.client.HTTPResponse]:
    headers = {"Host": url.authority, "User-Agent": "overcloud-pack"}
    if url.authorization:
        headers["Authorization"] = url.authorization
    connection = http.client.HTTPConnection(url.host, url.port)
    with _connect_to_any(addresses, url.port) as plain, _cut_at(deadline, plain):
        try:
            connection.sock = plain
            if url.scheme == "https":
                context = ssl.create_default_context(cafile=settings.cafile)
                connection.sock = context.wrap_socket(plain, server_hostname=url.host)
            connection.request("GET", f"{url.path}?{url.query}" if url.query else url.path, headers=headers)
            with connection.getresponse() as response:
                yield response
        finally:
            connection.close()


def _connect_to_any(addresses: list[str], port: int) -> socket.socket:
    *others, last = addresses[:4]
    for address in others:
        with suppress(OSError):
            return _connect_to_any([address], port)
    connected = socket.create_connection((last, port), _CONNECT_SECONDS)
    connected.settimeout(settings.request_timeout)
    return connected


@contextmanager
def _cut_at(deadline: float, connection: socket.socket) -> Iterator[None]:
    """A timeout alone would let a server that drips bytes hold the thread for ever."""
    with connection.dup() as handle:

        def cut() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if time.monotonic() >= deadline:
                raise TimeoutError(f"it took over the limit of {MAX_SECONDS} s")
