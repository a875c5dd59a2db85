"""Writes the pages of the reference, from the workbooks and the code."""

import inspect
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from tools import interface

_MARK = "<!-- The rest of this page is written by `python -m tools`. -->"


def _escape_text(text: str | None) -> str:
    """Descriptions are plain text, but for `code`."""
    parts = " ".join((text or "").split()).split("`")
    parts[::2] = (re.sub(r"([<>*_\[\]\\|])", r"\\\1", part) for part in parts[::2])
    return "`".join(parts)


def _format_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if len(lines) > 2 else ""


def _name_kind(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        kinds = (_name_kind(entry) for entry in schema["anyOf"] if entry.get("type") != "null")
        return " or ".join(dict.fromkeys(kinds))
    if "enum" in schema:
        return " or ".join(f"`{item}`" for item in schema["enum"])
    kind = schema.get("type", "object" if "$ref" in schema else "any")
    return {"array": "list", "object": "map"}.get(kind, kind)


def _format_inputs(inputs: Iterable[interface.Input]) -> str:
    rows = (
        (
            f"`{other_input.name}`",
            _name_kind(TypeAdapter(other_input.annotation).json_schema()),
            "required" if other_input.required else f"`{json.dumps(other_input.default)}`",
            _escape_text(other_input.description),
        )
        for other_input in inputs
    )
    return _format_table(("Input", "Type", "Default", "Description"), rows)


def workflows() -> Iterator[str]:
    for name, workbook in interface.workbooks().items():
        yield from (f"## {name}", _escape_text(workbook["description"]))
        for workflow in (
            workflow for workflow in interface.workflows().values() if workflow.workbook == name
        ):
            yield from (f"### {workflow.short_name}", _escape_text(workflow.description))
            yield _format_inputs(workflow.inputs.values())
            yield f"Outputs: {', '.join(f'`{output}`' for output in workflow.outputs)}."


def actions() -> Iterator[str]:
    for action in (found for found in interface.actions().values() if not found.is_internal):
        yield from (
            f"## {action.name}",
            _escape_text(action.description),
            _format_inputs(action.inputs.values()),
        )


def functions() -> Iterator[str]:
    for name, function in interface.functions().items():
        parameters = (
            parameter.name
            if parameter.default is parameter.empty
            else f"{parameter.name} => {json.dumps(parameter.default)}"
            for parameter in interface.function_parameters(function)
        )
        yield from (
            f"## {name}",
            f"`{name}({', '.join(parameters)})`",
            _escape_text(inspect.getdoc(function)),
        )


def errors() -> Iterator[str]:
    rows = (
        (f"`{code}`", "yes" if error.retryable else "no", _escape_text(error.__doc__))
        for code, error in interface.error_codes().items()
    )
    yield _format_table(("Code", "Retried", "Meaning"), rows)


def _format_option_default(option: Any) -> str:
    default = option.sample_default or option.default
    shown = ",".join(default) if isinstance(default, list) else default
    return "" if shown in (None, "") else f"`{shown}`"


def options() -> Iterator[str]:
    for group, members in interface.options().items():
        yield f"## {_escape_text(f'[{group}]')}"
        rows = (
            (f"`{option.name}`", _format_option_default(option), _escape_text(option.help))
            for option in members
        )
        yield _format_table(("Option", "Default", "Description"), rows)


def commands() -> Iterator[str]:
    for context in interface.commands():
        yield from (f"## {context.command_path}", f"```text\n{context.get_help()}\n```")


def generate_pages() -> dict[Path, str]:
    """Each page keeps its hand-written opening, above the mark."""
    pages = {}
    for part in (workflows, actions, functions, errors, options, commands):
        path = interface.CHECKOUT / "docs" / "reference" / f"{part.__name__}.md"
        opening = path.read_text().partition(_MARK)[0].rstrip()
        pages[path] = "\n\n".join(filter(None, [opening, _MARK, *part()])) + "\n"
    return pages
