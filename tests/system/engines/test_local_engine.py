"""The local engine's life, and its work beside other engines."""

import json
import shlex
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

from overcloud_pack.auth import heartbeats
from tests.system.support.agents import wait_until
from tests.system.support.laptops import Laptop, write_project

pytestmark = pytest.mark.xdist_group("engines")


@pytest.fixture(scope="module")
def laptop(sandbox, tmp_path_factory):
    with Laptop(sandbox, tmp_path_factory.mktemp("laptop")) as made:
        yield made


@pytest.fixture(scope="module")
def colleague(sandbox, tmp_path_factory):
    with Laptop(sandbox, tmp_path_factory.mktemp("colleague"), "colleague") as made:
        yield made


@pytest.fixture
def through_cloud(sandbox, tmp_path):
    return Laptop(sandbox, tmp_path / "cloud", "colleague", engine="cloud")


def test_commands_that_race_start_one_engine_which_keeps_no_login_on_disk(laptop, plan_name, tmp_path):
    racing = [laptop.start("history", plan_name) for _ in range(3)]
    assert all("PlanNotFound" in process.communicate()[1] for process in racing)
    [engine] = laptop.list_engines()
    assert "note: one" in laptop("deploy", plan_name, "-t", write_project(tmp_path) / "main.yaml").stdout
    assert laptop.read("engine", "status")["pid"] == engine.pid

    assert not [name for name in engine.environ() if name.startswith("OS_")]
    assert not [link for link in engine.net_connections() if link.status == "LISTEN"]
    [folder] = (laptop.home / "state/overcloud-pack/engines").iterdir()
    socket = Path((folder / "address").read_text())
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, socket, socket.parent)} == {0}
    stored = b"".join(path.read_bytes() for path in laptop.home.rglob("*") if path.is_file())
    assert plan_name.encode() in stored
    assert laptop.environment["OS_PASSWORD"].encode() not in stored
    assert "FAULT" not in laptop("doctor").stdout
    laptop("undeploy", plan_name, "--yes")


@pytest.fixture
def spare(sandbox, tmp_path):
    """For a test that cuts work short, which the shared laptop's next engine would take up."""
    with Laptop(sandbox, tmp_path / "spare") as made:
        yield made


@pytest.mark.parametrize("is_saved", [False, True])
def test_an_action_that_is_run_alone_may_itself_call_the_engine(laptop, plan_name, is_saved):
    """Deleting a plan looks for its cron triggers."""
    run = [str(Path(sys.executable).with_name("openstack")), "action", "execution", "run", "--run-sync"]
    run += ["tripleo.plan.delete", json.dumps({"container": plan_name}), *["--save-result"] * is_saved]
    script = f"{laptop('engine', 'env').stdout}\n{shlex.join(run)}"
    done = subprocess.run(["sh", "-ec", script], env=laptop.environment, capture_output=True, text=True)
    assert json.loads(done.stdout) == {"result": None}, done.stderr


def test_openstack_reaches_it_only_with_the_printed_token(spare):
    variables = spare("engine", "env").stdout
    openstack = shlex.quote(str(Path(sys.executable).with_name("openstack")))
    script = (
        f"{variables}\necho $OS_ENDPOINT\n{openstack} workflow execution create "
        "tripleo.plan_management.v1.list_plans"
    )
    done = subprocess.run(["sh", "-ec", script], env=spare.environment, capture_output=True, text=True)
    assert "list_plans" in done.stdout, done.stderr
    url = done.stdout.splitlines()[0]
    assert requests.get(f"{url}/executions", headers={"X-Auth-Token": "local"}, timeout=30).status_code == 401
    spare("engine", "stop", "--force")
    assert spare.read("engine", "status")["running"] is False


def test_a_proposal_outlives_its_engine_and_another_goes_on_with_it(
    laptop, through_cloud, plan_name, tmp_path
):
    laptop("deploy", plan_name, "-t", write_project(tmp_path) / "main.yaml")
    laptop("policy", plan_name, "--approval", "another_user")
    laptop("deploy", plan_name, "--set", "note=two", status=3)
    assert "someone other than demo" in laptop("approve", plan_name, "--yes", status=1).stderr
    laptop("engine", "stop")

    assert "note: two" in through_cloud("approve", plan_name, "--yes").stdout
    through_cloud("undeploy", plan_name, "--yes", status=3)
    laptop("approve", plan_name, "--yes")
    records = [
        (record["proposed_by"], record["approved_by"], record["outcome"])
        for record in laptop.list_records(plan_name)
    ]
    assert records[:2] == [("colleague", "demo", "SUCCESS"), ("demo", "colleague", "SUCCESS")]


@pytest.mark.slow
def test_a_command_that_missed_the_approval_on_another_engine_follows_the_record(
    laptop, through_cloud, plan_name, tmp_path
):
    laptop("push", plan_name, "-t", write_project(tmp_path) / "main.yaml")
    proposing = laptop.start("deploy", plan_name, "--approval")
    next(line for line in proposing.stderr if "(execution" in line)
    proposing.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: through_cloud("approve", plan_name, "--yes", status=None).returncode == 0)
    finally:
        proposing.send_signal(signal.SIGCONT)
    stdout, stderr = proposing.communicate(timeout=60)
    assert (proposing.returncode, "is deployed" in stdout) == (0, True), stderr


def test_plans_can_live_in_a_folder(sandbox, cloud, plan_name, tmp_path):
    with Laptop(sandbox, tmp_path, engine=None, OVERCLOUD_PACK_PLANS_FOLDER=str(tmp_path / "plans")) as alone:
        alone("deploy", plan_name, "-t", write_project(tmp_path / "site") / "main.yaml")
        assert "Warning" not in alone("set", plan_name, "note=two").stderr
        alone("pull", plan_name, tmp_path / "pulled")
        assert "note: two" in (tmp_path / "pulled/plan-environment.yaml").read_text()
        assert "note: two" in alone("deploy", plan_name).stdout
        alone("verify", plan_name)
        assert plan_name not in [container["name"] for container in cloud.swift.get_account()[1]]
        alone("undeploy", plan_name, "--yes")
        alone("delete", plan_name, "--yes")
        assert alone.read("list") == []


@pytest.mark.slow
def test_it_goes_when_idle_but_not_while_an_execution_runs(sandbox, plan_name, tmp_path):
    with Laptop(sandbox, tmp_path, OVERCLOUD_PACK_IDLE_SECONDS="2") as hasty:
        site = write_project(tmp_path / "site", seconds=12)
        execution = hasty.start("deploy", plan_name, "-t", site / "main.yaml")
        wait_until(lambda: "CREATE_IN_PROGRESS" in hasty("show", plan_name, status=None).stdout)
        execution.kill()
        [engine] = hasty.list_engines()
        engine.wait(120)
        with Laptop(sandbox, tmp_path / "other", engine="cloud") as other:
            # A reader stores nothing of another engine's, so this is the engine's own word.
            assert "is deployed" in other.list_records(plan_name)[0]["message"]


@pytest.mark.slow
def test_after_a_kill_the_next_command_goes_on(laptop, colleague, plan_name, tmp_path):
    deploying = laptop.start("deploy", plan_name, "-t", write_project(tmp_path, seconds=15) / "main.yaml")
    wait_until(lambda: "CREATE_IN_PROGRESS" in colleague("show", plan_name, status=None).stdout)
    assert "demo is deploying" in colleague("deploy", plan_name, status=1).stderr
    laptop.list_engines()[0].kill()
    stdout, stderr = deploying.communicate(timeout=200)
    assert (deploying.returncode, "note: one" in stdout) == (0, True), stderr


@pytest.mark.slow
def test_a_sleeping_engine_is_not_failed_by_a_read_and_harms_nothing_when_another_goes_on(
    laptop, colleague, plan_name, tmp_path
):
    deploying = laptop.start("deploy", plan_name, "-t", write_project(tmp_path, seconds=8) / "main.yaml")
    wait_until(lambda: "CREATE_IN_PROGRESS" in colleague("show", plan_name, status=None).stdout)
    [engine] = laptop.list_engines()
    engine.suspend()
    try:
        time.sleep(heartbeats.SECONDS + 2)
        assert colleague.list_records(plan_name)[0]["outcome"] == "SUCCESS"
        assert "note: two" in colleague("deploy", plan_name, "--set", "note=two").stdout
    finally:
        engine.resume()
    deploying.communicate(timeout=200)
    assert laptop.read("output", plan_name)["note"] == "two"
    assert [record["outcome"] for record in laptop.list_records(plan_name)] == ["SUCCESS", "SUCCESS"]
