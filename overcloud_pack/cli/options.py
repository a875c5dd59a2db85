"""Options that several commands share."""

import contextlib
import functools
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from overcloud_pack.cli.common import connect
from overcloud_pack.cli.foreign_flags import explain_foreign_flags

EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

Command = Callable[..., None]


def site_options(command: Command) -> Command:
    """The flags that name a site's files and values. The command gets them as one ``flags``."""

    @explain_foreign_flags
    @click.option("-t", "--template", metavar="FILE", type=click.Path(), help="The root template.")
    @click.option("-r", "--roles-file", metavar="FILE", type=click.Path(), help="The roles.")
    @click.option("-n", "--networks-file", metavar="FILE", type=click.Path(), help="The networks.")
    @click.option(
        "-e",
        "--environment",
        "--environment-file",
        "environments",
        metavar="PATH",
        type=click.Path(),
        multiple=True,
        help="An environment file, or a folder of them. Repeat it: a later one wins.",
    )
    @click.option(
        "--set", "values", metavar="KEY=VALUE", multiple=True, help="A parameter's value. Repeatable."
    )
    @functools.wraps(command)
    def with_flags(
        *arguments: Any,
        template: str | None,
        roles_file: str | None,
        networks_file: str | None,
        environments: tuple[str, ...],
        values: tuple[str, ...],
        **options: Any,
    ) -> None:
        from overcloud_pack.cli.gathering import Flags
        from overcloud_pack.cli.values import parse_values

        command(
            *arguments,
            flags=Flags(template, roles_file, networks_file, environments, parse_values(values)),
            **options,
        )

    return with_flags


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


reason_option = click.option("-m", "--reason", metavar="TEXT", help="Why, for the plan's history.")
validate_option = click.option(
    "--no-validate", "validate", flag_value=False, default=True, help="Skip Heat's check."
)
with_passwords_option = click.option(
    "--with-passwords", is_flag=True, help="Bring back the older secrets too, in place of today's."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Check and show the diff, but store nothing.")
change_options = together(dry_run_option, reason_option)
revision_option = click.option(
    "--revision", metavar="N", type=click.IntRange(1), help="An older revision, not the newest."
)
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
source_options = together(
    site_options,
    click.option(
        "--exact",
        is_flag=True,
        help="Make the plan equal to the files and flags. Secrets and the policy stay.",
    ),
    click.option(
        "--keep-settings",
        is_flag=True,
        help="Keep the -e and --set of earlier pushes, and set values that hide new ones.",
    ),
    reason_option,
    click.option("--force", is_flag=True, help="Go on even if the plan has changed since DIR was pulled."),
)
push_options = together(source_options, validate_option)


def _remember_format(context: click.Context, _option: click.Parameter, name: str) -> None:
    context.meta["format"] = name


def formats_option(*more: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        type=click.Choice(["table", "json", "yaml", *more], case_sensitive=False),
        default="table",
        expose_value=False,
        callback=_remember_format,
        help="table is for people; json and yaml have the whole answer.",
    )


format_option = formats_option()
replace_option = click.option(
    "--replace",
    metavar="PATH",
    multiple=True,
    help="Replace this resource or member, as a preview names it. Repeatable.",
)


def _plan_names(context: click.Context, _argument: click.Parameter, typed: str) -> list[str]:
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
