"""Text for the user: this program's own name and words, and nothing that a terminal would obey."""

import os
import shlex
from typing import IO, Any

import click

from overcloud_pack.glossary import COMMANDS, compile_names

# The pack's messages name inputs and workflows. On the command line, these are flags and commands.
_FLAGS = {
    "allow_destroy": "--allow-destroy",
    "keep_stack": "--keep-stack",
    "skip_leaving": "--skip-leaving",
    "the input template": "-t",
    "with_passwords": "--with-passwords",
}
_NAME = compile_names([*_FLAGS, *COMMANDS])


def get_own_command() -> str:
    """How the user starts this program: ``./run`` in a checkout, otherwise ``overcloud-pack``."""
    return shlex.quote(os.environ.get("OVERCLOUD_PACK_COMMAND", "overcloud-pack"))


def add_command_names(message: str) -> str:
    """Add how the command says the inputs and workflows that a message names.

    The message stays as it is, since it may quote a user's own names. ``run`` takes the workflows' words.
    """
    context = click.get_current_context(silent=True)
    names = dict.fromkeys(_NAME.findall(message))
    if context is None or context.info_name == "run" or not names:
        return message
    ways = (
        f"{name} is {_FLAGS[name]}" if name in _FLAGS else f"{name} is `{get_own_command()} {COMMANDS[name]}`"
        for name in names
    )
    return f"{message}\n  On the command line, {', and '.join(ways)}."


def escape_controls(text: str) -> str:
    """Spell out control characters, so that no plan can send commands to a terminal."""
    return "".join(name if name.isprintable() or name in "\n\t" else ascii(name)[1:-1] for name in text)


def say(message: str) -> None:
    """Tell the user something, leaving stdout to the command's result."""
    click.echo(escape_controls(message), err=True)


def format_count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


class Failure(click.ClickException):
    """Ends the command with status 1."""

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(
            f"{click.style('Error:', fg='red', bold=True)} {escape_controls(self.message)}", file, err=True
        )
