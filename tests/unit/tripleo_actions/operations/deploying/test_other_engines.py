"""Engines that share only the store and Heat."""

import pytest

from tests.support.deploying import DEPLOY_PLAN, UNDEPLOY_PLAN, Site
from tests.support.mistral import Executions
from tests.support.workflows import Execution
from tripleo_actions.store.records.deployments import Deployments, Proposal


@pytest.fixture
def alive(monkeypatch):
    """The executions that have a heartbeat."""
    beating = set()
    monkeypatch.setattr(
        "overcloud_pack.auth.heartbeats.is_alive", lambda _store, execution: execution in beating
    )
    return beating


@pytest.fixture
def laptop(site, alive):
    return Site(site.project.using(mistral=Executions("laptop"), user_name="colleague"), site.name)


def go_on(laptop):
    [(execution_id, workflow, inputs)] = laptop.project.cloud.mistral.started
    return Execution(laptop.project, workflow, inputs, "colleague", execution_id=execution_id).run()


def test_a_heartbeat_holds_the_plan_and_no_read_fails_one_that_lacks_it(site, laptop, alive):
    working = site.start(DEPLOY_PLAN).run(steps=2)
    alive.add(working.id)
    assert (laptop.status()["state"], laptop.deploy().code) == ("DEPLOYING", "DeploymentInProgress")
    alive.clear()
    assert laptop.record()["outcome"] == "FAILED"
    assert working.run().state == "SUCCESS"


def test_one_that_wakes_after_another_has_taken_over_sends_nothing(site, laptop):
    asleep = site.start(DEPLOY_PLAN).run(steps=2)
    taken = laptop.deploy("colleague")
    assert (taken.state, asleep.run().code) == ("SUCCESS", "DeploymentFailed")
    assert site.record()["id"] == taken.result["deployment_id"]


@pytest.mark.parametrize(
    "workflow", [DEPLOY_PLAN, "tripleo.deployment.v1.deploy_and_configure", UNDEPLOY_PLAN]
)
def test_an_approver_goes_on_in_place_of_an_execution_that_they_cannot_reach(site, laptop, workflow):
    site.deploy()
    site.run("tripleo.plan.set_policy", approval="another_user")
    proposed = site.start(workflow).run()
    assert len(laptop.status()["awaiting_approval"]) == 1
    decided = laptop.decide("approve").result
    # Should the first one be resumed after all, it must not do the work as well.
    assert proposed.resume("colleague").run().code == "DeploymentRefused"
    second = go_on(laptop)
    assert (second.state, second.id) == ("SUCCESS", decided["execution_id"])
    assert (site.record()["approved_by"], site.record()["outcome"]) == ("colleague", "SUCCESS")


@pytest.mark.parametrize(("decision", "outcome"), [("reject", "REJECTED"), ("cancel", "CANCELLED")])
def test_another_engine_only_writes_its_refusal(site, laptop, decision, outcome):
    proposed = site.deploy(approval=True)
    assert laptop.decide(decision).state == "SUCCESS"
    assert (site.record()["outcome"], proposed.resume("demo").run().state) == (outcome, "ERROR")


def test_an_approver_starts_no_other_workflow_that_a_record_names(site, laptop):
    site.deploy(approval=True)
    records = Deployments(site.project.swift, site.name)
    records.put(records.newest(1)[0].changed(proposal=Proposal(workflow="somebodys.workflow", inputs={})))
    assert (laptop.decide("approve").code, laptop.project.cloud.mistral.started) == ("StalePreview", [])
