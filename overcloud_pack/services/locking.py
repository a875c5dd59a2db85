"""Locks that hold across executors. Never hold two at once: on PostgreSQL two names can share a lock."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import tenacity
import tooz
from cachetools import cached

from overcloud_pack.config import settings
from overcloud_pack.errors import Busy
from overcloud_pack.services import lock_folder


@contextmanager
def hold_lock(owner: str, subject: str, wait: bool = True) -> Iterator[None]:
    """Hold the lock on `subject` ("plan web") of `owner` (a project), or raise Busy."""
    name = hashlib.sha256(f"{owner}\n{subject}".encode()).hexdigest()
    if (url := urlsplit(settings.lock_url)).scheme == "file":
        # Each time, since a cleaner may remove a folder in /tmp, and someone else make it again.
        lock_folder.require_own(Path(url.path).absolute())
    lock = _start_coordinator(settings.lock_url).get_lock(name.encode())
    seconds = settings.lock_timeout if wait else 0
    if not _acquire(lock, seconds):
        raise Busy(f"Another execution has held the lock on {subject} for {seconds} s.")
    try:
        yield
    finally:
        # A lock whose connection was cut is free already.
        with suppress(tooz.ToozError):
            lock.release()
        # After a release that failed, tooz would go on renewing the lease in etcd for ever.
        lock.heartbeat = lambda: False


def _acquire(lock: Any, seconds: int) -> bool:
    try:
        return bool(lock.acquire(blocking=seconds or False))
    except tenacity.RetryError:  # How tooz's SQL drivers say that the time is up.
        return False


@cached({}, lock=Lock())
def _start_coordinator(url: str) -> Any:
    # It loads eventlet, which is slow and prints warnings. A command that only uploads takes no lock.
    from tooz import coordination

    coordinator = coordination.get_coordinator(url, uuid.uuid4().hex.encode())
    try:
        coordinator.start(start_heart=True)
    except Exception as error:
        # Only here does tooz let its etcd client's own errors through.
        if type(error).__module__.startswith("etcd3gw"):
            raise coordination.ToozConnectionError(type(error).__name__) from None
        raise
    return coordinator
