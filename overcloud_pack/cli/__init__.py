"""The ``overcloud-pack`` command.

Modules import the clients inside their functions, so that ``--help`` is instant.
"""

import importlib

import click

from overcloud_pack.cli.common import cloud_option

# Each command is `module.function` in this package, or a name that is both.
_JOBS = {
    "Bring files": ("push", "pull", "upgrade", "promote", "keeping.adopt"),
    "Look": (
        "listing.list_plans",
        "show",
        "output",
        "parameters.get",
        "history",
        "diff",
        "decisions.log",
        "servers",
        "servers.inventory",
        "preview.drift",
    ),
    "Edit": (
        *(
            "parameters.set_values",
            "parameters.unset",
            "parameters.scale",
            "entries.role",
            "entries.network",
            "environment",
        ),
        *("secret", "policy", "rules", "compose", "history.rollback"),
    ),
    "Deploy": (
        *(
            "preview",
            "deploy",
            "decisions.approve",
            "decisions.reject",
            "decisions.cancel",
            "deploy.undeploy",
        ),
        "execute",
    ),
    "Keep": (
        *("keeping.export", "keeping.import_plan", "keeping.copy", "keeping.delete", "keeping.backup"),
        *("keeping.restore", "keeping.verify", "keeping.repair", "history.prune"),
    ),
    "Set up, and the rest": ("install", "doctor", "sandbox", "demo", "completion", "run"),
}


def _command(reference: str) -> click.Command:
    module, _, function = reference.partition(".")
    found: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), function or module)
    return found


class _ByJob(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, references in _JOBS.items():
            with formatter.section(job):
                commands = map(_command, references)
                formatter.write_dl([(f"{each.name:11}", each.get_short_help_str(100)) for each in commands])


@click.group(cls=_ByJob, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="overcloud-pack")
@cloud_option
def main() -> None:
    """Create, edit and deploy OpenStack deployment plans with Mistral workflows.

    \b
    To try it, with real services on this machine:
      overcloud-pack sandbox up
      overcloud-pack list

    Commands log in as other OpenStack tools do: with --os-cloud and clouds.yaml, or with OS_*
    variables. With neither, they use the sandbox if it is running.
    """


for _references in _JOBS.values():
    for _reference in _references:
        main.add_command(_command(_reference))
