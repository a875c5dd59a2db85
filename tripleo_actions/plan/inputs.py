"""`inputs` in plan-environment.yaml: values that a plan takes from other plans.

The values that were last taken are a file of the plan, so a revision has all that it deploys.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from typing_extensions import Self

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError, Problem, suggest_name
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.templates.parsing import parse_file

KEY = "inputs"
VALUES_FILE = ".overcloud-pack-inputs.yaml"
_KINDS = ("output", "secret")
_REFERENCE = re.compile(r"[A-Za-z0-9-]+\.\S+")


class Reference(BaseModel):
    """An output or a secret of another plan, as PLAN.NAME."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    output: str | None = None
    secret: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _require_one(cls, given: Any) -> Any:
        named = (
            {str(key).lower(): value for key, value in given.items() if value}
            if isinstance(given, dict)
            else {}
        )
        if len(named) != 1 or not named.keys() <= {*_KINDS}:
            hint = "".join(suggest_name(key, _KINDS) for key in named.keys() - {*_KINDS})
            raise ValueError(f"must be {{output: PLAN.NAME}} or {{secret: PLAN.NAME}}{hint}")
        if not _REFERENCE.fullmatch(str(*named.values()).strip()):
            raise ValueError("must name a plan and one of its values, as PLAN.NAME")
        return named

    @property
    def kind(self) -> Literal["output", "secret"]:
        return "output" if self.output else "secret"

    @property
    def plan(self) -> str:
        return str(self.output or self.secret).partition(".")[0]

    @property
    def key(self) -> str:
        return str(self.output or self.secret).partition(".")[2]

    def point_to(self, plan: str) -> Self:
        return self.model_copy(update={self.kind: f"{plan}.{self.key}"})

    def __str__(self) -> str:
        return f"{self.kind} {self.plan}.{self.key}"


References = Annotated[dict[str, Reference], BeforeValidator(lambda given: given or {})]


class _Section(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    inputs: References


@dataclass(frozen=True)
class Taken:
    source: str
    value: Any
    is_secret: bool


def load(plan: Plan) -> dict[str, Reference]:
    if not (given := plan_environment.read_document(plan).get(KEY)):
        return {}
    try:
        return _Section.model_validate({KEY: given}).inputs
    except ValidationError as error:
        source = yaml_io.parse(plan[PLAN_ENVIRONMENT], PLAN_ENVIRONMENT)
        raise InvalidPlan("The plan is not valid", source.problems(error)) from None


def load_if_valid(plan: Plan) -> dict[str, Reference]:
    with suppress(PackError):
        return load(plan)
    return {}


def locate(plan: Plan, name: str, message: str) -> Problem:
    return yaml_io.parse(plan[PLAN_ENVIRONMENT], PLAN_ENVIRONMENT).problem((KEY, name), message)


def check(plan: Plan) -> None:
    """A value of the plan's own would have no effect beside an input."""
    settings, references = plan_environment.load(plan), load(plan)
    own = {*settings.parameter_defaults, *settings.derived_parameters}
    problems = [
        locate(plan, name, "is an input, so it takes no value of its own. Remove one of the two")
        for name in references
        if name in own
    ]
    if problems:
        raise InvalidPlan("The plan is not valid", problems)


def read_taken(plan: Plan) -> dict[str, Taken]:
    """A file that was damaged by hand gives nothing, and the next preview takes the values again."""
    with suppress(PackError, LookupError, TypeError, ValueError):
        data = parse_file(plan, VALUES_FILE) if VALUES_FILE in plan else {"sources": []}
        return {
            name: Taken(source, data["parameter_defaults"][name], name in data["encrypted_param_names"])
            for name, source in data["sources"]
        }
    return {}


def write_taken(plan: Plan, taken: Mapping[str, Taken]) -> Plan:
    """In the form of an environment, so that whatever masks an environment masks this."""
    if not taken:
        return plan.changed({VALUES_FILE: None}) if VALUES_FILE in plan else plan
    names = sorted(taken)
    data = {
        "parameter_defaults": {name: taken[name].value for name in names},
        "encrypted_param_names": [name for name in names if taken[name].is_secret],
        "sources": [[name, taken[name].source] for name in names],
    }
    return plan.changed({VALUES_FILE: yaml_io.dump(data)})


def carry_over(plan: Plan, earlier: Plan) -> Plan:
    """No upload or rollback changes a value that was taken. It stays as long as its reference does."""
    sources = {name: str(reference) for name, reference in load_if_valid(plan).items()}
    return write_taken(
        plan,
        {name: taken for name, taken in read_taken(earlier).items() if sources.get(name) == taken.source},
    )
