"""The ``overcloud-pack`` command.

Each command is a module here with a click command of the same name. Modules import the clients
inside their functions, so that ``--help`` is instant.
"""

import importlib

import click

from overcloud_pack.cli.common import cloud_option

COMMANDS = (
    "demo",
    "deploy",
    "diff",
    "doctor",
    "history",
    "install",
    "promote",
    "pull",
    "push",
    "run",
    "sandbox",
    "show",
    "upgrade",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="overcloud-pack")
@cloud_option
def main() -> None:
    """Create, edit and deploy OpenStack deployment plans with Mistral workflows.

    \b
    To try it, with real services on this machine:
      overcloud-pack sandbox up
      overcloud-pack run tripleo.plan_management.v1.list_plans

    Commands log in as other OpenStack tools do: with --os-cloud and clouds.yaml, or with OS_*
    variables. With neither, they use the sandbox if it is running.
    """


for _name in COMMANDS:
    main.add_command(getattr(importlib.import_module(f"{__name__}.{_name}"), _name))
