"""Options that several commands share."""

import contextlib
import functools
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError

EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

Command = Callable[..., None]


def combine_options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


reason_option = click.option("-m", "--reason", metavar="TEXT", help="Why, for the plan's history.")
validate_option = click.option(
    "--no-validate", "validate", flag_value=False, default=True, help="Skip Heat's check."
)
with_passwords_option = click.option(
    "--with-passwords", is_flag=True, help="Bring back the older secrets too, in place of today's."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Check and show the diff, but store nothing.")
change_options = combine_options(dry_run_option, reason_option)
revision_option = click.option(
    "--revision", metavar="N", type=click.IntRange(1), help="An older revision, not the newest."
)
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


def _remember_format(context: click.Context, _option: click.Parameter, name: str) -> None:
    context.meta["format"] = name


def make_formats_option(*more: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        type=click.Choice(["table", "json", "yaml", *more], case_sensitive=False),
        default="table",
        expose_value=False,
        callback=_remember_format,
        help="table is for people; json and yaml have the whole answer.",
    )


format_option = make_formats_option()
replace_option = click.option(
    "--replace",
    metavar="PATH",
    multiple=True,
    help="Replace this resource or member, as a preview names it. Repeatable.",
)


def _plan_names(context: click.Context, _argument: click.Parameter, typed: str) -> list[str]:
    # `validate` takes options from here, and has no time to load a client.
    from overcloud_pack.cli.login import connect
    from overcloud_pack.client import ClientError, Plans

    # A shell that asks for completions wants neither a message nor an error.
    with (
        contextlib.suppress(ClientError, click.ClickException),
        contextlib.redirect_stderr(io.StringIO()),
        context.scope(),
    ):
        return [name for name in Plans(connect()).names() if name.startswith(typed)]
    return []


plan_argument = click.argument("name", shell_complete=_plan_names)


deployment_argument = click.argument("deployment_id", metavar="[DEPLOYMENT]", required=False)


why_option = click.option("-m", "--reason", metavar="TEXT", help="Why, for the deployment's record.")


_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_YAML_STARTS = ("[", "{", '"', "'")


def parse_values(assignments: Iterable[str], hint: str = "--set") -> dict[str, Any]:
    """A later value for a name wins. No message repeats a value, which may be a secret."""
    values = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not (equals and name.strip()):
            raise click.BadParameter("write each as KEY=VALUE.", param_hint=hint)
        try:
            values[name.strip()] = _parse_value(text)
        except PackError:
            cause = f"the value of {name} starts as YAML but is not. For plain text, write {name}=\"'...'\"."
            raise click.BadParameter(cause, param_hint=hint) from None
    return values


def _parse_value(text: str) -> Any:
    """Text such as 1.10, 0755 or no stays as it was typed. Heat converts it by its declared type."""
    if text in ("true", "false"):
        return text == "true"
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    return yaml_io.load(text, "the value") if text.startswith(_YAML_STARTS) else text
