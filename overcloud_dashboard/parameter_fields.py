"""The form for a parameter, with a field that fits its type and constraints."""

from collections.abc import Mapping
from typing import Any

from horizon import forms

from overcloud_dashboard.forms import (
    LONGEST_TEXT,
    SECRET,
    Form,
    Line,
    LineInput,
    Lines,
    Several,
    Text,
    TextFile,
    TextInput,
    make_choices,
)
from overcloud_dashboard.values import as_text, parse_yaml

Entry = Mapping[str, Any]

_TRUE = ("t", "true", "on", "y", "yes", "1")
_TYPES = {
    "String": "Text",
    "Number": "Number",
    "Boolean": "Boolean",
    "CommaDelimitedList": "List",
    "Json": "Map or list",
}
_CODES = ("StackRejected", "InvalidInput")


class _Yaml(Text):
    def clean(self, value: Any) -> Any:
        try:
            return parse_yaml(super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class _Number(forms.DecimalField):
    widget = LineInput({"inputmode": "decimal"})

    def clean(self, value: Any) -> int | float:
        number = super().clean(value)
        if abs(number.adjusted()) > 300:
            raise forms.ValidationError("This number is too long.")
        return int(number) if number == int(number) else float(number)


class _SecretForm(Form):
    """Its `value` is None if nothing was typed since the last upload."""

    def __init__(self, parameter: Entry, places: Mapping[str, str], **bound: Any) -> None:
        self._structured = parameter["type"] == "Json" or isinstance(parameter["value"], dict | list)
        kept = "Leave it empty to keep what you entered. " if bound.get("data", {}).get("upload") else ""
        hint = f"{kept}{'Write the whole value, as YAML. ' * self._structured}It is never shown again."
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        fields = {
            SECRET: Line(label="New value", required=False, strip=False, widget=widget, help_text=hint),
            "secret_file": TextFile(
                label="Or a file that holds it",
                required=False,
                help_text="For a key or other text of several lines.",
            ),
        }
        super().__init__(fields, places, **bound)

    def clean(self) -> Entry:
        field = "secret_file" if self.cleaned_data.get("secret_file") else SECRET
        text = self.cleaned_data.get(field)
        if not (text or self.errors or self.data.get("upload")):
            raise forms.ValidationError({SECRET: "Give the new value."})
        try:
            return {"value": parse_yaml(text) if text and self._structured else text or None}
        except ValueError as error:
            raise forms.ValidationError({field: str(error)}) from None


def name_type(parameter: Entry) -> str:
    return _TYPES.get(parameter["type"], "Not declared")


def make_form(parameter: Entry, **bound: Any) -> Form:
    places = dict.fromkeys((parameter["name"], *_CODES), SECRET if parameter["secret"] else "value")
    if parameter["secret"]:
        return _SecretForm(parameter, places, **bound)
    field = _make_field(parameter["type"], parameter["constraints"], parameter["value"])
    field.label, field.help_text = (
        "Value",
        f"{field.help_text} {_describe_rules(parameter['constraints'])}".strip(),
    )
    return Form({"value": field}, places, **bound)


def _make_field(kind: str | None, constraints: Entry, value: Any) -> Any:
    allowed = {as_text(value): value for value in constraints.get("allowed_values") or ()}
    if kind == "CommaDelimitedList":
        listed = (
            [part.strip() for part in value.split(",") if part.strip()]
            if isinstance(value, str)
            else value or []
        )
        if allowed:
            return Several(choices=make_choices(allowed), initial=listed, required=False)
        return Lines(initial=listed, required=False, help_text="An entry on each line.")
    if kind == "Boolean":
        allowed, value = {"true": True, "false": False}, as_text(value).lower() in _TRUE
    if allowed:
        offered = [(text, text or "(empty)") for text in allowed]
        return forms.TypedChoiceField(
            choices=offered, coerce=allowed.get, initial=as_text(value), required="" not in allowed
        )
    if kind == "Number":
        return _Number(initial=value, min_value=constraints.get("min"), max_value=constraints.get("max"))
    text = as_text(value)
    if kind == "String":
        lengths = {
            "min_length": constraints.get("min_length"),
            "max_length": constraints.get("max_length", LONGEST_TEXT),
        }
        # An empty value may be waiting for a certificate or a script.
        kind_of_field = Text if "\n" in text or not (text or constraints) else Line
        return kind_of_field(initial=text, strip=False, required=bool(lengths["min_length"]), **lengths)
    return _Yaml(
        initial=text,
        widget=TextInput(10),
        max_length=LONGEST_TEXT,
        help_text="Write it as YAML: key: value, or - entry.",
    )


def _describe_rules(constraints: Entry) -> str:
    words = {
        "min": "At least {}.",
        "max": "At most {}.",
        "min_length": "A length of at least {}.",
        "max_length": "A length of at most {}.",
        "allowed_pattern": "It must match {}",
        "description": "{}",
    }
    return " ".join(text.format(constraints[key]) for key, text in words.items() if key in constraints)
