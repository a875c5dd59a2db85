"""``overcloud-pack sandbox``"""

import os
import shlex
import signal
import sysconfig
import time

import click
from rich.console import Console
from rich.table import Table

from overcloud_pack.cli.commands.sandbox_agent import agent
from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.output.spinner import show_spinner
from overcloud_pack.cli.output.text import get_own_command, say

EXTRAS = ("compute", "ui", "zaqar")


@click.group()
def sandbox() -> None:
    """Run a small, real OpenStack on this machine.

    Keystone, Swift, Heat and Mistral run on PostgreSQL and RabbitMQ, on loopback only, with
    random ports and passwords. Data and logs are in one folder, which `status` shows and
    $OVERCLOUD_PACK_SANDBOX can name.
    """


def _parse_extras(_context: click.Context, _option: click.Parameter, lists: tuple[str, ...]) -> set[str]:
    names = {name.strip().lower() for text in lists for name in text.split(",")} - {""}
    if unknown := names - set(EXTRAS):
        raise click.BadParameter(
            f"there is no {', '.join(sorted(unknown))}; choose from {', '.join(EXTRAS)}."
        )
    return names


@sandbox.command()
@click.option("--ha", is_flag=True, help="Run two Mistral APIs behind HAProxy, and two nodes.")
@click.option(
    "--nodes", type=click.IntRange(1, 8), help="Like --ha, with this many nodes (an engine and an executor)."
)
@click.option(
    "--with",
    "extras",
    metavar="compute,ui,zaqar",
    multiple=True,
    callback=_parse_extras,
    help="Add Nova, Neutron, Glance and Cinder (compute), Horizon with the Plans panel (ui), or Zaqar. "
    "Each is installed on first use.",
)
@click.option(
    "--store",
    metavar="swift|ceph|none",
    help="The object store. Variants: swift-replicated (three replicas), swift-no-bulk, "
    "and ceph-stock (container names shared by all projects, no account in the URL).",
)
@click.option("--database", metavar="postgresql|mariadb", help="The database of Keystone, Heat and Mistral.")
@click.option(
    "--mistral",
    metavar="RELEASE",
    help="Run the stock mistral-server of an OpenStack release, 2024.1 to 2026.2, installed on first use. "
    "With none, commands use a local engine.",
)
@click.option("--python", metavar="VERSION", help="The Python of that release's Mistral, 3.10 to 3.13.")
@click.option("--plain", is_flag=True, help="Drop whatever earlier options added to the running sandbox.")
@report_errors()
def up(ha: bool, nodes: int | None, extras: set[str], plain: bool, **parts: str | None) -> None:
    """Start the sandbox and install the workbooks.

    On a running sandbox, this starts what has died and adds what the options ask for.
    Each store, database and release keeps data of its own.

    \b
    Example:
      overcloud-pack sandbox up --store ceph --database mariadb --mistral 2024.1
    """
    from overcloud_pack.sandbox import Sandbox, Shape

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as after Ctrl-C.
    began = time.monotonic()
    with show_spinner("Starting the sandbox") as show:
        box = Sandbox(progress=show)
        present = Shape() if plain else box.shape
        numbers = frozenset(range(1, nodes + 1)) if nodes else present.nodes
        numbers = numbers or frozenset({1, 2} if ha else ())
        chosen = {part: name.strip().lower() for part, name in parts.items() if name is not None}
        box.up(present.changed(nodes=numbers, extras=present.extras | extras, **chosen))
    say(f"The sandbox is up ({time.monotonic() - began:.0f} s). Its data and logs are in {box.folder}")
    say(f'To use it with the openstack command: eval "$({get_own_command()} sandbox env)"')
    if "ui" in box.shape.extras:
        login = box.environment()
        click.echo(
            f"Horizon: {box.url('horizon', '/project/plans/')} (user demo, password {login['OS_PASSWORD']})"
        )


@sandbox.command()
@report_errors()
def down() -> None:
    """Stop the sandbox. Plans and stacks are kept for the next `up`."""
    from overcloud_pack.sandbox import Sandbox

    with show_spinner("Stopping the sandbox") as show:
        Sandbox(progress=show).down()
    say("The sandbox is down.")


def _parse_settings(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str]:
    settings = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals or name.count(".") != 1:
            raise click.BadParameter(f"{text} is not SECTION.OPTION=VALUE.")
        settings[name.strip()] = value.strip()
    return settings


@sandbox.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option(
    "--set",
    "settings",
    metavar="SECTION.OPTION=VALUE",
    multiple=True,
    callback=_parse_settings,
    help="Override an option of Keystone, Heat or Mistral until the next restart or up.",
)
@report_errors()
def restart(names: tuple[str, ...], settings: dict[str, str]) -> None:
    """Restart processes or services, and wait until they are ready.

    \b
    Examples:
      overcloud-pack sandbox restart mistral     (after changing an action's code)
      overcloud-pack sandbox restart swift-proxy
      overcloud-pack sandbox restart keystone --set token.expiration=30
    """
    from overcloud_pack.sandbox import Sandbox

    with show_spinner(f"Restarting {', '.join(names)}") as show:
        Sandbox(progress=show).restart(*names, settings=settings)


@sandbox.command()
@report_errors()
def status() -> None:
    """List the processes and their logs. Exits with 1 unless all of them run."""
    from overcloud_pack.sandbox import Sandbox

    box = Sandbox()
    processes = box.status().values()
    memory = {process.name: process.memory() >> 20 for process in processes}
    table = Table("Process", "State", "PID", "Port", "MB", "Log", box=None, pad_edge=False)
    for process in processes:
        table.add_row(
            process.name,
            "[green]running" if process.pid else "[red]stopped",
            str(process.pid or ""),
            str(process.ports[0]) if process.ports else "",
            str(memory[process.name]) if process.pid else "",
            str(process.log.relative_to(box.folder)),
        )
    Console(width=120).print(table)
    click.echo(f"\nMemory: {sum(memory.values())} MB\nFolder: {box.folder}")
    if not all(process.pid for process in processes):
        raise click.ClickException(f"Not every process runs. To start them: {get_own_command()} sandbox up")


@sandbox.command()
@click.option(
    "--user",
    type=click.Choice(["demo", "other", "admin"], case_sensitive=False),
    default="demo",
    show_default=True,
    help="Each has a project of the same name.",
)
@report_errors()
def env(user: str) -> None:
    """Print the shell lines that point OpenStack's clients at the sandbox.

    They also put the openstack command of this installation on the path.

    \b
    Example:
      eval "$(overcloud-pack sandbox env)"
      openstack workflow list
    """
    from overcloud_pack.sandbox import Sandbox

    variables = Sandbox().environment(user)
    # What is left of another cloud's login would be mixed into this one.
    if stale := sorted(name for name in os.environ if name.startswith("OS_") and name not in variables):
        click.echo(f"unset {shlex.join(stale)}")
    for name, value in variables.items():
        click.echo(f"export {name}={shlex.quote(value)}")
    scripts = sysconfig.get_path("scripts")
    if scripts not in os.get_exec_path():
        click.echo(f'export PATH={shlex.quote(scripts)}:"$PATH"')


sandbox.add_command(agent)
