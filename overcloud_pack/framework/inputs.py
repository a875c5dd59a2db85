"""The one input boundary: JSON values, or the strings of Horizon's form, become annotated types."""

import inspect
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import ConfigDict, TypeAdapter, ValidationError

from overcloud_pack import yaml_io
from overcloud_pack.caching import cached_property
from overcloud_pack.errors import InvalidInput, PackError, Problem
from overcloud_pack.framework.storable import is_text
from overcloud_pack.values import is_deeper_than
from overcloud_pack.yaml_io import format_field_name
from overcloud_pack.yaml_io.values import MAX_DEPTH

_REQUIRED = inspect.Parameter.empty
# A map or a list that is typed between the marks may have marks of its own.
_QUOTED = re.compile(r'"([^"\n]*|\{".*\}|\[[{"].*\])"')
_UNSPACED = re.compile(r"(?<!:):(?!:)|=")
_EXAMPLES = {
    "dict_type": ", such as {name: value, other: 3}",
    "model_type": ", such as {name: value, other: 3}",
    "list_type": ", such as [one, two]",
}


class InputGroup:
    """Base of a dataclass whose fields are inputs that several actions share.

    An action takes the group as one parameter; Mistral sees its fields.
    """


class Verbatim:
    """Marks, in `Annotated`, an input of free text, whose own quote marks matter."""


@dataclass(frozen=True)
class Input:
    name: str
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is _REQUIRED

    def parse(self, given: Any) -> Any:
        value = self._strip_form_quotes(given)
        if value is None:
            if self.required and type(None) not in get_args(self.annotation):
                raise InvalidInput("Invalid input", [Problem("a value is required", field=self.name)])
            return None if self.required else self.default
        try:
            return self._validate(value)
        except ValidationError as error:
            raise InvalidInput("Invalid input", self._list_problems(error)) from None

    def _convert(self, value: Any) -> Any:
        parsed = self._adapter.validate_python(self._require_plain(value))
        if _has_boolean_become_number(value, parsed):
            raise InvalidInput("Invalid input", [Problem("true or false is no number", field=self.name)])
        return parsed

    def _strip_form_quotes(self, value: Any) -> Any:
        """Horizon pre-fills each default in quote marks, and sends them along.

        The default may be a workflow's, which is not known here. So free text loses its marks only
        around the action's own default.
        """
        if not (isinstance(value, str) and (quoted := _QUOTED.fullmatch(value))):
            return value
        if quoted[1] == "None":
            return None
        verbatim = Verbatim in getattr(self.annotation, "__metadata__", ())
        return value if verbatim and quoted[1] != self.default else quoted[1]

    def _validate(self, value: Any) -> Any:
        try:
            return self._convert(value)
        except ValidationError as error:
            wants_structure = any(fault["type"] in _EXAMPLES for fault in error.errors())
            if not (isinstance(value, str) and (wants_structure or value.lstrip().startswith(("{", "[")))):
                raise
            if not isinstance(typed := self._parse_form_text(value, error), dict | list):
                raise
            return self._convert(typed)

    def _parse_form_text(self, text: str, error: ValidationError) -> Any:
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        try:
            typed = yaml_io.load(text, "")
        except PackError as fault:
            cause = fault.problems[0].message
        else:
            unspaced = isinstance(typed, dict) and any(
                _UNSPACED.search(str(key)) for key in typed if typed[key] is None
            )
            if not unspaced:
                return typed
            cause = "a name needs a colon and a space before its value"
        problems = [*self._list_problems(error), Problem(f"not JSON or YAML ({cause})", field=self.name)]
        raise InvalidInput("Invalid input", problems) from None

    def _require_plain(self, value: Any) -> Any:
        if is_deeper_than(value, MAX_DEPTH):
            fault = f"is nested more than {MAX_DEPTH} levels deep"
        elif not is_text(value):
            fault = "holds half a character (a lone surrogate), so it is not UTF-8 text"
        else:
            return value
        raise InvalidInput("Invalid input", [Problem(fault, field=self.name)])

    def _list_problems(self, error: ValidationError) -> list[Problem]:
        return [
            Problem(
                fault["msg"].removeprefix("Value error, ") + _EXAMPLES.get(fault["type"], ""),
                field=format_field_name((self.name, *fault["loc"])),
            )
            for fault in error.errors()
        ]

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self._field_type, config=ConfigDict(coerce_numbers_to_str=True))

    @property
    def _field_type(self) -> Any:
        # pydantic takes no config for a bare model, but does for a union that holds one.
        return self.annotation | None


class Inputs:
    """The inputs of an action's function: every parameter after the first."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._parameters = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
        flat = [other_input for parameter in self._parameters for other_input in _list_inputs(parameter)]
        self.all = sorted(flat, key=lambda other_input: not other_input.required)

    def parse(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the function's arguments, or refuse with every problem at once."""
        values: dict[str, Any] = {}
        problems: list[Problem] = []
        for other_input in self.all:
            try:
                values[other_input.name] = other_input.parse(given.get(other_input.name))
            except InvalidInput as error:
                problems += error.problems
        if problems:
            raise InvalidInput("Invalid input", problems)
        return {parameter.name: _build_argument(parameter, values) for parameter in self._parameters}


def _has_boolean_become_number(given: Any, parsed: Any) -> bool:
    """pydantic reads true as 1."""
    if isinstance(given, list) and isinstance(parsed, list):
        return any(map(_has_boolean_become_number, given, parsed))
    if isinstance(given, dict):
        fields = parsed if isinstance(parsed, dict) else getattr(parsed, "__dict__", {})
        return any(_has_boolean_become_number(value, fields.get(key)) for key, value in given.items())
    return isinstance(given, bool) and type(parsed) in (int, float)


def _is_group(parameter: inspect.Parameter) -> bool:
    return inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, InputGroup)


def _list_inputs(parameter: inspect.Parameter) -> Iterator[Input]:
    members = (
        inspect.signature(parameter.annotation).parameters.values() if _is_group(parameter) else [parameter]
    )
    return (Input(member.name, member.annotation, member.default) for member in members)


def _build_argument(parameter: inspect.Parameter, values: Mapping[str, Any]) -> Any:
    if _is_group(parameter):
        return parameter.annotation(
            **{other_input.name: values[other_input.name] for other_input in _list_inputs(parameter)}
        )
    return values[parameter.name]
