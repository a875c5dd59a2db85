"""Random sequences of operations, judged by reading the written files without the code under test."""

import random
from collections import Counter

import pytest
import yaml

from overcloud_pack.errors import PackError
from tests.unit.tripleo_actions.compose.building import NUMBER, STRING, edit, role
from tripleo_actions import compose
from tripleo_actions.compose import bindings, layout, membership, parameters, sharing
from tripleo_actions.errors import InvalidPlan

NAMES = ["a", "b", "a-1", "true", "key"]
KEYS = ["key", "count", "size", "removal_policies"]
OUTPUTS = ["address", "refs"]
DECLARATIONS = [
    STRING,
    STRING,
    {**STRING, "default": "7", "hidden": True},
    {**NUMBER, "default": 3},
    {**NUMBER, "constraints": [{"range": {"max": 5}}]},
    {"type": "comma_delimited_list"},
]


def some_role(pick):
    declared = {key: pick.choice(DECLARATIONS) for key in pick.sample(KEYS, pick.randint(1, 4))}
    return role("web", pick.randint(1, 2), pick.sample(OUTPUTS, pick.randint(1, 2)), **declared)


def some_operation(pick, plan):
    present = list(compose.read_counts(plan)) or NAMES

    def member(keys=KEYS):
        return f"{pick.choice(present)}::{pick.choice(keys)}"

    value = pick.choice([2, "7", "x", None])
    return pick.choice(
        [
            (membership.add, pick.choice(NAMES), some_role(pick), pick.randint(0, 3)),
            (membership.add, pick.choice(NAMES), some_role(pick)),
            (membership.remove, pick.choice(present)),
            (membership.upgrade, pick.choice(present), some_role(pick)),
            (parameters.assign, {pick.choice([member(), pick.choice(KEYS)]): value}),
            (sharing.share, pick.choice(KEYS), [], value),
            (sharing.share, pick.choice(KEYS), [member(), member()], value),
            (sharing.unshare, pick.choice(KEYS), pick.choice([[], [member()]])),
            (bindings.bind, pick.choice([member(), member(), pick.choice(KEYS)]), member(OUTPUTS)),
            (bindings.unbind, member()),
        ]
    )


def calls(node, function):
    if isinstance(node, dict) and function in node:
        yield node[function]
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from calls(child, function)


def assert_every_reference_resolves(plan):
    def load(path):
        return yaml.load(plan[path], yaml.CSafeLoader)

    master, environment = load("plan.yaml"), load("environment.yaml")
    registry = environment["resource_registry"]
    members = {name: group["properties"]["resource_def"] for name, group in master["resources"].items()}
    providers = {name: load(registry[member["type"]]) for name, member in members.items()}
    assert set(calls(master, "get_param")) == set(master["parameters"]) >= set(environment["parameters"])
    assert set(registry) == {member["type"] for member in members.values()}
    assert set(registry.values()) == {path for path in plan if path.startswith("providers/")}
    assert set(master["outputs"]) == {
        f"{name}::{key}" for name in members for key in providers[name]["outputs"]
    }
    for resource, *path in calls(master, "get_attr"):
        assert path[-1] in providers[resource]["outputs"]
    for name, member in members.items():
        assert set(member["properties"]) == set(providers[name]["parameters"])
        for key, expression in member["properties"].items():
            for source in calls(expression, "get_param"):
                assert master["parameters"][source]["type"] == providers[name]["parameters"][key]["type"]


def effective_values(plan):
    instances = compose.describe(plan)["instances"]
    return {
        parameter["name"]: parameter["value"]
        for instance in instances
        for parameter in instance["parameters"].values()
    }


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(5))
def test_any_sequence_of_operations_keeps_the_plan_whole(seed):
    pick, plan, done = random.Random(seed), layout.make_empty_plan("random"), Counter()
    for _ in range(120):
        operation, *arguments = some_operation(pick, plan)
        try:
            before, plan = plan, edit(plan, operation, *arguments)
        except PackError as refusal:
            assert not isinstance(refusal, InvalidPlan)
            continue
        done[operation] += 1
        assert_every_reference_resolves(plan)
        if operation is sharing.unshare:
            assert effective_values(plan) == effective_values(before)
        if operation is membership.upgrade:
            assert compose.read_counts(plan) == compose.read_counts(before)
        grown = edit(plan, membership.add, "visitor", some_role(pick))
        assert dict(edit(grown, membership.remove, "visitor")) == dict(plan)
    assert len(done) >= 6
