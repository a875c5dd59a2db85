"""Deleting a plan's old records, with their runs and previews."""

from collections.abc import Collection

from overcloud_pack.framework.action import Call
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.operations.deploying import claims, records
from tripleo_actions.store import names, previews, runs
from tripleo_actions.store.activity import activity_of
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.deployments import Deployments
from tripleo_actions.store.records import open_run

ACTIVITY_KEPT = 200

_COMMANDS = f"{runs.PREFIX}ad-hoc/"


def list_old_objects(call: Call, checkout: Checkout, keep: int) -> list[str]:
    """Those of the history container that nothing needs, records last. Needs the plan's lock."""
    swift, name = call.cloud.swift, checkout.plan.name
    deployments, stack = Deployments(swift, name), Stacks(call.cloud).find(name)
    needed = claims.needed_records(call, name)
    kept = {*deployments.newest_ids(max(keep, records.SHOWN)), *(record.id for record in needed)}
    # Even if it is damaged, the record that the tag names shows that the stack is the plan's.
    kept |= {stack.deployment_id} if stack and stack.deployment_id else set()
    kept_previews = {record.preview_id for record in needed} | {
        preview.id
        for preview in previews.Previews(swift, name).newest_first()
        if not preview.used_by
        and (preview.head, preview.stack) == (checkout.revision_id(), stack and stack.version)
    }
    activity = activity_of(swift, name)
    kept_by_prefix: dict[str, Collection[str | None]] = {
        runs.PREFIX: {*kept, (open_run(swift, name) or "").partition("/")[0], "ad-hoc"},
        previews.FILES_PREFIX: kept_previews,
        previews.PREFIX: kept_previews,
        names.ACTIVITY_PREFIX: set(activity.ids(ACTIVITY_KEPT)),
        names.DEPLOYMENTS_PREFIX: kept,
    }
    listed = [entry.name for entry in swift.listing(names.history_container(name)) or []]
    return _list_ended_commands(call, name, listed) + [
        path
        for prefix, ids in kept_by_prefix.items()
        for path in listed
        if path.startswith(prefix) and path.split("/")[1] not in ids
    ]


def _list_ended_commands(call: Call, name: str, listed: list[str]) -> list[str]:
    """A command holds no claim, and one whose run vanished would be sent again."""
    tasks = {path.split("/")[2] for path in listed if path.startswith(_COMMANDS)}
    activity = activity_of(call.cloud.swift, name)
    ended = {
        task
        for entry_id in activity.ids()
        if (task := entry_id.partition("-")[2]) in tasks
        and (entry := activity.get_if_whole(entry_id))
        and entry.execution
        and not call.cloud.mistral.is_running(entry.execution)
    }
    return [path for path in listed if path.startswith(_COMMANDS) and path.split("/")[2] in ended]
