"""The names of containers and objects."""

import hashlib
import re
import secrets
from dataclasses import dataclass, replace

from typing_extensions import Self

PLAN_MARKER = "x-container-meta-usage-tripleo"
DELETING_MARKER = "x-container-meta-overcloud-pack-deleting"
DESCRIPTION = "x-container-meta-overcloud-pack-plan"
"""The plan's lineage and layout, for when its history is lost."""
ORIGIN = "x-container-meta-overcloud-pack-origin"
"""Tells a plan that tripleo-common made from one that a client filled, which look alike."""
STACK = "x-container-meta-overcloud-pack-stack"
"""The id of the plan's stack, and whether it is under a policy, for when the records are lost."""
SYSTEMS = "overcloud-pack.systems"
EXPORTS = "plan-exports"
BACKUPS = "overcloud-pack.backups"

LOG_PREFIX = "log/"
COMPLETE = "complete"
WRITER = "writer"
CLAIMS_PREFIX = "claims/"
SET_ASIDE_PREFIX = "damaged/"
DEPLOYMENTS_PREFIX = "deployments/"
ACTIVITY_PREFIX = "activity/"
HOLDER_PREFIX = "holder/"
SERVERS_PREFIX = "servers/"
RECORDS = (DEPLOYMENTS_PREFIX, SERVERS_PREFIX)
BACKED_UP = (LOG_PREFIX, *RECORDS)

_LAST = 9_999_999_999
_ENTRY = re.compile(rf"{LOG_PREFIX}(\d{{10}})\.(\d+)\.(\w+)\.(\w+)\.(manifest|pack)")


def name_history_container(plan: str) -> str:
    return f"{plan}.revisions"


def name_side_containers(plan: str) -> dict[str, re.Pattern[str]]:
    """Those that tripleo-common keeps beside a plan, and the names of the objects that it puts there."""
    return {
        f"{plan}-messages": re.compile(r"deployment_status\.yaml|tripleo\.[\w.]+/[\d_:-]+\.yaml"),
        f"{plan}-swift-rings": re.compile(r"swift-rings\.tar\.gz(-\d+)?"),
    }


def export_object(plan: str, revision: int | None, with_passwords: bool, task: str) -> str:
    """The name is one export's alone, so that a link goes on serving what it was made for."""
    parts = (plan, revision and f"revision-{revision}", not with_passwords and "no-passwords", task[:12])
    return ".".join(part for part in (*parts, "tar.gz") if part)


def set_aside(name: str, content: bytes) -> str:
    """Where a repair keeps what it replaces or removes."""
    return f"{SET_ASIDE_PREFIX}{hashlib.sha256(content).hexdigest()[:8]}/{name}"[:1024]


def claim_object(epoch: int) -> str:
    return CLAIMS_PREFIX + format_countdown(epoch)


def make_id() -> str:
    return secrets.token_hex(6)


def format_countdown(number: int) -> str:
    """Swift lists names in rising order, so this puts the newest first."""
    return f"{_LAST - number:010}"


def parse_countdown(text: str) -> int:
    return _LAST - int(text)


@dataclass(frozen=True)
class LogName:
    """Names one try at a revision: its pack, or its manifest. No two writes share a name."""

    epoch: int
    """Rises with every try, so it orders writers even when one of them has lost its lock."""
    number: int
    task: str
    writer: str
    kind: str = "manifest"

    @classmethod
    def parse(cls, name: str) -> Self | None:
        if not (match := _ENTRY.fullmatch(name)):
            return None
        return cls(parse_countdown(match[1]), int(match[2]), match[3], match[4], match[5])

    @property
    def is_manifest(self) -> bool:
        return self.kind == "manifest"

    @property
    def pack(self) -> Self:
        return replace(self, kind="pack")

    @property
    def manifest(self) -> Self:
        return replace(self, kind="manifest")

    def __str__(self) -> str:
        return (
            f"{LOG_PREFIX}{format_countdown(self.epoch)}.{self.number}.{self.task}.{self.writer}.{self.kind}"
        )
