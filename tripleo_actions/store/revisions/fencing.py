"""Stops a writer that has lost its lock, which Swift itself cannot do.

It reads and writes objects by name only, since listings lag. Each try at a revision takes an epoch:

1. Write your name to `writer`.
2. Read the claims after the head's, up to the first free epoch. If one has its manifest, you are behind.
3. Write that epoch's claim, and read `writer` again. If your name is still there, the epoch is yours alone.
   (This is Lamport's splitter.)
4. Store the revision, and read `writer` once more. Whoever comes later will find the manifest in step 2.

The manifest of the highest epoch is the head, so a late one never displaces one that was acknowledged.
"""

from collections.abc import Collection
from dataclasses import dataclass

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.store import names
from tripleo_actions.store.names import LogName


@dataclass(frozen=True)
class Tries:
    """The tries after some epoch, newest first, as the names that their manifests would have."""

    names: list[LogName]
    free_epoch: int


class Fence:
    def __init__(self, swift: ObjectStore, container: str) -> None:
        self._swift = swift
        self._container = container

    def enter(self, writer: str) -> None:
        self._swift.put(self._container, names.WRITER, writer.encode())

    def is_last_to_enter(self, writer: str) -> bool:
        stored = self._swift.get(self._container, names.WRITER)
        return stored is not None and stored.content == writer.encode()

    def claim(self, name: LogName) -> None:
        self._swift.put(self._container, names.claim_object(name.epoch), str(name).encode())

    def is_claimed(self, epoch: int) -> bool:
        return self._swift.get(self._container, names.claim_object(epoch)) is not None

    def list_tries_after(self, epoch: int, listed: Collection[LogName]) -> Tries:
        """`listed` adds the tries that have no claim, as those of release 0.1."""
        found = {name.manifest for name in listed if name.epoch > epoch}
        while True:
            epoch += 1
            if stored := self._swift.get(self._container, names.claim_object(epoch)):
                found.update(filter(None, [LogName.parse(stored.content.decode(errors="replace"))]))
            elif later := [name.epoch for name in listed if name.epoch >= epoch]:
                epoch = min(later)
            else:
                return Tries(sorted(found, key=str), epoch)
