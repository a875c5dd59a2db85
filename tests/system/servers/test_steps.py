"""Commands, scripts and playbooks: in batches, before a server leaves, and on request."""

import json

import pytest
import yaml

from overcloud_pack.client import Plans
from tests.system.support.agents import (
    wait_until,
)
from tests.system.support.ansible_core import installed_ansible
from tests.system.support.laptops import Laptop
from tests.system.support.plans import DEPLOYMENT, PlanUnderTest
from tests.system.support.stepping import CONFIGURE, NODE, STEPS, noting, plan_with_steps, states, taken

pytestmark = pytest.mark.slow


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


def plain_project(folder, steps):
    """A plain template with no roles file: a group whose count has a name of its own, and a single server."""
    user_data = {"get_param": ["AgentUserData", "lb"]}
    member = {"type": "node.yaml", "properties": {"Name": "web-%index%", "Image": "one"}}
    root = {
        "heat_template_version": "rocky",
        "parameters": {
            "Size": {"type": "number", "default": 2},
            "Version": {"type": "string", "default": "1"},
            "AgentUserData": {"type": "json", "default": {}, "hidden": True},
        },
        "resources": {
            "lb": {
                "type": "OS::Heat::TestResource",
                "properties": {"update_replace": True, "value": user_data},
            },
            "web": {
                "type": "OS::Heat::ResourceGroup",
                "properties": {"count": {"get_param": "Size"}, "resource_def": member},
            },
        },
    }
    node = {**NODE, "outputs": {"address": {"value": {"get_param": "Name"}}}}
    files = {"main.yaml": root, "node.yaml": node, "plan-environment.yaml": {"template": "main.yaml"}}
    (folder / "Resources").mkdir(parents=True)
    (folder / "Resources/app.conf.j2").write_text("{{ version }}\n")
    for name, content in {**files, STEPS: {"boot_timeout": 90, "steps": steps}}.items():
        (folder / name).write_text(yaml.safe_dump(content, sort_keys=False))
    return folder


def test_a_release_on_a_plain_template_rolls_back_by_itself(cloud, new_server, tmp_path, cli):
    log, plan = tmp_path / "log", PlanUnderTest(cloud)
    given = {"who": "<% $.server.address %>", "version": "<% $.parameters.Version %>"}

    def says(name, then="true", **more):
        return {"name": name, "command": f'echo "{name} $who" >>{log}; {then}', **more}

    release = [
        says("drain", run_on="lb"),
        {"name": "conf", "file": {"source": "app.conf.j2", "dest": f"{tmp_path}/<% $.server.key %>.conf"}},
        says("restart", if_changed="conf"),
        {"name": "check", "command": '[ "$version" != bad ] || { echo it is bad; exit 3; }'},
        says("restore", run_on="lb"),
    ]
    steps = [
        says("migrate", role="web", once=True, parameters=given),
        {
            "name": "release",
            "role": "web",
            "parameters": given,
            "steps": release,
            "on_failure": [says("report")],
        },
    ]
    for key in ("lb-0", "web-0", "web-1"):
        new_server(f"{plan.name}.{key}").boot()
    folder = plain_project(tmp_path / "project", steps)
    assert "deployed and configured" in cli("deploy", plan.name, str(folder)).stdout
    assert (taken(log)[0], (tmp_path / "web-1.conf").read_text()) == ("migrate web-0", "1\n")
    preview = plan.run(f"{DEPLOYMENT}.preview_plan")
    assert (preview["changed"], preview["steps"]) == (False, [])

    plan.set(Version="bad")
    failed = cli("deploy", plan.name, "--rollback-on-failure", status=1).stderr
    assert ("it is bad" in failed, "It was rolled back" in " ".join(failed.split())) == (True, True)
    turn = ["drain web-0", "restart web-0"]
    assert (taken(log), (tmp_path / "web-0.conf").read_text()) == (
        [*turn, "report web-0", *turn, "restore web-0"],
        "1\n",
    )
    listed = json.loads(cli("servers", plan.name, "--format", "json").stdout)["servers"]
    assert {(server["agent"], server["state"]) for server in listed} == {("up", "configured")}
    assert yaml.safe_load(cli("inventory", plan.name).stdout)["all"]["children"]["web"]["hosts"].keys() == {
        "web-0",
        "web-1",
    }

    plan.set(Size=3, Version="bad")
    assert f"{plan.name}.web-2" in plan.run(f"{DEPLOYMENT}.preview_plan")["steps"][0]["servers"]
    new_server(f"{plan.name}.web-2").boot()
    error = plan.fail(CONFIGURE, rollback_on_failure=True)
    assert (error["code"], "allow_destroy" in error["message"]) == ("DeploymentFailed", True)
    assert len(plan.run("tripleo.configuration.v1.list_servers")["servers"]) == 4
    cli("rollback", plan.name, "--last-good")
    assert "parameter_defaults" not in plan.data()
    for_review = cli("preview", plan.name, "--format", "markdown").stdout
    assert for_review.startswith(f"### Plan `{plan.name}`")
    assert "web/2" in for_review and "1 loss" in for_review
    plan.run(UNDEPLOY)


def test_a_dead_server_is_one_failure_and_can_be_passed_over(cloud, new_server, tmp_path, cli):
    log = tmp_path / "log"
    plan = plan_with_steps(cloud, [noting("patch", log, role="App", batch=1, max_failures=1)])
    servers = booted(new_server, plan, 2)
    plan.run(CONFIGURE)
    servers[0].kill()
    plan.set(Version="2")
    taken(log)
    assert (plan.fail(CONFIGURE)["code"], taken(log)) == ("AgentTimeout", ["patch 1"])
    assert "not configured on App-0" in cli("deploy", plan.name, "--skip-server", "App-0").stdout
    assert plan.status()["state"] == "UNCONFIGURED"


def test_a_running_programs_lines_can_be_read(cloud, new_server, tmp_path, cli):
    go = tmp_path / "go"
    waits = f"echo begun; until [ -e {go} ]; do sleep 0.1; done; rm {go}"
    plan = plan_with_steps(cloud, [{"name": "wait", "role": "App", "command": waits}])
    plan.set(AppCount=1)
    (server,) = booted(new_server, plan, 1)
    deployments = Plans(cloud.client)[plan.name].deployments
    execution = plan.start(CONFIGURE)
    wait_until(lambda: [step["stdout"] for step in deployments.log()["steps"]] == ["begun"])
    go.touch()
    assert cloud.wait(execution).state == "SUCCESS"
    execution = deployments.start_on_servers(role="App", command=waits)
    wait_until(lambda: deployments.command_output(execution) == {server.name: {"stdout": "begun"}})
    go.touch()
    assert cloud.wait(execution).state == "SUCCESS"


def test_log_and_exec_print_a_programs_lines_while_it_runs(sandbox, cloud, new_server, tmp_path):
    go = tmp_path / "go"
    waits = f"echo beg''un; until [ -e {go} ]; do sleep 0.1; done; rm {go}"
    plan = plan_with_steps(cloud, [{"name": "wait", "role": "App", "command": waits}])
    plan.set(AppCount=1)
    booted(new_server, plan, 1)
    laptop = Laptop(sandbox, tmp_path, engine="cloud")

    def let_go_once_shown(*arguments, stream):
        with laptop.start(*arguments) as command:
            shown = any("begun" in line for line in getattr(command, stream))
            go.touch()
            rest = command.communicate()
        assert (shown, command.returncode) == (True, 0), rest

    execution = plan.start(CONFIGURE)
    wait_until(lambda: states(plan))
    let_go_once_shown("log", plan.name, "--follow", "--output", stream="stdout")
    assert cloud.wait(execution).succeeded
    let_go_once_shown("exec", plan.name, "--role", "App", "--", waits, stream="stderr")
