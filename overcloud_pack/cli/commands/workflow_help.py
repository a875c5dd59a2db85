"""Describes the pack's workflows, from the workbooks and actions that are installed beside this command."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any, get_args

import click
import yaml
from pydantic.fields import FieldInfo

from overcloud_pack.client.install import shipped_workbooks
from overcloud_pack.errors import suggestion

# The one input that feeds no action.
QUEUE_NAME = "The Zaqar queue that is told of progress and of the outcome, where the cloud has Zaqar."

_REQUIRED = object()


def description_of(annotation: Any) -> str | None:
    own = FieldInfo.from_annotation(annotation).description
    inner = (FieldInfo.from_annotation(each).description for each in get_args(annotation))
    return own or next(filter(None, inner), None)


@cache
def workflows() -> dict[str, dict[str, Any]]:
    books = {each.name: yaml.load(each.text, yaml.CSafeLoader) for each in shipped_workbooks()}
    return {f"{book}.{name}": spec for book in books for name, spec in books[book]["workflows"].items()}


def hint_for(name: str, inputs: Mapping[str, Any]) -> str:
    """What is wrong with the name or the inputs, if they were meant for one of the pack's workflows."""
    if name in workflows():
        known = _defaults(workflows()[name])
        return "".join(
            f"\nIt has no input {key}{suggestion(key, known)}." for key in inputs if key not in known
        )
    same_end = [each for each in workflows() if each.endswith(f".{name}")]
    if same_end:
        return f"\nDid you mean {' or '.join(same_end)}?"
    near = suggestion(name, workflows())
    return f"\nThe pack has no workflow {name}{near}." if near else ""


def describe(name: str, formatter: click.HelpFormatter) -> None:
    if name not in workflows():
        raise click.UsageError(f"{name} is no workflow of the pack.{hint_for(name, {})}")
    spec = workflows()[name]
    formatter.write_text(f"{name}: {spec.get('description', '')}")
    with formatter.section("Inputs"):
        formatter.write_dl([(key, _told(name, key, default)) for key, default in _defaults(spec).items()])
    with formatter.section("Outputs"):
        formatter.write_text(", ".join(spec["output"]))


def _told(workflow: str, key: str, default: Any) -> str:
    text = QUEUE_NAME if key == "queue_name" else next(filter(None, _descriptions(workflow, key)), "")
    if default is None:
        return text
    return f"{text} [{'required' if default is _REQUIRED else f'default: {json.dumps(default)}'}]"


def _defaults(spec: Mapping[str, Any]) -> dict[str, Any]:
    entries = ({each: _REQUIRED} if isinstance(each, str) else each for each in spec.get("input", ()))
    return {name: default for entry in entries for name, default in entry.items()}


def _descriptions(workflow: str, key: str) -> Iterator[str | None]:
    """An input is described where an action takes it."""
    for task in workflows()[workflow]["tasks"].values():
        for fed in (name for name, value in task.get("input", {}).items() if value == f"<% $.{key} %>"):
            if inner := task.get("workflow"):
                yield from _descriptions(
                    inner if "." in inner else f"{workflow.rpartition('.')[0]}.{inner}", fed
                )
            for action in entry_points(group="mistral.actions", name=task.get("action", "")):
                inputs = getattr(getattr(action.load(), "_inputs", None), "all", ())
                yield from (description_of(each.annotation) for each in inputs if each.name == fed)
