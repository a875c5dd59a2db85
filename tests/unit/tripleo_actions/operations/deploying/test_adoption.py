"""Plans made from live stacks."""

import json

import pytest
import yaml

from tests.support.deploying import Site, group_files
from tests.support.project import Project


@pytest.fixture
def by_hand(heat):
    template = yaml.safe_load(group_files()["overcloud.yaml"])
    template["resources"] |= {
        "inner": {"type": "file:///home/me/heat/parts/inner.yaml"},
        "named": {"type": "My::Part"},
    }
    inner = {
        "heat_template_version": "rocky",
        "parameters": {"length": {"type": "number", "default": 4}},
        "resources": {
            "word": {"type": "OS::Heat::RandomString", "properties": {"length": {"get_param": "length"}}},
            "text": {"type": "OS::Heat::None", "metadata": {"motd": {"get_file": "file:///home/me/motd.j2"}}},
        },
    }
    heat.stacks.create(
        "lab",
        template=template,
        files={
            "file:///home/me/heat/parts/inner.yaml": json.dumps(inner),
            "file:///home/me/motd.j2": "{{ hello",
        },
        environment={
            "parameters": {"size": "5", "length": "20", "db_password": "hidden-in-heat"},
            "resource_registry": {"My::Part": "file:///home/me/heat/parts/inner.yaml"},
        },
    )
    return Site(Project.in_memory(heat))


def test_an_adopted_stack_shows_no_change_once_its_hidden_values_are_given(by_hand, heat):
    ids = heat.ids("lab")
    assert by_hand.run("adopt_stack")["missing_secrets"] == ["db_password"]
    assert (by_hand.status()["revision"], by_hand.run("detect_drift")["drifted"]) == (1, False)
    assert "db_password" in by_hand.deploy().error["message"]
    by_hand.set(db_password="hidden-in-heat")
    assert not any(by_hand.preview()["resource_changes"].values())
    assert (by_hand.deploy().error, heat.ids("lab")) == (None, ids)
    by_hand.set(size=6)
    assert [entry["path"] for entry in by_hand.preview()["resource_changes"]["added"]] == ["nodes/5"]


def test_adoption_needs_a_stack_and_a_free_name(by_hand):
    assert by_hand.run("adopt_stack", dry_run=True)["diff"]["files"]["added"]
    assert by_hand.project.swift.containers() == []
    by_hand.run("adopt_stack")
    assert by_hand.fail("adopt_stack")["code"] == "PlanExists"
    assert by_hand.project.fail("tripleo.deployment.adopt_stack", container="other")["code"] == "NotFound"


def test_a_new_plan_under_a_live_stacks_name_gets_a_warning(by_hand):
    assert not [
        warning
        for warning in by_hand.run("adopt_stack", dry_run=True)["warnings"]
        if "exists" in warning["message"]
    ]
    created = by_hand.project.create("lab", group_files(), generate_passwords=False)
    assert "adopt_stack" in created["warnings"][0]["message"]
