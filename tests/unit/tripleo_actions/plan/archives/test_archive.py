import gzip
import io
import os
import random
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from overcloud_pack.errors import LimitExceeded, PackError, UnsupportedFormat
from tripleo_actions.errors import InvalidArchive
from tripleo_actions.plan.archives import archive, tree
from tripleo_actions.plan.archives.archive import pack, read_folder, unpack
from tripleo_actions.plan.archives.tree import find_path_fault


def link(target, kind=tarfile.SYMTYPE):
    return {"type": kind, "linkname": target}


def tar_of(members, mode="w", **options):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode, **options) as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            for field, value in ({"size": len(content)} if isinstance(content, bytes) else content).items():
                setattr(member, field, value)
            tar.addfile(member, io.BytesIO(content) if isinstance(content, bytes) else None)
    return packed.getvalue()


segments = st.text(min_size=1, max_size=60) | st.sampled_from(
    [".git", "x.pyc", "._x", "top", " ", "\\", "\n"]
)
paths = (
    st.lists(segments, min_size=1, max_size=4).map("/".join).filter(lambda path: not find_path_fault(path))
)


@given(st.dictionaries(paths, st.binary(max_size=600) | st.just(bytes(512)), min_size=1, max_size=6))
def test_any_export_comes_back_as_it_was(files):
    assert unpack(pack(files)) == files


def test_an_export_is_an_ordinary_and_repeatable_tarball():
    packed = pack({"top/b": b"2", "top/a": b""})
    assert packed == pack({"top/a": b"", "top/b": b"2"})
    assert packed[4:8] == bytes(4), "gzip's time stamp"
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:gz") as tar:
        assert tar.getnames() == ["./top/a", "./top/b"]


def test_a_newer_export_is_refused():
    with pytest.raises(UnsupportedFormat):
        unpack(tar_of({"./a": b""}, pax_headers={"comment": "overcloud-pack export 2"}))


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
@pytest.mark.parametrize("top", ["", "./", "tree/", "./tree/"])
def test_one_top_folder_and_litter_are_left_out(mode, top):
    files = {"a.yaml": b"a", "sub/b.yaml": b"b", ".gitignore": b""}
    litter = dict.fromkeys([".git/config", ".tox/x", "sub/c.pyc", "d.pyo", "._a.yaml"], b"litter")
    members = {top + path: content for path, content in (litter | files).items()}
    assert unpack(tar_of({top or ".": {"type": tarfile.DIRTYPE}, "._tree": b"", **members}, mode)) == files


def test_a_sole_file_is_no_top_folder():
    assert unpack(tar_of({"a.yaml": b"a"})) == {"a.yaml": b"a"}


def test_links_become_copies():
    members = {
        "t/real/a": b"a",
        "t/file": link("real/a"),
        "t/deep/folder": link("../real"),
        "t/through": link("deep/folder/../real/./a"),
        "t/hard": link("t/real/a", tarfile.LNKTYPE),
        "t/dangling": link("nothing"),
    }
    assert unpack(tar_of(members)) == dict.fromkeys(
        ["real/a", "file", "deep/folder/a", "through", "hard"], b"a"
    )


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"../x": b""}, "leads out"),
        ({"/x": b""}, "leads out"),
        ({"t/a/../../../x": b""}, "leads out"),
        ({"t/x": link("/outside")}, "leads out"),
        ({"t/x": link("../outside")}, "leads out"),
        ({"t/sub/up": link(".."), "t/x": link("sub/up/..")}, "leads out|circle"),
        ({"t/x": link("../outside", tarfile.LNKTYPE)}, "leads out"),
        ({"t/x": link("absent", tarfile.LNKTYPE)}, "neither"),
        ({"t/x": link("y"), "t/y": link("x")}, "circle"),
        ({"t/x": link(".")}, "circle"),
        ({"t/x": {"type": tarfile.CHRTYPE}}, "neither"),
        ({"t/x": {"type": tarfile.FIFOTYPE}}, "neither"),
        ({"t/\udcff": b""}, "not UTF-8"),
        ({"t/" + "x" * 1025: b""}, "1024 bytes"),
    ],
)
def test_what_a_plan_cannot_hold_is_refused(members, cause):
    with pytest.raises(InvalidArchive, match=cause):
        unpack(tar_of({"t/a": b"a"} | members))


def test_a_damaged_archive_is_never_taken_for_a_smaller_one():
    plain = tar_of({"a": b"a" * 600, "b": b"b"})
    packed = gzip.compress(plain)
    bad_header = plain[:1536] + b"!" + plain[1537:]
    bad_checksum = packed[:-8] + bytes(4) + packed[-4:]
    cut = [plain[:700], plain[:1536], packed[:-9]]
    for content in (b"", b"<html>", gzip.compress(b"text"), bad_header, bad_checksum, *cut):
        with pytest.raises(InvalidArchive):
            unpack(content)


def test_random_damage_gives_a_pack_error_or_valid_paths():
    chance = random.Random(1)
    plain = tar_of({"t/" + "é" * 90: b"a", "t/b": link("c"), "t/c": b"c"})
    for _ in range(300):
        damaged = bytearray(plain)
        for _ in range(3):
            damaged[chance.randrange(3584)] = chance.randrange(256)
        try:
            assert not any(map(find_path_fault, unpack(bytes(damaged))))
        except PackError as error:
            assert error.message


@pytest.mark.parametrize(("name", "kind"), [("a", b"0"), (".git/a", b"0"), ("a", b"x"), ("a", b"L")])
def test_a_bomb_is_refused_by_its_header(name, kind):
    member = tarfile.TarInfo(name)
    member.size, member.type = 2**32, kind
    with pytest.raises(LimitExceeded):
        unpack(gzip.compress(member.tobuf() + bytes(2048)))


def test_links_cannot_multiply_files_past_the_limits():
    members = {f"{level}/{copy}": link(f"../{level + 1}") for level in range(9) for copy in range(9)}
    with pytest.raises(LimitExceeded):
        unpack(tar_of(members | {"9/a": b""}))
    with pytest.raises(LimitExceeded, match="unpacked"):
        unpack(tar_of({"a": bytes(2**20)} | {str(copy): link("a") for copy in range(300)}))


def test_file_count_and_archive_size_are_bounded(monkeypatch):
    packed = pack(dict.fromkeys("abc", b""))
    monkeypatch.setattr(tree, "MAX_FILES", 2)
    with pytest.raises(LimitExceeded, match="2 files"):
        unpack(packed)
    monkeypatch.setattr(archive, "MAX_ARCHIVE_BYTES", 10)
    with pytest.raises(LimitExceeded, match="10 bytes"):
        unpack(packed)


def test_links_that_cannot_be_followed_can_be_noted_and_left_out():
    bad = {"t/out": link("/outside"), "t/x": link("y"), "t/y": link("x"), "t/sub/up": link("..")}
    left_out = {}
    found = unpack(tar_of({"t/sub/a": b"a", "t/copy": link("sub"), **bad}), left_out)
    assert (found.keys(), left_out.keys()) == ({"sub/a", "copy/a"}, {"out", "x", "y", "sub/up"})


def test_a_folder_is_read_by_the_same_rules(tmp_path):
    for path in ("sub/a", ".git/config", "sub/a.pyc"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(b"a")
    (tmp_path / "relative").symlink_to("sub")
    (tmp_path / "absolute").symlink_to(tmp_path / "sub/a")
    assert read_folder(tmp_path) == dict.fromkeys(["sub/a", "relative/a", "absolute"], b"a")

    (tmp_path / "sub/out").symlink_to(tmp_path / "absolute-not-in-sub")
    with pytest.raises(InvalidArchive, match="leads out"):
        read_folder(tmp_path / "sub")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InvalidArchive, match="neither"):
        read_folder(tmp_path)
    with pytest.raises(InvalidArchive, match="No such file"):
        read_folder(tmp_path / "absent")


@pytest.mark.parametrize("path", ["", "/a", "a/", "a//b", "./a", "a/../b", "a\0", "\udc80", "é" * 513])
def test_bad_paths_have_a_fault(path):
    assert find_path_fault(path)


@pytest.mark.parametrize("path", ["a", "a b/ü%20?#.yaml", "...", "a\nb", "é" * 512])
def test_odd_paths_have_none(path):
    assert find_path_fault(path) is None
