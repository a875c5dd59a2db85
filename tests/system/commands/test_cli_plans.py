"""The commands that people use on plans: push, pull, deploy, history, diff and show."""

import json
import shutil
import stat
from xml.etree import ElementTree

import pytest
import yaml

from overcloud_pack.cli.sync.folder import MARKER
from overcloud_pack.private_inputs import CONTAINER as UPLOADS
from tests.system.support.plans import EXAMPLES, PlanUnderTest, single_template

pytestmark = pytest.mark.slow


@pytest.fixture
def plan(cloud):
    return PlanUnderTest(cloud)


def rows(text):
    return [line.split() for line in text.splitlines()]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def texts(svg):
    return {item.text for item in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")}


def uploads(cloud):
    cloud.swift.put_container(UPLOADS)
    return {entry["name"] for entry in cloud.swift.get_container(UPLOADS)[1]}


def test_deploy_a_folder_and_look_at_the_result(cli, plan, cloud, tmp_path):
    folder, before = shutil.copytree(EXAMPLES / "two-tier", tmp_path / "lab"), uploads(cloud)
    edit(folder / "plan-environment.yaml", "TimeZone: UTC", "TimeZone: Europe/Oslo\n  ComputeCount: 2")
    deployed = cli("deploy", plan.name, folder, "-m", "[red]First\x1b[2J")
    assert f"Created plan {plan.name}: it is at revision 1." in deployed.stdout
    assert "Europe/Oslo" in deployed.stdout.partition("Outputs")[2]
    assert "Compute/1: create complete" in deployed.stderr
    assert "wait_for_stack" not in deployed.stderr
    assert uploads(cloud) <= before
    assert not (folder / MARKER).exists()

    shown = cli("show", plan.name, "--svg", tmp_path / "lab.svg").stdout
    assert "State: DEPLOY_SUCCESS (revision 1, stack CREATE_COMPLETE)" in shown
    assert ["Compute", "2", "InternalApi"] in rows(shown)
    assert ["Storage", "172.16.1.0/24", "30", "Controller"] in rows(shown)
    assert {"Controller", "Compute", "2 servers", "InternalApi"} <= texts(tmp_path / "lab.svg")
    assert any("VLAN 30" in text for text in texts(tmp_path / "lab.svg"))

    plan.set(ComputeCount=1, AdminPassword="not-for-the-screen")
    changes = cli("diff", plan.name).stdout
    assert "~ ComputeCount: 2 -> 1" in changes
    assert "not-for-the-screen" not in changes
    assert "[red]First\\x1b[2J" in cli("history", plan.name).stdout
    assert "--before 2" in cli("history", plan.name, "--limit", 1).stderr
    assert cli("deploy", plan.name, status=1).stderr.count("would scale down from 2 to 1") == 1
    assert "Heat is deploying revision 2" in cli("deploy", plan.name, "--allow-destroy", "--no-wait").stdout


@pytest.mark.smoke
def test_a_pulled_folder_neither_loses_edits_nor_wipes_out_those_of_others(cli, plan, tmp_path):
    plan.create()
    cli("pull", plan.name, tmp_path, "--passwords")
    settings, motd = tmp_path / "plan-environment.yaml", tmp_path / "files/motd.txt"
    assert stat.S_IMODE(settings.stat().st_mode) == 0o600
    passwords = yaml.safe_load(settings.read_text())["passwords"]

    motd.write_text("Mine\n")
    plan.set(ComputeCount=3)
    assert "is at revision 2, not 1" in cli("push", plan.name, tmp_path, status=1).stderr
    assert "files/motd.txt" in cli("pull", plan.name, tmp_path).stderr
    edit(settings, "TimeZone: UTC", "")
    roles = tmp_path / "roles_data.yaml"
    roles.write_text(roles.read_text().partition("# Add capacity")[0])
    [generated] = tmp_path.glob("nodes/compute*")
    preview = cli("push", plan.name, tmp_path, "--dry-run", "--no-validate").stdout
    assert all(line in preview for line in ("- Compute", '~ TimeZone: "UTC" ->', "~ files/motd.txt"))
    assert json.loads((tmp_path / MARKER).read_text())["revision"] == 2

    cli("push", plan.name, tmp_path, "--no-validate")
    assert plan.read("files/motd.txt") == b"Mine\n"
    assert (plan.data()["parameter_defaults"], plan.data()["passwords"]) == ({"ComputeCount": 3}, passwords)
    assert MARKER not in plan.listing()
    assert not generated.exists()
    edit(tmp_path / "overcloud.yaml", "resources:", "# In vain.\nresources:")
    again = cli("push", plan.name, tmp_path, "--no-validate", status=1)
    assert "overcloud.yaml: is generated" in again.stderr

    motd.write_text("Mine again\n")
    plan.write("files/motd.txt", b"Theirs\n")
    assert "files/motd.txt" in cli("pull", plan.name, tmp_path, status=1).stderr
    assert motd.read_text() == "Mine again\n"
    cli("push", plan.name, tmp_path, "--force", "--no-validate")
    assert plan.read("files/motd.txt") == b"Mine again\n"


def test_a_composed_plan_keeps_the_secrets_that_a_pull_left_out(cli, plan, tmp_path):
    folder = tmp_path / "lab"
    cli("push", plan.name, EXAMPLES / "composed", "--no-validate")
    shown = cli("show", plan.name, "--svg", tmp_path / "lab.svg").stdout
    assert ["web-large", "web", "2", "1"] in rows(shown)
    assert ["web::database", "database::address", "first"] in rows(shown)
    assert {"database", "web-large", "key_name", "output of database"} <= texts(tmp_path / "lab.svg")

    cli("pull", plan.name, folder, "--no-passwords")
    assert "change-me-first" not in (folder / "environment.yaml").read_text()
    (folder / "notes.txt").write_text("Mine\n")
    cli("push", plan.name, folder, "--no-validate")
    assert (plan.read("notes.txt"), b"change-me-first" in plan.read("environment.yaml")) == (b"Mine\n", True)
    edit(folder / "environment.yaml", "debian-db", "other")
    cli("push", plan.name, folder, "--no-validate")
    assert all(text in plan.read("environment.yaml") for text in (b"other", b"change-me-first"))


def test_deploy_runs_the_configuration_steps_of_a_plan_that_has_the_file(cli, plan):
    files = single_template(outputs={"answer": {"value": 42}}) | {"configuration-steps.yaml": b"steps: []\n"}
    result = cli("deploy", plan.create(files, generate_passwords=False).name, "--timeout", 5)
    assert "deploy_and_configure (execution" in result.stderr
    assert "answer: 42" in result.stdout


def test_bad_input_names_its_cause_once_and_makes_nothing(cli, plan, cloud, tmp_path):
    assert "holds no files" in cli("push", plan.name, tmp_path, status=1).stderr
    assert "not both" in cli("deploy", plan.name, tmp_path, "--revision", 1, status=2).stderr
    folder = shutil.copytree(EXAMPLES / "two-tier", tmp_path / "lab")
    edit(folder / "network_data.yaml", "vlan: 30", "enabled: perhaps")
    assert cli("push", plan.name, folder, status=1).stderr.count("network_data.yaml:16") == 1
    assert "[PlanNotFound]" in cli("pull", plan.name, tmp_path / "new", status=1).stderr
    assert not (tmp_path / "new").exists()
