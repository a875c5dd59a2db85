"""Watches one plan from a process of its own, which outlives the agent.

It ends the plan's processes when their time is up or the agent has died. Until then it tells the sender that
the server lives, and what the plan has printed. The agent kills it when the plan ends in time.

Like on_agent.py, this file travels as text, so it may use only Python 3.6 and what the agent has installed.
"""

import collections
import contextlib
import json
import os
import select
import signal
import threading
import time
from pathlib import Path
from typing import Any, Deque, Dict, Optional, Set, Tuple  # noqa: UP035

# ruff: noqa: UP006, UP045

PULSE_SECONDS = 10
OUTPUT_SECONDS = 2
KILL_AFTER_SECONDS = 5
GIVE_UP_SECONDS = 30
LIVE_BYTES = 32_000
PULSE_ID = "pulse"

Json = Dict[str, Any]


def main() -> None:
    """Each line of stdin has a new process's id, or names the files of a program's output."""
    order = json.loads(os.environ["KEEPER_ORDER"])
    leaders: Set[int] = set()
    tails: Dict[str, Tail] = {}
    if order["broker"]:
        threading.Thread(target=_send_pulses, args=(order, tails), daemon=True).start()
    unread = b""
    while True:
        if select.select([0], [], [], 0.2)[0]:
            read = os.read(0, 2**16)
            if not read:
                break
            *lines, unread = (unread + read).split(b"\n")
            for told in map(json.loads, lines):
                if isinstance(told, int):
                    leaders.add(told)
                else:
                    tails.update({stream: Tail(path) for stream, path in told.items()})
        elif order["end"] is not None and time.monotonic() >= order["end"]:
            break
        # The number of a group that is gone may be given to a stranger.
        leaders = set(filter(_is_in_use, leaders))
    _end_all(leaders)
    os._exit(0)


def _is_in_use(leader: int) -> bool:
    try:
        os.killpg(leader, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def _end_all(leaders: Set[int]) -> None:
    began = time.monotonic()
    warned: Set[int] = set()
    while time.monotonic() < began + GIVE_UP_SECONDS:
        living = _find_family(leaders)
        if not living:
            return
        patient = time.monotonic() < began + KILL_AFTER_SECONDS
        for pid in sorted(living - warned if patient else living):
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGTERM if patient else signal.SIGKILL)
        warned |= living
        time.sleep(0.05)


def _find_family(leaders: Set[int]) -> Set[int]:
    """Their groups, sessions and descendants. A descendant's own group is added to `leaders`."""
    processes = {int(path.name): _read_status(int(path.name)) for path in Path("/proc").glob("[0-9]*")}
    family: Set[int] = set()
    while True:
        found = {
            pid: group
            for pid, (state, parent, group, session) in processes.items()
            if state != "Z" and pid not in family and (parent in family or leaders & {group, session})
        }
        if not found:
            return family
        family.update(found)
        leaders.update(found.values())


def _read_status(pid: int) -> Tuple[str, int, int, int]:
    try:
        state, parent, group, session = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[:4]
    except (OSError, ValueError):
        return "Z", 0, 0, 0
    return state.decode(), int(parent), int(group), int(session)


class Tail:
    """The latest whole lines of a growing file. Half a line might hold half a secret, which no mask finds."""

    def __init__(self, path: str) -> None:
        self._path, self._position, self._partial = Path(path), 0, b""
        self._lines: Deque[bytes] = collections.deque()
        self._count = self._size = 0

    def read(self) -> Optional[Json]:
        """None if there is no new line."""
        before = self._count
        with contextlib.suppress(OSError), self._path.open("rb") as file:
            end = os.fstat(file.fileno()).st_size
            file.seek(self._position)
            while self._position < end:
                chunk = file.read(2**20)
                self._position = file.tell() if chunk else end
                self._take(chunk)
        lines = [line.rstrip(b"\r").decode(errors="replace") for line in self._lines]
        return {"first": self._count - len(lines), "lines": lines} if self._count > before else None

    def _take(self, chunk: bytes) -> None:
        *lines, partial = (self._partial + chunk).split(b"\n")
        self._partial, self._count = partial[:LIVE_BYTES], self._count + len(lines)
        for line in lines[-LIVE_BYTES:]:
            self._lines.append(line if len(line) < LIVE_BYTES else b"[a very long line is left out]")
            self._size += len(self._lines[-1]) + 1
        while self._size > LIVE_BYTES:
            self._size -= len(self._lines.popleft()) + 1


def _send_pulses(order: Json, tails: Dict[str, Tail]) -> None:
    """An agent loses its own connection during a long plan, so the broker cannot tell that it lives."""
    sent_at, channel = time.monotonic(), None
    output: Json = {}
    time.sleep(0.1)
    while True:
        fresh = {stream: tail.read() for stream, tail in list(tails.items())}
        output.update({stream: lines for stream, lines in fresh.items() if lines})
        frozen = _read_status(order["agent_pid"])[0] == "T"
        if not frozen and (output or time.monotonic() >= sent_at + PULSE_SECONDS - OUTPUT_SECONDS):
            try:
                channel = channel or _open_channel(order["broker"])
                _publish(channel, order["exchange"], {"Pulse": order["call_id"], "Output": output})
                sent_at, output = time.monotonic(), {}
            except Exception:
                channel = None
        time.sleep(OUTPUT_SECONDS)


def _open_channel(settings: Json) -> Any:
    import amqp

    connection = amqp.Connection(connect_timeout=10, write_timeout=10, **settings)
    connection.connect()
    return connection.channel()


def _publish(channel: Any, exchange: str, pulse: Json) -> None:
    import amqp

    message = amqp.Message(json.dumps(pulse), message_id=PULSE_ID, expiration="60000")
    channel.basic_publish_confirm(message, exchange=exchange, confirm_timeout=10)


if __name__ == "__main__":
    main()
