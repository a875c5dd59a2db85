"""Finding what is damaged in a plan's containers, and getting the plan back."""

from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import PackError, Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DamagedHistory
from tripleo_actions.operations.changes import make_origin, open_plans
from tripleo_actions.operations.deploying import claims
from tripleo_actions.operations.maintenance.mending import RecordDamage
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.diff.semantic import MOST_LISTED
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake import carry_over_policy, carry_over_secrets
from tripleo_actions.store import names
from tripleo_actions.store.container import Container
from tripleo_actions.store.recovery.repair import Repair
from tripleo_actions.store.recovery.salvage import Salvage


def verify(call: Call, name: str) -> results.Verified:
    plans = open_plans(call)
    with plans.lock(name):
        found = _salvage(call, plans.container(name), use_backups=False)
        of_records = RecordDamage.find(call, name)
        if damage := [*_list_damage(found), *of_records.problems]:
            raise DamagedHistory(f"Plan {name} is damaged, and repair_plan rebuilds it", damage)
        with_edits = plans.read(name)
    warnings = [*with_edits.warnings, *_cut_files(found), *of_records.warnings]
    if with_edits.head and (with_edits.direct_edits or with_edits.head.manifest.outside):
        try:
            validate_and_render(with_edits.plan)
        except PackError as error:
            cure = "Run repair_plan" if found.put_back else "Mend them, or roll back"
            causes = [*_cut_files(found), *(error.problems or [Problem(error.message)])]
            raise DamagedHistory(f"Direct edits in Swift have broken plan {name}. {cure}", causes) from None
    revisions = len(found.audit.revisions)
    message = f"Plan {name} is whole: {revisions} revisions and {len(found.objects)} objects were read."
    return {
        "message": f"{message} See `warnings`." if warnings else message,
        "revision": with_edits.number,
        "revisions": revisions,
        "direct_edits": with_edits.direct_edits[:MOST_LISTED],
        "warnings": _list_problems(warnings),
    }


def repair(call: Call, name: str, dry_run: bool) -> results.Repaired:
    plans = open_plans(call)
    with plans.lock(name):
        return repair_locked(call, plans.container(name), dry_run)


def repair_locked(call: Call, container: Container, dry_run: bool = False) -> results.Repaired:
    found, name = _salvage(call, container, use_backups=True), container.name
    damage = [*_list_damage(found), *_cut_files(found)]
    plan, outside, warnings = _recover_passwords(found), False, []
    if plan is not found.plan and PLAN_ENVIRONMENT not in found.put_back:
        damage.append(Problem("was unreadable, or had lost passwords", PLAN_ENVIRONMENT))
    try:
        plan = validate_and_render(plan)[0]
    except PackError as error:
        outside = True
        warnings.append(Problem(f"The plan opens, but needs an update or a rollback. {error.message}"))
    work = Repair(call.cloud.swift, found, plan, outside)
    of_records = RecordDamage.find(call, name)
    if found.backup:
        # The backup's records come back with its history, and the stack's may be among them.
        of_records.orphan = None
    faults, revision = [*damage, *of_records.problems], found.number
    losses, set_aside = (_list_losses(work), [*work.set_aside]) if damage else ([], [])
    if faults and not dry_run:
        claims.refuse_if_held(PlanContext(call, name))
        if damage:
            revision = work.carry_out(make_origin(call, "Repair the plan"))
            of_records = RecordDamage.find(call, name)
    losses += of_records.list_losses()
    if not faults:
        message = f"Plan {name} needs no repair."
    elif dry_run:
        message = f"Dry run: nothing was stored. A repair would mend {len(faults)} faults of plan {name}."
    else:
        of_records.mend()
        message = f"Plan {name} is repaired, and is at revision {revision}."
    if faults:
        lost = "; ".join(str(loss).rstrip(".") for loss in losses[:3])
        message += f" Not everything can be saved; see `lost`: {lost}." if lost else " Nothing is lost."
    if outside:
        message += " Its files are not valid; see `warnings`."
    return {
        "message": message,
        "changed": bool(faults),
        "revision": revision,
        "damaged": _list_problems(faults),
        "lost": _list_problems(losses),
        "set_aside": [*set_aside, *of_records.set_aside][:MOST_LISTED],
        "backups": found.backups_used,
        "warnings": _list_problems([*warnings, *work.warnings, *of_records.warnings]),
    }


def _salvage(call: Call, container: Container, use_backups: bool) -> Salvage:
    if not container.is_being_deleted:
        found = Salvage(call.cloud.swift, container, use_backups)
        # A container that merely has the name of a backup is somebody else's.
        if container.is_plan or found.tip.head or (found.backup and not found.is_foreign):
            return found
    raise open_plans(call).make_not_found_error(container)


def _list_damage(found: Salvage) -> list[Problem]:
    history = names.name_history_container(found.name)
    problems = []
    if not found.container.is_plan:
        cause = "is missing" if found.container.headers is None else "is not marked as a plan"
        problems.append(Problem(f"the plan's container {cause}", found.name))
    if found.tip.head is None and (found.backup or found.number or found.container.lineage):
        problems.append(Problem("the plan's history is missing", history))
    elif found.tip.head and not (found.tip.complete or found.tip.newer):
        problems.append(Problem("is missing or damaged", f"{history}/{names.COMPLETE}"))
    elif found.tip.head and found.tip.complete != found.tip.head:
        problems.append(Problem("a crash or a quota left the plain objects out of date", found.name))
    faults = {} if found.backup else found.audit.damaged
    faults |= {str(name): "is no manifest" for name in found.strays}
    return [*problems, *(Problem(cause, f"{history}/{name}") for name, cause in faults.items())]


def _cut_files(found: Salvage) -> list[Problem]:
    return [
        Problem("was deleted or cut short in Swift; a repair puts it back", path) for path in found.put_back
    ]


def _list_losses(work: Repair) -> list[Problem]:
    found = work.found
    losses = [
        Problem(
            f"its newest content is gone; it is as in revision {older}" if older else "no copy is left", path
        )
        for path, older in found.lost.items()
        if path not in work.plan or (older and work.plan.digest(path) == found.recorded.digest(path))
    ]
    if PLAN_ENVIRONMENT in {loss.file for loss in losses} or PLAN_ENVIRONMENT not in work.plan:
        losses.insert(
            0, Problem("Values and passwords may be missing or out of date. Preview before you deploy.")
        )
    newest = found.head.name.number if found.head else 0
    losses += [
        Problem("is not in the container, so a lost revision may have removed it. Older ones have it", path)
        for path in found.removed
    ]
    if not (found.head and found.head.has_index and newest >= found.number) and work.plan.compact:
        losses.append(Problem("Files that only the lost revisions held are gone or out of date."))
    numbers = sorted({name.number for name in work.lost_revisions})
    if numbers:
        losses.append(Problem(f"These revisions can no longer be opened: {', '.join(map(str, numbers))}."))
    if found.tip.head is None:
        since = f"after revision {newest}, the backup's newest," if found.backup else "that the plan had"
        losses += [Problem(f"The revisions and deployment records {since} are gone.")] * work.needs_revision
    return losses


def _recover_passwords(found: Salvage) -> Plan:
    plan, earlier = found.plan, found.last_checked
    if plan_environment.load_if_valid(earlier) is None or found.is_intact(PLAN_ENVIRONMENT):
        return plan
    if plan_environment.load_if_valid(plan) is None:
        return plan.changed({PLAN_ENVIRONMENT: earlier[PLAN_ENVIRONMENT]})
    return carry_over_policy.carry_over(
        carry_over_secrets.put_back_dropped_passwords(plan, earlier, maybe_cut=True), earlier
    )


def _list_problems(problems: list[Problem]) -> list[dict[str, Any]]:
    return [problem.to_dict() for problem in problems[:MOST_LISTED]]
