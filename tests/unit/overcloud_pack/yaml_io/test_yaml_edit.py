import codecs
import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from overcloud_pack import yaml_io
from overcloud_pack.yaml_io.yaml_edit import rewrite

ENVIRONMENT = """\
# The header.
version: 1.0   # aligned
flags: {a: yes,   b: Off}

environments:
    # The base.
    - path: base.yaml
    # Small.
    - path: "small.yaml"  # for now
parameter_defaults:
    # About Mode.
    Mode: 0777
    Name: "old"  # quoted
    Key: |
        # not a comment
        line
    Time: 1:30
# The end.
"""
AWKWARD = [
    *("yes", "on", "No", "y", "0777", "0o7", "1:30", "1e3", "1_000", "2024-01-02", "~", "", "=", "<<", "1.0"),
    *(" a", "a: b", "a #b", "- a", "*a", "é\u2028", "\x00", "a\r\nb", "a\n\n", " a\nb", "a \nb", "# a\n# b"),
    "-----BEGIN KEY-----\nMIIE\n-----END KEY-----\n",
    *(1e17, 1e-7, float("inf"), 1.0, 10**30, True, None, [], {}, {"on": ["off"]}, {1: 2}),
]


def edited(text, change):
    data = yaml_io.load(text, "f")
    change(data)
    return rewritten(text, data)


def rewritten(text, data):
    content = rewrite(text.encode(), data, "f")
    assert yaml_io.load(content, "f") == data
    return content.decode()


def test_equal_data_gives_the_original():
    original = ENVIRONMENT.encode()
    assert rewrite(original, dict(reversed(yaml_io.load(original, "f").items())), "f") is original


def test_true_is_not_one():
    assert rewritten("a: 1\n", {"a": True}) == "a: true\n"


def test_a_changed_value_keeps_its_quotes_and_every_other_byte():
    text = edited(ENVIRONMENT, lambda data: data["parameter_defaults"].update(Name="new"))
    assert text == ENVIRONMENT.replace('"old"', '"new"')


def test_a_new_value_takes_the_indentation_of_the_file():
    text = edited(ENVIRONMENT, lambda data: data["parameter_defaults"].update(New={"a": 1}))
    assert text == ENVIRONMENT.replace("# The end", "    New:\n        a: 1\n# The end")


def test_a_comment_goes_with_its_key():
    text = edited(ENVIRONMENT, lambda data: data["parameter_defaults"].pop("Mode"))
    assert text == ENVIRONMENT.replace("    # About Mode.\n    Mode: 0777\n", "")


def test_comments_move_with_their_entries():
    base, small = (
        "    # The base.\n    - path: base.yaml\n",
        '    # Small.\n    - path: "small.yaml"  # for now\n',
    )
    text = edited(ENVIRONMENT, lambda data: data["environments"].reverse())
    assert text == ENVIRONMENT.replace(base + small, small + base)


@pytest.mark.parametrize(
    ("above_first", "kept"),
    [("# Header\n", "# Header\n"), ("# Header\n\n# A\n", "# Header\n\n"), ("# H\n###\n# A\n", "# H\n")],
)
def test_the_header_outlives_the_first_entry(above_first, kept):
    second = "###\n# B\n- name: B\n"
    assert rewritten(f"{above_first}- name: A\n{second}", [{"name": "B"}]) == kept + second


@pytest.mark.parametrize(
    ("text", "data", "expected"),
    [
        ("- x: 1\n  name: A # a\n", [{"name": "A"}], "- name: A # a\n"),
        ("-\n  name: A\n", [{"name": "A", "x": 1}], "-\n  name: A\n  x: 1\n"),
        ("a: [{'b': '1', 'c': 2}] # d\n", {"a": [{"b": "2", "c": 2}]}, "a: [{'b': '2', 'c': 2}] # d\n"),
        ("# Only this\n", [{"name": "A"}], "# Only this\n- name: A\n"),
        ("---\na: 1\n...\n", {"a": 1, "b": 2}, "---\na: 1\nb: 2\n...\n"),
        ("# a\non: 1\n# b\n2: 1\n", {True: 1, 2: 2}, "# a\non: 1\n# b\n2: 2\n"),
        ("a: 2024-13-45\nb: 1 # b\n", {"a": 1, "b": 1}, "a: 1\nb: 1 # b\n"),
        ("a: &x [ 1 ]\nb: *x\n", {"a": [1], "b": [2]}, "a: &x [ 1 ]\nb:\n- 2\n"),
        ("a: 1", {"a": 1, "b": 2}, "a: 1\nb: 2\n"),
        ("a:  # soon\nb: On\n", {"a": {"c": 1}, "b": True}, "a:  # soon\n  c: 1\nb: On\n"),
        ("a: 1\n", {"a": "x\ny\n"}, "a: |\n  x\n  y\n"),
    ],
)
def test_layouts(text, data, expected):
    assert rewritten(text, data) == expected


def test_anchors_and_merges_stay():
    text = "- &a\n  name: A\n  s: &s [x]\n- <<: *a\n  name: B\n  n: 1\n- name: C\n  s: *s\n"
    assert edited(text, lambda data: data[1].update(n=2)) == text.replace("n: 1", "n: 2")


@pytest.mark.parametrize("data", [{"a": {"k": 2}, "b": {"k": 1}, "c": True}, {"b": {"k": 1}, "c": True}])
def test_a_change_to_an_anchored_value_does_not_reach_its_aliases(data):
    assert "c: yes # kept\n" in rewritten("a: &x\n  k: 1\nb: *x\nc: yes # kept\n", data)


def test_bom_and_crlf_stay():
    original = codecs.BOM_UTF8 + b"# c\r\na: 1\r\n"
    assert rewrite(original, {"a": 1, "b": "x\ny"}, "f") == original + b"b: |-\r\n  x\r\n  y\r\n"


@pytest.mark.parametrize("original", [None, b"", b"a: [", b"\xff", b"text", "a: 2".encode("utf-16")])
def test_nothing_to_keep(original):
    assert rewrite(original, {"a": 1}, "f") == b"a: 1\n"


@pytest.mark.parametrize("value", AWKWARD, ids=ascii)
def test_values_mean_the_same_in_yaml_1_1(value):
    text = edited(ENVIRONMENT, lambda data: data["parameter_defaults"].update(Name=value, New=[value]))
    assert repr(yaml_io.load(text, "f")["parameter_defaults"]["Name"]) == repr(value)
    assert "flags: {a: yes,   b: Off}\n" in text


def test_a_large_value_leaves_the_rest_alone():
    large = {f"key{number}": "yes" for number in range(4000)}
    assert edited(ENVIRONMENT, lambda data: data.update(large=large)).startswith(ENVIRONMENT[:-11])


keys = st.sampled_from(["name", "path", "a", "on", "1", "a b"])
values = st.recursive(
    st.sampled_from(AWKWARD).map(copy.deepcopy) | st.text(max_size=8) | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@given(values, values)
def test_any_data_can_become_any_other(old, new):
    rewritten(yaml_io.dump(old).decode(), new)


@given(st.lists(values, min_size=1, max_size=4))
def test_edits_in_a_row_keep_the_rest_of_the_file(series):
    text, data = ENVIRONMENT, yaml_io.load(ENVIRONMENT, "f")
    for value in series:
        data["parameter_defaults"]["Name"] = value
        text = rewritten(text, data)
    assert text.startswith(ENVIRONMENT.partition("    Name:")[0])
    assert text.endswith(ENVIRONMENT.partition("# quoted\n")[2])
