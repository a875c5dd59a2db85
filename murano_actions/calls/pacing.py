"""How long a waiting call listens, and how long it then leaves Mistral alone.

A try costs Mistral CPU time, and listening costs it a thread. So a few calls listen most of the time, and
get their replies at once; a crowd only looks in, at a rate that hardly grows with its size. The pack's own
workflows hold their calls in waiting.py, where these looks are only the safety net.
"""

import math
from threading import Lock

from cachetools import TTLCache

FIRST_SLICE_SECONDS = 1
SLICE_SECONDS = 5

_MOST_LISTENERS = 16
# An engine handles one try at a time, and takes 0.1 to 0.2 s over each.
_CROWD_TRIES_PER_SECOND = 1.25
_LONGEST_PAUSE = 30
_LONGEST_PAUSE_IN_A_CROWD = 150
# The last try comes this early, to see the queue before the plan expires from it.
_LAST_LOOK_SECONDS = 2


class WaitingCallCount:
    """The calls that this executor has lately left waiting. It affects speed only."""

    def __init__(self) -> None:
        self._calls: TTLCache[str, None] = TTLCache(maxsize=10_000, ttl=_LONGEST_PAUSE_IN_A_CROWD + 15)
        self._lock = Lock()

    def join(self, call_id: str) -> None:
        with self._lock:
            self._calls[call_id] = None

    def leave(self, call_id: str) -> None:
        with self._lock:
            self._calls.pop(call_id, None)

    def __len__(self) -> int:
        with self._lock:
            return len(self._calls)


def choose_slice_seconds(crowd: int, left: float) -> float:
    return SLICE_SECONDS if crowd <= _MOST_LISTENERS or left <= _LAST_LOOK_SECONDS + 1 else 0


def choose_held_pause_seconds(pause: int, left: float) -> int:
    """A held call does not listen for itself, so its pause stands for its slice too."""
    return max(pause, math.floor(min(SLICE_SECONDS, left - _LAST_LOOK_SECONDS)), 1)


def pause_seconds(crowd: int, waited: float, left: float) -> int:
    pause = min(waited / 10, _LONGEST_PAUSE)
    if crowd > _MOST_LISTENERS:
        pause = max(pause, min(crowd / _CROWD_TRIES_PER_SECOND, _LONGEST_PAUSE_IN_A_CROWD))
    return max(math.floor(min(pause, left - _LAST_LOOK_SECONDS)), 0)
