"""Results that every executor can reach. An entry that is missing, old or damaged only costs time.

Entries are sealed with the nodes' key, so that nobody with access to Swift can change what is deployed.
"""

import hashlib
import json
import logging
import zlib
from typing import Any

from cryptography.fernet import Fernet, MultiFernet

from overcloud_pack.config import settings
from overcloud_pack.services.object_store.base import ObjectStore

CONTAINER = "overcloud-pack.cache"
LIFETIME_SECONDS = 24 * 3600

# Keys share 256 objects, which bounds the container even where Swift expires nothing.
_SLOT_DIGITS = 2
_MAX_BYTES = 16 * 2**20

_LOG = logging.getLogger(__name__)


class Cache:
    def __init__(self, swift: ObjectStore) -> None:
        self._swift = swift

    def get(self, key: str) -> Any:
        """None if there is no usable entry."""
        try:
            if (cipher := _make_cipher()) and (
                stored := self._swift.get(CONTAINER, _choose_slot(key), _MAX_BYTES)
            ):
                entry = json.loads(zlib.decompress(cipher.decrypt(stored.content, LIFETIME_SECONDS)))
                return entry["value"] if entry["key"] == [self._swift.identity, key] else None
        except Exception as error:
            _LOG.info("Cannot read the cache: %s", type(error).__name__)
        return None

    def put(self, key: str, value: Any) -> None:
        try:
            if cipher := _make_cipher():
                entry = json.dumps({"key": [self._swift.identity, key], "value": value})
                self._store(_choose_slot(key), cipher.encrypt(zlib.compress(entry.encode(), 1)))
        except Exception as error:
            _LOG.info("Cannot write the cache: %s", type(error).__name__)

    def _store(self, name: str, content: bytes) -> None:
        if len(content) <= _MAX_BYTES:
            self._swift.put_container(CONTAINER)
            self._swift.put(CONTAINER, name, content, {"X-Delete-After": str(LIFETIME_SECONDS)})


def _choose_slot(key: str) -> str:
    """Engines with other keys cannot read an entry, so they do not share its place."""
    return hashlib.sha256(f"{settings.sealing_keys[0]} {key}".encode()).hexdigest()[:_SLOT_DIGITS]


def _make_cipher() -> MultiFernet | None:
    return MultiFernet(map(Fernet, settings.sealing_keys)) if settings.sealing_keys else None
