"""What a provider template offers: its parameters and outputs."""

from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from overcloud_pack import yaml_io
from overcloud_pack.errors import Problem
from tripleo_actions.compose.declaration import Declaration
from tripleo_actions.compose.errors import InvalidRole
from tripleo_actions.plan.secrets.scrubbing import MASK
from tripleo_actions.plan.templates.parsing import parse_template_data

_EmptyIfNull = BeforeValidator(lambda section: {} if section is None else section)


class Output(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    description: str | None = None


class Interface(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    heat_template_version: str
    description: str | None = None
    parameters: Annotated[dict[str, Declaration], _EmptyIfNull] = {}
    outputs: Annotated[dict[str, Output], _EmptyIfNull] = {}

    def summary(self) -> dict[str, Any]:
        return {
            "description": (self.description or "").strip(),
            "parameters": {
                name: describe_declaration(declaration) for name, declaration in self.parameters.items()
            },
            "outputs": list(self.outputs),
        }


def describe_declaration(declaration: Declaration) -> dict[str, Any]:
    """The declaration for people: a hidden default is masked."""
    hot = declaration.to_hot()
    if "default" in hot:
        hot["default"] = MASK if declaration.hidden else declaration.as_heat_reads(declaration.default)
    return hot


@lru_cache(maxsize=128)
def read_interface(content: bytes, file: str) -> Interface:
    document = yaml_io.Document(file, parse_template_data(content, file), content)
    if not isinstance(document.data, dict):
        raise InvalidRole("Invalid provider template", [Problem("not a HOT template", file)])
    try:
        found = Interface.model_validate(document.data)
    except ValidationError as error:
        problems = [document.problem(location, message) for location, message in find_faults(error)]
    else:
        problems = [
            document.problem(("parameters", name, "default"), fault)
            for name, declaration in found.parameters.items()
            if (fault := _find_default_fault(declaration))
        ]
    if problems:
        raise InvalidRole("Invalid provider template", problems)
    return found


def find_faults(error: ValidationError) -> list[tuple[yaml_io.Location, str]]:
    return [(fault["loc"], fault["msg"].removeprefix("Value error, ")) for fault in error.errors()]


def _find_default_fault(declaration: Declaration) -> str | None:
    # Heat turns a default of any shape into a string.
    default = declaration.default
    if default is None:
        return None
    return declaration.fault(str(default) if declaration.type == "string" else default)
