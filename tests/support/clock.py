"""A clock that a test moves by hand, so that no test waits for a deadline."""

import time
from contextlib import contextmanager
from datetime import timedelta

import time_machine


class Clock:
    def __init__(self, traveller):
        self._traveller = traveller

    def advance(self, **duration):
        """Takes what `timedelta` takes, such as `minutes=5`."""
        self._traveller.shift(timedelta(**duration))


@contextmanager
def injected_clock():
    """Stops the time of day for all code in this process. `time.monotonic` and `time.sleep` stay real."""
    with time_machine.travel(time.time(), tick=False) as traveller:
        yield Clock(traveller)
