import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from murano_actions.calls import pacing
from murano_actions.plan.replies import Failure, Success, read_outcome, read_source

V2 = {"FormatVersion": "2.0.0"}
FAILED_COMMAND = {"IsException": True, "Result": ["IOException", "No route", "Get-Dns"]}


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (V2 | {"ErrorCode": 0, "Body": False}, Success(False)),
        (V2 | {"Body": float("nan")}, Success("NaN")),
        (V2 | {"ErrorCode": 100, "Body": {"Message": "m", "AdditionalInfo": [1]}}, Failure(100, "m", [1])),
        (V2 | {"ErrorCode": 2, "Body": None}, Failure(2, "the agent gave no reason")),
        ({"IsException": False, "Result": [{"Result": [1]}, {"Result": [2]}]}, Success([2])),
        ({"IsException": False, "Result": []}, Success(None)),
        (
            {"IsException": True, "Result": "Bad plan"},
            Failure(1, "Bad plan", {"type": None, "source": "execution_plan"}),
        ),
        (
            {"IsException": False, "Result": [{"Result": [1]}, FAILED_COMMAND]},
            Failure(1, "No route", {"type": "IOException", "command": "Get-Dns", "source": "command"}),
        ),
        ([], Failure(1, "the reply is not a JSON object")),
    ],
)
def test_both_formats_are_read(reply, outcome):
    assert read_outcome(json.dumps(reply).encode()) == outcome


def test_a_reply_is_matched_by_source_id_then_by_message_id():
    assert [read_source(body, "m") for body in (b'{"SourceID": "s"}', b"{}", b"\xff")] == ["s", "m", "m"]


KEYS = st.sampled_from(["FormatVersion", "ErrorCode", "Body", "Message", "IsException", "Result"])
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, "", "2.0.0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.dictionaries(KEYS, VALUES))
def test_any_reply_has_an_outcome(reply):
    assert isinstance(read_outcome(json.dumps(reply).encode()), Success | Failure)


@given(crowd=st.integers(1, 5000), waited=st.floats(0, 10**5), left=st.floats(0, 10**5))
def test_no_pause_passes_the_deadline_and_no_wait_spins(crowd, waited, left):
    pause = pacing.pause_seconds(crowd, waited, left)
    assert 0 <= pause <= min(left, 150)
    assert pause or pacing.choose_slice_seconds(crowd, left)


def test_a_crowd_holds_no_threads_and_few_tries():
    assert pacing.choose_slice_seconds(200, left=3000) == 0
    assert 200 / pacing.pause_seconds(200, waited=1, left=3000) < 1.5
