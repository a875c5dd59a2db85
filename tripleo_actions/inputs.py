"""Inputs that many actions share."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from overcloud_pack.framework.inputs import InputGroup, Verbatim
from tripleo_actions.plan.archives.tree import find_path_fault
from tripleo_actions.store.names import EXPORTS

DEFAULT_PLAN = "overcloud"

# Swift allows 256 bytes, and side containers add a suffix.
_LONGEST_NAME = 200


def _plan_name(name: str) -> str:
    if not re.fullmatch(rf"[A-Za-z0-9-]{{1,{_LONGEST_NAME}}}", name):
        raise ValueError(
            f"{name[:80]!r} is no valid plan name: use up to {_LONGEST_NAME} letters, digits and hyphens"
        )
    if name == EXPORTS:
        raise ValueError(f"the name {EXPORTS} is kept for exported plans")
    return name


def _plan_path(path: str) -> str:
    if fault := find_path_fault(path):
        raise ValueError(fault)
    return path


def _fold_case(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def _parse_names(given: Any) -> Any:
    """One name, or several with commas between, as people type them into a form."""
    if isinstance(given, str) and not given.lstrip().startswith("["):
        return [name.strip() for name in given.split(",") if name.strip()]
    return given


PlanName = Annotated[
    str,
    AfterValidator(_plan_name),
    Field(description="The plan's name, which is also its container's and its stack's."),
]
RolesFile = Annotated[str, AfterValidator(_plan_path), Field(description="The roles file in the plan.")]
NetworksFile = Annotated[str, AfterValidator(_plan_path), Field(description="The network file in the plan.")]
ReplaceAll = Annotated[bool, Field(description="Replace the whole list, rather than merge into it by name.")]
Entries = Annotated[
    list[dict[str, Any]], BeforeValidator(lambda given: [given] if isinstance(given, dict) else given)
]
Names = Annotated[list[str], BeforeValidator(_parse_names)]
Layout = Annotated[Literal["plain", "compact"], BeforeValidator(_fold_case)]
AgentName = Annotated[
    str, Field(pattern=r"^[\w-]+\.[\w.-]+$", description="The agent of one of the plan's servers.")
]
DeploymentId = Annotated[str, Field(description="The id of a deployment's record.")]
RevisionNumber = Annotated[int, Field(ge=1)]
WithPasswords = Annotated[
    bool, Field(description="Bring back the older secrets too. Otherwise the plan's present ones stay.")
]
ChosenRevision = Annotated[
    RevisionNumber | None, Field(description="A revision of the plan. Defaults to the newest.")
]


def _parse_expected(given: int | str) -> int | str:
    text = str(given).strip().lower()
    if not re.fullmatch(r"\d{1,12}(-[0-9a-f]{12})?", text):
        raise ValueError("must be a revision's number, or a revision_id such as 7-3fa9c1d20b44")
    return int(text) if text.isdecimal() else text


ExpectedRevision = Annotated[int | str, AfterValidator(_parse_expected)]


@dataclass(frozen=True)
class Edit(InputGroup):
    """What every change to a plan takes."""

    container: PlanName = DEFAULT_PLAN
    dry_run: Annotated[
        bool, Field(description="Check the change and return its diff, but store nothing.")
    ] = False
    expected_revision: Annotated[
        ExpectedRevision | None,
        Field(
            description="Refuse the change unless the plan is still at this revision. Give a revision_id: "
            "a number cannot tell a plan that was made again, or one direct edit from another."
        ),
    ] = None
    reason: Annotated[
        str | None, Verbatim, Field(max_length=1000, description="Why, for the plan's history.")
    ] = None


Minutes = Annotated[int, Field(ge=1, le=100_000, description="Minutes that Heat may take.")]
