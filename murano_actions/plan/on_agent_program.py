"""Runs a command, a script or a playbook inside murano-agent.

Like on_agent.py, this file travels as text, so it may use only Python 3.6 and what the agent has installed.
"""

import base64
import contextlib
import hashlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO, Any, Dict, List, Tuple  # noqa: UP035

# ruff: noqa: UP006
# mypy: disable-error-code=import-untyped

SCRIPT_FAILED = 100
MAX_JSON_BYTES = 2**20
# A reply may be 90 deep.
MAX_JSON_DEPTH = 85
ANSIBLE_HOME = "/opt/ansible"
# Under this key goes what lay just before the kept output, for cutting.py.
BEFORE_CUT = "__before_cut__"
BEFORE_CUT_BYTES = 16_000
LAST_RESORT_SECONDS = 6

Json = Dict[str, Any]


def run(order: Json, scope: Json) -> Json:
    # The agent's storage, since /tmp may forbid running what is in it.
    storage = Path.cwd()
    try:
        folder = Path(tempfile.mkdtemp(prefix="step-", dir=storage), "files")
        folder.mkdir()
        for name, content in order["files"].items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(base64.b64decode(content))
        if order["kind"] == "playbook":
            return _run_playbook(order, folder, scope["__keeper__"], storage)
        return _run_command(_command(order, folder), order, folder, scope["__keeper__"])
    finally:
        # A background child may still be writing in its folder, which a later step then removes.
        for scratch in storage.glob("step-*"):
            shutil.rmtree(scratch, ignore_errors=True)


def _fail(message: str, output: Json) -> Exception:
    from muranoagent.exceptions import AgentException

    error: Exception = AgentException(SCRIPT_FAILED, message, output)
    return error


def _command(order: Json, folder: Path) -> List[str]:
    if order["kind"] == "command":
        return ["/bin/sh", "-c", order["entry"]]
    entry = folder / order["entry"]
    content = entry.read_bytes()
    if content.startswith(b"\x7fELF"):
        entry.chmod(0o700)
        return [str(entry)]
    # A script that was saved on Windows cannot start.
    content = content[3:] if content.startswith(b"\xef\xbb\xbf") else content
    content = content.replace(b"\r\n", b"\n") if content.partition(b"\n")[0].endswith(b"\r") else content
    entry.write_bytes(content)
    entry.chmod(0o700)
    # Through the shell, which says what is wrong with a #! line, and runs a script that has none.
    return ["/bin/sh", "-c", 'exec "$0"', str(entry)]


def _run_playbook(order: Json, folder: Path, keeper: Any, storage: Path) -> Json:
    # It is there only after a run that did not succeed: see on_agent_ansible.py.
    progress = storage / f"playbook-{hashlib.sha256(order['name'].encode()).hexdigest()[:32]}.json"
    try:
        owed = json.loads(progress.read_text())["owed"]
    except (OSError, ValueError):
        owed = {}
        progress.write_text(json.dumps({"owed": owed, "changed": progress.exists()}))
    order["environment"].update(STEP_PROGRESS=str(progress), STEP_HOST=order["host"])
    if any(owed.values()):
        # The playbook may have lost a handler since then.
        order["environment"]["ANSIBLE_ERROR_ON_MISSING_HANDLER"] = "false"
    result = _run_command(_ansible(order, folder), order, folder, keeper)
    if "no hosts matched" in result["stdout"] and " ok=" not in result["stdout"]:
        raise _fail(
            "no play is for this server; set hosts to all, to localhost or to the role",
            dict(result, json=None),
        )
    changed = json.loads(progress.read_text())["changed"]
    if not keeper.is_overdue():
        progress.unlink()
    return dict(result, changed=changed)


def _ansible(order: Json, folder: Path) -> List[str]:
    program = shutil.which("ansible-playbook") or shutil.which("ansible-playbook", path=ANSIBLE_HOME + "/bin")
    if not program:
        raise OSError(
            "the server has no ansible-playbook. Put ansible-core in its image, or add an earlier step with "
            f"command: python3 -m venv {ANSIBLE_HOME} && {ANSIBLE_HOME}/bin/pip install ansible-core"
        )
    inventory, variables = folder.parent / "inventory.json", folder.parent / "variables.json"
    inventory.write_text(json.dumps(order["inventory"]))
    variables.write_text(json.dumps(order["variables"]))
    options = ["--inventory", str(inventory), "--limit", f"{order['host']},localhost"]
    return [program, *options, "--extra-vars", f"@{variables}", str(folder / order["entry"])]


def _run_command(command: List[str], order: Json, folder: Path, keeper: Any) -> Json:
    """Output goes to files: a background child would hold a pipe open, and with it the step."""
    environment = {b"LANG": b"C.UTF-8", **os.environb}
    environment.update({name.encode(): text.encode() for name, text in order["environment"].items()})
    with (folder.parent / "stdout").open("a+b") as stdout, (folder.parent / "stderr").open("a+b") as stderr:
        keeper.tell({"stdout": stdout.name, "stderr": stderr.name})
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
        pause = 0.002
        while process.poll() is None:
            # The step may have killed its keeper.
            if keeper.is_overdue(by=LAST_RESORT_SECONDS):
                with contextlib.suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
            time.sleep(pause)
            pause = min(pause * 1.5, 0.2)
        printed = {"stdout": _last_bytes(stdout), "stderr": _last_bytes(stderr)}
    output: Json = {BEFORE_CUT: {}}
    for stream, content in printed.items():
        output[BEFORE_CUT][stream], output[stream] = _split_end(content, order["output_bytes"])
    if process.returncode:
        raise _fail("exit code", dict(output, exitCode=process.returncode))
    return dict(output, exit_code=0, json=_parsed(printed["stdout"]))


def _last_bytes(file: IO[bytes]) -> bytes:
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), MAX_JSON_BYTES + 1, max(size - MAX_JSON_BYTES - 1, 0))


def _split_end(output: bytes, size: int) -> Tuple[str, str]:
    output = output.rstrip(b"\r\n")
    cut = max(len(output) - size, 0)
    # Not inside a character.
    while 0 < cut < len(output) and output[cut] & 0xC0 == 0x80:
        cut += 1
    before = output[max(cut - BEFORE_CUT_BYTES, 0) : cut]
    return before.decode(errors="replace"), output[cut:].decode(errors="replace")


def _parsed(stdout: bytes) -> Any:
    """All of the output as JSON, or else its last line if that is an object or a list."""
    last_line = stdout.rstrip().rpartition(b"\n")[2]
    for text in (stdout, last_line if last_line.startswith((b"{", b"[")) else b""):
        try:
            value = json.loads(text, parse_constant=str)
        except (ValueError, RecursionError):
            continue
        return None if _is_deeper(value, MAX_JSON_DEPTH) else value
    return None


def _is_deeper(value: Any, depth: int) -> bool:
    if not isinstance(value, (dict, list)):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not depth or any(_is_deeper(item, depth - 1) for item in items)
