"""``overcloud-pack deploy``"""

from pathlib import Path
from typing import Any

import click

from overcloud_pack.cli.common import (
    DEPLOYMENT,
    cloud_option,
    connect,
    follow,
    output_of,
    own_command,
    reported,
    say,
)
from overcloud_pack.cli.options import EXISTING_FOLDER, push_options

STEPS_FILE = "configuration-steps.yaml"


@click.command()
@click.argument("name")
@click.argument("folder", metavar="[DIR]", type=EXISTING_FOLDER, required=False)
@click.option("--revision", metavar="N", type=click.IntRange(1), help="An older revision, not the newest.")
@click.option("--allow-destroy", is_flag=True, help="Allow removing roles and networks, and scaling down.")
@click.option(
    "--timeout",
    metavar="MINUTES",
    type=click.IntRange(1),
    default=240,
    show_default=True,
    help="How long Heat may take.",
)
@click.option("--no-wait", is_flag=True, help="Return once the deployment has started.")
@push_options
@cloud_option
@reported()
def deploy(
    name: str,
    folder: Path | None,
    revision: int | None,
    allow_destroy: bool,
    timeout: int,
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
    from overcloud_pack.cli.printing import print_line, print_outputs
    from overcloud_pack.cli.pulling import fetch
    from overcloud_pack.cli.pushing import Push

    pushes = folder or options["flags"] or options["exact"]
    if pushes and revision:
        raise click.UsageError("Give files or --revision, not both: a push makes its own revision.")
    client = connect()
    plan = Push(client, name, folder, **options).run() if pushes else None
    if not (plan and folder):
        plan = fetch(client, name, plan.revision if plan else revision, False)
    inputs = {
        "container": name,
        "revision": plan.revision,
        "allow_destroy": allow_destroy,
        "timeout": timeout,
    }
    if STEPS_FILE not in plan.files:
        output = output_of(follow(client, f"{DEPLOYMENT}.deploy_plan", {**inputs, "wait": not no_wait}))
    elif no_wait:
        execution = client.start(f"{DEPLOYMENT}.deploy_and_configure", inputs)
        output = {"message": f"Execution {execution.id} deploys and configures revision {plan.revision}."}
    else:
        output = output_of(follow(client, f"{DEPLOYMENT}.deploy_and_configure", inputs))
    print_line(output["message"], "green")
    print_outputs(output.get("outputs"))
    if output.get("tempurl"):
        print_line(f"The whole result: {output['tempurl']}")
    if no_wait:
        say(f"To see how it goes: {own_command()} show {name}")
