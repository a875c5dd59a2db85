"""A plan's previews and deployments, and commands on its servers."""

from typing import Any, cast

from overcloud_pack.client.executions import Execution, explained
from overcloud_pack.client.handle import Handle
from overcloud_pack.client.jobs import Jobs, run_job, start_job
from overcloud_pack.results import Deletions, Drift, Log, Outputs, Servers, Status, StoredPreview


class Deployments(Handle):
    def status(self, limit: int | None = None) -> Status:
        return cast(Status, self._read("deployment.get_deployment_status", limit=limit))

    def read_preview(self, preview_id: str) -> StoredPreview:
        return cast(StoredPreview, self._read("deployment.get_preview", preview_id=preview_id))

    def outputs(self, reveal: bool = False) -> dict[str, Any]:
        return self.describe_outputs(reveal)["outputs"]

    def describe_outputs(self, reveal: bool = False) -> Outputs:
        """With `reveal`, masked values are read from Heat itself, so that none enters an execution."""
        found = cast(Outputs, self._read("deployment.get_outputs"))
        if reveal and found["masked"]:
            url = f"{self.client.endpoint('orchestration')}/stacks/{self.name}/{found['stack_id']}"
            with explained("read the stack's outputs from Heat"):
                listed = self.client.session.get(url, log=False).json()["stack"]["outputs"]
            found["outputs"] = {output["output_key"]: output.get("output_value") for output in listed}
            found["masked"] = []
        return found

    def log(
        self, deployment_id: str | None = None, server: str | None = None, with_output: bool = True
    ) -> Log:
        """Heat's events and the steps of a deployment, by default the newest."""
        inputs = {"deployment_id": deployment_id, "server": server, "with_output": with_output}
        return cast(Log, self._read("deployment.get_deployment_log", **inputs))

    def servers(self) -> Servers:
        """`servers` has each one's addresses, agent and steps, and `inventory` is for Ansible."""
        return cast(Servers, self._read("configuration.list_servers"))

    def command_output(self, execution: Execution) -> dict[str, dict[str, str]]:
        """The last lines that `start_on_servers` has printed, on each server where it still runs."""
        return dict(self._read("configuration.get_command_output", execution_id=execution.id)["servers"])

    def preview_undeploy(self) -> Deletions:
        return cast(Deletions, self._read("deployment.preview_undeploy"))

    def read_drift(self) -> Drift:
        """As `drift`, but it leaves no execution, and has under a minute."""
        return cast(Drift, self._read("deployment.detect_drift"))

    drift = run_job(Jobs.drift)
    preview = run_job(Jobs.preview)
    deploy = run_job(Jobs.deploy)
    approve = run_job(Jobs.approve)
    reject = run_job(Jobs.reject)
    cancel = run_job(Jobs.cancel)
    start = start_job(Jobs.deploy)
    start_undeploy = start_job(Jobs.undeploy)
    start_cancel = start_job(Jobs.cancel)
    start_on_servers = start_job(Jobs.run_on_servers)
