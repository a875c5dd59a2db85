"""Work that cron triggers do."""

from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.action import Call, action
from tripleo_actions.inputs import PlanName
from tripleo_actions.operations import maintenance


@action
def backup(
    call: Call,
    container: PlanName,
    keep: Annotated[int, Field(ge=1, description="Backups to keep of a plan.")] = 14,
) -> dict[str, Any]:
    """Back up a plan with its history, unless nothing has changed since the last backup."""
    return maintenance.backup(call, container, keep)


@action
def restore(
    call: Call,
    container: PlanName,
    backup: Annotated[
        str | None, Field(description="An object in overcloud-pack.backups. Defaults to this plan's newest.")
    ] = None,
) -> dict[str, Any]:
    """Make a plan, with its history, from a backup. The name must be free."""
    return maintenance.restore(call, container, backup)


@action
def sum_up(
    call: Call,
    what: Annotated[str, Field(description="Names the work in the message.")],
    outcomes: Annotated[
        dict[str, dict[str, Any]], Field(description="Each `status` and `message`, by name.")
    ],
) -> dict[str, Any]:
    """Fail, naming each failure, unless all succeeded."""
    return maintenance.summary(what, outcomes)
