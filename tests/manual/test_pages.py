"""The manual's commands, run as printed, each page in a project of its own."""

import shutil

import pytest

from tests.compute.stand_ins import boot_agents
from tests.system.support.browser import colleague_of
from tests.system.support.laptops import Laptop
from tests.system.support.manual import CHECKOUT, examples, follow, shell
from tests.system.support.plans import PlanUnderTest

pytestmark = pytest.mark.compute

PAGES = [path.relative_to(CHECKOUT) for path in (CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md")))]


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    return tmp_path


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(str(page), marks=[pytest.mark.smoke] * (page.stem == "tutorial"))
        for page in PAGES
        if examples(page, "console")
    ],
)
def test_the_commands_print_what_the_page_shows(page, compute_sandbox, tenant, folder):
    # `sandbox agent` stands in for a server of the project demo.
    login = {} if page == "docs/agents.md" else tenant.variables()
    with (
        boot_agents(compute_sandbox, tenant.project_id),
        Laptop(compute_sandbox, folder / "home", engine=None, **login) as laptop,
    ):
        own = {"OVERCLOUD_PACK_SANDBOX": str(compute_sandbox.folder)}
        follow(page, compute_sandbox, folder, laptop.environment | own)


def test_the_python_example_works(compute_sandbox, tenant):
    plan, [code] = PlanUnderTest(tenant, "lab").create(), examples("docs/workflows.md", "python")
    done = shell('python -c "$CODE"', compute_sandbox, variables={"CODE": code, **tenant.variables()})
    assert done.stdout.splitlines()[-1].startswith("InvalidPlan"), done.stderr
    assert plan.status()["revision"] == 2


@pytest.mark.parametrize("engine", ["cloud", "local"])
def test_the_ci_recipe_takes_the_example_system_through_both_stages(engine, compute_sandbox, tenant, folder):
    pull_request, merge = examples("docs/systems.md")
    laptop = Laptop(
        compute_sandbox, folder / "home", engine=engine, ARTIFACTS=str(folder), **tenant.variables()
    )

    def job(script, stage, **login):
        variables = {**laptop.environment, "STAGE": stage, **login}
        return shell(script, compute_sandbox, folder / "examples/system", variables)

    with laptop, colleague_of(tenant) as colleague:
        for stage, status in (("staging", 0), ("prod", 3)):
            previewed = job(pull_request, stage)
            assert "3 of 3 plans change" in previewed.stdout, previewed.stderr
            merged = job(merge, stage)
            assert merged.returncode == status, merged.stderr
        assert len(tenant.servers()) == 2
        other = {"OS_USERNAME": colleague.name, "OS_PASSWORD": colleague.password}
        approved = job("overcloud-pack system approve prod --yes", "prod", **other)
        assert approved.returncode == 0, approved.stderr
        assert len(tenant.servers()) == 5
        assert "0 of 3 plans change" in job(pull_request, "prod").stdout

        job("overcloud-pack system undeploy prod --yes", "prod")
        ended = job(
            "overcloud-pack system approve prod -y; overcloud-pack system undeploy staging -y", "", **other
        )
        assert (ended.returncode, tenant.servers(), tenant.volumes()) == (0, [], []), ended.stderr
