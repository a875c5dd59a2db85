"""The `policy` in plan-environment.yaml: who must approve a deployment, and what no flag may destroy."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from overcloud_pack import errors, yaml_io
from overcloud_pack.errors import Problem, suggest_name
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan

KEY = "policy"
WHOLE_STACK = "stack"

Approval = Literal["none", "anyone", "another_user"]


class Policy(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    approval: Approval = "none"
    protect: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """A misspelt key would protect nothing, and say nothing."""
        if not isinstance(given, dict):
            raise ValueError("must be a map")
        for key in given.keys() - cls.model_fields.keys():
            raise ValueError(f"unknown key {key!r}{suggest_name(str(key), cls.model_fields)}")
        return {key: value for key, value in given.items() if value not in (None, "")}

    @field_validator("approval", mode="before")
    @classmethod
    def _any_case(cls, given: Any) -> Any:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("protect", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        entries = given.split(",") if isinstance(given, str) else given
        if not isinstance(entries, list):
            return entries
        entries = [entry.strip().strip("/") if isinstance(entry, str) else entry for entry in entries]
        return [entry for entry in entries if entry not in (None, "")]

    @property
    def protects_stack(self) -> bool:
        return WHOLE_STACK in map(str.lower, self.protect)

    def protects(self, path: Sequence[str]) -> bool:
        """Whether an entry names the resource, or one that it is inside."""
        return any(is_named_by(entry, path) for entry in self.protect)

    def with_(self, other: "Policy") -> "Policy":
        return Policy(
            approval=choose_strictest(self.approval, other.approval), protect=self.protect + other.protect
        )


class _Section(BaseModel):
    policy: Policy


def load(plan: Plan) -> Policy:
    document = plan_environment.read_document(plan)
    for key in (key for key in document if key != KEY and str(key).strip().lower() in (KEY, "policies")):
        raise InvalidPlan(
            "The plan is not valid", [Problem(f"write the key as {KEY!r}", PLAN_ENVIRONMENT, field=key)]
        )
    given = document[KEY] if KEY in document else _read_misspelt(document)
    try:
        return _Section.model_validate({KEY: {} if given in (None, "") else given}).policy
    except ValidationError as error:
        source = yaml_io.parse(plan[PLAN_ENVIRONMENT], PLAN_ENVIRONMENT)
        raise InvalidPlan("The plan is not valid", source.problems(error)) from None


def _read_misspelt(document: Mapping[Any, Any]) -> dict[str, Any]:
    """An earlier release stored `polcy:`, or `protect:` at the top, in silence. It binds as it was meant."""
    near = (value for key, value in document.items() if errors.find_nearest(str(key), [KEY], 0.8))
    meant = {name: document.get(name) for name in Policy.model_fields}
    meant |= next((value for value in near if isinstance(value, dict)), {})
    with suppress(ValidationError):
        return Policy.model_validate(meant).model_dump()
    return {}


def choose_strictest(*approvals: Approval) -> Approval:
    return max(approvals, key=get_args(Approval).index)


def is_named_by(entry: str, path: Sequence[str]) -> bool:
    """An entry is a resource's name at any depth, or several with slashes between. Each may be a pattern."""
    parts = entry.split("/")
    return any(
        all(map(fnmatchcase, path[start : start + len(parts)], parts))
        for start in range(len(path) - len(parts) + 1)
    )
