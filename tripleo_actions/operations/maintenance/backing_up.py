"""Backing plans up, restoring them, and summing up work on many plans."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import NotFound, Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DamagedHistory, InvalidArchive, MaintenanceFailed, PlanExists, PlanNotFound
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import commit_change, make_origin, open_plans
from tripleo_actions.operations.deploying import claims
from tripleo_actions.operations.editing import revisions
from tripleo_actions.operations.maintenance.mending import RecordDamage
from tripleo_actions.operations.maintenance.repair import repair_locked
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan.files import Plan
from tripleo_actions.store import names
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.recovery.backups import Backup, Backups, parse_lineage
from tripleo_actions.store.revisions.history import History, note_change

_MESSAGE_KEPT = 1000


def back_up(call: Call, container: str, keep: int | None) -> results.BackedUp:
    backups = Backups(call.cloud.swift)
    with open_plans(call).editing(container) as checkout:
        if not checkout.number:
            message = f"Plan {container} is empty."
            return {"message": message, "backup": None, "changed": False, "backups": [], "warnings": []}
        checkout.flush(make_origin(call, ""))
        name, is_new = backups.make(container)
        kept = backups.keep_newest(container, keep, name)
        if is_new:
            note_change(container, checkout.number, call.credentials.execution_id, f"backed up as {name}")
    message = f"Backed up as {name}." if is_new else f"Unchanged since {name}."
    return {
        "message": " ".join([message, *map(str, checkout.warnings[:3])]),
        "backup": name,
        "changed": is_new,
        "backups": kept,
        "warnings": [warning.to_dict() for warning in checkout.warnings],
    }


def list_own_backups(call: Call, container: str) -> list[str]:
    """Oldest first. While a plan exists, those of an earlier plan of its name are not its own."""
    found = Backups(call.cloud.swift).of_plan(container)
    with suppress(PlanNotFound, DamagedHistory):
        checkout = open_plans(call).read(container)
        if checkout.head:
            own = {checkout.lineage, checkout.head.manifest.follows}
            return [name for name in found if parse_lineage(name) in own]
    return found


def list_backups(call: Call, container: str | None) -> list[dict[str, Any]]:
    found, own = [], list_own_backups(call, container) if container else None
    for entry in call.cloud.swift.listing(names.BACKUPS, f"{container}/" if container else "") or []:
        plan, _, rest = entry.name.partition("/")
        # Anyone in the project can put other objects there.
        with suppress(ValueError):
            made = datetime.strptime(rest.partition("-")[0], "%Y%m%dT%H%M%S.%fZ").replace(tzinfo=timezone.utc)
            facts = {"created_at": made.isoformat(), "bytes": entry.size}
            is_former = own is not None and entry.name not in own
            found.append({"backup": entry.name, "plan": plan, **facts, "of_former_plan": is_former})
    return sorted(found, key=lambda entry: str(entry["created_at"]), reverse=True)


def restore(
    call: Call, container: str, backup_name: str | None, replace: bool, with_passwords: bool, edit: Edit
) -> results.WentBack:
    backups, plans = Backups(call.cloud.swift), open_plans(call)
    name = backup_name or next(reversed(list_own_backups(call, container)), None)
    if name is None:
        raise NotFound(f"Plan {container} has no backup.")
    opened = backups.open(name)
    try:
        saved = opened.plan(container)
    except InvalidArchive as error:
        if whole := backups.find_newest_whole(name.partition("/")[0]):
            raise InvalidArchive(
                f"{name} is damaged. The newest whole backup is {whole}", error.problems
            ) from None
        raise
    with plans.lock(container):
        if edit.dry_run or edit.expected_revision is not None:
            # Only a plan that exists has something to compare with.
            plans.require(container)
        found, history = plans.finish_deletion(container), History(call.cloud.swift, container)
        tip = history.tip()
        if found.headers is None:
            # An interrupted restore leaves only what the backup holds, and no mark.
            if tip.complete is None and tip.head in (None, *opened.log):
                return _restore_history(call, opened, container)
            repair_locked(call, found)
        elif not (found.is_plan and replace) and not history.find_made_by(tip, call.task_key):
            raise PlanExists(
                f"A plan or a container named {container} already exists. With `replace`, a plan takes "
                "the backup's files as a new revision. If the plan is damaged, run repair_plan."
            )
        claims.refuse_if_held(PlanContext(call, container))
        return _restore_files(call, opened, saved, replace, with_passwords, edit)


def _restore_history(call: Call, opened: Backup, container: str) -> results.WentBack:
    swift = call.cloud.swift
    Backups(swift).unpack(opened, container)
    # A listing may not show the upload yet.
    History(swift, container).point_to(opened.head)
    checkout = Checkout(swift, container, marked=False)
    checkout.revive(make_origin(call, f"Restore backup {opened.name}"))
    # The stack may have been deployed again since the backup.
    of_records = RecordDamage.find(call, container)
    unknown = of_records.list_losses()
    of_records.mend()
    broken = [revision.name.number for revision in opened.audit.revisions if not revision.is_whole]
    warnings = [Problem(f"Revision {number} is damaged in the backup, and is left out.") for number in broken]
    warnings += unknown
    restored = f"Plan {container} is restored from {opened.name}."
    return {
        "message": " ".join([restored, *map(str, warnings[:3])]),
        "summary": restored,
        "revision": checkout.number,
        "revision_id": checkout.revision_id(),
        "changed": True,
        "diff": {},
        "passwords_rolled_back": [],
        "warnings": [warning.to_dict() for warning in warnings],
    }


def _restore_files(
    call: Call, opened: Backup, saved: Plan, asked: bool, with_passwords: bool, edit: Edit
) -> results.WentBack:
    """The backup's newest files become the next revision, so all that the plan had stays in its history."""
    checkout = Checkout(call.cloud.swift, saved.name)
    last_checked, before = checkout.last_checked() or checkout.plan, checkout.number

    change = revisions.make_change_back(f"Restore backup {opened.name}", lambda: saved, with_passwords)
    outcome = commit_change(call, checkout, edit, change)
    message = f"Plan {saved.name} is restored from {opened.name}, and is at revision {outcome.revision}."
    if outcome.changed and outcome.revision > before:
        message += (
            "" if asked else f" Its history had survived in {names.name_history_container(saved.name)}."
        )
        message += f" What it had before is revision {outcome.revision - 1}, which rollback brings back."
    return revisions.report_going_back(outcome, last_checked, message)


def sum_up(what: str, outcomes: Mapping[str, Mapping[str, Any]]) -> results.Outcome:
    """Fail, naming each, unless every outcome is a success or was skipped."""
    skipped = [name for name, outcome in outcomes.items() if outcome.get("status") == "SKIPPED"]
    failed = [
        Problem(str(outcome.get("message"))[:_MESSAGE_KEPT], field=name)
        for name, outcome in outcomes.items()
        if outcome.get("status") not in ("SUCCESS", "SKIPPED")
    ]
    if failed:
        raise MaintenanceFailed(f"{what}: {len(failed)} of {len(outcomes)} failed", failed)
    gone = f" Skipped, as they are deleted or busy: {', '.join(skipped[:20])}." if skipped else ""
    return {"message": f"{what}: {len(outcomes) - len(skipped)} done, none failed.{gone}"}
