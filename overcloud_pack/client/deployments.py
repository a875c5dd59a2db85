"""A plan's previews and deployments, and commands on its servers."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from overcloud_pack.client.actions import read
from overcloud_pack.client.executions import Execution, explained
from overcloud_pack.client.handle import Handle
from overcloud_pack.client.results import Decision, Deletions, Deployed, Drift, Log, Outputs, Preview, Status

_DEPLOYMENT = "tripleo.deployment.v1"


class Deployments(Handle):
    def status(self) -> Status:
        return cast(
            Status, read(self.client, "tripleo.deployment.get_deployment_status", {"plan": self.name})
        )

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

    def servers(self) -> dict[str, Any]:
        """`servers` has each one's addresses, agent and steps, and `inventory` is for Ansible."""
        return dict(self._read("configuration.list_servers"))

    def command_output(self, execution: Execution) -> dict[str, dict[str, str]]:
        """The last lines that `start_on_servers` has printed, on each server where it still runs."""
        return dict(self._read("configuration.get_command_output", execution_id=execution.id)["servers"])

    def drift(self) -> Drift:
        return cast(Drift, self._run(f"{_DEPLOYMENT}.detect_drift"))

    def preview(self, revision: int | None = None, **inputs: Any) -> Preview:
        """`inputs` are those of preview_plan."""
        return cast(Preview, self._run(f"{_DEPLOYMENT}.preview_plan", revision=revision, **inputs))

    def start(
        self,
        revision: int | None = None,
        *,
        preview_id: str | None = None,
        allow_destroy: bool = False,
        approval: bool = False,
        timeout: int | None = None,
        steps: bool = True,
        **inputs: Any,
    ) -> Execution:
        """Start a deployment. Without `steps`, only Heat runs, and `inputs` may be those of deploy_plan."""
        if not steps:
            inputs.setdefault("run_steps", False)
        return self._act(
            f"{_DEPLOYMENT}.{'deploy_and_configure' if steps else 'deploy_plan'}",
            revision=revision,
            preview_id=preview_id,
            allow_destroy=allow_destroy,
            approval=approval,
            timeout=timeout,
            **inputs,
        )

    def deploy(self, revision: int | None = None, **options: Any) -> Deployed:
        """Start a deployment, and wait for its end, through any wait for approval."""
        return cast(Deployed, self.result(self.start(revision, **options)))

    def preview_undeploy(self) -> Deletions:
        return cast(Deletions, self._read("deployment.preview_undeploy"))

    def start_undeploy(self, timeout: int | None = None, **inputs: Any) -> Execution:
        return self._act(f"{_DEPLOYMENT}.undeploy_plan", timeout=timeout, **inputs)

    def approve(self, deployment_id: str | None = None) -> Decision:
        return self._decide("approve", deployment_id=deployment_id)

    def reject(self, deployment_id: str | None = None) -> Decision:
        return self._decide("reject", deployment_id=deployment_id, reason=self.reason)

    def cancel(self, deployment_id: str | None = None, rollback: bool = False) -> Decision:
        """Returns once Heat has stopped or rolled back."""
        return cast(Decision, self.result(self.start_cancel(deployment_id, rollback)))

    def start_cancel(self, deployment_id: str | None = None, rollback: bool = False) -> Execution:
        inputs = {"deployment_id": deployment_id, "rollback": rollback, "reason": self.reason}
        return self._act(f"{_DEPLOYMENT}.cancel_deployment", **inputs)

    def start_on_servers(
        self,
        *,
        role: str | None = None,
        servers: Sequence[str] = (),
        command: str | None = None,
        script: str | None = None,
        variables: Mapping[str, Any] | None = None,
        concurrency: int | None = None,
        seconds: int | None = None,
    ) -> Execution:
        """The execution's `results` has each server's output, even if it fails."""
        return self._act(
            "tripleo.configuration.v1.run_on_servers",
            role=role,
            servers=list(servers) or None,
            command=command,
            script=script,
            parameters=dict(variables) if variables else None,
            concurrency=concurrency,
            agent_timeout=seconds,
        )

    def _decide(self, what: str, **inputs: Any) -> Decision:
        return cast(Decision, self.result(self._act(f"{_DEPLOYMENT}.{what}_deployment", **inputs)))
