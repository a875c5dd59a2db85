"""Each pair of operations, with the second begun at each task boundary of the first."""

from itertools import count, product

import pytest

from tests.support.broker import MemoryBroker
from tests.support.deploying import CANCEL_DEPLOYMENT, DELETE_PLAN, DEPLOY_PLAN, UNDEPLOY_PLAN, Site
from tests.support.heat import MemoryHeat
from tests.support.project import Project
from tripleo_actions.store.records.roster import ServerRecord
from tripleo_actions.store.records.servers import ServerRecords

OPERATIONS = ("deploy", "approve", "cancel", "undeploy", "delete", "prune", "restore")
REFUSALS = {
    "DeploymentInProgress",
    "StalePreview",
    "StackExists",
    "PlanNotFound",
    "NotFound",
    "DeploymentRefused",
}


@pytest.fixture(autouse=True)
def broker(tmp_path, monkeypatch):
    """The workbooks remove the plan's agent."""
    return MemoryBroker(tmp_path, monkeypatch)


class Race:
    """A plan with a backup, a revision to prune, a waiting approval and an agent."""

    def __init__(self, deployed):
        self.heat = MemoryHeat()
        self.site = site = Site(Project.in_memory(self.heat)).create()
        if deployed:
            site.deploy()
        site.run("tripleo.maintenance.backup")
        site.set(note="proposed")
        self.proposal = site.deploy(approval=True)
        site.set(note="to prune")
        site.set(note="newest")
        with ServerRecords(site.project.swift, "lab").editing() as roster:
            roster.servers["lab.App-0"] = ServerRecord(agent="lab.App-0")
        self.heat.slow, self.heat.calls = True, []

    def start(self, operation):
        tasks, inputs = {
            "deploy": (DEPLOY_PLAN, {}),
            "approve": ("tripleo.deployment.v1.approve_deployment", {}),
            "cancel": (CANCEL_DEPLOYMENT, {}),
            "undeploy": (UNDEPLOY_PLAN, {}),
            "delete": (DELETE_PLAN, {}),
            "prune": ("tripleo.revisions.v1.prune", {"keep": 1}),
            "restore": ("tripleo.maintenance.v1.restore_plan", {"replace": True}),
        }[operation]
        return self.site.start(tasks, "colleague", **inputs)

    def world(self):
        """All but the records, which may say that something went stale."""
        plan, history = self.site.stored()
        kept = {name: content for name, content in history.items() if not name.startswith("deployments/")}
        return plan, kept, [*self.heat.calls]

    def step(self, execution):
        """One task. One that fails must be a clean refusal that changes nothing."""
        before, ran = self.world(), execution.step()
        if ran and execution.error:
            assert execution.code in REFUSALS, execution.error
            assert self.world() == before, execution.error
        if ran and self.world() != before:
            execution.changed_something = True
        return ran

    def finish(self, *executions):
        """A task of each in turn, while Heat takes two turns over each operation."""
        for turn in count():
            if turn % 2 and (stack := self.heat.stack("lab")):
                self.heat.finish(stack.stack_name)
            if not [execution for execution in executions if self.step(execution)]:
                return


@pytest.mark.sweep
@pytest.mark.parametrize("deployed", [False, True])
@pytest.mark.parametrize(("first_name", "second_name"), product(OPERATIONS, repeat=2))
def test_one_wins_and_the_loser_changes_nothing(first_name, second_name, deployed):
    for boundary in range(1, 6):
        race = Race(deployed)
        first = race.start(first_name)
        # An approval's work is done by the execution that it resumes.
        ran = [
            race.step(first) or (first_name == "approve" and race.step(race.proposal))
            for _ in range(boundary)
        ]
        second = race.start(second_name)
        race.finish(second, first, race.proposal)
        losers = [item for item in (first, second) if item.error]
        assert not [loser.error for loser in losers if getattr(loser, "changed_something", False)]
        assert_consistent(
            race, {first_name: first} | ({} if second.error else {second_name: second}), first, second
        )
        if not all(ran):
            return


def assert_consistent(race, operations, first, second):
    heat, site = race.heat, race.site
    won = {name for name, operation in operations.items() if operation.state == "SUCCESS"}
    if "delete" in won:
        assert (heat.stack("lab"), site.stored()) == (None, [{}, {}]) or "restore" in won
        return
    status = site.status()
    # A cancelled undeployment may have run the steps for leaving.
    cancelled = ["UNDEPLOY_FAILED"] if "cancel" in won else []
    assert status["state"] in ("UNDEPLOYED", "DEPLOY_SUCCESS", "DEPLOY_FAILED", *cancelled)
    for record in status["deployments"]:
        assert record["outcome"] or (record["state"], race.proposal.state) == ("awaiting_approval", "PAUSED")
    if status["state"] == "DEPLOY_SUCCESS":
        # The stack runs the revision that the status names, and that revision still opens.
        assert site.preview(revision=status["revision"])["changed"] is False
    if first.error and second.error:
        assert {first.code, second.code} <= {"StackExists", "NotFound"}
