"""Commands, scripts and playbooks: in batches, before a server leaves, and on request."""

import json

import pytest

from tests.system.agents import new_server, wait_until  # noqa: F401
from tests.system.ansible_core import installed_ansible
from tests.system.plans import DEPLOYMENT
from tests.system.stepping import CONFIGURE, noting, plan_with_steps, states, taken

pytestmark = pytest.mark.slow

# ruff: noqa: F811

ON_SERVERS = "tripleo.configuration.v1.run_on_servers"
UNDEPLOY = f"{DEPLOYMENT}.undeploy_plan"
AWKWARD = "a b; $(touch x) `id` '\" {{ 1 + 1 }} <% 1 %> ü"


def booted(new_server, plan, count):
    return [new_server(f"{plan.name}.App-{index}").boot() for index in range(count)]


@pytest.mark.smoke
def test_a_bad_release_stops_at_its_batch_and_the_next_run_goes_on_from_there(cloud, new_server, tmp_path):
    log, broken = tmp_path / "log", tmp_path / "broken-1"
    check = noting("check", log, f"echo looked; [ ! -e {tmp_path}/broken-$index ]", retries=1, delay=0.2)
    release = {"name": "release", "role": "App", "batch": 1, "steps": [noting("install", log), check]}
    plan = plan_with_steps(cloud, [release])
    plan.set(AppCount=3)
    booted(new_server, plan, 3)
    broken.touch()

    error = plan.fail(CONFIGURE)
    assert (error["code"], error["details"]["stdout"].strip()) == ("StepFailed", "looked")
    assert taken(log) == ["install 0", "check 0", "install 1", "check 1", "check 1"]
    assert [states(plan)[f"check {index}"] for index in range(3)] == ["done", "failed", "skipped"]

    broken.unlink()
    preview = plan.run(f"{DEPLOYMENT}.preview_plan")
    left = [f"{plan.name}.App-{index}" for index in (1, 2)]
    assert (preview["changed"], [step["servers"] for step in preview["steps"]]) == (True, [left, left])
    plan.run(CONFIGURE, preview_id=preview["preview_id"])
    assert taken(log) == ["install 1", "check 1", "install 2", "check 2"]
    preview = plan.run(f"{DEPLOYMENT}.preview_plan")
    assert (preview["changed"], preview["steps"]) == (False, [])


def test_a_server_takes_its_leave_when_scaled_down_replaced_or_undeployed(cloud, new_server, tmp_path):
    log, stuck = tmp_path / "log", tmp_path / "stuck"
    leave = noting("leave", log, f"[ ! -e {stuck} ]", role="App", when="leaving")
    plan = plan_with_steps(cloud, [noting("join", log, role="App"), leave])
    plan.set(AppCount=3)
    servers = booted(new_server, plan, 3)
    plan.run(CONFIGURE)
    assert sorted(taken(log)) == ["join 0", "join 1", "join 2"]

    stuck.touch()
    plan.set(AppCount=2)
    assert plan.fail(CONFIGURE, allow_destroy=True)["code"] == "StepFailed"
    assert (taken(log), plan.status()["stack_status"]) == (["leave 2"], "CREATE_COMPLETE")
    stuck.unlink()
    servers[2].kill()
    plan.run(CONFIGURE, allow_destroy=True, skip_leaving=["App-2"])
    assert taken(log) == []

    plan.set(Image="two")
    plan.run(CONFIGURE, allow_destroy=True)
    replaced = taken(log)
    assert (sorted(replaced[:2]), sorted(replaced[2:])) == (["leave 0", "leave 1"], ["join 0", "join 1"])
    plan.run(UNDEPLOY)
    assert sorted(taken(log)) == ["leave 0", "leave 1"]


def test_after_a_cancel_nothing_starts_and_the_running_step_is_recorded(cloud, new_server, tmp_path, cli):
    log, go = tmp_path / "log", tmp_path / "go"
    waits = noting("wait", log, f"until [ -e {go} ]; do sleep 0.1; done", role="App", batch=1)
    plan = plan_with_steps(cloud, [waits])
    booted(new_server, plan, 2)
    execution = plan.start(CONFIGURE)
    wait_until(lambda: log.exists() and states(plan) == {"wait 0": "running", "wait 1": "waiting"})
    cli("cancel", plan.name)
    assert cloud.wait(execution).state == "CANCELLED"
    go.touch()
    wait_until(lambda: states(plan)["wait 0"] == "done")
    assert taken(log) == ["wait 0"]

    shown = cli("deploy", plan.name)
    assert "step wait on App-1: done" in shown.stderr
    assert taken(log) == ["wait 1"]


@pytest.fixture(scope="module")
def ansible():
    return installed_ansible()


def test_parameters_stay_text_in_scripts_playbooks_and_one_off_commands(
    cloud, new_server, tmp_path, cli, ansible
):
    written = tmp_path / "written"
    playbook = [{"hosts": "App", "gather_facts": False, "roles": ["writer"]}]
    tasks = [{"copy": {"dest": str(written), "content": "{{ word }}"}}]
    parameters = {"word": "<% $.parameters.Version %>", "all": "<% $.servers.App.key %>"}
    steps = [
        {"name": "say", "role": "App", "script": "say.sh", "parameters": parameters},
        {
            "name": "play",
            "role": "App",
            "servers": "first",
            "playbook": "app/site.yml",
            "parameters": parameters,
        },
    ]
    files = {
        "Resources/say.sh": b'\xef\xbb\xbfprintf "%s\\n%s\\n" "$word" "$all"\r\n',
        "Resources/app/site.yml": json.dumps(playbook).encode(),
        "Resources/app/roles/writer/tasks/main.yml": json.dumps(tasks).encode(),
    }
    plan = plan_with_steps(cloud, steps, files)
    plan.set(Version=AWKWARD)
    first, _ = booted(new_server, plan, 2)
    (first.folder / "bin/ansible-playbook").symlink_to(ansible / "ansible-playbook")

    said = plan.run(CONFIGURE)["results"]["say"][first.name]
    assert (said["stdout"].splitlines()[0], said["json"]) == (AWKWARD, ["App-0", "App-1"])
    assert written.read_text() == AWKWARD

    recorded = states(plan)
    shown = cli("exec", plan.name, "--role", "App", "--env", f"word={AWKWARD}", "--", 'printf %s "$word"')
    assert shown.stdout.count(AWKWARD) == 2
    failed = cloud.wait(plan.start(ON_SERVERS, servers=["App-1"], command="echo no >&2; exit 4")).output
    (result,) = failed["results"].values()
    assert (failed["status"], result["exit_code"], result["stderr"].strip()) == ("FAILED", 4, "no")
    assert states(plan) == recorded
