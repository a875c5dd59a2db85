"""``overcloud-pack deploy`` and ``undeploy``"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from overcloud_pack.cli.answers import answer, confirm, for_people, reads_plan
from overcloud_pack.cli.options import EXISTING_FOLDER, push_options, revision_option, together, yes_option
from overcloud_pack.cli.preview import brings_files, show_preview
from overcloud_pack.cli.text import own_command, say

if TYPE_CHECKING:
    from overcloud_pack.client import Execution, Plan

STEPS_FILE = "configuration-steps.yaml"

heat_options = together(
    click.option(
        "--timeout",
        metavar="MINUTES",
        type=click.IntRange(1),
        default=240,
        show_default=True,
        help="How long Heat may take.",
    ),
    click.option(
        "--skip-leaving", metavar="SERVER", multiple=True, help="Run no leaving step on it, or on all."
    ),
    click.option("--no-wait", is_flag=True, help="Return once it has started."),
)


@click.command()
@reads_plan
@click.argument("folder", metavar="[DIR]", type=EXISTING_FOLDER, required=False)
@revision_option
@click.option("--preview", "preview_id", metavar="ID", help="Do what this preview showed, or fail.")
@click.option("--approval", is_flag=True, help="Stop after the preview, until someone approves.")
@click.option(
    "--allow-destroy", is_flag=True, help="Allow the losses: servers, and resources that may hold state."
)
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@heat_options
@push_options
def deploy(
    plan: "Plan",
    folder: Path | None,
    revision: int | None,
    preview_id: str | None,
    approval: bool,
    allow_destroy: bool,
    dry_run: bool,
    timeout: int,
    skip_leaving: tuple[str, ...],
    no_wait: bool,
    **options: Any,
) -> None:
    """Deploy plan NAME through Heat, and print the stack's outputs.

    With DIR or site files, this pushes first and deploys exactly that revision. If the plan has a
    configuration-steps.yaml, its steps then run on the servers. Mistral does the work, so it goes
    on after Ctrl-C.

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
        show_preview(plan, folder, revision, options)
        return
    # A preview's files may not be stored yet. The workflow that runs steps also deploys a plan that has none.
    revision, steps = (None, True) if preview_id else _choose(plan, folder, revision, pushes, options)
    inputs: dict[str, Any] = {
        "skip_leaving": list(skip_leaving) or None,
        "wait": False if no_wait and not steps else None,
    }
    execution = plan.deployments.start(
        revision,
        preview_id=preview_id,
        allow_destroy=allow_destroy,
        approval=approval,
        timeout=timeout,
        steps=steps,
        **inputs,
    )
    if no_wait and steps:
        answer(
            _started(
                execution, f"deploys and configures {f'revision {revision}' if revision else 'the preview'}"
            ),
            _print,
        )
    else:
        finish(plan, execution)
    if no_wait:
        say(f"To see how it goes: {own_command()} log {plan.name} --follow")


def _choose(
    plan: "Plan", folder: Path | None, revision: int | None, pushes: bool, options: Mapping[str, Any]
) -> tuple[int | None, bool]:
    """The revision to deploy, and whether it has steps."""
    from overcloud_pack.cli.pulling import fetch
    from overcloud_pack.cli.pushing import Push

    if pushes:
        pushed = Push(plan.client, plan.name, folder, quiet=not for_people(), **options).run()
        if folder:
            return pushed.revision, STEPS_FILE in pushed.files
        revision = pushed.revision
    newest = plan.describe()
    if revision in (None, newest["revision"]):
        return newest["revision"], newest["has_steps"]
    return revision, STEPS_FILE in fetch(plan.client, plan.name, revision).files


def finish(plan: "Plan", execution: "Execution", after_approval: bool = False) -> None:
    """Follow a deployment, and print its outcome or how to approve it."""
    from overcloud_pack.cli.progress import follow_deployment
    from overcloud_pack.client.actions import result_of

    execution = follow_deployment(plan, execution, after_approval)
    if execution.state != "PAUSED":
        answer(result_of(plan.client, execution), _print)
        return
    for proposal in plan.deployments.status()["awaiting_approval"]:
        if proposal["execution"] == execution.id:
            warnings = (proposal["preview"] or {}).get("warnings")
            answer(
                {**proposal, "state": "awaiting_approval", "warnings": warnings},
                lambda each: _print_proposal(plan, each),
            )


def _print(outcome: Mapping[str, Any]) -> None:
    from overcloud_pack.cli.printing import print_line, print_outputs

    print_line(outcome["message"], "green")
    print_outputs(outcome.get("outputs"))


def _print_proposal(plan: "Plan", proposal: Mapping[str, Any]) -> None:
    from overcloud_pack.cli.forecast import print_preview
    from overcloud_pack.cli.printing import print_line

    if proposal["preview"]:
        print_preview(plan.name, proposal["preview"], how_to_deploy=False)
    who = (
        f"someone other than {proposal['proposed_by']}"
        if proposal["approval"] == "another_user"
        else "someone"
    )
    print_line(
        f"Nothing is deployed yet: revision {proposal['revision']} waits until {who} approves it.", "yellow"
    )
    for verb in ("approve", "reject"):
        print_line(f"  {own_command()} {verb} {plan.name} {proposal['deployment_id']}")


def _started(execution: "Execution", what: str) -> dict[str, str]:
    return {"message": f"Execution {execution.id} {what}.", "execution_id": execution.id}


@click.command()
@reads_plan
@heat_options
@yes_option
def undeploy(plan: "Plan", timeout: int, skip_leaving: tuple[str, ...], no_wait: bool, yes: bool) -> None:
    """Delete the stack of plan NAME, and its servers' agents. The plan stays."""
    confirm(f"Delete the stack {plan.name}, with every server and all the data in it?", yes)
    execution = plan.deployments.start_undeploy(timeout, skip_leaving=list(skip_leaving) or None)
    if no_wait:
        answer(_started(execution, f"undeploys plan {plan.name}"), _print)
    else:
        finish(plan, execution)
