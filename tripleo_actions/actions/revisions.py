"""A plan's history."""

from typing import Annotated

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput
from overcloud_pack.framework.action import Call, action
from tripleo_actions.inputs import Edit, PlanName, RevisionNumber, WithPasswords
from tripleo_actions.operations.deploying.last_good import find_last_good
from tripleo_actions.operations.editing import revisions
from tripleo_actions.operations.maintenance import pruning
from tripleo_actions.operations.plan_context import PlanContext


@action
def history(
    call: Call,
    container: PlanName,
    limit: Annotated[int, Field(ge=1, le=500, description="How many revisions to list.")] = 100,
    before: Annotated[
        RevisionNumber | None, Field(description="List only revisions older than this.")
    ] = None,
) -> results.History:
    """List revisions, newest first: who made each, when, in which execution and why."""
    return revisions.list_history(call, container, limit, before)


@action
def diff(
    call: Call,
    container: PlanName,
    from_revision: Annotated[
        int | None,
        Field(ge=0, description="The older side; 0 is nothing. Defaults to the one before to_revision."),
    ] = None,
    to_revision: Annotated[
        RevisionNumber | None, Field(description="The newer side. Defaults to the newest.")
    ] = None,
    text: Annotated[bool, Field(description="Also give the changed lines of each file, as patches.")] = False,
) -> results.Comparison:
    """Compare two revisions: roles, networks, environments and parameters by meaning, then files."""
    return revisions.compare(call, container, from_revision, to_revision, text)


@action
def rollback(
    call: Call,
    edit: Edit,
    revision: Annotated[RevisionNumber | None, Field(description="The revision to go back to.")] = None,
    with_passwords: WithPasswords = False,
    last_good: Annotated[
        bool, Field(description="Or the last one that was deployed with its steps.")
    ] = False,
) -> results.WentBack:
    """Make a new revision that equals an old one, but for its secrets."""
    if last_good == (revision is not None):
        raise InvalidInput("Give either revision or last_good.")
    revision = revision or find_last_good(PlanContext(call, edit.container))
    return revisions.rollback(call, edit, revision, with_passwords)


@action
def prune(
    call: Call,
    edit: Edit,
    keep: Annotated[int, Field(ge=1, description="How many of the newest to keep.")] = 50,
) -> results.Pruned:
    """Delete old revisions, deployment records, runs and previews, but none that is still needed."""
    return pruning.prune(call, edit, keep)
