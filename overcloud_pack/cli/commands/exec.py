"""``overcloud-pack exec``"""

import json
import shlex
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any

import click

from overcloud_pack.cli.answers import answer, is_for_people, reads_plan
from overcloud_pack.cli.commands.deploy import finish
from overcloud_pack.cli.errors import describe_failure
from overcloud_pack.cli.output.printing import print_line
from overcloud_pack.cli.output.step_output import UnseenLines
from overcloud_pack.cli.output.text import Failure, say
from overcloud_pack.client import ClientError, Execution, Plan, download
from overcloud_pack.decoding import decode_text

_MOST_SCRIPT_BYTES = 8 * 2**20
_SECONDS_BETWEEN_LOOKS = 1.5


@click.command("exec")
@reads_plan
@click.argument("words", metavar="-- COMMAND...", nargs=-1)
@click.option("--role", metavar="ROLE", help="Run on each server of this role.")
@click.option(
    "--server", "servers", metavar="SERVER", multiple=True, help="Or on this one, such as Web-0. Repeatable."
)
@click.option(
    "--script",
    metavar="FILE",
    type=click.File("rb"),
    help="Run this local script, not a COMMAND.",
)
@click.option(
    "--env", "variables", metavar="KEY=VALUE", multiple=True, help="An environment variable. Repeatable."
)
@click.option("--concurrency", metavar="N", type=click.IntRange(1), help="Servers at a time. [default: 10]")
@click.option("--timeout", metavar="SECONDS", type=click.IntRange(1), help="For each server. [default: 600]")
def execute(
    plan: Plan,
    words: tuple[str, ...],
    role: str | None,
    servers: tuple[str, ...],
    script: IO[bytes] | None,
    variables: tuple[str, ...],
    concurrency: int | None,
    timeout: int | None,
) -> None:
    """Run a command on servers of plan NAME, and print each one's output.

    One word is a line for the shell. Several are a program and its arguments, passed as they are.
    Lines show on standard error as they come.
    The exit status is 1 if it fails on any server, and 3 if the plan's policy makes it wait for an approval.

    \b
    Examples:
      overcloud-pack exec lab --role Member -- uptime
      overcloud-pack exec lab --server Member-0 -- 'df -h | grep /var'
    """
    if bool(words) == bool(script) or bool(role) == bool(servers):
        raise click.UsageError("Give --role or --server, and either a COMMAND after -- or --script.")
    if not all("=" in variable for variable in variables):
        raise click.BadParameter("write each as KEY=VALUE.", param_hint="--env")
    started = plan.deployments.start_on_servers(
        role=role,
        servers=servers,
        command=(words[0] if len(words) == 1 else shlex.join(words)) if words else None,
        script=_read_script_text(script) if script else None,
        variables=dict(variable.split("=", 1) for variable in variables),
        concurrency=concurrency,
        seconds=timeout,
    )
    follow_command(plan, started)


def follow_command(plan: Plan, execution: Execution, after_approval: bool = False) -> None:
    """Show a command's lines, and then what it gave on each server, or how to approve it."""
    unseen = UnseenLines()
    execution = _wait(plan, execution, unseen, after_approval)
    if execution.state == "PAUSED":
        finish(plan, execution)
        return
    # Only a terminal has shown both streams, so elsewhere the results are whole.
    unseen = unseen if sys.stdout.isatty() and sys.stderr.isatty() else UnseenLines()
    output = execution.output
    results = (
        json.loads(download(plan.client, output["tempurl"]))["results"]
        if output.get("tempurl")
        else output.get("results")
    )
    if results:
        answer(
            {"message": output["message"], "results": results}, lambda _: _print(plan.name, results, unseen)
        )
    if not execution.succeeded:
        raise Failure(describe_failure(execution))


def _wait(plan: Plan, execution: Execution, unseen: UnseenLines, after_approval: bool) -> Execution:
    next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS

    def show_new_lines(current: Execution) -> bool:
        nonlocal next_look
        if is_for_people() and time.monotonic() > next_look:
            with suppress(ClientError):
                for server, output in plan.deployments.command_output(execution).items():
                    for _stream, line in unseen.take(server, output):
                        print_line(f"{server.removeprefix(f'{plan.name}.')} | {line}", stderr=True)
            next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        return current.state == "PAUSED" and not after_approval

    try:
        return plan.client.wait(execution, until=show_new_lines)
    except KeyboardInterrupt:
        stop = f"openstack workflow execution update --state CANCELLED {execution.id}"
        say(f"The command goes on. To start it on no more servers: {stop}")
        raise


def _read_script_text(script: IO[bytes]) -> str:
    """The workflow takes one line without an end for the name of a file in the plan."""
    if len(content := script.read(_MOST_SCRIPT_BYTES + 1)) > _MOST_SCRIPT_BYTES:
        raise Failure(
            f"{script.name} is over {_MOST_SCRIPT_BYTES >> 20} MiB, which is the most for a script."
        )
    try:
        return decode_text(content).replace("\r\n", "\n").removesuffix("\n") + "\n"
    except UnicodeError:
        raise Failure(f"{script.name} is not UTF-8 text.") from None


def _print(plan: str, results: Mapping[str, Mapping[str, Any]], unseen: UnseenLines) -> None:
    for server, result in results.items():
        reason = f" ({result['reason']})" if result["reason"] else ""
        print_line(
            f"{server.removeprefix(f'{plan}.')}: {result['state']}{reason}", "red" if reason else "green"
        )
        for stream, line in unseen.take(server, result):
            print_line(f"  {line}", "yellow" if stream == "stderr" else "")
    print_line(
        f"It succeeded on {sum(not entry['reason'] for entry in results.values())} of {len(results)} servers."
    )
