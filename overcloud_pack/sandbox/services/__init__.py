"""The table of everything that a sandbox runs. Each service's module gives its rows."""

from overcloud_pack.sandbox.rows import Process, Row
from overcloud_pack.sandbox.services import (
    compute,
    database,
    heat,
    horizon,
    keystone,
    mistral,
    rabbitmq,
    store,
    zaqar,
)
from overcloud_pack.sandbox.state import State

CORE = (database.rows, rabbitmq.rows, keystone.rows, store.rows, heat.rows, mistral.rows)
EXTRAS = {"compute": compute.rows, "ui": horizon.rows, "zaqar": zaqar.rows}


def build_table(state: State) -> list[Row]:
    chosen = [*CORE, *(EXTRAS[name] for name in sorted(state.shape.extras))]
    return [row for rows in chosen for row in rows(state)]


def list_processes(state: State) -> list[Process]:
    return [row for row in build_table(state) if isinstance(row, Process)]
