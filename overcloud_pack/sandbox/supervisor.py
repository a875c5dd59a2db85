"""Starts and stops the table's rows. No daemon watches them: a record on disk names each process."""

import contextlib
import os
import resource
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from graphlib import TopologicalSorter
from pathlib import Path

import psutil
from pydantic import BaseModel

from overcloud_pack.sandbox.rows import Process, Row, Step
from overcloud_pack.sandbox.state import HOST, SandboxError

Progress = Callable[[str], None]

POLL_SECONDS = 0.1
PROCESS_START_SECONDS = 240
STEP_SECONDS = 1800
STOP_SECONDS = 15
LOG_LINES_SHOWN = 20
# A busy heat-engine leaves sockets open, and runs out of the usual 1,024 in half an hour.
OPEN_FILES = 16_384
# Settings meant for the user's own clients and servers.
FOREIGN_VARIABLES = ("OS_", "PG", "RABBITMQ_", "ERL_", "MISTRAL_", "DJANGO_")
FAMILY = "SANDBOX_FAMILY"


class Record(BaseModel):
    pid: int
    born: float
    fingerprint: str
    stop_signal: int
    needs: list[str]
    family: str | None = None
    """What it and all its descendants have in the variable `FAMILY`, even those in other sessions."""

    def process(self) -> psutil.Process | None:
        """The process that we started, never a later one with its id."""
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.pid)
            if abs(_get_start_time(process) - self.born) < 0.005 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


def _get_start_time(process: psutil.Process) -> float:
    # Counted from boot, so that setting the clock does not change it.
    return process.create_time() - psutil.boot_time()


def _make_environment(row: Row) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN_VARIABLES)}
    no_proxy = ",".join(filter(None, [HOST, "localhost", os.environ.get("no_proxy")]))
    return {**inherited, "no_proxy": no_proxy, "PYTHONUNBUFFERED": "1", **row.env}


def _allow_open_files(pid: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # A short step may have ended already.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (max(soft, min(OPEN_FILES, hard)), hard))


def _signal_group(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, number)


class Supervisor:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self._records = folder / "running"
        self._logs = folder / "logs"
        self._progress = progress

    def log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    def running(self) -> dict[str, Record]:
        paths = self._records.glob("*.json")
        records = {path.stem: Record.model_validate_json(path.read_bytes()) for path in paths}
        return {name: record for name, record in records.items() if record.process()}

    def start(self, rows: Sequence[Row]) -> None:
        """Start what is not yet done or running, side by side, and wait until it is ready."""
        running = self.running()
        due = {row.name: row for row in rows if row.name not in running and not _is_done(row)}
        for row in due.values():
            _write_files(row)
        by_name = {row.name: row for row in rows}
        graph = {name: sorted(_list_all_needs(row, by_name) & due.keys()) for name, row in due.items()}
        futures: dict[str, Future[None]] = {}
        give_up = threading.Event()
        with ThreadPoolExecutor(len(due) + 1) as pool:
            try:
                for name in TopologicalSorter(graph).static_order():
                    needs = [futures[need] for need in graph[name]]
                    futures[name] = pool.submit(self._start_one, due[name], needs, give_up)
                for future in as_completed(futures.values()):
                    future.result()
            finally:
                give_up.set()

    def _start_one(self, row: Row, needs: list[Future[None]], give_up: threading.Event) -> None:
        for need in needs:
            need.result()
        if give_up.is_set():
            return
        began = time.monotonic()
        self._logs.mkdir(exist_ok=True)
        with self.log(row.name).open("a") as out, self.log(row.name).open(errors="replace") as log:
            log.seek(0, os.SEEK_END)
            child = self._spawn(row, out.fileno())
            try:
                _await(row, child, log.read, give_up)
            except SandboxError as error:
                _signal_group(child.pid, signal.SIGKILL)
                child.wait()
                raise SandboxError(f"{row.name} {error}. {self._last_lines(row.name)}") from None
        if isinstance(row, Step):
            _locate_marker(row).write_text(row.fingerprint)
        else:
            threading.Thread(target=child.wait, daemon=True).start()  # Leaves no zombie.
        outcome = "done" if isinstance(row, Step) else "ready"
        self._progress(f"{row.name} is {outcome} ({time.monotonic() - began:.1f} s)")

    def wait_until_ready(self, row: Process) -> None:
        """For a process that is running already."""
        deadline = time.monotonic() + PROCESS_START_SECONDS
        while not row.ready(self.log(row.name).read_text(errors="replace")):
            if time.monotonic() > deadline:
                raise SandboxError(f"{row.name} is not ready. {self._last_lines(row.name)}")
            time.sleep(POLL_SECONDS)

    def _spawn(self, row: Row, log: int) -> subprocess.Popen[bytes]:
        try:
            child = subprocess.Popen(
                row.command,
                cwd=row.folder,
                env=_make_environment(row),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise SandboxError(f"{row.name} cannot be started: {error}") from error
        _allow_open_files(child.pid)
        record = Record(
            pid=child.pid,
            born=_get_start_time(psutil.Process(child.pid)),
            fingerprint=row.fingerprint,
            stop_signal=row.stop_signal if isinstance(row, Process) else signal.SIGTERM,
            needs=list(row.needs),
            family=row.env.get(FAMILY),
        )
        self._records.mkdir(exist_ok=True)
        draft = self._records / f"{row.name}.new"
        draft.write_text(record.model_dump_json())
        draft.replace(draft.with_suffix(".json"))
        return child

    def _last_lines(self, name: str) -> str:
        lines = self.log(name).read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
        return "\n".join([f"The last lines of {self.log(name)}:", *lines])

    def stop(self, names: Iterable[str]) -> None:
        """Stop these processes, each before those that it needs."""
        running = self.running()
        left = {name: running[name] for name in names if name in running}
        while left:
            needed = {need for record in left.values() for need in record.needs}
            wave = {name: left.pop(name) for name in sorted(set(left) - needed)}
            with ThreadPoolExecutor(len(wave)) as pool:
                list(pool.map(_end, wave.values()))
            self._progress(f"stopped {', '.join(wave)}")


def _list_all_needs(row: Row, by_name: Mapping[str, Row]) -> set[str]:
    """Indirect ones too, since a step may be due again while the one after it is not."""
    direct = {*row.needs} & by_name.keys()
    return direct.union(*(_list_all_needs(by_name[name], by_name) for name in direct))


def _locate_marker(step: Row) -> Path:
    # Kept with what the step made, so that deleting that runs it again.
    return step.folder / f".{step.name}.done"


def _is_done(row: Row) -> bool:
    return (
        isinstance(row, Step)
        and _locate_marker(row).exists()
        and _locate_marker(row).read_text() == row.fingerprint
    )


def _write_files(row: Row) -> None:
    row.folder.mkdir(parents=True, exist_ok=True)
    for name, text in row.files.items():
        (row.folder / name).parent.mkdir(exist_ok=True)
        (row.folder / name).write_text(text)


def _await(
    row: Row, child: subprocess.Popen[bytes], read_log: Callable[[], str], give_up: threading.Event
) -> None:
    limit = STEP_SECONDS if isinstance(row, Step) else PROCESS_START_SECONDS
    deadline = time.monotonic() + limit
    log = ""
    while not give_up.wait(POLL_SECONDS):
        code = child.poll()
        if code == 0 and isinstance(row, Step):
            return
        if code is not None:
            raise SandboxError(f"ended with status {code}")
        log += read_log()
        if isinstance(row, Process) and row.ready(log):
            return
        if time.monotonic() > deadline:
            raise SandboxError(f"was not ready after {limit} s")
    raise SandboxError("was interrupted")


def _end(record: Record) -> None:
    if process := record.process():
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(record.stop_signal)
            process.resume()  # A paused process would not see the signal.
        _wait_for_exit(record)
        _signal_group(record.pid, signal.SIGKILL)
        _wait_for_exit(record)
    for descendant in psutil.process_iter() if record.family else ():
        with contextlib.suppress(psutil.Error):
            if descendant.environ().get(FAMILY) == record.family:
                descendant.kill()


def _wait_for_exit(record: Record) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    while record.process() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS / 2)
