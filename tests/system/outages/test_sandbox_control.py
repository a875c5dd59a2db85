"""Starting, stopping and inspecting the sandbox."""

import os
import signal
import socket
import stat

import psutil
import pytest
from click.testing import CliRunner
from heatclient.exc import HTTPBadRequest

from overcloud_pack.cli import main
from overcloud_pack.client import ClientError
from overcloud_pack.sandbox import Sandbox, SandboxError
from tests.system.support.cloud import Cloud
from tests.system.support.sandbox_checks import addresses, family, pids

SLEEPER = """
version: "2.0"
{name}:
  tasks:
    nap:
      action: std.sleep seconds=2
      retry: {{count: 2, delay: 0}}
"""


def _alive(processes):
    _, left = psutil.wait_procs(processes, timeout=5)
    return [process for process in left if process.status() != psutil.STATUS_ZOMBIE]


def test_everything_is_on_loopback_and_private(sandbox):
    assert {"127.0.0.1"} <= addresses(sandbox) <= {"127.0.0.1", "::1"}
    assert stat.S_IMODE(sandbox.folder.stat().st_mode) == 0o700


def test_heat_sends_other_hosts_to_a_proxy_that_does_not_exist(sandbox, cloud):
    # A loopback address, but not the one that is exempt, so nothing leaves even if this breaks.
    url = sandbox.url("nowhere", "/template.yaml").replace("127.0.0.1", "127.0.0.2")
    with pytest.raises(HTTPBadRequest):
        cloud.heat.stacks.validate(template_url=url)
    assert "ProxyError" in sandbox.status()["heat-api"].log.read_text().rpartition("Fetching data")[2]


def test_status_lists_each_process_and_its_log(sandbox):
    result = CliRunner().invoke(main, "sandbox status")
    assert result.exit_code == 0
    assert str(sandbox.folder) in result.stdout
    for process in sandbox.status().values():
        [line] = [line.split() for line in result.stdout.splitlines() if line.startswith(f"{process.name} ")]
        assert line[1:3] == ["running", str(process.pid)]
        assert (sandbox.folder / line[-1]).is_file()


def test_up_starts_what_has_died_and_nothing_else(sandbox):
    before = pids(sandbox)
    victim = psutil.Process(before.pop("swift-account"))
    victim.kill()
    assert not _alive([victim])
    assert CliRunner().invoke(main, "sandbox status").exit_code == 1
    sandbox.up()
    after = pids(sandbox)
    assert after.pop("swift-account") not in (None, victim.pid)
    assert after == before


def test_restart_refuses_an_unknown_name_before_it_stops_anything(sandbox):
    before = pids(sandbox)
    with pytest.raises(SandboxError, match=r"nothing named nova.*swift-proxy"):
        sandbox.restart("keystone", "nova")
    assert pids(sandbox) == before


def _token_seconds(sandbox):
    session = sandbox.session()
    access = session.auth.get_access(session)
    return round((access.expires - access.issued).total_seconds(), -1)


@pytest.mark.slow
def test_keystone_takes_another_token_lifetime_for_a_while(sandbox):
    with sandbox.token_lifetime(30):
        assert _token_seconds(sandbox) == 30
    assert _token_seconds(sandbox) == 3600


@pytest.mark.slow
def test_a_workflow_outlives_its_executor(sandbox, cloud, plan_name):
    cloud.mistral.workflows.create(SLEEPER.format(name=plan_name))
    execution = cloud.start(plan_name)
    with pytest.raises(ClientError, match="still RUNNING"):
        cloud.wait(execution, timeout=0.7)
    os.kill(sandbox.pid("mistral-executor"), signal.SIGKILL)
    sandbox.restart("mistral-executor")
    assert cloud.wait(execution, timeout=50).state == "SUCCESS"
    cloud.mistral.workflows.delete(plan_name)


@pytest.mark.slow
def test_data_survives_down_and_up_even_if_a_port_is_taken_meanwhile(sandbox, cloud, plan_name):
    cloud.swift.put_container(plan_name)
    cloud.swift.put_object(plan_name, "file", b"kept")
    processes, shape = family(sandbox), sandbox.shape
    [port] = sandbox.status()["swift-object"].ports
    sandbox.down()
    try:
        assert not _alive(processes)
        with socket.create_server(("127.0.0.1", port)):
            sandbox.up(shape)
    finally:
        sandbox.up(shape)
    assert Cloud(sandbox.client()).swift.get_object(plan_name, "file")[1] == b"kept"


@pytest.mark.slow
def test_a_failed_up_leaves_nothing_running_and_shows_the_log(sandbox, tmp_path):
    shape = sandbox.shape
    broken = Sandbox(tmp_path)
    (tmp_path / "sandbox.lock").touch()
    (tmp_path / "keystone").mkdir()
    (tmp_path / "keystone/token-keys").write_text("a file, where Keystone wants a folder")
    sandbox.down()
    before = set(psutil.Process().children(recursive=True))
    try:
        with pytest.raises(SandboxError, match=r"(?s)keystone-database ended.*last lines.*token-keys"):
            broken.up()
        assert not broken.running
        assert not _alive(set(psutil.Process().children(recursive=True)) - before)
    finally:
        broken.down()
        sandbox.up(shape)
