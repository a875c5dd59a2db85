"""Checks of what the engines and executors say of themselves."""

from collections.abc import Iterator

from overcloud_pack.doctor.findings import Finding
from overcloud_pack.doctor.installation import Installation
from overcloud_pack.doctor.node import ACTIONS, DISTRIBUTION, VERSION
from overcloud_pack.engine.releases import TESTED

_RECOVERY_SECONDS = 55
_FIELD_LIMIT_KB = 1024
_NEW_KEY = "python -c 'from cryptography.fernet import Fernet; print(Fernet.generate_key().decode())'"


def check_actions(installation: Installation) -> Iterator[Finding]:
    inventory = installation.inventory
    openstack = installation.release.openstack
    pinned = f", under the upper constraints of OpenStack {openstack}" if openstack else ""
    install = (
        f"pip install {DISTRIBUTION}=={VERSION} in Mistral's environment on every node{pinned}, "
        "and restart Mistral."
    )
    for failure in sorted(inventory.failures):
        yield Finding(f"A node lacks the pack, or does not answer. {failure}", install)
    for node in inventory.nodes:
        if node.version != VERSION:
            yield Finding(f"The {node.name} runs {node.version}, and this command is {VERSION}.", install)
        if missing := sorted(ACTIONS.difference(node.actions)):
            yield Finding(f"The {node.name} lacks {', '.join(missing)}.", install)
        if node.contested_actions:
            yield Finding(
                f"Another package gives the {node.name} its own {', '.join(node.contested_actions)}.",
                "Uninstall it (tripleo-common has these names), and restart Mistral.",
            )


def check_release(installation: Installation) -> Iterator[Finding]:
    for node in installation.inventory.nodes:
        if node.version == VERSION and not node.release.tested:
            yield Finding(
                f"The {node.name} runs Mistral {node.mistral}, on which the pack is not tested.",
                f"Use Mistral {min(TESTED)} to {max(TESTED)}, or a later pack. Until then, look for "
                "'goes on without the watchdog' in the engines' logs: failover may not work.",
                is_fault=False,
            )


def check_sealing_key(installation: Installation) -> Iterator[Finding]:
    inventory = installation.inventory
    sealing = {key for engine in inventory.engines.values() for key in engine.keys[:1] if key}
    for node in inventory.nodes:
        if not node.keys or None in node.keys:
            yield Finding(
                f"The {node.name} has no sealing key, or one that is not a Fernet key.",
                f"Set sealing_keys in [overcloud_pack], the same on every node. To make a key: {_NEW_KEY}",
            )
        elif sealing.difference(node.keys):
            yield Finding(
                f"The {node.name} cannot open what an engine seals.",
                "Give every node the same sealing_keys in [overcloud_pack], and restart Mistral.",
            )


def check_heartbeats(installation: Installation) -> Iterator[Finding]:
    inventory = installation.inventory
    cure = (
        "In [action_heartbeat] on every node, set check_interval = 4, max_missed_heartbeats = 5 "
        "and first_heartbeat_timeout = 15."
    )
    for node in inventory.nodes:
        if node.recovery_seconds is None:
            yield Finding(f"The {node.name} has heartbeats off, so a lost task hangs for ever.", cure)
        elif node.recovery_seconds > _RECOVERY_SECONDS:
            problem = (
                f"By the settings of the {node.name}, a lost task waits up to {node.recovery_seconds} s."
            )
            yield Finding(problem, cure, is_fault=len(inventory.executors) > 1)
    for engine in inventory.engines.values():
        if engine.scheduler != "default":
            yield Finding(
                f"The {engine.name} has the {engine.scheduler} scheduler, whose jobs can die with an engine.",
                "Set scheduler_type = default in [DEFAULT] on every node.",
                is_fault=len(inventory.engines) > 1,
            )


def check_result_size(installation: Installation) -> Iterator[Finding]:
    for engine in installation.inventory.engines.values():
        if 0 <= engine.field_limit_kb < _FIELD_LIMIT_KB:
            yield Finding(
                f"The {engine.name} refuses inputs and results over {engine.field_limit_kb} KB.",
                f"Set execution_field_size_limit_kb in [engine] to {_FIELD_LIMIT_KB} or more.",
            )
