"""``overcloud-pack run``"""

import json

import click

from overcloud_pack.cli.common import cloud_option, connect, follow, output_of, reported


@click.command()
@click.argument("workflow")
@click.argument("source", metavar="[INPUT]", default="")
@cloud_option
@reported()
def run(workflow: str, source: str) -> None:
    """Run a workflow, and print its output as JSON.

    INPUT is a mapping in JSON or YAML, the name of a file that holds one, or - for standard input.
    Progress goes to standard error. The exit status is 1 if the workflow fails.

    \b
    Examples:
      overcloud-pack run tripleo.plan_management.v1.list_plans
      overcloud-pack run tripleo.deployment.v1.deploy_plan 'container: overcloud'
      overcloud-pack run tripleo.parameters.v1.update input.yaml | jq .revision

    `openstack workflow list` shows every workflow with its inputs.
    """
    from overcloud_pack.cli.workflow_input import read_input

    inputs = read_input(source)
    execution = follow(connect(), workflow, inputs)
    click.echo(json.dumps(execution.output, indent=2, ensure_ascii=False))
    output_of(execution)
