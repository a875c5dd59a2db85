"""Reads that answer a whole page or table in one call, and store nothing."""

from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.framework.action import Call, action
from overcloud_pack.framework.inputs import Verbatim
from overcloud_pack.framework.oversize import fitted
from tripleo_actions.inputs import PlanName
from tripleo_actions.operations.deploying import deletions, describing, listing
from tripleo_actions.operations.editing import parameter_search


@action
def list_details(
    call: Call,
    search: Annotated[str | None, Field(description="Only the plans whose names hold this text.")] = None,
    marker: Annotated[str | None, Field(description="The next_marker of the page before.")] = None,
    limit: Annotated[int | None, Field(ge=1, description="How many plans to list. Defaults to all.")] = None,
) -> dict[str, Any]:
    """Each plan's revision, last change and state, its undeployed changes and its waiting approval."""
    return fitted(call, listing.page(call, search or "", marker or "", limit), ["details"])


@action
def describe(call: Call, container: PlanName) -> dict[str, Any]:
    """A plan's state and revision_id, with its roles, their counts, its networks and its environments."""
    return fitted(call, describing.describe(call, container))


@action
def get_outputs(call: Call, container: PlanName) -> dict[str, Any]:
    """The outputs of the plan's stack. Secrets are masked."""
    return fitted(call, describing.outputs(call, container), ["outputs"])


@action
def preview_undeploy(call: Call, container: PlanName) -> dict[str, Any]:
    """What undeploying would delete, and what `deletion_policy: Retain` would keep."""
    return fitted(call, deletions.preview(call, container), ["deleted"])


@action
def search_parameters(
    call: Call,
    container: PlanName,
    text: Annotated[
        str, Verbatim, Field(max_length=300, description="Words in a parameter's name or description.")
    ] = "",
    only_set: Annotated[bool, Field(description="Leave out those at their template's default.")] = False,
    offset: Annotated[int, Field(ge=0, description="How many to skip.")] = 0,
    limit: Annotated[int, Field(ge=1, le=5000, description="How many to return.")] = 50,
) -> dict[str, Any]:
    """Search all templates for parameters, with their types, values and sources. Secrets are masked."""
    return fitted(
        call, parameter_search.search(call, container, text, only_set, offset, limit), ["parameters"]
    )


@action
def list_backups(
    call: Call,
    container: Annotated[PlanName | None, Field(description="Only this plan's. Defaults to all.")] = None,
) -> dict[str, Any]:
    """List backups, newest first. Those of deleted plans are among them."""
    found = listing.backups(call, container)
    return fitted(call, {"message": f"Backups: {len(found)}.", "backups": found}, ["backups"])
