"""A folder of lock files is safe only if no other user can replace, remove or plant them."""

import grp
import os
import pwd
import stat
from pathlib import Path

from overcloud_pack.errors import Misconfigured


def require_own(folder: Path) -> None:
    """Make the folder if it is missing. Refuse one that another user owns or can tamper with."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        real = folder.resolve()
        on_the_way = {folder, real, *folder.parents, *real.parents}
        faults = (_find_fault(path, holds_locks=path == real) for path in sorted(on_the_way))
        fault = next(filter(None, faults), None)
    except OSError as error:
        fault = f"{error.filename}: {error.strerror}"
    if fault:
        raise Misconfigured(
            f"The lock folder {folder} cannot be used: {fault}. "
            "Set lock_url in [overcloud_pack] to a folder that only Mistral's user can write to."
        )


def _find_fault(path: Path, holds_locks: bool) -> str | None:
    found = path.lstat()
    # In a container, the root of the file system may have another owner than user 0.
    trusted = {os.geteuid(), 0, Path("/").stat().st_uid}
    if found.st_uid not in trusted or (holds_locks and not os.access(path, os.W_OK, effective_ids=True)):
        mine = found.st_uid == os.geteuid()
        return (
            f"{path} is read-only" if mine else f"{path} belongs to another user, with the id {found.st_uid}"
        )
    # In a sticky folder such as /tmp, others can add entries but cannot move ours.
    if stat.S_ISLNK(found.st_mode) or (found.st_mode & stat.S_ISVTX and not holds_locks):
        return None
    if found.st_mode & stat.S_IWOTH or (
        found.st_mode & stat.S_IWGRP and _list_members(found.st_gid) - trusted
    ):
        return f"other users can write to {path}"
    return None


def _list_members(group_id: int) -> set[int]:
    listed = {name for group in grp.getgrall() if group.gr_gid == group_id for name in group.gr_mem}
    return {user.pw_uid for user in pwd.getpwall() if user.pw_gid == group_id or user.pw_name in listed}
