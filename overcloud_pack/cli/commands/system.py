"""``overcloud-pack system``"""

import functools
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from overcloud_pack.cli import cloud_option
from overcloud_pack.cli.answers import answer, confirm, is_for_people, open_plans
from overcloud_pack.cli.commands.deploy import AWAITS_APPROVAL, is_attended, timeout_option
from overcloud_pack.cli.commands.preview import ExitsWithDetail, outcome_options, report_outcome
from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.options import Command, make_formats_option, yes_option
from overcloud_pack.cli.output.overview import print_plans
from overcloud_pack.cli.output.printing import print_change, print_line, print_warnings
from overcloud_pack.cli.output.systems import (
    follow_system,
    print_left,
    print_system_markdown,
    print_system_preview,
)
from overcloud_pack.cli.output.text import Failure, get_own_command
from overcloud_pack.cli.sync.systems import Stage, file_option, gather_stage, pack_stage
from overcloud_pack.client import Refused, System, result_of
from overcloud_pack.errors import Problem
from overcloud_pack.results import SystemPreview, SystemStatus
from tripleo_actions.plan import system_file


@click.group()
def system() -> None:
    """Preview, deploy and undeploy all plans of a stage in system.yaml.

    Each plan is named NAME-STAGE-PLAN, and every other command works on it by that name.
    """


def _takes_stage(*formats: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        @click.argument("stage")
        @file_option
        @make_formats_option(*formats)
        @cloud_option
        @report_errors()
        @functools.wraps(command)
        def with_stage(stage: str, path: Path, **arguments: Any) -> None:
            command(Stage.read(path, stage), **arguments)

        return with_stage

    return decorate


@system.command(cls=ExitsWithDetail)
@_takes_stage("markdown")
@outcome_options
def preview(stage: Stage, detailed_exitcode: bool, out: Path | None) -> None:
    """Show what deploying STAGE would change in each plan, in order.

    A change is followed into the plans that it would reach. `system deploy --preview ID` does what
    the preview showed, or fails.
    """

    def show() -> SystemPreview:
        found = _preview_files(stage)[1]
        is_markdown = click.get_current_context().meta["format"] == "markdown"
        printer = print_system_markdown if is_markdown else print_system_preview
        answer(found, lambda _: printer(found, _make_next_command(stage, found) if found["changed"] else ""))
        return found

    report_outcome(show, detailed_exitcode, out)


@system.command()
@_takes_stage()
@click.option("--preview", "preview_id", metavar="ID", help="Do what this preview showed, or fail.")
@click.option("--approval", is_flag=True, help="Stop after the preview, until someone approves.")
@click.option("--allow-destroy", is_flag=True, help="Allow the losses. On a terminal, it asks.")
@timeout_option
def deploy(stage: Stage, preview_id: str | None, approval: bool, allow_destroy: bool, timeout: int) -> None:
    """Deploy every plan of STAGE, side by side where they do not use each other.

    What depends on a failure is not touched, and the same command goes on from there. It exits with 3
    if a policy makes it wait for an approval.
    """
    if preview_id is None:
        target, found = _preview_files(stage)
        _show_first(found)
        if allow_destroy and found["needs_allow_destroy"] and is_attended():
            confirm("What the losses hold cannot be brought back. Deploy?", yes=False)
        if not found["changed"]:
            outcome = {"message": f"System {target.name} has nothing to do.", "awaiting_approval": False}
            plans = [{"name": plan["name"], "state": "done", "message": ""} for plan in found["plans"]]
            answer({**outcome, "preview_id": found["preview_id"], "plans": plans}, print_change)
            return
    else:
        target = _open(stage)
        found = target.read_preview(preview_id.strip())
        if found["operation"] != "deploy":
            raise Failure(f"Preview {preview_id} is that of an undeployment.")
    choices = {"allow_destroy": allow_destroy, "approval": approval, "preview_unread": preview_id is None}
    _carry_out(stage, target, found, timeout=timeout, **choices)


@system.command()
@_takes_stage()
@timeout_option
@yes_option
def undeploy(stage: Stage, timeout: int, yes: bool) -> None:
    """Delete the stacks of STAGE, each after those that use it. The plans stay.

    It lists what goes and what is kept, and asks.
    """
    target = _open(stage)
    found = target.preview(system_file.bundle({plan.name: {} for plan in stage.plans}), "undeploy")
    _show_first(found)
    if found["changed"]:
        confirm(f"Delete these stacks of {target.name}, with all the data in them?", yes)
    _carry_out(stage, target, found, timeout=timeout)


@system.command()
@_takes_stage()
def status(stage: Stage) -> None:
    """Show where each plan of STAGE stands."""

    def print_status(found: SystemStatus) -> None:
        print_plans(found["plans"])
        print_left(found["left"])
        if found["awaiting_approval"]:
            print_line(f"It waits for approval: {_spell(stage, 'approve')}", "yellow")
        print_line(found["message"], "bold")

    answer(_open(stage).status([plan.name for plan in stage.plans]), print_status)


@system.command()
@_takes_stage()
@click.argument("preview_id", metavar="[PREVIEW]", required=False)
@timeout_option
@yes_option
def approve(stage: Stage, preview_id: str | None, timeout: int, yes: bool) -> None:
    """Show what waits for approval in STAGE, ask, and then carry it out with your credentials."""
    target = _open(stage)
    found = target.read_preview(preview_id or _find_proposal(target))
    _show_first(found)
    confirm(f"{found['proposed_by']} proposed this. Approve it, with any losses that it shows?", yes)
    _carry_out(stage, target, found, approve=True, timeout=timeout)


@system.command()
@_takes_stage()
@click.argument("preview_id", metavar="[PREVIEW]", required=False)
def reject(stage: Stage, preview_id: str | None) -> None:
    """Reject what waits for approval in STAGE."""
    target = _open(stage)
    answer(target.reject(preview_id or _find_proposal(target)), print_change)


def _open(stage: Stage) -> System:
    plans = open_plans()
    return System(plans.client, stage.full_name, plans.waiter)


def _find_proposal(target: System) -> str:
    if waiting := target.status()["awaiting_approval"]:
        return waiting
    raise Failure(f"Nothing waits for approval in system {target.name}.")


def _preview_files(stage: Stage) -> tuple[System, SystemPreview]:
    gathered, plans = gather_stage(stage), {plan.name: plan for plan in stage.plans}

    def relocate(name: str, problems: Iterable[Problem]) -> list[Problem]:
        return [stage.relocate(plans[name], gathered[name], problem) for problem in problems]

    target = _open(stage)
    try:
        found = target.preview(pack_stage(gathered.items()))
    except Refused as error:
        if (name := (error.details or {}).get("about")) in plans:
            error.problems = relocate(name, error.problems)
        raise
    for plan in (plan for plan in found["plans"] if plan["preview"]):
        told = [*gathered[plan["name"]].warnings, *(Problem(**one) for one in plan["preview"]["warnings"])]
        plan["preview"]["warnings"] = [problem.to_dict() for problem in relocate(plan["name"], told)]
        print_warnings(plan["preview"]["warnings"])
    return target, found


def _show_first(found: SystemPreview) -> None:
    with redirect_stdout(sys.stdout if is_for_people() else sys.stderr):
        print_system_preview(found)


def _carry_out(stage: Stage, target: System, found: SystemPreview, **inputs: Any) -> None:
    try:
        outcome = result_of(
            target.client, follow_system(target, target.start(found, **inputs), found["preview_id"])
        )
    except Refused as error:
        if "preview_id" not in (error.details or {}):
            raise
        losses = "".join(f"\n  {problem}" for problem in error.problems)
        command = _make_next_command(stage, found)
        raise Failure(f"Nothing was done, since it has losses [{error.code}]{losses}\n{command}") from None

    def print_outcome(_: Mapping[str, Any]) -> None:
        print_line(outcome["message"], "yellow" if outcome["awaiting_approval"] else "green")
        for verb in ("approve", "reject") if outcome["awaiting_approval"] else ():
            print_line(f"  {_spell(stage, verb)} {found['preview_id']}")

    answer(outcome, print_outcome)
    if outcome["awaiting_approval"] and not inputs.get("approval"):
        raise click.exceptions.Exit(AWAITS_APPROVAL)


def _make_next_command(stage: Stage, found: SystemPreview) -> str:
    if any(plan["preview"] and plan["preview"]["protected"] for plan in found["plans"]):
        return "A policy forbids this deployment, and no flag overrides it."
    flag = " --allow-destroy" * found["needs_allow_destroy"]
    approval = "\nA policy then asks for an approval." * (found["approval"] != "none")
    command = f"{_spell(stage, 'deploy')} --preview {found['preview_id']}{flag}"
    return f"To deploy exactly this:\n  {command}{approval}"


def _spell(stage: Stage, verb: str) -> str:
    file = f" -f {shlex.quote(str(stage.path))}" * (stage.path != Path(system_file.FILE))
    return f"{get_own_command()} system {verb} {stage.name}{file}"
