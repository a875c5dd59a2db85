"""Holds the preview's losses to what the real Heat then does."""

import os
from collections import Counter

import pytest

from tests.support.deploying import DEPLOY_PLAN, UNDEPLOY_PLAN
from tests.support.project import Project
from tests.support.workflows import Execution
from tests.system.support.random_stacks import SECRET, RandomSite

CHANGES = int(os.environ.get("OVERCLOUD_PACK_CHANGES", "25"))
# Each takes minutes, so each may have a worker of its own.
SEEDS = [pytest.param(seed, marks=pytest.mark.xdist_group(f"seed{seed}")) for seed in range(8)]
STATEFUL = (SECRET, "OS::Heat::TestResource")


def precious(heat, name):
    """The path of each resource that holds state, by its physical id."""
    stack = next(heat.stacks.list(filters={"name": name})).identifier
    listed, found, waiting = heat.resources.list(stack, nested_depth=9), {}, [("", stack)]
    for prefix, inside in waiting:
        for item in listed:
            links = {link["rel"]: link["href"].partition("/stacks/")[2] for link in item.links}
            if links["stack"] != inside:
                continue
            if item.physical_resource_id and item.resource_type in STATEFUL:
                found[item.physical_resource_id] = prefix + item.resource_name
            if "nested" in links:
                waiting.append((f"{prefix}{item.resource_name}/", links["nested"]))
    return found


def list_ids(heat, name):
    stack = next(heat.stacks.list(filters={"name": name})).identifier
    return {item.physical_resource_id for item in heat.resources.list(stack, nested_depth=9)}


def members(heat, name):
    stack = next(heat.stacks.list(filters={"name": name})).identifier
    return heat.resources.get(stack, "nodes").attributes["refs_map"] or {}


def try_changes(project, name, seed, changes):
    heat, site, counts = project.cloud.heat, RandomSite(seed), Counter()

    def deploy(**inputs):
        return Execution(project, DEPLOY_PLAN, {"container": name, **inputs}).run(pause=1)

    project.create(name, site.files(), generate_passwords=False)
    assert (created := deploy()).error is None, created.error
    after = precious(heat, name)
    for number in range(changes):
        before = after
        what = f"seed {seed}, change {number}: {site.change(lambda: members(heat, name))}"
        source = {
            "source_url": project.source(site.files()),
            "generate_passwords": False,
            "validate_stack": False,
        }
        project.run("tripleo.plan.update", container=name, keep_settings=False, **source)
        preview = project.run("tripleo.deployment.preview", container=name)
        losses = {destroy["physical_id"]: destroy for destroy in preview["destroys"]}
        first = deploy(preview_id=preview["preview_id"])
        after = precious(heat, name)
        assert before.keys() <= after.keys(), f"{what}: something went without the flag"
        assert (first.code == "DeploymentRefused") == preview["needs_allow_destroy"], (what, first.error)
        if first.error:
            assert first.code == "DeploymentRefused" or "restricted" in first.error["message"], (
                what,
                first.error,
            )
            counts["refused by the pack" if first.code == "DeploymentRefused" else "refused by Heat"] += 1
            if first.code != "DeploymentRefused":
                preview = project.run("tripleo.deployment.preview", container=name)
            second = deploy(preview_id=preview["preview_id"], allow_destroy=True)
            assert second.error is None, (what, second.error)
            after = precious(heat, name)
        went = before.keys() - after.keys()
        assert went <= losses.keys(), f"{what}: not shown: {[before[item] for item in went - losses.keys()]}"
        # A group's member is listed even when it is empty, since it may stand for a server elsewhere.
        stayed = [losses[item] for item in losses.keys() & list_ids(heat, name)]
        assert number % 5 or not project.run("tripleo.deployment.preview", container=name)["changed"], what
        counts.update(
            {
                "changes": 1,
                "changes that destroyed": bool(went),
                "resources that went": len(went),
                "needless refusals": bool(first.error and not went),
                "certain losses that stayed": sum(entry["certain"] for entry in stayed),
                "possible losses that stayed": sum(not entry["certain"] for entry in stayed),
            }
        )
        print(
            what, first.code, len(went), [(entry["path"], entry["message"]) for entry in stayed], flush=True
        )
    return counts


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_goes_was_shown_and_nothing_goes_without_the_flag(cloud, plan_name, seed):
    project = Project.on_services(cloud.session)
    try:
        counts = try_changes(project, plan_name, seed, CHANGES)
    finally:
        Execution(project, UNDEPLOY_PLAN, {"container": plan_name}).run(pause=1)
    print(dict(counts))
    assert counts["changes that destroyed"]
    assert not counts["certain losses that stayed"]
