"""Describes the pack's workflows, from the workbooks and actions that are installed beside this command."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any, get_args

import click
import yaml
from pydantic.fields import FieldInfo

from overcloud_pack.client.install import list_shipped_workbooks
from overcloud_pack.errors import suggest_name

# The one input that feeds no action.
QUEUE_NAME = "The Zaqar queue that is told of progress and of the outcome, where the cloud has Zaqar."

_REQUIRED = object()


def find_description(annotation: Any) -> str | None:
    own = FieldInfo.from_annotation(annotation).description
    inner = (FieldInfo.from_annotation(arg).description for arg in get_args(annotation))
    return own or next(filter(None, inner), None)


@cache
def load_workflows() -> dict[str, dict[str, Any]]:
    books = {
        workbook.name: yaml.load(workbook.text, yaml.CSafeLoader) for workbook in list_shipped_workbooks()
    }
    return {f"{book}.{name}": spec for book in books for name, spec in books[book]["workflows"].items()}


def make_hint(name: str, inputs: Mapping[str, Any]) -> str:
    """What is wrong with the name or the inputs, if they were meant for one of the pack's workflows."""
    if name in load_workflows():
        known = _read_defaults(load_workflows()[name])
        return "".join(
            f"\nIt has no input {key}{suggest_name(key, known)}." for key in inputs if key not in known
        )
    same_end = [workflow for workflow in load_workflows() if workflow.endswith(f".{name}")]
    if same_end:
        return f"\nDid you mean {' or '.join(same_end)}?"
    near = suggest_name(name, load_workflows())
    return f"\nThe pack has no workflow {name}{near}." if near else ""


def describe(name: str, formatter: click.HelpFormatter) -> None:
    if name not in load_workflows():
        raise click.UsageError(f"{name} is no workflow of the pack.{make_hint(name, {})}")
    spec = load_workflows()[name]
    formatter.write_text(f"{name}: {spec.get('description', '')}")
    with formatter.section("Inputs"):
        formatter.write_dl(
            [(key, _describe_input(name, key, default)) for key, default in _read_defaults(spec).items()]
        )
    with formatter.section("Outputs"):
        formatter.write_text(", ".join(spec["output"]))


def _describe_input(workflow: str, key: str, default: Any) -> str:
    text = QUEUE_NAME if key == "queue_name" else next(filter(None, _list_descriptions(workflow, key)), "")
    if default is None:
        return text
    return f"{text} [{'required' if default is _REQUIRED else f'default: {json.dumps(default)}'}]"


def _read_defaults(spec: Mapping[str, Any]) -> dict[str, Any]:
    entries = ({item: _REQUIRED} if isinstance(item, str) else item for item in spec.get("input", ()))
    return {name: default for entry in entries for name, default in entry.items()}


def _list_descriptions(workflow: str, key: str) -> Iterator[str | None]:
    """An input is described where an action takes it."""
    for task in load_workflows()[workflow]["tasks"].values():
        for fed in (name for name, value in task.get("input", {}).items() if value == f"<% $.{key} %>"):
            if inner := task.get("workflow"):
                yield from _list_descriptions(
                    inner if "." in inner else f"{workflow.rpartition('.')[0]}.{inner}", fed
                )
            for action in entry_points(group="mistral.actions", name=task.get("action", "")):
                inputs = getattr(getattr(action.load(), "_inputs", None), "all", ())
                yield from (
                    find_description(other_input.annotation)
                    for other_input in inputs
                    if other_input.name == fed
                )
