"""The first promise: what callers use today keeps working."""

import json

import pytest

from tests import python_names, snapshot
from tests.snapshot import REQUIRED

OLD = {"workflow a": None, "workflow a > input name": REQUIRED, "workflow a > input size": 1}


def test_nothing_is_removed_no_default_changes_and_no_new_input_is_required():
    assert [snapshot.breaks(old, snapshot.current()) for old in snapshot.released()] == [[]]


@pytest.mark.parametrize(
    "release", sorted(python_names.FOLDER.glob("python-*.json")), ids=lambda path: path.stem
)
def test_released_python_names_still_import_and_take_the_same_calls(release):
    assert list(python_names.breaks(json.loads(release.read_text()))) == []


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        (["a", "b=1", "c=None"], True),
        (["a=2", "b=1"], True),
        (["a", "b=2"], False),
        (["b=1", "a"], False),
        (["a", "b=1", "c"], False),
        (["a"], False),
    ],
)
def test_a_function_may_only_gain_optional_parameters(new, fits):
    assert python_names.fits(["a", "b=1"], new) == fits


def test_the_snapshot_is_up_to_date():
    assert snapshot.current() == snapshot.stored(), "Run: .venv/bin/python -m tools"


@pytest.mark.parametrize(
    ("changes", "broken"),
    [
        ({"workflow a > input more": None}, []),
        ({"workflow a > input name": "x"}, []),
        ({"workflow b": None, "workflow b > input name": REQUIRED}, []),
        ({"workflow a > input more": REQUIRED}, ["workflow a > input more is now required"]),
        ({"workflow a > input size": REQUIRED}, ["workflow a > input size is now required"]),
        ({"workflow a > input size": True}, ["workflow a > input size had the default 1, and has True"]),
    ],
)
def test_only_what_is_new_as_a_whole_may_require_inputs(changes, broken):
    assert snapshot.breaks(OLD, OLD | changes) == broken


def test_a_removal_is_a_break():
    assert snapshot.breaks(OLD | {"error Busy": None}, OLD) == ["error Busy is gone"]
