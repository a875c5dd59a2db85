"""The object store that the shape chose."""

from collections.abc import Iterator

from overcloud_pack.sandbox.rows import Row
from overcloud_pack.sandbox.services import ceph, swift
from overcloud_pack.sandbox.state import State

SERVERS = {"swift": swift, "ceph": ceph}
# The process that clients talk to.
FRONTS = {"swift": "swift-proxy", "ceph": "ceph-gateway"}


def endpoint(state: State) -> str:
    return str(SERVERS[state.shape.store_family].endpoint(state))


def rows(state: State) -> Iterator[Row]:
    if state.shape.store_family in SERVERS:
        yield from SERVERS[state.shape.store_family].rows(state)
