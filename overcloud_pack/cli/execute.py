"""``overcloud-pack exec``"""

import json
import shlex
from collections.abc import Mapping
from typing import IO, TYPE_CHECKING, Any

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.common import describe_failure, waited
from overcloud_pack.cli.deploy import finish
from overcloud_pack.cli.text import Failure

if TYPE_CHECKING:
    from overcloud_pack.client import Execution, Plan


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
    type=click.File("r", "utf-8-sig"),
    help="Run this local script, not a COMMAND.",
)
@click.option(
    "--env", "variables", metavar="KEY=VALUE", multiple=True, help="An environment variable. Repeatable."
)
@click.option("--concurrency", metavar="N", type=click.IntRange(1), help="Servers at a time. [default: 10]")
@click.option("--timeout", metavar="SECONDS", type=click.IntRange(1), help="For each server. [default: 600]")
def execute(
    plan: "Plan",
    words: tuple[str, ...],
    role: str | None,
    servers: tuple[str, ...],
    script: IO[str] | None,
    variables: tuple[str, ...],
    concurrency: int | None,
    timeout: int | None,
) -> None:
    """Run a command on servers of plan NAME, and print each one's output.

    One word is a line for the shell. Several are a program and its arguments, passed as they are.
    The exit status is 1 if it fails on any server, and 3 if the plan's policy makes it wait for an approval.

    \b
    Examples:
      overcloud-pack exec lab --role Member -- uptime
      overcloud-pack exec lab --server Member-0 -- 'df -h | grep /var'
    """
    if bool(words) == bool(script) or bool(role) == bool(servers):
        raise click.UsageError("Give --role or --server, and either a COMMAND after -- or --script.")
    if not all("=" in each for each in variables):
        raise click.BadParameter("write each as KEY=VALUE.", param_hint="--env")
    started = plan.deployments.start_on_servers(
        role=role,
        servers=servers,
        command=(words[0] if len(words) == 1 else shlex.join(words)) if words else None,
        script=_script_text(script) if script else None,
        variables=dict(each.split("=", 1) for each in variables),
        concurrency=concurrency,
        seconds=timeout,
    )
    execution = waited(plan.client, started, until_paused=True)
    if execution.state == "PAUSED":
        finish(plan, execution)
    else:
        report(plan, execution)


def report(plan: "Plan", execution: "Execution") -> None:
    """Print what a command that has ended gave on each server."""
    from overcloud_pack.client import download

    output = execution.output
    results = (
        json.loads(download(plan.client, output["tempurl"]))["results"]
        if output.get("tempurl")
        else output.get("results")
    )
    if results:
        answer({"message": output["message"], "results": results}, lambda _: _print(plan.name, results))
    if not execution.succeeded:
        raise Failure(describe_failure(execution))


def _script_text(script: IO[str]) -> str:
    """The workflow takes one line without an end for the name of a file in the plan."""
    try:
        return script.read().removesuffix("\n") + "\n"
    except UnicodeDecodeError:
        raise Failure(f"{script.name} is not UTF-8 text.") from None


def _print(plan: str, results: Mapping[str, Mapping[str, Any]]) -> None:
    from overcloud_pack.cli.printing import print_line

    for server, result in results.items():
        reason = f" ({result['reason']})" if result["reason"] else ""
        print_line(
            f"{server.removeprefix(f'{plan}.')}: {result['state']}{reason}", "red" if reason else "green"
        )
        for stream in ("stdout", "stderr"):
            for line in str(result[stream] or "").splitlines():
                print_line(f"  {line}", "yellow" if stream == "stderr" else "")
    print_line(
        f"It succeeded on {sum(not each['reason'] for each in results.values())} of {len(results)} servers."
    )
