"""On the real services, a plain project deploys what its files and flags say, and nothing else."""

import json

import pytest

from tests.formats.stored import FOLDER, empty_project, load
from tests.support.commands import write
from tests.system.support.plans import PLANS, PlanUnderTest

PARAMETERS = """\
heat_template_version: rocky
parameters:
  AdminPassword: {type: string, default: mine}
  Users: {type: json, default: {}}
  Size: {type: string, default: small}
"""
FILES = {
    "main.yaml": PARAMETERS
    + """\
resources: {inner: {type: inner.yaml}}
outputs:
  seen: {value: [{get_param: Users}, {get_param: Size}, {get_attr: [inner, size]}]}
""",
    "inner.yaml": PARAMETERS + "outputs: {size: {value: {get_param: Size}}}\n",
    "base.yaml": "parameter_defaults: {Users: {tester: a}, Size: medium}\n",
    "prod.yaml": "parameter_defaults: {Users: {operator: b}, Size: null}\n",
}


def test_the_files_and_flags_are_what_is_deployed(cli, cloud, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, FILES))
    name = PlanUnderTest(cloud).name

    def deploy(*flags, status=0):
        said = cli("deploy", name, "-t", "main.yaml", *flags, status=status)
        stack = cloud.heat.stacks.get(name)
        return said.stderr if status else stack.outputs[0]["output_value"]

    assert deploy("-e", "base.yaml", "-e", "prod.yaml", "--set", "Size=tiny") == [
        {"operator": "b"},
        "tiny",
        "medium",
    ]
    sent = cloud.heat.stacks.environment(cloud.heat.stacks.get(name).identifier)
    assert sent["parameter_defaults"].keys() == {"Users", "Size"}
    assert "'Size'" in cli("set", name, "Szie=chosen", status=1).stderr
    cli("set", name, "Users={}")
    cli("policy", name, "--protect", "inner")
    assert "To keep the plan's" in deploy("-e", "base.yaml", status=1)
    assert deploy("-e", "base.yaml", "--exact") == [{"tester": "a"}, "medium", "medium"]
    assert "Protected: inner" in cli("policy", name).stdout


@pytest.mark.slow
def test_a_plan_of_the_last_release_deploys_the_same_until_it_is_switched(sandbox):
    stored = json.loads((FOLDER / "requests/0.2.json").read_text())["plain"]
    with empty_project(sandbox) as cloud:
        for container, dumped in stored["containers"].items():
            load(cloud, container, dumped)
        plan = PlanUnderTest(cloud, "plain")

        def deployed():
            plan.deploy(skip_deploy_identifier=True)
            return cloud.heat.stacks.environment(cloud.heat.stacks.get("plain").identifier)[
                "parameter_defaults"
            ]

        try:
            assert deployed() == stored["request"]["environment"]["parameter_defaults"]
            shown = plan.run(f"{PLANS}.set_rules", rules="heat", dry_run=True)["diff"]["parameters"][
                "changed"
            ]
            plan.run(f"{PLANS}.set_rules", rules="heat")
            after = deployed()
            assert {name: change["new"] for name, change in shown.items()}.items() <= after.items()
            assert after.keys() == {"Rules", "Limits", "Size", "DockerWebImage", "AdminPassword"}
        finally:
            cloud.heat.stacks.delete("plain")
