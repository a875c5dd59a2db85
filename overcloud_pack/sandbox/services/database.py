"""The database server that the shape chose, for Keystone, Heat, Mistral and the locks of several nodes."""

from collections.abc import Iterator

from overcloud_pack.sandbox.rows import Row
from overcloud_pack.sandbox.services import compute, mariadb, postgres
from overcloud_pack.sandbox.state import State

SERVERS = {"postgresql": postgres, "mariadb": mariadb}
# A row waits only for those that are in the table.
NEEDS = ("postgres", "postgres-databases", "mariadb")


def of_mistral(release: str | None) -> str:
    """Each release has its own, since none can read a later one's tables."""
    return f"mistral_{release.replace('.', '_')}" if release else "mistral"


def url(state: State, name: str, for_locks: bool = False) -> str:
    return str(SERVERS[state.shape.database].url(state, name, for_locks))


def rows(state: State) -> Iterator[Row]:
    names = ["keystone", "heat", "locks", of_mistral(state.shape.mistral)]
    databases = {state.shape.database: names}
    if "compute" in state.shape.extras:
        databases.setdefault("mariadb", []).extend(compute.DATABASES)
    for server, held in databases.items():
        yield from SERVERS[server].rows(state, held)
