"""A plan's history: listing, comparing, going back and pruning."""

from dataclasses import replace
from itertools import islice
from typing import Any

from overcloud_pack.action import Call
from overcloud_pack.values import differing
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, carry_out, origin_of, plans_of, require_expected
from tripleo_actions.plan import environment
from tripleo_actions.plan.diff import MOST_LISTED, diff
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.deployments import Deployments

# How far back prune looks for the last deployment that succeeded.
_RECENT_DEPLOYMENTS = 50


def history(call: Call, container: str, limit: int, before: int | None) -> dict[str, Any]:
    checkout = plans_of(call).read(container)
    lineage = checkout.history.lineage(checkout.tip.head) if checkout.tip.head else ()
    names = list(islice((name for name in lineage if before is None or name.number < before), limit + 1))
    message = f"Plan {container} is at revision {checkout.number}."
    if checkout.direct_edits:
        message += " That is a direct edit in Swift, which the next change records."
    return {
        "message": message,
        "revision": checkout.number,
        "revisions": [checkout.history.open(name).summary() for name in names[:limit]],
        "more": len(names) > limit,
        "direct_edits": checkout.direct_edits[:MOST_LISTED],
    }


def compare(call: Call, container: str, old: int | None, new: int | None) -> dict[str, Any]:
    checkout = plans_of(call).read(container)
    new = new or checkout.number
    old = new - 1 if old is None else old
    found = diff(checkout.at(old) if old > 0 else Plan(container), checkout.at(new))
    what = f"differ in: {', '.join(found).replace('_', ' ')}" if found else "are equal"
    return {
        "message": f"Revisions {old} and {new} {what}.",
        "from_revision": old,
        "to_revision": new,
        "diff": found,
    }


def rollback(call: Call, edit: Edit, revision: int) -> dict[str, Any]:
    with plans_of(call).editing(edit.container) as checkout:
        last_checked = checkout.last_checked() or checkout.plan

        def apply(current: Plan) -> Plan:
            return replace(checkout.at(revision), compact=current.compact)

        outcome = carry_out(
            call, checkout, edit, Change(f"Roll back to revision {revision}", apply, whole_files=True)
        )
    in_use = environment.load_if_valid(outcome.before) or environment.load_if_valid(last_checked)
    old = in_use.passwords if in_use else {}
    new = environment.load(outcome.plan).passwords
    passwords = sorted(differing(old, new))
    message = f"Plan {edit.container} is back at revision {revision}. Its stack changes only when you deploy."
    result = outcome.result(message, passwords_rolled_back=passwords)
    if passwords:
        result["message"] += f" Passwords go back too: {len(passwords)}, named in passwords_rolled_back."
    return result


def prune(call: Call, edit: Edit, keep: int) -> dict[str, Any]:
    """Keep the newest revisions, and any that the stack may be running."""
    with plans_of(call).editing(edit.container) as checkout:
        require_expected(checkout, edit)
        if not edit.dry_run:
            checkout.settle(origin_of(call, ""))
        lineage = list(checkout.history.lineage(checkout.head.name)) if checkout.head else []
        needed = _deployed_revisions(call, edit.container) | {name.number for name in lineage[:keep]}
        # Passwords that a direct edit dropped come back from the last revision that a workflow made.
        needed |= {revision.number for revision in checkout.back_to_checked()}
        pruned = sorted(name.number for name in lineage if name.number not in needed)
        if lineage and not edit.dry_run:
            checkout.history.keep_only(lineage[0], [name for name in lineage if name.number in needed])
    verb = "Would prune" if edit.dry_run else "Pruned"
    return {
        "message": f"{verb} {len(pruned)} of {len(lineage)} revisions of plan {edit.container}.",
        "revision": checkout.number,
        "pruned": pruned,
    }


def _deployed_revisions(call: Call, container: str) -> set[int | None]:
    deployments = Deployments(call.cloud.swift, container)
    stack = Stacks(call.cloud).find(container)
    on_stack = deployments.get(stack.deployment_id) if stack else None
    revisions = {on_stack.revision if on_stack else None}
    for record in filter(None, map(deployments.get, deployments.newest_ids(_RECENT_DEPLOYMENTS))):
        if record.outcome != "FAILED":
            revisions.add(record.revision)
        if record.outcome == "SUCCESS":
            break
    return revisions
