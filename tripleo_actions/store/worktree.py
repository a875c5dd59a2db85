"""The plain objects in a plan's container: what people changed there, and bringing them up to date."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from overcloud_pack.errors import LimitExceeded
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.object_store.objects import Listed, Stored, Upload
from tripleo_actions.plan.archives.tree import MAX_FILES, MAX_UNPACKED_BYTES, find_path_fault
from tripleo_actions.plan.files import META_FILES, Blob, Plan

_STAMP = "plan-revision"
_READERS = 4

LateWriteTest = Callable[[int, str, Blob], bool]
"""Whether the writer of a revision may have put this content at this path after it lost its lock."""


@dataclass
class Survey:
    """The container as it really is."""

    etags: dict[str, str] = field(default_factory=dict)
    edits: dict[str, bytes | None] = field(default_factory=dict)
    """What people changed directly."""
    ignored: list[str] = field(default_factory=list)
    """Objects whose names no file can have."""
    late: dict[str, int] = field(default_factory=dict)
    """Objects that are taken for late writes of ours, and the revision that holds each."""
    stamped: bool = False
    """Whether any object that was read had been written by the pack."""
    confirmed: set[str] = field(default_factory=set)
    """Paths that were read, so that their etags do not rest on a listing."""


class Worktree:
    """Compares the container with `head`. Until that is laid out, objects may be as in any of `earlier`."""

    def __init__(
        self, swift: ObjectStore, head: Plan, earlier: Iterable[Plan], is_late: LateWriteTest
    ) -> None:
        self._swift, self._head, self._is_late = swift, head, is_late
        self._expected = [compute_plain_etags(plan) for plan in (head, *earlier)]
        etags, ignored = list_objects(swift, head.name, head)
        self.found = Survey(etags, ignored=ignored)
        self.confirm(filter(self._is_surprising, {*self.found.etags, *self._expected[0]}))

    def confirm(self, paths: Iterable[str]) -> None:
        """A listing can lag, so read these objects from the newest replica."""
        unread = sorted({*paths} - self.found.confirmed)
        with ThreadPoolExecutor(_READERS) as pool:
            objects = pool.map(
                lambda path: self._swift.get(self._head.name, path, MAX_UNPACKED_BYTES), unread
            )
            for path, stored in zip(unread, objects, strict=True):
                self._note(path, stored)

    def confirm_before_writing(self, plan: Plan) -> None:
        """Read what laying out `plan` would overwrite or delete.

        Generated files are left out: a change of roles rewrites dozens, and they hold nobody's own work.
        """
        wanted, etags = compute_plain_etags(plan), self.found.etags
        differing = {path for path in {*wanted, *etags} if wanted.get(path) != etags.get(path)}
        self.confirm(differing - plan.rendering.outputs - self._head.rendering.outputs)

    def lay_out(self, plan: Plan, number: int) -> None:
        self.found.etags = lay_out(self._swift, plan, number, self.found.etags)
        self._head, self._expected = plan, [self.found.etags.copy()]

    def _note(self, path: str, stored: Stored | None) -> None:
        found, blob = self.found, stored and Blob.of(stored.content)
        found.confirmed.add(path)
        found.etags.pop(path, None)
        if blob:
            found.etags[path] = blob.etag
        if not self._is_surprising(path) or blob == self._head.blobs.get(path):
            return
        number = read_stamped_revision(self._head.name, path, stored)
        found.stamped |= number is not None
        if blob and not number and _may_lack_stamp(path, 1) and not self._swift.bulk_keeps_metadata:
            number = 1
        if blob and number and self._is_late(number, path, blob):
            found.late[path] = number
        else:
            found.edits[path] = stored.content if stored else None

    def _is_surprising(self, path: str) -> bool:
        return all(self.found.etags.get(path) != etags.get(path) for etags in self._expected)


def list_objects(
    swift: ObjectStore, container: str, known: Collection[str] = ()
) -> tuple[dict[str, str], list[str]]:
    """The etag of each object, and apart from them the objects whose names no file can have."""
    listed = [entry for entry in swift.listing(container) or [] if not entry.name.endswith("/")]
    _check_size(container, listed)
    ignored = {entry.name for entry in listed if entry.name not in known and find_path_fault(entry.name)}
    return {entry.name: entry.etag for entry in listed if entry.name not in ignored}, sorted(ignored)


def is_current(plan: Plan, etags: Mapping[str, str]) -> bool:
    return compute_plain_etags(plan) == etags


def lay_out(swift: ObjectStore, plan: Plan, number: int, etags: Mapping[str, str]) -> dict[str, str]:
    """Make the container, now at `etags`, show revision `number`. Returns its new etags."""
    wanted = compute_plain_etags(plan)
    uploads = [
        Upload(
            path,
            plan[path],
            {_STAMP: f"{number} {_seal(plan.name, path, etag)}"},
            _may_lack_stamp(path, number),
        )
        for path, etag in sorted(wanted.items())
        if etags.get(path) != etag
    ]
    # Deleting first makes room under a quota.
    swift.delete_many(plan.name, sorted(etags.keys() - wanted.keys()))
    swift.put_many(plan.name, uploads)
    return wanted


def _may_lack_stamp(path: str, number: int) -> bool:
    """Only a new plan has so many files that this pays. A repair goes by the meta files' stamps."""
    return number == 1 and path not in META_FILES


def compute_plain_etags(plan: Plan) -> dict[str, str]:
    paths = [path for path in META_FILES if path in plan] if plan.compact else plan
    return {path: plan.blobs[path].etag for path in paths}


def read_stamped_revision(container: str, path: str, stored: Stored | None) -> int | None:
    """The revision that once wrote this content here. A person may have copied it back since."""
    if stored is None:
        return None
    number, _, seal = stored.headers.get(f"x-object-meta-{_STAMP}", "").partition(" ")
    is_ours = number.isdecimal() and seal == _seal(container, path, Blob.of(stored.content).etag)
    return int(number) if is_ours else None


def _seal(container: str, path: str, etag: str) -> str:
    """Ties a stamp to one place and content, since a person's copy of an object keeps its metadata."""
    return hashlib.sha256(f"{container}/{path}/{etag}".encode()).hexdigest()[:16]


def _check_size(container: str, listed: list[Listed]) -> None:
    if len(listed) > MAX_FILES or sum(entry.size for entry in listed) > MAX_UNPACKED_BYTES:
        raise LimitExceeded(
            f"Container {container} is past the limits of {MAX_FILES} files and {MAX_UNPACKED_BYTES} bytes."
        )
