"""Backups, restores and repairs, and the work that cron triggers do."""

from typing import Annotated, Any

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.framework.action import Call, action, internal
from overcloud_pack.framework.inputs import Verbatim
from tripleo_actions.inputs import Edit, ExpectedRevision, PlanName, WithPasswords
from tripleo_actions.operations.maintenance import backing_up
from tripleo_actions.operations.maintenance import repair as repairing


@action
def backup(
    call: Call,
    container: PlanName,
    keep: Annotated[
        int | None, Field(ge=1, description="Backups to keep of a plan. Defaults to all.")
    ] = None,
) -> results.BackedUp:
    """Back up a plan with its history, unless nothing has changed since the last backup."""
    return backing_up.back_up(call, container, keep)


@action
def restore(
    call: Call,
    container: PlanName,
    backup: Annotated[
        str | None, Field(description="An object in overcloud-pack.backups. Defaults to this plan's newest.")
    ] = None,
    replace: Annotated[
        bool, Field(description="If the plan exists, make the backup's files its next revision.")
    ] = False,
    dry_run: Annotated[bool, Field(description="With replace: return the diff, but store nothing.")] = False,
    expected_revision: Annotated[
        ExpectedRevision | None,
        Field(description="With replace: refuse unless the plan is still at this revision or revision_id."),
    ] = None,
    reason: Annotated[
        str | None, Verbatim, Field(max_length=1000, description="With replace: why, for the plan's history.")
    ] = None,
    with_passwords: WithPasswords = False,
) -> results.WentBack:
    """Make a plan, with its history, from a backup. Without `replace`, the name must be free."""
    return backing_up.restore(
        call, container, backup, replace, with_passwords, Edit(container, dry_run, expected_revision, reason)
    )


@action
def verify(call: Call, container: PlanName) -> results.Verified:
    """Read all that a plan needs, past every cache, and fail with a list of what is damaged."""
    return repairing.verify(call, container)


@action
def repair(
    call: Call,
    container: PlanName,
    dry_run: Annotated[bool, Field(description="Say what a repair would do, but store nothing.")] = False,
) -> results.Repaired:
    """Rebuild a damaged plan from its plain objects, its older revisions and its backups."""
    return repairing.repair(call, container, dry_run)


@internal
@action
def sum_up(
    call: Call,
    what: Annotated[str, Field(description="Names the work in the message.")],
    outcomes: Annotated[
        dict[str, dict[str, Any]], Field(description="Each `status` and `message`, by name.")
    ],
) -> results.Outcome:
    """Fail, naming each failure, unless all succeeded."""
    return backing_up.sum_up(what, outcomes)


@action
def list_backups(
    call: Call,
    container: Annotated[PlanName | None, Field(description="Only this plan's. Defaults to all.")] = None,
) -> results.Backups:
    """List backups, newest first. Those of deleted plans are among them."""
    found = backing_up.list_backups(call, container)
    return {"message": f"Backups: {len(found)}.", "backups": found}
