"""The pack's public interface, read from the workbooks, setup.cfg and the code.

The reference pages, the static tests of the workbooks and the snapshot all start from here.
"""

import configparser
import importlib
import inspect
import pkgutil
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, is_typeddict

import click
import yaml

from overcloud_pack.cli import load_command, main
from overcloud_pack.cli.commands.workflow_help import QUEUE_NAME, find_description
from overcloud_pack.client.install import list_shipped_workbooks
from overcloud_pack.errors import PackError

CHECKOUT = Path(__file__).parents[1]
REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Input:
    name: str
    default: Any
    annotation: Any = None
    description: str | None = None

    @property
    def required(self) -> bool:
        return self.default is REQUIRED


@dataclass(frozen=True)
class Action:
    name: str
    description: str
    inputs: dict[str, Input]
    function: Any
    results: list[str]
    """The keys of its result, if that has a type of its own."""
    is_internal: bool


@dataclass(frozen=True)
class Workflow:
    workbook: str
    short_name: str
    spec: dict[str, Any]
    others: "Mapping[str, Workflow] | None" = None
    """The workflows that it may run. Defaults to those that are shipped."""

    @property
    def name(self) -> str:
        return f"{self.workbook}.{self.short_name}"

    @property
    def description(self) -> str:
        """Without the list of inputs that follows it."""
        return str(self.spec.get("description", "")).partition("\n\n")[0]

    @property
    def outputs(self) -> list[str]:
        return list(self.spec.get("output", ()))

    @property
    def defaults(self) -> dict[str, Any]:
        entries = ({item: REQUIRED} if isinstance(item, str) else item for item in self.spec.get("input", ()))
        return {name: default for entry in entries for name, default in entry.items()}

    @property
    def inputs(self) -> dict[str, Input]:
        return {name: self._input(name, default) for name, default in self.defaults.items()}

    def target(self, task: dict[str, Any]) -> "Action | Workflow | None":
        """What a task runs, if that is part of the pack."""
        if "workflow" not in task:
            return actions().get(task.get("action", ""))
        others = self.others or workflows()
        return others.get(f"{self.workbook}.{task['workflow']}") or others.get(task["workflow"])

    def fed_by(self, name: str) -> Iterator[Input]:
        """The inputs of actions and sub-workflows that are given this input as it is."""
        for task in self.spec["tasks"].values():
            if f"{self.workbook}.{task.get('workflow')}" == self.name:
                continue
            for key, value in task.get("input", {}).items():
                if value == f"<% $.{name} %>" and (target := self.target(task)) and key in target.inputs:
                    yield target.inputs[key]

    def _input(self, name: str, default: Any) -> Input:
        if name == "queue_name":
            return Input(name, default, str, QUEUE_NAME)
        fed = min(
            self.fed_by(name), key=lambda other_input: other_input.name != name, default=Input(name, default)
        )
        return Input(name, default, fed.annotation, fed.description)


def entry_points(group: str) -> dict[str, Any]:
    """From setup.cfg, since an editable install can be behind it."""
    setup = configparser.ConfigParser()
    setup.read(CHECKOUT / "setup.cfg")
    pairs = re.findall(r"(\S+) *= *(\S+)", setup["options.entry_points"][group])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Mistral's own imports warn of deprecations.
        return {name: pkgutil.resolve_name(target) for name, target in sorted(pairs)}


@cache
def actions() -> dict[str, Action]:
    return {
        name: Action(
            name,
            inspect.cleandoc(cls.__doc__ or ""),
            {
                item.name: Input(item.name, item.default, item.annotation, find_description(item.annotation))
                for item in cls._inputs.all
            },
            cls._function,
            list(cls._returns.__annotations__) if is_typeddict(cls._returns) else [],
            cls.is_internal,
        )
        for name, cls in entry_points("mistral.actions").items()
    }


@cache
def workbooks() -> dict[str, dict[str, Any]]:
    return {
        workbook.name: yaml.load(workbook.text, yaml.CSafeLoader) for workbook in list_shipped_workbooks()
    }


@cache
def workflows() -> dict[str, Workflow]:
    found = (
        Workflow(workbook, name, spec)
        for workbook, document in workbooks().items()
        for name, spec in document["workflows"].items()
    )
    return {workflow.name: workflow for workflow in found}


def functions() -> dict[str, Any]:
    return entry_points("mistral.expression.functions")


def function_parameters(function: Any) -> list[inspect.Parameter]:
    """Mistral itself passes the context."""
    return [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "context"
    ]


def options() -> dict[str, list[Any]]:
    return dict(group for lister in entry_points("oslo.config.opts").values() for group in lister())


def error_codes() -> dict[str, type[PackError]]:
    for path in CHECKOUT.glob("*_actions/**/errors.py"):
        importlib.import_module(".".join(path.relative_to(CHECKOUT).with_suffix("").parts))
    actions()
    found, ahead = {}, PackError.__subclasses__()
    while ahead:
        error = ahead.pop()
        ahead += error.__subclasses__()
        if not error.__module__.startswith("tests"):
            found[error.__name__] = error
    return dict(sorted(found.items()))


def commands(parent: click.Context | None = None) -> Iterator[click.Context]:
    """Every command, with its place in the tree of commands."""
    context = parent or click.Context(
        main, info_name="overcloud-pack", terminal_width=96, **main.context_settings
    )
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            yield from commands(
                click.Context(group.commands[name] if parent else load_command(name), context, name)
            )
