import pytest
from hypothesis import given
from hypothesis import strategies as st

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidInput, NotFound
from tests.unit.tripleo_actions.plan.meta_files import EXAMPLE, plan, problems
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.topology import roles


def loaded(content):
    return roles.load({"roles_data.yaml": content})


def names(content):
    return [role["name"] for role in loaded(content)]


@pytest.mark.parametrize("text", [None, "", "# none\n", "[]", "{}", "-\n- {}\n"])
def test_no_roles(text):
    assert roles.load(plan(text)) == []


def test_a_clean_file_is_unchanged():
    data = [
        {"Own": [None, "1"], "name": "A", "networks": ["X"], "RoleParametersDefault": {"P": None}},
        {"name": "B", "networks": {"X": {"subnet": "s", "own": 1}}, "description": "text\n"},
    ]
    assert repr(roles.load(plan(data))) == repr(data)


def test_a_typed_file_loads_as_a_clean_one():
    text = (
        "\ufeff-\r\n- name: 'A '\r\n  CountDefault: '3'\r\n  disable_constraints: 'True'\r\n  description:"
        "\r\n  tags:\r\n  ServicesDefault:\r\n  - S\r\n  -\r\n  networks:\r\n    X:\r\n"
    )
    clean = {
        "name": "A",
        "CountDefault": 3,
        "disable_constraints": True,
        "tags": [],
        "ServicesDefault": ["S"],
    }
    assert roles.load(plan(text)) == [clean | {"networks": {"X": {}}}]


def test_each_load_is_a_fresh_copy():
    roles.load(EXAMPLE)[0]["tags"].clear()
    assert roles.load(EXAMPLE)[0]["tags"] == ["primary", "controller"]


@pytest.mark.parametrize(
    ("text", "line", "field"),
    [
        ("- name: A\n- CountDefault: 1\n", 2, "[1].name"),
        ("- name: A\n-\n- B\n", 3, "[2]"),
        ("- name: [A]\n", 1, "[0].name"),
        ("name: A\n", 1, None),
        ("- name: A\n tags: []\n", 2, None),
        ("- name: A\n  name: B\n", 2, "name"),
    ],
)
def test_what_is_no_list_of_named_maps(text, line, field):
    found = problems(InvalidPlan, roles.load, plan(text))
    assert ("roles_data.yaml", line, field) in [(p.file, p.line, p.field) for p in found]


def test_available():
    assert [role["name"] for role in roles.list_available(EXAMPLE)] == [
        "BlockStorage",
        "Compute",
        "Controller",
    ]


def test_update_replaces_in_place_and_appends():
    content = roles.update(EXAMPLE, [{"name": "Own", "CountDefault": "2"}, {"name": "Controller"}], False)
    assert loaded(content) == [
        {"name": "Controller"},
        roles.load(EXAMPLE)[1],
        {"name": "Own", "CountDefault": 2},
    ]
    assert b"# The primary role: its first node bootstraps the rest.\n- name: Controller\n" in content


@pytest.mark.parametrize("replace_all", [False, True])
def test_writing_back_what_was_read_changes_nothing(replace_all):
    files = plan("- name: A\n  CountDefault: '1'\n  tags:\n")
    assert roles.update(files, roles.load(files), replace_all) == files["roles_data.yaml"]


def test_only_replace_all_mends_a_broken_file():
    files = EXAMPLE | plan("- name: [")
    assert names(roles.update(files, [{"name": "A"}], True)) == ["A"]
    assert names(roles.select(files, ["Compute"], True)) == ["Compute"]
    assert problems(InvalidPlan, roles.update, files, [{"name": "A"}], False)


def test_roles_that_cannot_be_told_apart_are_refused_with_their_other_faults():
    given_roles = [{"name": "A"}, {"name": "A", "CountDefault": -1}, {"tags": []}, {}]
    found = problems(InvalidInput, roles.update, EXAMPLE, given_roles, False)
    assert {p.field for p in found} == {
        "roles[1].name",
        "roles[1].CountDefault",
        "roles[2].name",
        "roles[3].name",
    }


@given(st.lists(st.sampled_from(["Compute", "Controller", "A", "B"]), unique=True), st.booleans())
def test_order_is_kept(wanted, replace_all):
    kept = [] if replace_all else ["Controller", "Compute"]
    content = roles.update(EXAMPLE, [{"name": name} for name in wanted], replace_all)
    assert names(content) == list(dict.fromkeys(kept + wanted))


def test_select_prefers_the_current_definition():
    files = EXAMPLE | plan([{"name": "Compute", "CountDefault": 7}, {"name": "Gone"}])
    selected = loaded(roles.select(files, ["BlockStorage", "Compute", "Compute"], True))
    assert selected == [roles.list_available(EXAMPLE)[0], {"name": "Compute", "CountDefault": 7}]


def test_a_copy_does_not_collide_with_its_base():
    base = {
        "name": "Controller",
        "tags": ["primary", "controller"],
        "HostnameFormatDefault": "ctl-%index%",
        "uses_deprecated_params": True,
        "deprecated_nic_config_name": "controller.yaml",
    }
    content = roles.select(plan([base]), ["Controller:Edge_1"], False)
    copy = {"name": "Edge_1", "tags": ["controller"], "HostnameFormatDefault": "%stackname%-edge-1-%index%"}
    assert loaded(content) == [base, copy]
    assert roles.select({"roles_data.yaml": content}, ["Controller:Edge_1"], False) == content


def test_a_copy_that_replaces_its_base_stays_primary():
    assert "primary" in loaded(roles.select(EXAMPLE, ["Controller:Main"], True))[0]["tags"]


def test_unknown_names_come_with_suggestions():
    first, second = problems(NotFound, roles.select, EXAMPLE, ["blockstorage", "Compte:Edge"], False)
    assert "'BlockStorage'?" in first.message
    assert "'Compute'?" in second.message
    assert "'Compute'?" in problems(NotFound, roles.delete, EXAMPLE, ["Comput"])[0].message
    assert problems(NotFound, roles.assign_networks, EXAMPLE, "Nobody", [], False)


def test_delete_takes_the_comment_of_the_role():
    kept = EXAMPLE["roles_data.yaml"].partition(b"\n# Add capacity")[0]
    assert roles.delete(EXAMPLE, ["Compute"]) == kept


LEAF, USUAL = {"subnet": "leaf"}, {"subnet": "storage_subnet"}


@pytest.mark.parametrize(
    ("own", "other", "wanted", "replace_all", "expected"),
    [
        (["X"], None, ["Storage", "X"], False, ["X", "Storage"]),
        (["X"], None, {"Storage": USUAL}, True, ["Storage"]),
        (["Storage"], None, {"X": "leaf"}, False, {"Storage": USUAL, "X": LEAF}),
        ({"X": LEAF}, None, ["Storage"], False, {"X": LEAF, "Storage": USUAL}),
        ({"Storage": LEAF, "X": {}}, None, ["Storage"], True, {"Storage": LEAF}),
        (None, {"X": LEAF}, ["Storage"], False, {"Storage": USUAL}),
        (None, ["X"], {"Storage": None}, False, ["Storage"]),
        (None, None, ["Storage"], False, ["Storage"]),
        (["X"], None, [], True, []),
    ],
)
def test_assign_networks_keeps_the_shape(own, other, wanted, replace_all, expected):
    files = EXAMPLE | plan([{"name": "Other", "networks": other}, {"name": "A", "networks": own}])
    content = roles.assign_networks(files, "A", wanted, replace_all)
    assert yaml_io.load(content, "f")[1]["networks"] == expected
