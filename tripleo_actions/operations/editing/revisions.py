"""A plan's history: listing, comparing, going back and pruning."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from overcloud_pack import results
from overcloud_pack.errors import join_names
from overcloud_pack.framework.action import Call
from overcloud_pack.values import find_differing
from tripleo_actions import compose
from tripleo_actions.inputs import Edit
from tripleo_actions.operations import activity
from tripleo_actions.operations.changes import (
    Change,
    Outcome,
    commit_change,
    open_plans,
)
from tripleo_actions.operations.passwords import read_in_effect
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.diff.patches import make_patches
from tripleo_actions.plan.diff.semantic import MOST_LISTED
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.intake.carry_over_secrets import Arrival


def list_history(call: Call, container: str, limit: int, before: int | None) -> results.History:
    checkout = open_plans(call).read(container)
    lineage = checkout.history.lineage(checkout.tip.head) if checkout.tip.head else ()
    names = list(islice((name for name in lineage if before is None or name.number < before), limit + 1))
    message = f"Plan {container} is at revision {checkout.number}."
    if checkout.direct_edits:
        message += " That is a direct edit in Swift, which the next change records."
    return {
        "message": message,
        "revision": checkout.number,
        "revision_id": checkout.revision_id(),
        "revisions": [checkout.history.open(name).summary() for name in names[:limit]],
        "activity": activity.list_newest(call, container, min(limit, MOST_LISTED)) if before is None else [],
        "more": len(names) > limit,
        "direct_edits": checkout.direct_edits[:MOST_LISTED],
        "warnings": [warning.to_dict() for warning in checkout.warnings[:MOST_LISTED]],
    }


def compare(
    call: Call, container: str, old: int | None, new: int | None, text: bool = False
) -> results.Comparison:
    checkout = open_plans(call).read(container)
    new = new or checkout.number
    old = new - 1 if old is None else old
    sides = checkout.at(old) if old > 0 else Plan(container), checkout.at(new)
    found = compose.compare_plans(*sides)
    what = f"differ in: {', '.join(found).replace('_', ' ')}" if found else "are equal"
    return {
        "message": f"Revisions {old} and {new} {what}.",
        "from_revision": old,
        "to_revision": new,
        "diff": found,
        "patches": make_patches(*sides) if text else None,
    }


def rollback(call: Call, edit: Edit, revision: int, with_passwords: bool) -> results.WentBack:
    with open_plans(call).editing(edit.container) as checkout:
        last_checked = checkout.last_checked() or checkout.plan
        change = make_change_back(
            f"Roll back to revision {revision}", lambda: checkout.at(revision), with_passwords
        )
        outcome = commit_change(call, checkout, edit, change)
    message = (
        f"Plan {edit.container} has the files of revision {revision} again, "
        f"as revision {outcome.revision}. Its stack changes only when you deploy."
    )
    return report_going_back(outcome, last_checked, message)


def make_change_back(reason: str, older: Callable[[], Plan], with_passwords: bool) -> Change:
    return Change(
        reason,
        bring=lambda current: replace(older(), compact=current.compact),
        arrival=Arrival.OLDER | (Arrival.WITH_SECRETS if with_passwords else Arrival.FILES),
        whole_files=True,
    )


def report_going_back(outcome: Outcome, last_checked: Plan, message: str) -> results.WentBack:
    """The result of going back to older files."""
    in_use = outcome.before if plan_environment.load_if_valid(outcome.before) else last_checked
    old = read_in_effect(in_use) if plan_environment.load_if_valid(in_use) else {}
    passwords = sorted(find_differing(old, read_in_effect(outcome.plan)))
    if passwords:
        message += f" Passwords go back too: {join_names(passwords, 10)}."
    return {**outcome.result(message), "passwords_rolled_back": passwords}
