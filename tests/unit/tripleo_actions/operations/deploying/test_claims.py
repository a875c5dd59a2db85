"""The claim holds when listings lag and when the lock fails, and no proposal is lost from sight."""

from contextlib import nullcontext
from itertools import count

import pytest

from tests.support.deploying import DELETE_PLAN, DEPLOY_PLAN, UNDEPLOY_PLAN, Site
from tests.support.heat import MemoryHeat
from tests.support.project import Project
from tests.support.swift import Intercepted, lagging


def behind(site):
    """The same plan, with listings that stay as they are now."""
    return Site(site.project.using(swift=lagging(site.project.swift, "lab.revisions")))


@pytest.mark.parametrize("approved", [False, True])
def test_a_listing_that_lacks_the_record_lets_nobody_in(live, approved):
    other = behind(live)
    running = live.deploy(approval=True) if approved else live.start(DEPLOY_PLAN).run(2)
    if approved:
        assert other.decide("approve").error is None
    prune = other.start("tripleo.revisions.v1.prune", keep=1)
    tries = [other.undeploy(), other.deploy(), other.start(DELETE_PLAN, keep_stack=True).run(), prune.run()]
    assert [attempt.code for attempt in tries] == ["DeploymentInProgress"] * 4
    assert other.status()["state"] == "DEPLOYING"
    assert (other.cancel().error, running.state) == (None, "CANCELLED")


@pytest.mark.parametrize("damage", [b"", b'{"form'])
def test_a_damaged_claim_is_made_again_from_the_records(live, damage):
    running = live.start(DEPLOY_PLAN).run(2)
    for name in ("claim", "entrant"):
        live.project.swift.put("lab.revisions", f"holder/{name}", damage)
    assert (live.undeploy().code, running.run().error) == ("DeploymentInProgress", None)


def test_without_the_lock_and_the_listing_at_most_one_takes_the_plan(monkeypatch):
    """The first stalls at each of its requests in turn, while the second takes the plan."""
    monkeypatch.setattr("tests.support.swift.hold_lock", lambda *_: nullcontext())
    for position in count():
        site = Site(Project.in_memory(MemoryHeat())).create()
        site.deploy()
        site, requests = behind(site), count()
        second = site.start(UNDEPLOY_PLAN)

        def around(method, arguments, send, position=position, requests=requests, second=second):
            if next(requests) == position:
                second.step()
            return send()

        first = (
            Site(site.project.using(swift=Intercepted(site.project.swift, around))).start(DEPLOY_PLAN).run(1)
        )
        if next(requests) <= position:
            assert position > 10
            return
        assert [first.state, second.state].count("RUNNING") == 1, position
        assert site.deploy().code == "DeploymentInProgress", position


def test_every_waiting_proposal_is_listed_and_the_oldest_can_be_cancelled_once_approved(live, heat):
    oldest, *_ = [live.deploy(approval=True) for _ in range(12)]
    waiting = live.status()["awaiting_approval"]
    assert len(waiting) == 12
    live.decide("approve", deployment_id=waiting[-1]["deployment_id"])
    heat.slow = True
    oldest.run(3)
    assert live.status()["state"] == "DEPLOYING"
    assert (live.cancel().result["stack_status"], oldest.state) == ("UPDATE_FAILED", "CANCELLED")


def test_a_proposal_behind_many_rejected_ones_needs_no_id(live):
    waiting = live.deploy(approval=True)
    for _ in range(11):
        live.deploy(approval=True)
        live.decide("reject", deployment_id=live.record()["id"])
    assert live.decide("approve").result["execution_id"] == waiting.id


def test_a_proposal_does_not_outlive_a_stack_that_came_and_went(site, heat):
    site.deploy(approval=True)
    assert (site.deploy().error, site.undeploy().error) == (None, None)
    assert (site.decide("approve").code, heat.stack("lab")) == ("StalePreview", None)


def test_a_proposal_costs_the_same_however_many_wait(live):
    requests, costs = [], []
    swift = Intercepted(live.project.swift, lambda method, _, send: requests.append(method) or send())
    for _ in range(12):
        requests.clear()
        Site(live.project.using(swift=swift)).deploy(approval=True)
        costs.append(len(requests))
    assert costs[-1] == costs[3]
