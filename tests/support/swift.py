"""A Swift in memory, and a wrapper that breaks any Swift at a chosen request."""

import hashlib
import uuid
from contextlib import nullcontext
from threading import Lock

from swiftclient.exceptions import ClientException

from overcloud_pack.errors import LimitExceeded, ServiceUnavailable
from overcloud_pack.services.locking import hold_lock
from overcloud_pack.services.object_store.objects import Listed, Stored


class MemorySwift:
    def __init__(self, bulk_keeps_metadata=True):
        self.bulk_keeps_metadata = bulk_keeps_metadata
        self.url = self.public_url = f"memory://{uuid.uuid4().hex}"
        self._headers = {}
        self._objects = {}

    @property
    def identity(self):
        return self.url

    def reference(self, container, name):
        return f"swift://{container}/{name}"

    def hold_lock(self, subject, optional=False):
        return hold_lock(self.url, subject)

    def containers(self):
        return sorted(self._headers)

    def container_headers(self, container):
        return self._headers.get(container)

    def put_container(self, container, headers=None):
        self._headers[container] = {"x-timestamp": "0", **self._headers.get(container, {}), **(headers or {})}
        self._objects.setdefault(container, {})

    def remove_container(self, container):
        self._headers.pop(container, None)
        self._objects.pop(container, None)

    def listing_ahead(self, container):
        return nullcontext()

    def listing(self, container, prefix="", limit=None):
        if container not in self._objects:
            return None
        found = [
            Listed(name, hashlib.md5(stored.content).hexdigest(), len(stored.content))
            for name, stored in sorted(self._objects[container].items())
            if name.startswith(prefix)
        ]
        return found[:limit]

    def get(self, container, name, max_bytes=None):
        stored = self._objects.get(container, {}).get(name)
        if stored and max_bytes is not None and len(stored.content) > max_bytes:
            raise LimitExceeded(f"{container}/{name} is over the limit of {max_bytes} bytes.")
        return stored

    def put(self, container, name, content, headers=None):
        if container not in self._objects:
            raise ClientException("Object PUT failed", http_status=404)
        if quota := self._headers[container].get("x-container-meta-quota-bytes"):
            used = sum(len(other_object.content) for other_object in self._objects[container].values())
            if used + len(content) > int(quota):
                raise ClientException("Object PUT failed", http_status=413)
        self._objects[container][name] = Stored(content, {k.lower(): v for k, v in (headers or {}).items()})

    def put_many(self, container, uploads):
        if uploads:  # As Swift's bulk upload does.
            self.put_container(container)
        for upload in uploads:
            headers = {f"x-object-meta-{key}": value for key, value in upload.metadata.items()}
            kept = self.bulk_keeps_metadata or not upload.metadata_optional
            self.put(container, upload.name, upload.content, headers if kept else {})

    def delete_many(self, container, names):
        for name in names:
            self._objects.get(container, {}).pop(name, None)

    def put_temporary(self, container, name, content, seconds):
        self.publish(container, name, content, seconds)
        return self.reference(container, name)

    def publish(self, container, name, content, seconds):
        self.put_container(container)
        self.put(container, name, content)
        return f"{self.public_url}/{container}/{name}"


class Intercepted:
    """Passes requests on to `swift`, but hands each to `around(method, arguments, send)` first."""

    def __init__(self, swift, around):
        self._swift, self._around = swift, around
        self.url, self.public_url = swift.url, swift.public_url

    @property
    def identity(self):
        return f"{self._swift.identity} {self.url}" if self.url != self._swift.url else self._swift.identity

    @property
    def bulk_keeps_metadata(self):
        return self._swift.bulk_keeps_metadata

    def reference(self, container, name):
        return self._swift.reference(container, name)

    def listing_ahead(self, container):
        """One request at a time keeps a seeded fault in its place."""
        return nullcontext()

    def hold_lock(self, subject, optional=False):
        return self._swift.hold_lock(subject, optional)

    def __getattr__(self, method):
        def request(*arguments, **options):
            def send(*other):
                return getattr(self._swift, method)(*(other or arguments), **options)

            return self._around(method, arguments, send)

        return request


def cold(swift):
    """The same Swift, as an executor with empty caches sees it."""
    fresh = Intercepted(swift, lambda method, arguments, send: send())
    fresh.url += f"#{uuid.uuid4().hex}"
    return fresh


def lagging(swift, *containers):
    """The listings of these containers stay as they are now."""
    frozen = {container: swift.listing(container) or [] for container in containers}

    def around(method, arguments, send):
        if method != "listing" or arguments[0] not in frozen:
            return send()
        _, prefix, limit = (*arguments, *("", None)[len(arguments) - 1 :])
        return [item for item in frozen[arguments[0]] if item.name.startswith(prefix)][:limit]

    return Intercepted(swift, around)


def failing_at(swift, position, lands):
    """From request `position` on, Swift is gone. That request `lands` first, or half of it does, or none."""
    seen, guard = [], Lock()

    def around(method, arguments, send):
        # To fail at a read leaves what failing at the next write leaves.
        if method == "get" and len(seen) <= position:
            return send()
        with guard:
            seen.append(method)
            index = len(seen) - 1
        if index < position:
            return send()
        if index == position and lands:
            send()
        elif index == position and method.endswith("_many"):
            send(arguments[0], arguments[1][::2])
        raise ServiceUnavailable("injected")

    return Intercepted(swift, around)
