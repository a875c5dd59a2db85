"""A HOT parameter's declaration, and the values that fit it."""

import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from typing_extensions import Self

from tripleo_actions.compose import patterns
from tripleo_actions.compose.kinds import Kind, convert

_TYPES_OF_RULE = {
    "range": {"number"},
    "modulo": {"number"},
    "length": {"string", "comma_delimited_list", "json"},
    "allowed_pattern": {"string"},
    "allowed_values": {"string", "number", "boolean", "comma_delimited_list"},
    "custom_constraint": {"string", "number", "boolean", "comma_delimited_list"},
}


class _Hot(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Bounds(_Hot):
    min: int | float | None = None
    max: int | float | None = None

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("needs min or max")
        return self

    def hold(self, number: float) -> bool:
        return (self.min is None or number >= self.min) and (self.max is None or number <= self.max)

    def __str__(self) -> str:
        if self.min is None or self.max is None:
            return f"at most {self.max}" if self.min is None else f"at least {self.min}"
        return f"from {self.min} to {self.max}"


class Modulo(_Hot):
    step: int
    offset: int

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if abs(self.offset) >= abs(self.step):
            raise ValueError("offset must be smaller than step")
        return self


class Constraint(_Hot):
    range: Bounds | None = None
    length: Bounds | None = None
    modulo: Modulo | None = None
    allowed_values: list[Any] | None = None
    allowed_pattern: str | None = None
    custom_constraint: str | None = None
    description: str | None = None

    @field_validator("allowed_pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"not a regular expression ({error})") from None
        return pattern

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if len(self.rule) != 1:
            raise ValueError(f"needs exactly one of {', '.join(_TYPES_OF_RULE)}")
        return self

    @property
    def rule(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True, exclude={"description"})

    def unmet(self, kind: Kind, value: Any) -> str | None:
        """What a converted value lacks. Only Heat can judge a custom constraint."""
        if self.range and not self.range.hold(value):
            return f"must be {self.range}"
        if self.length and not self.length.hold(len(value)):
            return f"its length must be {self.length}"
        if self.modulo and value % self.modulo.step != self.modulo.offset:
            return f"must be a multiple of {self.modulo.step}, plus {self.modulo.offset}"
        if self.allowed_pattern is not None and not patterns.matches(self.allowed_pattern, value):
            return f"must match {self.allowed_pattern}"
        if self.allowed_values is not None and not self._allows(kind, value):
            return f"must be one of {', '.join(map(str, self.allowed_values))}"
        return None

    def _allows(self, kind: Kind, value: Any) -> bool:
        allowed = self.allowed_values or []
        if isinstance(value, list):
            return all(item in allowed for item in value)
        for candidate in allowed:
            with suppress(ValueError):
                if convert(kind, candidate) == value:
                    return True
        return False


class Declaration(_Hot):
    type: Kind
    label: str | None = None
    description: str | None = None
    default: Any = None
    hidden: bool | None = None
    immutable: bool | None = None
    constraints: list[Constraint] | None = None
    tags: list[Any] | None = Field(default=None, exclude=True)

    @model_validator(mode="after")
    def _constraints_suit_the_type(self) -> Self:
        for constraint in self.constraints or []:
            (name,) = constraint.rule
            if self.type not in _TYPES_OF_RULE[name]:
                raise ValueError(f"a {self.type} cannot have the constraint {name}")
        return self

    def converted(self, value: Any) -> Any:
        return convert(self.type, value)

    def as_heat_reads(self, value: Any) -> Any:
        """`80` and `"80"` are one number. A default of any other shape is text to Heat."""
        try:
            return self.converted(value)
        except ValueError:
            return None if value is None else str(value)

    def fault(self, value: Any) -> str | None:
        """Why the value does not fit, without quoting it."""
        try:
            converted = self.converted(value)
        except ValueError as error:
            return str(error)
        for constraint in self.constraints or []:
            if unmet := constraint.unmet(self.type, converted):
                return f"{unmet} ({constraint.description.strip()})" if constraint.description else unmet
        return None

    def to_hot(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)
