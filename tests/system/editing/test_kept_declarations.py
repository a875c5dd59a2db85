"""What is kept of Heat's validation of a real tree, beside what Heat says when it is asked again."""

import random

import pytest

from tests import trees
from tests.support.project import Project
from tripleo_actions.heat.request.stack_request import build
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.heat.validation import tree as heat_trees
from tripleo_actions.heat.validation.declarations import Question
from tripleo_actions.operations.reading import read_rendered
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK

VALUES = {
    "String": ["", "text", "true"],
    "Number": [0, 3, "7"],
    "Boolean": [True, False],
    "CommaDelimitedList": [[], ["a", "b"], "a,b"],
    "Json": [{}, {"key": "value"}, ["item"]],
}


def comparable(tree, like):
    """Without the values that parents pass on, and masked where `like` is."""
    return [
        (
            node.get("Type"),
            name,
            {**schema, "Value": None, "Default": MASK if is_masked else schema.get("Default")},
        )
        for node, other in zip(heat_trees.list_nodes(tree), heat_trees.list_nodes(like), strict=True)
        for name, schema in sorted(node["Parameters"].items())
        for is_masked in [other["Parameters"][name].get("Default") == MASK]
    ]


@pytest.mark.slow
@pytest.mark.parametrize("version", ["11.6.0", "18.0.0"])
def test_values_that_do_not_steer_never_change_heats_answer(cloud, plan_name, version):
    project = Project.on_services(cloud.session)
    project.create(plan_name, trees.archive(version).read_bytes(), layout="compact")
    plan, stacks = read_rendered(project.call(), plan_name)[0], Stacks(project.cloud)
    project.run("tripleo.plan.delete", container=plan_name)
    request = build(plan, project.swift.url).with_defaults({"ComputeCount": 1})
    question, secrets = Question(request), Secrets(plan)
    tree = stacks.validate(request, secrets)
    entry = question.entry(tree, secrets)
    types = {}
    for node in heat_trees.list_nodes(tree):
        for name, schema in node["Parameters"].items():
            types.setdefault(name, set()).add(schema["Type"])
    free = sorted(types.keys() - question.inputs.names - question.inputs.tested)
    assert len(free) > len(types) / 2
    for seed in range(4):
        rng = random.Random(seed)
        # A value must fit every declaration of its name, which an edit checks.
        values = {name: rng.choice(VALUES[min(types[name])]) for name in free if len(types[name]) == 1}
        changed = request.with_defaults(values | {"ComputeCount": seed + 2})
        assert Question(changed).key == question.key
        kept = Question(changed).answer(entry)
        assert comparable(kept, kept) == comparable(stacks.validate(changed, secrets), kept), f"seed {seed}"
