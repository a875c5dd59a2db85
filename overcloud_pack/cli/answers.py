"""How a command reaches a plan, and gives its answer in the format that the user chose."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click
import yaml

from overcloud_pack.cli import cloud_option
from overcloud_pack.cli.errors import describe_failure, report_errors
from overcloud_pack.cli.login import connect
from overcloud_pack.cli.options import Command, change_options, combine_options, format_option, plan_argument
from overcloud_pack.cli.output.printing import print_change, print_warnings
from overcloud_pack.cli.output.progress import name_execution
from overcloud_pack.cli.output.spinner import show_spinner
from overcloud_pack.cli.output.text import Failure, say
from overcloud_pack.client import Client, Execution, Plan, Plans

Answer = TypeVar("Answer")

# What every command that gives an answer has.
answering = combine_options(format_option, cloud_option, report_errors())


def open_plans() -> Plans:
    client = connect()
    return Plans(client, lambda execution: wait_with_spinner(client, execution))


def is_for_people() -> bool:
    return click.get_current_context().meta.get("format") not in ("json", "yaml")


def answer(data: Answer, as_table: Callable[[Answer], object], warned: bool = False) -> None:
    """Warnings go to standard error in every format, and stay in the data too."""
    if isinstance(data, Mapping) and not warned:
        print_warnings(data.get("warnings"))
    if is_for_people():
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
        command(open_plans()[name], **arguments)

    return with_plan


def changes_plan(command: Callable[..., Mapping[str, Any]]) -> Command:
    """The same, with --dry-run and -m. What the command returns is printed as a short diff."""

    @reads_plan
    @change_options
    @functools.wraps(command)
    def with_options(plan: Plan, dry_run: bool, reason: str | None, **arguments: Any) -> None:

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


def wait_with_spinner(client: Client, execution: Execution, show_tasks: bool = False) -> Execution:
    try:
        with show_spinner(name_execution(execution) if show_tasks else None) as show:
            listener = (lambda task, state: show(f"{task}: {state.lower()}")) if show_tasks else None
            return client.wait(execution, on_task=listener)
    except KeyboardInterrupt:
        say(f"The workflow goes on. To see it: openstack workflow execution show {execution.id}")
        raise


def require_output(execution: Execution) -> dict[str, Any]:
    """The output of an execution that has ended, with its warnings printed. Its failure is the command's."""
    if not execution.succeeded:
        raise Failure(describe_failure(execution))
    print_warnings(execution.output.get("warnings"))
    return execution.output


def print_outcome(outcome: Any) -> None:
    answer(outcome, print_change)
