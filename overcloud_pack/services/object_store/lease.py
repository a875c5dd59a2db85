"""A lock that holds between engines which share nothing but the store.

A create-only PUT excludes on neither Swift nor Ceph. So each contender writes an object of its own and lists
the others', and only one who sees none writes the holder. A lagging listing or a long sleep can still let two
in, which is why revisions and claims are fenced as well.
"""

import hashlib
import random
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from overcloud_pack.config import settings
from overcloud_pack.errors import Busy, Forbidden, PackError, ServiceRefused
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.object_store.objects import Upload
from overcloud_pack.services.service_errors import translate_errors

CONTAINER = "overcloud-pack.locks"
SECONDS = 30
_RENEW_SECONDS = 8
# A holder stops writing this long after its last renewal, so that a slow write still lands in time.
_TRUSTED_SECONDS = 22


class Lease:
    def __init__(self, store: ObjectStore, subject: str) -> None:
        self._store, self._subject = store, subject
        self._name, self._me = hashlib.sha256(subject.encode()).hexdigest()[:32], uuid.uuid4().hex
        self._holder, self._ended = f"{self._name}.holder", threading.Event()
        self._renewed_at: float | None = None
        self._was_outwaited = False

    @contextmanager
    def hold(self, optional: bool) -> Iterator[None]:
        # A reader, or a project at its quota, can take no lease, but must be able to look and to delete.
        with suppress(PackError if optional else Forbidden, ServiceRefused), translate_errors():
            self._acquire()
        if self._was_outwaited:
            raise Busy(f"Another engine has held the lock on {self._subject} for {settings.lock_timeout} s.")
        renewing = threading.Thread(target=self._renew, name="lease", daemon=True)
        renewing.start()
        try:
            yield
        finally:
            self._ended.set()
            renewing.join()
            # One that cannot be given back ends by itself. One that has lapsed may be another's by now.
            with suppress(PackError), translate_errors():
                if self._renewed_at and not self.has_lapsed:
                    self._store.delete_many(CONTAINER, [self._holder])

    @property
    def has_lapsed(self) -> bool:
        """By the wall clock, which goes on while a machine sleeps."""
        return self._renewed_at is not None and time.time() - self._renewed_at > _TRUSTED_SECONDS

    def _acquire(self) -> None:
        deadline = time.monotonic() + settings.lock_timeout
        while not self._try_to_acquire():
            # Waiting for the holder to go is cheaper than contending, and leaves others room.
            while True:
                if time.monotonic() > deadline:
                    self._was_outwaited = True
                    return
                time.sleep(random.uniform(0.02, 0.3))
                if not self._is_alive(self._holder):
                    break

    def _try_to_acquire(self) -> bool:
        own, began = f"{self._name}/{self._me}", time.time()
        self._write(own)
        gone = [own]
        try:
            for entry in self._store.listing(CONTAINER, f"{self._name}/") or ():
                if entry.name != own:
                    if self._is_alive(entry.name):
                        return False
                    gone.append(entry.name)
            if self._is_alive(self._holder) or time.time() - began > _TRUSTED_SECONDS:
                return False
            self._write(self._holder)
            self._renewed_at = began
            return True
        finally:
            self._store.delete_many(CONTAINER, gone)

    def _renew(self) -> None:
        while self._renewed_at and not self._ended.wait(_RENEW_SECONDS) and not self.has_lapsed:
            with suppress(PackError), translate_errors():
                began, held = time.time(), self._store.get(CONTAINER, self._holder)
                if held is None or held.content != self._me.encode():
                    self._renewed_at = began - SECONDS
                elif not self.has_lapsed:
                    self._write(self._holder)
                    self._renewed_at = began

    def _write(self, name: str) -> None:
        self._store.put_many(CONTAINER, [Upload(name, self._me.encode(), {})])

    def _is_alive(self, name: str) -> bool:
        stored = self._store.get(CONTAINER, name)
        return stored is not None and stored.age <= SECONDS
