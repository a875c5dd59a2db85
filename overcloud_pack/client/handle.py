"""What every part of a plan's interface shares: its name, and how workflows are run for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from overcloud_pack.client.actions import read, result_of
from overcloud_pack.client.executions import Client, Execution
from overcloud_pack.client.results import Change
from overcloud_pack.client.transfer import start_privately

PLANS = "tripleo.plan_management.v1"

Waiter = Callable[[Execution], Execution]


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

    def _start(self, workflow: str, /, **inputs: Any) -> Execution:
        given = {name: value for name, value in inputs.items() if value is not None}
        return start_privately(self.client, workflow, {"container": self.name, **given})

    def _run(self, workflow: str, /, **inputs: Any) -> Any:
        return self.result(self._start(workflow, **inputs))

    def _act(self, workflow: str, /, **inputs: Any) -> Execution:
        """Start what has no dry run, and so must not be taken for one."""
        if self.dry_run:
            raise ValueError(f"{workflow} has no dry run.")
        return self._start(workflow, **inputs)

    def _change(self, workflow: str, /, **inputs: Any) -> Change:
        options = {
            "dry_run": self.dry_run,
            "reason": self.reason,
            "expected_revision": self.expected_revision,
        }
        return cast(Change, self._run(workflow, **options, **inputs))
