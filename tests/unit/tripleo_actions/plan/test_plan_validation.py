from contextlib import suppress
from ipaddress import ip_network
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from overcloud_pack import yaml_io
from tests.unit.tripleo_actions.plan.meta_files import EXAMPLE, plan, problems
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.checks.validation import check, check_networks, check_roles
from tripleo_actions.plan.environments import capabilities
from tripleo_actions.plan.topology import networks, roles

MAIN = {"name": "Main", "tags": ["primary"]}
FIRST = {"name": "First", "vlan": 10, "ip_subnet": "10.0.0.0/16", "ipv6_subnet": "fd00::/48"}
V4, V6 = {"ip_subnet": "10.1.0.0/24"}, {"ipv6_subnet": "fd01::/64"}


def pool(start, end):
    return {"start": start, "end": end}


def errors(files, **options):
    return problems(InvalidPlan, check, files, **options)


@pytest.mark.parametrize("files", [EXAMPLE, {}, plan("", "")])
def test_valid_plans(files):
    assert check(files, strict=True) == []


@pytest.mark.parametrize(
    ("role", "field", "cause"),
    [
        ({"name": None, "Name": "A"}, "name", "misspelt as 'Name'"),
        ({"name": "Main"}, "name", "duplicate of the one on line 1"),
        ({"name": "MAIN"}, "name", "but for case"),
        ({"name": "../A"}, "name", "A-Z"),
        ({"name": "A B"}, "name", "A-Z"),
        ({"name": "No"}, "name", "cannot be a name"),
        ({"name": 1}, "name", "must be text"),
        ({"CountDefault": -1}, "CountDefault", "0 or more"),
        ({"CountDefault": "abc"}, "CountDefault", "not 'abc'"),
        ({"CountDefault": 1.5}, "CountDefault", "whole number"),
        ({"CountDefault": True}, "CountDefault", "whole number"),
        ({"disable_constraints": "maybe"}, "disable_constraints", "true or false"),
        ({"ServicesDefault": "S"}, "ServicesDefault", "a list"),
        ({"networks": "X"}, "networks", "a list of network names, or a map"),
        ({"tags": [["a"]]}, "tags[0]", "text"),
    ],
)
def test_role_errors(role, field, cause):
    (problem,) = errors(plan([MAIN, {"name": "A"} | role]), before=plan([MAIN]))
    assert (problem.file, problem.field) == ("roles_data.yaml", f"[1].{field}")
    assert cause in problem.message


@pytest.mark.parametrize(("tags", "cause"), [([], "add it"), (["Primary"], "lower case")])
def test_no_primary_role(tags, cause):
    assert cause in problems(InvalidPlan, check_roles, plan([{"name": "A", "tags": tags}]))[0].message


def test_roles_without_a_primary_one_can_arrive_and_be_edited_but_an_edit_cannot_lose_it():
    edge = plan([{"name": "Edge"}])
    (warning,) = check(edge)
    assert "no role is tagged 'primary'" in warning.message
    assert len(check(plan([{"name": "New"}, {"name": "Edge"}]), before=edge)) == 1
    assert errors(edge, before=plan([MAIN])) == [warning]


def test_a_repeated_key_loses_a_value_with_a_warning():
    files = plan([MAIN], "- name: A\n  vlan: 5\n  vlan: 6\n")
    (warning,) = check(files, before=files)
    assert str(warning).startswith("network_data.yaml:3: vlan: duplicate key")
    assert networks.load(files) == [{"name": "A", "vlan": 6}]
    assert problems(InvalidPlan, networks.delete, files, ["A"]) == [warning]


def test_an_edit_cannot_remove_every_role():
    assert "no role is left" in errors(plan([]), before=plan([MAIN]))[0].message


ADDRESSING_ERRORS = [
    ({"vlan": 0}, "vlan", "1 to 4094"),
    ({"vlan": 4095}, "vlan", "1 to 4094"),
    ({"vlan": "10"}, "vlan", "already used by another network, on line 2"),
    ({"ip_subnet": "10.1.0.0"}, "ip_subnet", "a CIDR"),
    ({"ip_subnet": "10.1.0.0/33"}, "ip_subnet", "a CIDR"),
    ({"ip_subnet": "10.1.0.1/24"}, "ip_subnet", "did you mean 10.1.0.0/24"),
    ({"ip_subnet": "10.0.9.0/24"}, "ip_subnet", "overlaps 10.0.0.0/16 on line 3"),
    ({"ip_subnet": "10.0.0.0/8"}, "ip_subnet", "overlaps"),
    ({"ipv6_subnet": "fd00:0:0:1::/64"}, "ipv6_subnet", "overlaps fd00::/48"),
    ({"ipv6_subnet": "10.1.0.0/24"}, "ipv6_subnet", "IPv6"),
    (V4 | {"gateway_ip": "10.2.0.1"}, "gateway_ip", "outside"),
    (V4 | {"gateway_ip": "fd01::1"}, "gateway_ip", "outside"),
    (V4 | {"gateway_ip": 1}, "gateway_ip", "an IP address"),
    (V6 | {"gateway_ipv6": "fd02::1"}, "gateway_ipv6", "outside"),
    (V4 | {"allocation_pools": [pool("10.1.0.9", "10.1.1.9")]}, "allocation_pools[0].end", "outside"),
    (V4 | {"allocation_pools": [pool("10.1.0.10", "10.1.0.9")]}, "allocation_pools[0]", "reversed"),
    (V4 | {"allocation_pools": [pool("10.1.0.1", "10.1.0.9")] * 2}, "allocation_pools[1]", "overlaps"),
    (V6 | {"ipv6_allocation_pools": [pool("fd01::10", "fd01::f")]}, "ipv6_allocation_pools[0]", "reversed"),
    (V4 | {"routes": [{"destination": "any", "nexthop": "10.1.0.1"}]}, "routes[0].destination", "a CIDR"),
]


@pytest.mark.parametrize("in_subnets", [False, True])
@pytest.mark.parametrize(("addressing", "field", "cause"), ADDRESSING_ERRORS)
def test_addressing_errors(addressing, field, cause, in_subnets):
    network = {"name": "A"} | ({"subnets": {"leaf": addressing}} if in_subnets else addressing)
    (problem,) = problems(InvalidPlan, check_networks, plan(networks=[FIRST, network]))
    assert problem.field == f"[1].{'subnets.leaf.' * in_subnets}{field}"
    assert cause in problem.message


@pytest.mark.parametrize("addressing", [addressing for addressing, _, _ in ADDRESSING_ERRORS])
def test_wrong_addresses_are_errors_only_when_an_edit_brings_them(addressing):
    files = plan(networks=[FIRST, {"name": "A"} | addressing])
    (warning,) = check(files)
    assert errors(files, before=plan(networks=[FIRST, {"name": "A"}])) == [warning]
    assert len(check(plan(networks=[{"name": "New"}, FIRST, {"name": "A"} | addressing]), before=files)) == 1


@pytest.mark.parametrize(
    ("network", "field"), [({"name": "First"}, "name"), ({"name": "A", "name_lower": "first"}, "name_lower")]
)
def test_networks_that_would_share_a_file(network, field):
    assert [problem.field for problem in errors(plan(networks=[FIRST, network]))] == [f"[1].{field}"]


def test_a_disabled_network_takes_no_addresses_but_is_known():
    files = plan([MAIN | {"networks": ["Off1"]}], [FIRST, FIRST | {"name": "Off1", "enabled": False}])
    assert check(files, strict=True) == []


@pytest.mark.parametrize(
    ("role", "network", "cause"),
    [
        ({"networks": {"A": {"subnet": "a_subnt"}}}, {}, "did you mean 'a_subnet'"),
        ({"networks": ["A", "A"]}, {}, "twice"),
        ({"countdefault": 1}, {}, "did you mean 'CountDefault'"),
        ({}, {"vlan": 5, "subnets": {"leaf": {"vlan": 5}}}, "used by this network"),
        (
            {},
            {"gateway_ip": "10.1.0.5", "allocation_pools": [pool("10.1.0.1", "10.1.0.9")]},
            "inside the pool",
        ),
        ({}, V4 | {"routes": [{"destination": "0.0.0.0/0", "nexthop": "10.2.0.1"}]}, "outside"),
        ({}, V6 | {"routes": [{"destination": "::/0", "nexthop": "fd01::1"}]}, "under routes_ipv6"),
        ({}, V6 | {"gateway_ip": "fd01::1"}, "under gateway_ipv6"),
        ({}, V4 | {"ipv6_allocation_pools": [pool("10.1.0.1", "10.1.0.9")]}, "under allocation_pools"),
    ],
)
def test_warnings(role, network, cause):
    (warning,) = check(plan([MAIN | role], [{"name": "A"} | network]), strict=True)
    assert cause in warning.message


@pytest.mark.parametrize("named", [["Frist"], {"Frist": None}])
def test_an_unknown_network_is_an_error_only_when_new_or_strict(named):
    files = plan([MAIN | {"networks": named}], [FIRST])
    (warning,) = check(files)
    assert warning.message == "role 'Main' names the unknown network 'Frist' (did you mean 'First'?)"
    assert check(files, before=files) == [warning]
    assert errors(files, strict=True) == [warning]
    assert errors(files, before=plan([MAIN], [FIRST])) == [warning]
    assert errors(files, before=plan("[", "[")) == [warning]


def test_deleting_a_network_in_use():
    files = EXAMPLE | {"network_data.yaml": networks.delete(EXAMPLE, ["Storage"])}
    (problem,) = errors(files, before=EXAMPLE)
    assert problem.message == "network 'Storage' cannot be deleted while role 'Controller' uses it"


@pytest.mark.parametrize("typo", [{"allocation_pools": [{"start": "10.1.0.1"}]}, {"subnets": {"vlan": 5}}])
def test_typos_of_shipped_samples_are_errors_only_when_new_or_strict(typo):
    files = plan(networks=[FIRST, {"name": "A"} | typo])
    assert len(check(files, before=plan(networks=[{"name": "A"} | typo]))) == 1
    assert check(files) == errors(files, before={}) == problems(InvalidPlan, check_networks, files)


def test_all_files_are_reported_at_once():
    files = plan(
        "- name: A\n  tags: [primary]\n  CountDefault: -1\n  networks: [X]\n", "- name: B\n  vlan: x\n"
    )
    found = errors(files | {"capabilities-map.yaml": b"topics: []\ntopics: []\n"}, strict=True)
    assert [(problem.file, problem.line, problem.field) for problem in found] == [
        ("capabilities-map.yaml", 2, "topics"),
        ("network_data.yaml", 2, "[0].vlan"),
        ("roles_data.yaml", 3, "[0].CountDefault"),
        ("roles_data.yaml", 4, "[0].networks[0]"),
    ]


def test_a_broken_network_file_does_not_make_every_network_unknown():
    assert {p.file for p in errors(EXAMPLE | plan(networks="["), strict=True)} == {"network_data.yaml"}


def test_a_no_break_space_is_named():
    found = errors(plan("- name: A\n  tags:\u00a0[primary]\n  CountDefault: 1\n"))
    assert [problem.line for problem in found if "no-break space" in problem.message] == [2]


cidrs = st.builds(
    lambda third, bits: ip_network(f"10.0.{third}.0/{bits}", strict=False),
    st.integers(0, 9),
    st.integers(21, 24),
)


@given(st.lists(cidrs, max_size=5))
def test_overlaps_agree_with_comparing_every_pair(ranges):
    files = plan(
        networks=[{"name": f"N{index}", "ip_subnet": str(cidr)} for index, cidr in enumerate(ranges)]
    )
    if any(one.overlaps(other) for one, other in combinations(ranges, 2)):
        assert all("overlaps" in problem.message for problem in errors(files, strict=True))
    else:
        assert check(files) == []


def _slots(value):
    steps = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for step in steps for slot in [(value, step), *_slots(value[step])]]


@given(st.sampled_from(["roles_data.yaml", "network_data.yaml", "capabilities-map.yaml"]), st.data())
def test_any_value_in_any_place_is_accepted_or_reported(path, draw):
    junk = [None, "", " ", "x", 0, -1, 1.5, False, [], [None], [[1]], {}, {1: 2}, {"name": {}}, "::1", "::/0"]
    data = yaml_io.load(EXAMPLE[path], path)
    for parent, step in draw.draw(st.lists(st.sampled_from(_slots(data)), min_size=1, max_size=3)):
        parent[step] = draw.draw(st.sampled_from(junk))
    files = EXAMPLE | {path: yaml_io.dump(data)}
    with suppress(InvalidPlan):
        check(EXAMPLE, before=files)
    try:
        check(files, before=EXAMPLE)
    except InvalidPlan as error:
        assert all(problem.file and problem.line for problem in error.problems)
    else:
        assert roles.load(files)
        assert networks.load(files)
        assert "Other" in capabilities.describe(files, [])
