import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, LimitExceeded, PackError

TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=10,
)
PIECES = [
    *(
        "a: ",
        "b: ",
        "\n",
        "\n  ",
        "- ",
        "[",
        "]",
        "{",
        "}",
        ", ",
        "&x ",
        "*x ",
        "<<: ",
        "{a: 1}",
        "{b: 2, a: 3}",
    ),
    *("yes", "~", "010", "1e3", "1.5", "1_0", "1:30", "'1'", "!!str ", "!!int ", "! ", "|\n  t", "---\n"),
]
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
DEEP_BY_ALIAS = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 120))


@given(JSON)
def test_what_is_dumped_loads_the_same(data):
    assert yaml_io.load(yaml_io.dump(data), "file") == data


@given(st.text(alphabet="ab:-[]{},&*!|>'\"#% \n\t?<=1.", max_size=30))
def test_any_text_is_plain_data_or_a_clear_error(text):
    try:
        json.dumps(yaml_io.load(text, "file"))
    except PackError as error:
        assert error.problems[0].file == "file"


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_what_pyyaml_loads_is_loaded_alike(text):
    try:
        expected = json.dumps(yaml.load(text, yaml.CSafeLoader))
    except (yaml.YAMLError, ValueError, IndexError):
        return
    assert json.dumps(yaml_io.load(text, "file", unique_keys=False)) == expected


@pytest.mark.parametrize(
    ("content", "data"),
    [
        (b"\xef\xbb\xbfa: 1\r\nb: 2\r\n", {"a": 1, "b": 2}),
        ("a: 1".encode("utf-16"), {"a": 1}),
        (b"# nothing\n", None),
        (b"version: 2016-10-14", {"version": "2016-10-14"}),
        (b"a: {get_attr:[b, c]}", {"a": {"get_attr": ["b", "c"]}}),
        (b"- '{a:[b]}'\n" + b"- {a:[b]}\n" * 2, ["{a:[b]}", *[{"a": ["b"]}] * 2]),
        (b"- {a:{b: c}}\n" * 9, [{"a": {"b": "c"}}] * 9),
        ("é: {a:[b]}".encode(), {"é": {"a": ["b"]}}),
        (b"<<: [{x: 1}, {x: 2, y: 2}]\n'<<': 3", {"x": 1, "y": 2, "<<": 3}),
        (b"a: &a {x: 1}\nb: {<<: *a, x: 2}", {"a": {"x": 1}, "b": {"x": 2}}),
    ],
)
def test_files_as_people_save_them(content, data):
    assert yaml_io.load(content, "file") == data


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a: 1\nb: 2\na: 3", "file:3: a: duplicate key, on lines 1 and 3"),
        (b"a: 1\n b: 2", "file:2"),
        (b"a: caf\xe9", "not UTF-8"),
        (b"a: !!python/object/apply:os.getcwd []", "file:1"),
        (b"a: 1\n---\nb: 2", "file:2: expected a single document"),
        (b"a: *b", "undefined alias"),
        (b"<<: 1", "takes a map"),
        (b"[a]: 1", "cannot be a key"),
        (b"a: !!int x", "does not fit its type"),
    ],
)
def test_a_broken_file_is_placed(content, message):
    with pytest.raises(InvalidFile, match=message):
        yaml_io.load(content, "file")


@pytest.mark.parametrize(
    "content",
    [LAUGHS, DEEP_BY_ALIAS, "[" * 100_000, "&a [*a]", "#" * (yaml_io.MAX_BYTES + 1)],
    ids=["laughs", "deep by alias", "deep", "endless", "large"],
)
def test_limits(content):
    with pytest.raises(LimitExceeded):
        yaml_io.load(content, "file")


def test_a_value_is_placed_on_its_line_or_its_parents():
    document = yaml_io.parse("- name: a\n- name: b\n  tags:\n    - x\n", "file")
    assert str(document.problem((1, "tags", 0), "bad")) == "file:4: [1].tags[0]: bad"
    assert document.line((1, "absent")) == 2
