"""The forecast's pure parts: traced values, and the addresses that a change gives up."""

from types import SimpleNamespace

import pytest

from tripleo_actions.heat.forecast import addresses, kinds
from tripleo_actions.heat.forecast.definitions import Definitions
from tripleo_actions.heat.forecast.live import Resource
from tripleo_actions.heat.forecast.properties import NOT_KNOWN
from tripleo_actions.heat.forecast.symbols import Pending, resolve
from tripleo_actions.heat.request.stack_request import Request

NET = {"get_resource": "net"}
ADDRESS = {"get_attr": ["port", "fixed_ips", 0, "ip_address"]}
TEMPLATE = {
    "parameters": {
        "size": {"type": "number", "default": "2"},
        "on": {"type": "boolean", "default": "No"},
        "pin": {"type": "string", "default": "1234", "hidden": True},
    },
    "conditions": {"two": {"equals": [{"get_param": "size"}, 2]}, "off": {"not": {"get_param": "on"}}},
    "resources": {
        "net": {"type": "OS::Neutron::Net"},
        "key": {"type": "OS::Heat::RandomString"},
        "port": {"type": kinds.PORT, "properties": {"fixed_ips": [{"subnet": "lan"}]}},
        "absent": {"type": "OS::Neutron::Net", "condition": {"not": "two"}},
    },
}
SURELY_NEW, MAYBE_NEW = "surely new", "maybe new"
NAMES = SimpleNamespace(is_named=lambda _, identity, name: identity == f"{name}-id")
PORT = {
    "id": "p",
    "name": "",
    "network_id": "lan-id",
    "fixed_ips": [{"subnet_id": "a-id", "ip_address": "10.0.0.5"}],
}


def value(written, renewed=None, changed=(), **options):
    live = SimpleNamespace(
        resources={
            (name,): Resource((name,), "", f"{name}-id", "", "", None) for name in ("net", "port", "key")
        },
        attribute=lambda path, name: [{"ip_address": "10.0.0.5"}] if name == "fixed_ips" else "s3cret",
        evaluate=lambda call, _: call["list_join"][0].join(call["list_join"][1]),
    )
    world = Definitions(
        Request(TEMPLATE, {}, {}),
        live,
        lambda path: (renewed or {}).get(path[0]),
        lambda _: changed,
        **options,
    )
    try:
        return resolve(world.root.trace(written))
    except Pending as pending:
        return SURELY_NEW if pending.differs else MAYBE_NEW


@pytest.mark.parametrize(
    ("written", "options", "expected"),
    [
        ({"if": [{"and": ["two", "off"]}, "yes", "no"]}, {}, "yes"),
        ({"if": [{"or": [{"not": "two"}, {"get_param": "on"}]}, "yes", "no"]}, {}, "no"),
        ([1, {"if": [{"not": "two"}, 2]}], {}, [1]),
        ({"get_resource": "absent"}, {}, None),
        ([NET], {}, ["net-id"]),
        ([NET], {"renewed": {"net": "certainly"}}, SURELY_NEW),
        ([NET], {"renewed": {"net": "possibly"}}, MAYBE_NEW),
        ({"if": ["two", "fixed", NET]}, {"renewed": {"net": "certainly"}}, "fixed"),
        ({"list_join": ["/", [NET, "x"]]}, {"renewed": {"net": "certainly"}}, SURELY_NEW),
        ({"yaql": {"data": [NET, "x"]}}, {"renewed": {"net": "certainly"}}, MAYBE_NEW),
        (ADDRESS, {"changed": ["security_groups"]}, "10.0.0.5"),
        (ADDRESS, {"changed": ["fixed_ips"]}, MAYBE_NEW),
        ({"get_attr": ["key", "value"]}, {"renewed": {"key": "certainly"}}, SURELY_NEW),
        ({"list_join": [":", [{"get_param": "pin"}, {"get_attr": ["key", "value"]}]]}, {}, "1234:s3cret"),
        (
            {"list_join": [":", [{"get_param": "pin"}, {"get_attr": ["key", "value"]}, ADDRESS]]},
            {"hides": lambda name: False},
            "******:******:10.0.0.5",
        ),
    ],
)
def test_a_traced_value_resolves_or_says_whether_it_will_be_new(written, options, expected):
    assert value(written, **options) == expected


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ([{"subnet": "a"}], [{"subnet": "a"}, {"subnet": "b"}], []),
        ([{"subnet": "a"}], [{"ip_address": "10.0.0.5"}], []),
        ([{"subnet": "a"}], [], []),
        ([{"ip_address": "10.0.0.5"}], [{"ip_address": "10.0.0.6"}], []),
        ([{"subnet": "a"}], [{"subnet": "b"}], ["10.0.0.5"]),
        (None, [{"ip_address": "10.0.0.6"}], ["10.0.0.5"]),
        ([{"subnet": "a"}], NOT_KNOWN, ["10.0.0.5"]),
    ],
)
def test_a_port_loses_only_an_address_that_neutron_chose(old, new, lost):
    assert addresses.find_given_up_by_port(PORT, old, new, NAMES) == lost


@pytest.mark.parametrize(
    ("new", "certainties"),
    [
        ([{"network": "other"}, {"network": "lan"}], []),
        ([{"subnet": "a", "fixed_ip": "10.0.0.5"}], []),
        ([{"network": "other"}], [True]),
        ([{"network": "lan", "fixed_ip": "10.0.0.6"}], [True]),
        ([{"allocate_network": "none"}], [True]),
        ([{"network": "lan", "tag": "x"}], [False]),
        (NOT_KNOWN, [False]),
    ],
)
def test_a_server_drops_the_port_that_its_networks_no_longer_ask_for(new, certainties):
    dropped = addresses.find_dropped_by_server([PORT], [{"network": "lan"}], new, NAMES)
    assert [certain for _, certain in dropped] == certainties
