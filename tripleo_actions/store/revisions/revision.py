"""A revision in memory, and how the next one is laid out over packs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone
from typing import Any

from overcloud_pack.caching import cached_property
from tripleo_actions.plan.files import Blob, Plan
from tripleo_actions.store.names import LogName, make_id
from tripleo_actions.store.revisions import packs
from tripleo_actions.store.revisions.manifest import INDEX, Entry, Manifest, Origin

# A revision loads in a bounded number of requests, however long the history is.
_MOST_PACKS = 8
_PACKS_KEPT_WHEN_FOLDING = 3
_MOST_CHANGES = 400


@dataclass(frozen=True)
class Ancestry:
    """What a new revision takes over from the plan's past. `Manifest` describes the fields."""

    number: int
    parent: str | None
    lineage: str
    laid_out: int | None = None
    interrupted: dict[int, datetime] = field(default_factory=dict)
    follows: str | None = None

    @classmethod
    def after(cls, parent: "Revision | None") -> "Ancestry":
        if parent is None:
            return cls(1, None, make_id(), laid_out=0)
        return cls(
            parent.number + 1, str(parent.name), parent.manifest.lineage, follows=parent.manifest.follows
        )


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
        blobs = {path: self.packs.blob(entry) for path, entry in self.entries.items()}
        return Plan(self.plan_name, blobs, self.manifest.rendering, self.manifest.compact)

    def objects(self) -> set[str]:
        """Every object that opening this revision needs."""
        return {str(self.name), self.manifest.index.pack, *(entry.pack for entry in self.entries.values())}

    def summary(self) -> dict[str, Any]:
        shown = {"created_at", "user", "execution", "reason", "commit", "dirty"}
        return {"revision": self.number, **self.manifest.model_dump(mode="json", include=shown)}


def lay_out_successor(
    parent: Revision | None,
    plan: Plan,
    name: LogName,
    origin: Origin,
    outside: bool,
    ancestry: Ancestry,
) -> tuple[Manifest, bytes]:
    """The manifest and the pack that store `plan` on top of `parent`."""
    reusable = _select_reusable(parent.entries if parent else {}, plan)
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
        **asdict(ancestry),
        created_at=datetime.now(timezone.utc).replace(microsecond=0),
        user=origin.user,
        execution=origin.execution,
        reason=origin.reason,
        commit=origin.commit,
        dirty=origin.dirty,
        outside=outside,
        compact=plan.compact,
        generated=sorted(plan.rendering.outputs),
        rendering_reads=sorted(plan.rendering.reads),
        rendering_fingerprint=plan.rendering.fingerprint,
        index=index_entry,
        changes=changes,
    )
    return manifest, packs.encode({packs.SPARE_MANIFEST: manifest.encode(), **contents})


def _select_reusable(entries: Mapping[str, Entry], plan: Plan) -> dict[str, Entry]:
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
