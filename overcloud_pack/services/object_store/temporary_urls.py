"""URLs that read an object without a login. Each is opened once before it is handed out."""

import hmac
import math
import secrets
import time
from collections.abc import Callable, Mapping
from functools import partial
from http import HTTPStatus
from threading import Lock
from urllib.parse import quote, unquote

import requests
from cachetools import TTLCache
from swiftclient.exceptions import ClientException

from overcloud_pack.config import settings
from overcloud_pack.services.locking import hold_lock
from overcloud_pack.services.object_store.connection import (
    NEWEST,
    Connections,
    Sender,
    is_passing,
    split_at_version,
)
from overcloud_pack.services.object_store.features import find_features

NO_URL = (
    "The object store gives no temporary URL, so this is a swift://CONTAINER/OBJECT reference. "
    "Fetch it with `openstack object save CONTAINER OBJECT`."
)
_PUBLIC_CHECK_SECONDS = 3
# An empty object has no first byte.
_OPENED = (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)

_last_keys: TTLCache[tuple[str, str], str] = TTLCache(256, ttl=600)
_last_keys_lock = Lock()


class TemporaryUrls:
    def __init__(self, connections: Connections, public_url: str, identity: str) -> None:
        self._connections = connections
        self._public_url = public_url
        self._identity = identity
        self._features = find_features(connections)

    def take_last_key(self, container: str) -> str | None:
        """The key of this process's last working URL there. It is forgotten until it works again."""
        with _last_keys_lock:
            return _last_keys.pop((self._identity, container), None)

    def key(self, container: str) -> str | None:
        """The key that signs for this container. One that exists is never replaced."""
        client = self._connections.client
        if not self._features.is_ceph:
            read = partial(client.head_container, container, headers=dict(NEWEST))
            return self._key("container", container, read, partial(client.put_container, container))
        # Ceph ignores a container's key.
        write = client.post_account if settings.set_account_temp_url_key else None
        return self._key("account", "", client.head_account, write)

    def _key(
        self,
        kind: str,
        name: str,
        read: Callable[[], Mapping[str, str]],
        write: Callable[[dict[str, str]], object] | None,
    ) -> str | None:
        header = f"x-{kind}-meta-temp-url-key"

        def present() -> str | None:
            headers = read()
            return headers.get(header) or headers.get(f"{header}-2")

        if (key := present()) or not write:
            return key
        # Two first exports at once must not each set a key: the loser's URL would not open.
        with hold_lock(self._identity, f"the key of {kind} {name}".strip()):
            if key := present():
                return key
            key = secrets.token_hex(32)
            try:
                write({header: key})
            except ClientException as error:
                if error.http_status != HTTPStatus.FORBIDDEN:
                    raise
                return None
            return key

    def working(self, key: str, path: str, seconds: int) -> str | None:
        """A public URL for "CONTAINER/OBJECT", if the store honours one."""
        expires = math.ceil(time.time()) + seconds
        for digest in self._features.digests:
            own, public = (
                _sign_url(account, path, key, digest, expires)
                for account in (self._connections.url, self._public_url)
            )
            if _can_open(own):
                self._features.digests = sorted(self._features.digests, key=digest.__ne__)
                if public != own and self._is_refused_in_public(public):
                    return None
                with _last_keys_lock:
                    _last_keys[self._identity, path.partition("/")[0]] = key
                return public
        return None

    def _is_refused_in_public(self, url: str) -> bool:
        """Executors often cannot reach the public endpoint. Then the answer of their own must do."""
        try:
            return self._features.public_url_reachable and not _can_open(url, _PUBLIC_CHECK_SECONDS)
        except (requests.RequestException, ClientException):
            self._features.public_url_reachable = False
            return False


def _sign_url(account_url: str, path: str, key: str, digest: str, expires: int) -> str:
    # Neither store signs a prefix before the version, which a load balancer may take off.
    signed_path = f"{unquote(split_at_version(account_url)[1])}/{path}"
    signature = hmac.new(key.encode(), f"GET\n{expires}\n{signed_path}".encode(), digest).hexdigest()
    return f"{account_url}/{quote(path)}?temp_url_sig={signature}&temp_url_expires={expires}"


def _can_open(url: str, timeout: int | None = None) -> bool:
    try:
        status = Sender(url, timeout).send("GET", "", {"Range": "bytes=0-0"}).status_code
    except requests.RequestException as error:
        # Its text holds the signature.
        raise type(error)("The object store did not answer for a temporary URL.") from None
    if is_passing(status):
        raise ClientException("A temporary URL could not be tried", http_status=status)
    return status in _OPENED
