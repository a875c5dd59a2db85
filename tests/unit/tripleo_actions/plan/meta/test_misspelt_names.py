"""A key or a file that was meant to be ours is refused, since it would do nothing."""

import json

import pytest

from tests.formats.capture_requests import PLANS, empty_project, load
from tests.formats.stored import FOLDER
from tests.support.deploying import Site, group_files
from tests.support.files import example


def refusal(project, files):
    error = project.fail("tripleo.plan.create", container="lab", source_url=project.source(files))
    assert (error["code"], project.objects("lab")) == ("InvalidPlan", {})
    return error["message"]


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("polcy", "'policy'"),
        ("ploicy", "'policy'"),
        ("Policies", "'policy'"),
        ("protect", "under 'policy'"),
        ("aproval", "under 'policy'"),
        ("generated_secret", "'generated_secrets'"),
        ("generatedSecrets", "'generated_secrets'"),
        ("parameter-defaults", "'parameter_defaults'"),
        ("parameters", "'parameter_defaults'"),
        ("enviroments", "'environments'"),
        ("environment", "'environments'"),
        ("password", "'passwords'"),
        ("tempalte", "'template'"),
        ("steps", "configuration-steps.yaml"),
    ],
)
def test_a_misspelt_key_is_refused_with_the_near_name(memory, key, meant):
    message = refusal(memory, group_files(**{key: {"a": "b"}}))
    assert key in message
    assert meant in message


@pytest.mark.parametrize(
    ("path", "meant"),
    [
        ("configuration-steps.yml", "configuration-steps.yaml"),
        ("configuration_steps.yaml", "configuration-steps.yaml"),
        ("Configuration-Step.yaml.txt", "configuration-steps.yaml"),
        ("plan-environment.yml", "plan-environment.yaml"),
        ("plan-enviroment.yaml", "plan-environment.yaml"),
        (".plan-ignore", ".planignore"),
        ("network-data.yaml", "network_data.yaml"),
    ],
)
def test_a_misspelt_file_is_refused_with_the_near_name(memory, path, meant):
    files = {name: content for name, content in example().items() if name != "network_data.yaml"}
    assert f"{path}: is not read (did you mean '{meant}'?)" in refusal(memory, files | {path: b"[]\n"})


def test_tripleos_keys_and_other_peoples_names_pass(memory):
    files = group_files(version=1.0, description="x", workflow_parameters={"a": {}}, owner="ops", _values={})
    others = (
        "plan-environment-prod.yaml",
        "configuration-steps.yaml.bak",
        "roles-data.yaml",
        "old/.plan-ignore",
    )
    assert not memory.create("lab", files | dict.fromkeys(others, b""))["warnings"]


def test_a_direct_edit_cannot_bring_one(memory):
    site = Site(memory).create()
    memory.swift.put("lab", "plan-environment.yaml", group_files(polcy={})["plan-environment.yaml"])
    assert "'policy'" in site.fail("tripleo.parameters.update", parameters={"size": 1})["message"]


def test_a_stored_plan_that_has_one_is_edited_with_a_warning_until_the_file_is_sent_again():
    site = Site(empty_project(), "plain-misspelt")
    load(site.project, json.loads((FOLDER / "requests/0.2.json").read_text())[site.name]["containers"])
    warnings = site.set(Size="large")["warnings"]
    assert {warning["field"] or warning["file"] for warning in warnings} == {
        "polcy",
        "configuration-steps.yml",
    }
    assert site.run("tripleo.plan.get_policy")["policy"]["protect"] == ["stack"]
    again = site.project.source(PLANS[site.name][0])
    assert "'policy'" in site.fail("tripleo.plan.update", source_url=again)["message"]


@pytest.mark.parametrize("name", ["ComputeCont", "computecount", "CopmuteCount"])
def test_a_parameter_that_is_near_a_declared_one_is_refused(name):
    site = Site(empty_project()).create(example())
    for action, inputs in (("parameters.update", {"brief": True}), ("plan.update", {})):
        assert "'ComputeCount'" in site.fail(f"tripleo.{action}", parameters={name: 3}, **inputs)["message"]
    assert site.run("tripleo.parameters.update", parameters={"ForAStep": 3}, brief=True)["changed"]
    assert site.set(**{name: 3})["changed"]


def test_an_empty_list_of_names_resets_nothing(memory):
    site = Site(memory).create()
    site.set(size=1)
    assert not site.run("tripleo.parameters.reset", names=[])["changed"]
    assert site.run("tripleo.parameters.reset")["diff"]["parameters"]["removed"] == {"size": 1}


def test_a_name_to_reset_that_is_near_a_set_one_is_refused(memory):
    site = Site(memory).create()
    site.set(length=9)
    assert "'length'" in site.fail("tripleo.parameters.reset", names=["lenght"])["message"]
    assert site.run("tripleo.parameters.reset", names=["length", "other"])["changed"]
