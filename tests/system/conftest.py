"""Fixtures for tests that run on the sandbox's real services."""

import functools
import http.server
import os
import threading
import uuid
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

from overcloud_pack.cli import main
from overcloud_pack.local.client import LocalClient
from overcloud_pack.sandbox import Sandbox
from tests.support.commands import write
from tests.system.support.agents import new_server  # noqa: F401
from tests.system.support.cloud import Cloud

CHECKOUT = Path(__file__).parents[2]
NOT_LOADED_BY_MISTRAL = {"cli", "client", "sandbox"}


def _runs_old_code(sandbox):
    changed = max(
        path.stat().st_mtime
        for package in ("murano_actions", "overcloud_pack", "tripleo_actions")
        for path in (CHECKOUT / package).rglob("*.py")
        if path.relative_to(CHECKOUT).parts[1] not in NOT_LOADED_BY_MISTRAL
    )
    pids = [process.pid for name, process in sandbox.status().items() if name.startswith("mistral-")]
    return any(pid and psutil.Process(pid).create_time() < changed for pid in pids)


def _refuse_beside_others(*_names, **_settings):
    pytest.fail(
        "Other tests are using the sandbox. One that stops a service belongs in tests/system/outages."
    )


@pytest.fixture(scope="session")
def sandbox():
    """The checkout's sandbox, with today's code and workbooks. It is left as it was found, up or down."""
    sandbox = Sandbox(progress=print)
    was_running = sandbox.running
    if was_running and _runs_old_code(sandbox):
        sandbox.restart("mistral")
    sandbox.up()
    if os.environ.get("PYTEST_XDIST_WORKER"):
        sandbox.restart = sandbox.stop = _refuse_beside_others
    yield sandbox
    if not was_running:
        sandbox.down()


@pytest.fixture(scope="session")
def _local_settings(tmp_path_factory):
    """In place of the user's own, so that a local engine trusts the source that the sandbox trusts."""
    settings = {"overcloud-pack/tests.conf": "[overcloud_pack]\ntrusted_source_hosts = localhost\n"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(write(tmp_path_factory.mktemp("config"), settings)))
        yield


def _connect(sandbox, user, request):
    """`tox -e local` runs the same tests on a local engine."""
    if os.environ.get("OVERCLOUD_PACK_ENGINE") != "local":
        yield Cloud(sandbox.client(user))
        return
    request.getfixturevalue("_local_settings")
    client = LocalClient(sandbox.session(user), sandbox.describe_login(user))
    client.start_engine()
    yield Cloud(client)
    client.stop_engine()


@pytest.fixture(scope="session")
def cloud(sandbox, request):
    yield from _connect(sandbox, "demo", request)


@pytest.fixture(scope="session")
def other_cloud(sandbox, request):
    yield from _connect(sandbox, "other", request)


@pytest.fixture(scope="session")
def admin_cloud(sandbox):
    return Cloud(sandbox.client("admin"))


@pytest.fixture
def cli(sandbox):
    """Runs a command in this process, and checks its exit status."""

    def cli(*arguments, status=0, user="demo"):
        environment = {**sandbox.environment(user), "OS_CLOUD": None}
        result = CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        return result

    return cli


@pytest.fixture
def plan_name():
    return f"plan-{uuid.uuid4().hex[:10]}"


@pytest.fixture(scope="session")
def web(tmp_path_factory):
    """Serves the files in ``root`` at ``url``, whose host the sandbox trusts as a source."""
    root = tmp_path_factory.mktemp("web")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(root=root, url=f"http://localhost:{server.server_port}")
        server.shutdown()
