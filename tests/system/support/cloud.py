"""One project's view of the sandbox, for tests."""

import json

import heatclient.client
import swiftclient.client

from overcloud_pack.caching import cached_property

WAIT_SECONDS = 180


def _describe(execution):
    output = json.dumps(execution.output, indent=2)
    return (
        f"{execution.workflow} ({execution.id}) ended as {execution.state}: {output}\n{execution.state_info}"
    )


class Cloud:
    def __init__(self, client):
        self.client = client
        self.session = client.session
        self.mistral = client.mistral
        self.project_id = client.session.get_project_id()

    @cached_property
    def swift(self):
        return swiftclient.client.Connection(session=self.session)

    @cached_property
    def heat(self):
        return heatclient.client.Client("1", session=self.session, service_type="orchestration")

    def start(self, workflow, /, **inputs):
        return self.client.start(workflow, inputs)

    def wait(self, execution, timeout=WAIT_SECONDS):
        return self.client.wait(execution, timeout)

    def run(self, workflow, /, **inputs):
        """Run a workflow that must succeed, and return its output."""
        execution = self.wait(self.start(workflow, **inputs))
        assert execution.state == "SUCCESS", _describe(execution)
        return execution.output

    def fail(self, workflow, /, **inputs):
        """Run a workflow that must fail, and return its ``error``."""
        execution = self.wait(self.start(workflow, **inputs))
        assert execution.state == "ERROR", _describe(execution)
        assert execution.output.get("status") == "FAILED", _describe(execution)
        return execution.output["error"]

    def action(self, name, /, **inputs):
        """Run an action that must succeed, and return its result."""
        return self._run_action(name, inputs, "SUCCESS")

    def action_error(self, name, /, **inputs):
        """Run an action that must fail, and return its error."""
        return self._run_action(name, inputs, "ERROR")

    def _run_action(self, name, inputs, expected_state):
        execution = self.mistral.action_executions.create(name, inputs, run_sync=True)
        result = json.loads(execution.output)["result"]
        assert execution.state == expected_state, f"{name} ended as {execution.state}: {result}"
        return result
