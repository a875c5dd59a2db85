"""A step's processes, its output and its files."""

import json
import os
import random
import signal
import subprocess
from pathlib import Path

import pytest

from murano_actions.plan import cutting, on_agent
from murano_actions.plan.on_agent_keeper import Tail
from overcloud_pack.agent_interface.agent_work import File, Files, Template
from tests.support.fleet import command, servers  # noqa: F401

# ruff: noqa: F811

SECRET = "Tr0ub4dor&3-correct horse_battery!"


def mask(text):
    return text.replace(SECRET, "******")


def template(script):
    scripts = {"run": {"Type": "Application", "EntryPoint": "run.sh"}}
    content = json.dumps({"FormatVersion": "2.0.0", "Body": "return run()", "Scripts": scripts})
    return Template("a.template", content.encode(), lambda _name: script.encode(), {"web": {}})


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(")")[2].split()[0] != "Z"


@pytest.mark.parametrize("kind", [command, template])
def test_a_timeout_ends_all_that_a_step_started_and_keeps_its_output(servers, kind):
    script = "trap 'exit 0' TERM; sleep 60 & echo $!; setsid sleep 60 & echo $!; (sleep 60 & echo $!); wait"
    error = servers.run(kind(script), timeout=1.5, retries=3).error
    assert (error["code"], error["details"]["outcome"]) == ("AgentTimeout", "stopped")
    assert [is_running(int(pid)) for pid in error["details"]["stdout"].split()] == [False] * 3


@pytest.mark.parametrize("kind", [command, template])
def test_a_step_has_a_process_group_of_its_own(servers, kind):
    result = servers.run(kind("cut -d ' ' -f 5 /proc/self/stat")).result
    assert int(result["stdout"]) != os.getpgrp()


def test_a_background_child_outlives_its_step_and_may_write_in_its_folder(servers):
    script = "mkdir d; (while :; do n=$((n+1)); true >d/$((n%500)); done) 2>/dev/null & echo $!; sleep 0.1"
    attempt = servers.run(command(script))
    child = int(attempt.result["stdout"])
    try:
        assert servers.run(command("true")).state == "done" and is_running(child)
    finally:
        os.kill(child, signal.SIGKILL)
    servers.run(command("true"))
    assert not list(servers.broker.disk("web").glob("step-*"))


@pytest.mark.parametrize(("changed", "survives"), [(None, False), (1, True), (2, True)])
def test_what_a_killed_keeper_left_is_ended_but_no_stranger_with_its_number(servers, changed, survives):
    servers.run(command("true"))
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as process:
        identity = on_agent._identify(process.pid)
        if changed:
            identity[changed] = "1"
        (servers.broker.disk("web") / "running.lock").write_text(" ".join(identity) + "\n")
        assert servers.run(command("true")).state == "done"
        running = process.poll() is None
        process.kill()
    assert running is survives


def test_one_very_long_line_keeps_its_end(servers):
    error = servers.run(command("printf '%090000d disk full' 0; exit 1"), mask=mask).error
    assert error["details"]["stdout"].endswith("000 disk full") and error["message"].endswith("disk full")


@pytest.mark.parametrize("kind", [command, template])
@pytest.mark.parametrize("given", [mask, None])
def test_no_cut_splits_a_secret(servers, kind, given):
    for padding in ("", "1234567"):
        line = f"for n in $(seq 3000); do printf %s '{SECRET}'; done; echo '{padding}✓'"
        error = servers.run(kind(f"{line}; ({line}) >&2; exit 1"), mask=given).error
        shown = mask(json.dumps(error, ensure_ascii=False))
        assert "y!" not in shown and "Tr0" not in shown
        assert given is None or len(error["details"]["stderr"]) > 1000


def test_wherever_the_cut_falls():
    dice = random.Random(3)
    for _ in range(300):
        text = "".join(dice.choices([SECRET, " ", "\n", "\r", "é", "x" * 30], k=40))
        for given in (mask, None):
            kept = cutting.keep_end(text, size := dice.randrange(400), given)
            assert len(kept) <= size and text.endswith(kept) and mask(text).endswith(mask(kept))
            assert mask(text).startswith(mask(cutting.keep_start(text, size, given)))


def test_large_json_leaves_the_exit_code_and_the_output(servers):
    attempt = servers.run(command("printf '[\"%0900000d\"]' 0"), max_result_bytes=800_000, mask=mask)
    assert attempt.result["exit_code"] == 0 and attempt.result["stdout"].endswith('000"]')
    assert attempt.result["json"]["location"] == attempt.result_location
    stored = servers.project.swift.get(*attempt.result_location.removeprefix("swift://").split("/", 1))
    assert json.loads(stored.content)["json"] == ["0" * 900_000]


@pytest.mark.parametrize(("depth", "parsed"), [(85, True), (86, False), (95, False), (5000, False)])
def test_deep_json_does_not_fail_a_step(servers, depth, parsed):
    result = servers.run(command('echo "$text"', text="[" * depth + "]" * depth)).result
    assert (result["exit_code"], result["json"] is not None) == (0, parsed)


def test_live_output_is_whole_numbered_lines(tmp_path):
    tail = Tail(str(path := tmp_path / "stdout"))
    assert tail.read() is None
    with path.open("ab", buffering=0) as file:
        file.write(b"one\r\ntw")
        assert (tail.read(), tail.read()) == ({"first": 0, "lines": ["one"]}, None)
        file.write(b"o\n" + b"x" * 3_000_000 + b"\n\xff\n")
        assert tail.read()["lines"] == ["one", "two", "[a very long line is left out]", "\ufffd"]
        file.write(b"".join(b"%d\n" % number for number in range(4, 100_000)))
        latest = tail.read()
    assert latest["lines"] == [str(number) for number in range(latest["first"], 100_000)]


def write(servers, dest, content=b"a\r\n\xff", **access):
    return servers.run(Files({"web": File(str(dest), content, **access)}))


def test_a_file_says_whether_it_changed(servers, tmp_path):
    path = tmp_path / "new folder" / "app.conf"
    turns = [{}, {}, {"mode": 0o600}, {"owner": str(os.getuid())}, {"content": b"b"}, {"content": b"b"}]
    changed = [write(servers, path, **turn).result["changed"] for turn in turns]
    assert changed == [True, False, True, False, True, False]
    assert (path.read_bytes(), path.stat().st_mode & 0o7777, list(path.parent.iterdir())) == (
        b"b",
        0o600,
        [path],
    )


def test_a_file_is_replaced_whole_and_through_a_link(servers, tmp_path):
    (target := tmp_path / "real").write_text("old")
    (link := tmp_path / "link").symlink_to(target)
    with target.open() as reader:
        write(servers, link, b"new")
        assert (reader.read(), target.read_text(), link.is_symlink()) == ("old", "new", True)


def test_a_file_that_cannot_be_written_changes_nothing(servers, tmp_path):
    (path := tmp_path / "app.conf").write_text("old")
    assert "has no user no-such-user" in write(servers, path, owner="no-such-user").error["message"]
    assert "has no group no-such-group" in write(servers, path, group="no-such-group").error["message"]
    assert "not a plain file" in write(servers, tmp_path).error["message"]
    assert "absolute path" in write(servers, "app.conf").error["message"]
    assert path.read_text() == "old"
