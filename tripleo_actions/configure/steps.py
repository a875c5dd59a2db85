"""configuration-steps.yaml: which template runs on which servers, in what order."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from overcloud_pack import yaml_io
from overcloud_pack.errors import UnsupportedFormat, suggestion
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.files import Files

STEPS_FILE = "configuration-steps.yaml"
RESOURCES = "Resources/"
VERSION = 1
MAX_STEPS = 100

_ANY_CASE = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("must be a map")
        known = cls.model_fields
        if unknown := [f"{key!r}{suggestion(str(key), known)}" for key in given if key not in known]:
            raise ValueError(f"unknown key {', '.join(unknown)}")
        return {key: value for key, value in given.items() if value not in (None, "")}


class Step(_Section):
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")
    role: str
    template: str
    servers: Annotated[Literal["all", "first", "others"], _ANY_CASE] = "all"
    concurrency: int = Field(default=10, ge=1)
    agent_timeout: int | None = Field(default=None, ge=1, le=30 * 24 * 3600)
    on_restart: Annotated[Literal["fail", "rerun"], _ANY_CASE] = "fail"
    parameters: dict[str, Any] = {}


class Steps(_Section):
    version: float = VERSION
    boot_timeout: int = Field(default=1800, ge=1, le=30 * 24 * 3600)
    steps: list[Step | None] = Field(default=[], max_length=MAX_STEPS)
    """With a None for each empty entry, so that positions match the file."""

    @property
    def in_order(self) -> list[Step]:
        return [step for step in self.steps if step]

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(step.role for step in self.in_order))


def load(files: Files) -> Steps:
    return read(files)[1]


def read(files: Files) -> tuple[yaml_io.Document, Steps]:
    source = yaml_io.parse(files.get(STEPS_FILE, b""), STEPS_FILE)
    version = str(source.data.get("version")) if isinstance(source.data, dict) else ""
    if version.isdecimal() and int(version) > VERSION:
        raise UnsupportedFormat(
            f"{STEPS_FILE} has version {version}, and this release knows up to {VERSION}."
        )
    try:
        return source, Steps.model_validate({} if source.data is None else source.data)
    except ValidationError as error:
        raise InvalidPlan("The configuration steps are not valid", source.problems(error)) from None
