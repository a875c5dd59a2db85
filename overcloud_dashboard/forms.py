"""Forms that keep what was typed, and show the pack's problems beside their fields."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from horizon import forms

from overcloud_dashboard.text import exact
from overcloud_dashboard.values import as_text
from overcloud_dashboard.wording import reword
from overcloud_pack.client import ClientError, Refused
from overcloud_pack.decoding import decode_text
from overcloud_pack.errors import Problem

SECRET = "secret"
"""The name of the one field that is never sent back to the browser."""
LONGEST_TEXT = 500_000
_PROBLEMS_SHOWN = 30


class _Exact:
    def format_value(self, value: Any) -> Any:
        return None if value in (None, "") else exact(value)


class LineInput(_Exact, forms.TextInput):
    pass


class TextInput(_Exact, forms.Textarea):
    def __init__(self, rows: int = 3) -> None:
        super().__init__({"rows": rows, "spellcheck": "false"})


class Line(forms.CharField):
    widget = LineInput


class Count(forms.IntegerField):
    """A browser's own field for numbers drops letters without a word."""

    widget = LineInput({"inputmode": "numeric"})

    def __init__(self, **options: Any) -> None:
        super().__init__(error_messages={"invalid": "Enter a number, such as 3."}, **options)


class Text(forms.CharField):
    widget = TextInput

    def to_python(self, value: Any) -> str:
        # A browser sends every line's end as CRLF.
        return str(super().to_python(value)).replace("\r\n", "\n")


class Lines(Text):
    """A list, with an entry on each line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class TextFile(forms.FileField):
    """Its value is the file's text."""

    def clean(self, data: Any, initial: Any = None) -> str | None:
        if not (file := super().clean(data, initial)):
            return None
        if file.size > LONGEST_TEXT:
            raise forms.ValidationError(f"The file is over {LONGEST_TEXT // 1000} KB.")
        try:
            return decode_text(file.read())
        except UnicodeDecodeError:
            raise forms.ValidationError("The file is not text in UTF-8.") from None


class Several(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class Form(forms.Form):
    """`places` leads from a name in a problem, or from an error's code, to the field that it is about."""

    required_css_class = "required"

    def __init__(
        self, fields: Mapping[str, Any] | None = None, places: Mapping[str, str] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.fields.update(fields or {})
        self._places = {**{name: name for name in self.fields}, **(places or {})}

    def add_refusal(self, error: ClientError) -> None:
        if not isinstance(error, Refused):
            self.add_error(None, reword(error))
        elif not error.problems:
            self.add_error(self._place([error.code]), reword(error))
        else:
            self.add_error(None, f"{reword(error.cause).rstrip('.')}.")
            for problem in error.problems[:_PROBLEMS_SHOWN]:
                self.add_problem(problem, error.code)

    def add_problem(self, problem: Problem, code: str) -> None:
        words = reversed(re.findall(r"\w+", problem.field or ""))
        place = self._place([problem.file, problem.field, *words])
        self.add_error(place or self._place([code]), reword(problem.message if place else problem))

    def read_initial(self) -> dict[str, list[str]]:
        """What a browser would post if the user changed nothing."""
        return {field.name: _list_posted(field) for field in self}

    def _place(self, names: Iterable[str | None]) -> str | None:
        return next((self._places[name] for name in names if name in self._places), None)


def _list_posted(field: Any) -> list[str]:
    if isinstance(field.field, forms.BooleanField):
        return ["on"] if field.value() else []
    if isinstance(field.field, Several):
        return [str(value) for value in field.value() or ()]
    return [as_text(field.value())]


def merge_edit(field: Any, opened: list[str], posted: list[str], current: list[str]) -> list[str]:
    """What the user changed in a field, on top of what it holds now."""
    if isinstance(field, Several):
        kept = [value for value in current if value in posted or value not in opened]
        return kept + [value for value in posted if value not in (*opened, *current)]
    return current if "".join(posted).splitlines() == "".join(opened).splitlines() else posted


def make_choices(names: Iterable[Any]) -> list[tuple[str, str]]:
    return [(str(name), str(name)) for name in names]


def make_reason_field() -> Any:
    return Line(label="Reason", required=False, max_length=1000, help_text="Kept in the plan's history.")


def name_confirmation(name: str) -> Any:
    def check(typed: str) -> None:
        if typed != name:
            raise forms.ValidationError(f"Type {name} to go on.")

    return Line(label=f"Type the plan's name, {name}, to confirm", validators=[check])


def apply_edits(
    entry: Mapping[str, Any], initial: Mapping[str, Any], values: Mapping[str, Any]
) -> dict[str, Any]:
    """The entry with the edited fields. An emptied field takes its key away, and other keys stay."""
    edited = {
        key: value
        for key, value in values.items()
        if _drop_if_empty(value) != _drop_if_empty(initial.get(key))
    }
    return {
        key: value
        for key, value in {**entry, **edited}.items()
        if key not in edited or _drop_if_empty(value) is not None
    }


def _drop_if_empty(value: Any) -> Any:
    value = value.strip() if isinstance(value, str) else value
    return None if value in ("", []) else value
