"""MariaDB in PostgreSQL's place, with the three-byte character set that deployers commonly use."""

import os
from collections.abc import Iterator

from overcloud_pack.sandbox.rows import Process, Row, Step, logs, program
from overcloud_pack.sandbox.state import HOST, State

PACKAGES = "mariadb-server-core"
SETTINGS = {
    "bind-address": HOST,
    # Relative to the data folder, since a socket's whole path could be too long.
    "socket": "mariadb.sock",
    "skip-name-resolve": "on",
    "character-set-server": "utf8mb3",
    "max-connections": 400,
    "max-allowed-packet": "64M",
    "innodb-buffer-pool-size": "64M",
    "innodb-flush-log-at-trx-commit": 0,
    # Shows who holds a lock, in performance_schema.metadata_locks.
    "performance-schema": "on",
    "performance-schema-instrument": "wait/lock/metadata/sql/mdl=on",
}


def url(state: State, name: str, for_locks: bool = False) -> str:
    scheme = "mysql" if for_locks else "mysql+pymysql"
    return f"{scheme}://{name}:{state.secret(f'mariadb-{name}')}@{HOST}:{state.port('mariadb')}/{name}"


def rows(state: State, databases: list[str]) -> Iterator[Row]:
    folder = state.folder / "mariadb"
    options = ["--no-defaults", f"--datadir={folder}/data", *(["--user=root"] if os.getuid() == 0 else [])]
    yield Step(
        name="mariadb-files",
        folder=folder,
        command=[program("mariadb-install-db", PACKAGES), *options, "--skip-test-db", "--skip-name-resolve"],
    )
    settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
    yield Process(
        name="mariadb",
        folder=folder,
        command=[
            program("mariadbd", PACKAGES),
            *options,
            f"--port={state.port('mariadb')}",
            f"--init-file={folder}/databases.sql",
            *settings,
        ],
        files={"databases.sql": state.render("mariadb.sql", databases=databases)},
        needs=["mariadb-files"],
        ports=["mariadb"],
        ready=logs("ready for connections"),
    )
