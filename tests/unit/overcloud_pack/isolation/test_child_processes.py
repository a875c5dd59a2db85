import json
import os

import pytest

from overcloud_pack.errors import InternalError, Interrupted, LimitExceeded
from overcloud_pack.isolation import child
from overcloud_pack.isolation.process import start_process


@pytest.fixture
def ask(tmp_path):
    def ask(code):
        (script := tmp_path / "script.py").write_text(code)
        return child.ask(script, b"", 1, "Past the limit.")

    return ask


def test_a_child_has_libraries_but_none_of_our_environment_or_folder(ask, monkeypatch, tmp_path):
    monkeypatch.setenv("OS_PASSWORD", "marker")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "json.py").write_text("raise SystemExit(1)")
    seen = json.loads(ask("import jinja2, json, os; print(json.dumps(dict(os.environ)))"))
    assert seen.keys() <= {"PYTHONHASHSEED", "LC_CTYPE"}


@pytest.mark.parametrize("code", ["while True: pass", "bytearray(2**30)"])
def test_time_and_memory_are_capped(ask, code):
    with pytest.raises(LimitExceeded, match="Past the limit"):
        ask(code)


def test_another_failure_is_named_and_logged_without_its_text(ask, caplog):
    with pytest.raises(InternalError, match="KeyError") as raised:
        ask("{}['mark' + 'er']")
    assert 'script.py", line 1' in caplog.text
    assert "marker" not in caplog.text + raised.value.message


def test_a_child_that_someone_kills_is_tried_again(ask):
    with pytest.raises(Interrupted, match="signal 9"):
        ask("import os; os.kill(os.getpid(), 9)")


def test_a_process_ends_with_its_block_and_takes_its_own_children_along():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe:
        with start_process(["/bin/sh", "-c", "(sleep 60; echo late) & echo begun; wait"], {}, stdout=writing):
            os.close(writing)
            assert pipe.readline() == b"begun\n"
        assert pipe.read() == b""
