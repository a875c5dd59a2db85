"""A stage of a system: several plans that are previewed and deployed as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from overcloud_pack import results
from overcloud_pack.client.actions import read
from overcloud_pack.client.executions import Client, Execution
from overcloud_pack.client.handle import Job, Waiter
from overcloud_pack.client.transfer import uploaded

SYSTEM = "tripleo.system.v1"


@dataclass(frozen=True)
class System:
    client: Client
    name: str
    """As NAME-STAGE."""
    waiter: Waiter | None = None

    def preview(self, bundle: bytes, operation: str = "deploy") -> results.SystemPreview:
        """`bundle` is a tarball with a PLAN.tar.gz for each plan."""
        with uploaded(self.client, bundle) as url:
            found = self._job("preview_system", source_url=url, operation=operation).run()
        return cast(results.SystemPreview, found)

    def start(self, preview: results.SystemPreview, /, **inputs: Any) -> Execution:
        """Do what the preview showed. `inputs` are those of deploy_system or undeploy_system."""
        return self._job(f"{preview['operation']}_system", preview_id=preview["preview_id"], **inputs).start()

    def reject(self, preview_id: str) -> results.Outcome:
        return cast(results.Outcome, self._job("reject_system", preview_id=preview_id).run())

    def status(self, plans: Sequence[str] = ()) -> results.SystemStatus:
        return cast(results.SystemStatus, self._read("get_status", plans=list(plans) or None))

    def read_preview(self, preview_id: str) -> results.SystemPreview:
        return cast(results.SystemPreview, self._read("get_preview", preview_id=preview_id))

    def read_progress(self, preview_id: str) -> results.SystemRun:
        return cast(results.SystemRun, self._read("get_progress", preview_id=preview_id))

    def _job(self, workflow: str, /, **inputs: Any) -> Job[Any]:
        return Job(self.client, f"{SYSTEM}.{workflow}", {"system": self.name, **inputs}, self.waiter)

    def _read(self, action: str, /, **inputs: Any) -> Any:
        return read(self.client, f"tripleo.system.{action}", {"system": self.name, **inputs})
