"""The first promise: what callers use today keeps working."""

import pytest

from tests import snapshot
from tests.snapshot import REQUIRED

OLD = {"workflow a": None, "workflow a > input name": REQUIRED, "workflow a > input size": 1}


def test_nothing_is_removed_no_default_changes_and_no_new_input_is_required_but_on_purpose():
    assert snapshot.breaks_of_releases() == snapshot.intended_breaks()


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
