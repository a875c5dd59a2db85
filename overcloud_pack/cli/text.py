"""Text for the user: this program's own name and words, and nothing that a terminal would obey."""

import os
import re
import shlex
from typing import IO, Any

import click

# The pack's messages name inputs and workflows. On the command line, these are flags and commands.
_FLAGS = ("allow_destroy", "keep_stack", "skip_leaving")
_COMMANDS = {
    "adopt_stack": "adopt",
    "approve_deployment": "approve",
    "cancel_deployment": "cancel",
    "get_deployment_log": "log",
    "reject_deployment": "reject",
    "repair_plan": "repair",
    "restore_plan": "restore",
    "rotate_passwords": "secret rotate",
    "set_secrets": "secret set",
    "undeploy_plan": "undeploy",
    "use_environment_passwords": "secret use-environment",
    "verify_plan": "verify",
}
_INPUT = re.compile(rf"\b(?:([Ss]et) )?({'|'.join(_FLAGS)})\b")
_WORKFLOW = re.compile(rf"(?:the workflow |(?<![\w.]))({'|'.join(_COMMANDS)})\b")


def own_command() -> str:
    """How the user starts this program: ``./run`` in a checkout, otherwise ``overcloud-pack``."""
    return shlex.quote(os.environ.get("OVERCLOUD_PACK_COMMAND", "overcloud-pack"))


def in_own_words(message: str) -> str:
    """Whoever starts a workflow by its name, with ``run``, reads the workflows' words."""
    context = click.get_current_context(silent=True)
    if context is None or context.info_name == "run":
        return message
    verbs = {"Set": "Add ", "set": "add ", None: ""}
    message = _INPUT.sub(lambda found: f"{verbs[found[1]]}--{found[2].replace('_', '-')}", message)
    return _WORKFLOW.sub(lambda found: f"`{own_command()} {_COMMANDS[found[1]]}`", message)


def visible(text: str) -> str:
    """Spell out control characters, so that no plan can send commands to a terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)


def say(message: str) -> None:
    """Tell the user something, leaving stdout to the command's result."""
    click.echo(visible(message), err=True)


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


class Failure(click.ClickException):
    """Ends the command with status 1."""

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(f"{click.style('Error:', fg='red', bold=True)} {visible(self.message)}", file, err=True)
