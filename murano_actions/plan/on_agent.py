"""Runs inside murano-agent 12.0.0, around the Body of every format 2 plan that the pack sends.

It makes a plan run once, alone and not after its deadline, and works around the agent's defects. This
file travels as text, so it may use only Python 3.6 and what the agent itself has installed.
"""

import base64
import contextlib
import fcntl
import functools
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple  # noqa: UP035
from urllib.parse import unquote

# ruff: noqa: UP006, UP045
# mypy: disable-error-code=import-untyped

# ErrorCodes that the agent does not use itself.
TOO_LATE, RESTARTED, TOO_LARGE, STOPPED, LAPSED = 90, 91, 92, 93, 94

# A plan that kills its agent must not do so for ever.
MAX_STARTS = 3
# RabbitMQ 4 drops a message over 16 MiB, and the agent would not notice.
MAX_REPLY_BYTES = 15 * 2**20
JOURNAL_SECONDS = 24 * 3600
REBOOT_SECONDS = 600
# Most plans have ended by then, and so never pay for starting the keeper's Python.
KEEPER_DELAY_SECONDS = 2
# By then the keeper has killed a step's processes.
LAST_RESORT_SECONDS = 7

Json = Dict[str, Any]


def run(order: Json, scope: Json) -> Any:
    """Answer the call. `scope` is the globals of the Body: `args` and the scripts."""
    from muranoagent.exceptions import AgentException
    from oslo_config import cfg

    storage = Path(cfg.CONF.storage)
    with (storage / "running.lock").open("a+b", buffering=0) as lock:
        # The keeper of a plan whose agent died holds this until it has ended that plan's processes.
        fcntl.flock(lock, fcntl.LOCK_EX)
        _end_leftovers(order["keeper"], lock.fileno())
        outcome = _outcome_once(order, scope, storage, lock.fileno())
        fcntl.flock(lock, fcntl.LOCK_UN)
    if "error" in outcome:
        raise AgentException(*outcome["error"])
    return outcome["result"]


def _outcome_once(order: Json, scope: Json, storage: Path, lock: int) -> Json:
    """A journal entry, made before the plan starts, tells a repeat or a restart from a new plan."""
    journal, name = _journal(storage), f"{order['call_id']}.json"
    # Two executors may give one call different deadlines, and it must still run once.
    entry = next(journal.glob(f"*-{name}"), journal / f"{int(order['deadline'])}-{name}")
    noted: Json = json.loads(entry.read_text()) if entry.exists() else {"starts": 0}
    if "starts" in noted:
        if noted["starts"] and order["reboots"]:
            return {"result": noted.get("result")}
        late = time.time() > order["deadline"]
        if noted["starts"] and (late or not order["rerun"] or noted["starts"] >= MAX_STARTS):
            return _error(RESTARTED, "The agent was restarted", {"starts": noted["starts"]})
        if order["lease"] and not _use_lease(order["lease"], storage / "last-lease"):
            return _error(LAPSED, "The leave to start had lapsed", {"clock": time.time()})
        if late:
            return _error(TOO_LATE, "The deadline had passed", {"clock": time.time()})
        _note(entry, {"starts": noted["starts"] + 1})
        with _Keeper(order, lock) as keeper:
            scope = dict(scope, __keeper__=keeper, __repeated__=noted["starts"] > 0)
            noted = _execute(order["body"], scope, storage)
            if keeper.is_overdue():
                output = noted["error"][2] if "error" in noted else noted["result"]
                noted = _error(STOPPED, "The plan was stopped at its deadline", output)
        if order["reboots"] and "error" not in noted:
            _note(entry, dict(noted, starts=1))
            # The agent is stopped during this wait, and answers when it is back.
            time.sleep(max(min(order["deadline"] - time.time() - 1, REBOOT_SECONDS), 0))
            noted = _error(1, "the step has reboots: true, but its server did not reboot")
        _note(entry, noted)
    if entry.stat().st_size > MAX_REPLY_BYTES:
        return _error(TOO_LARGE, f"its outcome is over {MAX_REPLY_BYTES} bytes, and was left in {entry}")
    return noted


def _use_lease(lease: List[float], last: Path) -> bool:
    """A step starts only just after its sender was allowed to send it, and never after a newer one."""
    given, ends = lease
    now, newest = time.time(), 0.0
    with contextlib.suppress(OSError, ValueError):
        newest = float(last.read_text())
    # A time in the future shows that this clock is slow, or was set back.
    if not given - 1 <= now <= ends or given < newest <= now + 1:
        return False
    last.write_text(repr(given))
    return True


def _journal(storage: Path) -> Path:
    folder = storage / "calls"
    folder.mkdir(mode=0o700, exist_ok=True)
    for entry in folder.glob("[0-9]*-*"):
        if int(entry.name.partition("-")[0]) + JOURNAL_SECONDS < time.time():
            entry.unlink()
    return folder


def _note(entry: Path, content: Json) -> None:
    draft = entry.with_suffix(".new")
    with draft.open("w") as file:
        json.dump(content, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(entry)
    folder = os.open(entry.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def _error(code: int, message: str, details: Any = None) -> Json:
    return {"error": [code, message, details]}


class _Keeper:
    """Gives each process that the plan starts a session of its own, and has on_agent_keeper.py watch them."""

    def __init__(self, order: Json, lock: int) -> None:
        self._order, self._lock = order, lock
        self._left = order["deadline"] - time.time() if order["lease"] else None
        self._end = None if self._left is None else time.monotonic() + self._left
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "_Keeper":
        global _keeper
        _keeper = self
        # With the reading end open here too, no write fails if something has killed the keeper.
        reading, self._pipe = os.pipe()
        self._cleanup.callback(os.close, reading)
        order = dict(_find_broker(), call_id=self._order["call_id"], end=self._end, agent_pid=os.getpid())
        delay = KEEPER_DELAY_SECONDS if self._left is None else min(KEEPER_DELAY_SECONDS, int(self._left))
        self._process = subprocess.Popen(
            **_describe_keeper(self._order["keeper"], order, delay), stdin=reading, pass_fds=[self._lock]
        )
        self._cleanup.enter_context(_starting_processes_as(_KeptProcess))
        if self._left is not None and "eventlet" in sys.modules:
            # For a Body that waits in Python itself.
            timer = sys.modules["eventlet"].Timeout(self._left + LAST_RESORT_SECONDS, _Overdue())
            self._cleanup.callback(timer.cancel)
        return self

    def __exit__(self, interruption: Any, *_: Any) -> None:
        self._cleanup.close()
        if not (interruption or self.is_overdue()):
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        os.close(self._pipe)
        # Popen.wait would sleep for 10 ms under eventlet.
        while self._process.poll() is None:
            time.sleep(0.001)
        if not interruption:
            os.ftruncate(self._lock, 0)

    def is_overdue(self, by: float = 0) -> bool:
        return self._end is not None and time.monotonic() >= self._end + by

    def note_own_process(self) -> None:
        self.tell(os.getpid())
        os.write(self._lock, " ".join(_identify(os.getpid())).encode() + b"\n")

    def tell(self, news: Any) -> None:
        os.write(self._pipe, json.dumps(news).encode() + b"\n")


_keeper: _Keeper


class _Overdue(BaseException):
    pass


def _describe_keeper(source: str, order: Json, delay: int) -> Json:
    start = "import base64, os, zlib; exec(zlib.decompress(base64.b64decode(os.environ['KEEPER'])))"
    return {
        "args": ["/bin/sh", "-c", f'sleep {delay}; exec "$@"', "keeper", sys.executable, "-c", start],
        "env": dict(os.environ, KEEPER=source, KEEPER_ORDER=json.dumps(order)),
        "cwd": "/",
        "start_new_session": True,
    }


def _end_leftovers(source: str, lock: int) -> None:
    """The lock's file lists the processes of a plan that was cut short, perhaps with its keeper."""
    noted = [line.split() for line in os.pread(lock, 2**20, 0).decode(errors="replace").splitlines()]
    leaders = [
        entry[0]
        for entry in noted
        # A leader that has ended may have left its group behind.
        if entry and entry[0].isdecimal() and _identify(int(entry[0])) in (entry, entry[:2])
    ]
    if leaders:
        options = _describe_keeper(source, {"broker": None, "end": None}, 0)
        subprocess.run(**options, input="\n".join([*leaders, ""]).encode(), check=False)
    os.ftruncate(lock, 0)


def _identify(pid: int) -> List[str]:
    """Tells a process from a later one with its number: the boot and, if it exists, its start."""
    identity = [str(pid)]
    with contextlib.suppress(OSError):
        identity.append(Path("/proc/sys/kernel/random/boot_id").read_text().strip())
        identity.append(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode())
    return identity


def _find_broker() -> Json:
    """An agent that Murano set up has no exchange. Others read its result queue, so it sends no pulses."""
    from oslo_config import cfg

    own = getattr(cfg.CONF, "rabbitmq", None)
    if not (own and own.result_exchange):
        return {"broker": None}
    tls = {"ca_certs": own.ca_certs.strip() or None, "cert_reqs": 0 if own.insecure else 2}
    login = {"userid": own.login, "password": own.password, "virtual_host": own.virtual_host}
    broker = {name: unquote(value) for name, value in login.items()}
    return {
        "broker": dict(broker, host=f"{own.host}:{own.port}", ssl=own.ssl and tls),
        "exchange": own.result_exchange,
    }


class _KeptProcess(subprocess.Popen):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **options: Any) -> None:
        if _keeper.is_overdue():
            raise TimeoutError("the step's time is up")
        prepare = options.get("preexec_fn")

        def announce() -> None:
            """In the child, so that the keeper knows of it however soon the agent dies."""
            if prepare:
                prepare()
            with contextlib.suppress(PermissionError):
                os.setsid()
            _keeper.note_own_process()

        options["preexec_fn"] = announce
        super().__init__(*args, **options)


def _execute(body: str, scope: Json, storage: Path) -> Json:
    from muranoagent.exceptions import AgentException
    from muranoagent.execution_plan_runner import ExecutionPlanRunner
    from muranoagent.script_runner import ScriptRunner

    try:
        for script in scope.values():
            if isinstance(script, ScriptRunner):
                _mend(script)
        # A shell script leaves the agent in a folder that is deleted when its plan ends.
        os.chdir(storage)
        exec(ExecutionPlanRunner._prepare_script(body), scope)
        if "__execution_plan_exception" in scope:
            raise scope["__execution_plan_exception"]
        return {"result": json.loads(json.dumps(scope["__execution_plan_result"]))}
    except AgentException as error:
        return _error(error.error_code, str(error), error.additional_data)
    except (Exception, _Overdue) as error:
        return _error(1, f"{type(error).__name__}: {error}")
    except SystemExit as error:
        if type(error) is not SystemExit:
            raise  # The agent is being stopped.
        return _error(1, f"Body called sys.exit({error.code!r})") if error.code else {"result": None}


def _mend(script: Any) -> None:
    """Replace the faulty methods of this plan's own objects, which the agent drops when the plan ends."""
    files, executor, info = script._files_manager, script._executor, script._script_info
    files._fetch_file = functools.partial(_write_file, files)
    files._download_url_file = functools.partial(_download, files)
    if info["Type"] != "Application":
        executor._execute_command = functools.partial(_execute_tool, executor, executor._execute_command)
    executor.run = functools.partial(_run_script, script, executor.run)


def _write_file(files: Any, file_id: str) -> str:
    """The agent writes files as text, which binary ones are not."""
    file, path = files._files[file_id], Path(files._cache_folder, file_id)
    if not path.exists():
        content = base64.b64decode(file["Body"]) if file["BodyType"] == "Base64" else file["Body"].encode()
        # A script that was saved on Windows cannot start.
        content = re.sub(rb"\A\xef\xbb\xbf(?=#!)", b"", content)
        path.write_bytes(content.replace(b"\r\n", b"\n") if re.match(rb"#!.*\r\n", content) else content)
    return str(path)


def _download(files: Any, file: Json, file_id: str) -> str:
    """The agent hides why a download failed, takes an error page for the file, and gives URLs to a shell."""
    url, folder = file["URL"], Path(files._cache_folder, file_id)
    if not folder.is_dir():
        try:
            if files._is_git_repository(url):
                _check_out(["git", "clone", "--quiet", "--", re.sub(r"^git\+", "", url), str(folder)])
            elif files._is_svn_repository(url):
                options = ["--quiet", "--non-interactive", "--trust-server-cert"]
                _check_out(["svn", "checkout", *options, "--", url, str(folder)])
            else:
                _fetch(url, folder)
        except OSError as error:
            cause = re.sub(r"://[^/\s]*@", "://", str(error))
            raise OSError(f"cannot download {file['Name']}: {cause}") from None
    return str(folder)


def _check_out(command: List[str]) -> None:
    process = _LenientProcess(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
    complaint = process.communicate()[1]
    if process.returncode:
        raise OSError(complaint.strip())


def _fetch(url: str, folder: Path) -> None:
    import requests

    with requests.get(url, stream=True, timeout=120) as reply:
        reply.raise_for_status()
        folder.mkdir()
        with (folder / url.rpartition("/")[2]).open("wb") as file:
            file.writelines(reply.iter_content(2**16))


class _LenientProcess(_KeptProcess):
    """Output that is not UTF-8 would fail the plan after its script had run."""

    def __init__(self, command: Any, **options: Any) -> None:
        options["universal_newlines"] = False
        super().__init__(command, **options)

    def communicate(self, input: Any = None, timeout: Optional[float] = None) -> Tuple[Any, Any]:
        stdout, stderr = (
            None if output is None else re.sub(r"\r\n?", "\n", output.decode(errors="replace"))
            for output in super().communicate()
        )
        return stdout, stderr


def _run_script(script: Any, run_it: Callable[..., Any], function: Any, *args: Any, **kwargs: Any) -> Any:
    info = script._script_info
    with _starting_processes_as(_LenientProcess):
        if info["Type"] == "Application":
            return run_it(function, *args, **kwargs)
        # Chef and Puppet runs leave their settings in the current folder, where the next would find them.
        with _working_in(tempfile.mkdtemp(dir=script._files_manager._cache_folder)):
            if info["Type"] == "Puppet":
                _write_hiera(info["EntryPoint"], args[0] if args else kwargs.get("recipe_attributes"))
            return run_it(function, *args, **kwargs)


@contextlib.contextmanager
def _starting_processes_as(kind: Any) -> Iterator[None]:
    original = subprocess.Popen
    vars(subprocess)["Popen"] = kind
    try:
        yield
    finally:
        vars(subprocess)["Popen"] = original


@contextlib.contextmanager
def _working_in(folder: str) -> Iterator[None]:
    previous = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(previous)


def _write_hiera(entry_point: str, attributes: Optional[Json]) -> None:
    """The agent's own hiera.yaml points away from the parameters, and its keys leave out the class."""
    owners = (entry_point.rpartition("::")[0], entry_point.rstrip(":"))
    values = {f"{owner}::{key}": value for owner in owners for key, value in (attributes or {}).items()}
    Path("parameters.json").write_text(json.dumps(values).replace("%{", "%{literal('%')}{"))
    level = {"name": "plan", "datadir": ".", "path": "parameters.json", "data_hash": "json_data"}
    Path("hiera.yaml").write_text(json.dumps({"version": 5, "hierarchy": [level]}))


def _execute_tool(executor: Any, execute: Callable[[str], Json], command: str) -> Json:
    if command.startswith("puppet apply"):
        # Without the option a failed resource exits with 0. With it, 2 means that something was changed.
        command += ' --detailed-exitcodes --color=false; code=$?; [ "$code" = 2 ] || exit "$code"'
    # The agent fails if it has stderr and no stdout.
    wanted, executor._capture_stdout = executor._capture_stdout, True
    try:
        result = execute(command)
    finally:
        executor._capture_stdout = wanted
    return result if wanted else dict(result, stdout=None)
