"""When the panel calls a schedule missed."""

from datetime import datetime, timezone

import pytest

from overcloud_dashboard.triggers import find_missed_time


def at(time):
    return time and f"2030-01-01 {time}"


@pytest.mark.parametrize(
    ("next_time", "fired_at", "last_run", "missed"),
    [
        pytest.param("13:00:00", None, None, None, id="new"),
        pytest.param("13:00:00", "11:00:00", "11:00:00", None, id="ran"),
        pytest.param("13:00:00", "11:59:50", "11:00:00", None, id="starting"),
        pytest.param("11:59:50", "11:00:00", "11:00:02", None, id="about to fire"),
        pytest.param("13:00:00", "11:00:00", "10:00:00", "11:00:00", id="trust lost"),
        pytest.param("13:00:00", "11:00:00", None, "11:00:00", id="trust lost before the first run"),
        pytest.param("12:00:30", "11:59:30", "11:00:00", "11:59:30", id="trust lost, due every minute"),
        pytest.param("11:00:00", "10:00:00", "10:00:01", "11:00:00", id="nothing fires triggers"),
    ],
)
def test_a_run_that_was_due_and_did_not_start_is_missed(next_time, fired_at, last_run, missed):
    noon = datetime(2030, 1, 1, 12, tzinfo=timezone.utc)
    assert find_missed_time(at(next_time), at(fired_at), at(last_run), noon) == at(missed)
