"""Checks of what the engines and executors say of themselves."""

from collections.abc import Iterator

from overcloud_pack.doctor.findings import Finding
from overcloud_pack.doctor.installation import Installation
from overcloud_pack.doctor.node import ACTIONS, DISTRIBUTION, VERSION

_RECOVERY_SECONDS = 55
_FIELD_LIMIT_KB = 1024
_INSTALL = (
    f"pip install {DISTRIBUTION}=={VERSION} in Mistral's environment on every node, and restart Mistral."
)
_NEW_KEY = "python -c 'from cryptography.fernet import Fernet; print(Fernet.generate_key().decode())'"


def actions(installation: Installation) -> Iterator[Finding]:
    census = installation.census
    for failure in sorted(census.failures):
        yield Finding(f"A node lacks the pack, or does not answer. {failure}", _INSTALL)
    for node in census.nodes:
        if node.version != VERSION:
            yield Finding(f"The {node.name} runs {node.version}, and this command is {VERSION}.", _INSTALL)
        if missing := sorted(ACTIONS.difference(node.actions)):
            yield Finding(f"The {node.name} lacks {', '.join(missing)}.", _INSTALL)
        if node.contested_actions:
            yield Finding(
                f"Another package gives the {node.name} its own {', '.join(node.contested_actions)}.",
                "Uninstall it (tripleo-common has these names), and restart Mistral.",
            )


def sealing_key(installation: Installation) -> Iterator[Finding]:
    census = installation.census
    sealing = {key for engine in census.engines.values() for key in engine.keys[:1] if key}
    for node in census.nodes:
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


def shared_locks(installation: Installation) -> Iterator[Finding]:
    executors = installation.census.executors.values()
    services = sorted({executor.lock_service for executor in executors})
    cure = (
        "Set lock_url in [overcloud_pack] to one postgresql://, redis:// or etcd3+https:// URL on every node."
    )
    if len(executors) > 1 and any(service.startswith("file:") for service in services):
        yield Finding(f"There are {len(executors)} executors, and a file lock serves only one host.", cure)
    elif len(services) > 1:
        yield Finding(f"The executors take their locks in different places: {', '.join(services)}.", cure)


def heartbeats(installation: Installation) -> Iterator[Finding]:
    census = installation.census
    cure = (
        "In [action_heartbeat] on every node, set check_interval = 4, max_missed_heartbeats = 5 "
        "and first_heartbeat_timeout = 15."
    )
    for node in census.nodes:
        if node.recovery_seconds is None:
            yield Finding(f"The {node.name} has heartbeats off, so a lost task hangs for ever.", cure)
        elif node.recovery_seconds > _RECOVERY_SECONDS:
            problem = (
                f"By the settings of the {node.name}, a lost task waits up to {node.recovery_seconds} s."
            )
            yield Finding(problem, cure, is_fault=len(census.executors) > 1)
    for engine in census.engines.values():
        if engine.scheduler != "default":
            yield Finding(
                f"The {engine.name} has the {engine.scheduler} scheduler, whose jobs can die with an engine.",
                "Set scheduler_type = default in [DEFAULT] on every node.",
                is_fault=len(census.engines) > 1,
            )


def result_size(installation: Installation) -> Iterator[Finding]:
    for engine in installation.census.engines.values():
        if 0 <= engine.field_limit_kb < _FIELD_LIMIT_KB:
            yield Finding(
                f"The {engine.name} refuses inputs and results over {engine.field_limit_kb} KB.",
                f"Set execution_field_size_limit_kb in [engine] to {_FIELD_LIMIT_KB} or more.",
            )


def secrets_in_logs(installation: Installation) -> Iterator[Finding]:
    for node in installation.census.nodes:
        if node.logs_values:
            yield Finding(
                f"The {node.name} logs the start of each input and result, which may hold a password.",
                "Add workflow_trace=WARN and mistral.rpc.clients=WARN to default_log_levels in [DEFAULT].",
                is_fault=False,
            )
