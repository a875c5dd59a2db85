"""Reads an execution for the messages that tell of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Execution:
    id: str
    root_id: str | None
    workflow: str
    input: Mapping[str, Any]
    output: Mapping[str, Any]


@dataclass(frozen=True)
class Record:
    execution: Execution
    sealed_credentials: str | None
    parent_workflow: str | None
    ended: bool


def read(execution_id: str) -> Record:
    from mistral.db.v2 import api

    with api.transaction(read_only=True):
        stored = api.get_workflow_execution(execution_id)
        execution = Execution(
            id=stored.id,
            root_id=stored.root_execution_id,
            workflow=stored.workflow_name,
            input=dict(stored.input or {}),
            output=dict(stored.output or {}),
        )
        parent = stored.task_execution
        return Record(
            execution,
            sealed_credentials=(stored.context or {}).get("credentials"),
            parent_workflow=parent and parent.workflow_name,
            ended=stored.state in ("SUCCESS", "ERROR", "CANCELLED"),
        )
