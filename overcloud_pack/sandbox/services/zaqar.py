"""Zaqar over HTTP and WebSocket, with its messages in Swift."""

from collections.abc import Iterator

from overcloud_pack.sandbox.rows import Process, Row, Step, constraints, listens, pip, python
from overcloud_pack.sandbox.services import store
from overcloud_pack.sandbox.state import State, find_cache_folder

# Zaqar, and those of its dependencies that the other servers do not bring.
PACKAGES = ("zaqar", "autobahn", "cbor2", "falcon", "hyperlink", "txaio", "ujson")
PORT_NAMES = {"wsgi": "zaqar", "websocket": "zaqar-websocket"}
# Zaqar's migrations fail on PostgreSQL, so its queues are listed in SQLite.
CREATE_TABLES = (
    "import sqlalchemy, zaqar.storage.sqlalchemy.tables as tables;"
    "tables.metadata.create_all(sqlalchemy.create_engine('sqlite:///queues.db'))"
)


def rows(state: State) -> Iterator[Row]:
    installation = find_cache_folder() / "zaqar"
    folder = state.folder / "zaqar"
    env = {"PYTHONPATH": str(installation)}
    yield Step(
        name="zaqar-packages",
        folder=installation,
        command=pip("install", "--no-deps", "--upgrade", "--target=.", "-c", "constraints.txt", *PACKAGES),
        files=constraints(),
    )
    yield Step(
        name="zaqar-database",
        folder=folder,
        command=[python(), "-c", CREATE_TABLES],
        env=env,
        needs=["zaqar-packages"],
    )
    for transport, port_name in PORT_NAMES.items():
        yield Process(
            name=f"zaqar-{transport}",
            folder=folder,
            command=[python(), installation / "bin/zaqar-server", "--config-file", f"{transport}.conf"],
            files={f"{transport}.conf": state.render("zaqar.conf", transport=transport)},
            env=env,
            needs=["zaqar-packages", "zaqar-database", "keystone-accounts", *store.FRONTS.values()],
            ports=[port_name],
            ready=listens(state.port(port_name)),
        )
