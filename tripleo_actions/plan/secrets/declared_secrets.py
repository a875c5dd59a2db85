"""`generated_secrets` in plan-environment.yaml: the secrets that a plan wants made for it."""

import re
from typing import Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)
from typing_extensions import Self

from overcloud_pack import yaml_io
from overcloud_pack.errors import suggest_name
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.secrets import generation

SECTION = "generated_secrets"
PARAMETER_NAME = re.compile(r"[\w.-]+(::[\w.-]+)*")
MAX_DECLARED = 200

# RSA keys take a tenth of a second each, under the plan's lock.
_MAX_KEY_PAIRS = 20


class Declaration(BaseModel):
    """Its errors quote nothing, since someone may write a password here."""

    model_config = ConfigDict(frozen=True)

    kind: str = "password"
    length: int | None = Field(None, ge=8, le=4096)
    rotate: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            given = {"length" if str(given).isdecimal() else "kind": given}
        given = {str(key).lower(): value for key, value in given.items()}
        if given.keys() - cls.model_fields.keys():
            raise ValueError("takes only `kind`, `length` and `rotate`")
        return {key: value for key, value in given.items() if value not in (None, "")}

    @field_validator("kind")
    @classmethod
    def _known(cls, kind: str) -> str:
        if (kind := kind.strip().lower()) not in generation.KINDS:
            raise ValueError(
                f"must be one of {', '.join(generation.KINDS)}{suggest_name(kind, generation.KINDS)}"
            )
        return kind

    @model_validator(mode="after")
    def _length_applies(self) -> Self:
        if self.length and self.kind not in generation.SIZED_KINDS:
            raise ValueError(f"a {self.kind} has a fixed length")
        return self


_DECLARATIONS = TypeAdapter(dict[str, Declaration])


def read_declared(plan: Plan) -> dict[str, generation.Recipe]:
    """How to make each declared secret. Raises if a declaration is not valid."""
    section = plan_environment.read_document(plan).get(SECTION) or {}
    if isinstance(section, list) and all(isinstance(name, str | None) for name in section):
        section = dict.fromkeys(filter(None, section))
    if not isinstance(section, dict) or not all(PARAMETER_NAME.fullmatch(str(name)) for name in section):
        raise _make_invalid_error(plan, [((), "must map names of parameters to a `length` or a `kind`")])
    try:
        found = _DECLARATIONS.validate_python(section)
    except ValidationError as error:
        faults = [(error["loc"], error["msg"].removeprefix("Value error, ")) for error in error.errors()]
        raise _make_invalid_error(plan, faults) from None
    if (
        len(found) > MAX_DECLARED
        or sum(declaration.kind == "ssh_key_pair" for declaration in found.values()) > _MAX_KEY_PAIRS
    ):
        raise _make_invalid_error(
            plan, [((), f"the limit is {MAX_DECLARED} secrets, and {_MAX_KEY_PAIRS} key pairs")]
        )
    return {
        name: generation.find_recipe(name, **declaration.model_dump(exclude_unset=True))
        for name, declaration in found.items()
    }


def _make_invalid_error(plan: Plan, faults: list[tuple[Any, str]]) -> InvalidPlan:
    source = yaml_io.parse(plan[PLAN_ENVIRONMENT], PLAN_ENVIRONMENT)
    return InvalidPlan(
        "The plan is not valid", [source.problem((SECTION, *at), fault) for at, fault in faults]
    )
