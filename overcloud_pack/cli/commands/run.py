"""``overcloud-pack run``"""

import json

import click

from overcloud_pack.cli import cloud_option
from overcloud_pack.cli.answers import require_output, wait_with_spinner
from overcloud_pack.cli.commands.workflow_input import read_input
from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.login import connect
from overcloud_pack.client import ClientError, start_privately


@click.command(add_help_option=False)
@click.argument("workflow", required=False)
@click.argument("source", metavar="[INPUT]", default="")
@cloud_option
@click.option(
    "-h", "--help", "wants_help", is_flag=True, help="Show this message, or the inputs of WORKFLOW."
)
@report_errors()
def run(workflow: str | None, source: str, wants_help: bool) -> None:
    """Run a workflow, and print its output as JSON.

    INPUT is a mapping in JSON or YAML, the name of a file that holds one, or - for standard input.
    Progress goes to standard error. The exit status is 1 if the workflow fails.

    \b
    Examples:
      overcloud-pack run tripleo.plan_management.v1.list_plans
      overcloud-pack run tripleo.deployment.v1.deploy_plan 'container: overcloud'
      overcloud-pack run tripleo.parameters.v1.update input.yaml | jq .revision

    `run WORKFLOW --help` describes its inputs, and `openstack workflow list` names every workflow.
    """
    from overcloud_pack.cli.commands import workflow_help

    context = click.get_current_context()
    if wants_help:
        formatter = context.make_formatter()
        if workflow:
            workflow_help.describe(workflow, formatter)
        click.echo(formatter.getvalue().rstrip() or context.get_help())
        return
    if not workflow:
        raise click.UsageError("Missing argument 'WORKFLOW'.")
    inputs, client = read_input(source), connect()
    try:
        execution = wait_with_spinner(client, start_privately(client, workflow, inputs), show_tasks=True)
    except ClientError as error:
        raise ClientError(f"{error}{workflow_help.make_hint(workflow, inputs)}") from error
    click.echo(json.dumps(execution.output, indent=2, ensure_ascii=False))
    require_output(execution)
