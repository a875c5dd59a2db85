"""``overcloud-pack show``"""

from pathlib import Path

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.output.overview import make_view, print_inputs, print_state, read_plan
from overcloud_pack.cli.output.printing import print_activity
from overcloud_pack.cli.output.text import Failure, say
from overcloud_pack.client import Plan


@click.command()
@reads_plan
@click.option(
    "--svg",
    metavar="FILE",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also draw the plan into this file.",
)
def show(plan: Plan, svg: Path | None) -> None:
    """Show the roles, counts, networks and deployed state of plan NAME.

    The picture shows which roles sit on which networks. For a composed plan, the tables and the
    picture show its instances, shared values and bindings. Hidden values are masked.

    \b
    Example:
      overcloud-pack show lab --svg lab.svg
    """
    name, found = plan.name, read_plan(plan.client, plan.name)
    view = make_view(found)

    def print_plan(_: object) -> None:
        print_state(name, view.revision, found["deployment"])
        print_activity(found["activity"])
        view.print()
        print_inputs(found)

    answer(found, print_plan)
    if svg:
        try:
            svg.write_text(view.lay_out().draw(f"Plan {name}"), "utf-8")
        except OSError as error:
            raise Failure(f"Cannot write {svg}: {error.strerror}.") from error
        say(f"The picture is in {svg}.")
