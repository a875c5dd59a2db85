"""A pull against the edits in a folder."""

import stat

import pytest

from overcloud_pack.cli.output.text import Failure
from overcloud_pack.cli.sync.folder import (
    MARKER,
    Folder,
    Marker,
    Merge,
    belongs_in_folder,
    compute_digests,
    find_clashes,
)

ABSENT = None
ORIGIN = Marker(project="p", plan="lab", revision=2, passwords=True, digests={})


@pytest.mark.parametrize(
    ("pulled", "local", "remote", "outcome", "forced"),
    [
        (b"old", b"old", b"new", "taken", "taken"),
        (b"old", b"old", ABSENT, "taken", "taken"),
        (ABSENT, ABSENT, b"new", "taken", "taken"),
        (b"old", b"new", b"new", None, None),
        (b"old", b"mine", b"old", "kept", "taken"),
        (b"old", ABSENT, b"old", "kept", "taken"),
        (ABSENT, b"mine", ABSENT, "kept", "kept"),
        (b"old", b"mine", b"new", "conflicts", "taken"),
        (b"old", b"mine", ABSENT, "conflicts", "taken"),
        (b"old", ABSENT, b"new", "conflicts", "taken"),
        (ABSENT, b"mine", b"new", "conflicts", "taken"),
    ],
)
def test_only_force_overwrites_a_local_edit(pulled, local, remote, outcome, forced):
    base, here, there = ({} if item is ABSENT else {"file": item} for item in (pulled, local, remote))
    for force, expected in ((False, outcome), (True, forced)):
        merge = Merge.of(compute_digests(base), here, there, force)
        assert [name for name, paths in vars(merge).items() if paths] == ([expected] if expected else [])


def test_writing_keeps_modes_but_hides_passwords_and_drops_emptied_folders(tmp_path):
    folder = Folder(tmp_path)
    folder.write({"run.sh": b"", "plan-environment.yaml": b"", "a/b/c": b""})
    for path in ("run.sh", "plan-environment.yaml"):
        (tmp_path / path).chmod(0o755)
    folder.mark(ORIGIN)
    files = {"run.sh": b"1", "plan-environment.yaml": b"2", "a": b"3"}
    folder.write(files, removed=["a/b/c"])
    assert (folder.files(), folder.marker()) == (files, ORIGIN)
    assert (tmp_path / "run.sh").stat().st_mode & stat.S_IXUSR
    assert stat.S_IMODE((tmp_path / "plan-environment.yaml").stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format": 2}', "newer release"), ("<<<<<<<", "pull again")]
)
def test_a_marker_that_cannot_be_read_is_refused(tmp_path, content, cause):
    (tmp_path / MARKER).write_text(content)
    with pytest.raises(Failure, match=cause):
        Folder(tmp_path).marker()


def test_a_marker_survives_an_editor(tmp_path):
    text = ORIGIN.model_dump_json(indent=1).replace("\n", "\r\n")
    (tmp_path / MARKER).write_bytes(text.encode("utf-8-sig"))
    assert Folder(tmp_path).marker() == ORIGIN


def test_what_no_folder_may_take_from_a_plan():
    assert list(filter(belongs_in_folder, [MARKER, ".git/hooks/pre-commit", ".gitignore"])) == [".gitignore"]
    assert find_clashes({"a", "a/b/c", "ab", "d/e"}) == {"a"}
