"""A plan deletes, deploys over and undeploys only what is its own."""

import pytest
import yaml

from tests.support.deploying import DELETE_PLAN, UNDEPLOY_PLAN, Site, group_files
from tests.support.heat import MemoryHeat
from tests.support.project import Project
from tripleo_actions.store import names

SIDE = {
    "lab-messages": ["deployment_status.yaml", "tripleo.deployment.v1.deploy_plan/2019-01-02_03:04:05.yaml"],
    "lab-swift-rings": ["swift-rings.tar.gz", "swift-rings.tar.gz-1546398245"],
}


def make_by_hand(heat):
    template = yaml.safe_load(group_files()["overcloud.yaml"])
    heat.stacks.create("lab", template=template, environment={"parameters": {"note": "set by hand"}})
    return heat.ids("lab")


def fill(swift, container, objects):
    swift.put_container(container)
    for name, content in objects.items():
        swift.put(container, name, content)


@pytest.fixture
def inherited(heat):
    """A plan as tripleo-common left it."""
    site = Site(Project.in_memory(heat))
    site.project.swift.put_container("lab", {names.PLAN_MARKER: "plan"})
    fill(site.project.swift, "lab", group_files())
    return site


def test_a_foreign_stack_is_neither_deployed_over_nor_undeployed(site, heat):
    ids, calls, stored = make_by_hand(heat), [*heat.calls], site.stored()
    assert "adopt_stack" in site.deploy(allow_destroy=True).error["message"]
    assert site.undeploy().code == "DeploymentRefused"
    assert site.stored() == stored
    assert (
        site.deploy(preview_id=site.preview()["preview_id"], preview_unread=True).code == "DeploymentRefused"
    )
    assert site.status()["state"] == "UNDEPLOYED"
    assert "stays" in site.start(DELETE_PLAN).run().result["message"]
    assert site.run("adopt_stack")["revision"] == 1
    assert (heat.ids("lab"), heat.calls) == (ids, calls)


def test_a_preview_that_tells_of_the_takeover_allows_it(site, heat):
    make_by_hand(heat)
    preview = site.preview()
    assert "takes it over" in preview["warnings"][0]["message"]
    assert site.deploy(preview_id=preview["preview_id"], allow_destroy=True).error is None
    assert (site.deploy().error, site.undeploy().error) == (None, None)


def test_a_later_stack_of_the_name_is_not_the_plans(live, heat):
    heat.stacks.delete(f"lab/{heat.stack('lab').id}")
    make_by_hand(heat)
    assert (live.deploy().code, live.undeploy().code) == ("DeploymentRefused", "DeploymentRefused")


def test_a_stack_that_appears_during_an_undeployment_stays(site, heat):
    undeployment = site.start(UNDEPLOY_PLAN).run(1)
    ids = make_by_hand(heat)
    assert (undeployment.run().code, heat.ids("lab")) == ("DeploymentRefused", ids)


@pytest.mark.parametrize("edited", [False, True])
def test_a_plan_of_tripleo_common_owns_its_stack_and_no_later_one(inherited, heat, edited):
    make_by_hand(heat)
    if edited:
        inherited.set(note="new")
    assert (inherited.undeploy().error, heat.stack("lab")) == (None, None)
    make_by_hand(heat)
    assert inherited.undeploy().code == "DeploymentRefused"


def test_a_container_that_a_client_filled_is_no_plan_of_tripleo_common(heat):
    site = Site(Project.in_memory(heat))
    site.run("tripleo.plan.create_container")
    fill(site.project.swift, "lab", group_files())
    site.run("tripleo.plan.create", generate_passwords=False, validate_stack=False)
    make_by_hand(heat)
    assert site.undeploy().code == "DeploymentRefused"


def test_a_stack_stays_the_plans_when_the_history_is_lost(live, heat):
    live.project.swift.remove_container("lab.revisions")
    live.set(note="starts a new history")
    assert live.start(DELETE_PLAN).run().code == "StackExists"
    assert (live.undeploy().error, heat.stack("lab")) == (None, None)


def test_deleting_a_plan_leaves_the_users_containers_of_similar_names(site):
    for container, objects in SIDE.items():
        fill(site.project.swift, container, dict.fromkeys(objects, b"mine"))
    message = site.start(DELETE_PLAN).run().result["message"]
    for container, objects in SIDE.items():
        assert (container in message, [*site.project.objects(container)]) == (True, objects)


@pytest.mark.parametrize("edited", [False, True])
def test_a_plan_of_tripleo_common_takes_only_its_own_side_objects(inherited, edited):
    swift = inherited.project.swift
    for container, objects in SIDE.items():
        fill(swift, container, dict.fromkeys(objects, b"theirs"))
    fill(swift, "lab-messages", {"orders.json": b"mine"})
    if edited:
        inherited.set(note="new")
    assert "lab-messages" in inherited.start(DELETE_PLAN).run().result["message"]
    assert swift.containers() == ["lab-messages"]
    assert inherited.project.objects("lab-messages") == {"orders.json": b"mine"}


def test_a_stack_is_handed_back_untouched_and_its_tag_gives_a_new_plan_no_right(live, heat):
    ids, calls = heat.ids("lab"), [*heat.calls]
    registry = {"resources": {"nodes": {"0": {"restricted_actions": ["replace"]}}}}
    heat.stack("lab").request["environment"]["resource_registry"] = registry
    assert "keep_stack" in live.start(DELETE_PLAN).run().error["message"]
    assert "refuses to replace nodes/0" in live.start(DELETE_PLAN, keep_stack=True).run().result["message"]
    assert live.stored() == [{}, {}]
    live.create()
    assert (live.deploy().code, live.undeploy().code) == ("DeploymentRefused", "DeploymentRefused")
    assert live.start(DELETE_PLAN).run().error is None
    live.run("adopt_stack")
    assert (live.status()["revision"], live.status()["state"]) == (1, "DEPLOY_SUCCESS")
    assert (heat.ids("lab"), heat.calls) == (ids, calls)


def test_handing_back_is_no_way_round_a_policy(live):
    live.push(group_files(policy={"protect": "stack"}))
    assert "policy" in live.start(DELETE_PLAN, keep_stack=True).run().error["message"]
    assert live.fail("tripleo.plan.delete", keep_stack=True)["code"] == "StackExists"


def test_a_stack_is_not_taken_for_gone_when_the_catalog_leads_to_another_region(live):
    elsewhere = Site(live.project.using(heat=MemoryHeat(), heat_region="RegionTwo"))
    tries = [elsewhere.deploy(), elsewhere.undeploy(), elsewhere.start(DELETE_PLAN).run()]
    assert [attempt.code for attempt in tries] == ["Misconfigured"] * 3
    assert (live.undeploy().error, elsewhere.deploy().error) == (None, None)


def test_an_undeployment_lists_what_goes_and_what_is_retained(site, heat):
    files = group_files()
    template = yaml.safe_load(files["overcloud.yaml"])
    template["resources"]["key"]["deletion_policy"] = "Retain"
    site.push({**files, "overcloud.yaml": yaml.safe_dump(template).encode()})
    assert site.run("preview_undeploy")["deleted"] == []
    site.deploy()
    calls, found = [*heat.calls], site.run("preview_undeploy")
    losses = {"nodes/0": True, "nodes/1": True, "nodes/2": True, "label": False, "login": False}
    assert {resource["path"]: resource["is_loss"] for resource in found["deleted"]} == losses
    assert ([resource["path"] for resource in found["kept"]], heat.calls) == (["key"], calls)
    site.push(group_files(policy={"protect": "stack"}))
    assert site.fail("preview_undeploy")["code"] == "DeploymentRefused"
