"""A Swift in memory, and a wrapper that breaks any Swift at a chosen request."""

import hashlib
import uuid
from threading import Lock

from overcloud_pack.errors import ServiceUnavailable
from overcloud_pack.swift import Listed, Stored


class MemorySwift:
    def __init__(self):
        self.url = f"memory://{uuid.uuid4().hex}"
        self._headers = {}
        self._objects = {}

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
        return self._objects.get(container, {}).get(name)

    def put(self, container, name, content, headers=None):
        self._objects[container][name] = Stored(content, {k.lower(): v for k, v in (headers or {}).items()})

    def put_many(self, container, uploads):
        for upload in uploads:
            headers = {f"x-object-meta-{key}": value for key, value in upload.metadata.items()}
            self.put(container, upload.name, upload.content, headers)

    def delete_many(self, container, names):
        for name in names:
            self._objects[container].pop(name, None)


class Intercepted:
    """Passes requests on to `swift`, but hands each to `around(method, arguments, send)` first."""

    def __init__(self, swift, around):
        self._swift, self._around = swift, around
        self.url = swift.url

    def __getattr__(self, method):
        def request(*arguments, **options):
            def send(*other):
                return getattr(self._swift, method)(*(other or arguments), **options)

            return self._around(method, arguments, send)

        return request


def failing_at(swift, position, lands):
    """From request `position` on, Swift is gone. That request `lands` first, or half of it does, or none."""
    seen, guard = [], Lock()

    def around(method, arguments, send):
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
