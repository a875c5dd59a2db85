"""``overcloud-pack demo``"""

import click

from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.output.text import get_own_command, say


@click.command()
@click.option("--keep", is_flag=True, help="Leave the plans, the stack and the agents, to look at.")
@report_errors()
def demo(keep: bool) -> None:
    """Take a small cluster through its whole life, on the sandbox.

    It starts the sandbox if none runs. Then it creates a plan, deploys and configures it with real
    agents for servers, grows it, exports and imports it, and removes it all. Each step is a Mistral
    execution, printed with the openstack command that does the same.
    """
    from overcloud_pack.cli.commands.demo_tour import Tour

    Tour().take(keep)
    say(f"For the Plans panel in Horizon, run: {get_own_command()} sandbox up --with ui")
