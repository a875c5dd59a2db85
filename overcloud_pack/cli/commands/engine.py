"""``overcloud-pack engine``"""

import os
import shlex
from typing import Any

import click

from overcloud_pack.cli import cloud_option
from overcloud_pack.cli.answers import answer, answering
from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.login import log_in, make_local_client
from overcloud_pack.cli.output.printing import print_line, print_table
from overcloud_pack.cli.output.text import Failure


@click.group()
def engine() -> None:
    """Look after the local engine.

    It is a private Mistral, for a cloud that does not have the pack. The first command starts it,
    and it goes after ten idle minutes. There is one for each login.
    """


@engine.command()
@answering
def status() -> None:
    """Say whether it runs, where its log is, and what it is doing."""
    client = make_local_client(*log_in())
    found = client.describe_engine()
    answer({"running": bool(found), "log": str(client.home.log), **(found or {})}, _print_status)


def _print_status(found: dict[str, Any]) -> None:
    print_line(
        f"The engine runs, as process {found['pid']}." if found["running"] else "The engine does not run."
    )
    print_line(f"Its log: {found['log']}")
    print_table(
        "", ("Execution", "Workflow", "State"), ([*row.values()] for row in found.get("executions", ()))
    )


@engine.command()
@click.option("--force", is_flag=True, help="Stop it even while it works. The next command goes on.")
@cloud_option
@report_errors()
def stop(force: bool) -> None:
    """Stop it now, so that it forgets your login."""
    if not make_local_client(*log_in()).stop_engine(force):
        raise Failure("An execution is running: `engine status` names it. Wait, cancel it, or add --force.")
    print_line("The engine does not run.")


@engine.command()
@cloud_option
@report_errors()
def env() -> None:
    """Print the variables with which `openstack workflow` reaches it.

    They replace your login, so set them in a subshell. They work until the engine has been idle
    for an hour.

    \b
    Example:
      (eval "$(overcloud-pack engine env)"; openstack workflow execution list)
    """
    client = make_local_client(*log_in())
    client.start_engine()
    port = client.open_port()
    for name in sorted(name for name in os.environ if name.startswith("OS_")):
        click.echo(f"unset {shlex.quote(name)}")
    for name, value in {
        "OS_AUTH_TYPE": "admin_token",
        "OS_ENDPOINT": port["url"],
        "OS_TOKEN": port["token"],
    }.items():
        click.echo(f"export {name}={value}")
