"""Ceph's gateway (RGW) in Swift's place, on one monitor and one disk in a file."""

import signal
import uuid
from collections.abc import Iterator

from overcloud_pack.sandbox.rows import Process, Row, Step, answers, listens, logs, program
from overcloud_pack.sandbox.state import HOST, State


def endpoint(state: State) -> str:
    return state.url("ceph", "/swift/v1" if _is_stock(state) else "/swift/v1/AUTH_$(project_id)s")


def _is_stock(state: State) -> bool:
    """As Ceph comes: all projects share one set of container names, and the URL has no account."""
    return state.shape.store == "ceph-stock"


def rows(state: State) -> Iterator[Row]:
    # A project that Ceph has once met without tenants stays without, so each kind has its own data.
    folder = state.folder / state.shape.store
    fsid, disk = (str(uuid.UUID(state.secret(name))) for name in ("ceph-cluster", "ceph-disk"))
    address = f"[v2:{HOST}:{state.port('ceph-mon')}]"
    cluster = {"ceph.conf": state.render("ceph.conf", folder=folder, fsid=fsid, address=address)}
    env = {"CEPH_CONF": str(folder / "ceph.conf")}
    monitor, osd = program("ceph-mon", "ceph-mon"), program("ceph-osd", "ceph-osd")
    yield Step(
        name="ceph-mon-files",
        folder=folder,
        command=["sh", "-eu", "monitor.sh"],
        files=cluster | {"monitor.sh": state.render("ceph-monitor.sh", fsid=fsid, address=address)},
        env=env,
    )
    yield Process(
        name="ceph-mon",
        folder=folder,
        command=[monitor, "-i", "a", "-d"],
        files=cluster,
        env=env,
        needs=["ceph-mon-files"],
        ports=["ceph-mon"],
        ready=listens(state.port("ceph-mon")),
    )
    yield Step(
        name="ceph-osd-files",
        folder=folder,
        command=["sh", "-ec", f"mkdir -p osd; ceph osd new {disk}; ceph-osd -i 0 --mkfs --osd-uuid {disk}"],
        env=env,
        needs=["ceph-mon"],
    )
    yield Process(
        name="ceph-osd",
        folder=folder,
        command=[osd, "-i", "0", "-d"],
        files=cluster,
        env=env,
        needs=["ceph-mon", "ceph-osd-files"],
        ready=logs("booting -> active"),
    )
    gateway = state.render("ceph-gateway.conf", cluster=cluster["ceph.conf"], stock=_is_stock(state))
    yield Process(
        name="ceph-gateway",
        folder=folder,
        command=[program("radosgw", "radosgw"), "-c", "gateway.conf", "-n", "client.rgw", "-d"],
        files={"gateway.conf": gateway},
        needs=["ceph-osd"],
        ports=["ceph"],
        ready=answers(state.url("ceph", "/swift/info")),
        stop_signal=signal.SIGKILL,  # It keeps nothing, and would wait for its idle connections.
    )
