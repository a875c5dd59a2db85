"""Runs the command line against a project in memory."""

from types import SimpleNamespace
from urllib.parse import unquote

from click.testing import CliRunner

from overcloud_pack import private_inputs
from overcloud_pack.cli import main
from overcloud_pack.client import Client, Execution
from overcloud_pack.client.actions import READ
from tests.support import workflows


class MemorySession:
    """The requests that the client itself makes of Swift."""

    def __init__(self, project):
        self._project = project

    def get_project_id(self):
        return self._project.cloud.project_id

    def request(self, url, method, **_):
        if method == "PUT":
            self._project.swift.put_container(self._place(url)[0])
        return SimpleNamespace(status_code=200, content=b"")

    def put(self, url, data, **_):
        self._project.swift.put(*self._place(url), data)

    def get(self, url, **_):
        return self._project.swift.get(*self._place(url))

    def delete(self, url):
        container, name = self._place(url)
        self._project.swift.delete_many(container, [name])

    def _place(self, url):
        return unquote(url.removeprefix(f"{self._project.swift.public_url}/")).split("/", 1)


class MemoryClient(Client):
    def __init__(self, project):
        self.project, self.started = project, []
        # All that Mistral's database would hold.
        self.stored = []
        self.session = MemorySession(project)
        self.mistral = SimpleNamespace(executions=SimpleNamespace(delete=lambda *_, **__: None))

    def endpoint(self, service_type):
        return self.project.swift.public_url

    def start(self, workflow, inputs=None):
        inputs = dict(inputs or {})
        if workflow != READ:
            self.started.append((workflow, inputs))
        ran = workflows.Execution(self.project, workflow, inputs, self.project.cloud.user_name).run()
        uploads = tuple(filter(private_inputs.is_reference, inputs.values()))
        self.stored.append([inputs, ran.results, ran.output])
        return Execution(ran.id, workflow, ran.state, None, ran.output or {}, uploads)

    def wait(self, execution, timeout=None, on_task=None, until=None):
        self.discard(*execution.uploads)
        return execution


def command_line(project, monkeypatch):
    """A function that runs a command, checks its exit status and returns click's result."""
    client = MemoryClient(project)

    def cli(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(
            main, list(map(str, arguments)), input=stdin, obj=client, catch_exceptions=False
        )
        assert status in (None, result.exit_code), result.output
        return result

    cli.client = client
    return cli


def write(folder, files):
    """Files by their paths in the folder, as text or bytes."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
