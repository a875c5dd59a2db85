"""The types and descriptions of what people give to the composition workflows."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

MOST_INSTANCES_AT_ONCE = 1000


def _name(name: str) -> str:
    """It becomes part of a path, a resource type and a stack's name."""
    if not re.fullmatch(r"\w[\w-]{0,62}", name, re.ASCII):
        raise ValueError(f"{name[:80]!r} is no valid name: use up to 63 letters, digits, '_' and '-'")
    return name


def _parse_member(member: str) -> str:
    """Heat skips a name that it does not know, and would then remove the last member instead."""
    if not re.fullmatch(r"0|[1-9][0-9]*", member):
        raise ValueError("a member is named by its index in the group, such as 0")
    return member


Name = Annotated[str, AfterValidator(_name)]
RoleName = Annotated[Name, Field(description="The role's name in the catalogue.")]
InstanceName = Annotated[str, Field(description="The instance's name.")]
NewInstanceName = Annotated[Name | None, Field(description="The instance's name. Defaults to the role's.")]
SharedName = Annotated[Name, Field(description="The shared parameter's name.")]
Version = Annotated[int | None, Field(ge=1, description="The role's version. Defaults to the latest.")]
Count = Annotated[int, Field(ge=0, description="How many members the instance has.")]
MemberIndexes = Annotated[
    list[Annotated[str, AfterValidator(_parse_member)]],
    BeforeValidator(lambda given: given if isinstance(given, list) else [given]),
]


class NewInstance(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    role: RoleName
    version: Version = None
    name: NewInstanceName = None
    count: Count = 1


NewInstances = Annotated[
    list[NewInstance],
    Field(
        min_length=1,
        max_length=MOST_INSTANCES_AT_ONCE,
        description="Maps of role, and optionally version, name and count, as add_role takes them.",
    ),
]
Values = Annotated[
    dict[str, Any] | None,
    Field(description="Values by <instance>::<parameter> or shared name. Null takes a value back."),
]
Counts = Annotated[dict[str, Count] | None, Field(description="The new count of each instance.")]
RemoveMembers = Annotated[
    dict[str, MemberIndexes] | None,
    Field(description="For each instance, the indexes of members to remove. Lower its count too."),
]
