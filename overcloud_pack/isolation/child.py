"""Runs a Python script in a process of its own, with caps on time and memory and none of our environment."""

import logging
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from overcloud_pack.errors import InternalError, Interrupted, LimitExceeded
from overcloud_pack.isolation.process import Running, start_process

LOG = logging.getLogger(__name__)

MEMORY_BYTES = 512 * 2**20

# The limit on CPU time is the real bound. The one on the clock allows for a busy machine.
_CLOCK_SECONDS_PER_CPU_SECOND = 6
_OUT_OF_MEMORY = 99
# Code in C that runs out of memory or stack crashes, and raises nothing.
_PAST_A_LIMIT = (_OUT_OF_MEMORY, -signal.SIGXCPU, -signal.SIGSEGV, -signal.SIGABRT)
_BOOTSTRAP = f"""
import sys
_, script, seconds, memory, *sys.path[:] = sys.argv
from resource import *
def limit(kind, cap):
    hard = getrlimit(kind)[1]
    setrlimit(kind, (cap if hard == RLIM_INFINITY else min(cap, hard), hard))
limit(RLIMIT_CORE, 0)
limit(RLIMIT_CPU, int(seconds))
if sys.platform != "darwin":
    limit(RLIMIT_AS, int(memory))
else:
    # macOS refuses that limit, so a thread watches the peak, which it counts in bytes.
    import _thread, os, time
    def watch():
        while getrusage(RUSAGE_SELF).ru_maxrss < int(memory):
            time.sleep(0.02)
        os._exit({_OUT_OF_MEMORY})
    _thread.start_new_thread(watch, ())
try:
    with open(script, "rb") as file:
        exec(compile(file.read(), script, "exec"), {{"__name__": "__main__"}})
except MemoryError:
    sys.exit({_OUT_OF_MEMORY})
"""
# An exception's own text may quote a secret, so only its type and place are taken from stderr.
_TYPE_OR_PLACE = re.compile(r'(?m)^(?:[\w.]*(?:Error|Exception)(?=:|$)|  File "[^"\n]*", line \d+)')


@dataclass(frozen=True)
class Child:
    _running: Running
    _script: Path

    @property
    def process(self) -> "subprocess.Popen[bytes]":
        return self._running.process

    def has_hit_a_limit(self) -> bool:
        """Wait for its end. False if that was a good one; raises if it failed for another reason."""
        status = self.process.wait()
        if status == 0 or status in _PAST_A_LIMIT:
            return status != 0
        if status < 0:
            raise Interrupted(f"The process that runs {self._script.name} was ended by signal {-status}.")
        told = _TYPE_OR_PLACE.findall(self._running.errors())
        LOG.error("%s ended with status %s\n%s", self._script, status, "\n".join(told))
        cause = told[-1].strip() if told else f"status {status}"
        raise InternalError(
            f"The process that runs {self._script.name} failed with {cause}. The executor's log says where."
        )


@contextmanager
def start_child(script: Path, seconds: int, memory_bytes: int = MEMORY_BYTES) -> Iterator[Child]:
    """The script may import libraries, but not the pack. It is killed when the block ends."""
    libraries = [Path(entry).absolute() for entry in sys.path if entry]
    arguments: list[str | Path] = [script.absolute(), str(seconds), str(memory_bytes), *libraries]
    with start_process(
        [sys.executable, "-S", "-c", _BOOTSTRAP, *arguments], {"PYTHONHASHSEED": "0"}
    ) as python:
        yield Child(python, script)


def ask(script: Path, request: bytes, seconds: int, past_a_limit: str) -> bytes:
    """Return what the script writes for this input, or raise LimitExceeded with the given message."""
    with start_child(script, seconds) as child, suppress(subprocess.TimeoutExpired):
        reply, _ = child.process.communicate(request, _CLOCK_SECONDS_PER_CPU_SECOND * seconds)
        if not child.has_hit_a_limit():
            return reply
    raise LimitExceeded(past_a_limit)
