"""The installation under examination, as a client of Mistral sees it."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from overcloud_pack.caching import cached_property
from overcloud_pack.client import Client, ClientError
from overcloud_pack.client.executions import FINAL_STATES, Execution, explained
from overcloud_pack.doctor.node import Node
from overcloud_pack.engine import wording
from overcloud_pack.engine.releases import Release

# The broker deals calls to the nodes in turn, so this many without a new answer means that all have answered.
_CALLS_WITHOUT_NEWS = 8
_LONGEST_CAUSE = 300
# Longer than the default request_timeout, so that a silent service is named by the executor.
WORKFLOW_SECONDS = 90
_ONE_ACTION = """
version: '2.0'
{name}:
  input: [action, input]
  output: {{result: <% task(only).result %>}}
  output-on-error: {{result: <% task(only).result %>}}
  tasks:
    only:
      action: <% $.action %>
      input: <% $.input %>
"""


@dataclass
class NodeInventory:
    engines: dict[str, Node] = field(default_factory=dict)
    executors: dict[str, Node] = field(default_factory=dict)
    failures: set[str] = field(default_factory=set)

    @property
    def nodes(self) -> list[Node]:
        return [*self.engines.values(), *self.executors.values()]


class Installation:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._one_action: str | None = None

    @cached_property
    def inventory(self) -> NodeInventory:
        inventory, calls_without_news = NodeInventory(), 0
        while calls_without_news < _CALLS_WITHOUT_NEWS:
            known = len(inventory.nodes)
            try:
                answer = self._call_directly("pack.doctor.describe_nodes", {})
                engine, executor = Node(**answer["engine"]), Node(**answer["executor"])
                inventory.engines[engine.name], inventory.executors[executor.name] = engine, executor
            except ClientError as error:
                inventory.failures.add(str(error).partition("\n")[0][:_LONGEST_CAUSE])
                # Each further call to a node that does not answer would take a whole timeout.
                if wording.means_no_answer(str(error)):
                    break
            calls_without_news = 0 if len(inventory.nodes) > known else calls_without_news + 1
        return inventory

    @property
    def release(self) -> Release:
        """The oldest Mistral among the nodes that answered."""
        found = (node.release for node in self.inventory.nodes)
        return min(found, key=lambda release: release.major, default=Release("unknown"))

    @contextmanager
    def sparing_the_engine(self) -> Iterator[None]:
        """Run actions through a trial workflow. A direct call holds an engine's transaction until it ends."""
        name = f"overcloud-pack-doctor-{uuid.uuid4().hex[:8]}"
        # A task for a node that lacks the pack would hang, and the checks will say why Mistral refuses.
        if not self.inventory.failures:
            with suppress(ClientError), explained("store a trial workflow"):
                self.client.mistral.workflows.create(_ONE_ACTION.format(name=name))
                self._one_action = name
        try:
            yield
        finally:
            if self._one_action:
                self._one_action = None
                with explained("remove a trial workflow"):
                    self.client.mistral.workflows.delete(name)

    def call(self, action: str, **inputs: Any) -> Any:
        if not self._one_action:
            return self._call_directly(action, inputs)
        execution = self.run(self._one_action, action=action, input=inputs)
        silent = f"{action} was still {execution.state} after {WORKFLOW_SECONDS} s."
        return _read_result(execution.state, execution.output.get("result") or execution.state_info or silent)

    def run(self, workflow: str, **inputs: Any) -> Execution:
        """Run a workflow for a limited time, and leave no execution behind."""
        execution = self.client.start(workflow, inputs)
        try:
            execution = self.client.wait(execution, WORKFLOW_SECONDS)
        except ClientError:
            execution = self.client.get(execution.id)
        with explained("remove a trial execution"):
            if execution.state not in FINAL_STATES:
                self.client.mistral.executions.update(execution.id, "CANCELLED")
            self.client.mistral.executions.delete(execution.id)
        return execution

    def _call_directly(self, action: str, inputs: dict[str, Any]) -> Any:
        with explained(f"run {action}"):
            execution = self.client.mistral.action_executions.create(action, inputs, run_sync=True)
        return _read_result(execution.state, json.loads(execution.output)["result"])

    def run_on_each_executor(self, action: str, **inputs: Any) -> list[Any]:
        """Raises if any executor fails."""
        return [self.call(action, **inputs) for _ in self.inventory.executors]


def _read_result(state: str, result: Any) -> Any:
    if state != "SUCCESS":
        raise ClientError(result["message"] if isinstance(result, dict) else str(result))
    return result
