import pytest

from overcloud_pack.errors import InvalidInput, NotFound
from tests.unit.tripleo_actions.compose.building import NUMBER, STRING, edit, master, parameter, plan_of, role
from tripleo_actions import compose
from tripleo_actions.compose import membership
from tripleo_actions.compose.errors import ParameterClash
from tripleo_actions.compose.sharing import share, unshare

KEYED = role(key=STRING)


def pair(first, second, values=None):
    return plan_of(values, a=role("a", key=first), b=role("b", key=second))


def rule(declaration, **constraint):
    return {**declaration, "constraints": [constraint]}


def shares(plan):
    return {entry["name"]: entry["members"] for entry in compose.describe(plan)["shared"]}


def test_without_members_it_covers_every_instance_that_declares_the_name():
    plan = edit(plan_of({"b::key": "ops"}, a=KEYED, b=KEYED, c=role("c")), share, "key")

    assert shares(plan) == {"key": ["a::key", "b::key"]}
    assert parameter(plan, "a::key")["value"] == "ops"
    assert [name for name in master(plan)["parameters"] if "key" in name] == ["key"]
    with pytest.raises(InvalidInput, match="is shared as key"):
        compose.set_parameters(plan, {"a::key": "mine"})


def test_members_may_have_different_names_and_join_later():
    plan = plan_of(a=KEYED, b=role("b", ssh=STRING), c=KEYED)

    plan = edit(edit(plan, share, "key", ["a", "b::ssh"], "ops"), share, "key")

    assert shares(plan) == {"key": ["a::key", "b::ssh", "c::key"]}
    assert parameter(plan, "c::key")["value"] == "ops"


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (STRING, NUMBER, "types differ"),
        (rule(NUMBER, range={"max": 5}), rule(NUMBER, range={"min": 6}), "no range"),
        (rule(STRING, length={"max": 5}), rule(STRING, length={"min": 6}), "no length"),
        (rule(STRING, allowed_values=["x"]), rule(STRING, allowed_values=["y"]), "no allowed value"),
        (rule(STRING, allowed_values=["x"]), rule(STRING, length={"min": 2}), "no allowed value"),
        (rule(STRING, allowed_pattern="a+"), rule(STRING, allowed_pattern="b+"), "allowed_pattern differs"),
        (rule(STRING, custom_constraint="a"), rule(STRING, custom_constraint="b"), "custom constraints"),
        ({**STRING, "default": "x"}, {**STRING, "default": "y"}, "values differ"),
    ],
)
def test_a_clash_is_refused(first, second, cause):
    with pytest.raises(ParameterClash, match=cause):
        edit(pair(first, second), share, "key")


def test_a_shared_value_must_meet_every_members_constraints():
    apart = pair(rule(NUMBER, range={"max": 9}), rule(NUMBER, range={"min": 5}))
    plan = edit(apart, share, "key")

    assert compose.read_values(compose.set_parameters(plan, {"key": 7}))["key"] == 7
    for value in (4, 10):
        with pytest.raises(InvalidInput):
            compose.set_parameters(plan, {"key": value})
        with pytest.raises(ParameterClash):
            edit(apart, share, "key", value=value)


def test_clashing_values_need_a_choice_and_hidden_ones_stay_hidden():
    plan = pair({**STRING, "hidden": True}, STRING, {"a::key": "first", "b::key": "second"})

    with pytest.raises(ParameterClash, match="value_from") as raised:
        edit(plan, share, "key")
    chosen = edit(plan, share, "key", value_from="a")

    assert "first" not in raised.value.message
    assert compose.read_values(chosen)["key"] == "first"
    assert compose.read_values(edit(plan, share, "key", value="third"))["key"] == "third"
    assert "first" not in str(compose.describe(edit(chosen, unshare, "key")))


def test_unsharing_keeps_the_value_even_if_it_was_one_members_default():
    plan = edit(pair({**STRING, "default": "x"}, STRING), share, "key")

    one_left = edit(plan, unshare, "key", ["a"])
    none_left = edit(plan, unshare, "key")

    assert (shares(one_left), shares(none_left)) == ({"key": ["b::key"]}, {})
    for after in (one_left, none_left):
        assert [parameter(after, name)["value"] for name in ("a::key", "b::key")] == ["x", "x"]


def test_a_member_that_goes_takes_its_constraints_and_the_last_takes_the_parameter():
    plan = edit(pair(rule(NUMBER, range={"max": 9}), NUMBER), share, "key", value=1)

    plan = compose.set_parameters(edit(plan, membership.remove, "a"), {"key": 100})

    assert compose.read_values(edit(plan, membership.remove, "b")) == {}


def test_counts_can_be_shared():
    plan = edit(plan_of(a=KEYED, b=KEYED), share, "size", ["a::count", "b::count"], 3)

    assert compose.read_counts(plan) == {"a": 3, "b": 3}


def test_unknown_names_get_the_nearest_match():
    plan = plan_of(a=KEYED)

    with pytest.raises(NotFound, match="did you mean 'key'"):
        edit(plan, share, "kye")
    with pytest.raises(InvalidInput, match="did you mean 'a::key'"):
        edit(plan, share, "key", ["a::kye"])
    with pytest.raises(NotFound, match="no shared parameter"):
        edit(plan, unshare, "key")


def test_describe_suggests_only_what_would_not_clash():
    plan = plan_of(
        {"a::image": "x", "b::image": "y"},
        a=role("a", key=STRING, image=STRING, port=STRING, own=STRING),
        b=role("b", key=STRING, image=STRING, port=NUMBER),
    )

    assert compose.describe(plan)["suggestions"] == [
        {"name": "key", "members": ["a::key", "b::key"], "values_differ": False},
        {"name": "image", "members": ["a::image", "b::image"], "values_differ": True},
    ]
