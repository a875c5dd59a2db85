"""Logs in, as other OpenStack tools do."""

import os
import sys

import click
from keystoneauth1.exceptions import ClientException
from yaml import YAMLError

from overcloud_pack.cli.output.text import get_own_command, say
from overcloud_pack.client import Client

REQUEST_SECONDS = 180


def connect(sandbox_user: str = "demo") -> Client:
    """Log in to the cloud that the user named or, if there is none, to the running sandbox."""
    from openstack.config import OpenStackConfig
    from openstack.exceptions import ConfigException

    # A program that runs commands in its own process may bring its client, as click's `obj`.
    if client := click.get_current_context().find_object(Client):
        return client
    name = click.get_current_context().meta.get("os_cloud") or os.environ.get("OS_CLOUD")
    try:
        clouds = OpenStackConfig(app_name="overcloud-pack")
        if not name and list(clouds.get_cloud_names()) == ["defaults"]:
            return _make_sandbox_client(sandbox_user)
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


def _make_sandbox_client(user: str) -> Client:
    from overcloud_pack.sandbox import Sandbox

    sandbox = Sandbox()
    if not sandbox.running:
        raise click.ClickException(
            "No cloud is named. Set the OS_* variables, pass --os-cloud, "
            f"or start a local one with: {get_own_command()} sandbox up"
        )
    say(f"No cloud is named, so this uses the sandbox, as {user}.")
    return sandbox.client(user)
