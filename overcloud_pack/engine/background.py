"""Threads for the requests that an engine causes, so that no transaction and no scheduler waits for them."""

# Up to Mistral 20, eventlet puts its own Queue in place, which takes no type argument at run time.
from __future__ import annotations

import logging
import queue
import threading
from collections.abc import Callable
from functools import cache

LOG = logging.getLogger(__name__)

Work = Callable[[], None]


def submit(lane: str, work: Work, backlog: int) -> bool:
    """Return at once. A lane does its work in order. False if `backlog` pieces are waiting already."""
    try:
        _open_lane(lane, backlog).put_nowait(work)
    except queue.Full:
        return False
    return True


@cache
def _open_lane(name: str, backlog: int) -> queue.Queue[Work]:
    waiting: queue.Queue[Work] = queue.Queue(backlog)
    # A daemon, so that a service that is down cannot hold up Mistral's exit.
    threading.Thread(target=_do_all, args=[name, waiting], name=name, daemon=True).start()
    return waiting


def _do_all(name: str, waiting: queue.Queue[Work]) -> None:
    while True:
        work = waiting.get()
        try:
            work()
        except Exception as error:
            # An exception's own text may quote a secret.
            LOG.error("Unexpected %s in the background thread %s.", type(error).__name__, name)
