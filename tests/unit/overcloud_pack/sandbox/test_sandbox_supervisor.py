"""The supervisor and the state folder, with small real processes in place of the servers."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from overcloud_pack.sandbox import Sandbox, SandboxError
from overcloud_pack.sandbox.rows import Process, Step, answers, direct_http, launcher, logs
from overcloud_pack.sandbox.state import FOLDER_VARIABLE, HOST, State, find_default_folder
from overcloud_pack.sandbox.supervisor import Supervisor


@pytest.fixture
def supervisor(tmp_path):
    supervisor = Supervisor(tmp_path, lambda _message: None)
    yield supervisor
    supervisor.stop(supervisor.running())


@pytest.fixture
def server(tmp_path):
    def server(name, script="echo ready; exec sleep 600", **details):
        return Process(
            name=name, folder=tmp_path, command=["sh", "-c", script], ready=logs("ready"), **details
        )

    return server


def test_rows_start_after_their_needs_and_stop_before_them(supervisor, server, tmp_path):
    script = (
        'trap "echo stop $NAME >>order; exit" TERM; echo start $NAME >>order; echo ready; sleep 600 & wait'
    )
    supervisor.start(
        [server("api", script, env={"NAME": "api"}, needs=["db"]), server("db", script, env={"NAME": "db"})]
    )
    supervisor.stop(["db", "api"])
    assert (tmp_path / "order").read_text().splitlines() == ["start db", "start api", "stop api", "stop db"]


def test_a_server_may_open_more_files_than_the_shell_that_started_it(supervisor, server):
    former = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (512, former[1]))
    try:
        supervisor.start([server("heat")])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, former)
    assert resource.prlimit(supervisor.running()["heat"].pid, resource.RLIMIT_NOFILE)[0] > 512


def test_a_step_runs_again_only_when_it_has_changed(supervisor, tmp_path):
    for text in "aab":
        command = ["sh", "-c", "cat input >>runs"]
        supervisor.start([Step(name="step", folder=tmp_path, command=command, files={"input": text})])
    assert (tmp_path / "runs").read_text() == "ab"


def test_a_server_waits_for_a_changed_step_behind_one_that_is_done(supervisor, server, tmp_path):
    for text in "ab":
        command = ["sh", "-c", "sleep 0.3; cp input collected"]
        collect = Step(name="collect", folder=tmp_path, command=command, files={"input": text})
        compress = Step(name="compress", folder=tmp_path, command=["true"], needs=["collect"])
        web = server("web", "cat collected >>served; echo ready; exec sleep 600", needs=["compress"])
        supervisor.start([collect, compress, web])
        supervisor.stop(["web"])
    assert (tmp_path / "served").read_text() == "ab"


def test_a_server_that_is_not_thread_safe_gets_one_request_at_a_time(supervisor, tmp_path):
    (tmp_path / "forgetful.py").write_text(
        "import time\n"
        "def application(environ, start_response):\n"
        "    global caller\n"
        "    caller = environ['QUERY_STRING']\n"
        "    time.sleep(0.05)\n"
        "    start_response('200 OK', [])\n"
        "    return [caller.encode()]\n"
    )
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
    url, env = f"http://{HOST}:{port}", {"PYTHONPATH": str(tmp_path), "ONE_REQUEST_AT_A_TIME": "yes"}
    command = launcher("wsgi", "forgetful", str(port))
    supervisor.start([Process(name="api", folder=tmp_path, command=command, env=env, ready=answers(url))])
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(lambda caller: direct_http().get(f"{url}?{caller}").text, "abcd")] == [*"abcd"]


def test_a_failure_shows_its_last_lines_and_starts_nothing_that_needs_it(supervisor, server):
    rows = [
        server("db", "seq 100; echo the disk is full; exit 3"),
        server("api", needs=["db"]),
        server("slow", "exec sleep 600"),
    ]
    with pytest.raises(SandboxError, match=r"(?s)db ended with status 3.*db\.log.*100\nthe disk is full"):
        supervisor.start(rows)
    assert not supervisor.running()
    assert not supervisor.log("api").exists()


def test_an_earlier_run_in_the_log_does_not_count_as_ready(supervisor, server):
    supervisor.start([server("db")])
    supervisor.stop(["db"])
    with pytest.raises(SandboxError, match="status 1"):
        supervisor.start([server("db", "sleep 0.3; exit 1")])


def test_stop_ends_a_paused_process_and_its_children(supervisor, server):
    supervisor.start([server("db", "sleep 600 & echo ready; wait")])
    pid = supervisor.running()["db"].pid
    [child] = psutil.Process(pid).children()
    os.kill(pid, signal.SIGSTOP)
    supervisor.stop(["db"])
    assert not supervisor.running()
    _, alive = psutil.wait_procs([child], timeout=3)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_stop_spares_a_stranger_that_got_the_same_id(supervisor, server, tmp_path):
    supervisor.start([server("db")])
    supervisor.stop(["db"])
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        record = tmp_path / "running/db.json"
        record.write_text(json.dumps(json.loads(record.read_text()) | {"pid": stranger.pid}))
        supervisor.stop(["db"])
        stranger.communicate(b"\n")
    assert stranger.returncode == 0


def test_ports_and_passwords_are_random_and_kept(tmp_path):
    state = State(tmp_path)
    chosen = (state.port("a"), state.port("b"), state.secret("a"), state.secret("b"))
    state.save()
    again = State(tmp_path)
    assert (again.port("a"), again.port("b"), again.secret("a"), again.secret("b")) == chosen
    assert len(set(chosen)) == 4
    assert State(tmp_path / "other").secret("a") not in chosen


def test_only_a_taken_port_is_given_up(tmp_path):
    state = State(tmp_path)
    taken, free = state.port("taken"), state.port("free")
    with socket.create_server((HOST, taken)):
        state.give_up_taken_ports(["taken", "free"])
        assert state.port("taken") != taken
    assert state.port("free") == free


@pytest.mark.parametrize(("text", "cause"), [('{"version": 2}', "newer"), ("{", "damaged")])
def test_an_unreadable_state_is_refused(tmp_path, text, cause):
    (tmp_path / "sandbox.json").write_text(text)
    with pytest.raises(SandboxError, match=cause):
        State(tmp_path)


def test_a_folder_with_other_files_is_not_taken_over(tmp_path, monkeypatch):
    (tmp_path / "thesis.txt").touch()
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    assert find_default_folder() == tmp_path
    with pytest.raises(SandboxError, match="holds other files"):
        Sandbox().up()
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]
