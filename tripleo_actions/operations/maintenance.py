"""Backing plans up, restoring them, and summing up work on many plans."""

from collections.abc import Mapping
from typing import Any

from overcloud_pack.action import Call
from overcloud_pack.errors import NotFound, Problem
from tripleo_actions.errors import MaintenanceFailed
from tripleo_actions.operations.changes import origin_of, plans_of
from tripleo_actions.store.backups import Backups
from tripleo_actions.store.checkout import Checkout

_MESSAGE_KEPT = 1000


def backup(call: Call, container: str, keep: int) -> dict[str, Any]:
    backups = Backups(call.cloud.swift)
    with plans_of(call).editing(container) as checkout:
        if not checkout.number:
            return {"message": f"Plan {container} is empty.", "backup": None, "changed": False, "backups": []}
        checkout.settle(origin_of(call, ""))
        name, is_new = backups.make(container)
        backups.keep_newest(container, keep)
    message = f"Backed up as {name}." if is_new else f"Unchanged since {name}."
    return {"message": message, "backup": name, "changed": is_new, "backups": backups.of_plan(container)}


def restore(call: Call, container: str, backup_name: str | None) -> dict[str, Any]:
    backups = Backups(call.cloud.swift)
    name = backup_name or next(reversed(backups.of_plan(container)), None)
    if name is None:
        raise NotFound(f"Plan {container} has no backup.")
    origin = origin_of(call, f"Restore backup {name}")
    with plans_of(call).starting(container, call.task_key, filled=False) as checkout:
        if checkout.head:
            checkout.settle(origin)
        else:
            backups.unpack(name, container)
            checkout = Checkout(call.cloud.swift, container, marked=False)
            checkout.revive(origin)
    return {"message": f"Plan {container} is restored from {name}.", "revision": checkout.number}


def summary(what: str, outcomes: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Fail, naming each, unless every outcome is a success."""
    told = {name: str(each.get("message"))[:_MESSAGE_KEPT] for name, each in outcomes.items()}
    failed = [
        Problem(told[name], field=name) for name, each in outcomes.items() if each.get("status") != "SUCCESS"
    ]
    if failed:
        raise MaintenanceFailed(f"{what}: {len(failed)} of {len(outcomes)} failed", failed)
    return {"message": f"{what}: {len(outcomes)} done, none failed."}
