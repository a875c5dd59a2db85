"""``run``, ``install`` and logging in, against the sandbox."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from overcloud_pack.cli import main
from overcloud_pack.client import ClientError, install_workbooks
from overcloud_pack.client.install import Workbook, list_shipped_workbooks

GREETER = """
version: "2.0"
cli_test_greet:
  input: [name]
  output: {status: SUCCESS, message: "Hello, <% $.name %>"}
  output-on-error:
    status: FAILED
    error:
      code: bad_name
      message: That name is taken.
      problems: [{file: names.yaml, line: 3, field: name, message: Choose another.}]
  tasks:
    greet:
      action: std.noop
      on-success:
        - fail: <% $.name = 'taken' %>
"""


@pytest.fixture(scope="module")
def greeter(cloud):
    [workflow] = cloud.mistral.workflows.create(GREETER.replace("cli_test_greet", f"greet_{os.getpid()}"))
    yield workflow.name
    cloud.mistral.workflows.delete(workflow.id)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command with only the given OS_* variables, and only the clouds.yaml in ``tmp_path``."""
    for name in [name for name in os.environ if name.startswith("OS_")]:
        monkeypatch.delenv(name)
    (tmp_path / "clouds.yaml").write_text("clouds: {}")
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
    return lambda *arguments, **options: CliRunner().invoke(
        main, arguments, catch_exceptions=False, **options
    )


def test_run_prints_the_output_and_shows_tasks_apart_from_it(cli, sandbox, greeter):
    result = cli("run", greeter, "-", input="name: Zoë", env=sandbox.environment())
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout) == {"status": "SUCCESS", "message": "Hello, Zoë"}
    assert "greet: success" in result.stderr
    assert "uses the sandbox" not in result.stderr


def test_run_exits_with_1_and_lists_the_problems(cli, greeter):
    result = cli("run", greeter, "name: taken")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["error"]["code"] == "bad_name"
    assert "uses the sandbox" in result.stderr
    assert "That name is taken. [bad_name]\n  names.yaml:3: name: Choose another." in result.stderr


@pytest.mark.parametrize(
    ("workflow", "changes", "cause"),
    [
        ("no_such_workflow", {}, "not found"),
        (None, {}, "missing=['name']"),
        (None, {"OS_PASSWORD": "wrong"}, "Cannot log in"),
        (None, {"OS_REGION_NAME": "Mars"}, "Mars"),
        (None, {"OS_CLOUD": "unknown"}, "unknown"),
    ],
)
def test_run_says_why_it_cannot_start(cli, sandbox, greeter, workflow, changes, cause):
    result = cli("run", workflow or greeter, env=sandbox.environment() | changes)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_clouds_yaml_with_an_application_credential(cli, sandbox, cloud, greeter, plan_name, tmp_path):
    auth_url = sandbox.url("keystone", "/v3")
    url = f"{auth_url}/users/{cloud.session.get_user_id()}/application_credentials"
    made = cloud.session.post(url, json={"application_credential": {"name": plan_name}}).json()
    auth = {f"application_credential_{key}": made["application_credential"][key] for key in ("id", "secret")}
    entry = {
        "auth_type": "v3applicationcredential",
        "auth": {"auth_url": auth_url, **auth},
        "region_name": "RegionOne",
        "interface": "internal",
    }
    (tmp_path / "clouds.yaml").write_text(yaml.safe_dump({"clouds": {"lab": entry}}))
    for result in (
        cli("--os-cloud", "lab", "run", greeter, "name: a"),
        cli("run", "--os-cloud", "lab", greeter, "name: a"),
        cli("run", greeter, "name: a", env={"OS_CLOUD": "lab"}),
    ):
        assert result.exit_code == 0, result.output
        assert "uses the sandbox" not in result.stderr


def test_env_sets_up_the_openstack_command(sandbox, greeter):
    command = Path(sys.executable).with_name("overcloud-pack")
    script = 'eval "$("$0" sandbox env)" && openstack workflow list -f value -c Name'
    listing = subprocess.check_output(
        ["sh", "-c", script, command], text=True, env=os.environ | {"OS_CLOUD": "elsewhere"}
    )
    assert greeter in listing.split()


def test_install_finds_the_shipped_workbooks_public_and_unchanged(cli, sandbox, other_cloud):
    shipped = list_shipped_workbooks()
    result = cli("install", env=sandbox.environment("admin"))
    assert result.stdout == f"Workbooks: 0 created, 0 updated, {len(shipped)} unchanged.\n"
    assert {name for workbook in shipped for name in workbook.workflows} <= _workflows(other_cloud)


def _workflows(cloud, prefix=""):
    names = (workflow.name for workflow in cloud.mistral.workflows.list(fields=["name"]))
    return {name.removeprefix(prefix) for name in names if name.startswith(prefix)}


@pytest.fixture
def workbook(admin_cloud, plan_name):
    def workbook(*names):
        workflows = {name: {"tasks": {"only": {"action": "std.noop"}}} for name in names}
        return [Workbook.parse(yaml.safe_dump({"version": "2.0", "name": plan_name, "workflows": workflows}))]

    yield workbook
    for name in _workflows(admin_cloud, f"{plan_name}."):
        admin_cloud.mistral.workflows.delete(f"{plan_name}.{name}")
    admin_cloud.mistral.workbooks.delete(plan_name)


def test_install_follows_a_workbook_through_its_versions(admin_cloud, cloud, workbook, plan_name):
    def install(*names):
        messages = []
        outcome = install_workbooks(admin_cloud.client, messages.append, workbook(*names))[plan_name]
        return outcome, _workflows(cloud, f"{plan_name}."), "\n".join(messages)

    assert install("a", "b", "c")[:2] == ("created", {"a", "b", "c"})
    assert install("a", "b", "c") == ("unchanged", {"a", "b", "c"}, "")
    admin_cloud.mistral.workflows.delete(f"{plan_name}.a")
    assert install("a", "b", "c")[:2] == ("updated", {"a", "b", "c"})

    cloud.mistral.cron_triggers.create(plan_name, f"{plan_name}.c", pattern="0 0 1 1 *")
    outcome, workflows, messages = install("a")
    cloud.mistral.cron_triggers.delete(plan_name)
    assert (outcome, workflows) == ("updated", {"a", "c"})
    assert "cron triggers" in messages


def test_install_needs_the_admin_role_and_the_owning_project(admin_cloud, cloud, workbook):
    with pytest.raises(ClientError, match="admin role"):
        install_workbooks(cloud.client, workbooks=workbook("a"))
    install_workbooks(admin_cloud.client, workbooks=workbook("a"))
    with pytest.raises(ClientError, match=f"belongs to project {admin_cloud.project_id}"):
        install_workbooks(cloud.client, workbooks=workbook("b"))
