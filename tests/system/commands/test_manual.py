"""The manual's commands, run as printed."""

import pytest

from tests.system.support.manual import examples, shell
from tests.system.support.plans import PlanUnderTest


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(pytest.param(f"docs/{name}.md", marks=pytest.mark.slow) for name in ("tutorial", "cron")),
    ],
)
def test_the_commands_work(page, sandbox):
    commands = "".join(examples(page)).replace("\\\n", "").splitlines()
    assert commands
    for command in commands:
        done = shell(command, sandbox)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.slow
def test_the_python_example_works(sandbox, cloud):
    plan, [code] = PlanUnderTest(cloud).create(), examples("docs/python-client.md", "python")
    done = shell('python -c "$CODE"', sandbox, variables={"CODE": code.replace('"lab"', repr(plan.name))})
    assert done.stdout.splitlines()[-1].startswith("InvalidPlan"), done.stderr
    assert plan.status()["revision"] == 2
