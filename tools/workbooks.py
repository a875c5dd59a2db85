"""Makes the workbooks that Mistral reads from those in workbooks/source.

A source spells out only real orchestration. A workflow of one task names its action, and takes its inputs and
outputs from that action's signature. What all workflows share is added here: see `_with_shared_form`.
 Every workflow's description gains a line for each input, for Horizon to show.
"""

import textwrap
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict

from tools import interface
from tools.interface import REQUIRED, Workflow

FOLDER = interface.CHECKOUT / "workbooks"

_RETRY = {"count": 8, "delay": "<% pack_backoff() %>", "break-on": "<% not pack_retryable() %>"}
# `result: null` keeps Mistral's own long account of a failure out of the output.
_ON_ERROR = {
    "status": "FAILED",
    "message": "<% pack_failure().message %>",
    "error": "<% pack_failure() %>",
    "result": None,
}
_DESCRIPTION_WIDTH = 100


class OneTask(BaseModel):
    """The short form of a workflow that runs one action."""

    model_config = ConfigDict(extra="forbid")

    action: str
    task: str | None = None
    """Defaults to the last part of the action's name."""
    description: str | None = None
    """Defaults to the action's."""
    required: list[str] = []
    """Inputs that the workflow requires, although the action has a default."""
    defaults: dict[str, Any] = {}
    renamed: dict[str, str] = {}
    """The workflow's name for an input, by the action's."""
    fixed: dict[str, Any] = {}
    without: list[str] = []
    """Inputs and results of the action that the workflow does not have."""
    outputs: dict[str, str] = {}
    """Expressions by name, beside the keys of the action's result."""

    def spec(self) -> dict[str, Any]:
        action = interface.actions()[self.action]
        names = {
            name: self.renamed.get(name, name)
            for name in action.inputs
            if name not in {*self.fixed, *self.without, "credentials"}
        }
        given = {names[name]: action.inputs[name].default for name in names}
        defaults = given | self.defaults | dict.fromkeys(self.required, REQUIRED)
        outputs = {key: f"<% $.result.{key} %>" for key in action.results if key not in self.without}
        task = {
            "action": self.action,
            "input": {name: f"<% $.{own} %>" for name, own in names.items()} | self.fixed,
            "publish": {"result": "<% pack_result() %>"},
        }
        return {
            "description": self.description or action.description,
            "input": [
                *(name for name, default in defaults.items() if default is REQUIRED),
                *({name: default} for name, default in defaults.items() if default is not REQUIRED),
            ],
            "output": outputs | self.outputs,
            "tasks": {self.task or self.action.rpartition(".")[2]: task},
        }


def _add_shared_form(workbook: str, spec: dict[str, Any]) -> dict[str, Any]:
    """Credentials, retries and the failure's output. With `lasting`, the workflow may outlast a token."""
    credentials = f"<% pack_credentials({'lasting => true' if spec.get('lasting') else ''}) %>"
    return {
        "description": spec["description"],
        **({"tags": ["tripleo-common-managed"]} if workbook.startswith("tripleo.") else {}),
        "input": [*spec.get("input", ()), {"queue_name": "tripleo"}],
        "vars": {"credentials": credentials, **spec.get("vars", {})},
        "task-defaults": spec.get("task-defaults", {"retry": _RETRY}),
        "output-on-error": _ON_ERROR | spec.get("output-on-error", {}),
        "output": {"status": "SUCCESS", **spec["output"]},
        "tasks": {name: _expand_task(task) for name, task in spec["tasks"].items()},
    }


def _expand_task(task: dict[str, Any]) -> dict[str, Any]:
    """`pass` names variables that go to inputs of the same name. `poll` repeats a task until it is `done`."""
    task = dict(task)
    inputs = {name: f"<% $.{name} %>" for name in task.pop("pass", ())} | task.pop("input", {})
    if task.get("action") in interface.actions():
        inputs["credentials"] = "<% $.credentials %>"
    if pause := task.pop("poll", None):
        task["retry"] = {
            "count": 1_000_000,
            "delay": f"<% {pause}() %>",
            "continue-on": "<% pack_pending() %>",
        }
    return task | ({"input": inputs} if inputs else {})


def generate_workbooks() -> dict[Path, str]:
    books = {path: yaml.safe_load(path.read_text()) for path in sorted((FOLDER / "source").glob("*.yaml"))}
    known: dict[str, Workflow] = {}
    for book in books.values():
        for name, spec in book["workflows"].items():
            whole = OneTask(**spec).spec() if "action" in spec else spec
            book["workflows"][name] = _add_shared_form(book["name"], whole)
            workflow = Workflow(book["name"], name, book["workflows"][name], known)
            known[workflow.name] = workflow
    for workflow in known.values():
        workflow.spec["description"] = _describe_with_inputs(workflow)
    return {
        FOLDER / path.name: f"# Generated from source/{path.name} by `python -m tools`.\n"
        + yaml.dump(book, Dumper=_Dumper, sort_keys=False, width=1000)
        for path, book in books.items()
    }


def _describe_with_inputs(workflow: Workflow) -> str:
    lines = (
        textwrap.fill(f"- {name}: {other_input.description}", _DESCRIPTION_WIDTH, subsequent_indent="  ")
        for name, other_input in workflow.inputs.items()
    )
    return "\n".join([textwrap.fill(workflow.description, _DESCRIPTION_WIDTH), "", *lines, ""])


class _Dumper(yaml.SafeDumper):
    """Mistral's YAML has no aliases, and it finds a workflow's own text by its indentation."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
