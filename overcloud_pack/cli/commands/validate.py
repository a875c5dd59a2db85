"""``overcloud-pack validate``. It has under a second, so it loads no client."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from overcloud_pack.cli.options import EXISTING_FOLDER
from overcloud_pack.cli.output.text import Failure, escape_controls, format_count
from overcloud_pack.cli.sync.flags import Flags, site_options
from overcloud_pack.cli.sync.gathering import gather
from overcloud_pack.cli.sync.systems import Stage, read_system
from overcloud_pack.errors import PackError, Problem
from tripleo_actions.operations import offline
from tripleo_actions.plan import system_file


@click.command()
@click.argument("folder", metavar="[DIR]", type=EXISTING_FOLDER, required=False)
@click.option(
    "-f", "--file", "path", type=click.Path(dir_okay=False, path_type=Path), help="A system's file."
)
@site_options
@click.option(
    "--format", "shape", type=click.Choice(["table", "json"], case_sensitive=False), default="table"
)
def validate(folder: Path | None, path: Path | None, flags: Flags, shape: str) -> None:
    """Check a project without a login, and list every problem with its file and line.

    If DIR has a system.yaml, this checks each plan in each stage. Otherwise it checks the plan that
    `push` would make. Only Heat can check resource types and their properties, so `preview` does that.

    \b
    Examples:
      overcloud-pack validate
      overcloud-pack validate -t main.yaml -e prod.yaml
    """
    if path and (folder or flags):
        raise click.UsageError("-f names a system, which says itself what files its plans have.")
    beside = (folder or Path()) / system_file.FILE
    whole = offline.Report()
    reports = [whole]
    with whole.attempt():
        if path or (beside.is_file() and not flags):
            reports += _check_system(path or beside)
        else:
            reports.append(_check_plan(folder or (None if flags.template else Path()), flags))
    errors = dict.fromkeys(problem for report in reports for problem in report.errors)
    warnings = dict.fromkeys(problem for report in reports for problem in report.warnings)
    _print(list(errors), [warning for warning in warnings if warning not in errors], len(reports) - 1, shape)
    if errors:
        raise Failure(f"It found {format_count(len(errors), 'problem')}.")


def _check_plan(folder: Path | None, flags: Flags) -> offline.Report:
    found = gather(folder, flags)
    report = offline.check_plan("plan", found.files, found.request, {})
    return offline.Report(
        errors=[found.relocate(problem, folder) for problem in report.errors],
        warnings=[found.relocate(problem, folder) for problem in (*found.warnings, *report.warnings)],
    )


def _check_system(path: Path) -> Iterator[offline.Report]:
    file = read_system(path)
    for stage in (Stage(path, file, name) for name in file.system.stages):
        checked: dict[str, offline.Report] = {}
        for plan in stage.plans:
            try:
                found = stage.gather_plan(plan)
            except PackError as error:
                yield offline.Report(errors=error.problems or [Problem(error.message, field=plan.name)])
                continue
            report = checked[plan.name] = offline.check_plan(plan.name, found.files, found.request, checked)
            yield offline.Report(
                errors=[stage.relocate(plan, found, problem) for problem in report.errors],
                warnings=[stage.relocate(plan, found, one) for one in (*found.warnings, *report.warnings)],
            )


def _print(errors: list[Problem], warnings: list[Problem], plans: int, shape: str) -> None:
    if shape == "json":
        found = {"problems": errors, "warnings": warnings}
        click.echo(json.dumps(found, indent=2, default=Problem.to_dict))
        return
    for warning in warnings:
        click.echo(escape_controls(f"Warning: {warning}"), err=True)
    for error in errors:
        click.echo(escape_controls(str(error)))
    if not errors:
        click.echo(f"No problem was found in {format_count(plans, 'plan')}.")
