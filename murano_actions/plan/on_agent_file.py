"""Writes one file inside murano-agent.

Like on_agent.py, this file travels as text, so it may use only Python 3.6 and what the agent has installed.
"""

import base64
import contextlib
import grp
import os
import pwd
import stat
import tempfile
from pathlib import Path
from typing import Any, Dict, Optional, Tuple  # noqa: UP035

# ruff: noqa: UP006, UP045

Json = Dict[str, Any]


def run(order: Json, scope: Json) -> Json:
    if not Path(order["dest"]).is_absolute() or order["dest"].endswith("/"):
        raise ValueError(f"dest must be the absolute path of a file, and is {order['dest']}")
    # A link stays, and the file that it leads to is written.
    path, content = Path(os.path.realpath(order["dest"])), base64.b64decode(order["content"])
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(f"{path} is there already, and is not a plain file")
    access = _choose_access(order, old)
    same = old and (stat.S_IMODE(old.st_mode), old.st_uid, old.st_gid) == access
    changed = not (same and path.stat().st_size == len(content) and path.read_bytes() == content)
    if changed:
        _replace(path, content, *access)
    # A start that was cut short may have written it.
    changed = changed or scope["__repeated__"]
    said = f"{order['dest']} {'was written' if changed else 'is unchanged'}"
    return {"changed": changed, "exit_code": 0, "stdout": said, "stderr": "", "json": None}


def _choose_access(order: Json, old: Optional[os.stat_result]) -> Tuple[int, int, int]:
    mode, user, group = (
        (stat.S_IMODE(old.st_mode), old.st_uid, old.st_gid) if old else (0o644, os.geteuid(), os.getegid())
    )
    return (
        mode if order["mode"] is None else order["mode"],
        _find_id("user", order["owner"], pwd.getpwnam) if order["owner"] else user,
        _find_id("group", order["group"], grp.getgrnam) if order["group"] else group,
    )


def _find_id(kind: str, name: str, look_up: Any) -> int:
    try:
        return int(name if name.isdecimal() else look_up(name)[2])
    except KeyError:
        raise LookupError(f"the server has no {kind} {name}") from None


def _replace(path: Path, content: bytes, mode: int, user: int, group: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(prefix=".step-", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            # A change of owner clears the setuid bit, so the mode comes second.
            os.fchown(descriptor, user, group)
            os.fchmod(descriptor, mode)
            with contextlib.suppress(OSError):
                label = "security.selinux"
                os.setxattr(descriptor, label, os.getxattr(path, label))
            os.fsync(descriptor)
        Path(draft).replace(path)
    except BaseException:
        Path(draft).unlink()
        raise
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)
