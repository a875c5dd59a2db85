"""What one engine or executor has. Nothing in it is secret."""

import hashlib
import socket
from importlib import metadata
from typing import Any

from cryptography.fernet import Fernet
from oslo_config import cfg
from pydantic import BaseModel

from overcloud_pack.config import settings
from overcloud_pack.engine import releases

DISTRIBUTION = "overcloud-pack"
_PACKAGES = ("murano_actions", "overcloud_pack", "tripleo_actions")

# Read on import, as the code is: an upgrade shows only once the process has restarted.
VERSION = metadata.version(DISTRIBUTION)
_TOOZ = metadata.version("tooz")
_ENTRY_POINTS = metadata.entry_points(group="mistral.actions")
ACTIONS = frozenset(point.name for point in _ENTRY_POINTS if point.module.startswith(_PACKAGES))


class Node(BaseModel):
    name: str
    version: str
    actions: list[str]
    contested_actions: list[str]
    """Names of ours that another package registers too."""
    keys: list[str | None]
    """A digest of each sealing key, or None for one that is no Fernet key."""
    recovery_seconds: int | None
    """The longest that a dead executor's action goes unnoticed. None if heartbeats are off."""
    scheduler: str
    field_limit_kb: int
    publishers: list[str]
    mistral: str = "unknown"
    tooz: str = "unknown"
    """A node with release 0.1 of the pack tells neither version."""

    @property
    def release(self) -> releases.Release:
        return releases.Release(self.mistral)


def name(server: str) -> str:
    conf: Any = cfg.CONF
    return f"{server} {conf[server].host} on {socket.gethostname()}"


def describe(server: str) -> Node:
    """`server` is "engine" or "executor"."""
    conf: Any = cfg.CONF
    foreign = {point.name for point in _ENTRY_POINTS if not point.module.startswith(_PACKAGES)}
    return Node(
        name=name(server),
        version=VERSION,
        actions=sorted(ACTIONS),
        contested_actions=sorted(ACTIONS & foreign),
        keys=[_compute_digest(key) for key in settings.sealing_keys],
        recovery_seconds=_compute_recovery_seconds(conf.action_heartbeat),
        scheduler=conf.scheduler_type,
        field_limit_kb=conf.engine.execution_field_size_limit_kb,
        publishers=[str(publisher.get("type")) for publisher in conf.notifier.notify or []],
        mistral=releases.find_installed().version,
        tooz=_TOOZ,
    )


def _compute_digest(key: str) -> str | None:
    try:
        Fernet(key)
    except ValueError:
        return None
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def _compute_recovery_seconds(heartbeat: Any) -> int | None:
    interval, missed = heartbeat.check_interval, heartbeat.max_missed_heartbeats
    return heartbeat.first_heartbeat_timeout + interval * (missed + 1) if interval and missed else None
