"""PostgreSQL: the databases of Keystone, Heat and Mistral, and the locks of several executors."""

import signal
from collections.abc import Iterator, Sequence

from overcloud_pack.sandbox.rows import Process, Row, Step, launcher, logs, program
from overcloud_pack.sandbox.state import HOST, State

# The launcher's name for the folder, which works for a user who may not enter the folders above it.
FOLDER = "/proc/self/fd/9"
SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "max_connections": 400,
    "shared_buffers": "64MB",
    # A crash of the machine may lose the last half second, but damages nothing.
    "synchronous_commit": "off",
    "jit": "off",
}
DATABASES = ("keystone", "heat", "mistral", "locks")


def url(state: State, name: str, for_locks: bool = False) -> str:
    scheme = "postgresql" if for_locks else "postgresql+psycopg2"
    return f"{scheme}://{name}:{state.secret(f'postgres-{name}')}@{HOST}:{state.port('postgres')}/{name}"


def rows(state: State, databases: Sequence[str] = DATABASES) -> Iterator[Row]:
    folder = state.folder / "postgres"
    programs = program("initdb", "postgresql", "usr/lib/postgresql/*/bin").resolve().parent
    port = str(state.port("postgres"))
    data = f"{FOLDER}/data"
    if not (folder / ".postgres-files.done").exists():
        options = [
            "--username=postgres",
            "--auth=scram-sha-256",
            "--no-locale",
            "--encoding=UTF8",
            "--no-sync",
        ]
        yield Step(
            name="postgres-files",
            folder=folder,
            command=launcher("postgres", programs / "initdb", *options, f"--pwfile={FOLDER}/password", data),
            files={"password": state.secret("postgres")},
        )
    settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
    yield Process(
        name="postgres",
        folder=folder,
        command=launcher("postgres", programs / "postgres", "-D", data, "-p", port, *settings),
        needs=["postgres-files"],
        ports=["postgres"],
        ready=logs("ready to accept connections"),
        stop_signal=signal.SIGINT,
    )
    yield Step(
        name="postgres-databases",
        folder=folder,
        command=[programs / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file=databases.sql"],
        files={"databases.sql": state.render("databases.sql", databases=databases)},
        env={"PGHOST": HOST, "PGPORT": port, "PGUSER": "postgres", "PGPASSWORD": state.secret("postgres")},
        needs=["postgres"],
    )
