"""Generated Heat projects give the same outputs through the pack as through `openstack stack create`."""

import json
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from heatclient import exc
from heatclient.osc.v1.stack import CreateStack

from tests.support.heat_projects import HeatProject, generated
from tests.system.support.plans import DEPLOYMENT, PLANS, PlanUnderTest, source

WAIT_SECONDS = 120
NO_ANSWER = "no answer"


def by_stack_create(cloud, project, folder):
    """The outputs, or None if Heat refuses the project."""
    name, folder = f"peer-{uuid.uuid4().hex[:10]}", project.write(folder)
    command = CreateStack(SimpleNamespace(client_manager=SimpleNamespace(orchestration=cloud.heat)), None)
    flags = [word for path in project.environments for word in ("-e", str(folder / path))]
    try:
        command.take_action(
            command.get_parser("").parse_args([name, "-t", str(folder / project.template), *flags])
        )
    except exc.HTTPException:
        return None
    except (TypeError, AttributeError):
        # The client crashes when it merges a map into something else.
        return NO_ANSWER
    try:
        deadline = time.monotonic() + WAIT_SECONDS
        while cloud.heat.stacks.get(name, resolve_outputs=False).status == "IN_PROGRESS":
            assert time.monotonic() < deadline
            time.sleep(0.5)
        return outputs(cloud, name)
    finally:
        cloud.heat.stacks.delete(name)


def by_the_pack(cloud, project):
    plan = PlanUnderTest(cloud)
    inputs = {"source_url": source(cloud, project.plan_files())}
    if cloud.wait(plan.start(f"{PLANS}.create_deployment_plan", **inputs)).state != "SUCCESS":
        return None
    if cloud.wait(plan.start(f"{DEPLOYMENT}.deploy_plan")).state != "SUCCESS":
        return None
    try:
        return outputs(cloud, plan.name)
    finally:
        cloud.heat.stacks.delete(plan.name)


def outputs(cloud, name):
    stack = cloud.heat.stacks.get(name)
    assert stack.status == "COMPLETE", stack.stack_status_reason
    assert not [output["output_error"] for output in stack.outputs if output.get("output_error")]
    return {output["output_key"]: output["output_value"] for output in stack.outputs}


def both_ways(cloud, project, folder):
    with ThreadPoolExecutor() as pool:
        theirs = pool.submit(by_stack_create, cloud, project, folder)
        return by_the_pack(cloud, project), theirs.result()


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 33), marks=pytest.mark.slow)], ids=len)
def test_heat_resolves_the_same_values(cloud, tmp_path, seeds):
    outcomes = Counter()
    for seed in seeds:
        ours, theirs = both_ways(cloud, generated(seed, faulty=0.005), tmp_path / str(seed))
        if theirs == NO_ANSWER:
            outcomes[NO_ANSWER] += 1
            continue
        # As text, in which 1 and true differ.
        assert json.dumps(ours, sort_keys=True) == json.dumps(theirs, sort_keys=True), f"seed {seed}"
        outcomes["equal" if ours else "refused by both"] += 1
    print(outcomes)
    assert outcomes["equal"] > len(seeds) / 2


def test_without_a_strategy_a_later_map_replaces_and_null_is_ignored(cloud, tmp_path):
    files = {
        "main.yaml": b"heat_template_version: rocky\n"
        b"parameters: {Map: {type: json}, Text: {type: string, default: unset}}\n"
        b"outputs: {map: {value: {get_param: Map}}, text: {value: {get_param: Text}}}\n",
        "a.yaml": b"parameter_defaults: {Map: {a: 1}, Text: first}",
        "b.yaml": b"parameter_defaults: {Map: {b: 2}, Text: null}",
    }
    ours, theirs = both_ways(cloud, HeatProject(files, "main.yaml", ["a.yaml", "b.yaml"]), tmp_path)
    assert ours == theirs == {"map": {"b": 2}, "text": "first"}
