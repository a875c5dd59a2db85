"""Random work on one plan, through two faults and a repair.

`python -m tests.support.store_faults N` runs N such sequences.
"""

import io
import itertools
import random
import sys
import tarfile
import tempfile
import uuid
import zipfile
from collections import Counter
from contextlib import nullcontext, suppress
from pathlib import Path

import yaml
from oslo_config import cfg
from swiftclient.exceptions import ClientException

from overcloud_pack import config
from overcloud_pack.framework.action import Call, action
from tests.support.files import single_template
from tests.support.project import Project
from tests.support.swift import Intercepted, cold, failing_at, lagging
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, edit_plan, open_plans
from tripleo_actions.plan.files import PLAN_ENVIRONMENT
from tripleo_actions.store.names import BACKUPS

NAME, HISTORY = "lab", "lab.revisions"
PASSWORDS = {"AdminPassword": "first-secret-value", "HeatPassword": "second-secret-value"}
FILES = single_template() | {
    PLAN_ENVIRONMENT: yaml.safe_dump(
        {"name": NAME, "passwords": PASSWORDS, "parameter_defaults": {"First": 1}}, sort_keys=False
    ).encode()
}
SHARED = "shared.txt"
FAULTS = ("crash", "lost_lock", "lag", "direct_edit", "quota", "lose_object", "truncate", "lose_container")
PAIRS = list(itertools.product(FAULTS, repeat=2))
_TRIES = 3
_MOST_REQUESTS = 22


@action
def add_mark(call: Call, edit: Edit, mark: str) -> dict:
    """Put `mark` in a file of its own, in the plan environment, and in a file that every edit overwrites."""

    def apply(plan):
        if PLAN_ENVIRONMENT not in plan:
            return plan
        values = plan[PLAN_ENVIRONMENT] + f"\n{mark}: 1\n".encode()
        return plan.changed(
            {mark: f"file {mark}.".encode(), SHARED: uuid.uuid4().bytes, PLAN_ENVIRONMENT: values}
        )

    return edit_plan(call, edit, Change(mark, apply)).result("Marked.")


class Sequence:
    def __init__(self, seed):
        self.random, self.pair = random.Random(seed), PAIRS[seed % len(PAIRS)]
        self.calm = Project.in_memory()
        # Every other round of pairs is on a store like Ceph.
        self.calm.swift.bulk_keeps_metadata = seed // len(PAIRS) % 2 == 0
        self.swift, self.frozen, self.full = self.calm.swift, {}, set()
        self.project = self.calm.using(swift=Intercepted(self.swift, self._around))
        self.marks, self.story = (f"M{number}x" for number in itertools.count()), []
        self.promised = {(PLAN_ENVIRONMENT, b"First: 1"), ("overcloud.yaml", FILES["overcloud.yaml"])}
        """What was acknowledged, and has survived each loss somewhere: a path, and text in it."""
        self.passwords_survive, self.lost_unseen, self.changed_after_loss = True, False, False

    def run(self):
        layout = self.random.choice(["plain", "plain", "compact"])
        self.story.append(layout)
        self.calm.create(NAME, FILES, generate_passwords=False, layout=layout)
        self.work(4)
        waiting = list(self.pair)
        while waiting:
            self.fault(waiting)
            self.work(2)
        self.repair_and_check()

    def work(self, most):
        for _ in range(self.random.randint(0, most)):
            self.random.choice([self.edit, self.edit, self.edit, self.back_up, self.prune])()

    def fault(self, waiting):
        kind = waiting.pop(0)
        self.story.append(kind)
        getattr(self, kind)(*[waiting] * (kind == "lost_lock"))

    def attempt(self, action_name, first=None, **inputs):
        """As Mistral does it: a task is repeated, on any executor, while its error may pass."""
        task = uuid.uuid4().hex
        for project in [first or self.project, *[self.project] * _TRIES]:
            if self.random.random() < 0.5:
                project = project.using(swift=cold(project.swift))
            result, error = project.using(task=task).attempt(action_name, container=NAME, **inputs)
            assert not error or error["code"] != "InternalError", error
            if not (error and error["retryable"]) or (first and self.random.random() < 0.25):
                break
        self.story.append((getattr(action_name, "__name__", action_name), inputs, error and error["code"]))
        self.changed_after_loss |= self.lost_unseen
        return result

    def edit(self, first=None):
        if self.attempt(add_mark, first, mark=(mark := next(self.marks))):
            self.promised |= {(mark, f"file {mark}.".encode()), (PLAN_ENVIRONMENT, f"{mark}: 1".encode())}

    def back_up(self):
        self.attempt("tripleo.maintenance.backup", keep=1)

    def prune(self):
        # Pruning gives up what only older revisions hold.
        if self.attempt("tripleo.revisions.prune", keep=2):
            self.promised = {entry for entry in self.promised if entry[0] != SHARED}
            if self.changed_after_loss:
                self._forget_what_is_gone()

    def crash(self):
        position, lands = self.random.randrange(_MOST_REQUESTS // 2), self.random.random() < 0.5
        self.story.append((position, lands))
        self.edit(self.project.using(swift=failing_at(self.project.swift, position, lands)))

    def lost_lock(self, waiting):
        position, sent = self.random.randrange(_MOST_REQUESTS), itertools.count()
        still_to_come = len(waiting)

        def stall(method, arguments, send):
            if next(sent) == position:
                self.story.append(("stalls before", method, arguments[:2] if method != "put_many" else ""))
                if waiting and waiting[0] != "lost_lock" and self.random.random() < 0.5:
                    self.fault(waiting)
                self.edit()
            return send()

        stalled = Intercepted(self.project.swift, stall)
        stalled.hold_lock = lambda *_, **__: nullcontext()
        self.edit(self.project.using(swift=stalled))
        if len(waiting) < still_to_come:
            # The other fault may have taken the edit's only copy before it was acknowledged.
            self._forget_what_is_gone()

    def lag(self):
        for container in self.random.choice([[NAME], [HISTORY], [NAME, HISTORY]]):
            self.frozen.setdefault(container, lagging(self.swift, container))

    def quota(self):
        self.full.add(self.random.choice([NAME, NAME, HISTORY]))

    def direct_edit(self):
        mark = next(self.marks)
        path, content = self.random.choice([mark, SHARED]), f"file {mark}.".encode()
        if self.swift.container_headers(NAME) is not None:
            self.story.append(path)
            self.swift.put(NAME, path, content)
            self._forget_what_is_gone()
            self.promised.add((path, content))

    def lose_object(self):
        if chosen := self._any_object():
            self.swift.delete_many(chosen[0], [chosen[1]])
            self._after_loss(chosen[0] == NAME)

    def truncate(self):
        if chosen := self._any_object():
            content = self.swift.get(*chosen).content
            self.swift.put(*chosen, content[: self.random.randrange(len(content) or 1)])
            self._after_loss(chosen[0] == NAME)

    def lose_container(self):
        self.story.append(container := self.random.choice([NAME, HISTORY]))
        self.swift.remove_container(container)
        self._after_loss(container == HISTORY)

    def repair_and_check(self):
        self.full.clear()
        if self.random.random() < 0.5:
            self.frozen.clear()
        foreseen, _ = self.project.attempt("tripleo.maintenance.repair", container=NAME, dry_run=True)
        lost = foreseen["lost"] if foreseen else []
        reported = [entry["file"] for entry in lost if "may have removed" in entry["message"]]
        if self.random.random() < 0.25:
            position = self.random.randrange(_MOST_REQUESTS)
            self.story.append(("the repair crashes", position))
            crashing = self.project.using(swift=failing_at(self.project.swift, position, lands=False))
            crashing.attempt("tripleo.maintenance.repair", container=NAME)
        result, error = self.project.attempt("tripleo.maintenance.repair", container=NAME)
        self.story.append(result or error)
        if error:
            assert (error["code"], self.promised) == ("PlanNotFound", set())
            return
        self._check(self.calm.using(swift=cold(self.swift)), reported)

    def _check(self, project, reported):
        checkout = open_plans(project.call()).read(NAME)
        head = dict(checkout.plan)
        for path, text in self.promised:
            if text not in head.get(path, b""):
                # An overwritten file, or a loss that a later change took for a direct edit, is in the past.
                # So is a file that went together with the revisions that could have removed it.
                assert path in (SHARED, *reported) or self.changed_after_loss, f"{path} lacks {text}"
                assert any(text in copy for copy in self._copies()), f"{text} is nowhere"
        if self.passwords_survive:
            assert _has_passwords(head[PLAN_ENVIRONMENT])
            project.run(add_mark, container=NAME, mark="Last")
            project.run("tripleo.maintenance.verify", container=NAME)
            assert not open_plans(project.call()).read(NAME).direct_edits

    def _around(self, method, arguments, send):
        if method == "listing" and arguments[0] in self.frozen:
            return self.frozen[arguments[0]].listing(*arguments)
        if method in ("put", "put_many") and arguments[0] in self.full and arguments[1]:
            raise ClientException("Upload exceeds quota", http_status=413)
        return send()

    def _any_object(self):
        container = self.random.choice([NAME, HISTORY, HISTORY, HISTORY, BACKUPS])
        if listed := self.swift.listing(container):
            self.story.append(chosen := (container, self.random.choice(listed).name))
            return chosen
        return None

    def _after_loss(self, looks_like_an_edit):
        self.lost_unseen |= looks_like_an_edit
        self._forget_what_is_gone()

    def _forget_what_is_gone(self):
        copies = list(self._copies())
        self.promised = {(path, text) for path, text in self.promised if any(text in copy for copy in copies)}
        self.passwords_survive &= any(map(_has_passwords, copies))

    def _copies(self):
        """Every content that stock tools can still read, found without the store's help."""
        yield from self.calm.objects(NAME).values()
        stored = self.calm.objects(HISTORY)
        for backup, content in self.calm.objects(BACKUPS).items():
            with suppress(tarfile.TarError), tarfile.open(fileobj=io.BytesIO(content)) as tar:
                stored |= {f"{backup}/{item.name}": tar.extractfile(item).read() for item in tar}
        for name, content in stored.items():
            try:
                pack = zipfile.ZipFile(io.BytesIO(content))
                yield from map(pack.read, pack.namelist())
            except zipfile.BadZipFile:
                yield from [content] * name.startswith("damaged/")


def _has_passwords(content):
    with suppress(yaml.YAMLError, TypeError):
        return b"passwords:" in content and yaml.load(content, yaml.CSafeLoader)["passwords"] == PASSWORDS
    return False


def run(seed):
    sequence = Sequence(seed)
    try:
        sequence.run()
    except Exception as error:
        raise AssertionError("\n".join(map(str, [f"Seed {seed}: {error!r}", *sequence.story]))) from error
    return sequence


if __name__ == "__main__":
    # The default folder may belong to another user of the machine.
    locks = tempfile.TemporaryDirectory()
    cfg.CONF.set_default("lock_url", Path(locks.name).as_uri(), config.GROUP)
    tally = Counter()
    for number in range(*map(int, sys.argv[1:])):
        try:
            tally["with a change after a loss" if run(number).changed_after_loss else "all in the head"] += 1
        except AssertionError as failure:
            tally["failed"] += 1
            print(failure, end="\n\n")
    print(dict(tally))
    sys.exit(bool(tally["failed"]))
