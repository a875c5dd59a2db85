"""1, true and 1.0 are different values."""

import pytest

from overcloud_pack import yaml_io
from overcloud_pack.values import are_same

PAIRS = [(1, True), (0, False), (1, 1.0), ([{"on": 1}], [{"on": True}])]


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_a_change_of_type_alone_is_stored_and_shown(memory, old, new):
    memory.create("lab")
    memory.set("lab", Debug=old)
    result = memory.set("lab", Debug=new)
    assert repr(result["diff"]["parameters"]["changed"]) == repr({"Debug": {"old": old, "new": new}})
    stored = yaml_io.load(memory.export("lab")["plan-environment.yaml"], "")
    assert repr(stored["parameter_defaults"]["Debug"]) == repr(new)
    assert memory.set("lab", Debug=new)["changed"] is False


def test_keys_have_types_too_but_no_order():
    assert not are_same({1: "a"}, {True: "a"})
    assert are_same({"a": 1, "b": float("nan")}, {"b": float("nan"), "a": 1})
