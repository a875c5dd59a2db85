"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

Command = Callable[..., None]


def site_options(command: Command) -> Command:
    """The flags that name a site's files and values. The command gets them as one ``flags``."""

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
            flags=Flags(template, roles_file, networks_file, environments, parse_values(values)), **options
        )

    return with_flags


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


reason_option = click.option("-m", "--reason", metavar="TEXT", help="Why, for the plan's history.")
validate_option = click.option(
    "--no-validate", "validate", flag_value=False, default=True, help="Skip Heat's check."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Check and show the diff, but store nothing.")
change_options = together(dry_run_option, reason_option)
push_options = together(
    site_options,
    click.option(
        "--exact", is_flag=True, help="Make the plan equal to the files and flags. Only secrets stay."
    ),
    reason_option,
    click.option("--force", is_flag=True, help="Push even if the plan has changed since DIR was pulled."),
    validate_option,
)
