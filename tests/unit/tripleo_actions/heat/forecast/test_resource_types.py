"""Holds the table of resource types, and the comparison of properties, to Heat's own plug-ins."""

from types import SimpleNamespace

import pytest

from tests.support.heat_plugins import ask_heat
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Definitions
from tripleo_actions.heat.forecast.live import Resource
from tripleo_actions.heat.forecast.verdicts import Verdicts
from tripleo_actions.heat.request.stack_request import Request

SERVER = {"image": "a", "flavor": "small", "user_data": "one"}
TROVE = {"flavor": "small", "size": 1, "databases": [{"name": "shop"}]}
CLUSTER = {"cluster_template": "t", "node_count": 3}
PORT = {"network": "lan"}
RULE = {"security_group": "web", "remote_ip_prefix": "10.0.0.0/8"}

# The type, its properties, what changes, the effect, and the call by which Heat has that effect.
UPDATES = [
    (kinds.SERVER, SERVER, {"image": "b"}, "erased", "rebuild("),
    (
        kinds.SERVER,
        SERVER,
        {"image": "b", "image_update_policy": "REBUILD_PRESERVE_EPHEMERAL"},
        "erased",
        "rebuild(",
    ),
    (kinds.SERVER, SERVER, {"image": "b", "image_update_policy": "REPLACE"}, "replaced", None),
    (kinds.SERVER, SERVER, {"flavor": "large"}, "interrupted", "resize("),
    (kinds.SERVER, SERVER, {"flavor": "large", "flavor_update_policy": "REPLACE"}, "replaced", None),
    (kinds.SERVER, SERVER, {"user_data": "two"}, "replaced", None),
    (kinds.SERVER, SERVER, {"user_data": "two", "user_data_update_policy": "REBUILD"}, "erased", "rebuild("),
    (kinds.SERVER, SERVER, {"user_data": "two", "user_data_update_policy": "IGNORE"}, "updated", None),
    (kinds.SERVER, SERVER, {"name": "web"}, "updated", "rename("),
    (kinds.SERVER, SERVER, {"key_name": "k"}, "replaced", None),
    (kinds.SERVER, SERVER, {"key_name": ""}, "replaced", None),
    (kinds.SERVER, SERVER, {"user_data_format": "HEAT_CFNTOOLS"}, "unchanged", None),
    (kinds.SERVER, {**SERVER, "user_data": ""}, {"user_data": None}, "unchanged", None),
    (kinds.SERVER, {**SERVER, "config_drive": True}, {"config_drive": "True"}, "unchanged", None),
    (kinds.VOLUME, {"backup_id": "b1"}, {"backup_id": "b2"}, "erased", "restores.restore("),
    (kinds.VOLUME, {"size": 1}, {"size": "1"}, "unchanged", None),
    (kinds.VOLUME, {"size": 1}, {"name": "data"}, "updated", "volumes.update("),
    (kinds.VOLUME, {"size": 1, "image": "a"}, {"image": "b"}, "replaced", None),
    ("OS::Trove::Instance", TROVE, {"databases": [{"name": "shop2"}]}, "erased", "databases.delete("),
    (
        "OS::Trove::Instance",
        TROVE,
        {"databases": [{"name": "shop"}, {"name": "blog"}]},
        "may be erased",
        "by_hand",
    ),
    (
        "OS::Trove::Instance",
        TROVE,
        {"databases": [{"name": "shop", "character_set": "utf8"}]},
        "unchanged",
        None,
    ),
    ("OS::Magnum::Cluster", CLUSTER, {"node_count": 2}, "erased", "'/node_count', 'value': 2"),
    ("OS::Magnum::Cluster", CLUSTER, {"node_count": 4}, "updated", "'/node_count', 'value': 4"),
    (kinds.PORT, {**PORT, "replacement_policy": "REPLACE_ALWAYS"}, {}, "replaced", None),
    (kinds.PORT, PORT, {"admin_state_up": True}, "unchanged", None),
    (kinds.PORT, PORT, {"network": "lan2"}, "replaced", None),
    ("OS::Neutron::SecurityGroupRule", RULE, {"remote_ip_prefix": "10.1.0.0/16"}, "replaced", None),
    ("OS::Heat::TestResource", {"value": "a", "update_replace": "true"}, {"value": "b"}, "replaced", None),
]


@pytest.fixture(scope="module")
def heat():
    return ask_heat([(kind, old, old | change) for kind, old, change, *_ in UPDATES])


def test_every_type_and_every_updatable_property_is_judged(heat):
    table = kinds.load_table()
    usable = {name for name, plugin in heat["types"].items() if not plugin["hidden"]}
    assert len(usable) > 100
    assert usable - table.keys() == set()
    assert {name: entry.updatable for name, entry in table.items()} == {
        name: {*heat["types"][name]["updatable"]} for name in table
    }


@pytest.mark.parametrize("key", ["by_name_or_id", "survives_failure"])
def test_the_table_says_what_each_plugin_does(heat, key):
    table = kinds.load_table()
    assert {name: getattr(table[name], key) for name in table} == {
        name: heat["types"][name][key] for name in table
    }


def test_a_type_that_holds_something_has_its_earlier_names_and_its_own_rules_of_replacement(heat):
    for name, entry in kinds.load_table().items():
        plugin = heat["types"][name]
        if entry.holds:
            assert entry.aliases == plugin["aliases"], name
            assert (
                bool(entry.policies or entry.always_replaced_by or entry.may_erase) >= plugin["own_rules"]
            ), name


def test_a_type_that_was_never_seen_may_hold_anything():
    assert kinds.look_up("Acme::Database").holds


@pytest.mark.parametrize("index", range(len(UPDATES)), ids=[f"{case[0]} {case[2]}" for case in UPDATES])
def test_the_forecast_names_the_effect_that_the_plugin_has(heat, index):
    kind, old, change, effect, call = UPDATES[index]
    did = heat["updates"][index]
    if effect in ("unchanged", "replaced"):
        assert did == effect
    else:
        assert isinstance(did, list)
        assert any(call in made for made in did) if call else not any("rebuild" in made for made in did)
    verdict = judge(heat, kind, old, old | change)
    assert (verdict.effect if verdict.certain else f"may be {verdict.effect}") == effect


def judge(heat, kind, old, new):
    live = SimpleNamespace(
        resources={("it",): Resource(("it",), kind, "id", "CREATE_COMPLETE", "stack/id", None)},
        stack=SimpleNamespace(is_complete=True),
        stacks=SimpleNamespace(schema=lambda name: heat["types"][name]["schema"]),
    )
    real = SimpleNamespace(find=lambda *_: {}, is_named=lambda *_: False)
    before, after = (
        Request({"resources": {"it": {"type": kind, "properties": item}}}, {}, {}) for item in (old, new)
    )
    return Verdicts(Definitions(before, live), after, real, ()).of(("it",))
