"""Swift, with one replica or three. memcached, if installed, spares the proxy two look-ups a request."""

import os
import pwd
import shutil
from collections.abc import Iterator

from overcloud_pack.sandbox.rows import Process, Row, Step, answers, launcher, listens
from overcloud_pack.sandbox.state import HOST, State

STORAGE_SERVERS = ("account", "container", "object")


def endpoint(state: State) -> str:
    return state.url("swift", "/v1/AUTH_$(project_id)s")


def rows(state: State) -> Iterator[Row]:
    replicated = state.shape.store == "swift-replicated"
    folder = state.folder / ("swift-replicated" if replicated else "swift")
    suffixes = ("-1", "-2", "-3") if replicated else ("",)
    servers = {kind: [f"swift-{kind}{suffix}" for suffix in suffixes] for kind in STORAGE_SERVERS}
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
            version="replicated"
            if replicated
            else "",  # What it remembers of one Swift is wrong for the other.
        )
    rings = [f"{kind}={','.join(str(state.port(name)) for name in servers[kind])}" for kind in servers]
    yield Step(
        name="swift-rings",
        folder=folder,
        command=launcher("rings", HOST, *rings),
        files={"swift.conf": state.render("swift.conf")},
    )
    bulk = state.shape.store != "swift-no-bulk"
    common = {"folder": folder, "user": user, "cached": memcached, "bulk": bulk}
    for kind, names in {**servers, "proxy": ["swift-proxy"]}.items():
        for name in names:
            short_name = name.removeprefix("swift-")
            port_name = "swift" if kind == "proxy" else name
            config = state.render("swift-server.conf", kind=kind, port_name=port_name, **common)
            yield Process(
                name=name,
                folder=folder,
                command=launcher("swift", short_name),
                files={f"{short_name}.conf": config},
                needs=["swift-rings", "memcached"],
                ports=[port_name],
                ready=answers(state.url(port_name, "/healthcheck")),
                version=" ".join(rings),
            )
