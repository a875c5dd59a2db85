"""Mistral: one of each process, or two APIs behind HAProxy and several nodes."""

import base64
import signal
from collections.abc import Iterator
from importlib import resources
from importlib.metadata import version
from pathlib import Path

from overcloud_pack.sandbox.rows import Process, Row, Step, answers, launcher, logs, program, script
from overcloud_pack.sandbox.services import database, mistral_release
from overcloud_pack.sandbox.state import State

CONTROLLERS = (1, 2)
# Before this release, cron triggers run in the API.
FIRST_WITH_PERIODIC_SERVER = "2026.2"


def _script(state: State, name: str) -> Path:
    return mistral_release.environment(state.shape) / "bin" / name if state.shape.mistral else script(name)


def _database(state: State) -> str:
    return database.url(state, database.of_mistral(state.shape.mistral))


def _config(state: State, node: str, api_port: str = "mistral") -> dict[str, str]:
    text = state.render(
        "mistral.conf",
        node=node,
        api_port=api_port,
        database=_database(state),
        shared_locks=database.url(state, "locks", for_locks=True),
        highly_available=bool(state.shape.nodes),
        sealing_key=base64.urlsafe_b64encode(state.secret("sealing").encode()).decode(),
        default_templates=resources.files("overcloud_pack.examples") / "two-tier",
    )
    return {"mistral.conf": text}


def _server(state: State, server: str, node: str = "mistral", suffix: str = "") -> Process:
    folder = state.folder / node
    is_api = server == "api"
    api_port = f"mistral{suffix}" if is_api else "mistral"
    stock = bool(state.shape.mistral)
    start = [_script(state, "mistral-server")] if stock else launcher("mistral")
    return Process(
        name=f"mistral-{server}{suffix}",
        folder=folder,
        command=[*start, "--config-file", folder / "mistral.conf", "--server", server],
        files=_config(state, node, api_port),
        env={"TMPDIR": str(folder)},
        needs=[*database.NEEDS, "rabbitmq", "mistral-database"],
        ports=[api_port] if is_api else [],
        ready=answers(state.url(api_port, "/")) if is_api else logs("server started"),
        # After SIGTERM a stock server takes up to a minute, even when idle.
        stop_signal=signal.SIGINT if stock else signal.SIGTERM,
    )


def _highly_available(state: State) -> Iterator[Row]:
    for number in CONTROLLERS:
        yield _server(state, "api", f"controller-{number}", f"-{number}")
    for number in sorted(state.shape.nodes):
        yield _server(state, "engine", f"node-{number}", f"-{number}")
        yield _server(state, "executor", f"node-{number}", f"-{number}")
    yield Process(
        name="haproxy",
        folder=state.folder / "haproxy",
        command=[program("haproxy", "haproxy"), "-db", "-f", "haproxy.cfg"],
        files={"haproxy.cfg": state.render("haproxy.cfg", controllers=CONTROLLERS)},
        needs=[f"mistral-api-{number}" for number in CONTROLLERS],
        ports=["mistral", "haproxy-stats"],
        ready=answers(state.url("mistral", "/")),
    )


def rows(state: State) -> Iterator[Row]:
    if not state.shape.has_mistral:
        return
    yield Step(
        name="mistral-database",
        folder=state.folder / "mistral",
        command=[_script(state, "mistral-db-manage"), "--config-file", "database.conf", "upgrade", "head"],
        files={"database.conf": state.render("mistral-database.conf", database=_database(state))},
        needs=database.NEEDS,
        version=version("mistral"),
    )
    if state.shape.nodes:
        yield from _highly_available(state)
    else:
        yield from (_server(state, server) for server in ("api", "engine", "executor"))
    if not state.shape.mistral or state.shape.mistral >= FIRST_WITH_PERIODIC_SERVER:
        yield _server(state, "periodic")
