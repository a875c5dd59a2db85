"""The lease's steps, on a store that has no lock of its own."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest
import time_machine

from overcloud_pack.errors import Busy, Forbidden, ServiceUnavailable
from overcloud_pack.services.object_store import lease
from overcloud_pack.services.object_store.folder import FolderStore
from tests.support.swift import Intercepted


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "settings", SimpleNamespace(lock_timeout=0))
    return FolderStore(tmp_path, "project")


def hold(store, subject="plan web", optional=False):
    return lease.Lease(store, subject).hold(optional)


def test_contenders_never_overlap_and_leave_nothing(store):
    lease.settings.lock_timeout, inside = 60, threading.Lock()

    def work(_):
        with hold(store):
            is_alone = inside.acquire(blocking=False)
            time.sleep(0.005)
            inside.release()
        return is_alone

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(16)))
    assert store.listing(lease.CONTAINER) == []


def test_a_sleepers_lease_passes_on_and_it_takes_nothing_back(store):
    sleeper = lease.Lease(store, "plan web")
    with time_machine.travel(time.time()) as clock:
        (first := sleeper.hold(optional=False)).__enter__()
        with pytest.raises(Busy), hold(store):
            pass
        with hold(store, "plan other"):
            clock.shift(lease.SECONDS + 2)
        assert sleeper.has_lapsed
        with hold(store):
            first.__exit__(None, None, None)
            with pytest.raises(Busy), hold(store):
                pass


@pytest.mark.parametrize(
    ("error", "optional", "goes_on"),
    [(Forbidden, False, True), (ServiceUnavailable, False, False), (ServiceUnavailable, True, True)],
)
def test_only_a_reader_or_a_cancel_does_without_it(store, error, optional, goes_on):
    def refuse(*_):
        raise error("No.")

    entered = False
    with suppress(error), hold(Intercepted(store, refuse), optional=optional):
        entered = True
    assert entered == goes_on
