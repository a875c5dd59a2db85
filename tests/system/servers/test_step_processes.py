"""A step on a real agent that dies, freezes or takes too long. The fleet runs in the test's process."""

import configparser
import os
import signal
import time

import psutil
import pytest
from oslo_config import cfg

from murano_actions.config import GROUP
from overcloud_pack.agent_interface.agent_work import SILENT_SECONDS, Template
from overcloud_pack.agent_interface.fleet import START_SECONDS
from tests.support.fleet import Run, command
from tests.support.project import Project
from tests.system.support.agents import (
    wait_until,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def server(new_server):
    return new_server().boot()


@pytest.fixture
def start(sandbox, server):
    settings = configparser.ConfigParser(interpolation=None, default_section="")
    settings.read(sandbox.mistral_config)
    for option, value in settings[GROUP].items():
        cfg.CONF.set_override(option, value, GROUP)
    cloud = Project.on_services(sandbox.client("demo").session).cloud

    def begin(work, **job):
        work = command(work, [server.name]) if isinstance(work, str) else work
        run = Run(cloud, work, [server.name], known_agents=[server.name], **job)
        run.slice()
        return run

    yield begin
    for option in settings[GROUP]:
        cfg.CONF.clear_override(option, GROUP)


def outcome(run):
    wait_until(lambda: not run.slice().is_open)
    return run.slice()


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "end", [pytest.param("kill", marks=pytest.mark.smoke), "stop", "kill with its keeper"]
)
def test_the_first_run_is_over_before_a_restarted_agent_runs_the_step_again(server, start, tmp_path, end):
    first = tmp_path / "first"
    # The second run succeeds only if the first, which ignores SIGTERM, no longer holds the lock.
    script = f"exec 9>{tmp_path}/lock; flock -n 9 || exit 7; [ -e {first} ] && exit 0; "
    script += f"trap '' TERM; touch {first}; sleep 600"
    run = start(script, on_restart="rerun")
    wait_until(lambda: run.slice() and first.exists())
    if "keeper" in end:
        (keeper,) = (child for child in psutil.Process(server.pid).children() if "KEEPER" in child.environ())
        os.killpg(keeper.pid, signal.SIGKILL)
    os.kill(server.pid, signal.SIGTERM if end == "stop" else signal.SIGKILL)
    wait_until(lambda: not server.pid)
    server.boot()
    attempt = outcome(run)
    assert (attempt.state, attempt.error) == ("done", None)


def test_a_step_that_kills_its_group_leaves_the_agent_alone(server, start):
    agent = server.pid
    assert outcome(start("trap 'kill 0' EXIT; echo bye")).error["details"]["stdout"] == "bye"
    assert (outcome(start("true")).state, server.pid) == ("done", agent)


def test_output_comes_while_a_step_runs_and_is_kept_when_it_times_out(start):
    run = start("trap '' TERM; sleep 600 & echo $!; printf half >&2; wait", timeout=10)
    wait_until(lambda: run.slice() and run.output)
    (child,) = run.output[0].lines
    assert is_running(child)
    details = outcome(run).error["details"]
    assert (details["outcome"], details["stdout"], details["stderr"]) == ("stopped", child, "half")
    assert not is_running(child) and {lines.stream for lines in run.output} == {"stdout"}


def test_a_template_that_waits_in_python_is_stopped_too(server, start):
    content = b'{"FormatVersion": "2.0.0", "Body": "import time\\ntime.sleep(600)", "Scripts": {}}'
    run = start(Template("a.template", content, {}.get, {server.name: {}}), timeout=2)
    assert outcome(run).error["details"]["outcome"] == "stopped"


def test_a_frozen_agent_starts_nothing_after_a_cancel(server, start, tmp_path):
    os.kill(server.pid, signal.SIGSTOP)
    start(f"touch {tmp_path}/late")
    time.sleep(START_SECONDS)
    os.kill(server.pid, signal.SIGCONT)
    assert outcome(start("true")).state == "done"
    assert not (tmp_path / "late").exists()


def test_a_long_silent_step_is_not_taken_for_a_dead_server(start):
    assert outcome(start(f"sleep {SILENT_SECONDS + 15}")).state == "done"


def test_a_server_that_dies_in_a_step_is_found_long_before_the_timeout(server, start, tmp_path):
    run = start(f"echo $$ >{tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; sleep 600")
    wait_until(lambda: run.slice() and (tmp_path / "pid").exists())
    server.kill()
    error = outcome(run).error
    assert (error["details"]["outcome"], "no sign of life" in error["message"]) == ("unknown", True)
    assert not is_running((tmp_path / "pid").read_text())


def test_stopping_a_sandbox_agent_ends_what_its_steps_left_running(server, start):
    child = outcome(start("sleep 600 & echo $!")).result["stdout"]
    assert is_running(child)
    server.stop()
    wait_until(lambda: not is_running(child))
