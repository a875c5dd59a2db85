"""The plain objects in a plan's container: what people changed there, and bringing them up to date."""

import hashlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from overcloud_pack.errors import LimitExceeded
from overcloud_pack.swift import Listed, Stored, Swift, Upload
from tripleo_actions.plan.archive import MAX_FILES, MAX_UNPACKED_BYTES, path_fault
from tripleo_actions.plan.files import META_FILES, Blob, Plan

_STAMP = "plan-revision"
_READERS = 4


@dataclass
class Survey:
    """The container as it really is."""

    etags: dict[str, str] = field(default_factory=dict)
    edits: dict[str, bytes | None] = field(default_factory=dict)
    """What people changed directly."""
    ignored: list[str] = field(default_factory=list)
    """Objects whose names no file can have."""


def survey(swift: Swift, head: Plan, complete: Plan) -> Survey:
    """Compare the container with `head`. Objects may still be as in `complete`, after a crash."""
    listed = [entry for entry in swift.listing(head.name) or [] if not entry.name.endswith("/")]
    _check_size(head.name, listed)
    found = Survey()
    for entry in listed:
        if entry.name not in head and path_fault(entry.name):
            found.ignored.append(entry.name)
        else:
            found.etags[entry.name] = entry.etag
    wanted, earlier = _plain_etags(head), _plain_etags(complete)

    def surprising(path: str) -> bool:
        return found.etags.get(path) not in (wanted.get(path), earlier.get(path))

    # A listing can lag, so each surprise is read from the newest replica.
    suspects = list(filter(surprising, {*found.etags, *wanted}))
    with ThreadPoolExecutor(_READERS) as pool:
        objects = list(pool.map(lambda path: swift.get(head.name, path, MAX_UNPACKED_BYTES), suspects))
    for path, stored in zip(suspects, objects, strict=True):
        blob = stored and Blob.of(stored.content)
        found.etags.pop(path, None)
        if blob:
            found.etags[path] = blob.etag
        if surprising(path) and blob != head.blobs.get(path) and not _is_ours(head.name, path, stored):
            found.edits[path] = stored.content if stored else None
    return found


def is_current(plan: Plan, etags: Mapping[str, str]) -> bool:
    return _plain_etags(plan) == etags


def lay_out(swift: Swift, plan: Plan, number: int, etags: Mapping[str, str]) -> dict[str, str]:
    """Make the container, now at `etags`, show revision `number`. Returns its new etags."""
    wanted = _plain_etags(plan)
    uploads = [
        Upload(path, plan[path], {_STAMP: f"{number} {_seal(plan.name, path, etag)}"})
        for path, etag in sorted(wanted.items())
        if etags.get(path) != etag
    ]
    swift.put_many(plan.name, uploads)
    swift.delete_many(plan.name, sorted(etags.keys() - wanted.keys()))
    return wanted


def _plain_etags(plan: Plan) -> dict[str, str]:
    paths = [path for path in META_FILES if path in plan] if plan.compact else plan
    return {path: plan.blobs[path].etag for path in paths}


def _is_ours(container: str, path: str, stored: Stored | None) -> bool:
    if stored is None:
        return False
    stamp = stored.headers.get(f"x-object-meta-{_STAMP}", "")
    return stamp.endswith(_seal(container, path, Blob.of(stored.content).etag))


def _seal(container: str, path: str, etag: str) -> str:
    """Ties a stamp to one place and content, since a person's copy of an object keeps its metadata."""
    return hashlib.sha256(f"{container}/{path}/{etag}".encode()).hexdigest()[:16]


def _check_size(container: str, listed: list[Listed]) -> None:
    if len(listed) > MAX_FILES or sum(entry.size for entry in listed) > MAX_UNPACKED_BYTES:
        raise LimitExceeded(
            f"Container {container} is past the limits of {MAX_FILES} files and {MAX_UNPACKED_BYTES} bytes."
        )
