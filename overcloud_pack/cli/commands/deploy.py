"""``overcloud-pack deploy``"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from overcloud_pack.cli.answers import answer, is_for_people, reads_plan
from overcloud_pack.cli.commands.preview import brings_files, show_preview
from overcloud_pack.cli.options import (
    EXISTING_FOLDER,
    combine_options,
    replace_option,
    revision_option,
    with_passwords_option,
)
from overcloud_pack.cli.output.preview import describe_loss
from overcloud_pack.cli.output.printing import print_line, print_outputs, print_warnings
from overcloud_pack.cli.output.progress import Journal, find_decided_elsewhere, follow_deployment, follow_log
from overcloud_pack.cli.output.proposals import print_how_to_decide, print_proposal
from overcloud_pack.cli.output.text import Failure, get_own_command, say
from overcloud_pack.cli.sync.flags import push_options
from overcloud_pack.cli.sync.pushing import Push
from overcloud_pack.client import Execution, Plan
from overcloud_pack.client.actions import result_of

AWAITS_APPROVAL = 3
"""The exit status of a command whose work a policy holds up."""

timeout_option = click.option(
    "--timeout",
    metavar="MINUTES",
    type=click.IntRange(1),
    default=240,
    show_default=True,
    help="How long Heat may take.",
)
heat_options = combine_options(
    timeout_option,
    click.option(
        "--skip-leaving", metavar="SERVER", multiple=True, help="Run no leaving step on it, or on all."
    ),
    click.option("--no-wait", is_flag=True, help="Return once it has started."),
)


step_options = combine_options(
    click.option(
        "--rollback-on-failure",
        is_flag=True,
        help="If it fails, go back to the last revision that succeeded.",
    ),
    click.option(
        "--skip-server",
        "skip_servers",
        metavar="SERVER",
        multiple=True,
        help="Pass over this server, such as a dead one. Its steps stay due.",
    ),
    click.option("--run-again", metavar="STEP", multiple=True, help="Run this step even where it is done."),
    click.option("--assume-done", metavar="STEP", multiple=True, help="Count this `once` step as done."),
)


@click.command()
@reads_plan
@click.argument("folder", metavar="[DIR]", type=EXISTING_FOLDER, required=False)
@revision_option
@click.option("--preview", "preview_id", metavar="ID", help="Do what this preview showed, or fail.")
@click.option("--approval", is_flag=True, help="Stop after the preview, until someone approves.")
@click.option(
    "--allow-destroy", is_flag=True, help="Allow the losses. On a terminal, it lists them and asks."
)
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@with_passwords_option
@replace_option
@step_options
@heat_options
@push_options
def deploy(
    plan: Plan,
    folder: Path | None,
    revision: int | None,
    preview_id: str | None,
    approval: bool,
    allow_destroy: bool,
    dry_run: bool,
    with_passwords: bool,
    replace: tuple[str, ...],
    timeout: int,
    skip_leaving: tuple[str, ...],
    no_wait: bool,
    rollback_on_failure: bool,
    skip_servers: tuple[str, ...],
    run_again: tuple[str, ...],
    assume_done: tuple[str, ...],
    **options: Any,
) -> None:
    """Deploy plan NAME through Heat, and print the stack's outputs.

    With DIR or site files, this deploys exactly those, and stores them in the plan only if the
    deployment may go on. If the plan has a configuration-steps.yaml, its steps then run on the
    servers. Mistral does the work, so it goes on after Ctrl-C. It exits with 3 if the plan's policy
    makes it wait for an approval.

    \b
    Examples:
      overcloud-pack deploy lab examples/two-tier
      overcloud-pack deploy prod /usr/share/openstack-tripleo-heat-templates -r roles.yaml -e site.yaml
      overcloud-pack deploy web -t main.yaml -e prod.yaml
      overcloud-pack deploy lab --revision 3 --allow-destroy
    """
    pushes = brings_files(folder, revision, options)
    if preview_id is not None and (pushes or revision or dry_run or not preview_id.strip()):
        raise click.UsageError("--preview takes a preview's id, and no files, --revision or --dry-run.")
    if dry_run:
        show_preview(plan, folder, revision, options, replace)
        return
    staged = (
        Push(plan.client, plan.name, folder, quiet=not is_for_people(), **options).stage(replace)
        if pushes
        else None
    )
    revision, preview = (staged.revision, staged.preview) if staged else (revision, None)
    if allow_destroy and not preview_id and is_attended():
        preview = preview or dict(plan.deployments.preview(revision, replace=list(replace) or None))
        _confirm_losses(preview)
    if preview:
        preview_id, has_steps = preview["preview_id"], preview["has_steps"]
    elif preview_id:
        has_steps = None
    else:
        newest = plan.describe()
        revision = revision or newest["revision"]
        has_steps = newest["has_steps"] if revision == newest["revision"] else None
    # deploy_plan runs steps too, but not if it returns as soon as Heat accepts.
    chosen = {"skip_servers": skip_servers, "run_again": run_again, "assume_done": assume_done}
    inputs: dict[str, Any] = {name: list(given) for name, given in chosen.items() if given}
    inputs |= {"rollback_on_failure": True} if rollback_on_failure else {}
    steps = bool(inputs) or (no_wait if has_steps is None else has_steps)
    inputs |= {} if steps else {"run_steps": True, "wait": False if no_wait else None}
    execution = plan.deployments.start(
        revision,
        preview_id=preview_id,
        preview_unread=bool(preview) or None,
        with_passwords=with_passwords or None,
        replace=list(replace) or None,
        allow_destroy=allow_destroy,
        approval=approval,
        timeout=timeout,
        steps=steps,
        skip_leaving=list(skip_leaving) or None,
        **inputs,
    )
    try:
        if no_wait and steps:
            what = f"deploys and configures {f'revision {revision}' if revision else 'the preview'}"
            leave_running(plan, execution, what, approval)
        else:
            finish(plan, execution, approval_asked=approval, told=staged.warnings if staged else ())
    finally:
        if staged:
            staged.note_deployment(execution)
    if no_wait:
        say(f"To see how it goes: {get_own_command()} log {plan.name} --follow")


def is_attended() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _confirm_losses(preview: Mapping[str, Any]) -> None:
    """The deployment then takes this preview, so the answer covers these losses and no others."""
    if preview["destroys"] and not preview["protected"]:
        print_line("Losses", "bold cyan", stderr=True)
        for loss in preview["destroys"]:
            print_line(f"  ! {describe_loss(loss)}", "bold red", stderr=True)
        if not click.confirm("What these hold cannot be brought back. Deploy?", err=True):
            raise click.ClickException("Nothing was done.")


def finish(
    plan: Plan,
    execution: Execution,
    after_approval: bool = False,
    approval_asked: bool = False,
    told: Sequence[str] = (),
) -> None:
    """Follow a deployment, and print its outcome or how to approve it. Warnings in `told` are left out."""

    def print_waiting(proposal: Mapping[str, Any]) -> None:
        print_proposal(plan.name, proposal)
        print_how_to_decide(plan.name, proposal)

    execution = follow_deployment(plan, execution, after_approval)
    if waits := execution.state == "PAUSED":
        status = plan.deployments.status()
        if record := find_decided_elsewhere(status, execution):
            return _follow_record(plan, record["id"])
        waiting = status["awaiting_approval"]
        if not (proposal := next((entry for entry in waiting if entry["execution"] == execution.id), None)):
            # Someone decided it at once.
            return finish(plan, execution, after_approval=True, told=told)
        warnings = (proposal["preview"] or {}).get("warnings")
        outcome = {**proposal, "state": "awaiting_approval", "warnings": warnings}
    else:
        outcome = result_of(plan.client, execution)
    print_warnings(warning for warning in outcome.get("warnings") or () if warning["message"] not in told)
    answer(outcome, print_waiting if waits else _print, warned=True)
    if waits and not approval_asked:
        raise click.exceptions.Exit(AWAITS_APPROVAL)
    return None


def _follow_record(plan: Plan, deployment_id: str) -> None:
    read = plan.deployments.log
    record = follow_log(read, Journal(plan.name), say, read(deployment_id))["deployment"] or {}
    if record.get("outcome") != "SUCCESS":
        raise Failure(record.get("message") or "It was decided on another engine, and did not succeed.")
    answer(record, _print)


def leave_running(plan: Plan, execution: Execution, what: str, approval_asked: bool = False) -> None:
    """Return once the work has been allowed, so that a refusal or a wait is not reported as a start."""

    def is_under_way(current: Execution) -> bool:
        if current.state == "PAUSED":
            return True
        records = plan.deployments.status()["deployments"]
        states = {record["state"] for record in records if record["execution"] == execution.id}
        return bool(states & {"provisioning", "in_heat", "configuring"})

    execution = plan.client.wait(execution, until=is_under_way)
    if execution.state == "RUNNING":
        answer({"message": f"Execution {execution.id} {what}.", "execution_id": execution.id}, _print)
    else:
        finish(plan, execution, approval_asked=approval_asked)


def _print(outcome: Mapping[str, Any]) -> None:
    print_line(outcome["message"], "green")
    print_outputs(outcome.get("outputs"))
