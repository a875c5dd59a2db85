"""``overcloud-pack install``"""

from collections import Counter

import click

from overcloud_pack.cli import cloud_option
from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.login import connect
from overcloud_pack.cli.output.spinner import show_spinner
from overcloud_pack.client import install_workbooks


@click.command()
@cloud_option
@report_errors()
def install() -> None:
    """Register or update the pack's workbooks in Mistral.

    They are made public, so that every project can run them, and that takes the admin role.
    Unchanged workbooks are skipped, so run this after every upgrade. A workflow that has left
    its workbook is deleted; nothing else is.

    The actions are Python: pip-install the pack on Mistral's nodes too, and restart them.

    \b
    Example:
      overcloud-pack install --os-cloud undercloud-admin
    """
    client = connect(for_operator=True)
    if not client.has_operator:
        raise click.ClickException("This is for the cloud's Mistral. A local engine needs no installing.")
    with show_spinner("Installing the workbooks") as show:
        outcomes = Counter(install_workbooks(client, show).values())
    counts = (f"{outcomes[outcome]} {outcome}" for outcome in ("created", "updated", "unchanged"))
    click.echo(f"Workbooks: {', '.join(counts)}.")
