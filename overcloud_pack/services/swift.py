"""One project's account on Swift or on Ceph's gateway. What is absent is None, and reads ask all replicas."""

import hashlib
import io
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import quote

from swiftclient.exceptions import ClientException

from overcloud_pack import swift_references
from overcloud_pack.errors import Busy, LimitExceeded
from overcloud_pack.services.object_store import bulk, lease
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.object_store.connection import (
    NEWEST,
    REQUESTS_AT_ONCE,
    Connections,
    ignore_absence,
)
from overcloud_pack.services.object_store.features import Features, find_features
from overcloud_pack.services.object_store.objects import Listed, Stored, Upload
from overcloud_pack.services.object_store.ownership import OwnContainers
from overcloud_pack.services.object_store.temporary_urls import TemporaryUrls

_BULK_STREAMS = 4
_BULK_STREAM_MINIMUM = 8
# An archive and the listing that checks it are two requests already.
_FEWEST_IN_BULK = 3
_EMPTYING_SECONDS = 30

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Swift(ObjectStore):
    def __init__(self, url: str, public_url: str, token: str, project_id: str = "") -> None:
        self.url = url
        self.public_url = public_url
        self.project_id = project_id or hashlib.sha256(token.encode()).hexdigest()
        self._connections = Connections(url, token)
        self._own = OwnContainers(self._connections.send, _make_refusal, project_id)
        self._listings_ahead: dict[str, Future[list[Listed] | None]] = {}
        self._leases: list[lease.Lease] = []

    @property
    def identity(self) -> str:
        """On Ceph, all projects may have the same URL."""
        return f"{self.url} {self.project_id}"

    @property
    def features(self) -> Features:
        return find_features(self._connections)

    @property
    def bulk_keeps_metadata(self) -> bool:
        return not self.features.is_ceph

    def containers(self) -> list[str]:
        _, found = self._connection.get_account(headers=dict(NEWEST), full_listing=True)
        names = [container["name"] for container in found]
        return sorted(set(map(self._own.strip_project, names))) if self.features.is_ceph else names

    def container_headers(self, container: str) -> Mapping[str, str] | None:
        with ignore_absence():
            return dict(
                self._connection.head_container(self._find_real_name(container), headers=dict(NEWEST))
            )
        return None

    def put_container(self, container: str, headers: Mapping[str, str] | None = None) -> None:
        if self.features.is_ceph:
            self._own.ensure(container, headers or {})
        else:
            self._connection.put_container(container, headers=dict(headers or {}))

    def remove_container(self, container: str) -> None:
        """Delete it with all that it holds. Listings lag, so Swift may refuse for a while."""
        deadline = None
        while (listed := self.listing(container)) is not None:
            self.delete_many(container, [entry.name for entry in listed])
            deadline = deadline or time.monotonic() + _EMPTYING_SECONDS
            try:
                with ignore_absence():
                    real_name = self._find_real_name(container)
                    self._own.forget(real_name)
                    self._connection.delete_container(real_name)
                return
            except ClientException as error:
                if error.http_status != HTTPStatus.CONFLICT or time.monotonic() > deadline:
                    raise
            time.sleep(0.5)

    @contextmanager
    def listing_ahead(self, container: str) -> Iterator[None]:
        """Start the block's first whole listing of the container now. It may lag, as any listing may."""
        with ThreadPoolExecutor(1) as pool:
            self._listings_ahead[container] = pool.submit(self._list_objects, container, "", None)
            try:
                yield
            finally:
                self._listings_ahead.pop(container, None)

    def listing(self, container: str, prefix: str = "", limit: int | None = None) -> list[Listed] | None:
        """The first `limit` objects, or all of them, page by page."""
        ahead = None if prefix or limit else self._listings_ahead.pop(container, None)
        return ahead.result() if ahead else self._list_objects(container, prefix, limit)

    def _list_objects(self, container: str, prefix: str, limit: int | None) -> list[Listed] | None:
        found: list[Listed] = []
        with ignore_absence():
            while True:
                headers, page = self._connection.get_container(
                    self._find_real_name(container),
                    prefix=prefix,
                    limit=limit,
                    marker=found[-1].name if found else None,
                    headers=dict(NEWEST),
                )
                found += [Listed(entry["name"], entry["hash"], entry["bytes"]) for entry in page]
                if limit or not page or len(found) == int(headers["x-container-object-count"]):
                    return found
        return None

    def get(self, container: str, name: str, max_bytes: int | None = None) -> Stored | None:
        with ignore_absence():
            headers, body = self._connection.get_object(
                self._find_real_name(container), name, headers=dict(NEWEST), resp_chunk_size=2**20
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
        self._require_leases(container)
        self._connection.put_object(
            self._find_real_name(container), name, content, headers=dict(headers or {})
        )

    def put_many(self, container: str, uploads: Sequence[Upload]) -> None:
        """Store objects side by side, and make the container if it is missing."""
        self._require_leases(container)
        if len(uploads) >= _FEWEST_IN_BULK and self.features.bulk_upload:
            packed = {
                upload.name: upload
                for upload in uploads
                if self.bulk_keeps_metadata or bulk.fits_plain_tar(upload)
            }
            singly = [upload for upload in uploads if upload.name not in packed]
            uploads = singly + self._upload_in_bulk(container, list(packed.values()))
        try:
            _run_side_by_side(partial(self._put_upload, container), uploads)
        except ClientException as error:
            if error.http_status != HTTPStatus.NOT_FOUND:
                raise
            self.put_container(container)
            _run_side_by_side(partial(self._put_upload, container), uploads)

    def delete_many(self, container: str, names: Sequence[str]) -> None:
        if not names:
            return
        self._require_leases(container)
        with ignore_absence():
            real_name, size = self._find_real_name(container), self.features.deletes_per_request
            if size and len(names) > 1:
                batches = [names[start : start + size] for start in range(0, len(names), size)]
                delete = partial(bulk.delete, self._connections, real_name)
                if all(_run_side_by_side(delete, batches, _BULK_STREAMS)):
                    return
                self.features.deletes_per_request = 0
            _run_side_by_side(partial(self._delete, real_name), names)

    def publish(self, container: str, name: str, content: bytes, seconds: int) -> str:
        urls = TemporaryUrls(self._connections, self.public_url, self.identity)

        def stored_with(key: str | None) -> str | None:
            self.put(container, name, content, {"X-Delete-After": str(seconds)})
            return key and urls.working(key, f"{self._find_real_name(container)}/{name}", seconds)

        with ignore_absence():
            if (key := urls.take_last_key(self._find_real_name(container))) and (url := stored_with(key)):
                return url
        try:
            key = urls.key(self._find_real_name(container))
        except ClientException as error:
            if error.http_status != HTTPStatus.NOT_FOUND:
                raise
            self.put_container(container)
            key = urls.key(self._find_real_name(container))
        return stored_with(key) or self.reference(container, name)

    def reference(self, container: str, name: str) -> str:
        """Names an object as other clients see it, for whom the container may have a longer name."""
        with ignore_absence():
            container = self._find_real_name(container)
        return swift_references.to(container, name)

    @contextmanager
    def hold_lease(self, subject: str, optional: bool = False) -> Iterator[None]:
        self._leases.append(held := lease.Lease(self, subject))
        try:
            with held.hold(optional):
                yield
        finally:
            self._leases.remove(held)

    def _require_leases(self, container: str) -> None:
        """Another engine may have taken over while this one slept, or could not reach the store."""
        if container != lease.CONTAINER and any(held.has_lapsed for held in self._leases):
            raise Busy("The lock was lost in the middle of the work.")

    def _find_real_name(self, container: str) -> str:
        """The name to send. Another project's container is as good as absent."""
        if not self.features.is_ceph:
            return container
        if found := self._own.find(container):
            return found
        raise _make_refusal(f"The project has no container {container}", HTTPStatus.NOT_FOUND)

    def _upload_in_bulk(self, container: str, uploads: Sequence[Upload]) -> list[Upload]:
        """Send a few archives, and return what the store does not hold afterwards."""
        if len(uploads) < _FEWEST_IN_BULK:
            return list(uploads)
        is_ceph = self.features.is_ceph
        # Ceph would make a missing container under the bare name, which may be another project's.
        target = (self._own.find(container) or self._own.ensure(container, {})) if is_ceph else container
        # Ceph stores an archive's files one after another, and waits for each.
        streams = min(
            REQUESTS_AT_ONCE if is_ceph else _BULK_STREAMS, -(-len(uploads) // _BULK_STREAM_MINIMUM)
        )
        shares = [uploads[first::streams] for first in range(streams)]
        _run_side_by_side(partial(bulk.extract, self._connections, target, is_ceph), shares)
        prefix = os.path.commonprefix([upload.name for upload in uploads]).rpartition("/")[0]  # noqa: RUF071
        listed = {entry.name: entry.etag for entry in self.listing(container, prefix) or []}
        # A listing can lag, so each object that it lacks is read.
        unlisted = [upload for upload in uploads if listed.get(upload.name) != upload.etag]
        found = _run_side_by_side(lambda upload: self.get(container, upload.name), unlisted)
        lost = [
            upload
            for upload, stored in zip(unlisted, found, strict=True)
            if not stored or stored.content != upload.content
        ]
        if lost:
            self.features.bulk_upload = False
            self._delete_garbled(container, lost, {upload.name for upload in uploads})
        return lost

    def _delete_garbled(self, container: str, lost: Sequence[Upload], wanted: set[str]) -> None:
        """Remove only what has both the content of a lost upload and the name that it would have got."""
        for upload in lost:
            name = bulk.garble_name(upload.name)
            stored = None if name in wanted else self.get(container, name)
            if stored and stored.content == upload.content:
                self._delete(container, name)

    def _put_upload(self, container: str, upload: Upload) -> None:
        metadata = {f"X-Object-Meta-{key}": value for key, value in upload.metadata.items()}
        target = quote(f"/{self._find_real_name(container)}/{upload.name}")
        status = self._connections.send("PUT", target, metadata, upload.content).status_code
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            raise _make_refusal(f"Object PUT failed for {upload.name}", status)

    def _delete(self, real_name: str, name: str) -> None:
        with ignore_absence():
            self._connection.delete_object(real_name, name)

    @property
    def _connection(self) -> Any:
        return self._connections.client


def _make_refusal(message: str, status: int) -> Exception:
    error: Exception = ClientException(message, http_status=status)
    return error


def _run_side_by_side(
    work: Callable[[_Item], _Result], items: Sequence[_Item], most: int = REQUESTS_AT_ONCE
) -> list[_Result]:
    """After a failure, what has not begun is dropped."""
    if len(items) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(most) as pool:
        return list(pool.map(work, items))
