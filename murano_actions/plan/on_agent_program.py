"""Runs a command, a script or a playbook inside murano-agent.

Like on_agent.py, this file travels as text, so it may use only Python 3.6 and what the agent has installed.
"""

import base64
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO, Any, Dict, List, Tuple  # noqa: UP035

# ruff: noqa: UP006
# mypy: disable-error-code=import-untyped

SCRIPT_FAILED = 100
MAX_JSON_BYTES = 2**20
ANSIBLE_HOME = "/opt/ansible"

Json = Dict[str, Any]


def run(order: Json, scope: Json) -> Json:
    from muranoagent.exceptions import AgentException

    # The agent's storage, since /tmp may forbid running what is in it.
    with tempfile.TemporaryDirectory(prefix="step-", dir=Path.cwd()) as scratch:
        folder = Path(scratch, "files")
        folder.mkdir()
        for name, content in order["files"].items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(base64.b64decode(content))
        code, stdout, stderr = _outcome(_command(order, folder), order, folder, scope["__deadline__"])
    result = {"stdout": _end(stdout, order["output_bytes"]), "stderr": _end(stderr, order["output_bytes"])}
    if code:
        raise AgentException(SCRIPT_FAILED, "exit code", dict(result, exitCode=code))
    if order["kind"] == "playbook" and b"no hosts matched" in stdout and b" ok=" not in stdout:
        message = "no play is for this server; set hosts to all, to localhost or to the role"
        raise AgentException(SCRIPT_FAILED, message, result)
    return dict(result, exit_code=0, json=_parsed(stdout))


def _command(order: Json, folder: Path) -> List[str]:
    if order["kind"] == "command":
        return ["/bin/sh", "-c", order["entry"]]
    entry = folder / order["entry"]
    if order["kind"] == "playbook":
        return [*_ansible(order, folder.parent), str(entry)]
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


def _ansible(order: Json, scratch: Path) -> List[str]:
    program = shutil.which("ansible-playbook") or shutil.which("ansible-playbook", path=ANSIBLE_HOME + "/bin")
    if not program:
        raise OSError(
            "the server has no ansible-playbook. Put ansible-core in its image, or add an earlier step with "
            f"command: python3 -m venv {ANSIBLE_HOME} && {ANSIBLE_HOME}/bin/pip install ansible-core"
        )
    inventory, variables = scratch / "inventory.json", scratch / "variables.json"
    host = {"localhost": {"ansible_connection": "local"}}
    inventory.write_text(json.dumps({order["role"] or "all": {"hosts": host}}))
    variables.write_text(json.dumps(order["variables"]))
    return [program, "--inventory", str(inventory), "--extra-vars", f"@{variables}"]


def _outcome(command: List[str], order: Json, folder: Path, deadline: float) -> Tuple[int, bytes, bytes]:
    """Output goes to files: a background child would hold a pipe open, and with it the step."""
    environment = {b"LANG": b"C.UTF-8", **os.environb}
    environment.update({name.encode(): text.encode() for name, text in order["environment"].items()})
    with tempfile.TemporaryFile(dir=folder) as stdout, tempfile.TemporaryFile(dir=folder) as stderr:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
        pause = 0.002
        while process.poll() is None:
            # The agent does one thing at a time, so a step that hangs would block all later ones.
            if time.time() > deadline:
                (process.kill if time.time() > deadline + 10 else process.terminate)()
            time.sleep(pause)
            pause = min(pause * 1.5, 0.2)
        return process.returncode, _last_bytes(stdout), _last_bytes(stderr)


def _last_bytes(file: IO[bytes]) -> bytes:
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), MAX_JSON_BYTES + 1, max(size - MAX_JSON_BYTES - 1, 0))


def _end(output: bytes, size: int) -> str:
    """Cut between lines, so that no half of a secret escapes being masked."""
    output = output.rstrip(b"\r\n")
    if len(output) > size:
        output = b"[earlier output is left out]\n" + output[-size:].partition(b"\n")[2]
    return output.decode(errors="replace")


def _parsed(stdout: bytes) -> Any:
    """All of the output as JSON, or else its last line if that is an object or a list."""
    last_line = stdout.rstrip().rpartition(b"\n")[2]
    for text in (stdout, last_line if last_line.startswith((b"{", b"[")) else b""):
        try:
            return json.loads(text, parse_constant=str)
        except (ValueError, RecursionError):
            continue
    return None
