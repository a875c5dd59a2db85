"""The ``overcloud-pack`` command. A command's module is loaded when it runs, so ``--help`` is instant."""

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

# By job, each command's function in `commands/`, and the first line of its help.
JOBS = {
    "Start": {
        "init": ("init.init", "Write a small Heat project into DIR, which deploys as it is."),
        "validate": (
            "validate.validate",
            "Check a project without a login, and list every problem with its file and line.",
        ),
        "schema": (
            "schema.schema",
            "Print the JSON Schema of system.yaml, configuration-steps.yaml or plan-environment.yaml.",
        ),
    },
    "Bring files": {
        "push": (
            "push.push",
            "Create or update plan NAME from the files in DIR, and those that the flags name.",
        ),
        "pull": ("pull.pull", "Write the files of plan NAME into DIR, to edit and push back."),
        "upgrade": ("upgrade.upgrade", "Replace the base tree of plan NAME with the release in DIR."),
        "promote": ("promote.promote", "Give plan TARGET the files of the tested plan SOURCE."),
        "adopt": ("adopt.adopt", "Make plan NAME from the live Heat stack of that name."),
    },
    "Look": {
        "list": ("list.list_plans", "List the project's plans, with the state and the last change of each."),
        "show": ("show.show", "Show the roles, counts, networks and deployed state of plan NAME."),
        "output": ("output.output", "Print the outputs of plan NAME's stack, or only KEY."),
        "get": ("parameters.get", "Show parameters of plan NAME: type, value, source and description."),
        "history": ("history.history", "List the revisions of plan NAME, newest first: when, who and why."),
        "diff": ("diff.diff", "Compare two revisions of plan NAME."),
        "log": (
            "log.log",
            "Show Heat's events and the steps of a deployment of plan NAME, by default the newest.",
        ),
        "servers": (
            "servers.servers",
            "Show each server of plan NAME: its address, whether its agent is up, and the steps it has done.",
        ),
        "inventory": (
            "servers.inventory",
            "Print an Ansible inventory of plan NAME, with a group for each role.",
        ),
        "drift": (
            "drift.drift",
            "Find undeployed changes of plan NAME, and what happened to its stack outside the pack.",
        ),
    },
    "Edit": {
        "set": ("parameters.set_values", "Set parameters of plan NAME, in one revision."),
        "unset": ("parameters.unset", "Remove values that were set on plan NAME."),
        "scale": ("scale.scale", "Set how many servers ROLE of plan NAME has, and which of them go."),
        "role": ("role.role", "List, add, edit and remove a plan's roles."),
        "network": ("network.network", "List, add, edit and remove a plan's networks."),
        "environment": ("environment.environment", "List, enable and disable a plan's Heat environments."),
        "secret": ("secret.secret", "Set, read and rotate a plan's passwords and other secrets."),
        "policy": ("policy.policy", "Show or change who must approve for plan NAME, and what is protected."),
        "rules": ("rules.rules", "Show or switch the rules of plan NAME: plain Heat's, or TripleO's."),
        "compose": ("compose.compose", "Build a plan from plain Heat templates, each a role."),
        "rollback": (
            "rollback.rollback",
            "Make a new revision of plan NAME that equals REVISION, but for its secrets.",
        ),
    },
    "Deploy": {
        "preview": ("preview.preview", "Show what deploying plan NAME would change, destroy and run."),
        "deploy": ("deploy.deploy", "Deploy plan NAME through Heat, and print the stack's outputs."),
        "system": ("system.system", "Preview, deploy and undeploy all plans of a stage in system.yaml."),
        "approve": ("approve.approve", "Show what waits for approval on plan NAME, ask, and then follow it."),
        "reject": ("approve.reject", "Reject the waiting deployment of plan NAME."),
        "cancel": ("cancel.cancel", "Stop the running deployment of plan NAME, in Mistral and in Heat."),
        "undeploy": ("undeploy.undeploy", "Delete the stack of plan NAME, and its servers' agents."),
        "exec": ("exec.execute", "Run a command on servers of plan NAME, and print each one's output."),
    },
    "Keep": {
        "export": ("export.export", "Write every file of plan NAME into a tarball, by default NAME.tar.gz."),
        "import": ("export.import_plan", "Make the new plan NAME from an export, byte for byte."),
        "copy": ("export.copy", "Make the new plan DESTINATION from plan NAME."),
        "delete": ("delete.delete", "Delete plan NAME with its history and exports."),
        "backup": (
            "backup.backup",
            "Back up plan NAME with its history, unless nothing has changed since the last backup.",
        ),
        "restore": (
            "backup.restore",
            "Make plan NAME, with its history, from BACKUP or from its newest backup.",
        ),
        "verify": (
            "repair.verify",
            "Read all that plan NAME needs, and fail with a list of what is damaged.",
        ),
        "repair": (
            "repair.repair",
            "Rebuild the damaged plan NAME from its objects, its older revisions and its backups.",
        ),
        "prune": ("prune.prune", "Delete old revisions of plan NAME, but never one that is deployed."),
    },
    "Set up, and the rest": {
        "install": ("install.install", "Register or update the pack's workbooks in Mistral."),
        "engine": ("engine.engine", "Look after the local engine."),
        "doctor": ("doctor.doctor", "Check an installation, and say how to mend each fault."),
        "sandbox": ("sandbox.sandbox", "Run a small, real OpenStack on this machine."),
        "demo": ("demo.demo", "Take a small cluster through its whole life, on the sandbox."),
        "completion": (
            "completion.completion",
            "Print the script that completes commands, flags and plans' names in your shell.",
        ),
        "run": ("run.run", "Run a workflow, and print its output as JSON."),
    },
}
_Command = TypeVar("_Command", bound=Callable[..., Any])
_FUNCTIONS = {name: function for commands in JOBS.values() for name, (function, _) in commands.items()}


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    """A flag before the command's name beats the environment, which click reads again after it."""
    is_typed = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
    if value and (is_typed or option.name not in context.meta):
        context.meta[str(option.name)] = value


def _make_login_options(hidden: bool) -> Callable[[_Command], _Command]:
    """They are taken before and after a command's name, and `login.connect` reads them."""
    option = partial(click.option, expose_value=False, callback=_remember)
    cloud = option(
        "--os-cloud",
        metavar="NAME",
        help="The cloud in clouds.yaml to use. [default: $OS_CLOUD, or the other OS_* variables]",
    )
    engine = option(
        "--engine",
        type=click.Choice(["cloud", "local"], case_sensitive=False),
        envvar="OVERCLOUD_PACK_ENGINE",
        show_envvar=True,
        hidden=hidden,
        help="Where workflows run. [default: the cloud's Mistral if it has the pack, or else here]",
    )
    folder = option(
        "--plans-folder",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        envvar="OVERCLOUD_PACK_PLANS_FOLDER",
        show_envvar=True,
        hidden=hidden,
        help="Keep plans in this folder, with a local engine. For a cloud without an object store.",
    )
    return lambda command: cloud(engine(folder(command)))


cloud_option = _make_login_options(hidden=True)


def load_command(name: str) -> click.Command:
    module, function = _FUNCTIONS[name].split(".")
    command: click.Command = getattr(importlib.import_module(f"{__name__}.commands.{module}"), function)
    return command


class _LazyGroup(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name) if cmd_name in _FUNCTIONS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(f"{name:11}", summary) for name, (_, summary) in commands.items()])


@click.group(
    cls=_LazyGroup,
    # Stand-ins, from which click lists the names and suggests the nearest.
    commands={name: click.Command(name) for name in _FUNCTIONS},
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="overcloud-pack")
@_make_login_options(hidden=False)
def main() -> None:
    """Create, edit and deploy OpenStack deployment plans with Mistral workflows.

    \b
    To try it, with real services on this machine:
      overcloud-pack sandbox up
      overcloud-pack list

    Commands log in as other OpenStack tools do: with --os-cloud and clouds.yaml, or with OS_*
    variables. With neither, they use the sandbox if it is running.
    """
