"""Backups: each is a tar of a plan's whole history, kept apart from the plan."""

import hashlib
import io
import json
import tarfile
from datetime import UTC, datetime

from overcloud_pack.errors import LimitExceeded, NotFound
from overcloud_pack.swift import Swift, Upload
from tripleo_actions.errors import InvalidArchive
from tripleo_actions.plan.archive import path_fault
from tripleo_actions.store import names
from tripleo_actions.store.manifest import versioned

FORMAT = 1
MAX_BYTES = 192 * 2**20

_HEADER = "backup.json"


class Backups:
    def __init__(self, swift: Swift) -> None:
        self._swift = swift

    def of_plan(self, plan: str) -> list[str]:
        """Oldest first."""
        return [entry.name for entry in self._swift.listing(names.BACKUPS, f"{plan}/") or []]

    def make(self, plan: str) -> tuple[str, bool]:
        """The backup that matches the history, and whether it is new. Needs the plan's lock."""
        container = names.history_container(plan)
        listed = [
            each for each in self._swift.listing(container) or [] if each.name.startswith(names.BACKED_UP)
        ]
        if sum(entry.size for entry in listed) > MAX_BYTES:
            raise LimitExceeded(f"The history of plan {plan} is over {MAX_BYTES} bytes. Prune it first.")
        state = hashlib.sha256(json.dumps([(each.name, each.etag) for each in listed]).encode()).hexdigest()[
            :16
        ]
        earlier = self.of_plan(plan)
        if earlier and earlier[-1].endswith(f"-{state}.tar"):
            return earlier[-1], False
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            _add(tar, _HEADER, json.dumps({"format": FORMAT, "plan": plan}).encode())
            for entry in listed:
                if stored := self._swift.get(container, entry.name):
                    _add(tar, entry.name, stored.content)
        name = f"{plan}/{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{state}.tar"
        self._swift.put_container(names.BACKUPS)
        self._swift.put(names.BACKUPS, name, packed.getvalue())
        return name, True

    def keep_newest(self, plan: str, keep: int) -> None:
        self._swift.delete_many(names.BACKUPS, self.of_plan(plan)[:-keep])

    def unpack(self, backup: str, plan: str) -> None:
        """Fill the history container of a plan that is about to be made."""
        stored = None if path_fault(backup) else self._swift.get(names.BACKUPS, backup, 2 * MAX_BYTES)
        if stored is None:
            raise NotFound(f"Container {names.BACKUPS} has no backup {backup}.")
        objects = _members(stored.content, backup)
        original = versioned(objects[_HEADER], FORMAT, backup)["plan"]
        # Deployments and servers belong to the stack, which goes by the plan's name.
        wanted = names.BACKED_UP if original == plan else names.LOG_PREFIX
        uploads = [Upload(name, each, {}) for name, each in objects.items() if name.startswith(wanted)]
        self._swift.put_container(names.history_container(plan))
        self._swift.put_many(names.history_container(plan), uploads)


def _add(tar: tarfile.TarFile, name: str, content: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(content)
    tar.addfile(member, io.BytesIO(content))


def _members(content: bytes, backup: str) -> dict[str, bytes]:
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
            plain = (
                each for each in tar if each.isfile() and not each.issparse() and not path_fault(each.name)
            )
            found = {each.name: file.read() for each in plain if (file := tar.extractfile(each))}
    except tarfile.TarError:
        found = {}
    if _HEADER not in found or not any(name.endswith(".manifest") for name in found):
        raise InvalidArchive(f"{backup} is damaged, or is no backup of a plan.")
    return found
