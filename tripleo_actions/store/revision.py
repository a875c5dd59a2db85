"""A revision in memory, and how the next one is laid out over packs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from tripleo_actions.plan.files import Blob, Plan, Rendering
from tripleo_actions.store import packs
from tripleo_actions.store.manifest import INDEX, Entry, Manifest, Origin
from tripleo_actions.store.names import LogName

# A revision loads in a bounded number of requests, however long the history is.
_MOST_PACKS = 8
_PACKS_KEPT_WHEN_FOLDING = 3
_MOST_CHANGES = 400


@dataclass(frozen=True)
class Revision:
    plan_name: str
    name: LogName
    manifest: Manifest
    packs: packs.Packs

    @property
    def number(self) -> int:
        return self.manifest.number

    @cached_property
    def index(self) -> Mapping[str, Entry]:
        return self.packs.index(self.manifest.index)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return self.manifest.entries(self.index)

    @cached_property
    def plan(self) -> Plan:
        stored = self.manifest
        rendering = Rendering(
            frozenset(stored.generated), frozenset(stored.rendering_reads), stored.rendering_fingerprint
        )
        blobs = {path: self.packs.blob(entry) for path, entry in self.entries.items()}
        return Plan(self.plan_name, blobs, rendering, stored.compact)

    def objects(self) -> set[str]:
        """Every object that opening this revision needs."""
        return {str(self.name), self.manifest.index.pack, *(entry.pack for entry in self.entries.values())}

    def summary(self) -> dict[str, Any]:
        told = self.manifest.model_dump(mode="json", include={"created_at", "user", "execution", "reason"})
        return {"revision": self.number, **told}


def successor(
    parent: Revision | None, plan: Plan, name: LogName, origin: Origin, outside: bool
) -> tuple[Manifest, bytes]:
    """The manifest and the pack that store `plan` on top of `parent`."""
    reusable = _reusable(parent.entries if parent else {}, plan)
    contents: dict[str, bytes] = {}
    pack_name = str(name.pack)

    def stored(blob: Blob) -> Entry:
        if blob.digest in reusable:
            return reusable[blob.digest]
        contents[blob.digest] = blob.read()
        return Entry(blob.digest, blob.etag, blob.size, pack_name)

    entries = {path: stored(blob) for path, blob in plan.blobs.items()}
    index = parent.index if parent else {}
    changes = {path: entries.get(path) for path in {*index, *entries} if entries.get(path) != index.get(path)}
    if parent and len(changes) <= _MOST_CHANGES:
        index_entry = parent.manifest.index
    else:
        index_entry, changes = stored(Blob.of(INDEX.dump_json(entries))), {}
    manifest = Manifest(
        number=name.number,
        parent=str(parent.name) if parent else None,
        created_at=datetime.now(UTC).replace(microsecond=0),
        user=origin.user,
        execution=origin.execution,
        reason=origin.reason,
        outside=outside,
        compact=plan.compact,
        generated=sorted(plan.rendering.outputs),
        rendering_reads=sorted(plan.rendering.reads),
        rendering_fingerprint=plan.rendering.fingerprint,
        index=index_entry,
        changes=changes,
    )
    return manifest, packs.encode(contents)


def _reusable(entries: Mapping[str, Entry], plan: Plan) -> dict[str, Entry]:
    """Contents that stay where they are. When packs get many, the small ones fold into the new one."""
    wanted = {blob.digest for blob in plan.blobs.values()}
    live = {entry.digest: entry for entry in entries.values() if entry.digest in wanted}
    sizes: Counter[str] = Counter()
    for entry in live.values():
        sizes[entry.pack] += entry.size
    if len(sizes) < _MOST_PACKS:
        return live
    kept = dict(sizes.most_common(_PACKS_KEPT_WHEN_FOLDING))
    return {digest: entry for digest, entry in live.items() if entry.pack in kept}
