"""``overcloud-pack preview``"""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from overcloud_pack.cli import cloud_option
from overcloud_pack.cli.answers import answer, open_plans
from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.options import (
    EXISTING_FOLDER,
    combine_options,
    make_formats_option,
    plan_argument,
    replace_option,
    revision_option,
)
from overcloud_pack.cli.output.preview import print_markdown, print_preview
from overcloud_pack.cli.output.text import Failure
from overcloud_pack.cli.sync.flags import source_options
from overcloud_pack.cli.sync.folder import Folder
from overcloud_pack.cli.sync.pushing import Push
from overcloud_pack.client import Plan

CHANGES = 2


class ExitsWithDetail(click.Command):
    """Wrong usage exits with 2 as well, which a script would take for a finding."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _treat_usage_as_failure("--detailed-exitcode" in args):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _treat_usage_as_failure(ctx.params["detailed_exitcode"]):
            return super().invoke(ctx)


@contextlib.contextmanager
def _treat_usage_as_failure(detailed: bool) -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        if detailed:
            raise Failure(error.format_message()) from error
        raise


outcome_options = combine_options(
    click.option(
        "--detailed-exitcode", is_flag=True, help="Exit with 0 for no change, 2 for changes, 1 for an error."
    ),
    click.option(
        "--out",
        metavar="FILE",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write the preview's id to FILE.",
    ),
)


def report_outcome(show: Callable[[], Mapping[str, Any]], detailed_exitcode: bool, out: Path | None) -> None:
    if out:
        # An earlier id must not outlive a preview that fails.
        Folder(out.parent).write({}, removed=[out.name])
    found = show()
    if out and found["preview_id"]:
        Folder(out.parent).write({out.name: f"{found['preview_id']}\n".encode()})
    if detailed_exitcode and found["changed"]:
        raise click.exceptions.Exit(CHANGES)


@click.command(cls=ExitsWithDetail)
@plan_argument
@make_formats_option("markdown")
@cloud_option
@report_errors()
@click.argument("folder", metavar="[DIR]", type=EXISTING_FOLDER, required=False)
@revision_option
@source_options
@replace_option
@outcome_options
def preview(
    name: str,
    folder: Path | None,
    revision: int | None,
    detailed_exitcode: bool,
    out: Path | None,
    replace: tuple[str, ...],
    **options: Any,
) -> None:
    """Show what deploying plan NAME would change, destroy and run.

    With DIR or site files, it shows the plan as `push` would make it, and the plan stays as it is.
    The preview is stored: `deploy --preview ID` does what it showed, or fails if the plan or the
    stack has changed since.

    \b
    Examples:
      overcloud-pack preview lab
      overcloud-pack preview lab --format markdown >comment.md
      overcloud-pack preview prod . -e env/prod.yaml --exact --detailed-exitcode
    """
    report_outcome(
        lambda: show_preview(open_plans()[name], folder, revision, options, replace), detailed_exitcode, out
    )


def brings_files(folder: Path | None, revision: int | None, options: Mapping[str, Any]) -> bool:
    brings = bool(folder or options["flags"] or options["exact"])
    if brings and revision:
        raise click.UsageError("Give files or --revision, not both: a push makes its own revision.")
    return brings


def show_preview(
    plan: Plan,
    folder: Path | None,
    revision: int | None,
    options: Mapping[str, Any],
    replace: Sequence[str] = (),
) -> Mapping[str, Any]:
    found: Mapping[str, Any]
    if brings := brings_files(folder, revision, options):
        push = Push(plan.client, plan.name, folder, **options)
        found = push.preview(push.parcel(), replace)
    else:
        found = plan.deployments.preview(revision, replace=list(replace) or None)
    show = print_markdown if click.get_current_context().meta["format"] == "markdown" else print_preview
    answer(found, lambda _: show(plan.name, found), warned=brings)
    return found
