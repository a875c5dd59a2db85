"""A plan's files, and the names that mean something among them."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from typing_extensions import Self

PLAN_ENVIRONMENT = "plan-environment.yaml"
ROLES_DATA = "roles_data.yaml"
NETWORK_DATA = "network_data.yaml"
CAPABILITIES_MAP = "capabilities-map.yaml"
META_FILES = (PLAN_ENVIRONMENT, ROLES_DATA, NETWORK_DATA, CAPABILITIES_MAP)

Files = Mapping[str, bytes]
Changes = Mapping[str, bytes | None]
"""New contents by path. None removes the file."""


@dataclass(frozen=True, slots=True)
class Blob:
    """A file's content, known by its digests and fetched only when it is read."""

    digest: str
    etag: str
    size: int
    read: Callable[[], bytes] = field(compare=False, repr=False)

    @classmethod
    def of(cls, content: bytes) -> Self:
        etag = hashlib.md5(content, usedforsecurity=False).hexdigest()
        return cls(hashlib.sha256(content).hexdigest(), etag, len(content), lambda: content)


@dataclass(frozen=True)
class Rendering:
    """What generation made and what it read, so that it can be skipped while neither changes."""

    outputs: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    fingerprint: str = ""


@dataclass(frozen=True, eq=False)
class Plan(Mapping[str, bytes]):
    """An immutable map of path to content."""

    name: str
    blobs: Mapping[str, Blob] = field(default_factory=dict)
    rendering: Rendering = Rendering()
    compact: bool = False
    """Whether only the meta files are laid out as plain Swift objects."""

    def __getitem__(self, path: str) -> bytes:
        return self.blobs[path].read()

    def __contains__(self, path: object) -> bool:
        return path in self.blobs

    def __iter__(self) -> Iterator[str]:
        return iter(self.blobs)

    def __len__(self) -> int:
        return len(self.blobs)

    @property
    def layout(self) -> str:
        return "compact" if self.compact else "plain"

    def changed(self, changes: Changes) -> Self:
        blobs = dict(self.blobs)
        for path, content in changes.items():
            if content is None:
                blobs.pop(path, None)
            else:
                blobs[path] = Blob.of(content)
        return replace(self, blobs=blobs)

    def overlay(self, changes: Changes) -> Self:
        """Take in a person's files. A generated one that they altered is theirs, unless rendered again."""
        plan = self.changed(changes)
        altered = {path for path in changes if plan.digest(path) not in (None, self.digest(path))}
        return replace(plan, rendering=replace(self.rendering, outputs=self.rendering.outputs - altered))

    def is_same_as(self, other: "Plan") -> bool:
        return (self.blobs, self.compact) == (other.blobs, other.compact)

    def digest(self, path: str) -> str | None:
        blob = self.blobs.get(path)
        return blob.digest if blob else None

    def digests(self) -> dict[str, str]:
        return {path: blob.digest for path, blob in self.blobs.items()}

    def content_digest(self) -> str:
        """Of every path and its content. Stored previews hold it, so its form must stay."""
        return hashlib.sha256(json.dumps(self.digests(), sort_keys=True).encode()).hexdigest()
