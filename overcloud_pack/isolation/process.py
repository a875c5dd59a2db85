"""The one way for an action to start a process: it inherits nothing, and does not outlive the action."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

_MOST_ERROR_BYTES = 2**16


@dataclass(frozen=True)
class Running:
    process: "subprocess.Popen[bytes]"
    _stderr: IO[bytes]

    def errors(self) -> str:
        """The start of its standard error. Read it once the process has ended."""
        self._stderr.seek(0)
        return self._stderr.read(_MOST_ERROR_BYTES).decode(errors="replace")


@contextmanager
def start_process(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    folder: Path | None = None,
    stdin: int = subprocess.PIPE,
    stdout: int | IO[bytes] = subprocess.PIPE,
) -> Iterator[Running]:
    """When the block ends, a process that still runs is killed, with all that it started."""
    # Named, so that a caller who bounds the size of `folder` bounds this too.
    with tempfile.NamedTemporaryFile(dir=folder) if folder else tempfile.TemporaryFile() as stderr:
        # Python code cannot run safely in a fork of the executor's threads, so this is always a new program.
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder or "/",
            env=environment,
            start_new_session=True,
        )
        with suppress(BrokenPipeError), process:
            try:
                yield Running(process, stderr)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
