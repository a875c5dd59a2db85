"""What the store promises, whatever Swift it is on. Subclasses supply the `swift` fixture."""

import itertools
import random
import uuid
from dataclasses import replace
from functools import partial

import pytest

from overcloud_pack.errors import Busy, NotFound, ServiceUnavailable, UnsupportedFormat
from tests.support.project import Project
from tests.support.swift import Intercepted, cold, failing_at, lagging
from tripleo_actions.errors import DamagedHistory, PlanExists, PlanNotFound
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, commit_change, open_plans
from tripleo_actions.plan.files import META_FILES, PLAN_ENVIRONMENT
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.revisions import manifest

PATHS = ["plan-environment.yaml", "roles_data.yaml", "a.yaml", "dir/b", "dir/ünï code", "empty"]
FIRST = {"plan-environment.yaml": b"# one\n", "a.yaml": b"a", "dir/b": b"\x00\xff", "empty": b""}
OTHER = {"plan-environment.yaml": b"# other\n"}


def call_on(swift, task=None):
    return Project.in_memory().using(swift=swift, project_id=swift.url, task=task).call()


def plans(swift):
    return open_plans(call_on(swift))


def carried_out(swift, checkout, apply, task=None):
    """Through the one path of every change. Returns the revision's number."""
    made = Change("a test", lambda plan: apply(checkout), whole_files=True)
    return commit_change(call_on(swift, task), checkout, Edit(checkout.plan.name), made).revision


def create(swift, name, files=FIRST, task=None):
    task = task or uuid.uuid4().hex
    with plans(swift).starting(name, task, filled=False) as checkout:
        carried_out(swift, checkout, lambda checkout: checkout.plan.changed(files), task)


def change(swift, name, apply, task=None):
    with plans(swift).editing(name) as checkout:
        return carried_out(swift, checkout, apply, task)


def edit(swift, name, changes, task=None):
    return change(swift, name, lambda checkout: checkout.plan.changed(changes), task)


def retried(work):
    """As Mistral repeats a task that found itself behind."""
    try:
        return work()
    except Busy:
        return work()


def files(swift, name, revision=None):
    return dict(plans(swift).read(name).at(revision))


def objects(swift, name):
    return {entry.name: swift.get(name, entry.name).content for entry in swift.listing(name)}


def numbers(swift, name):
    checkout = plans(swift).read(name)
    return [item.number for item in checkout.history.lineage(checkout.tip.head)]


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
        return {path: self.content(path) for path in chosen}

    def content(self, path):
        """A comment is valid in every meta file. No plan can do without its plan environment."""
        if path != PLAN_ENVIRONMENT and self.random.random() < 1 / 3:
            return None
        return f"# {self.random.randbytes(6).hex()}\n".encode()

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
            path: item for path, item in expected.items() if self.is_plain(path)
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
                create(swift, name, OTHER)
                assert (objects(swift, name), numbers(swift, name)) == (OTHER, [1])

    def test_a_taken_name_is_refused(self, swift, name):
        with pytest.raises(PlanExists):
            create(swift, name, OTHER)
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
            {"x-object-meta-plan-revision": ours.headers.get("x-object-meta-plan-revision", "")},
        )
        assert files(swift, name)["copy"] == b"a"

    @pytest.mark.parametrize("lags", [False, True])
    def test_a_writer_that_lost_its_lock_destroys_nothing_at_any_request(self, swift, name, lags):
        for position in itertools.count():
            view = lagging(swift, name, f"{name}.revisions") if lags else swift
            mark, sent = f"{position}".encode(), itertools.count()
            overtaken = []

            def around(method, arguments, send, step=(position, mark, sent, overtaken, view)):
                position, mark, sent, overtaken, view = step
                if next(sent) == position:
                    changes = {"a.yaml": b"winner" + mark, "winner": mark, f"new-{position}": mark}
                    overtaken.append(retried(partial(edit, view, name, changes)))
                return send()

            try:
                late = Checkout(Intercepted(view, around), name)
                changes = {"a.yaml": b"late" + mark, "late": mark}
                acknowledged = carried_out(
                    swift, late, lambda late, changes=changes: late.plan.changed(changes)
                )
            except Busy:
                acknowledged = None
            if not overtaken:
                return
            assert acknowledged != overtaken[0]
            now = files(swift, name)
            assert now["winner"] == now[f"new-{position}"] == mark
            assert now["a.yaml"] == (b"late" if (acknowledged or 0) > overtaken[0] else b"winner") + mark
            assert not acknowledged or now["late"] == mark
            edit(swift, name, {"next": mark})
            assert objects(swift, name) == {**now, "next": mark}

    def test_lagging_listings_mislead_nobody(self, swift, name):
        behind = lagging(swift, name, f"{name}.revisions")
        edit(swift, name, {"a.yaml": b"new", "dir/b": None, "added": b"x"})
        checkout = plans(behind).read(name)
        assert (checkout.number, checkout.direct_edits) == (2, [])
        assert dict(checkout.plan) == applied(FIRST, {"a.yaml": b"new", "dir/b": None, "added": b"x"})

    @pytest.mark.parametrize(("path", "content"), [("a.yaml", b"mine"), ("new", b"mine"), ("a.yaml", None)])
    def test_a_direct_upload_that_the_listing_hides_is_recorded_first(self, swift, name, path, content):
        behind = lagging(swift, name)
        swift.put(name, path, b"by hand")
        assert retried(lambda: edit(behind, name, {path: content})) == 3
        assert (files(swift, name, 2)[path], files(swift, name).get(path)) == (b"by hand", content)

    def test_an_old_object_that_is_copied_back_is_a_direct_edit(self, swift, name):
        aside = swift.get(name, "a.yaml")
        edit(swift, name, {"a.yaml": b"newer"})
        stamp = "x-object-meta-plan-revision"
        swift.put(name, "a.yaml", aside.content, {stamp: aside.headers.get(stamp, "")})
        assert edit(swift, name, {"other": b""}) == 4
        assert files(swift, name)["a.yaml"] == objects(swift, name)["a.yaml"] == b"a"

    def test_a_late_write_is_undone_and_reported(self, swift, name):
        def stall(method, arguments, send):
            if method == "put_many":
                edit(swift, name, {"a.yaml": b"winner"})
                send()
                raise ServiceUnavailable("It dies after its late write.")
            return send()

        late = Checkout(Intercepted(swift, stall), name)
        with pytest.raises(ServiceUnavailable):
            carried_out(swift, late, lambda late: late.plan.changed({"a.yaml": b"late"}))
        checkout = plans(swift).read(name)
        assert (checkout.plan["a.yaml"], checkout.at(2)["a.yaml"]) == (b"winner", b"late")
        assert [warning.file for warning in checkout.warnings] == ["a.yaml"]

    def test_a_late_write_of_a_plans_creator_is_undone(self, swift, name):
        name, many = f"{name}-new", FIRST | {f"file-{number}": b"first" for number in range(4)}

        def stall(method, arguments, send):
            if method == "put_many":
                edit(swift, name, {"a.yaml": b"winner"})
                send()
                raise ServiceUnavailable("It dies after its late write.")
            return send()

        late = Checkout(Intercepted(swift, stall), name, marked=False)
        with pytest.raises(ServiceUnavailable):
            carried_out(swift, late, lambda late: late.plan.changed(many))
        checkout = plans(swift).read(name)
        assert dict(checkout.plan) == many | {"a.yaml": b"winner"}
        assert [warning.file for warning in checkout.warnings] == ["a.yaml"]

    def test_a_late_deletion_is_undone(self, swift, name):
        def stall(method, arguments, send):
            if method == "delete_many":
                edit(swift, name, {"a.yaml": b"back"})
            return send()

        late = Checkout(Intercepted(swift, stall), name)
        carried_out(swift, late, lambda late: late.plan.changed({"a.yaml": None}))
        assert files(swift, name)["a.yaml"] == objects(swift, name)["a.yaml"] == b"back"

    def test_a_long_history_stays_in_few_packs_and_prunes_to_what_is_kept(self, swift, name):
        for number in range(2, 22):
            edit(swift, name, {f"file-{number}": f"{number}".encode()})
        checkout = plans(swift).read(name)
        assert len(checkout.head.objects()) <= 10
        wanted = {number: files(swift, name, number) for number in (21, 7)}
        lineage = list(checkout.history.lineage(checkout.tip.head))
        checkout.history.keep_only(lineage[0], [item for item in lineage if item.number in wanted])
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
