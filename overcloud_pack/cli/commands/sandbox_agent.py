"""``overcloud-pack sandbox agent``"""

import click

from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.output.spinner import show_spinner
from overcloud_pack.cli.output.text import get_own_command, say


@click.command()
@click.argument("name")
@click.option(
    "--user",
    type=click.Choice(["demo", "other", "admin"], case_sensitive=False),
    default="demo",
    show_default=True,
    help="Whose project the agent belongs to.",
)
@click.option("--stop", is_flag=True, help="Stop the agent instead. It stays provisioned.")
@report_errors()
def agent(name: str, user: str, stop: bool) -> None:
    """Provision NAME and start a real murano-agent for it, standing in for a server.

    The agent runs plans on this machine, as you. It ends with `sandbox down`.

    \b
    Example:
      overcloud-pack sandbox agent web-0
      overcloud-pack run murano.agent.v1.is_ready '{"agent": "web-0"}'
    """
    from overcloud_pack.sandbox import Sandbox
    from overcloud_pack.sandbox.agent import Agent

    box = Sandbox()
    if not box.running:
        raise click.ClickException(f"No sandbox is running. Start one with: {get_own_command()} sandbox up")
    stand_in = Agent(box, name, user)
    if stop:
        say(f"Stopping agent {name}." if stand_in.pid else f"Agent {name} is not running.")
        stand_in.stop()
        return
    with show_spinner(f"Starting agent {name}"):
        stand_in.start(stand_in.provision())
    say(f"Agent {name} is listening (process {stand_in.pid}). Its log is {stand_in.log}")
