"""A new plan is plain Heat unless it is a TripleO tree, and it keeps the rules that it got."""

import pytest
import yaml

from tests.formats.capture_requests import PLANS, empty_project, request_of
from tests.support.deploying import Site
from tests.support.files import example, single_template

SETTINGS = "plan-environment.yaml"
FILES, CHOSEN, _ = PLANS["plain"]
AS_HEAT_MERGES = {
    "Rules": {"http": "10.0.0.0/8"},
    "Limits": {"cpu": 1},
    "Size": "large",
    "DockerWebImage": "web",
}


@pytest.fixture
def site():
    return Site(empty_project())


def create(site, files=FILES, **inputs):
    return site.project.create(site.name, files, **inputs)


def settings(site):
    return yaml.safe_load(site.project.swift.get(site.name, SETTINGS).content)


def defaults(site):
    return request_of(site.project, site.name)["environment"].get("parameter_defaults")


def test_a_plain_plan_sends_its_own_values_and_nothing_else(site):
    create(site, **CHOSEN)
    assert request_of(site.project, site.name)["environment"] == {
        "parameter_defaults": AS_HEAT_MERGES,
        "resource_registry": {"resources": {"other": {"restricted_actions": "update"}}},
    }
    assert "passwords" not in settings(site)


def test_a_value_that_is_set_replaces_a_map_whole(site):
    create(site, **CHOSEN)
    site.set(Rules={})
    assert defaults(site)["Rules"] == {}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("network_data.yaml", b"links: [eth0]\n"),
        ("roles_data.yaml", b"admin: [alice]\n"),
        ("capabilities-map.yaml", b"- CAP_NET_ADMIN\n"),
        ("overcloud-resource-registry-puppet.yaml", b"parameter_defaults: {Size: odd}\n"),
        ("config.j2.yaml", b"{{ undefined.name }}\n"),
    ],
)
def test_no_name_of_a_file_is_special_in_a_plain_plan(site, path, content):
    assert not create(site, single_template() | {path: content})["warnings"]
    assert not any(request_of(site.project, site.name)["environment"].values())


@pytest.mark.parametrize(
    ("version", "rules", "merged"),
    [
        ("rocky", "tripleo", {"ssh": "any", "http": "10.0.0.0/8"}),
        ("wallaby", "tripleo-14", {"http": "10.0.0.0/8"}),
    ],
)
def test_a_tripleo_tree_follows_the_client_of_its_release(site, version, rules, merged):
    files = dict(PLANS["wallaby"][0])
    files["overcloud.j2.yaml"] = files["overcloud.j2.yaml"].replace(b"wallaby", version.encode())
    create(site, files, **CHOSEN)
    sent = defaults(site)
    assert (settings(site)["plan_rules"], sent["Rules"]) == (rules, merged)
    assert (sent["RootStackName"], sent["StackAction"], len(sent["NovaPassword"])) == ("lab", "CREATE", 25)


def test_a_plain_plan_stays_plain(site):
    create(site, **CHOSEN)
    own = {SETTINGS: b"template: main.yaml\nenvironments: [base.yaml, prod.yaml]\n"}
    ways = [
        lambda: site.push(FILES | own, generate_passwords=True, keep_settings=False),
        lambda: site.push(FILES, generate_passwords=True, exact=True, **CHOSEN),
        lambda: site.run("tripleo.plan.update", plan_environment=yaml.safe_load(own[SETTINGS])),
        lambda: site.project.swift.put(site.name, SETTINGS, own[SETTINGS]),
        lambda: site.run("tripleo.revisions.rollback", revision=1),
    ]
    for way in ways:
        way()
        assert defaults(site) == AS_HEAT_MERGES
    site.run("tripleo.plan.copy", destination="copy", include_passwords=False)
    exported = site.project.source(site.project.export(site.name, include_passwords=False))
    site.project.run("tripleo.plan.import", container="imported", source_url=exported)
    assert defaults(Site(site.project, "copy")) == defaults(Site(site.project, "imported")) == AS_HEAT_MERGES


def test_a_direct_edit_that_drops_the_rules_is_read_under_them_for_ever(site):
    create(site, **CHOSEN)
    site.project.swift.put(
        site.name, SETTINGS, b"template: main.yaml\nenvironments: [base.yaml, prod.yaml]\n"
    )
    site.run("tripleo.plan.copy", destination="copy")
    site.run("tripleo.maintenance.backup")
    assert defaults(site) == defaults(Site(site.project, "copy")) == AS_HEAT_MERGES
    site.set(Size="later")
    site.run("tripleo.revisions.rollback", revision=2)
    assert defaults(site) == AS_HEAT_MERGES


def test_a_push_cannot_switch_the_rules(site):
    create(site, example())
    files = example() | {SETTINGS: example()[SETTINGS] + b"plan_rules: heat\n"}
    assert "set_rules" in site.fail("tripleo.plan.update", source_url=site.project.source(files))["message"]


def test_the_files_of_an_older_plan_keep_its_rules_under_a_new_name(site):
    create(site, FILES | {SETTINGS: b"plan_rules: tripleo\n"}, **CHOSEN)
    files = site.project.export(site.name)
    site.project.create("again", files | {SETTINGS: files[SETTINGS].replace(b"plan_rules: tripleo\n", b"")})
    assert defaults(Site(site.project, "again")) == defaults(site) | {"RootStackName": "again"}
