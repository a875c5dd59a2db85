"""Engines cannot see each other's executions, so each renews an object in the store while one runs."""

import threading
import time
from contextlib import suppress
from datetime import datetime, timezone

from overcloud_pack.auth import shape
from overcloud_pack.auth.credentials import Credentials
from overcloud_pack.errors import PackError
from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.object_store.lease import CONTAINER
from overcloud_pack.services.object_store.objects import Upload
from overcloud_pack.services.service_errors import translate_errors

SECONDS = 45
_RENEW_SECONDS = 10

_kept: set[str] = set()
_kept_lock = threading.Lock()


def is_alive(store: ObjectStore, execution_id: str) -> bool:
    stored = store.get(CONTAINER, f"alive/{execution_id}")
    return stored is not None and stored.age <= SECONDS


def keep(cloud: Cloud, credentials: Credentials, execution_id: str) -> None:
    """Each executor that runs a task of the execution keeps it, so the heartbeat survives any of them."""
    with _kept_lock:
        if execution_id in _kept:
            return
    _beat(cloud, execution_id)
    with _kept_lock:
        _kept.add(execution_id)
    threading.Thread(target=_renew, args=[credentials, execution_id], name="heartbeat", daemon=True).start()


def _beat(cloud: Cloud, execution_id: str) -> None:
    # Work that cannot write this will fail at its own next write, with the cause.
    with suppress(PackError), translate_errors():
        cloud.swift.put_many(CONTAINER, [Upload(f"alive/{execution_id}", b"", {})])


def _renew(credentials: Credentials, execution_id: str) -> None:
    try:
        while datetime.now(timezone.utc) < credentials.expires_at:
            time.sleep(_RENEW_SECONDS)
            try:
                with translate_errors():
                    cloud = shape.current.log_in(credentials)
                    if _has_stopped(cloud, execution_id):
                        cloud.swift.delete_many(CONTAINER, [f"alive/{execution_id}"])
                        return
            except PackError as error:
                if not error.retryable:
                    return
            else:
                _beat(cloud, execution_id)
    finally:
        with _kept_lock:
            _kept.discard(execution_id)


def _has_stopped(cloud: Cloud, execution_id: str) -> bool:
    """Executions go on while Mistral's API is down. One that waits for approval needs no heartbeat."""
    with suppress(PackError), translate_errors():
        return cloud.mistral.state(execution_id) != "RUNNING"
    return False
