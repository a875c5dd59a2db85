"""Captures what today's release stores: ``python -m tests.formats.capture NAME``, on a running sandbox.

Every set in this folder must open for ever. When a format changes, add a set; never replace one.
"""

import json
import sys

import yaml

from overcloud_pack.sandbox import Sandbox
from overcloud_pack.sandbox.agent import Agent
from tests.formats.stored import AGENT, COMPOSED, FOLDER, PLAN, digests, dump, empty_project
from tests.system.support.agents import python_plan
from tests.system.support.cloud import Cloud
from tests.system.support.plans import DEPLOYMENT, PLANS, REVISIONS, PlanUnderTest, example
from tripleo_actions.store import catalogue, names

COMPOSITION = "tripleo.composition.v1"
MAINTENANCE = "tripleo.maintenance.v1"
DESCRIBED = ("instances", "shared", "bindings", "missing")


def _files():
    files = {
        path: content for path, content in example("cluster").items() if not path.startswith("Resources")
    }
    steps = {"version": 1, "steps": [{"name": "greet", "role": "Seed", "template": "Greet.template"}]}
    return files | {
        "plan-environment.yaml": files["plan-environment.yaml"] + b"passwords: {AdminToken: not-a-secret}\n",
        "configuration-steps.yaml": yaml.safe_dump(steps).encode(),
        "Resources/Greet.template": yaml.safe_dump(python_plan("return 'hello'")).encode(),
        "files/every byte é.bin": bytes(range(256)),
        "files/empty": b"",
    }


def _history(plan):
    revisions = plan.history()
    files = {
        revision["revision"]: digests(plan.export(revision=revision["revision"])) for revision in revisions
    }
    return {"revisions": revisions, "files": files}


def _plan_with_history(sandbox):
    cloud, agent = Cloud(sandbox.client()), Agent(sandbox, AGENT)
    plan = PlanUnderTest(cloud, PLAN).create(_files(), generate_passwords=False)
    try:
        plan.set(MemberCount=0)
        plan.write("files/note.txt", b"A direct edit.\n")
        cloud.swift.delete_object(PLAN, "files/empty")
        plan.set(ClusterName="stored")
        agent.start(agent.provision())
        plan.run(f"{DEPLOYMENT}.deploy_and_configure")
        plan.run(f"{REVISIONS}.rollback", revision=2)
        backup = plan.run(f"{MAINTENANCE}.backup_plan")["backup"]
        expected = {**_history(plan), "deployments": plan.status()["deployments"], "backup": backup}
        exported = cloud.run(f"{PLANS}.export_deployment_plan", plan=PLAN)["source_url"].rpartition("/")[2]
        # The sets keep it under a name that is the same in each.
        cloud.swift.copy_object(names.EXPORTS, exported, f"/{names.EXPORTS}/{PLAN}.tar.gz")
        prefixes = {PLAN: "", f"{PLAN}.revisions": "", names.BACKUPS: backup, names.EXPORTS: f"{PLAN}.tar.gz"}
        return expected, {name: dump(cloud, name, prefix) for name, prefix in prefixes.items()}
    finally:
        plan.run(f"{DEPLOYMENT}.undeploy_plan")
        plan.run(f"{PLANS}.delete_deployment_plan")
        agent.stop()


def _composed_plan(cloud):
    providers = example("composed/providers")
    for path in sorted(provider for provider in providers if provider.endswith(".yaml")):
        files = {"files/setup.sh": providers[f"{path.rpartition('/')[0]}/files/setup.sh"].decode()}
        role = path.partition("/")[0]
        cloud.run(f"{COMPOSITION}.register_role", name=role, template=providers[path].decode(), files=files)
    plan = PlanUnderTest(cloud, COMPOSED)
    plan.run(f"{COMPOSITION}.create_plan")
    plan.run(f"{COMPOSITION}.add_roles", instances=[{"role": "database"}, {"role": "web", "version": 1}])
    plan.run(f"{COMPOSITION}.share_parameter", name="key_name", value="operators")
    plan.run(f"{COMPOSITION}.bind_parameter", parameter="web::database", output="database::address")
    described = plan.run(f"{COMPOSITION}.describe")
    expected = {**_history(plan), "described": {key: described[key] for key in DESCRIBED}}
    containers = (COMPOSED, f"{COMPOSED}.revisions", catalogue.CONTAINER)
    return expected, {name: dump(cloud, name) for name in containers}


def capture(name):
    target, sandbox = FOLDER / f"{name}.json", Sandbox()
    if target.exists():
        sys.exit(f"{target} exists, and must stay as it is.")
    plan, containers = _plan_with_history(sandbox)
    with empty_project(sandbox) as cloud:
        composed, more = _composed_plan(cloud)
    stored = {"expected": {PLAN: plan, COMPOSED: composed}, "containers": containers | more}
    target.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    capture(*sys.argv[1:])
