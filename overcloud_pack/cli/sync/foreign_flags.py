"""The flags of `openstack overcloud deploy` and `openstack stack create` that are said otherwise here."""

from collections.abc import Callable
from typing import Any

import click

_WAYS = {
    "--templates": "give the folder as DIR, after the plan's name",
    "--stack": "the stack is named as the plan, which is the first argument",
    "--answers-file": "give its `templates` as DIR, and each of its `environments` with -e",
    "--environment-directory": "give the folder with -e",
    "--parameter": "use --set KEY=VALUE",
    "--parameter-file": 'use --set KEY="$(cat FILE)"',
    "--plan-environment-file": "put the file in DIR, as plan-environment.yaml",
    "--update-plan-only": "use `push`",
}


def _refuse(_context: click.Context, option: click.Parameter, value: Any) -> None:
    if value:
        raise click.UsageError(f"There is no {option.opts[0]} here: {_WAYS[option.opts[0]]}.")


def explain_foreign_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Eager, since the word after such a flag would be taken for an argument."""
    for flag in _WAYS:
        settings: dict[str, Any] = {
            "hidden": True,
            "expose_value": False,
            "is_eager": True,
            "callback": _refuse,
        }
        command = click.option(flag, is_flag=False, flag_value=flag, **settings)(command)
    return command
