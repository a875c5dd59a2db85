"""Values that one layer of a plan hides from another, and the warnings about them."""

import re

import pytest

from tests.support.files import example, single_template
from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.heat.request.stack_request import build
from tripleo_actions.plan.checks import layer_checks
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.templates.links import INSTALL_PATH

STRATEGIES = "parameter_merge_strategies"
ROOT = {
    "overcloud.yaml": {"parameters": {"Names": {"type": "comma_delimited_list"}, "Size": {"type": "number"}}}
}


def with_environments(*environments, files=(), **settings):
    named = {f"{index}.yaml": data for index, data in enumerate(environments)}
    return plan_of({**ROOT, **named, **dict(files)}, environments=list(named), **settings)


def warnings(plan):
    return [str(warning) for warning in layer_checks.list_warnings(plan)]


@pytest.mark.parametrize("key", ["parameter_defaults", "derived_parameters"])
def test_the_plans_own_value_replaces_one_under_parameters(key):
    plan = with_environments({"parameters": {"Size": 1, "Names": "a"}}, **{key: {"Size": 2, "Other": 3}})
    assert layers.read_value_sections(plan)["parameters"] == {"Size": 2, "Names": "a"}
    assert layers.read_settings(plan)["Size"] == layers.Setting(2, f"plan-environment.yaml: {key}")


def test_a_later_default_that_parameters_hides_is_named():
    first, second = {"parameters": {"Size": 1}}, {"parameter_defaults": {"Size": 2}}
    (warning,) = warnings(with_environments(first, second))
    assert warning.startswith(
        "1.yaml:2: parameter_defaults.Size: does not reach the root template, because 0.yaml"
    )
    assert warnings(with_environments(second, first)) == []


def test_a_repeated_section_or_value_is_named():
    text = b"parameter_defaults: {A: 1}\nparameter_defaults:\n  B: 1\n  B: 2\n"
    assert [warning[:31] for warning in warnings(with_environments(text))] == [
        "0.yaml:2: parameter_defaults: d",
        "0.yaml:4: B: duplicate key, on ",
    ]


def test_an_edge_stack_can_name_another_root_stack():
    plan = with_environments({"parameter_defaults": {"RootStackName": "central"}})
    assert build(plan, "https://swift.example.org").values["RootStackName"] == "central"


def test_a_no_break_space_is_named():
    with pytest.raises(InvalidPlan, match=r"0\.yaml:2: has a no-break space"):
        warnings(with_environments("parameters:\n  Size:\u00a01\n".encode()))


def test_the_plans_own_value_is_not_appended_to_a_merged_list():
    merging = [{STRATEGIES: {"Names": "merge"}, "parameter_defaults": {"Names": [name]}} for name in "ab"]
    assert layers.read_values(with_environments(*merging))["Names"] == ["a", "b"]
    assert layers.read_values(with_environments(*merging, parameter_defaults={"Names": ["c"]}))["Names"] == [
        "c"
    ]


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        ({STRATEGIES: {"Names": "merg"}, "parameter_defaults": {"Names": ["a"]}}, "did you mean 'merge'"),
        ({STRATEGIES: {"Names": "merge"}}, "has no effect"),
    ],
)
def test_a_strategy_that_heat_ignores_is_named(first, cause):
    plan = with_environments(first, *({"parameter_defaults": {"Names": [name]}} for name in "bc"))
    assert layers.read_values(plan)["Names"] == ["c"]
    assert [cause in warning for warning in warnings(plan)] == [True]


def test_strategies_that_heat_refuses_are_refused_when_new_but_not_in_a_tripleo_tree():
    clash = (
        {"parameter_defaults": {"Names": ["a"]}},
        {STRATEGIES: {"Names": "merge"}, "parameter_defaults": {"Names": ["b"]}},
    )
    plan = with_environments(*clash)
    with pytest.raises(
        InvalidPlan, match=r"1\.yaml:4: parameter_defaults\.Names: .* merge here, but overwrite"
    ):
        layer_checks.refuse_new_faults(plan, with_environments(clash[0]))
    layer_checks.refuse_new_faults(plan, plan)
    layer_checks.refuse_new_faults(with_environments(*clash, files={"overcloud.j2.yaml": b""}), None)
    assert layers.read_values(plan)["Names"] == ["b"]
    assert "as if it had no strategy" in warnings(plan)[0]


def test_an_environment_can_be_chosen_by_its_install_path(memory):
    memory.create("web")
    chosen = memory.run(
        "tripleo.heat_capabilities.update",
        container="web",
        environments={f"{INSTALL_PATH}/environments/monitoring.yaml": True},
    )
    assert {"path": "environments/monitoring.yaml"} in chosen["environments"]


def test_enabling_an_environment_warns_of_its_broken_template(memory):
    site = {"site.yaml": b"resource_registry: {A::B: spare.yaml}", "spare.yaml": b"a: 1\n b: 2"}
    memory.create("web", single_template() | site)
    done = memory.run(
        "tripleo.heat_capabilities.update", container="web", resource_registry={"A::B": "spare.yaml"}
    )
    assert [(warning["file"], warning["line"]) for warning in done["warnings"]] == [("spare.yaml", 2)]


@pytest.mark.parametrize("empty", [b"", b"# nothing\n", b"{}"])
def test_emptying_the_plan_environment_in_swift_loses_nothing(memory, empty):
    memory.create("web")
    memory.set("web", Size=1)
    memory.swift.put("web", "plan-environment.yaml", empty)
    result = memory.set("web", Other=1)
    assert result["environment_parameters"] == {"TimeZone": "UTC", "Size": 1, "Other": 1}
    assert "put back" in result["warnings"][0]["message"]


def test_a_pool_without_an_end_is_blamed_before_the_template_that_needs_it(memory):
    files = example()
    files["network_data.yaml"] = re.sub(rb",?\s*end: [\d.']+", b"", files["network_data.yaml"], count=1)
    error = memory.fail(
        "tripleo.plan.create", container="web", source_url=memory.source(files), validate_stack=False
    )
    first = error["problems"][0]
    assert (first["file"], first["field"][3:]) == ("network_data.yaml", ".allocation_pools[0].end")
