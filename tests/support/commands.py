"""Runs the command line against a project in memory: each workflow is its one action."""

import contextlib
import uuid
from types import SimpleNamespace

from click.testing import CliRunner

from docs._ext import interface
from overcloud_pack.cli import main
from overcloud_pack.client import Client, Execution

# Outputs that a workflow does not take by name from its action's result.
_RESHAPED = {"tripleo.plan_management.v1.list_plans": lambda names: {"plans": names}}


class MemoryClient(Client):
    def __init__(self, project):
        self.project, self.started = project, []
        self.session = SimpleNamespace(get_project_id=lambda: project.cloud.project_id)

    def start(self, workflow, inputs=None):
        spec, inputs = interface.workflows()[workflow], inputs or {}
        assert inputs.keys() <= spec.inputs.keys(), f"Mistral would refuse these inputs of {workflow}"
        self.started.append((workflow, inputs))
        [task] = spec.spec["tasks"].values()
        given = {
            name: inputs[source]
            for name, value in task["input"].items()
            if (source := str(value).strip("<%$. >")) in inputs
        }
        result, error = self.project.attempt(task["action"], **given)
        if error:
            return Execution(uuid.uuid4().hex, workflow, "ERROR", None, {"error": error})
        result = _RESHAPED.get(workflow, dict)(result)
        output = {name: result.get(name) for name in spec.outputs}
        return Execution(uuid.uuid4().hex, workflow, "SUCCESS", None, output)

    def wait(self, execution, timeout=None, on_task=None):
        return execution


def command_line(project, monkeypatch):
    """A function that runs a command, checks its exit status and returns click's result."""
    client = MemoryClient(project)
    monkeypatch.setattr("overcloud_pack.cli.common.log_in", lambda user: client)
    monkeypatch.setattr(
        "overcloud_pack.cli.pushing.uploaded",
        lambda _, content: contextlib.nullcontext(project.source(content)),
    )
    monkeypatch.setattr(
        "overcloud_pack.cli.pulling.download",
        lambda _, url: project.swift.get(*url.removeprefix("swift://").split("/", 1)).content,
    )

    def cli(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    cli.client = client
    return cli


def write(folder, files):
    """Files by their paths in the folder, as text or bytes."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
