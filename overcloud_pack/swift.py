"""One project's Swift account. What is absent is None, and every read asks all replicas."""

import io
import json
import secrets
import tarfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlsplit

from swiftclient.client import Connection
from swiftclient.exceptions import ClientException
from swiftclient.utils import generate_temp_url

from overcloud_pack.config import settings
from overcloud_pack.errors import LimitExceeded, ServiceUnavailable
from overcloud_pack.locking import locked

_NEWEST = {"X-Newest": "true"}
_TEMP_URL_KEY = "x-container-meta-temp-url-key"
_BULK_DELETE_LIMIT = 10_000
_BULK_STREAMS = 4
_BULK_STREAM_MINIMUM = 8
_EMPTYING_SECONDS = 30


@dataclass(frozen=True)
class Listed:
    name: str
    etag: str
    size: int


@dataclass(frozen=True)
class Stored:
    content: bytes
    headers: Mapping[str, str]


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    metadata: Mapping[str, str]


class _DirectConnection(Connection):  # type: ignore[misc]
    """swiftclient would follow a redirect to any host, and send it the token."""

    def http_connection(self, url: str | None = None) -> Any:
        parsed, http = super().http_connection(url)
        http.requests_args["allow_redirects"] = False
        return parsed, http


class Swift:
    def __init__(self, url: str, public_url: str, token: str) -> None:
        self.url = url
        self.public_url = public_url
        self._token = token
        self._per_thread = threading.local()

    def containers(self) -> list[str]:
        _, found = self._connection.get_account(headers=dict(_NEWEST), full_listing=True)
        return [container["name"] for container in found]

    def container_headers(self, container: str) -> Mapping[str, str] | None:
        with _unless_absent():
            return dict(self._connection.head_container(container, headers=dict(_NEWEST)))
        return None

    def put_container(self, container: str, headers: Mapping[str, str] | None = None) -> None:
        """Create the container, or add to its metadata."""
        self._connection.put_container(container, headers=dict(headers or {}))

    def remove_container(self, container: str) -> None:
        """Delete it with all that it holds. Listings lag, so Swift may refuse for a while."""
        deadline = None
        while (listed := self.listing(container)) is not None:
            self.delete_many(container, [entry.name for entry in listed])
            deadline = deadline or time.monotonic() + _EMPTYING_SECONDS
            try:
                with _unless_absent():
                    self._connection.delete_container(container)
                return
            except ClientException as error:
                if error.http_status != HTTPStatus.CONFLICT or time.monotonic() > deadline:
                    raise
            time.sleep(0.5)

    def listing(self, container: str, prefix: str = "", limit: int | None = None) -> list[Listed] | None:
        """The first `limit` objects, or all of them, page by page."""
        found: list[Listed] = []
        with _unless_absent():
            while True:
                headers, page = self._connection.get_container(
                    container,
                    prefix=prefix,
                    limit=limit,
                    marker=found[-1].name if found else None,
                    headers=dict(_NEWEST),
                )
                found += [Listed(entry["name"], entry["hash"], entry["bytes"]) for entry in page]
                if limit or not page or len(found) == int(headers["x-container-object-count"]):
                    return found
        return None

    def get(self, container: str, name: str, max_bytes: int | None = None) -> Stored | None:
        with _unless_absent():
            headers, body = self._connection.get_object(
                container, name, headers=dict(_NEWEST), resp_chunk_size=2**20
            )
            content = io.BytesIO()
            for chunk in body:
                content.write(chunk)
                if max_bytes is not None and content.tell() > max_bytes:
                    body.close()
                    raise LimitExceeded(f"{container}/{name} is over the limit of {max_bytes} bytes.")
            return Stored(content.getvalue(), headers)
        return None

    def put(
        self, container: str, name: str, content: bytes, headers: Mapping[str, str] | None = None
    ) -> None:
        self._connection.put_object(container, name, content, headers=dict(headers or {}))

    def put_many(self, container: str, uploads: Sequence[Upload]) -> None:
        """Upload in a few archives that Swift unpacks side by side."""
        streams = min(_BULK_STREAMS, -(-len(uploads) // _BULK_STREAM_MINIMUM))
        with ThreadPoolExecutor(_BULK_STREAMS) as pool:
            list(pool.map(lambda first: self._extract(container, uploads[first::streams]), range(streams)))

    def delete_many(self, container: str, names: Sequence[str]) -> None:
        for start in range(0, len(names), _BULK_DELETE_LIMIT):
            paths = (quote(f"/{container}/{name}") for name in names[start : start + _BULK_DELETE_LIMIT])
            self._bulk("POST", "?bulk-delete", "\n".join(paths).encode(), {"Content-Type": "text/plain"})

    def publish(self, container: str, name: str, content: bytes, seconds: int) -> str:
        """Store an object for a while, and return a URL that reads it without a login."""
        key = self._temp_url_key(container)
        self.put(container, name, content, {"X-Delete-After": str(seconds)})
        path = f"{urlsplit(self.public_url).path}/{container}/{name}"
        query = generate_temp_url(path, seconds, key, "GET").removeprefix(path)
        return f"{self.public_url}/{quote(container)}/{quote(name)}{query}"

    def _temp_url_key(self, container: str) -> str:
        # Two first exports at once must not each set a key: the loser's URL would not open.
        with locked(self.url, f"the key of container {container}"):
            key = (self.container_headers(container) or {}).get(_TEMP_URL_KEY)
            if not key:
                key = secrets.token_hex(32)
                self.put_container(container, {_TEMP_URL_KEY: key})
            return key

    def _extract(self, container: str, uploads: Sequence[Upload]) -> None:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w", format=tarfile.PAX_FORMAT) as tar:
            for upload in uploads:
                member = tarfile.TarInfo(upload.name)
                member.size = len(upload.content)
                member.pax_headers = {f"SCHILY.xattr.user.meta.{k}": v for k, v in upload.metadata.items()}
                tar.addfile(member, io.BytesIO(upload.content))
        target = f"/{quote(container)}?extract-archive=tar"
        self._bulk("PUT", target, archive.getvalue(), {"X-Detect-Content-Type": "true"})

    def _bulk(self, method: str, target: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Bulk requests report failures inside a 200 reply, which swiftclient's own calls discard."""
        parsed, http = self._connection.http_connection()
        headers = {**headers, "X-Auth-Token": self._token, "Accept": "application/json"}
        # Swift reads only as fast as it stores. Sent as a stream, each block has the whole timeout.
        http.request(method, parsed.path + target, data=io.BytesIO(body), headers=headers)
        reply = http.getresponse()
        text = reply.read()
        http.close()
        if reply.status != HTTPStatus.OK:
            raise ClientException(
                "A bulk request failed; is the bulk middleware on?", http_status=reply.status
            )
        if not text.strip():
            raise ServiceUnavailable("Swift broke off a bulk request.")
        report = json.loads(text)
        name, status = report["Errors"][0] if report["Errors"] else ("", report["Response Status"])
        if int(status.split()[0]) >= HTTPStatus.MULTIPLE_CHOICES:
            raise ClientException(f"A bulk request failed {name}".strip(), http_status=int(status.split()[0]))

    @property
    def _connection(self) -> Any:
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


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except ClientException as error:
        if error.http_status != HTTPStatus.NOT_FOUND:
            raise
