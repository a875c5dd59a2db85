"""What the command line accepts and refuses before it reaches any service."""

import json
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from overcloud_pack.cli import main
from overcloud_pack.cli.commands.workflow_input import read_input

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(), values, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text(), json_values, max_size=3))
def test_json_arrives_unchanged(value):
    assert read_input(json.dumps(value)) == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["container: é\r\ncount: 2\r\n", '{\r\n\t"container": "é", "count": 2}'])
def test_files_are_read_as_editors_save_them(tmp_path, text, encoding):
    (tmp_path / "input").write_bytes(text.encode(encoding))
    assert read_input(str(tmp_path / "input")) == {"container": "é", "count": 2}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("", {}),
        ("day: 2026-01-02", {"day": "2026-01-02"}),
        ("country: no", {"country": "no"}),
        ("text: <% 1 + 1 %>", {"text": "<% 1 + 1 %>"}),
        ("text: " + "x" * 5000, {"text": "x" * 5000}),
    ],
)
def test_typed_yaml_stays_as_typed(text, value):
    assert read_input(text) == value


def _alias_bomb():
    lines = ["a0: &a0 " + "x" * 1000]
    return "\n".join(lines + [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 10)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("missing.yaml", "no file named missing.yaml"),
        ("[1]", "must map input names"),
        ("a: [", "line 1"),
        ("a: 1\na: 2", "duplicate key"),
        ('{"a": 1, "a": 2}', "duplicate key"),
        ("a: !!python/name:os.system", "not JSON"),
        ("a: .nan", "not JSON"),
        ("a: &a [*a]", "not JSON"),
        ("/", "Is a directory"),
        ("/dev/null", "it is empty"),
        pytest.param(_alias_bomb(), "larger than", id="aliases"),
    ],
)
def test_bad_input_names_its_cause(text, cause):
    with pytest.raises(click.BadParameter, match=cause):
        read_input(text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("sandbox up --with swift", "choose from compute, ui, zaqar"),
        ("sandbox restart keystone --set expiration", "not SECTION.OPTION=VALUE"),
        ("sandbox restart keystone", "No sandbox is running"),
        ("sandbox status", "holds no sandbox"),
        ("sandbox env", "holds no sandbox"),
    ],
)
def test_sandbox_commands_explain_a_refusal(tmp_path, arguments, cause):
    result = CliRunner(env={"OVERCLOUD_PACK_SANDBOX": str(tmp_path)}).invoke(main, arguments)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


def test_help_loads_no_client():
    script = "import sys, overcloud_pack.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"keystoneauth1", "mistralclient", "openstack", "requests", "swiftclient"} & set(loaded)


@pytest.mark.parametrize(
    "text", ["a: *marker", "a: !marker", "a: marker\na: marker2", "a: !!int marker", "a: 'marker"]
)
def test_a_refusal_does_not_quote_the_input(text):
    with pytest.raises(click.BadParameter) as raised:
        read_input(text)
    assert "marker" not in raised.value.message
