"""The snapshot of the public interface. ``python -m tools`` adds what is new to it."""

import json
import sys
from pathlib import Path

import click

from tools import interface

PATH = Path(__file__).with_name("interface.json")
REQUIRED = "<required>"


def _inputs(owner, inputs):
    return {
        f"{owner} > input {other_input.name}": REQUIRED if other_input.required else other_input.default
        for other_input in inputs
    }


def _command_line():
    for context in interface.commands():
        owner = f"command {context.command_path}"
        yield owner, None
        arguments = [param for param in context.command.params if isinstance(param, click.Argument)]
        for position, argument in enumerate(arguments, 1):
            yield f"{owner} > argument {position}", REQUIRED if argument.required else None
        for option in (param for param in context.command.params if param not in arguments):
            if option.hidden and not option.expose_value:
                continue  # Only an error.
            default = option.default if not option.is_flag and isinstance(option.default, str | int) else None
            for flag in (*option.opts, *option.secondary_opts):
                yield f"{owner} > flag {flag}", REQUIRED if option.required else default


def current():
    """Each public name with its default. ``a > b`` is a part of ``a``."""
    found = dict(_command_line())
    for name, workflow in interface.workflows().items():
        owner = f"workflow {name}"
        found |= {owner: None, **_inputs(owner, workflow.inputs.values())}
        found |= dict.fromkeys(f"{owner} > output {output}" for output in workflow.outputs)
        found |= dict.fromkeys(f"{owner} > output {output}" for output in workflow.spec["output-on-error"])
    for name, action in interface.actions().items():
        found |= {f"action {name}": None, **_inputs(f"action {name}", action.inputs.values())}
    for name, function in interface.functions().items():
        inputs = (
            interface.Input(parameter.name, parameter.default)
            for parameter in interface.function_parameters(function)
        )
        found |= {f"function {name}": None, **_inputs(f"function {name}", inputs)}
    for group, options in interface.options().items():
        found |= {
            f"option {group}.{option.name}": option.sample_default or option.default for option in options
        }
    return json.loads(json.dumps(found | dict.fromkeys(f"error {code}" for code in interface.error_codes())))


def stored():
    return json.loads(PATH.read_text())


def released():
    return [
        json.loads(path.read_text()) for path in sorted(PATH.with_name("released").glob("interface-*.json"))
    ]


def breaks(old, new):
    """What would stop a caller of ``old`` from working with ``new``."""
    removed = [f"{name} is gone" for name in old if name not in new]
    changed = [
        f"{name} had the default {default!r}, and has {new[name]!r}"
        for name, default in old.items()
        if default != REQUIRED
        and new.get(name, default) != REQUIRED
        and repr(new.get(name, default)) != repr(default)
    ]
    return (
        removed
        + changed
        + [
            f"{name} is now required"
            for name, default in new.items()
            if default == REQUIRED and old.get(name) != REQUIRED and name.partition(" > ")[0] in old
        ]
    )


def breaks_of_releases():
    new = current()
    return {broken for old in released() for broken in breaks(old, new)}


def intended_breaks():
    lines = (PATH.with_name("released") / "intended-breaks.txt").read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def update() -> None:
    new = current()
    if broken := sorted(breaks_of_releases() - intended_breaks()):
        sys.exit("\n  ".join(["The snapshot is not updated, since callers would break:", *broken]))
    lines = (f"{json.dumps(name)}: {json.dumps(new[name])}" for name in sorted(new))
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
