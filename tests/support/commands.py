"""Runs the command line against a project in memory: each workflow is its last action."""

import contextlib
import sys
import uuid
from types import SimpleNamespace

from click.testing import CliRunner

from docs._ext import interface
from overcloud_pack.cli import main
from overcloud_pack.client import Client, Execution
from overcloud_pack.client.actions import READ


class MemoryClient(Client):
    def __init__(self, project):
        self.project, self.started = project, []
        self.session = SimpleNamespace(get_project_id=lambda: project.cloud.project_id)
        self.mistral = SimpleNamespace(executions=SimpleNamespace(delete=lambda *_, **__: None))

    def start(self, workflow, inputs=None):
        spec, inputs = interface.workflows()[workflow], inputs or {}
        assert inputs.keys() <= spec.inputs.keys(), f"Mistral would refuse these inputs of {workflow}"
        if workflow != READ:
            self.started.append((workflow, inputs))
        task = [*spec.spec["tasks"].values()][-1]
        given = {
            name: inputs[source]
            for name, value in task["input"].items()
            if (source := str(value).strip("<%$. >")) in inputs
        }
        result, error = self.project.attempt(task["action"], **given)
        if error:
            return Execution(uuid.uuid4().hex, workflow, "ERROR", None, {"error": error})
        result = {"result": result} if workflow == READ else result or {"message": "Done."}
        output = {name: result.get(name) for name in spec.outputs}
        return Execution(uuid.uuid4().hex, workflow, "SUCCESS", None, output)

    def wait(self, execution, timeout=None, on_task=None, until=None):
        return execution


def command_line(project, monkeypatch):
    """A function that runs a command, checks its exit status and returns click's result."""
    client = MemoryClient(project)
    for name, module in list(sys.modules.items()):
        if name.startswith("overcloud_pack.cli.") and hasattr(module, "connect"):
            monkeypatch.setattr(module, "connect", lambda *_: client)
    for module in ("cli.pushing", "client.plans"):
        monkeypatch.setattr(
            f"overcloud_pack.{module}.uploaded",
            lambda _, content: contextlib.nullcontext(project.source(content)),
        )
    for module in ("cli.pulling", "client.plans"):
        monkeypatch.setattr(
            f"overcloud_pack.{module}.download",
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
