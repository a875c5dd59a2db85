"""configuration-steps.yaml: what runs on which servers, in what order."""

import re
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
KINDS = ("command", "script", "playbook", "template")

_MONTH = 30 * 24 * 3600
# What only a whole group can have, and what it hands down to its steps.
_OF_GROUP = ("role", "servers", "when", "batch", "max_failures")
_INHERITED = ("concurrency", "agent_timeout", "on_restart", "retries", "delay")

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


def _amount(given: Any) -> int | str:
    """A number of servers, or a share of them such as 25%."""
    match = re.fullmatch(r"(\d{1,6})(?:\.0)?\s*(%?)", str(given).strip())
    if not match or (match[2] and int(match[1]) > 100):
        raise ValueError("must be a whole number of servers, or a share up to 100%")
    return f"{int(match[1])}%" if match[2] else int(match[1])


def _sizes(given: Any) -> list[int | str]:
    listed = given if isinstance(given, list) else str(given).split(",")
    sizes = [_amount(each) for each in listed if each not in (None, "")]
    if {0, "0%"} & {*sizes}:
        raise ValueError("a batch needs at least one server")
    return sizes


def _command(given: Any) -> Any:
    """YAML reads the commands true and false as booleans."""
    return str(given).lower() if isinstance(given, bool) else given


class Step(_Section):
    """One thing to run or, with `steps`, a group of them."""

    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")
    role: str = ""
    template: str = ""
    command: Annotated[str, BeforeValidator(_command)] = ""
    script: str = ""
    playbook: str = ""
    steps: list["Step | None"] = Field(default=[], max_length=MAX_STEPS)
    servers: Annotated[Literal["all", "first", "others"], _ANY_CASE] = "all"
    when: Annotated[Literal["changed", "always", "leaving"], _ANY_CASE] = "changed"
    batch: Annotated[list[int | str], BeforeValidator(_sizes)] = []
    max_failures: Annotated[int | str, BeforeValidator(_amount)] = 0
    concurrency: int = Field(default=10, ge=1)
    agent_timeout: int | None = Field(default=None, ge=1, le=_MONTH)
    on_restart: Annotated[Literal["fail", "rerun"], _ANY_CASE] = "fail"
    reboots: bool = False
    retries: int = Field(default=0, ge=0, le=1000)
    delay: float = Field(default=5, ge=0, le=3600)
    parameters: dict[str, Any] = {}

    @model_validator(mode="after")
    def _runs_one_thing(self) -> "Step":
        given = [key for key in (*KINDS, "steps") if getattr(self, key)]
        if len(given) != 1:
            found = f", and has {' and '.join(given)}" if given else ""
            raise ValueError(f"needs one of {', '.join(KINDS)} or steps{found}")
        if self.steps and (self.reboots or not any(self.steps)):
            raise ValueError("reboots belongs to one step" if self.reboots else "the group has no steps")
        for inner in filter(None, self.steps):
            if misplaced := [key for key in (*_OF_GROUP, "steps") if key in inner.model_fields_set]:
                raise ValueError(f"step {inner.name} is in a group, so it cannot have {misplaced[0]}")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind))

    @property
    def parts(self) -> list["Step"]:
        """What a server goes through: the group's steps with what they inherit, or the step itself."""
        return [self._handed_down(step) for step in self.steps if step] or [self]

    def _handed_down(self, step: "Step") -> "Step":
        keys = (*_OF_GROUP, *(key for key in _INHERITED if key not in step.model_fields_set))
        inherited = {key: getattr(self, key) for key in keys}
        return step.model_copy(update={**inherited, "parameters": self.parameters | step.parameters})


class Steps(_Section):
    version: float = VERSION
    boot_timeout: int = Field(default=1800, ge=1, le=_MONTH)
    steps: list[Step | None] = Field(default=[], max_length=MAX_STEPS)
    """With a None for each empty entry, so that positions match the file."""

    @model_validator(mode="after")
    def _within_the_limit(self) -> "Steps":
        if len(self.in_order) > MAX_STEPS:
            raise ValueError(f"there may be {MAX_STEPS} steps at most, those in groups included")
        return self

    def stages(self, leaving: bool = False) -> list[Step]:
        """The groups and the plain steps that configure servers, or else those for servers that leave."""
        return [step for step in self.steps if step and (step.when == "leaving") == leaving]

    @property
    def in_order(self) -> list[Step]:
        return [part for step in self.steps if step for part in step.parts]

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(step.role for step in self.in_order))


def load(files: Files) -> Steps:
    return read(files)[1]


def read(files: Files) -> tuple[yaml_io.Document, Steps]:
    source = yaml_io.parse(files.get(STEPS_FILE, b""), STEPS_FILE)
    version = str(source.data.get("version")) if isinstance(source.data, dict) else ""
    if version.isdecimal() and int(version) > VERSION:
        raise UnsupportedFormat.of(STEPS_FILE, version, VERSION)
    try:
        return source, Steps.model_validate({} if source.data is None else source.data)
    except ValidationError as error:
        raise InvalidPlan("The configuration steps are not valid", source.problems(error)) from None
