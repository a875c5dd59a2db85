"""What each of a plan's servers was given and has done, kept beside the plan's revisions."""

import json
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import BaseModel

from overcloud_pack.swift import Swift, Upload
from tripleo_actions.store import names
from tripleo_actions.store.manifest import versioned

FORMAT = 1

_READERS = 4


class Done(BaseModel):
    inputs: str
    """A digest of all that the step was run with."""
    result: Any


class ServerRecord(BaseModel):
    format: int = FORMAT
    agent: str
    user_data: str | None = None
    """A swift:// reference."""
    steps: dict[str, Done] = {}


class ServerRecords:
    def __init__(self, swift: Swift, plan_name: str) -> None:
        self._swift = swift
        self._container = names.history_container(plan_name)

    def agents(self) -> list[str]:
        listed = self._swift.listing(self._container, names.SERVERS_PREFIX) or []
        return [entry.name.removeprefix(names.SERVERS_PREFIX) for entry in listed]

    def get(self, agent: str) -> ServerRecord:
        name = names.SERVERS_PREFIX + agent
        stored = self._swift.get(self._container, name)
        return ServerRecord.model_validate(
            versioned(stored.content, FORMAT, name) if stored else {"agent": agent}
        )

    def get_many(self, agents: Iterable[str]) -> dict[str, ServerRecord]:
        with ThreadPoolExecutor(_READERS) as pool:
            return {record.agent: record for record in pool.map(self.get, agents)}

    def put(self, *records: ServerRecord) -> None:
        uploads = [
            Upload(names.SERVERS_PREFIX + each.agent, each.model_dump_json().encode(), {}) for each in records
        ]
        self._swift.put_many(self._container, uploads)

    def forget(self, agents: Iterable[str]) -> None:
        self._swift.delete_many(self._container, [names.SERVERS_PREFIX + agent for agent in agents])

    def stage(self, deployment_id: str, files: Mapping[str, bytes], parameters: Mapping[str, Any]) -> str:
        """Put a step's inputs where agents' workflows read them, so that no secret passes through Mistral."""
        folder = f"{names.STAGED_PREFIX}{deployment_id}/"
        contents = {**files, **{name: json.dumps(values).encode() for name, values in parameters.items()}}
        self._swift.put_many(
            self._container, [Upload(folder + name, each, {}) for name, each in contents.items()]
        )
        return f"swift://{self._container}/{folder}"

    def clear_stage(self) -> None:
        listed = self._swift.listing(self._container, names.STAGED_PREFIX) or []
        self._swift.delete_many(self._container, [entry.name for entry in listed])
