"""Giving a plan another release of its templates, or another plan's files."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.framework.action import Call, action
from tripleo_actions import sources
from tripleo_actions.inputs import Edit, PlanName, RevisionNumber
from tripleo_actions.operations.editing import promotion, upgrading
from tripleo_actions.operations.editing.intake import Intake
from tripleo_actions.site_inputs import Choices

ValidateStack = Annotated[bool, Field(description="Have Heat check the result before anything is stored.")]


@action
def upgrade_templates(
    call: Call,
    edit: Edit,
    choices: Choices,
    source_url: Annotated[
        str,
        Field(
            min_length=1,
            description="The release: a git URL, a tarball's URL, or swift://<container>/<object>.",
        ),
    ],
    generate_passwords: Annotated[bool, Field(description="Make the passwords that the plan lacks.")] = True,
    validate_stack: ValidateStack = True,
) -> dict[str, Any]:
    """Replace the base tree, keep the site, and report what the release lacks or has deprecated."""
    fetch = partial(sources.fetch, source_url, call.cloud.swift)
    wanted = Intake(
        "Upgrade the templates", fetch, generate_passwords, validate_stack, request=choices.request
    )
    return upgrading.upgrade(call, edit, wanted)


@action
def promote_plan(
    call: Call,
    edit: Edit,
    source: Annotated[PlanName, Field(description="The plan that was tested.")],
    revision: Annotated[
        RevisionNumber | None, Field(description="The revision of the source. Defaults to its newest.")
    ] = None,
    validate_stack: ValidateStack = True,
) -> dict[str, Any]:
    """Take another plan's files. This plan keeps its choice of environments, its values and its secrets."""
    return promotion.promote(call, edit, source, revision, validate_stack)
