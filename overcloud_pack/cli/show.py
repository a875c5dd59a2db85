"""``overcloud-pack show``"""

from pathlib import Path

import click

from overcloud_pack.cli.common import Failure, cloud_option, connect, reported, say


@click.command()
@click.argument("name", metavar="PLAN")
@click.option(
    "--svg",
    metavar="FILE",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also draw the plan into this file.",
)
@cloud_option
@reported()
def show(name: str, svg: Path | None) -> None:
    """Print a plan's roles, counts, networks and deployed state.

    The picture shows which roles sit on which networks. For a composed plan, the tables and the
    picture show its instances, shared values and bindings. Hidden values are masked.

    \b
    Example:
      overcloud-pack show lab --svg lab.svg
    """
    from overcloud_pack.cli.drawing import draw
    from overcloud_pack.cli.overview import look_at, print_state

    view, status = look_at(connect(), name)
    print_state(name, view.revision, status)
    view.print()
    if svg:
        try:
            svg.write_text(draw(f"Plan {name}", *view.graph()), "utf-8")
        except OSError as error:
            raise Failure(f"Cannot write {svg}: {error.strerror}.") from error
        say(f"The picture is in {svg}.")
