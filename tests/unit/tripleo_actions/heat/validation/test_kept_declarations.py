"""Heat is asked again whenever its answer could differ, and otherwise only about the new values."""

import json
import zlib
from types import SimpleNamespace

import pytest
import yaml
from cryptography.fernet import Fernet

from tests.support.files import single_template
from tripleo_actions.heat.validation import validation_inputs
from tripleo_actions.operations import asking_heat
from tripleo_actions.store import cache

X = {"get_param": "X"}


def resource(**definition):
    return {"resources": {"a": {"type": "T", **definition}}}


@pytest.mark.parametrize(
    "parts",
    [
        [{"conditions": {"c": {"equals": [X, "on"]}}}],
        [{"conditions": {"c": {"not": {"get_param": ["X", "key"]}}}}],
        [{"conditions": {"c": {"get_param": {"get_param": "Name"}}}}],
        [resource(condition=X)],
        [resource(deletion_policy=X)],
        [resource(properties={"p": {"if": [X, 1, 2]}})],
        [resource(properties={"resources": X})],
        [resource(properties={"resource_def": {"type": X}})],
        [resource(properties={"resource_def": {"properties": {"p": {"map_merge": [X]}}}})],
        [resource(properties=X)],
        [{"outputs": {"o": {"value": {"get_attr": ["a", X]}}}}],
        [
            resource(properties={"Y": X}),
            resource(properties={"Z": [{"get_param": "Y"}]}),
            resource(condition={"get_param": "Z"}),
        ],
        [
            resource(properties={"Y": {"yaql": {"data": X}}}),
            resource(condition={"equals": [{"get_param": "Y"}, 0]}),
        ],
        [{"AWSTemplateFormatVersion": "2010-09-09"}],
    ],
)
def test_a_value_that_heat_evaluates_steers(parts):
    assert validation_inputs.find_inputs(parts).reduced({"X": 1}) != validation_inputs.find_inputs(
        parts
    ).reduced({"X": 2})


def test_a_value_that_is_only_passed_on_does_not_steer():
    group = {"count": X, "resource_def": {"type": "T", "properties": {"p": X}}}
    parts = [resource(properties={"p": {"if": ["c", X, 0]}}, metadata=X), resource(properties=group)]
    assert validation_inputs.find_inputs(parts).reduced({"X": 1}) == []


def test_a_count_that_is_compared_with_zero_steers_only_by_that():
    found = validation_inputs.find_inputs(
        [resource(properties={"Y": X}), resource(condition={"equals": [{"get_param": "Y"}, 0]})]
    )
    zero, one, two, text = (found.reduced({"X": value}) for value in (0, 1, 2, "0"))
    assert zero != one == two != text


class Heat:
    """Describes the root template's parameters as Heat does, and counts how often."""

    def __init__(self):
        self.validations = 0
        self.stacks = SimpleNamespace(list=lambda **_: [], validate=self._validate, preview=self._preview)

    def _validate(self, template, environment, **_):
        self.validations += 1
        given = environment.get("parameter_defaults", {})
        return {
            "Parameters": {
                name: {
                    "Type": "String",
                    "NoEcho": str(parameter.get("hidden", False)),
                    "Default": given.get(name, parameter["default"]),
                }
                for name, parameter in template["parameters"].items()
            }
        }

    def _preview(self, **request):
        self.previewed = request["environment"]["parameter_defaults"]
        return SimpleNamespace(resources=[])


@pytest.fixture
def project(memory, monkeypatch):
    memory.key = Fernet.generate_key()
    monkeypatch.setattr(cache, "settings", SimpleNamespace(sealing_keys=[memory.key]))
    parameters = {
        name: {"type": "string", "default": f"default-of-{name}"} for name in ("Plain", "Mode", "Pin")
    }
    parameters["Pin"]["hidden"] = True
    files = single_template(
        parameters=parameters, conditions={"c": {"equals": [{"get_param": "Mode"}, "on"]}}
    )
    project = memory.using(heat=Heat())
    project.create("web", files, validate_stack=True)
    return project


def edit(project, **values):
    """On another executor. Returns how often Heat validated."""
    asking_heat._recent.clear()
    before = project.cloud.heat.validations
    project.run("tripleo.parameters.update", container="web", parameters=values, brief=True)
    assert project.cloud.heat.previewed == values
    return project.cloud.heat.validations - before


def read(project, name):
    return project.run("tripleo.parameters.get", container="web", names=[name])["heat_resource_tree"][
        "Parameters"
    ][name]["Default"]


def entries(project):
    return [
        zlib.decompress(Fernet(project.key).decrypt(other_object))
        for other_object in project.objects(cache.CONTAINER).values()
    ]


def test_only_a_steering_value_or_another_template_asks_heat_again(project):
    assert [edit(project, Plain="a"), edit(project, Mode="on"), edit(project, Plain="b")] == [0, 1, 0]
    template = yaml.safe_load(project.export("web")["overcloud.yaml"]) | {"description": "new"}
    project.swift.put("web", "overcloud.yaml", yaml.safe_dump(template).encode())
    assert edit(project, Plain="c") == 1


def test_reading_gives_the_present_default(project):
    edit(project, Plain="a")
    assert (read(project, "Plain"), read(project, "Pin"), project.cloud.heat.validations) == (
        "a",
        "******",
        1,
    )
    edit(project, Mode="on")
    project.run("tripleo.parameters.reset", container="web", names=["Plain"])
    assert read(project, "Plain") == "default-of-Plain"


def test_no_value_is_kept(project):
    edit(project, Plain="a-given-value", Mode="a-steering-value", Pin="a-secret-value")
    assert {b'"Plain"' in entry for entry in entries(project)} == {True}
    assert not [entry for entry in entries(project) if b"-value" in entry or b"default-of-Pin" in entry]


def test_a_damaged_or_old_entry_only_costs_time(project, clock):
    for name in project.objects(cache.CONTAINER):
        project.swift.put(cache.CONTAINER, name, json.dumps({"value": {}}).encode())
    assert [edit(project, Plain="a"), edit(project, Plain="b")] == [1, 0]
    clock.advance(days=1, seconds=5)
    assert edit(project, Plain="c") == 1
