"""The table of everything that a sandbox runs. Each service's module gives its rows."""

from overcloud_pack.sandbox.rows import Process, Row
from overcloud_pack.sandbox.services import heat, keystone, mistral, postgres, rabbitmq, swift
from overcloud_pack.sandbox.state import State

CORE = (postgres.rows, rabbitmq.rows, keystone.rows, swift.rows, heat.rows, mistral.rows)


def table(state: State) -> list[Row]:
    return [row for rows in CORE for row in rows(state)]


def processes(state: State) -> list[Process]:
    return [row for row in table(state) if isinstance(row, Process)]
