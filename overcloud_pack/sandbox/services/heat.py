"""Heat, set up for TripleO's templates."""

import signal
from collections.abc import Iterator
from importlib.metadata import version

from overcloud_pack.sandbox.rows import (
    Process,
    Row,
    Step,
    answers,
    launcher,
    listens,
    logs,
    pip,
    python,
    script,
)
from overcloud_pack.sandbox.services import database
from overcloud_pack.sandbox.state import HOST, State, find_cache_folder

# TripleO's templates call format(), which yaql 3 removed, and Mistral needs yaql 3.
# yaql 2 can leak information to a template's author, so this is for a sandbox only.
OLD_YAQL = ("yaql==2.0.0", "ply==3.11", "setuptools==79.0.1")


def rows(state: State) -> Iterator[Row]:
    folder = state.folder / "heat"
    config = ("--config-file", folder / "heat.conf")
    files = {
        "heat.conf": state.render(
            "heat.conf", prefix=python().parent.parent, database=database.url(state, "heat")
        )
    }
    # Heat fetches any URL that a template names. A proxy that does not exist keeps it on loopback.
    nowhere = state.url("nowhere")
    offline = {"http_proxy": nowhere, "https_proxy": nowhere, "no_proxy": f"{HOST},localhost"}
    old_yaql = find_cache_folder() / "yaql2"
    yield Step(
        name="heat-yaql",
        folder=old_yaql,
        command=pip("install", "--no-deps", "--upgrade", "--target=.", *OLD_YAQL),
    )
    yield Step(
        name="heat-database",
        folder=folder,
        command=[script("heat-manage"), *config, "db_sync"],
        files=files,
        needs=database.NEEDS,
        version=version("openstack-heat"),
    )
    yield Process(
        name="heat-api",
        folder=folder,
        command=launcher("wsgi", "heat.wsgi.api", str(state.port("heat")), *config),
        files=files,
        env=offline,
        ports=["heat"],
        ready=answers(state.url("heat", "/healthcheck")),
    )
    # Unless its user data is RAW, Heat gives a server this address, and fails if the catalog has none.
    if "compute" in state.shape.extras:
        yield Process(
            name="heat-cfn",
            folder=folder,
            command=launcher("wsgi", "heat.wsgi.cfn", str(state.port("heat-cfn")), *config),
            files=files,
            env=offline,
            ports=["heat-cfn"],
            ready=listens(state.port("heat-cfn")),
        )
    yield Process(
        name="heat-engine",
        folder=folder,
        command=[script("heat-engine"), *config],
        files={**files, "yaql_lock.py": state.render("heat_yaql_lock.py")},
        env={**offline, "PYTHONPATH": str(old_yaql)},
        needs=[*database.NEEDS, "rabbitmq", "heat-database", "heat-yaql"],
        ready=logs("Starting engine_worker"),
        stop_signal=signal.SIGINT,  # After SIGTERM it takes 15 s, even when idle.
    )
