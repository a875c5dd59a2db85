"""What the commands share: logging in, progress and errors."""

import contextlib
import os
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from overcloud_pack.cli.text import Failure, own_command, say, visible

if TYPE_CHECKING:
    from rich.progress import Progress

    from overcloud_pack.client import Client, Execution


REQUEST_SECONDS = 180
_SPINNER_COLUMNS = 12

PLANS = "tripleo.plan_management.v1"
DEPLOYMENT = "tripleo.deployment.v1"


def _remember_cloud(context: click.Context, _option: click.Parameter, name: str | None) -> None:
    if name:
        context.meta["os_cloud"] = name


# Accepted before and after a command's name; connect() reads it.
cloud_option = click.option(
    "--os-cloud",
    metavar="NAME",
    expose_value=False,
    callback=_remember_cloud,
    help="The cloud in clouds.yaml to use. [default: $OS_CLOUD, or the other OS_* variables]",
)


@contextlib.contextmanager
def reported() -> Iterator[None]:
    """Print an expected failure as one message, and exit with 1. Also works as a decorator."""
    from overcloud_pack.cli.printing import describe_error
    from overcloud_pack.client import ClientError, Refused
    from overcloud_pack.errors import PackError, SandboxError

    try:
        yield
    except Refused as error:
        problems = [problem.to_dict() for problem in error.problems]
        raise Failure(
            describe_error(
                {"code": error.code, "message": error.cause, "problems": problems, "details": error.details}
            )
        ) from error
    except (ClientError, SandboxError) as error:
        raise Failure(str(error)) from error
    except PackError as error:
        raise Failure(describe_error(error.to_dict())) from error


def _terminal_width() -> int | None:
    with contextlib.suppress(OSError, ValueError):
        return os.get_terminal_size(sys.stderr.fileno()).columns or None
    return None


def fold(text: str) -> str:
    """Break lines between words, since a terminal would break them anywhere. A log's lines stay whole."""
    width = _terminal_width()
    if width is None:
        return text
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(wrapper.fill(line) for line in visible(text).split("\n"))


@dataclass(frozen=True)
class Activity:
    """Call it to print a line above the spinner."""

    _progress: "Progress"

    def __call__(self, message: str) -> None:
        self._progress.console.print(fold(f"  {visible(message)}"))

    def describe(self, text: str) -> None:
        room = max(self._progress.console.width - _SPINNER_COLUMNS, 10)
        shown = textwrap.shorten(visible(text), room, placeholder=" ...", break_on_hyphens=False)
        self._progress.update(self._progress.task_ids[0], description=shown)


@contextlib.contextmanager
def working(title: str | None) -> Iterator[Activity]:
    """Print the title on stderr and, on a terminal, show a spinner and the time taken below it."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
    from rich.table import Column

    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    text = TextColumn(
        "{task.description}",
        markup=False,
        table_column=Column(no_wrap=True, max_width=console.width - _SPINNER_COLUMNS),
    )
    if title:
        console.print(fold(visible(title)))
    with Progress(
        SpinnerColumn(),
        TimeElapsedColumn(),
        text,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as progress:
        progress.add_task("working")
        yield Activity(progress)


def connect(sandbox_user: str = "demo") -> "Client":
    """Log in to the cloud that the user named or, if there is none, to the running sandbox."""
    from keystoneauth1.exceptions import ClientException
    from openstack.config import OpenStackConfig
    from openstack.exceptions import ConfigException
    from yaml import YAMLError

    from overcloud_pack.client import Client

    name = click.get_current_context().meta.get("os_cloud") or os.environ.get("OS_CLOUD")
    try:
        clouds = OpenStackConfig(app_name="overcloud-pack")
        if not name and list(clouds.get_cloud_names()) == ["defaults"]:
            return _sandbox_client(sandbox_user)
        if not name and not clouds.default_cloud:
            names = ", ".join(clouds.get_cloud_names())
            raise click.ClickException(f"Choose a cloud with --os-cloud. clouds.yaml has: {names}.")
        cloud = clouds.get_one(name)
        if cloud.config["auth_type"].endswith("password") and not cloud.auth.get("password"):
            cloud = OpenStackConfig(app_name="overcloud-pack", pw_func=_ask_for_password).get_one(name)
        session = cloud.get_session()
    except (ConfigException, ClientException, YAMLError) as error:
        raise click.ClickException(f"Cannot read the cloud's settings: {error}") from error
    session.timeout = session.timeout or REQUEST_SECONDS
    return Client(
        session,
        region=cloud.get_region_name("workflow") or None,
        interface=cloud.get_interface("workflow") or "public",
        mistral_url=cloud.get_endpoint("workflow"),
    )


def _ask_for_password(prompt: str | None = None) -> str:
    """The clouds.yaml that Horizon hands out has none."""
    context = click.get_current_context()
    if "os_password" not in context.meta:
        if context.resilient_parsing or not sys.stdin.isatty():
            raise click.ClickException(
                "The cloud's settings have no password, and there is no terminal to ask at. "
                "Put it in secure.yaml beside clouds.yaml or, with OS_* variables, in OS_PASSWORD."
            )
        context.meta["os_password"] = click.prompt("Password", hide_input=True, err=True)
    return str(context.meta["os_password"])


def _sandbox_client(user: str) -> "Client":
    from overcloud_pack.sandbox import Sandbox

    sandbox = Sandbox()
    if not sandbox.running:
        raise click.ClickException(
            "No cloud is named. Set the OS_* variables, pass --os-cloud, "
            f"or start a local one with: {own_command()} sandbox up"
        )
    say(f"No cloud is named, so this uses the sandbox, as {user}.")
    return sandbox.client(user)


def waited(client: "Client", execution: "Execution", show_tasks: bool = False) -> "Execution":
    try:
        with working(f"{execution.workflow} (execution {execution.id})" if show_tasks else None) as show:
            listener = (lambda task, state: show(f"{task}: {state.lower()}")) if show_tasks else None
            return client.wait(execution, on_task=listener)
    except KeyboardInterrupt:
        say(f"The workflow goes on. To see it: openstack workflow execution show {execution.id}")
        raise


def describe_failure(execution: "Execution") -> str:
    """The cause of a failure, then each of its problems with its place."""
    from overcloud_pack.cli.printing import describe_error

    error = execution.output.get("error")
    if not isinstance(error, dict):
        return execution.state_info or f"The execution ended as {execution.state}."
    return describe_error(error)


def error_code(execution: "Execution") -> str | None:
    return (execution.output.get("error") or {}).get("code")


def output_of(execution: "Execution") -> dict[str, Any]:
    """The output of an execution that has ended, with its warnings printed. Its failure is the command's."""
    from overcloud_pack.cli.printing import print_warnings

    if not execution.succeeded:
        raise Failure(describe_failure(execution))
    print_warnings(execution.output.get("warnings"))
    return execution.output
