import pytest

from overcloud_pack.errors import InvalidInput, NotFound
from tests.unit.tripleo_actions.compose.building import NUMBER, STRING, edit, master, parameter, plan_of, role
from tripleo_actions import compose
from tripleo_actions.compose.bindings import bind, unbind
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.errors import BindingCycle, InstanceExists, InstanceInUse, ParameterClash
from tripleo_actions.compose.membership import add, find_held_role, remove, upgrade
from tripleo_actions.compose.sharing import share

PEER = role(peer=STRING)


@pytest.fixture
def bound():
    return edit(plan_of(db=role("db"), web=PEER), bind, "web::peer", "db::address")


def test_one_role_twice_in_two_versions_has_two_copies_until_each_goes():
    old, new = role(version=1), role(version=2, port=NUMBER)
    plan = plan_of({"b::count": 4}, a=old, b=new, c=new)

    assert compose.read_counts(plan) == {"a": 1, "b": 4, "c": 1}
    assert [instance["version"] for instance in compose.describe(plan)["instances"]] == [1, 2, 2]
    assert new.template in edit(plan, remove, "b")
    assert old.template not in edit(plan, remove, "a")
    assert find_held_role(Composition.of(plan), "web", None).template == new.template


def test_one_version_number_from_two_catalogues_does_not_collide():
    ours, theirs = role(x=STRING), role(y=STRING)

    assert compose.list_missing_values(plan_of(a=ours, b=theirs)) == ["a::x", "b::y"]


def test_names_must_be_free_to_add_and_known_to_remove():
    with pytest.raises(InstanceExists):
        edit(plan_of(web=PEER), add, "web", PEER)
    with pytest.raises(NotFound, match="did you mean 'web'"):
        edit(plan_of(web=PEER), remove, "wbe")


def test_outputs_are_promoted(bound):
    assert master(bound)["outputs"]["db::address"] == {"value": {"get_attr": ["db", "address"]}}


def test_a_bound_parameter_needs_and_takes_no_value_until_it_is_unbound(bound):
    assert compose.list_missing_values(bound) == []
    assert compose.describe(bound)["bindings"] == [
        {"parameter": "web::peer", "output": "db::address", "take": "first"}
    ]
    with pytest.raises(InvalidInput, match="is bound to db::address"):
        compose.set_parameters(bound, {"web::peer": "x"})
    assert compose.list_missing_values(edit(bound, unbind, "web::peer")) == ["web::peer"]


def test_a_binding_to_an_instance_with_no_members_is_a_missing_value(bound):
    assert compose.list_missing_values(compose.set_parameters(bound, {"db::count": 0})) == ["web::peer"]
    assert compose.list_missing_values(compose.set_parameters(bound, {"db::count": 0, "web::count": 0})) == []


def test_a_list_takes_all_members_and_a_string_cannot():
    plan = plan_of(db=role("db"), web=role(peers={"type": "comma_delimited_list"}, peer=STRING))

    assert compose.describe(edit(plan, bind, "web::peers", "db::address"))["bindings"][0]["take"] == "all"
    with pytest.raises(InvalidInput, match="is a string"):
        edit(plan, bind, "web::peer", "db::address", "all")
    with pytest.raises(InvalidInput, match="cannot be bound"):
        edit(plan, bind, "web::count", "db::address")
    with pytest.raises(NotFound, match="did you mean 'db::address'"):
        edit(plan, bind, "web::peer", "db::adress")


def test_binding_a_shared_parameter_binds_its_members():
    plan = edit(edit(plan_of(db=role("db"), a=PEER, b=PEER), share, "peer"), bind, "peer", "db::address")

    assert [binding["parameter"] for binding in compose.describe(plan)["bindings"]] == ["a::peer", "b::peer"]
    assert "peer" not in master(plan)["parameters"]


def test_a_cycle_is_refused_by_name():
    plan = plan_of(a=PEER, b=PEER, c=PEER)
    plan = edit(edit(plan, bind, "a::peer", "b::address"), bind, "b::peer", "c::address")

    with pytest.raises(BindingCycle, match="a -> b -> c -> a"):
        edit(plan, bind, "c::peer", "a::address")
    with pytest.raises(BindingCycle, match="c -> c"):
        edit(plan, bind, "c::peer", "c::address")


def test_an_output_in_use_can_be_neither_removed_nor_upgraded_away(bound):
    with pytest.raises(InstanceInUse, match="web::peer: uses db::address") as raised:
        edit(bound, remove, "db")
    with pytest.raises(InstanceInUse, match="web::peer"):
        edit(bound, upgrade, "db", role("db", 2, outputs=["url"]))

    assert len(raised.value.problems) == 1
    assert compose.read_counts(edit(edit(bound, remove, "web"), remove, "db")) == {}


def test_an_upgrade_keeps_values_and_names_and_reports_the_rest():
    old = role(image=STRING, port=STRING, size=STRING, gone=STRING)
    new = role(version=2, outputs=["url"], image=STRING, port=NUMBER, size=NUMBER, came=STRING)
    given = {"web::count": 3, "web::image": "i", "web::port": "80", "web::size": "big", "web::gone": "g"}
    composition = Composition.of(plan_of(given, web=old))

    report = upgrade(composition, "web", new)
    plan = composition.to_plan()

    assert (report.added, report.removed, report.dropped_values) == (["came"], ["gone"], ["size"])
    assert report.retyped == {key: {"from": "string", "to": "number"} for key in ("port", "size")}
    assert compose.read_values(plan) == {"web::count": 3, "web::image": "i", "web::port": 80}
    assert compose.list_missing_values(plan) == ["web::size", "web::came"]
    assert master(plan)["resources"]["web"]["properties"]["resource_def"]["type"] == "Composed::web"
    assert list(master(plan)["outputs"]) == ["web::url"]
    assert old.template not in plan


def test_an_upgrade_that_brings_or_takes_a_parameter_called_count_keeps_the_size():
    plan = edit(plan_of({"web::count": 3}, web=role()), upgrade, "web", role(version=2, count=NUMBER))
    assert (compose.read_counts(plan), compose.list_missing_values(plan)) == ({"web": 3}, ["web::count"])

    plan = edit(compose.set_parameters(plan, {"web::count": 50}), upgrade, "web", role())
    assert compose.read_values(plan) == {"web::count": 3}


def test_an_upgrade_keeps_sharing_or_refuses_to_break_it():
    plan = edit(plan_of(a=PEER, b=PEER), share, "peer", value="x")

    kept = edit(plan, upgrade, "a", role(version=2, peer={**STRING, "description": "New words"}))

    assert parameter(kept, "a::peer")["shared_as"] == "peer"
    with pytest.raises(ParameterClash, match="unshare it first"):
        edit(plan, upgrade, "a", role(version=2, peer=NUMBER))
