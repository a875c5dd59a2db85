"""The commands `policy` and `rules`."""

import json

import pytest

from tests.formats.capture_requests import PLANS, empty_project, load, request_of
from tests.formats.stored import FOLDER
from tests.support.commands import command_line
from tests.support.deploying import Site, group_files

STORED = json.loads((FOLDER / "requests/0.2.json").read_text())


@pytest.fixture
def project():
    return empty_project()


@pytest.fixture
def cli(project, monkeypatch):
    return command_line(project, monkeypatch)


def test_a_policy_is_set_shown_and_holds_at_once(cli, project):
    site = Site(project).create()
    site.deploy()
    assert cli("policy", "lab").stdout == "Approval: none\nProtected: nothing\n"
    assert "Dry run" in cli("policy", "lab", "--protect", "stack", "--dry-run").stdout
    assert (
        '~ protect: [] -> ["key", "nodes/0"]'
        in cli("policy", "lab", "--protect=key", "--protect=/nodes/0").stdout
    )
    assert site.undeploy().code == "DeploymentRefused"
    cli("policy", "lab", "--approval", "Another_User", "--unprotect", "nodes/0")
    site.push(group_files(), exact=True)
    assert cli("policy", "lab").stdout == "Approval: another_user\nProtected: key\n"
    assert "Nothing changed" in cli("policy", "lab", "--protect", "key").stdout
    assert "'key'" in cli("policy", "lab", "--unprotect", "kye", status=1).stderr


def test_a_rule_that_is_lifted_is_shown_as_in_force_until_the_next_deployment(cli, project):
    site = Site(project).create(group_files(policy={"protect": ["key"]}))
    site.deploy()
    cli("policy", "lab", "--unprotect", "key")
    assert cli("policy", "lab").stdout.splitlines()[1::3] == ["Protected: nothing", "Protected: key"]
    site.deploy()
    assert "In force" not in cli("policy", "lab").stdout


def test_the_preview_of_a_switch_shows_each_value_that_then_changes(cli, project):
    load(project, STORED["plain"]["containers"])
    assert "rules plain heat --dry-run" in cli("rules", "plain").stdout
    shown = json.loads(cli("rules", "plain", "heat", "--dry-run", "--format=json").stdout)
    assert request_of(project, "plain") == STORED["plain"]["request"]
    assert "AdminPassword" in cli("rules", "plain", "heat").stderr
    old, new = (
        sent["environment"]["parameter_defaults"]
        for sent in (STORED["plain"]["request"], request_of(project, "plain"))
    )
    assert new == {
        "Rules": {"http": "10.0.0.0/8"},
        "Limits": {"disk": 2},
        "Size": "large",
        "DockerWebImage": "web",
        "AdminPassword": old["AdminPassword"],
    }
    diff = shown["diff"]
    assert diff["rules"] == {"old": "tripleo", "new": "heat"}
    assert diff["parameters"]["changed"] == {
        name: {"old": old[name], "new": new[name]} for name in ("Rules", "Limits", "Size")
    }
    assert [*diff["parameters"]["removed"]] == ["StackAction"]
    assert [*diff["resource_registry"]["changed"]] == ["resources"]


def test_a_switch_lasts_and_can_be_undone(cli, project):
    load(project, STORED["plain"]["containers"])
    site, (files, inputs, _) = Site(project, "plain"), PLANS["plain"]
    cli("rules", "plain", "heat")
    cli("secret", "unset", "plain", "AdminPassword")
    site.push(files, generate_passwords=True, exact=True, **inputs)
    project.create("new", files, **inputs)
    assert request_of(project, "plain") == request_of(project, "new")
    site.run("tripleo.revisions.rollback", revision=2)
    assert request_of(project, "plain") == STORED["plain"]["request"]


def test_a_switch_to_tripleos_rules_makes_its_passwords(cli, project):
    Site(project).create()
    cli("rules", "lab", "tripleo")
    assert len(request_of(project, "lab")["environment"]["parameter_defaults"]["NovaPassword"]) == 25
    assert "Nothing changed" in cli("rules", "lab", "tripleo").stdout
