"""An executor's waiting calls. One listener hears of all their replies, and only then is Mistral troubled.

The listener gets copies, and takes nothing from an agent's queue. Each call also looks for its reply now and
then, so the listener affects only how soon a reply is noticed.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from mistral_lib.actions import Result

from murano_actions.broker import link as broker
from overcloud_pack.engine import held_actions
from overcloud_pack.engine.held_actions import HeldAction
from overcloud_pack.framework.action import Call, PackAction

LOG = logging.getLogger(__name__)

# Mistral gets the action back this often, and so drops it if its execution was cancelled.
HOLD_SECONDS = 600
# A reply that was heard may be in the hands of another call, which is about to store it.
EAGER_LOOKS, EAGER_SECONDS = 10, 0.5

_TICK_SECONDS = 0.1
_AFTER_FAULT_SECONDS = 3
_WORKERS = 24
# The other workers stay free for replies.
_MOST_ROUTINE_LOOKS = 16


@dataclass(eq=False)
class WaitingCall:
    action: HeldAction
    look: Callable[[], Any]
    """Runs the action once more, without listening."""
    latest: dict[str, Any]
    """What its last look returned."""
    due: float
    until: float
    eager_looks: int = 0
    looking: bool = False
    heard_for: bool = False


class WaitingCalls:
    def __init__(self) -> None:
        self._calls: set[WaitingCall] = set()
        self._lock = threading.Lock()
        self._occupied = threading.Event()
        self._pool = ThreadPoolExecutor(_WORKERS, "agent-calls")
        self._started, self._beat_at = False, 0.0

    def add(self, action: HeldAction, look: Callable[[], Any], latest: dict[str, Any]) -> None:
        now = time.monotonic()
        with self._lock:
            self._calls.add(WaitingCall(action, look, latest, now + latest["pause"], now + HOLD_SECONDS))
            self._occupied.set()
            started, self._started = self._started, True
        if not started:
            self._start(self.attend)
            self._start(self._listen)

    def attend(self) -> None:
        """Start the looks that are due, and keep the actions alive."""
        now, stopping = time.monotonic(), not held_actions.can_hold()
        with self._lock:
            calls = list(self._calls)
            room = _MOST_ROUTINE_LOOKS - sum(call.looking for call in calls)
            due = [call for call in calls if not call.looking and (stopping or call.due <= now)]
            routine = sorted((call for call in due if not call.eager_looks), key=lambda call: call.due)
            due = due if stopping else [call for call in due if call.eager_looks] + routine[: max(room, 0)]
            for call in due:
                call.looking, call.due = True, math.inf
        for call in due:
            if stopping:
                self._hand_back(call)
            else:
                self._pool.submit(self._look, call)
        if calls and not stopping and now >= self._beat_at:
            self._beat_at = now + held_actions.compute_heartbeat_seconds()
            held_actions.send_heartbeats([call.action.id for call in calls])

    def hear(self, exchange: str, call_id: str | None) -> None:
        with self._lock:
            for call in self._calls:
                if (call.latest["exchange"], call.latest["call_id"]) == (exchange, call_id):
                    call.eager_looks, call.due = EAGER_LOOKS, 0

    def _look(self, call: WaitingCall) -> None:
        try:
            with call.action.as_caller():
                result = call.look()
        except BaseException:
            self._hand_back(call)
            raise
        if not _is_waiting(result):
            self._finish(call, result)
        elif time.monotonic() >= call.until:
            self._hand_back(call)
        else:
            with self._lock:
                pause = EAGER_SECONDS if call.eager_looks else result.data["pause"]
                call.due = min(call.due, time.monotonic() + pause)
                call.latest, call.looking, call.eager_looks = result.data, False, max(call.eager_looks - 1, 0)

    def _hand_back(self, call: WaitingCall) -> None:
        self._finish(call, Result(data={**call.latest, "pause": 0}))

    def _finish(self, call: WaitingCall, result: Any) -> None:
        """If the result cannot be sent, the heartbeats still end, and Mistral repeats the action."""
        with self._lock:
            self._calls.remove(call)
            if not self._calls:
                self._occupied.clear()
        call.action.finish(result)

    def _listen(self) -> None:
        with self._lock:
            for call in self._calls:
                call.heard_for = False
        with broker.connect() as link:
            tap = link.tap()
            while self._occupied.is_set():
                with self._lock:
                    exchanges = {call.latest["exchange"] for call in self._calls}
                    new = [call for call in self._calls if not call.heard_for]
                tap.follow(exchanges, again={call.latest["exchange"] for call in new})
                with self._lock:
                    for call in new:
                        # Its reply may have come just before.
                        call.heard_for, call.due = True, 0
                for exchange, call_id in tap.arrivals(_TICK_SECONDS):
                    self.hear(exchange, call_id)

    def _start(self, work: Callable[[], None]) -> None:
        def repeat() -> None:
            while self._occupied.wait():
                try:
                    work()
                    time.sleep(_TICK_SECONDS)
                except Exception as error:
                    # An exception's own text may quote a secret.
                    LOG.warning("Waiting agent calls met a %s, and go on.", type(error).__name__)
                    time.sleep(_AFTER_FAULT_SECONDS)

        threading.Thread(target=repeat, name="agent-calls", daemon=True).start()


_waiting = WaitingCalls()


def hold_while_waiting(action: type[PackAction]) -> type[PackAction]:
    """A try of this action that finds no reply stays open, in place of returning to Mistral."""

    def run(self: Any, context: Any) -> Any:
        result = action.run(self, context)
        in_task = context.execution.task_execution_id
        if in_task and held_actions.can_hold() and _is_waiting(result):
            held = HeldAction(context.execution.action_execution_id)
            _waiting.add(held, lambda: self.perform(Call(context, self.sealed, held.id)), result.data)
            self.held = True
        return result

    def is_sync(self: Any) -> bool:
        """The engine asks before the run, and so expects heartbeats. The executor asks after it."""
        return not vars(self).get("held")

    members = {"run": run, "is_sync": is_sync, "__doc__": action.__doc__, "__module__": action.__module__}
    return type(action.__name__, (action,), members)


def _is_waiting(result: Any) -> bool:
    return bool(result.is_success() and result.data.get("exchange"))
