"""A site beside TripleO's templates gives the request that python-tripleoclient 12.6.0 builds from it."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests import trees
from tests.support.project import Project
from tests.system.support.clients import installed_tripleoclient, shell
from tests.system.support.plans import PARAMETERS, PLANS, PlanUnderTest
from tripleo_actions.heat.request.stack_request import build
from tripleo_actions.operations.reading import read_rendered
from tripleo_actions.plan.templates.links import INSTALL_PATH

pytestmark = pytest.mark.slow

HERE = Path(__file__).parents[1]


@pytest.fixture
def flags(tmp_path):
    """The site's own command line. Its files name their folder by its absolute path."""
    site = shutil.copytree(HERE / "lab_site", tmp_path / "lab")
    for path in site.rglob("*.yaml"):
        path.write_text(path.read_text().replace("SITE", str(site)))
    own = site / "templates"
    environments = [
        f"{INSTALL_PATH}/environments/network-isolation.yaml",
        own / "network.yaml",
        own / "cloud.yaml",
    ]
    return [
        "-r",
        own / "roles.yaml",
        "-n",
        own / "networks.yaml",
        *(word for environment in environments for word in ("-e", environment)),
    ]


def inlined(data, files):
    """Each file's content in place of its URL: the two tools keep a site's files in different places."""
    if isinstance(data, dict):
        return {key: inlined(value, files) for key, value in data.items()}
    if isinstance(data, list):
        return [inlined(item, files) for item in data]
    if isinstance(data, str) and data in files:
        is_template = files[data].startswith("{") and "heat_template_version" in files[data]
        return inlined(json.loads(files[data]), files) if is_template else files[data]
    return data


def request_of(cloud, plan):
    """Unmasked, which no workflow returns."""
    project = Project.on_services(cloud.session)
    return json.loads(
        json.dumps(build(read_rendered(project.call(), plan.name)[0], project.swift.url).to_dict())
    )


def test_the_request_is_the_same_and_the_site_survives_an_upgrade(sandbox, cloud, flags, tmp_path):
    def command(*words):
        return shell(
            [Path(sys.executable).with_name("overcloud-pack"), *words], tmp_path, sandbox.environment()
        )

    plan, train = PlanUnderTest(cloud), trees.tree("11.6.0")
    # In the compact layout, Swift does not store each of the 1,600 files.
    plan.create(trees.archive("11.6.0").read_bytes(), layout="compact")
    command("push", plan.name, train, *flags)
    stored, ours = plan.data()["passwords"], request_of(cloud, plan)
    peer = [installed_tripleoclient() / "python", HERE / "support/tripleoclient_request.py", train, plan.name]
    theirs = json.loads(shell([*peer, json.dumps(stored), *flags], tmp_path, {}))

    assert inlined(ours["template"], ours["files"]) == inlined(theirs["template"], theirs["files"])
    assert inlined(ours["environment"], ours["files"]) == inlined(theirs["environment"], theirs["files"])
    values = ours["environment"]["parameter_defaults"]
    assert (values["AdminPassword"], values["NovaPassword"]) == (
        "the-labs-own-password",
        stored["NovaPassword"],
    )
    assert len(ours["files"]) > 150

    passwords = plan.run(f"{PLANS}.get_passwords")["passwords"]
    plan.run(f"{PARAMETERS}.update", parameters={"TimeZone": "Europe/Lisbon"})
    print(command("upgrade", plan.name, trees.tree("14.3.0")))
    upgraded = request_of(cloud, plan)
    assert (ours["template"]["heat_template_version"], upgraded["template"]["heat_template_version"]) == (
        "rocky",
        "wallaby",
    )
    assert {"Head", "Worker"} <= upgraded["template"]["resources"].keys()
    assert plan.run(f"{PLANS}.get_passwords")["passwords"] == passwords
    after = inlined(upgraded["environment"], upgraded["files"])
    kept = {name: values[name] for name in ("CloudName", "ExtraConfig", "HeadIPs")} | {
        "TimeZone": "Europe/Lisbon"
    }
    assert {name: after["parameter_defaults"][name] for name in kept} == kept
    banner = after["resource_registry"]["OS::TripleO::Services::LabBanner"]["outputs"]["role_data"]["value"]
    assert banner["config_settings"]["lab::banner"]["get_file"].startswith("Lab cloud.")
    plan.run(f"{PLANS}.delete_deployment_plan")
