"""What the store promises, whatever Swift it is on. Subclasses supply the `swift` fixture."""

import itertools
import random
import uuid
from dataclasses import replace

import pytest

from overcloud_pack.errors import Busy, NotFound, ServiceUnavailable, UnsupportedFormat
from tests.support.swift import Intercepted, cold, failing_at
from tripleo_actions.errors import DamagedHistory, PlanExists, PlanNotFound
from tripleo_actions.plan.files import META_FILES
from tripleo_actions.store import manifest
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.manifest import Origin
from tripleo_actions.store.plans import Plans

PATHS = ["plan-environment.yaml", "roles_data.yaml", "a.yaml", "dir/b", "dir/ünï code", "empty"]
FIRST = {"plan-environment.yaml": b"one", "a.yaml": b"a", "dir/b": b"\x00\xff", "empty": b""}


def origin(task=None):
    return Origin("someone", None, task or uuid.uuid4().hex, "a test")


def plans(swift):
    return Plans(swift, swift.url)


def create(swift, name, files=FIRST, task=None):
    made = origin(task)
    with plans(swift).starting(name, made.task, filled=False) as checkout:
        checkout.save(checkout.plan.changed(files), made)


def change(swift, name, apply, task=None):
    """As a workflow's task does it: a repeat finishes the first try's work, and makes no revision."""
    made = origin(task)
    with plans(swift).editing(name) as checkout:
        if checkout.history.made_by(checkout.tip, made.task):
            checkout.settle(made)
        else:
            checkout.save(apply(checkout), made)
        return checkout.number


def edit(swift, name, changes, task=None):
    return change(swift, name, lambda checkout: checkout.plan.changed(changes), task)


def files(swift, name, revision=None):
    return dict(plans(swift).read(name).at(revision))


def objects(swift, name):
    return {entry.name: swift.get(name, entry.name).content for entry in swift.listing(name)}


def numbers(swift, name):
    checkout = plans(swift).read(name)
    return [each.number for each in checkout.history.lineage(checkout.tip.head)]


def applied(before, changes):
    return {path: content for path, content in {**before, **changes}.items() if content is not None}


class Model:
    """Random work on one plan, beside what a reader should see."""

    def __init__(self, swift, name, seed):
        self.swift, self.name, self.random = swift, name, random.Random(seed)
        self.files, self.compact, self.revisions = dict(FIRST), False, {1: dict(FIRST)}
        create(swift, name)

    def step(self):
        self.random.choice([self.edit, self.edit, self.direct_edit, self.rollback, self.switch_layout])()
        assert files(self.swift, self.name) == self.files

    def changes(self):
        chosen = self.random.sample(PATHS, self.random.randint(1, 4))
        return {
            path: self.random.choice([None, self.random.randbytes(6), self.random.randbytes(6)])
            for path in chosen
        }

    def edit(self):
        changes = self.changes()
        self.through_faults(lambda checkout: checkout.plan.changed(changes), applied(self.files, changes))

    def rollback(self):
        number, old = self.random.choice(list(self.revisions.items()))
        self.through_faults(lambda checkout: replace(checkout.at(number), compact=self.compact), old)

    def switch_layout(self):
        self.compact = not self.compact
        self.through_faults(lambda checkout: replace(checkout.plan, compact=self.compact), self.files)

    def direct_edit(self):
        for path, content in self.changes().items():
            if content is not None:
                self.swift.put(self.name, path, content)
                self.files[path] = content
            elif self.is_plain(path):
                self.swift.delete_many(self.name, [path])
                self.files.pop(path, None)

    def is_plain(self, path):
        return not self.compact or path in META_FILES

    def through_faults(self, apply, expected):
        """Fail each request in turn, until a try gets through."""
        task = uuid.uuid4().hex
        for position in itertools.count():
            try:
                number = change(
                    failing_at(self.swift, position, self.random.random() < 0.5), self.name, apply, task
                )
                break
            except ServiceUnavailable:
                assert files(self.swift, self.name) in (self.files, expected)
        self.files = dict(expected)
        self.revisions[number] = dict(expected)
        assert objects(self.swift, self.name) == {
            path: each for path, each in expected.items() if self.is_plain(path)
        }


class StoreContract:
    seeds = range(1)
    steps = 5

    @pytest.fixture
    def name(self, swift):
        name = f"store-{uuid.uuid4().hex[:10]}"
        create(swift, name)
        return name

    def test_random_work_with_a_failure_at_each_request(self, swift):
        for seed in self.seeds:
            model = Model(swift, f"model-{uuid.uuid4().hex[:10]}", seed)
            for _ in range(self.steps):
                model.step()
            for number, expected in model.revisions.items():
                assert files(swift, model.name, number) == expected
            listed = numbers(swift, model.name)
            assert listed == list(range(len(listed), 0, -1))

    @pytest.mark.parametrize("lands", [False, True])
    def test_another_change_succeeds_after_a_crash_at_each_request(self, swift, name, lands):
        for position in itertools.count():
            before, mark = files(swift, name), f"{position}".encode()
            changes = {"a.yaml": mark, f"new-{position}": mark, f"new-{position - 1}": None, "dir/b": mark}
            try:
                edit(failing_at(swift, position, lands), name, changes)
                return
            except ServiceUnavailable:
                seen = files(swift, name)
            assert seen in (before, applied(before, changes))
            edit(swift, name, {"next": mark})
            assert objects(swift, name) == files(swift, name) == {**seen, "next": mark}

    def test_a_crashed_creation_leaves_a_whole_plan_or_none(self, swift):
        for position in itertools.count():
            name = f"new-{uuid.uuid4().hex[:10]}"
            try:
                create(failing_at(swift, position, lands=False), name, task="first")
                return
            except ServiceUnavailable:
                assert swift.container_headers(name) is None or files(swift, name) == FIRST
            create(swift, name, task="first")
            assert (objects(swift, name), numbers(swift, name)) == (FIRST, [1])

    def test_a_crashed_deletion_leaves_a_whole_plan_or_none(self, swift):
        for position in itertools.count():
            name = f"old-{uuid.uuid4().hex[:10]}"
            create(swift, name)
            try:
                plans(failing_at(swift, position, lands=True)).delete(name, guard=lambda: None)
                return
            except ServiceUnavailable:
                pass
            try:
                assert files(swift, name) == FIRST
            except PlanNotFound:
                create(swift, name, {"other": b""})
                assert (objects(swift, name), numbers(swift, name)) == ({"other": b""}, [1])

    def test_a_taken_name_is_refused(self, swift, name):
        with pytest.raises(PlanExists):
            create(swift, name, {"other": b""})
        assert files(swift, name) == FIRST

    def test_no_change_makes_no_revision(self, swift, name):
        assert edit(swift, name, {"a.yaml": b"a"}) == 1

    def test_a_repeated_task_makes_no_second_revision(self, swift, name):
        edit(swift, name, {"a.yaml": b"mine"}, task="mine")
        edit(swift, name, {"a.yaml": b"later"})
        edit(swift, name, {"a.yaml": b"mine"}, task="mine")
        assert (files(swift, name)["a.yaml"], numbers(swift, name)) == (b"later", [3, 2, 1])

    def test_a_direct_edit_is_read_at_once_and_recorded_by_the_next_change(self, swift, name):
        swift.put(name, "a.yaml", b"by hand")
        assert (plans(swift).read(name).number, files(swift, name)["a.yaml"]) == (2, b"by hand")
        assert edit(swift, name, {"empty": None}) == 3
        assert files(swift, name, 2) == {**FIRST, "a.yaml": b"by hand"}

    def test_a_copy_of_our_object_counts_as_a_direct_edit(self, swift, name):
        ours = swift.get(name, "a.yaml")
        swift.put(
            name,
            "copy",
            ours.content,
            {"x-object-meta-plan-revision": ours.headers["x-object-meta-plan-revision"]},
        )
        assert files(swift, name)["copy"] == b"a"

    def test_a_writer_that_lost_its_lock_destroys_nothing_at_any_request(self, swift, name):
        for position in itertools.count():
            mark, sent = f"{position}".encode(), itertools.count()
            overtaken = []

            def around(method, arguments, send, position=position, mark=mark, sent=sent, overtaken=overtaken):
                if next(sent) == position:
                    changes = {"a.yaml": b"winner" + mark, "winner": mark, f"new-{position}": mark}
                    overtaken.append(edit(swift, name, changes))
                return send()

            try:
                late = Checkout(Intercepted(swift, around), name)
                late.save(late.plan.changed({"a.yaml": b"late" + mark, "late": mark}), origin())
                acknowledged = late.number
            except Busy:
                acknowledged = None
            if not overtaken:
                return
            now = files(swift, name)
            assert now["winner"] == now[f"new-{position}"] == mark
            assert now["a.yaml"] == (b"late" if (acknowledged or 0) > overtaken[0] else b"winner") + mark
            assert not acknowledged or now["late"] == mark
            edit(swift, name, {"next": mark})
            assert objects(swift, name) == {**now, "next": mark}

    def test_lagging_listings_mislead_nobody(self, swift, name):
        containers = (name, f"{name}.revisions")
        old = {container: swift.listing(container) for container in containers}
        edit(swift, name, {"a.yaml": b"new", "dir/b": None, "added": b"x"})

        def around(method, arguments, send):
            return old[arguments[0]] if method == "listing" else send()

        checkout = plans(Intercepted(swift, around)).read(name)
        assert (checkout.number, checkout.direct_edits) == (2, [])
        assert dict(checkout.plan) == applied(FIRST, {"a.yaml": b"new", "dir/b": None, "added": b"x"})

    def test_a_long_history_stays_in_few_packs_and_prunes_to_what_is_kept(self, swift, name):
        for number in range(2, 22):
            edit(swift, name, {f"file-{number}": f"{number}".encode()})
        checkout = plans(swift).read(name)
        assert len(checkout.head.objects()) <= 10
        wanted = {number: files(swift, name, number) for number in (21, 7)}
        lineage = list(checkout.history.lineage(checkout.tip.head))
        checkout.history.keep_only(lineage[0], [each for each in lineage if each.number in wanted])
        fresh = cold(swift)
        assert {number: files(fresh, name, number) for number in numbers(fresh, name)} == wanted
        with pytest.raises(NotFound):
            files(fresh, name, 8)
        assert edit(fresh, name, {"after": b""}) == 22

    def test_a_newer_format_is_refused(self, swift, name):
        head = plans(swift).read(name).head
        future = head.manifest.model_copy(update={"format": manifest.FORMAT + 1})
        swift.put(f"{name}.revisions", str(replace(head.name, epoch=9, number=2)), future.encode())
        with pytest.raises(UnsupportedFormat, match="Upgrade overcloud-pack"):
            files(swift, name)

    def test_a_missing_pack_is_named(self, swift):
        name = f"damaged-{uuid.uuid4().hex[:10]}"
        create(swift, name)
        packs = [entry.name for entry in swift.listing(f"{name}.revisions") if entry.name.endswith(".pack")]
        swift.delete_many(f"{name}.revisions", packs)
        with pytest.raises(DamagedHistory, match=packs[0]):
            files(cold(swift), name)
