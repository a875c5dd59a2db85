"""A policy is as hard to lose as a password."""

import pytest
import yaml

from tests.support.deploying import Site, group_files
from tests.support.files import single_template

SETTINGS = "plan-environment.yaml"
POLICY = {"approval": "another_user", "protect": ["key"]}


@pytest.fixture
def site(memory):
    """The first revision and the backup have no policy."""
    site = Site(memory).create()
    site.run("tripleo.maintenance.backup")
    site.push(group_files(policy=POLICY))
    return site


def policy(site):
    return yaml.safe_load(site.project.swift.get(site.name, SETTINGS).content).get("policy")


def edit_directly(site):
    site.project.swift.put(site.name, SETTINGS, group_files()[SETTINGS])
    site.set(size=2)


def promote(site):
    Site(site.project, "staging").create(group_files(policy={}))
    site.run("tripleo.plan.promote", source="staging", validate_stack=False)


WAYS = {
    "push": lambda site: site.push(group_files()),
    "exact": lambda site: site.push(single_template(), exact=True),
    "an empty key": lambda site: site.push(group_files(policy=None), exact=True),
    "a pulled folder": lambda site: site.push(group_files(), keep_settings=False),
    "new settings": lambda site: site.run("tripleo.plan.update", plan_environment={}, validate_stack=False),
    "a direct edit": edit_directly,
    "rollback": lambda site: site.run("tripleo.revisions.rollback", revision=1),
    "restore": lambda site: site.run("tripleo.maintenance.restore", replace=True),
    "promote": promote,
    "upgrade": lambda site: site.run(
        "tripleo.plan.upgrade_templates", source_url=site.project.source(group_files()), validate_stack=False
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_files_that_lack_the_policy_do_not_remove_it(site, way):
    WAYS[way](site)
    assert policy(site) == POLICY


def test_going_back_does_not_bring_a_weaker_policy(site):
    site.push(group_files(policy={**POLICY, "protect": ["stack"]}))
    site.run("tripleo.revisions.rollback", revision=2)
    assert policy(site)["protect"] == ["stack"]


def test_an_empty_map_removes_it(site):
    assert "policy: {}" in site.push(group_files(), exact=True)["warnings"][0]["message"]
    assert site.push(group_files(policy={}))["diff"]["policy"]["changed"] == {
        "approval": {"old": "another_user", "new": "none"},
        "protect": {"old": ["key"], "new": []},
    }
    assert not policy(site)
