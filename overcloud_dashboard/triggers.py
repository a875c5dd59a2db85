"""Whether a cron trigger keeps its times. Mistral only logs a run that it could not start."""

from datetime import datetime, timedelta, timezone

_TIME_TO_FIRE = timedelta(minutes=1)
# Well under a minute, the shortest time between two runs.
_TIME_TO_START = timedelta(seconds=20)


def _parse(moment: str) -> datetime:
    return datetime.fromisoformat(moment).replace(tzinfo=timezone.utc)


def find_missed_time(next_time: str, fired_at: str | None, last_run: str | None, now: datetime) -> str | None:
    """When a run was last due and did not start. `fired_at` is the trigger's `updated_at`."""
    if _parse(next_time) + _TIME_TO_FIRE < now:
        return next_time
    if fired_at is None or now < _parse(fired_at) + _TIME_TO_START:
        return None
    # Mistral stamps the trigger first, so its run is never older. A second allows for rounding.
    has_run = last_run is not None and _parse(last_run) >= _parse(fired_at) - timedelta(seconds=1)
    return None if has_run else fired_at
