"""Backups: each is a tar of a plan's whole history, kept apart from the plan."""

import hashlib
import io
import json
import re
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import cache

from overcloud_pack.caching import cached_property
from overcloud_pack.errors import LimitExceeded, NotFound, Problem, ServiceUnavailable, suggest_name
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import DamagedHistory, InvalidArchive
from tripleo_actions.plan.archives.tree import find_path_fault
from tripleo_actions.plan.files import Plan
from tripleo_actions.store import names
from tripleo_actions.store.names import LogName
from tripleo_actions.store.records.servers import mark_as_restored
from tripleo_actions.store.recovery import audit
from tripleo_actions.store.recovery.audit import Audit
from tripleo_actions.store.revisions import packs
from tripleo_actions.store.revisions.history import History
from tripleo_actions.store.revisions.manifest import FIRST_LINEAGE, parse_versioned

FORMAT = 1
MAX_BYTES = 192 * 2**20

_HEADER = "backup.json"
_LINEAGE_IN_NAME = re.compile(r"Z-(\w+)-\w+\.tar$")


@dataclass
class Backup:
    """The objects that could be read from one backup, which may be damaged."""

    name: str
    original: str | None
    """The plan that it was made of."""
    objects: dict[str, bytes]

    @cached_property
    def log(self) -> list[LogName]:
        return sorted(filter(None, map(LogName.parse, self.objects)), key=str)

    @property
    def head(self) -> LogName | None:
        return next((name for name in self.log if name.is_manifest), None)

    @cached_property
    def audit(self) -> Audit:
        return Audit(self.objects.get, self.head, self.log)

    def plan(self, name: str) -> Plan:
        """The newest revision. Raises if that is not whole."""
        newest = self.audit.revisions[0] if self.original and self.head else None
        if newest is None or not newest.is_whole:
            causes = [Problem(cause, name) for name, cause in self.audit.damaged.items()]
            raise InvalidArchive(f"{self.name} is damaged, or is no backup of a plan.", causes)
        return self.audit.plan(name, newest.manifest, self.audit.entries(newest) or {})

    def copies(self) -> Iterator[tuple[str, bytes]]:
        """Manifests by name, and contents by digest."""
        for name in self.log:
            if not name.is_manifest:
                yield from packs.list_members(self.objects[str(name)])
            elif audit.decode_manifest(self.objects[str(name)], name):
                yield str(name), self.objects[str(name)]

    def make_history_for(self, plan: str) -> dict[str, bytes]:
        """The revisions that are whole. Deployments and servers belong to the stack of the plan's name."""
        kept = [
            *(str(revision.name) for revision in self.audit.revisions if revision.is_whole),
            *self.audit.needed,
        ]
        log = {
            name: self.audit.mended(name) if name in self.audit.damaged else self.objects[name]
            for name in kept
        }
        records = {
            name: other_object
            for name, other_object in self.objects.items()
            if name.startswith(names.RECORDS) and _is_json(other_object)
        }
        return {name: item for name, item in log.items() if item} | (
            mark_as_restored(records) if plan == self.original else {}
        )


class Backups:
    def __init__(self, swift: ObjectStore) -> None:
        self._swift = swift

    def of_plan(self, plan: str) -> list[str]:
        """Oldest first."""
        return [entry.name for entry in self._swift.listing(names.BACKUPS, f"{plan}/") or []]

    def make(self, plan: str) -> tuple[str, bool]:
        """A backup of the history that reads back whole, and whether it is new. Needs the plan's lock."""
        content, lineage = self._pack(plan)
        state = hashlib.sha256(content).hexdigest()[:16]
        ending = f"-{state}.tar" if lineage == FIRST_LINEAGE else f"-{lineage}-{state}.tar"
        for newest in self.of_plan(plan)[-1:]:
            if newest.endswith(ending) and self._read(newest) == content:
                return newest, False
        name = f"{plan}/{datetime.now(timezone.utc):%Y%m%dT%H%M%S.%fZ}{ending}"
        self._swift.put_container(names.BACKUPS)
        self._swift.put(names.BACKUPS, name, content)
        if self._read(name) != content:
            self._swift.delete_many(names.BACKUPS, [name])
            raise ServiceUnavailable(f"Backup {name} did not read back as it was written.")
        return name, True

    def keep_newest(self, plan: str, keep: int | None, newest: str) -> list[str]:
        """Returns those that stay. So does the last backup of each earlier plan of this name."""
        known = [name for name in self.of_plan(plan) if name != newest] + [newest]
        kept = {*known[-(keep or len(known)) :], *{parse_lineage(name): name for name in known}.values()}
        self._swift.delete_many(names.BACKUPS, [name for name in known if name not in kept])
        return sorted(kept)

    def open(self, backup: str) -> Backup:
        content = None if find_path_fault(backup) else self._read(backup)
        if content is None:
            similar = suggest_name(backup, self.of_plan(backup.partition("/")[0]))
            raise NotFound(f"Container {names.BACKUPS} has no backup {backup}{similar}.")
        objects, original = _read_members(content), None
        with suppress(ValueError, KeyError):
            original = parse_versioned(objects[_HEADER], FORMAT, backup)["plan"]
        return Backup(backup, original, objects)

    def read_newest_files(self, plan: str, lineage: str | None) -> Plan | None:
        """The plan as it is in the newest backup of that lineage that is whole."""
        for name in reversed(self.of_plan(plan) if lineage else []):
            with suppress(NotFound, InvalidArchive):
                if parse_lineage(name) == lineage:
                    return self.open(name).plan(plan)
        return None

    def find_newest_whole(self, plan: str) -> str | None:
        for name in reversed(self.of_plan(plan)):
            with suppress(NotFound, InvalidArchive):
                self.open(name).plan(plan)
                return name
        return None

    def unpack(self, opened: Backup, plan: str) -> None:
        """Fill the history container of a plan that is about to be made."""
        opened.plan(plan)
        History(self._swift, plan).put_objects(opened.make_history_for(plan))

    def _pack(self, plan: str) -> tuple[bytes, str]:
        """What goes in follows from the head's manifest, since a listing may lack some of it."""
        container, history = names.name_history_container(plan), History(self._swift, plan)
        listed = [
            listed
            for listed in self._swift.listing(container) or []
            if listed.name.startswith(names.BACKED_UP)
        ]
        if sum(entry.size for entry in listed) > MAX_BYTES:
            raise LimitExceeded(f"The history of plan {plan} is over {MAX_BYTES} bytes. Prune it first.")
        read, tip = cache(audit.make_reader(self._swift, plan)), history.tip()
        found = Audit(read, history.find_newer_than(tip) or tip.head, history.log())
        if found.damaged or not (newest := next((revision.manifest for revision in found.revisions), None)):
            causes = [Problem(cause, f"{container}/{name}") for name, cause in found.damaged.items()]
            raise DamagedHistory(
                f"Plan {plan} is not backed up, and its older backups stay. Run repair_plan", causes
            )
        records = (listed.name for listed in listed if listed.name.startswith(names.RECORDS))
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            _add(tar, _HEADER, json.dumps({"format": FORMAT, "plan": plan}).encode())
            for name in sorted(
                {*(str(revision.name) for revision in found.revisions), *found.needed, *records}
            ):
                if (content := read(name)) is not None:
                    _add(tar, name, content)
        return packed.getvalue(), newest.lineage

    def _read(self, backup: str) -> bytes | None:
        stored = self._swift.get(names.BACKUPS, backup, 2 * MAX_BYTES)
        return stored.content if stored else None


def parse_lineage(backup: str) -> str:
    return found[1] if (found := _LINEAGE_IN_NAME.search(backup)) else FIRST_LINEAGE


def _add(tar: tarfile.TarFile, name: str, content: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(content)
    tar.addfile(member, io.BytesIO(content))


def _read_members(content: bytes) -> dict[str, bytes]:
    """As far as the archive goes, with the part of its last member that is there."""
    found = {}
    with suppress(tarfile.TarError), tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
        for info in tar:
            if info.isfile() and not info.issparse() and not find_path_fault(info.name):
                found[info.name] = content[info.offset_data : info.offset_data + info.size]
    return found


def _is_json(content: bytes) -> bool:
    with suppress(ValueError):
        return json.loads(content) is not None
    return False
