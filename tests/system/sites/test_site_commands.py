"""A site's files go from a git repository to real stacks, by the commands that people type."""

import pytest
import yaml

from tests.support.commands import write
from tests.system.support.manual import examples, shell
from tests.system.support.plans import PlanUnderTest

pytestmark = pytest.mark.slow

MAIN = """\
heat_template_version: rocky
parameters:
  Size: {type: string, default: unset}
  Zone: {type: string, default: unset}
resources:
  banner: {type: Site::Banner}
outputs:
  seen: {value: {list_join: [' ', [%s, {get_param: Size}, {get_param: Zone}, {get_attr: [banner, text]}]]}}
"""
SIZED = """\
heat_template_version: rocky
parameters: {Size: {type: string}}
resources: {size: {type: OS::Heat::Value, properties: {value: {get_param: Size}}}}
outputs: {seen: {value: {get_attr: [size, value]}}}
"""
FILES = {
    "heat/main.yaml": MAIN % "one",
    "my env/common.yaml": "resource_registry: {Site::Banner: ../lib/banner.yaml}\n",
    "my env/staging.yaml": "parameter_defaults: {Size: small}\n",
    "my env/prod.yaml": "parameter_defaults: {Size: large}\n",
    "lib/banner.yaml": "heat_template_version: rocky\noutputs: {text: {value: {get_file: banner.txt}}}\n",
    "lib/banner.txt": "hello",
}


def test_one_folder_serves_two_plans_and_a_tested_revision_is_promoted(cli, cloud, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, FILES))
    staging, prod = PlanUnderTest(cloud).name, PlanUnderTest(cloud).name
    shared = ["-t", "heat/main.yaml", "-e", "my env/common.yaml"]
    deployed = cli("deploy", prod, *shared, "-e", "my env/prod.yaml", "--set", "Zone=1.10")
    assert "seen: one large 1.10 hello" in deployed.stdout

    write(tmp_path, {"heat/main.yaml": MAIN % "two", "lib/banner.txt": "tested"})
    cli("push", staging, *shared, "-e", "my env/staging.yaml")
    cli("promote", staging, prod)
    assert "+tested" in cli("diff", prod, "--text").stdout
    assert "seen: two large 1.10 tested" in cli("deploy", prod).stdout

    release = yaml.safe_load(MAIN % "three")
    release["parameters"]["Place"] = release["parameters"].pop("Zone")
    release["parameter_groups"] = [{"label": "deprecated", "parameters": ["Size"]}]
    write(tmp_path, {"release/main.yaml": yaml.safe_dump(release | {"outputs": {}})})
    told = cli("upgrade", prod, "release").stderr
    assert "parameter_defaults.Zone: the release no longer has this parameter" in told
    assert "prod.yaml:1: parameter_defaults.Size: the release has deprecated this parameter" in told


def test_the_ci_job_of_the_manual_deploys_what_it_previewed(cli, cloud, sandbox, tmp_path):
    once, pull_request, merge, nightly = examples("docs/files.md")
    plan, repository = PlanUnderTest(cloud), tmp_path / "my repo"
    variables = {"PLAN": plan.name, "ARTIFACTS": str(tmp_path)}

    def job(script):
        return shell(script, sandbox, repository, variables)

    def commit(values):
        write(repository, {"env/prod.yaml": f"parameter_defaults: {values}\n"})
        identity = "-c user.name=a -c user.email=a@example.org"
        return job(
            f"git init -q; git add -A; git {identity} commit -qm Resize; git rev-parse HEAD"
        ).stdout.strip()

    write(repository, {"main.yaml": SIZED})
    commit("{Size: small}")
    assert job(once).returncode == 0
    plan.set(Size="by-hand")
    head = commit("{Size: large}")
    previewed = job(pull_request + 'echo "status $status"')
    assert previewed.stdout.endswith("0 losses; 0 steps to run.\nstatus 2\n"), previewed.stderr
    assert len(plan.history()) == 2

    write(repository, {"env/prod.yaml": "parameter_defaults: {Size: never-reviewed}\n"})
    merged = job(merge)
    assert "seen: large" in merged.stdout, merged.stderr
    assert "size: update complete" in merged.stderr
    assert [plan.history()[0][key] for key in ("commit", "dirty", "reason")] == [head, False, "Resize"]
    assert job(nightly).returncode == 0
    assert (
        "[StalePreview]"
        in cli(
            "deploy", plan.name, "--preview", (tmp_path / "preview-id").read_text().strip(), status=1
        ).stderr
    )
    assert "No changes" in cli("preview", plan.name, "--detailed-exitcode").stdout


@pytest.mark.smoke
def test_a_deployment_is_proposed_rejected_approved_and_undone(cli, cloud, tmp_path):
    name, template = PlanUnderTest(cloud).name, write(tmp_path, {"main.yaml": SIZED}) / "main.yaml"
    proposed = cli("deploy", name, "-t", template, "--set", "Size=s", "--approval").stdout
    assert all(item in proposed for item in ("+ size (OS::Heat::Value)", "Nothing is deployed yet"))
    assert "waits for approval" in cli("list", name).stdout
    cli("reject", name, "-m", "Not today")
    assert "Not today" in cli("log", name, "--follow", status=1).stdout

    advice = cli("deploy", name, "--approval").stdout.splitlines()[-2].split()
    assert "seen: s" in cli(*advice[1:], "--yes").stdout
    assert cli("get", name, "siz").stdout.splitlines()[:2] == [
        'Size: "s"',
        "  String, from plan-environment.yaml: parameter_defaults",
    ]
    assert "[StackExists]" in cli("delete", name, "--yes", status=1).stderr
    assert "Resources: 1 deleted." in cli("undeploy", name, "--yes").stderr
    cli("delete", name, "--yes")
