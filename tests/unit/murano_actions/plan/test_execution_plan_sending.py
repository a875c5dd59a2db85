import ast
import copy
import json
import random
import sys
from pathlib import Path

import pytest
from muranoagent.validation import validate_plan

from murano_actions.plan import building, checks, on_agent, sending
from overcloud_pack.errors import LimitExceeded
from overcloud_pack.yaml_io import Document

pytestmark = pytest.mark.filterwarnings("ignore:The Spec")

PLAN = {
    "FormatVersion": "2.2.0",
    "Body": "return a()",
    "Parameters": {"x": 1},
    "Options": {},
    "Stamp": 5,
    "Scripts": {
        "a": {"Type": "Application", "EntryPoint": "one", "Files": ["two"], "Options": {}},
        "b": {"Type": "Chef", "EntryPoint": "c::r", "Files": ["three"], "Options": {"useBerkshelf": True}},
    },
    "Files": {
        "one": {"Name": "one", "BodyType": "Text", "Body": "true"},
        "two": {"Name": "two", "BodyType": "Base64", "Body": "/w=="},
        "three": {"Name": "three", "Type": "Downloadable", "URL": "http://x.test/a"},
    },
}
ODD_VALUES = [
    None,
    0,
    2.0,
    True,
    "",
    "x",
    "one",
    "Puppet",
    "a::b",
    [],
    [None],
    [[]],
    {},
    {"one": {}},
    {"URL": 1},
]
ODD_VALUES += ["2.0.0", "2.1.0", "2.01.0", "2.1", "2.2.1", "2.0.0\n", "3.0.0"]


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def damaged_plans():
    dice = random.Random(4)
    for _ in range(3000):
        plan = copy.deepcopy(PLAN)
        for _ in range(dice.randint(1, 3)):
            parent, key = dice.choice(list(places(plan)))
            if dice.random() < 0.4:
                del parent[key]
            else:
                parent[key] = copy.deepcopy(dice.choice(ODD_VALUES))
        yield plan


def test_whatever_passes_our_checks_passes_the_agents_own():
    accepted = [plan for plan in damaged_plans() if not any(checks.plan_faults(plan))]
    assert len(accepted) > 200
    for plan in accepted:
        sent = json.loads(sending.make_guarded_message(plan, "id", 0, "fail"))
        validate_plan(sent)
        assert "Stamp" not in sent


def test_no_damaged_template_crashes_the_builder():
    verdicts = {not building.check(Document("t", plan), {}.get, {}) for plan in damaged_plans()}
    assert verdicts == {True, False}


def test_the_probe_passes_the_agents_checks():
    assert validate_plan(sending.PROBE) is None


def test_a_format_1_plan_is_known_by_its_message_alone():
    sent = json.loads(
        sending.make_stamped_message({"Commands": [], "ID": "x", "ReplyTo": "y", "Stamp": None}, 7)
    )
    assert sent == {"Commands": [], "Stamp": 7}


def test_a_message_that_the_broker_might_drop_is_refused():
    with pytest.raises(LimitExceeded):
        sending.make_guarded_message(
            PLAN | {"Parameters": {"x": "x" * checks.MAX_PLAN_BYTES}}, "id", 0, "fail"
        )


@pytest.mark.parametrize(
    "path", Path(on_agent.__file__).parent.glob("on_agent*.py"), ids=lambda path: path.name
)
def test_what_runs_on_a_server_needs_nothing_that_it_lacks(path):
    nodes = list(ast.walk(ast.parse(path.read_text(), feature_version=(3, 6))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    foreign = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    assert foreign <= (
        {"ansible"} if "ansible" in path.name else {"amqp", "muranoagent", "oslo_config", "requests"}
    )
