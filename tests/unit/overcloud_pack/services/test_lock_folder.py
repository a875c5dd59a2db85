import os
from pathlib import Path

import pytest

from overcloud_pack.config import GROUP, cfg
from overcloud_pack.errors import Misconfigured
from overcloud_pack.services.locking import hold_lock


@pytest.fixture
def lock_in():
    def lock_in(folder):
        cfg.CONF.set_override("lock_url", folder.as_uri(), GROUP)
        with hold_lock("project", "plan lab"):
            return folder.stat().st_mode & 0o777

    yield lock_in
    cfg.CONF.clear_override("lock_url", GROUP)


def folder_with(mode, path):
    path.mkdir()
    path.chmod(mode)
    return path


def test_a_new_folder_is_private_and_an_earlier_one_still_serves(lock_in, tmp_path):
    assert lock_in(folder_with(0o1777, tmp_path / "tmp") / "locks") == 0o700
    assert lock_in(folder_with(0o755, tmp_path / "earlier")) == 0o755


@pytest.mark.parametrize(("mode", "below"), [(0o777, ""), (0o1777, ""), (0o777, "locks")])
def test_a_folder_that_others_can_write_to_is_refused_by_name(lock_in, tmp_path, mode, below):
    shared = folder_with(mode, tmp_path / "shared")
    (tmp_path / "link").symlink_to(shared)
    for way in (shared, tmp_path / "link"):
        with pytest.raises(Misconfigured, match=f"other users can write to {shared}. Set lock_url"):
            lock_in(way / below)


def test_another_users_folder_is_refused_by_name(lock_in, tmp_path):
    theirs = Path("/usr")
    if os.geteuid() == 0:
        os.chown(theirs := folder_with(0o755, tmp_path / "theirs"), 12345, -1)
    with pytest.raises(Misconfigured, match=f"{theirs} belongs to another user"):
        lock_in(theirs)


def test_a_file_in_the_folders_place_is_refused_by_name(lock_in, tmp_path):
    (tmp_path / "locks").touch()
    with pytest.raises(Misconfigured, match="locks: File exists"):
        lock_in(tmp_path / "locks")
