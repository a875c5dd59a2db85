"""A push of what was pushed last is answered without an upload, and only when that is right."""

import json
import random

import pytest
from cryptography.fernet import Fernet
from oslo_config import cfg

from overcloud_pack.config import GROUP
from tests.support.commands import command_line, write
from tests.support.files import example
from tripleo_actions.operations import asking_heat
from tripleo_actions.store import cache


@pytest.fixture
def cli(memory, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "tree", example())
    cfg.CONF.set_override("sealing_keys", [Fernet.generate_key().decode()], GROUP)
    yield command_line(memory, monkeypatch)
    cfg.CONF.clear_override("sealing_keys", GROUP)


@pytest.fixture
def push(cli):
    def push(*arguments):
        """The answer, and whether the files were sent."""
        before = len(cli.client.started)
        answer = cli("push", "lab", "tree", "--no-validate", "--format=json", *arguments)
        return json.loads(answer.stdout), len(cli.client.started) > before

    return push


def test_the_answer_is_that_of_a_full_push_with_its_warnings(push, memory):
    push()
    memory.set("lab", Zone="east")
    full, sent = push()
    assert sent and "Zone" in str(full["warnings"])
    again, sent = push()
    assert not sent and again == {**full, "status": "SUCCESS"}
    memory.swift.remove_container(cache.CONTAINER)
    assert push() == (full, True)


def test_the_push_that_made_the_plan_counts_but_a_dry_run_is_always_made(push):
    push()
    assert [push(*flags)[1] for flags in ([], ["--dry-run"], ["--set", "Zone=a", "--dry-run"], [])] == [
        False,
        True,
        True,
        False,
    ]


def test_files_that_were_not_validated_are_sent_to_be_validated(cli, push, monkeypatch):
    push()
    asked = []
    monkeypatch.setattr(asking_heat, "fetch_declarations", lambda *given: asked.append(given) or {})
    for _ in range(2):
        cli("push", "lab", "tree")
    assert len(asked) == 1


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happened_before_a_push_leaves_nothing_to_change(push, memory, tmp_path, seed):
    chance, skipped = random.Random(seed), 0
    push()

    def make_again():
        memory.run("tripleo.plan.delete", container="lab")
        memory.create("lab")

    events = [
        lambda: memory.set("lab", Region=chance.choice("ab")),
        lambda: memory.swift.put("lab", "direct.txt", b"x"),
        lambda: memory.swift.delete_many("lab", ["overcloud.yaml"]),
        lambda: write(tmp_path / "tree", {"notes.txt": chance.choice("ab")}),
        make_again,
        *[lambda: None] * 5,
    ]
    for _ in range(12):
        chance.choice(events)()
        flags = chance.choice([[], [], [], ["--exact"], ["--set", "Zone=a"]])
        answer, sent = push(*flags)
        if not sent:
            skipped += 1
            checked, _ = push(*flags, "--dry-run")
            assert not checked["changed"] and checked["revision_id"] == answer["revision_id"]
            assert not memory.run("tripleo.revisions.history", container="lab")["direct_edits"]
    assert skipped
