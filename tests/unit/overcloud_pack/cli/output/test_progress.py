"""From Heat's events to the lines and the tally of a deployment."""

import os
import re
from datetime import datetime, timezone
from types import SimpleNamespace

import pytest

from overcloud_pack.cli.output import spinner
from overcloud_pack.cli.output.progress import Journal
from tripleo_actions.heat.stacks import events

ROOT = "root-id"


def link(relation, stack_id):
    name = "lab" if stack_id == ROOT else "lab-cut-short-abcdefgh2345"
    return {"rel": relation, "href": f"https://heat.example/v1/project/stacks/{name}/{stack_id}"}


class Heat:
    """Lists what a test has recorded. As in Heat, a deleted stack's events must be asked for by its id."""

    def __init__(self):
        self.recorded, self.nested, self.deleted, self.journal = [], {}, {}, Journal("lab")
        self.events = SimpleNamespace(list=self._list_events)
        self.stacks = SimpleNamespace(list=self._list_stacks)
        self.resources = SimpleNamespace(list=self._list_resources)

    def record(self, stack_id, name, status, physical_id="not-yet-known"):
        event = SimpleNamespace(
            event_time=f"2030-01-01T10:00:{len(self.recorded):02}Z",
            links=[link("stack", stack_id)],
            stack_id=stack_id,
            resource_name=name,
            physical_resource_id=physical_id,
            resource_status=status,
            resource_status_reason="why",
        )
        self.recorded.append(event)

    def _list_events(self, stack, nested_depth=0, **_):
        return [
            event
            for event in reversed(self.recorded)
            if stack.endswith(f"/{event.stack_id}") or (nested_depth and event.stack_id not in self.deleted)
        ]

    def _list_stacks(self, filters, **_):
        return [
            SimpleNamespace(id=stack_id, stack_name="gone")
            for stack_id, owner in self.deleted.items()
            if stack_id in filters.get("id", ()) or owner in filters.get("owner_id", ())
        ]

    def _list_resources(self, _stack, nested_depth):
        return [
            SimpleNamespace(resource_name=name, links=[link("stack", owner), link("nested", stack_id)])
            for stack_id, (owner, name) in self.nested.items()
        ]

    def read(self, steps=(), kept=()):
        since = datetime(2030, 1, 1, tzinfo=timezone.utc)
        found = events.list_between(SimpleNamespace(heat=self), "lab", ROOT, since, None, kept)
        return [line[9:] for line in self.journal.news({"events": found, "steps": list(steps)})]


@pytest.fixture
def heat():
    return Heat()


@pytest.mark.parametrize("name", ["loadbalancer", "web-tier", "lab", "a" * 200])
def test_a_path_has_the_names_of_the_resources_whatever_their_stacks_are_called(heat, name):
    heat.record(ROOT, "lab", "CREATE_IN_PROGRESS", ROOT)
    heat.record(ROOT, name, "CREATE_IN_PROGRESS")
    heat.record("inner", "server", "CREATE_IN_PROGRESS")
    assert heat.read() == [f"{name}: create in progress"]
    heat.nested["inner"] = (ROOT, name)
    assert heat.read() == [f"{name}/server: create in progress"]
    assert heat.journal.now() == f"1 in progress: {name}/server"
    heat.nested.clear()
    heat.record("inner", "server", "CREATE_COMPLETE", "one")
    heat.record(ROOT, name, "CREATE_COMPLETE", "inner")
    assert heat.read() == [f"{name}/server: create complete", f"{name}: create complete"]
    assert (heat.read(), heat.journal.summary()) == ([], "Resources: 1 created.")


@pytest.mark.parametrize("is_read_throughout", [True, False])
@pytest.mark.parametrize(
    ("history", "tally"),
    [
        ("CREATE_COMPLETE new, DELETE_IN_PROGRESS old, DELETE_COMPLETE old", "1 replaced"),
        ("DELETE_COMPLETE old, CREATE_IN_PROGRESS none, CREATE_COMPLETE new", "1 replaced"),
        ("UPDATE_COMPLETE new, DELETE_COMPLETE failed-before", "1 replaced"),
        ("CREATE_COMPLETE new, DELETE_IN_PROGRESS old, DELETE_FAILED old", "1 failed"),
        ("CREATE_COMPLETE new, DELETE_COMPLETE new", "1 created and deleted again"),
        ("UPDATE_IN_PROGRESS old, UPDATE_COMPLETE old", "1 updated"),
        ("DELETE_IN_PROGRESS old, DELETE_COMPLETE old", "1 deleted"),
    ],
)
def test_the_tally_says_what_became_of_a_resource(heat, history, tally, is_read_throughout):
    for event in history.split(", "):
        heat.record(ROOT, "server", *event.split())
        if is_read_throughout:
            heat.read()
    heat.read()
    assert (heat.journal.summary(), heat.journal.now()) == (f"Resources: {tally}.", "working")


def test_the_deletion_of_a_replaced_resource_is_told_apart(heat):
    heat.record(ROOT, "server", "CREATE_COMPLETE", "new")
    heat.record(ROOT, "server", "DELETE_FAILED", "old")
    assert heat.read() == ["server: create complete", "server (the old one): delete failed: why"]


def test_a_retained_resource_is_not_called_deleted(heat):
    heat.record(ROOT, "archive", "DELETE_COMPLETE", "one")
    assert heat.read(kept=["archive"]) == ["archive: left the stack, and is kept"]
    assert heat.journal.summary() == "Resources: 1 kept."


def test_what_was_in_a_deleted_stack_is_counted_though_no_reading_saw_it(heat):
    heat.deleted = {"group": ROOT, "member": "group"}
    heat.record("member", "server", "DELETE_COMPLETE", "one")
    heat.record("member", "port", "DELETE_COMPLETE", "two")
    heat.record("group", "0", "DELETE_COMPLETE", "member")
    heat.record(ROOT, "web", "DELETE_COMPLETE", "group")
    heat.record(ROOT, "lab", "UPDATE_COMPLETE", ROOT)
    assert [line.partition(":")[0] for line in heat.read()] == ["web/0/server", "web/0/port", "web/0", "web"]
    assert heat.journal.summary() == "Resources: 2 deleted."


def test_a_step_is_told_once_and_a_failed_one_with_its_output(heat):
    step = {"step": "check", "server": "lab.Web-0", "started_at": "2030-01-01T10:00:09", "seconds": 2.0}
    step["ran_on"] = step["server"]
    failed = {**step, "state": "failed", "reason": "exit code 3", "stdout": "", "stderr": "no disk"}
    assert heat.read([failed]) == ["step check on Web-0: failed in 2 s (exit code 3)\n    | no disk"]
    assert (heat.read([failed]), heat.journal.summary()) == ([], "Steps: 1 failed.")
    assert heat.read([{**failed, "state": "done", "reason": None}]) == ["step check on Web-0: done in 2 s"]


def test_a_terminal_gets_whole_words_and_a_log_whole_lines(monkeypatch):
    line = "  10:00:01 web-tier/0/server: create failed: " + "the quota-of-servers is exceeded " * 6 + "here"
    assert spinner.fold(line) == line
    monkeypatch.setattr(spinner.sys, "stderr", SimpleNamespace(fileno=lambda: 2))
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((80, 24)))
    folded = spinner.fold(line)
    assert max(map(len, folded.splitlines())) <= 80
    assert folded.split() == line.split()


def attempt(step, server, state, **more):
    fields = {"reason": None, "started_at": None, "seconds": None, "stdout": None, "stderr": None}
    return {
        "step": step,
        "server": f"lab.{server}",
        "ran_on": f"lab.{server}",
        "state": state,
        **fields,
        **more,
    }


def test_skipped_steps_take_one_line_at_the_end(heat):
    names = ("drain", "install")
    skipped = [attempt(name, f"Web-{n}", "skipped", reason="unchanged") for name in names for n in range(12)]
    assert heat.read([*skipped, attempt("drain", "Web-12", "done", ran_on="lab.lb-0")]) == [
        "step drain on lb-0 for Web-12: done"
    ]
    assert heat.journal.summary().splitlines() == [
        "Skipped: drain, install on Web-0, Web-1, Web-2, Web-3 and 8 more (unchanged).",
        "Steps: 24 skipped, 1 done.",
    ]


@pytest.mark.parametrize(
    "readings",
    [
        ["a", "a\nb", "a\nb", "a\nb\nc\nd"],
        ["a\nb", "b\nc", "a\nb\nc\nd"],
        ["a\nb\nc", "[earlier output is left out]\nc\nd"],
    ],
)
def test_each_line_of_a_running_step_is_shown_once(heat, readings):
    heat.journal.with_output = True
    states = [*["running"] * (len(readings) - 1), "done"]
    shown = [
        heat.read([attempt("s", "Web-0", state, stdout=text)])
        for state, text in zip(states, readings, strict=True)
    ]
    assert re.findall(r"\| (.*)", "\n".join(line for lines in shown for line in lines)) == [*"abcd"]
