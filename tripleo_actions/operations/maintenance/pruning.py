"""Deleting a plan's old records, with their runs and previews."""

from collections.abc import Collection

from overcloud_pack import results
from overcloud_pack.framework.action import Call
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import (
    make_origin,
    open_plans,
    require_expected,
)
from tripleo_actions.operations.deploying import claims, records
from tripleo_actions.operations.maintenance import pruning
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.store import names
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.names import name_history_container
from tripleo_actions.store.records import previews, runs
from tripleo_actions.store.records.activity import open_activity
from tripleo_actions.store.records.deployments import Deployments
from tripleo_actions.store.records.kinds import open_run
from tripleo_actions.store.revisions.history import note_change

ACTIVITY_KEPT = 200

_COMMANDS = f"{runs.PREFIX}ad-hoc/"


def list_old_objects(call: Call, checkout: Checkout, keep: int) -> list[str]:
    """Those of the history container that nothing needs, records last. Needs the plan's lock."""
    swift, name = call.cloud.swift, checkout.plan.name
    deployments, stack = Deployments(swift, name), Stacks(call.cloud).find(name)
    needed = claims.list_needed_records(PlanContext(call, name))
    kept = {*deployments.list_newest_ids(max(keep, records.SHOWN)), *(record.id for record in needed)}
    # Even if it is damaged, the record that the tag names shows that the stack is the plan's.
    kept |= {stack.deployment_id} if stack and stack.deployment_id else set()
    kept_previews = {record.preview_id for record in needed} | {
        preview.id
        for preview in previews.Previews(swift, name).newest_first()
        if not preview.used_by
        and (preview.head, preview.stack) == (checkout.revision_id(), stack and stack.version)
    }
    activity = open_activity(swift, name)
    kept_by_prefix: dict[str, Collection[str | None]] = {
        runs.PREFIX: {*kept, (open_run(swift, name) or "").partition("/")[0], "ad-hoc"},
        previews.FILES_PREFIX: kept_previews,
        previews.PREFIX: kept_previews,
        names.ACTIVITY_PREFIX: set(activity.ids(ACTIVITY_KEPT)),
        names.DEPLOYMENTS_PREFIX: kept,
    }
    listed = [entry.name for entry in swift.listing(names.name_history_container(name)) or []]
    return _list_ended_commands(call, name, listed) + [
        path
        for prefix, ids in kept_by_prefix.items()
        for path in listed
        if path.startswith(prefix) and path.split("/")[1] not in ids
    ]


def _list_ended_commands(call: Call, name: str, listed: list[str]) -> list[str]:
    """A command holds no claim, and one whose run vanished would be sent again."""
    tasks = {path.split("/")[2] for path in listed if path.startswith(_COMMANDS)}
    activity = open_activity(call.cloud.swift, name)
    ended = {
        task
        for entry_id in activity.ids()
        if (task := entry_id.partition("-")[2]) in tasks
        and (entry := activity.get_if_whole(entry_id))
        and entry.execution
        and not call.cloud.mistral.is_running(entry.execution)
    }
    return [path for path in listed if path.startswith(_COMMANDS) and path.split("/")[2] in ended]


def prune(call: Call, edit: Edit, keep: int) -> results.Pruned:
    """Keep the newest revisions, and any that the stack may be running."""
    with open_plans(call).editing(edit.container) as checkout:
        require_expected(checkout, edit)
        if not edit.dry_run:
            claims.refuse_if_held(PlanContext(call, edit.container))
            checkout.flush(make_origin(call, ""))
        lineage = list(checkout.history.lineage(checkout.head.name)) if checkout.head else []
        needed = claims.list_needed_revisions(PlanContext(call, edit.container)) | {
            name.number for name in lineage[:keep]
        }
        # Passwords that a direct edit dropped come back from the last revision that a workflow made.
        needed |= {revision.number for revision in checkout.back_to_checked()}
        # The plain objects may still be those of any revision since the last that was laid out.
        needed |= {name.number for name in lineage if name.number >= checkout.laid_out}
        pruned = sorted(name.number for name in lineage if name.number not in needed)
        old_objects = pruning.list_old_objects(call, checkout, keep)
        if not edit.dry_run:
            call.cloud.swift.delete_many(name_history_container(edit.container), old_objects)
        if lineage and not edit.dry_run:
            checkout.history.keep_only(lineage[0], [name for name in lineage if name.number in needed])
            note_change(edit.container, checkout.number, call.credentials.execution_id, f"pruned {pruned}")
    more = f", and {len(old_objects)} objects of old records, runs and previews" if old_objects else ""
    verb = "Would prune" if edit.dry_run else "Pruned"
    return {
        "message": f"{verb} {len(pruned)} of {len(lineage)} revisions of plan {edit.container}{more}.",
        "revision": checkout.number,
        "pruned": pruned,
    }
