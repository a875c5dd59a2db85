"""Unmodified python-tripleoclient 12.6.0."""

import shutil
import subprocess
import tarfile

import pytest

from tests.system.support.clients import (
    Tenant,
    full_sandbox,  # noqa: F401
    installed_tripleoclient,
    shell,
)
from tests.system.support.faults import configured
from tests.system.support.plans import EXAMPLES, PLANS, REVISIONS, PlanUnderTest, single_template

# ruff: noqa: F811

pytestmark = pytest.mark.clients

TEMPLATES = EXAMPLES / "two-tier"
# The step of `openstack overcloud deploy` that updates a plan. The whole command needs an undercloud.
UPDATE_PLAN = """
import sys
from openstackclient.shell import OpenStackShell
from tripleoclient.workflows.plan_management import update_plan_from_templates

shell = OpenStackShell()
shell.run(["overcloud", "plan", "list"])
name, folder, keep_env = sys.argv[1:]
options = {"keep_env": keep_env == "True", "validate_stack": False}
update_plan_from_templates(shell.client_manager, name, folder, **options)
"""


@pytest.fixture(scope="module")
def tenant(full_sandbox):
    with Tenant(full_sandbox) as tenant:
        yield tenant


@pytest.fixture
def overcloud(tenant, tmp_path):
    def run(words, *more, **options):
        command = [installed_tripleoclient() / "openstack", "overcloud", *words.split(), *more]
        return shell(command, tmp_path, tenant.variables(), **options)

    return run


def values(printed):
    """The client logs its warnings to stdout too."""
    return [line for line in printed.splitlines() if line.isalnum()]


@pytest.fixture
def export_links(sandbox):
    """The client fetches an export without a login."""
    with configured(sandbox, ["mistral-executor"], {"overcloud_pack.export_links": "true"}):
        yield


def test_without_the_operators_setting_an_export_fails_and_writes_nothing(overcloud, tenant, tmp_path):
    plan = PlanUnderTest(tenant).create(single_template())
    assert "swift" in overcloud("plan export", plan.name, succeeds=False)
    assert not list(tmp_path.glob("*.tar.gz"))


@pytest.mark.usefixtures("export_links")
def test_a_plan_from_a_folder_through_its_life(overcloud, tenant, tmp_path):
    plan = PlanUnderTest(tenant, "overcloud")
    assert "Plan created." in overcloud("plan create overcloud --templates", TEMPLATES)
    assert "overcloud" in values(overcloud("plan list -f value"))
    assert values(overcloud("roles list -f value")) == ["BlockStorage", "Compute", "Controller"]
    assert values(overcloud("roles list --current -f value")) == ["Compute", "Controller"]
    assert values(overcloud("roles show Compute -f value -c", "Services Default")) == ["Hypervisor"]

    (tmp_path / "values.yaml").write_text("parameter_defaults: {ComputeCount: 2}")
    overcloud("parameters set overcloud values.yaml")
    overcloud("plan export overcloud")
    with tarfile.open(tmp_path / "overcloud.tar.gz") as exported:
        files = {item.name.removeprefix("./"): item for item in exported}
        assert b"ComputeCount: 2" in exported.extractfile(files["plan-environment.yaml"]).read()

    assert "No deployment was found" in overcloud("status")
    printed = overcloud("plan deploy overcloud")
    assert "Heat is deploying the stack." in printed
    assert "CREATE_COMPLETE" in printed
    assert (
        len(tenant.heat.stacks.output_show("overcloud", "hostnames")["output"]["output_value"]["Compute"])
        == 2
    )
    assert "| DEPLOY_SUCCESS |" in " ".join(overcloud("status").split())
    assert "stack" in overcloud("plan delete overcloud", succeeds=False)

    assert "Success." in overcloud("delete overcloud --yes --skip-ipa-cleanup")
    assert not list(tenant.heat.stacks.list(filters={"name": plan.name}))
    assert plan.name not in tenant.run(f"{PLANS}.list_plans")["plans"]


def test_a_plan_from_git(overcloud, tenant, web):
    folder = shutil.copytree(TEMPLATES, web.root / tenant.name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in ("init", "add .", "commit -m plan", "update-server-info"):
        subprocess.run([*git, *words.split()], cwd=folder, check=True, capture_output=True)
    overcloud("plan create cloned --source-url", f"{web.url}/{tenant.name}/.git")
    assert "ComputeCount" in PlanUnderTest(tenant, "cloned").data("overcloud.yaml")["parameters"]
    assert "Plan deleted." in overcloud("plan delete cloned")
    assert "cloned" not in tenant.run(f"{PLANS}.list_plans")["plans"]


@pytest.mark.parametrize("keep_env", [False, True])
def test_deleting_every_object_and_uploading_again_keeps_history_and_passwords(tenant, tmp_path, keep_env):
    plan = PlanUnderTest(tenant).create()
    plan.set(TimeZone="Europe/Oslo")
    passwords = plan.data()["passwords"]
    folder = shutil.copytree(TEMPLATES, tmp_path / "templates")
    (folder / "files/motd.txt").write_text("Changed\n")
    command = [installed_tripleoclient() / "python", "-c", UPDATE_PLAN, plan.name, folder, str(keep_env)]
    assert "Plan updated." in shell(command, tmp_path, tenant.variables())

    assert plan.read("files/motd.txt") == b"Changed\n"
    assert "overcloud.yaml" in plan.listing()
    assert plan.data()["passwords"] == passwords
    assert plan.data()["parameter_defaults"]["TimeZone"] == ("Europe/Oslo" if keep_env else "UTC")
    plan.run(f"{REVISIONS}.rollback", revision=2)
    assert plan.read("files/motd.txt") == (TEMPLATES / "files/motd.txt").read_bytes()


def test_a_second_deployment_and_a_failed_one(overcloud, tenant):
    failing = {"type": "OS::Heat::TestResource", "properties": {"fail": {"get_param": "Fail"}}}
    files = single_template({"culprit": failing}, parameters={"Fail": {"type": "boolean", "default": True}})
    plan = PlanUnderTest(tenant).create(files)
    assert "culprit" in overcloud("plan deploy", plan.name, succeeds=False)
    assert "Task: culprit" in overcloud("failures --plan", plan.name)
    plan.set(Fail=False)
    assert "UPDATE_COMPLETE" in overcloud("plan deploy", plan.name)


def test_a_broken_folder_is_reported_by_file_and_its_name_stays_free(overcloud, tmp_path):
    folder = shutil.copytree(TEMPLATES, tmp_path / "templates")
    (folder / "roles_data.yaml").write_text("- name: [")
    assert "roles_data.yaml:" in overcloud("plan create broken --templates", folder, succeeds=False)
    assert "Plan created." in overcloud("plan create broken")
