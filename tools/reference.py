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


def _text(text: str | None) -> str:
    """Descriptions are plain text, but for `code`."""
    parts = " ".join((text or "").split()).split("`")
    parts[::2] = (re.sub(r"([<>*_\[\]\\|])", r"\\\1", part) for part in parts[::2])
    return "`".join(parts)


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if len(lines) > 2 else ""


def _kind(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        kinds = (_kind(each) for each in schema["anyOf"] if each.get("type") != "null")
        return " or ".join(dict.fromkeys(kinds))
    if "enum" in schema:
        return " or ".join(f"`{each}`" for each in schema["enum"])
    kind = schema.get("type", "object" if "$ref" in schema else "any")
    return {"array": "list", "object": "map"}.get(kind, kind)


def _inputs(inputs: Iterable[interface.Input]) -> str:
    rows = (
        (
            f"`{each.name}`",
            _kind(TypeAdapter(each.annotation).json_schema()),
            "required" if each.required else f"`{json.dumps(each.default)}`",
            _text(each.description),
        )
        for each in inputs
    )
    return _table(("Input", "Type", "Default", "Description"), rows)


def workflows() -> Iterator[str]:
    for name, workbook in interface.workbooks().items():
        yield from (f"## {name}", _text(workbook["description"]))
        for workflow in (each for each in interface.workflows().values() if each.workbook == name):
            yield from (f"### {workflow.short_name}", _text(workflow.description))
            yield _inputs(workflow.inputs.values())
            yield f"Outputs: {', '.join(f'`{output}`' for output in workflow.outputs)}."


def actions() -> Iterator[str]:
    for action in (found for found in interface.actions().values() if not found.is_internal):
        yield from (f"## {action.name}", _text(action.description), _inputs(action.inputs.values()))


def functions() -> Iterator[str]:
    for name, function in interface.functions().items():
        parameters = (
            each.name if each.default is each.empty else f"{each.name} => {json.dumps(each.default)}"
            for each in interface.function_parameters(function)
        )
        yield from (f"## {name}", f"`{name}({', '.join(parameters)})`", _text(inspect.getdoc(function)))


def errors() -> Iterator[str]:
    rows = (
        (f"`{code}`", "yes" if error.retryable else "no", _text(error.__doc__))
        for code, error in interface.error_codes().items()
    )
    yield _table(("Code", "Retried", "Meaning"), rows)


def _option_default(option: Any) -> str:
    default = option.sample_default or option.default
    shown = ",".join(default) if isinstance(default, list) else default
    return "" if shown in (None, "") else f"`{shown}`"


def options() -> Iterator[str]:
    for group, members in interface.options().items():
        yield f"## {_text(f'[{group}]')}"
        rows = ((f"`{option.name}`", _option_default(option), _text(option.help)) for option in members)
        yield _table(("Option", "Default", "Description"), rows)


def commands() -> Iterator[str]:
    for context in interface.commands():
        yield from (f"## {context.command_path}", f"```text\n{context.get_help()}\n```")


def generated() -> dict[Path, str]:
    """Each page keeps its hand-written opening, above the mark."""
    pages = {}
    for part in (workflows, actions, functions, errors, options, commands):
        path = interface.CHECKOUT / "docs" / "reference" / f"{part.__name__}.md"
        opening = path.read_text().partition(_MARK)[0].rstrip()
        pages[path] = "\n\n".join(filter(None, [opening, _MARK, *part()])) + "\n"
    return pages
