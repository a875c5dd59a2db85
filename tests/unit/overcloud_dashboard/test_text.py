"""The parts of the dashboard that need no Horizon. Its pages are tested in tests/system/dashboard."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from overcloud_dashboard.values import as_text, parse_yaml
from overcloud_pack.client import diff_rows
from overcloud_pack.client import picture as topology

scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(st.characters(codec="utf-8", exclude_characters="\x85\u2028\u2029"))
)
structures = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text("abc1: "), inner), max_leaves=8
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(structures, max_size=3))
def test_a_value_that_is_not_edited_comes_back_the_same(value):
    assert repr(parse_yaml(as_text(value))) == repr(value)


@pytest.mark.parametrize(
    "text",
    [
        "a: [hunter2",
        "a: &x [hunter2]\nb: *x",
        "a: !!set {hunter2}",
        "[" * 5000,
        "a: .inf",
        "a: !!int hunter2",
    ],
)
def test_bad_yaml_is_refused_without_quoting_it(text):
    with pytest.raises(ValueError, match=r"YAML|Use only") as refusal:
        parse_yaml(text)
    assert "hunter2" not in str(refusal.value)


def test_every_part_of_a_real_diff_has_its_row(memory):
    memory.create("lab")
    memory.set("lab", TimeZone=1, ComputeCount=2)
    memory.run("tripleo.role.assign_networks", container="lab", role="Compute", networks=["Storage"])
    memory.run("tripleo.role.select", container="lab", role_names=["Compute", "Controller", "BlockStorage"])
    shown = dict(
        diff_rows.list_sections(
            memory.run("tripleo.revisions.diff", container="lab", from_revision=1)["diff"]
        )
    )
    assert [(row.kind, row.name) for row in shown["Roles"]] == [
        ("added", "BlockStorage"),
        ("changed", "Compute.networks"),
        ("changed", "order"),
    ]
    assert shown["Parameters"] == [
        diff_rows.Row("changed", "ComputeCount", "1 (default)", "2"),
        diff_rows.Row("changed", "TimeZone", '"UTC"', "1"),
    ]


def test_the_picture_joins_each_role_to_its_networks(memory):
    memory.create("lab")
    picture = topology.lay_out_roles(memory.run("tripleo.plan.describe", container="lab"))
    joined = {line.title: [stop["name"] for stop in line.stops] for line in picture.lines}
    assert joined == {"InternalApi": ["Controller", "Compute"], "Storage": ["Controller"]}
    assert [box.x for box in picture.boxes] == [picture.lines[1].x, picture.lines[0].x]


def test_a_large_picture_says_what_it_leaves_out():
    roles = [{"name": f"Role{number}"} for number in range(topology.MOST_BOXES + 3)]
    picture = topology.lay_out_roles({"roles": roles, "counts": {}, "networks": []})
    assert (len(picture.boxes), picture.left_out) == (topology.MOST_BOXES, 3)
