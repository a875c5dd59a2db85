"""configuration-steps.yaml: what runs on which servers, in what order."""

import re
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from overcloud_pack import yaml_io
from overcloud_pack.errors import UnsupportedFormat, suggest_name
from tripleo_actions.configure import numerals
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.files import Files

STEPS_FILE = "configuration-steps.yaml"
RESOURCES = "Resources/"
VERSION = 1
MAX_STEPS = 100
KINDS = ("command", "script", "playbook", "template", "file")
# Where a file's path stands among its step's parameters. No variable has such a name.
DEST = ".dest"

_MONTH = 30 * 24 * 3600
# What only a whole group can have, and what it hands down to its steps.
_OF_GROUP = ("role", "servers", "when", "batch", "max_failures", "once")
_INHERITED = ("concurrency", "agent_timeout", "on_restart", "retries", "delay", "run_on", "if_changed")

_ANY_CASE = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("must be a map")
        known = cls.model_fields
        if unknown := [f"{key!r}{suggest_name(str(key), known)}" for key in given if key not in known]:
            raise ValueError(f"unknown key {', '.join(unknown)}")
        return {key: value for key, value in given.items() if value not in (None, "")}


def _parse_amount(given: Any) -> int | str:
    """A number of servers, or a share of them such as 25%."""
    match = re.fullmatch(r"(\d{1,6})(?:\.0)?\s*(%?)", str(given).strip())
    if not match or (match[2] and int(match[1]) > 100):
        raise ValueError("must be a whole number of servers, or a share up to 100%")
    return f"{int(match[1])}%" if match[2] else int(match[1])


def _parse_sizes(given: Any) -> list[int | str]:
    listed = given if isinstance(given, list) else str(given).split(",")
    sizes = [_parse_amount(item) for item in listed if item not in (None, "")]
    if {0, "0%"} & {*sizes}:
        raise ValueError("a batch needs at least one server")
    return sizes


def _parse_command(given: Any) -> Any:
    """YAML reads the commands true and false as booleans."""
    return str(given).lower() if isinstance(given, bool) else given


def _parse_once(given: Any) -> Any:
    word = str(given).strip().lower()
    return {"true": "true", "yes": "true", "false": "", "no": ""}.get(word, given)


def _parse_names(given: Any) -> list[Any]:
    listed = given if isinstance(given, list) else str(given).split(",")
    return [name for name in listed if name is not None and str(name).strip()]


def _parse_mode(given: Any) -> int:
    """As chmod reads it, with or without quotes and a leading 0."""
    if not (digits := re.fullmatch(r"(?:0o|0)?([0-7]{3,4})", str(given).strip())):
        raise ValueError("must be three or four octal digits, such as 0644")
    return int(digits[1], 8)


class FileToWrite(_Section):
    source: str
    dest: str
    mode: Annotated[int | None, BeforeValidator(_parse_mode)] = None
    owner: str | None = None
    group: str | None = None


class Step(_Section):
    """One thing to run or, with `steps`, a group of them."""

    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")
    role: str = ""
    template: str = ""
    command: Annotated[str, BeforeValidator(_parse_command)] = ""
    script: str = ""
    playbook: str = ""
    file: FileToWrite | None = None
    steps: list["Step | None"] = Field(default=[], max_length=MAX_STEPS)
    on_failure: list["Step | None"] = Field(default=[], max_length=MAX_STEPS)
    once: Annotated[str, BeforeValidator(_parse_once)] = ""
    run_on: str = ""
    if_changed: Annotated[list[str], BeforeValidator(_parse_names)] = []
    servers: Annotated[Literal["all", "first", "others"], _ANY_CASE] = "all"
    when: Annotated[Literal["changed", "always", "leaving"], _ANY_CASE] = "changed"
    batch: Annotated[list[int | str], BeforeValidator(_parse_sizes)] = []
    max_failures: Annotated[int | str, BeforeValidator(_parse_amount)] = 0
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
        for inner in filter(None, [*self.steps, *self.on_failure]):
            keys = (*_OF_GROUP, "steps", "on_failure")
            if misplaced := [key for key in keys if key in inner.model_fields_set]:
                raise ValueError(f"step {inner.name} is in a group, so it cannot have {misplaced[0]}")
        if any(step and step.if_changed for step in self.on_failure):
            raise ValueError("a step under on_failure cannot have if_changed")
        clashes = {
            f"when: {self.when}": self.when != "changed",
            "servers: others": self.servers == "others",
            "if_changed": any(step.if_changed for step in self.parts),
        }
        if self.once and (clash := next((key for key, given in clashes.items() if given), None)):
            raise ValueError(f"once cannot go with {clash}")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind))

    @property
    def source(self) -> str:
        """Its command, or the name of its file."""
        return self.file.source if self.file else str(getattr(self, self.kind))

    @property
    def evaluated(self) -> dict[str, Any]:
        """All that may hold expressions."""
        given = numerals.make_plain(self.parameters, as_text=not (self.template or self.playbook))
        return {**given, DEST: self.file.dest} if self.file else dict(given)

    @property
    def parts(self) -> list["Step"]:
        """What a server goes through: the group's steps with what they inherit, or the step itself."""
        return [self._hand_down(step) for step in self.steps if step] or [self]

    @property
    def rescues(self) -> list["Step"]:
        """The steps under on_failure. They run where they say, and whatever has changed."""
        return [self._hand_down(step, ("run_on", "if_changed")) for step in self.on_failure if step]

    def _hand_down(self, step: "Step", but: tuple[str, ...] = ()) -> "Step":
        keys = (*_OF_GROUP, *(key for key in _INHERITED if key not in {*step.model_fields_set, *but}))
        inherited = {key: getattr(self, key) for key in keys}
        return step.model_copy(update={**inherited, "parameters": self.parameters | step.parameters})


class Steps(_Section):
    version: float = VERSION
    boot_timeout: int = Field(default=1800, ge=1, le=_MONTH)
    steps: list[Step | None] = Field(default=[], max_length=MAX_STEPS)
    """With a None for each empty entry, so that positions match the file."""

    @model_validator(mode="after")
    def _within_the_limit(self) -> "Steps":
        if len(self.with_rescues) > MAX_STEPS:
            raise ValueError(f"there may be {MAX_STEPS} steps at most, those in groups included")
        return self

    def stages(self, leaving: bool = False) -> list[Step]:
        """The groups and the plain steps that configure servers, or else those for servers that leave."""
        return [step for step in self.steps if step and (step.when == "leaving") == leaving]

    @property
    def in_order(self) -> list[Step]:
        return [part for step in self.steps if step for part in step.parts]

    @property
    def with_rescues(self) -> list[Step]:
        return [part for step in self.steps if step for part in (*step.parts, *step.rescues)]

    @property
    def founding(self) -> set[str]:
        """The names of the steps that one server does for its whole role."""
        return {step.name for step in self.in_order if step.servers == "first" and step.when == "changed"}


def load(files: Files) -> Steps:
    return read(files)[1]


def read(files: Files) -> tuple[yaml_io.Document, Steps]:
    return _read(files.get(STEPS_FILE, b""))


@lru_cache(maxsize=8)
def _read(content: bytes) -> tuple[yaml_io.Document, Steps]:
    source = yaml_io.parse(content, STEPS_FILE)
    version = str(source.data.get("version")) if isinstance(source.data, dict) else ""
    if version.isdecimal() and int(version) > VERSION:
        raise UnsupportedFormat.of(STEPS_FILE, version, VERSION)
    try:
        return source, Steps.model_validate(numerals.mark_numerals(source) if source.data is not None else {})
    except ValidationError as error:
        raise InvalidPlan("The configuration steps are not valid", source.problems(error)) from None
