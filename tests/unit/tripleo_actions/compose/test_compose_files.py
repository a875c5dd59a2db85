"""Composed plans that were edited by hand, or came from Tuskar."""

import pytest

from overcloud_pack.errors import UnsupportedFormat
from tests.unit.tripleo_actions.compose.building import (
    EXAMPLE,
    TUSKAR_PACKAGE,
    by_hand,
    edit,
    master,
    opened,
    parameter,
    role,
)
from tripleo_actions import compose
from tripleo_actions.compose.errors import InstanceInUse, NotComposed
from tripleo_actions.compose.membership import add, remove, upgrade
from tripleo_actions.compose.sharing import share
from tripleo_actions.errors import InvalidPlan

MASTER, ENVIRONMENT, SETTINGS = "plan.yaml", "environment.yaml", "plan-environment.yaml"
SEED = """resources:
  summary:
    type: OS::Heat::Value
    properties:
      value: [{get_param: [controller-1::key_name]}, {get_attr: [controller, booted]}]
"""


@pytest.fixture
def example():
    return opened(EXAMPLE)


@pytest.fixture
def package():
    return opened(TUSKAR_PACKAGE)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (ENVIRONMENT, "web::count: 2", "web::count: two", "must be a number"),
        (ENVIRONMENT, "web::image_id", "web::image", "did you mean 'web::image_id'"),
        (ENVIRONMENT, "web-large::flavor: large", "web::count: 9", "duplicate key"),
        (ENVIRONMENT, "web: providers/web/v1", "web: providers/web/v9", "the plan has no file"),
        (MASTER, "type: Composed::database", "type: Composed::db", "does not register"),
        (MASTER, "type: number", "type: integer", "'number'"),
        (MASTER, "count:\n        get_param: web::count", "count: -1", "at least 0"),
        (
            MASTER,
            "flavor:\n            get_param: web::flavor",
            "flavor: {get_param: flavour}",
            "no parameter",
        ),
        (MASTER, "flavor:\n            get_param: web::flavor", "flavour: x", "did you mean 'flavor'"),
        (
            MASTER,
            "flavor:\n            get_param: web::flavor",
            "flavor: {get_attr: [database, x]}",
            "no output x",
        ),
        (MASTER, "  web:\n", "  web:\n    depends_on: web\n", "a cycle: web -> web"),
        (MASTER, "2018-08-31", "2014-10-16", "or later for bindings"),
        (SETTINGS, "template: plan.yaml", "template: other.yaml", "must be plan.yaml"),
        (SETTINGS, "version: 1.0", "parameter_defaults: {'web::count': 5}", "belongs under `parameters`"),
    ],
)
def test_a_broken_edit_is_reported_with_its_place(example, file, old, new, cause):
    broken = by_hand(example, file, old, new)

    with pytest.raises(InvalidPlan, match=cause) as raised:
        compose.check(broken)

    problem = raised.value.problems[0]
    assert (problem.file, problem.line) == (file, example[file].decode().partition(old)[0].count("\n") + 1)
    assert problem.field


def test_a_broken_plan_can_still_be_diffed(example):
    broken = example.changed({MASTER: b"resources: ["})

    assert compose.read_counts(broken) == {}
    assert compose.read_values(example.changed({ENVIRONMENT: None})) == {}


def test_a_bad_value_typed_by_hand_can_be_set_right(example):
    broken = by_hand(example, ENVIRONMENT, "web::count: 2", "web::count: two")

    assert dict(compose.set_parameters(broken, {"web::count": 2})) == dict(example)


def test_comments_and_line_ends_survive_edits(example):
    plan = by_hand(example, ENVIRONMENT, "web::count: 2", "web::count: '2'  # for the sale")
    plan = by_hand(plan, MASTER, "resources:\n", "# Ask first.\nresources:\n")
    plan = plan.changed({MASTER: b"\xef\xbb\xbf" + plan[MASTER].replace(b"\n", b"\r\n")})

    grown = edit(plan, add, "cache", role("cache"))

    assert compose.read_counts(grown) == {"database": 1, "web": 2, "web-large": 1, "cache": 1}
    assert dict(edit(grown, remove, "cache")) == dict(plan)


def test_a_newer_format_is_refused(example):
    with pytest.raises(UnsupportedFormat):
        compose.check(by_hand(example, SETTINGS, "composition_format: 1", "composition_format: 2"))


def test_other_plans_are_left_alone(example):
    tree = opened(EXAMPLE.parent / "two-tier")

    assert not compose.is_composed(tree)
    assert compose.adopt(tree) is tree
    assert compose.adopt(example) is example
    with pytest.raises(NotComposed):
        compose.describe(tree)


def test_a_tuskar_package_keeps_its_names_and_gains_outputs(package):
    plan = compose.adopt(package)

    assert compose.read_counts(plan) == {"block-storage-2": 2, "controller-1": 1}
    assert list(master(plan)["resources"]) == ["block-storage", "controller"]
    assert list(master(plan)["outputs"]) == ["block-storage-2::booted", "controller-1::booted"]
    assert compose.list_missing_values(plan) == ["block-storage-2::image_id"]
    assert parameter(plan, "controller::port")["value"] == 8080
    assert plan["provider-controller-1.yaml"] == package["provider-controller-1.yaml"]


def test_an_instance_from_tuskar_can_be_set_upgraded_and_removed(package):
    plan = compose.set_parameters(compose.adopt(package), {"controller::count": 3})

    plan = edit(edit(plan, upgrade, "controller", role("controller", 2)), remove, "block-storage-2")

    assert compose.read_counts(plan) == {"controller-1": 3}
    assert (
        master(plan)["resources"]["controller"]["properties"]["resource_def"]["type"]
        == "Tuskar::controller-1"
    )
    assert not [path for path in plan if path.startswith("provider-")]


def test_a_seeds_resources_stay_and_follow_a_shared_parameter(package):
    plan = edit(compose.adopt(by_hand(package, MASTER, "resources:\n", SEED)), share, "key_name")

    assert master(plan)["resources"]["summary"]["properties"]["value"][0] == {"get_param": "key_name"}
    with pytest.raises(InstanceInUse, match="summary: uses controller-1::booted"):
        edit(plan, remove, "controller")


def test_a_count_that_tuskar_overwrote_is_parted_from_the_size(package):
    plan = by_hand(
        package, "provider-controller-1.yaml", "parameters:\n", "parameters:\n  count: {type: number}\n"
    )
    wired = "          count: {get_param: [controller-1::count]}\n"
    line = "          image_id:\n            get_param:\n            - controller-1::image_id\n"
    plan = compose.adopt(by_hand(plan, MASTER, line, wired + line))

    plan = compose.set_parameters(plan, {"controller-1::count": 9})

    assert compose.read_counts(plan)["controller-1"] == 1
    assert parameter(plan, "controller::count")["value"] == 9
