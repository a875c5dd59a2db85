import subprocess
import sys

import pytest

from overcloud_pack.services.object_store.folder import FolderStore
from tests.support.store_contract import OTHER, StoreContract, create, edit, files
from tests.support.swift import Intercepted, MemorySwift


class TestInMemory(StoreContract):
    seeds = range(6)
    steps = 20

    @pytest.fixture
    def swift(self):
        return MemorySwift()


@pytest.mark.sweep
class TestWhereBulkDropsMetadata(StoreContract):
    @pytest.fixture
    def swift(self):
        return MemorySwift(bulk_keeps_metadata=False)


@pytest.mark.sweep
class TestInAFolder(StoreContract):
    seeds = range(2)
    steps = 20

    @pytest.fixture
    def swift(self, tmp_path):
        return FolderStore(tmp_path, "project")


def test_a_folder_is_whole_after_its_writer_is_killed(tmp_path):
    script = (
        "import itertools, pathlib, sys\n"
        "from overcloud_pack.services.object_store.folder import FolderStore, Upload\n"
        "for number in itertools.count():\n"
        "    uploads = [Upload(name, b'%9d' % number * 50_000, {}) for name in 'abc']\n"
        "    FolderStore(pathlib.Path(sys.argv[1]), 'project').put_many('box', uploads)\n"
        "    print(number, flush=True)\n"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE) as writer:
        acknowledged = [int(writer.stdout.readline()) for _ in range(5)]
        writer.kill()
    [content] = {FolderStore(tmp_path, "project").get("box", name).content for name in "abc"}
    assert content == content[:9] * 50_000
    assert int(content[:9]) >= acknowledged[-1]


def test_an_edit_stores_only_what_changed():
    swift, written = MemorySwift(), []
    tree = OTHER | {f"file-{index}": str(index).encode() * 100 for index in range(3000)}
    create(swift, "large", tree)

    def around(method, arguments, send):
        if method == "put":
            written.append(len(arguments[2]))
        return send()

    edit(Intercepted(swift, around), "large", {"file-7": b"new"})
    assert sum(written) < 3000
    assert files(swift, "large") == {**tree, "file-7": b"new"}


def test_a_change_to_most_files_starts_a_new_index():
    swift = MemorySwift()
    create(swift, "large", OTHER | {f"file-{index}": b"old" for index in range(1000)})
    renewed = OTHER | {f"file-{index}": str(index).encode() for index in range(1000)}
    edit(swift, "large", renewed)
    assert files(swift, "large") == renewed
    assert set(files(swift, "large", 1).values()) == {b"old", *OTHER.values()}
