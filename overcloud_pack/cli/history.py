"""``overcloud-pack history``"""

import click

from overcloud_pack.cli.common import REVISIONS, ask, cloud_option, connect, reported, say


@click.command()
@click.argument("name")
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1, 500),
    default=20,
    show_default=True,
    help="How many to list.",
)
@click.option("--before", metavar="N", type=click.IntRange(1), help="List only revisions older than this.")
@cloud_option
@reported()
def history(name: str, limit: int, before: int | None) -> None:
    """List the revisions of plan NAME, newest first: when, who and why.

    \b
    To see what revision 4 changed, and to go back to the one before:
      overcloud-pack diff lab 3 4
      overcloud-pack run tripleo.revisions.v1.rollback '{container: lab, revision: 3}'
    """
    from overcloud_pack.cli.printing import print_history, print_line

    inputs = {"container": name, "limit": limit, "before": before}
    output = ask(connect(), f"Reading the history of plan {name}", f"{REVISIONS}.history", **inputs)
    print_line(output["message"])
    for path in output["direct_edits"]:
        print_line(f"  ~ {path}", "yellow")
    print_history(output["revisions"])
    if output["more"]:
        say(f"There are older ones: add --before {output['revisions'][-1]['revision']}")
