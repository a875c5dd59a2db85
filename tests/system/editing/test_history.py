"""History, diffs, rollback, pruning, direct edits and older plans."""

import json

import pytest

from tests.system.support.plans import PARAMETERS, PLANS, REVISIONS, PlanUnderTest, example, single_template

pytestmark = pytest.mark.slow

MARKED = {"x-container-meta-usage-tripleo": "plan"}


@pytest.fixture
def plan(cloud):
    return PlanUnderTest(cloud).create()


def test_history_tells_who_when_why_and_in_which_execution(plan, cloud):
    execution = cloud.wait(
        plan.start(f"{PARAMETERS}.update", parameters={"TimeZone": "CET"}, reason="Move east")
    )
    newest, first = plan.history()
    assert newest.pop("created_at") >= first["created_at"]
    assert (newest.pop("commit"), newest.pop("dirty")) == (None, None)
    assert newest == {"revision": 2, "user": "demo", "execution": execution.id, "reason": "Move east"}
    page = plan.run(f"{REVISIONS}.history", limit=1)
    assert (len(page["revisions"]), page["more"]) == (1, True)
    assert plan.run(f"{REVISIONS}.history", before=2)["revisions"] == [first]


def test_a_dry_run_returns_the_diff_that_the_change_then_makes(plan):
    before = plan.listing(), plan.listing(".revisions")
    inputs = {"role_names": ["Controller", "BlockStorage"]}
    dry = plan.run(f"{PLANS}.select_roles", dry_run=True, **inputs)
    assert (dry["revision"], (plan.listing(), plan.listing(".revisions"))) == (1, before)
    assert dry["diff"]["roles"] == {"added": ["BlockStorage"], "removed": ["Compute"]}
    assert (
        dry["diff"]
        == plan.run(f"{PLANS}.select_roles", **inputs)["diff"]
        == plan.run(f"{REVISIONS}.diff")["diff"]
    )


@pytest.mark.smoke
def test_a_stale_edit_is_refused_and_an_empty_one_makes_no_revision(plan):
    update = f"{PARAMETERS}.update"
    assert plan.run(update, parameters={"TimeZone": "CET"}, expected_revision=1)["revision"] == 2
    assert plan.refuse(update, parameters={"TimeZone": "EST"}, expected_revision=1)["code"] == "StaleRevision"
    same = plan.set(TimeZone="CET")
    assert (same["revision"], same["changed"], same["diff"]) == (2, False, {})
    plan.write("note.txt", b"someone else was here")
    assert plan.refuse(update, parameters={"TimeZone": "EST"}, expected_revision=2)["code"] == "StaleRevision"


def test_diffs_mask_passwords_and_hidden_parameters(cloud):
    plan = PlanUnderTest(cloud).create(
        single_template(parameters={"Pin": {"type": "string", "hidden": True}})
    )
    outputs = [plan.set(Pin="marker-1", AdminPassword="marker-2"), plan.set(Pin="marker-3"), plan.history()]
    outputs.append(plan.run(f"{REVISIONS}.diff", from_revision=2, to_revision=3))
    assert outputs[-1]["diff"]["parameters"] == {"changed": {"Pin": {"old": "******", "new": "******"}}}
    assert "marker" not in json.dumps(outputs)


def test_rollback_is_a_new_revision_and_passwords_go_back_only_on_request(plan):
    first = plan.listing()
    plan.run(f"{PLANS}.delete_roles", role_names=["Compute"])
    output = plan.run(f"{REVISIONS}.rollback", revision=1)
    assert (output["revision"], output["passwords_rolled_back"], plan.listing()) == (3, [], first)
    plan.run(f"{PLANS}.rotate_passwords", password_list=["AdminPassword"])
    assert not plan.run(f"{REVISIONS}.rollback", revision=3)["changed"]
    output = plan.run(f"{REVISIONS}.rollback", revision=3, with_passwords=True)
    assert output["passwords_rolled_back"] == ["AdminPassword"]
    assert "Passwords go back too" in output["message"]
    assert plan.refuse(f"{REVISIONS}.rollback", revision=99)["code"] == "NotFound"


@pytest.mark.smoke
def test_a_direct_edit_is_seen_and_recorded(plan):
    plan.write("roles_data.yaml", example()["roles_data.yaml"] + b"- name: ByHand\n")
    assert plan.run(f"{PLANS}.list_roles")["roles_data"][-1]["name"] == "ByHand"
    assert plan.run(f"{PARAMETERS}.get", names=["ByHandCount"])["parameters"]["ByHandCount"]["value"] == 0
    assert plan.run(f"{REVISIONS}.history")["direct_edits"] == ["roles_data.yaml"]
    assert plan.set(ByHandCount=1)["revision"] == 3
    assert plan.history()[1]["reason"] == "Direct edit in Swift: roles_data.yaml"
    assert "nodes/byhand-node.yaml" in plan.listing()


@pytest.mark.parametrize("path", ["roles_data.yaml", "plan-environment.yaml"])
def test_a_broken_direct_edit_is_placed_and_rollback_recovers(plan, path):
    first = plan.listing()
    plan.write(path, b"# broken\na: b: c\n")
    problem = plan.refuse(f"{PARAMETERS}.update", parameters={"TimeZone": "CET"})["problems"][0]
    assert (problem["file"], problem["line"]) == (path, 2)
    assert plan.run(f"{REVISIONS}.diff")["diff"]["files"] == {"changed": [path]}
    output = plan.run(f"{REVISIONS}.rollback", revision=1)
    assert (output["revision"], output["passwords_rolled_back"], plan.listing()) == (3, [], first)
    assert plan.export(revision=2)[path] == b"# broken\na: b: c\n"


def test_prune_keeps_the_newest_and_the_deployed_revision(cloud):
    plan = PlanUnderTest(cloud).create(single_template())
    plan.set(Step=2)
    plan.deploy()
    for step in (3, 4, 5):
        plan.set(Step=step)
    assert plan.run(f"{REVISIONS}.prune", keep=1, dry_run=True)["pruned"] == [1, 3, 4]
    assert len(plan.history()) == 5
    plan.run(f"{REVISIONS}.prune", keep=1)
    assert [entry["revision"] for entry in plan.history()] == [5, 2]
    assert "pruned" in plan.fail(f"{REVISIONS}.diff", from_revision=3)["message"]
    plan.run(f"{REVISIONS}.rollback", revision=2)
    assert plan.data()["parameter_defaults"] == {"Step": 2}


def _made_elsewhere(cloud, files):
    plan = PlanUnderTest(cloud)
    cloud.swift.put_container(plan.name, headers=MARKED)
    for path, content in files.items():
        plan.write(path, content)
    return plan


def test_a_container_from_tripleo_common_opens_with_no_step(cloud):
    plan = _made_elsewhere(cloud, {**example(), "nodes/compute-node.yaml": b"rendered long ago"})
    assert len(plan.run(f"{PLANS}.list_roles")["roles_data"]) == 2
    assert b"heat_template_version" in plan.export()["nodes/compute-node.yaml"]
    assert plan.run(f"{PARAMETERS}.update", parameters={"ComputeCount": 2})["revision"] == 2
    assert plan.export(revision=1)["plan-environment.yaml"] == example()["plan-environment.yaml"]


@pytest.mark.parametrize("kept_in", ["mistral", "json"])
def test_migrate_moves_the_configuration_into_the_yaml_file(cloud, kept_in):
    old = {
        "template": "overcloud.yaml",
        "environments": [{"path": "overcloud-resource-registry.yaml"}],
        "parameter_defaults": {"ComputeCount": 7},
        "passwords": {"AdminPassword": "from-ocata"},
    }
    files = example()
    del files["plan-environment.yaml"]
    plan = _made_elsewhere(cloud, files)
    assert "migrate_plan" in plan.fail(f"{PARAMETERS}.get")["message"]
    assert plan.fail(f"{PLANS}.migrate_plan")["code"] == "NotFound"
    if kept_in == "mistral":
        cloud.mistral.environments.create(name=plan.name, variables=json.dumps(old))
    else:
        plan.write("plan-environment.json", json.dumps(old, indent="\t").encode())
    plan.run(f"{PLANS}.migrate_plan")
    assert plan.data() == {**old, "version": 1.0, "name": plan.name}
    assert "plan-environment.json" not in plan.listing()
    plan.set(ComputeCount=8)
    assert plan.run(f"{PLANS}.migrate_plan")["changed"] is False
