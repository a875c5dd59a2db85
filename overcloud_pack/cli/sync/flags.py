"""The flags that name a site's files and values."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import click

from overcloud_pack.cli.options import Command, combine_options, parse_values, reason_option, validate_option
from overcloud_pack.cli.sync.foreign_flags import explain_foreign_flags


@dataclass(frozen=True)
class Flags:
    """The files and values that the command line names, as they were typed."""

    template: str | None = None
    roles: str | None = None
    networks: str | None = None
    environments: Sequence[str] = ()
    values: Mapping[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return any(vars(self).values())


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

        command(
            *arguments,
            flags=Flags(template, roles_file, networks_file, environments, parse_values(values)),
            **options,
        )

    return with_flags


source_options = combine_options(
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


push_options = combine_options(source_options, validate_option)
