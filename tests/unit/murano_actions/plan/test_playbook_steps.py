"""Playbooks, under the real Ansible."""

import json
import os
import sys

import pytest

from overcloud_pack.agent_interface.agent_work import Program
from tests.support.fleet import servers  # noqa: F401
from tests.system.support.ansible_core import installed_ansible

# ruff: noqa: F811

pytestmark = pytest.mark.slow

INVENTORY = {"App": {"App-0": {}, "App-1": {"ansible_host": "127.0.0.1"}}, "Db": {"Db-0": {}}, "Spare": {}}


@pytest.fixture
def play(servers, monkeypatch):
    monkeypatch.setenv("PATH", f"{installed_ansible()}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("ANSIBLE_PYTHON_INTERPRETER", sys.executable)

    def run(*plays, inventory=INVENTORY, **job):
        files = {
            "site.yml": json.dumps(
                [{"hosts": "App", "gather_facts": False, **play} for play in plays]
            ).encode(),
            "group_vars/App.yml": b"listens: 81",
        }
        hosts = {"web": "App-1"} if inventory else {}
        return servers.run(
            Program("playbook", "site.yml", files, {"web": {}}, "App", inventory=inventory, hosts=hosts),
            **job,
        )

    return run


@pytest.mark.parametrize("failing", ["task", "handler", "timeout"])
def test_a_handler_that_a_failed_run_left_undone_runs_the_next_time(play, tmp_path, failing):
    conf, log = tmp_path / "conf", tmp_path / "log"
    write = {"copy": {"content": "81", "dest": str(conf)}, "notify": "settings"}
    handler = {"name": "restart", "listen": "settings", "shell": f"echo restarted >>{log}"}
    first = {
        "task": {"tasks": [write, {"fail": {}}], "handlers": [handler]},
        "handler": {"tasks": [write], "handlers": [{**handler, "shell": "false"}]},
        "timeout": {"tasks": [write, {"shell": "sleep 600"}], "handlers": [handler]},
    }[failing]
    assert play(first, timeout=20).state == "failed"
    assert conf.exists() and not log.exists()

    mended = {"name": "Renamed", "tasks": [{**write, "when": False}], "handlers": [handler]}
    assert [play(mended).result["changed"] for _ in range(2)] == [True, False]
    assert log.read_text() == "restarted\n"


def test_a_handler_is_not_owed_once_its_play_has_ended(play, tmp_path):
    log = tmp_path / "log"
    write = {"copy": {"content": "81", "dest": str(tmp_path / "conf")}, "notify": "restart"}
    first = {"name": "One", "tasks": [write], "handlers": [{"name": "restart", "shell": f"echo x >>{log}"}]}
    assert play(first, {"name": "Two", "tasks": [{"fail": {}}]}).state == "failed"
    assert play(first, {"name": "Two", "tasks": []}).result["changed"] is True
    assert log.read_text() == "x\n"


def test_a_play_sees_all_servers_and_runs_on_its_own(play):
    tasks = [{"debug": {"msg": "{{ inventory_hostname }} of {{ groups.App | join('+') }} on {{ listens }}"}}]
    plays = [{"hosts": hosts, "tasks": tasks} for hosts in ("App", "all", "localhost", "Db", "Spare")]
    printed = play(*plays).result["stdout"]
    assert printed.count('"msg"') == printed.count("App-1 of App-0+App-1 on 81") == 3
    assert "localhost of localhost on 81" in play(*plays, inventory={}).result["stdout"]


def test_a_play_that_matches_nothing_fails(play):
    tasks = {"tasks": [{"debug": {}}]}
    assert "pattern, ignoring: Ap" in play(tasks, {**tasks, "hosts": "Ap"}).error["details"]["stderr"]
    assert "no play is for this server" in play({**tasks, "hosts": "Db"}).error["message"]
