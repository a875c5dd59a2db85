"""Approving and rejecting, and what a plan's policy requires."""

import pytest

from tests.support.deploying import DEPLOY_PLAN, Site, group_files
from tests.support.swift import cold


def test_the_status_shows_a_waiting_approval_and_the_record_says_who_did_what(live):
    live.set(size=2)
    waiting = live.deploy(approval=True, allow_destroy=True)
    status = live.status()
    (proposal,) = status["awaiting_approval"]
    assert (status["state"], proposal["proposed_by"], proposal["revision"]) == ("DEPLOY_SUCCESS", "demo", 2)
    assert [destroy["field"] for destroy in proposal["preview"]["destroys"]] == ["nodes/2"]
    live.set(size=0)
    assert live.decide("approve").result["execution_id"] == waiting.id
    assert waiting.run().result["revision"] == 2
    record = live.record()
    assert [record[key] for key in ("state", "proposed_by", "approved_by")] == [
        "succeeded",
        "demo",
        "colleague",
    ]
    assert record["started_at"] <= record["approved_at"] <= record["finished_at"]
    assert record["preview"]["resource_changes"]["deleted"] == 1


@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("move", ["deploy", "undeploy"])
def test_an_old_approval_cannot_undo_what_came_after_it(live, heat, move, by_name):
    waiting = live.deploy(approval=True, allow_destroy=True)
    live.set(size=5)
    assert getattr(live, move)().error is None
    calls = [*heat.calls]
    if by_name:
        assert live.decide("approve").code == "StalePreview"
    else:
        waiting.resume("colleague")
    assert (waiting.run().code, heat.calls) == ("StalePreview", calls)
    assert live.status()["deployments"][1]["state"] == "stale"


def test_an_approval_does_not_deploy_another_plan_of_the_name(site, heat):
    waiting = site.deploy(approval=True)
    site.run("tripleo.plan.delete")
    site.create()
    assert site.decide("approve").code == "NotFound"
    assert (waiting.resume("colleague").run().code, heat.calls) == ("StalePreview", [])


def test_pruning_keeps_the_revision_that_awaits_approval(live):
    live.set(note="reviewed")
    waiting = live.deploy(approval=True)
    live.set(note="later")
    live.set(note="latest")
    assert live.run("tripleo.revisions.prune", keep=1)["pruned"] == [3]
    assert waiting.resume("colleague").run().result["revision"] == 2


def test_a_rejected_deployment_ends_with_the_reason(live, heat):
    waiting, calls = live.deploy(approval=True), [*heat.calls]
    assert live.decide("reject", reason="Not on a Friday").error is None
    assert (waiting.run().code, heat.calls) == ("DeploymentRejected", calls)
    assert waiting.error["message"] == "colleague rejected the deployment: Not on a Friday"
    assert (live.record()["state"], live.decide("approve").code) == ("rejected", "NotFound")


def test_of_several_waiting_deployments_one_must_be_named(live):
    first, second = live.deploy(approval=True), live.deploy(approval=True)
    assert live.decide("approve").code == "InvalidInput"
    older = live.status()["awaiting_approval"][1]["deployment_id"]
    live.decide("approve", deployment_id=older)
    assert (first.run().error, second.resume("demo").run().code) == (None, "StalePreview")


def test_an_approval_waits_for_the_execution_to_pause(live):
    waiting = live.deploy(approval=True)
    waiting.mistral.running.add(waiting.id)
    assert live.decide("approve").error["retryable"] is True


def test_an_approval_that_mistral_lost_can_be_given_again_and_a_repeat_finds_its_own(live):
    waiting = live.deploy(approval=True)
    live.decide("approve")
    waiting.mistral.put(waiting.id, "PAUSED")
    repeated = live.project.using(task="approving")
    repeated.run("tripleo.deployment.approve", container="lab")
    assert waiting.run().error is None
    repeated.run("tripleo.deployment.approve", container="lab")


def test_the_policy_can_require_another_user(site, heat):
    site.push(group_files(policy={"approval": "Another_User"}))
    assert site.fail("deploy")["code"] == "DeploymentRefused"
    waiting = site.deploy(preview_id=site.preview()["preview_id"])
    assert site.decide("approve", user="demo").code == "Forbidden"
    assert (waiting.resume("demo").run().state, heat.calls) == ("PAUSED", [])
    assert waiting.resume("colleague").run().error is None
    site.push(group_files(policy={"approval": "none"}))
    assert site.deploy().state == "PAUSED"


def test_a_waiting_deployment_cannot_be_sent_by_its_id(site, heat):
    site.deploy(approval=True)
    own = {"deployment_id": site.record()["id"]}
    codes = [site.fail(action, **own)["code"] for action in ("begin", "deploy", "undeploy")]
    assert (codes, heat.calls) == (["InvalidInput", "DeploymentRefused", "DeploymentRefused"], [])


@pytest.mark.parametrize(
    ("protect", "values", "refused"),
    [
        (["key"], {"length": 9}, True),
        (["key"], {"size": 1}, False),
        (["nodes"], {"size": 2}, True),
        (["nodes/0"], {"size": 1}, False),
        (["nodes/0"], {"salt": "two"}, True),
        ("no*", {"size": 1}, True),
        ("stack", {"size": 1}, True),
        ("stack", {"size": 4, "note": "new"}, False),
    ],
)
def test_no_flag_destroys_what_is_protected_nor_does_dropping_the_policy_at_once(
    live, protect, values, refused
):
    live.push(group_files(policy={"protect": protect}))
    live.deploy()
    assert live.undeploy().code == "DeploymentRefused"
    live.push(group_files(policy={"protect": []}, parameter_defaults=values))
    assert live.undeploy().code == "DeploymentRefused"
    assert bool(live.preview()["protected"]) == refused
    assert live.deploy(allow_destroy=True).code == ("DeploymentRefused" if refused else None)


def test_protection_ends_once_a_revision_without_it_is_deployed(live, heat):
    live.push(group_files(policy={"protect": "stack"}))
    assert live.undeploy().code == "DeploymentRefused"
    live.deploy()
    live.push(group_files(policy={"protect": None}))
    live.deploy()
    assert (live.undeploy().error, heat.stack("lab")) == (None, None)


@pytest.mark.parametrize(("entry", "values"), [("kye", {"length": 9}), ("Nodes/2", {"size": 2})])
def test_a_misspelt_protection_protects_what_it_means(live, entry, values):
    live.push(group_files(policy={"protect": [entry]}, parameter_defaults=values))
    assert "protects" in live.deploy(allow_destroy=True).error["message"]
    assert live.undeploy().code == "DeploymentRefused"


def test_a_protection_that_names_nothing_gets_a_warning(live):
    live.push(group_files(policy={"protect": ["kye"]}))
    assert "did you mean 'key'" in live.deploy().result["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({"aproval": "anyone"}, "did you mean 'approval'"),
        ({"approval": True}, "another_user"),
        ("stack", "must be a map"),
    ],
)
def test_a_mistyped_policy_is_refused(live, policy, cause):
    source = live.project.source(group_files(policy=policy))
    error = live.fail("tripleo.plan.update", source_url=source, validate_stack=False)
    assert (error["code"], cause in error["message"], bool(error["problems"][0]["line"])) == (
        "InvalidPlan",
        True,
        True,
    )


def test_a_waiting_approval_blocks_nobody_but_a_running_deployment_blocks_it(live):
    waiting = live.deploy(approval=True)
    other = live.start(DEPLOY_PLAN).run(1)
    assert (live.decide("approve").code, waiting.state) == ("DeploymentInProgress", "PAUSED")
    assert other.run().error is None


def test_a_policy_under_another_spelling_is_refused_rather_than_ignored(live):
    source = live.project.source(group_files(Policy={"protect": "stack"}))
    assert "'policy'" in live.fail("tripleo.plan.update", source_url=source, validate_stack=False)["message"]


def test_undeploying_waits_for_the_policys_approval(live, heat):
    live.push(group_files(policy={"approval": "another_user"}))
    assert [live.fail(action)["code"] for action in ("begin_undeploy", "undeploy")] == [
        "DeploymentRefused"
    ] * 2
    rejected = live.undeploy()
    assert live.fail("undeploy", deployment_id=live.record()["id"])["code"] == "DeploymentRefused"
    live.decide("reject")
    assert rejected.run().code == "DeploymentRejected"
    waiting = live.undeploy()
    assert [proposal["operation"] for proposal in live.status()["awaiting_approval"]] == ["undeploy"]
    assert live.decide("approve", user="demo").code == "Forbidden"
    assert (waiting.resume("demo").run().state, bool(heat.stack("lab"))) == ("PAUSED", True)
    assert live.decide("approve").error is None
    assert (waiting.run().error, heat.stack("lab"), live.record()["approved_by"]) == (None, None, "colleague")


def test_an_undeployment_that_was_proposed_for_another_stack_is_stale(live, heat):
    live.push(group_files(policy={"approval": "anyone"}))
    waiting = live.undeploy()
    assert live.deploy().resume("demo").run().error is None
    assert (waiting.resume("demo").run().code, bool(heat.stack("lab"))) == ("StalePreview", True)


def test_an_older_revision_is_no_way_round_the_newest_ones_policy(live):
    live.push(group_files(policy={"approval": "anyone"}))
    assert live.deploy(revision=1).state == "PAUSED"


@pytest.mark.parametrize("damaged", ["log/", "deployments/", ""])
def test_damage_does_not_lift_a_protection(live, heat, damaged):
    live.push(group_files(policy={"protect": "stack"}))
    live.deploy()
    live.push(group_files(policy={}))
    swift = live.project.swift
    for entry in swift.listing("lab.revisions", damaged):
        swift.put("lab.revisions", entry.name, b"{")
    site = Site(live.project.using(swift=cold(swift)))
    assert (site.undeploy().code, bool(heat.stack("lab"))) == ("DeploymentRefused", True)


def test_a_rejected_change_goes_out_only_on_purpose(live, heat):
    live.set(note="unwelcome")
    live.deploy(approval=True)
    live.decide("reject", reason="Wrong label")
    assert live.deploy(revision=1).error is None
    live.set(size=4)
    live.run("tripleo.revisions.prune", keep=1)
    calls = [*heat.calls]
    for inputs in ({}, {"revision": 2}, {"preview_id": live.preview()["preview_id"], "preview_unread": True}):
        assert "Wrong label" in live.deploy(**inputs).error["message"]
    assert heat.calls == calls
    preview = live.preview()
    assert "Wrong label" in preview["warnings"][0]["message"]
    assert (live.deploy(preview_id=preview["preview_id"]).error, live.deploy().error) == (None, None)


@pytest.mark.parametrize(
    ("rejected", "later"),
    [
        ({"parameters": {"note": "bad"}}, {"parameters": {"note": "bad", "size": 4}}),
        ({"environments": ["bad.yaml"]}, {"environments": ["bad.yaml", "other.yaml"]}),
    ],
)
def test_a_rejected_push_does_not_go_out_with_a_later_one(live, rejected, later):
    files = group_files() | {
        "bad.yaml": b"parameter_defaults: {note: bad}",
        "other.yaml": b"parameter_defaults: {size: 4}",
    }
    live.push(files)
    assert live.deploy().error is None
    live.push(files, **rejected)
    live.deploy(approval=True)
    live.decide("reject", reason="Wrong label")
    live.push(files, **later)
    assert "Wrong label" in live.deploy().error["message"]


@pytest.mark.parametrize("change", [{"note": "mended"}, {"note": "none"}])
def test_a_rejected_change_that_was_mended_holds_nothing_up(live, change):
    live.set(note="unwelcome")
    live.deploy(approval=True)
    live.decide("reject")
    live.set(**change)
    assert live.deploy().error is None
