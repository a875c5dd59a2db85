"""Captures agents' records, every kind of deployment record and a compact plan, as `capture` does plans.

Run ``python -m tests.formats.capture_records NAME`` on a running sandbox.
"""

import json
import sys

from murano_actions import storage
from overcloud_pack.sandbox import Sandbox
from overcloud_pack.sandbox.agent import Agent
from tests.formats.stored import COMPACT, FOLDER, PROPOSED, RECORDED_AGENT, digests, dump
from tests.support.deploying import group_files
from tests.support.files import single_template
from tests.system.support.agents import python_plan, wait_until, workflow
from tests.system.support.cloud import Cloud
from tests.system.support.plans import DEPLOYMENT, PLANS, PlanUnderTest


def _deployments(cloud):
    """A deployment that succeeds, one that fails, an undeployment, and one that nobody waits for."""
    test = {"type": "OS::Heat::TestResource", "properties": {"fail": {"get_param": "Fail"}}}
    files = single_template({"test": test}, parameters={"Fail": {"type": "boolean", "default": False}})
    plan = PlanUnderTest(cloud, COMPACT).create(files, generate_passwords=False, layout="compact")
    try:
        plan.deploy()
        plan.set(Fail=True)
        plan.fail(f"{DEPLOYMENT}.deploy_plan")
        plan.run(f"{DEPLOYMENT}.undeploy_plan")
        plan.deploy(revision=1, wait=False)
        wait_until(lambda: plan.status()["stack_status"] == "CREATE_COMPLETE")
        expected = {"deployments": plan.status()["deployments"][1:], "files": digests(plan.export())}
        return expected, {name: dump(cloud, name) for name in (COMPACT, f"{COMPACT}.revisions")}
    finally:
        plan.run(f"{DEPLOYMENT}.undeploy_plan")
        plan.run(f"{PLANS}.delete_deployment_plan")


def _proposal(cloud):
    """A protected plan whose next deployment has a loss, and waits for approval with its preview."""
    plan = PlanUnderTest(cloud, PROPOSED).create(group_files(policy={"protect": ["key"]}))
    try:
        plan.deploy()
        plan.set(size=2, note="proposed")
        preview = plan.run(f"{DEPLOYMENT}.preview_plan")
        plan.propose(preview_id=preview["preview_id"], allow_destroy=True)
        expected = {"preview": preview, "deployments": plan.status()["deployments"]}
        dumped = {name: dump(cloud, name) for name in (PROPOSED, f"{PROPOSED}.revisions")}
        plan.run(f"{DEPLOYMENT}.reject_deployment")
        return expected, dumped
    finally:
        cloud.heat.stacks.delete(PROPOSED)


def _agent_records(sandbox, cloud):
    """An answered call with its output in Swift, an unanswered one, and the stamp of a format 1 plan."""
    agent, send = Agent(sandbox, RECORDED_AGENT), {"agent": RECORDED_AGENT}
    agent.start(agent.provision())
    try:
        answered = cloud.run(workflow("send"), template=python_plan("return 'x' * 1500"), **send)["call_id"]
        cloud.run(workflow("collect"), call_id=answered, max_result_bytes=1000)
        agent.stop()
        old_plan = {"FormatVersion": "1.0.0", "Commands": [], "Scripts": []}
        unanswered = cloud.run(workflow("send"), template=old_plan, agent_timeout=1, **send)["call_id"]
        dumped = dump(cloud, storage.CONTAINER)
        ours = (f"/{RECORDED_AGENT}/", answered, unanswered)
        dumped["objects"] = {
            name: other_object
            for name, other_object in dumped["objects"].items()
            if any(mark in name for mark in ours)
        }
        return {"answered": answered, "unanswered": unanswered}, {storage.CONTAINER: dumped}
    finally:
        agent.stop()
        cloud.run(workflow("deprovision"), **send)


def capture(name):
    target, sandbox = FOLDER / "records" / f"{name}.json", Sandbox()
    if target.exists():
        sys.exit(f"{target} exists, and must stay as it is.")
    cloud = Cloud(sandbox.client())
    calls, agents = _agent_records(sandbox, cloud)
    plan, containers = _deployments(cloud)
    proposal, proposed = _proposal(cloud)
    expected = {COMPACT: plan, PROPOSED: proposal, "calls": calls}
    stored = {"expected": expected, "containers": containers | agents | proposed}
    target.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    capture(*sys.argv[1:])
