"""``overcloud-pack diff``"""

import click

from overcloud_pack.cli.common import REVISIONS, ask, cloud_option, connect, reported


@click.command()
@click.argument("name")
@click.argument("old", metavar="[FROM]", type=click.IntRange(0), required=False)
@click.argument("new", metavar="[TO]", type=click.IntRange(1), required=False)
@click.option("-p", "--text", is_flag=True, help="Also show the lines that changed in each file.")
@cloud_option
@reported()
def diff(name: str, old: int | None, new: int | None, text: bool) -> None:
    """Compare two revisions of plan NAME.

    Roles, networks, environments and parameters are compared by meaning, then files by name.
    Secrets are masked. TO defaults to the newest revision, and FROM to the one before it.

    \b
    Examples:
      overcloud-pack diff lab                   # the last change
      overcloud-pack diff lab 2                 # everything since revision 2
      overcloud-pack push lab ./lab --dry-run   # the plan against a folder
    """
    from overcloud_pack.cli.printing import print_diff, print_line, print_patches

    inputs = {"container": name, "from_revision": old, "to_revision": new, "text": text}
    output = ask(connect(), f"Comparing revisions of plan {name}", f"{REVISIONS}.diff", **inputs)
    print_line(output["message"])
    print_diff(output["diff"], most_files=None)
    print_patches(output["patches"] or ())
