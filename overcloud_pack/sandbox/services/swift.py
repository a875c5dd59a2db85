"""Swift with one replica. Where memcached is installed, it spares the proxy two look-ups a request."""

import os
import pwd
import shutil
from collections.abc import Iterator

from overcloud_pack.sandbox.rows import Process, Row, Step, answers, launcher, listens
from overcloud_pack.sandbox.state import HOST, State

STORAGE_SERVERS = ("account", "container", "object")


def rows(state: State) -> Iterator[Row]:
    folder = state.folder / "swift"
    user = pwd.getpwuid(os.getuid()).pw_name
    memcached = shutil.which("memcached", path=os.defpath)
    if memcached:
        cache_port = state.port("memcached")
        yield Process(
            name="memcached",
            folder=folder,
            command=[memcached, "-l", HOST, "-p", str(cache_port), "-t", "1", "-u", "nobody"],
            ports=["memcached"],
            ready=listens(cache_port),
        )
    rings = [f"{kind}={state.port(f'swift-{kind}')}" for kind in STORAGE_SERVERS]
    yield Step(
        name="swift-rings",
        folder=folder,
        command=launcher("rings", HOST, *rings),
        files={"swift.conf": state.render("swift.conf")},
    )
    for kind in (*STORAGE_SERVERS, "proxy"):
        port_name = "swift" if kind == "proxy" else f"swift-{kind}"
        config = state.render(
            "swift-server.conf", kind=kind, port_name=port_name, user=user, cached=memcached
        )
        yield Process(
            name=f"swift-{kind}",
            folder=folder,
            command=launcher("swift", kind),
            files={f"{kind}.conf": config},
            needs=["swift-rings", "memcached"],
            ports=[port_name],
            ready=answers(state.url(port_name, "/healthcheck")),
            version=" ".join(rings),
        )
