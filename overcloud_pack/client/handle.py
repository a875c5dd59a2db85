"""What every part of a plan's interface shares: its name, and how workflows are run for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from overcloud_pack.client.actions import read, result_of
from overcloud_pack.client.executions import Client, Execution
from overcloud_pack.client.transfer import start_privately

Waiter = Callable[[Execution], Execution]
Result = TypeVar("Result", covariant=True)


@dataclass(frozen=True)
class Job(Generic[Result]):
    """A workflow with its inputs, which a caller may run to its end or only start."""

    client: Client
    workflow: str
    inputs: dict[str, Any]
    waiter: Waiter | None = None

    def start(self) -> Execution:
        return start_privately(self.client, self.workflow, self.inputs)

    def run(self) -> Result:
        """Raises `Refused` if the workflow fails."""
        result: Any = result_of(self.client, (self.waiter or self.client.wait)(self.start()))
        return result  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Handle:
    client: Client
    name: str
    dry_run: bool = False
    reason: str | None = None
    expected_revision: int | str | None = None
    waiter: Waiter | None = None
    """Waits for an execution in place of `client.wait`, for example to show progress."""

    def result(self, execution: Execution) -> Any:
        """Wait for an execution, and return its whole output. Raises `Refused` if it failed."""
        return result_of(self.client, (self.waiter or self.client.wait)(execution))

    def _read(self, action: str, /, **inputs: Any) -> Any:
        return read(self.client, f"tripleo.{action}", {"container": self.name, **inputs})
