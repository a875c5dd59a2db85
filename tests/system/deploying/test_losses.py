"""Losses that only the real Heat can tell, with the actions in the test's own process."""

import pytest

from tests.support.deploying import Site
from tests.support.files import TRIPLEO_RULES, single_template
from tests.support.project import Project
from tests.system.support.agents import wait_until
from tests.system.support.plans import DEPLOYMENT, PlanUnderTest

SECRET = "OS::Heat::RandomString"
WORDS = {name: {"type": "string", "default": "a"} for name in ("first", "second")}


@pytest.fixture
def site(cloud, plan_name):
    site = Site(Project.on_services(cloud.session), plan_name, pause=0.2)
    yield site
    if stack := next(cloud.heat.stacks.list(filters={"name": plan_name}), None):
        cloud.heat.stacks.delete(stack.identifier)


def deployed(site, files):
    assert (deployment := site.create(files).deploy()).error is None, deployment.error


def lost(site):
    return {destroy["field"]: destroy["message"].partition(" (")[0] for destroy in site.preview()["destroys"]}


def id_of(cloud, site, name):
    return cloud.heat.resources.get(cloud.heat.stacks.get(site.name).identifier, name).physical_resource_id


def followed(**properties):
    """A secret whose properties may come from a resource that Heat updates in place."""
    pet = {"type": "OS::Heat::TestResource", "properties": {"value": {"get_param": "first"}}}
    return single_template({"pet": pet, "key": {"type": SECRET, "properties": properties}}, parameters=WORDS)


def test_heat_itself_refuses_a_replacement_that_no_preview_can_know(cloud, site):
    deployed(site, followed())
    before = id_of(cloud, site, "key")
    site.push(followed(salt={"get_attr": ["pet", "output"]}))
    assert lost(site) == {"key": "would be replaced"}
    site.set(first="b")
    assert lost(site) == {"key": "may be replaced"}
    assert "allow_destroy" in site.deploy().error["message"]
    assert (id_of(cloud, site, "key"), lost(site)) == (before, {"key": "would be replaced"})
    assert site.deploy(allow_destroy=True).error is None
    assert (id_of(cloud, site, "key") != before, lost(site)) == (True, {})


def test_a_group_is_judged_by_the_members_that_heat_has_removed(site):
    group = {
        "count": {"yaql": {"expression": "$.data.len()", "data": {"get_param": "first"}}},
        "removal_policies": [{"resource_list": {"get_param": "gone"}}],
        "resource_def": {"type": "OS::Heat::None"},
    }
    parameters = {"first": {"type": "string", "default": "ab"}, "gone": {"type": "json", "default": [0]}}
    deployed(
        site,
        single_template(
            {"nodes": {"type": "OS::Heat::ResourceGroup", "properties": group}}, parameters=parameters
        ),
    )
    site.set(gone=[1])
    assert lost(site) == {"nodes/1": "would be deleted"}
    assert site.deploy(allow_destroy=True).error is None
    site.set(gone=[], first="a")
    assert lost(site) == {"nodes/3": "would be deleted"}
    site.set(gone=[7])
    assert site.deploy(allow_destroy=True).code == "DeploymentRefused"


@pytest.mark.slow
def test_a_resource_that_is_marked_unhealthy_is_a_loss(cloud, site):
    deployed(site, single_template({"key": {"type": SECRET}}))
    cloud.heat.resources.mark_unhealthy(cloud.heat.stacks.get(site.name).identifier, "key", True, "by hand")
    assert lost(site) == {"key": "would be replaced"}


@pytest.mark.slow
def test_a_loss_that_only_the_new_identifier_causes_is_shown(site):
    properties = {"value": {"get_param": "first"}}
    resources = {
        "pet": {"type": "OS::Heat::TestResource", "properties": properties},
        "key": {"type": SECRET, "properties": {"salt": {"get_param": "DeployIdentifier"}}},
    }
    parameters = {**WORDS, "DeployIdentifier": {"type": "string"}}
    deployed(site, single_template(resources, parameters=parameters) | TRIPLEO_RULES)
    site.set(first="b")
    assert lost(site) == {"key": "would be replaced"}


@pytest.mark.slow
def test_a_scaling_group_that_shrinks_needs_the_flag(site):
    group = {
        "min_size": 0,
        "max_size": 9,
        "desired_capacity": {"get_param": "size"},
        "resource": {"type": SECRET},
    }
    resources = {"pool": {"type": "OS::Heat::AutoScalingGroup", "properties": group}}
    deployed(site, single_template(resources, parameters={"size": {"type": "number", "default": 2}}))
    site.set(size=3)
    assert lost(site) == {}
    site.set(size=1)
    assert (list(lost(site).values()), site.deploy().code) == (["may be deleted"] * 2, "DeploymentRefused")


def test_a_rolling_update_that_outgrows_its_scaling_group_may_delete_a_member(site):
    group = {
        "min_size": 2,
        "max_size": 2,
        "rolling_updates": {"min_in_service": {"get_param": "serving"}, "max_batch_size": 1},
        "resource": {"type": "OS::Heat::TestResource", "properties": {"value": {"get_param": "first"}}},
    }
    resources = {"pool": {"type": "OS::Heat::AutoScalingGroup", "properties": group}}
    deployed(
        site, single_template(resources, parameters={**WORDS, "serving": {"type": "number", "default": 1}})
    )
    site.set(first="b")
    assert lost(site) == {}
    site.set(serving=2)
    assert (list(lost(site).values()), site.deploy().code) == (["may be deleted"] * 2, "DeploymentRefused")


def test_a_failed_update_raises_no_false_alarm_and_forgets_no_loss(site):
    salt = {"list_join": ["-", [{"get_param": "first"}, {"get_attr": ["pet", "output"]}]]}
    resources = {
        "pet": {"type": "OS::Heat::TestResource", "properties": {"value": "steady"}},
        "key": {"type": SECRET, "properties": {"salt": salt}},
        "other": {"type": SECRET, "properties": {"salt": {"get_resource": "pet"}}},
        "kept": {"type": SECRET, "deletion_policy": "Retain"},
    }
    deployed(site, single_template(resources, parameters=WORDS))
    gate = {"type": "OS::Heat::TestResource", "properties": {"fail": True}}
    failing = {**resources, "gate": gate, "key": {**resources["key"], "depends_on": "gate"}}
    site.push(single_template(failing, parameters=WORDS))
    site.set(first="b")
    assert site.deploy(allow_destroy=True).code == "DeploymentFailed"
    del resources["kept"]
    site.push(single_template(resources, parameters=WORDS))
    preview = site.preview()
    assert lost(site) == {"key": "would be replaced"}
    [salt] = preview["resource_changes"]["replaced"][0]["properties"]
    assert (salt["old"], salt["new"], salt["parameters"]) == ("a-******", "b-******", ["first"])
    assert {entry["path"]: entry["effect"] for entry in preview["resource_changes"]["deleted"]}[
        "kept"
    ] == "kept"
    site.set(first="a")
    assert lost(site) == {}
    assert site.deploy().error is None


def test_an_immutable_parameter_is_refused_at_any_depth(site):
    fixed = {"name": {"type": "string", "immutable": True}}
    inner = single_template({"key": {"type": SECRET}}, parameters=fixed)["overcloud.yaml"]
    resources = {"inner": {"type": "inner.yaml", "properties": {"name": {"get_param": "second"}}}}
    parameters = {**WORDS, "first": {**WORDS["first"], "immutable": True}}
    deployed(site, single_template(resources, parameters=parameters) | {"inner.yaml": inner})
    site.set(first="b", second="b")
    problems = site.fail("preview")["problems"]
    assert [(problem["field"], "immutable" in problem["message"]) for problem in problems] == [
        (None, True),
        ("inner", True),
    ]
    assert site.deploy(allow_destroy=True).code == "DeploymentRefused"


def test_previews_of_several_plans_run_side_by_side(cloud):
    inner = single_template({"key": {"type": SECRET}}, parameters={"of": {"type": "string"}})[
        "overcloud.yaml"
    ]
    resources = {
        "pet": {"type": "OS::Heat::TestResource"},
        "key": {"type": SECRET, "properties": {"salt": {"get_resource": "pet"}}},
        "inner": {"type": "inner.yaml", "properties": {"of": {"get_resource": "pet"}}},
    }
    plans = [
        PlanUnderTest(cloud).create(single_template(resources) | {"inner.yaml": inner}) for _ in range(4)
    ]
    started = [plan.start(f"{DEPLOYMENT}.preview_plan") for plan in plans * 2]
    added = [len(cloud.wait(execution).output["resource_changes"]["added"]) for execution in started]
    assert added == [4] * 8


@pytest.mark.slow
def test_a_rollback_restores_the_stack_and_the_status_names_its_revision(cloud, site):
    key = {"type": SECRET}
    late = {"type": "OS::Heat::TestResource", "properties": {"action_wait_secs": {"create": 120}}}
    deployed(site, single_template({"key": key}))
    before, stack = id_of(cloud, site, "key"), cloud.heat.stacks.get(site.name).identifier
    site.push(single_template({"key": key, "late": late}))
    site.deploy(wait=False)
    wait_until(lambda: "late" in {item.resource_name for item in cloud.heat.events.list(stack)})
    assert site.cancel(rollback=True).result["stack_status"] == "ROLLBACK_COMPLETE"
    assert (site.status()["revision"], id_of(cloud, site, "key")) == (1, before)
    assert [finding["kind"] for finding in site.run("detect_drift")["findings"]] == ["undeployed_changes"]


@pytest.mark.slow
def test_a_check_and_a_suspension_are_no_change(cloud, site):
    deployed(site, single_template({"key": {"type": SECRET}}))
    stack = cloud.heat.stacks.get(site.name).identifier
    for action, state in (
        ("check", "DEPLOY_SUCCESS"),
        ("suspend", "SUSPENDED"),
        ("resume", "DEPLOY_SUCCESS"),
    ):
        getattr(cloud.heat.actions, action)(stack)
        done = f"{action.upper()}_COMPLETE"
        wait_until(lambda done=done: site.status()["stack_status"] == done)
        assert (site.status()["state"], site.run("detect_drift")["drifted"]) == (state, state == "SUSPENDED")


@pytest.mark.slow
def test_a_timeout_names_the_resource_that_waited_at_a_hook(site):
    files = single_template({"db": {"type": SECRET}})
    site.create(
        files | {"plan-environment.yaml": b"resource_registry: {resources: {db: {hooks: pre-create}}}"}
    )
    assert "db waited at hook pre-create" in site.deploy(timeout=1).error["message"]
