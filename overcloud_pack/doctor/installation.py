"""The installation under examination, as a client of Mistral sees it."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from overcloud_pack.client import Client, ClientError
from overcloud_pack.client.executions import explained
from overcloud_pack.doctor.node import Node
from overcloud_pack.engine import wording

# The broker deals calls to the nodes in turn, so this many without a new answer means that all have answered.
_CALLS_WITHOUT_NEWS = 8
_LONGEST_CAUSE = 300


@dataclass
class Census:
    engines: dict[str, Node] = field(default_factory=dict)
    executors: dict[str, Node] = field(default_factory=dict)
    failures: set[str] = field(default_factory=set)

    @property
    def nodes(self) -> list[Node]:
        return [*self.engines.values(), *self.executors.values()]


class Installation:
    def __init__(self, client: Client) -> None:
        self.client = client

    @cached_property
    def census(self) -> Census:
        census, calls_without_news = Census(), 0
        while calls_without_news < _CALLS_WITHOUT_NEWS:
            known = len(census.nodes)
            try:
                answer = self.call("pack.doctor.describe_nodes")
                engine, executor = Node(**answer["engine"]), Node(**answer["executor"])
                census.engines[engine.name], census.executors[executor.name] = engine, executor
            except ClientError as error:
                census.failures.add(str(error).partition("\n")[0][:_LONGEST_CAUSE])
                # Each further call to a node that does not answer would take a whole timeout.
                if wording.means_no_answer(str(error)):
                    break
            calls_without_news = 0 if len(census.nodes) > known else calls_without_news + 1
        return census

    def call(self, action: str, **inputs: Any) -> Any:
        with explained(f"run {action}"):
            execution = self.client.mistral.action_executions.create(action, inputs, run_sync=True)
        result = json.loads(execution.output)["result"]
        if execution.state != "SUCCESS":
            raise ClientError(result["message"] if isinstance(result, dict) else str(result))
        return result

    def on_each_executor(self, action: str, **inputs: Any) -> list[Any]:
        """Raises if any executor fails."""
        return [self.call(action, **inputs) for _ in self.census.executors]
