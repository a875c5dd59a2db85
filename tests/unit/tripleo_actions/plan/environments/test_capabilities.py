import pytest

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidInput
from tests.unit.tripleo_actions.plan.meta_files import EXAMPLE, problems
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.environments import capabilities

INLINE = {"data": {"parameter_defaults": {"A": 1}}}
GROUPS = [
    {
        "environments": [
            {"file": "base"},
            {"file": "needy", "requires": ["./base", "dropped"]},
            {"file": "gone"},
        ]
    },
    {"mutually_exclusive": "true", "environments": [{"file": "small"}, {"file": "large"}]},
    {"environments": [{"file": "hen", "requires": ["egg"]}, {"file": "egg", "requires": ["hen"]}]},
]
FILES = dict.fromkeys([*"abcde", "base", "needy", "small", "large", "hen", "egg", "x.j2.yaml"], b"") | {
    "capabilities-map.yaml": yaml_io.dump({"topics": [{"environment_groups": GROUPS}]})
}


def select(current, wanted, purge_missing=False, sort=False):
    entries = capabilities.select(FILES, [{"path": path} for path in current], wanted, purge_missing, sort)
    return [entry["path"] for entry in entries]


def test_describe_marks_what_is_enabled():
    topics = capabilities.describe(EXAMPLE, ["./environments/small.yaml"])
    assert list(topics) == ["Deployment", "Operations", "Other"]
    size = topics["Deployment"]["environment_groups"][1]
    assert size["mutually_exclusive"] is True
    assert [environment["enabled"] for environment in size["environments"]] == [True, False]


def test_without_a_map_every_environment_is_other():
    files = dict.fromkeys(["environments/a.yaml", "environments/a.j2.yaml", "overcloud.yaml"], b"")
    path = "environments/a.yaml"
    environment = {"file": path, "title": path, "description": f"Enable {path} environment", "enabled": False}
    groups = [{"title": path, "description": None, "environments": [environment]}]
    assert capabilities.describe(files, []) == {
        "Other": {"title": "Other", "description": None, "environment_groups": groups}
    }
    assert capabilities.select(files, [], {path: True}, False, True) == [{"path": path}]


def test_topics_of_one_title_are_joined():
    topics = [{"environment_groups": [group]} for group in GROUPS]
    described = capabilities.describe({"capabilities-map.yaml": yaml_io.dump({"topics": topics})}, [])
    assert len(described["_title_holder"]["environment_groups"]) == 3


def test_a_broken_map_is_reported_by_line():
    files = {"capabilities-map.yaml": b"topics:\n- environment_groups:\n  - environments:\n    - title: A\n"}
    (problem,) = problems(InvalidPlan, capabilities.describe, files, [])
    assert (problem.line, problem.field) == (4, "topics[0].environment_groups[0].environments[0].file")


@pytest.mark.parametrize(
    ("current", "wanted", "expected"),
    [
        ("c a", {"b": True, "./a": True, "d": False, "gone": False}, "c a b"),
        ("", {"needy": True, "base": True}, "needy base"),
        ("base needy", {"base": False, "needy": False}, ""),
        ("small", {"large": True, "small": False}, "large"),
        ("needy small large vanished", {"a": True}, "needy small large vanished a"),
        ("vanished", {"vanished": False}, ""),
    ],
)
def test_allowed_choices(current, wanted, expected):
    assert select(current.split(), wanted) == expected.split()


@pytest.mark.parametrize(
    ("current", "wanted", "cause"),
    [
        ("", {"smal": True}, "no such file (did you mean 'small'?)"),
        ("small", {"smal": False}, "no such file"),
        ("", {"gone": True}, "no such file"),
        ("", {"x.j2.yaml": True}, "Jinja2 source"),
        ("", {"needy": True}, "requires base"),
        ("base needy", {"base": False}, "while needy requires it"),
        ("small", {"large": True}, "mutually exclusive with small"),
    ],
)
def test_refused_choices(current, wanted, cause):
    (problem,) = problems(InvalidInput, select, current.split(), wanted)
    assert cause in problem.message


def test_all_refusals_come_at_once():
    assert len(problems(InvalidInput, select, ["small"], {"no": True, "needy": True, "large": True})) == 3


def test_purge_removes_every_unnamed_file_and_keeps_inline_environments():
    assert select("abcde", {"a": True}, purge_missing=True) == ["a"]
    assert capabilities.select(FILES, [{"path": "a"}, INLINE], {}, True, True) == [INLINE]


@pytest.mark.parametrize(
    ("current", "expected"),
    [("a b c d", "a b c d"), ("b needy small a base", "base needy small b a"), ("hen egg", "egg hen")],
)
def test_sorting(current, expected):
    assert select(current.split(), {}, sort=True) == expected.split()
