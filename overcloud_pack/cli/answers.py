"""How a command reaches a plan, and gives its answer in the format that the user chose."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

from overcloud_pack.cli.common import cloud_option, connect, reported, waited
from overcloud_pack.cli.options import Command, change_options, format_option, plan_argument, together

if TYPE_CHECKING:
    from overcloud_pack.client import Plan, Plans

Answer = TypeVar("Answer")

# What every command that gives an answer has.
answering = together(format_option, cloud_option, reported())


def plans() -> "Plans":
    from overcloud_pack.client import Plans

    client = connect()
    return Plans(client, lambda execution: waited(client, execution))


def for_people() -> bool:
    return click.get_current_context().meta.get("format") not in ("json", "yaml")


def answer(data: Answer, as_table: Callable[[Answer], object], warned: bool = False) -> None:
    """Warnings go to standard error in every format, and stay in the data too."""
    import yaml

    from overcloud_pack.cli.printing import print_warnings

    if isinstance(data, Mapping) and not warned:
        print_warnings(data.get("warnings"))
    if for_people():
        as_table(data)
    elif click.get_current_context().meta["format"] == "json":
        click.echo(json.dumps(data, indent=2))
    else:
        click.echo(yaml.safe_dump(data, sort_keys=False, allow_unicode=True), nl=False)


def reads_plan(command: Callable[..., None]) -> Command:
    """The command takes NAME first, and gets the plan in its place."""

    @plan_argument
    @answering
    @functools.wraps(command)
    def with_plan(name: str, **arguments: Any) -> None:
        command(plans()[name], **arguments)

    return with_plan


def changes_plan(command: Callable[..., Mapping[str, Any]]) -> Command:
    """The same, with --dry-run and -m. What the command returns is printed as a short diff."""

    @reads_plan
    @change_options
    @functools.wraps(command)
    def with_options(plan: "Plan", dry_run: bool, reason: str | None, **arguments: Any) -> None:
        from overcloud_pack.cli.printing import print_change

        answer(command(plan.editing(dry_run=dry_run, reason=reason), **arguments), print_change)

    return with_options


def confirm(question: str, yes: bool) -> None:
    try:
        agreed = yes or click.confirm(question, err=True)
    except click.Abort:
        raise click.ClickException(
            "There was no answer, so nothing was done. --yes skips the question."
        ) from None
    if not agreed:
        raise click.ClickException("Nothing was done.")
