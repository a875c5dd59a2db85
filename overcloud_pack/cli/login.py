"""Logs in, as other OpenStack tools do, and chooses the engine."""

import os
import sys
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

import click
from keystoneauth1.exceptions import ClientException
from keystoneauth1.session import Session
from yaml import YAMLError

from overcloud_pack.cli.output.text import get_own_command, say
from overcloud_pack.client import Client, ClientError, explained
from overcloud_pack.client.actions import READ
from overcloud_pack.local.client import FolderClient, LocalClient, identify_login
from overcloud_pack.local.home import find_state_folder
from overcloud_pack.local.login import Login

REQUEST_SECONDS = 180
_SERVICES = ("workflow", "orchestration", "object-store", "compute", "network", "block-storage", "image")
_SAID = {
    "cloud": "Workflows run in the cloud's Mistral.",
    "local": "The cloud's Mistral is absent or lacks the pack, so workflows run in an engine on this "
    "machine.",
}


def connect(for_operator: bool = False) -> Client:
    """An operator's command is for the cloud's Mistral even while that lacks the pack."""
    context = click.get_current_context()
    # A program that runs commands in its own process may bring its client, as click's `obj`.
    if given := context.find_object(Client):
        return given
    session, login = log_in("admin" if for_operator and context.meta.get("engine") != "local" else "demo")
    chosen = context.meta.get("engine") or ("local" if "plans_folder" in context.meta else None)
    if chosen == "cloud":
        if "plans_folder" in context.meta:
            raise click.UsageError("--plans-folder needs a local engine. The cloud's Mistral cannot read it.")
        return _make_cloud_client(session, login)
    if chosen is None and (client := _find_cloud_client(session, login, for_operator)):
        return client
    local = make_local_client(session, login)
    local.start_engine()
    return local


def make_local_client(session: Session, login: Login) -> LocalClient:
    folder = click.get_current_context().meta.get("plans_folder")
    return FolderClient(session, login, folder) if folder else LocalClient(session, login)


def _make_cloud_client(session: Session, login: Login) -> Client:
    return Client(
        session, region=login.region, interface=login.interface, mistral_url=login.endpoints.get("workflow")
    )


def _find_cloud_client(session: Session, login: Login, for_operator: bool) -> Client | None:
    """The choice is noted for each login, so that it is said once, and the cloud is not asked each time."""
    note = find_state_folder() / "choices" / identify_login(session, login)
    earlier, client = None, None
    with suppress(OSError):
        earlier = note.read_text()
    with suppress(ClientError):
        client = _make_cloud_client(session, login)
    if client and for_operator:
        return client
    if client and earlier != "cloud" and not _has_pack(client):
        client = None
    if (choice := "cloud" if client else "local") != earlier:
        say(f"{_SAID[choice]} --engine chooses.")
        with suppress(OSError):
            note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            note.write_text(choice)
    return client


def _has_pack(client: Client) -> bool:
    """A Mistral that is down is no reason to work elsewhere, so that is an error."""
    try:
        with explained("ask the cloud's Mistral (--engine local does without it)"):
            client.mistral.workflows.get(READ)
    except ClientError as error:
        if error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN):
            return False
        raise
    return True


def log_in(sandbox_user: str = "demo") -> tuple[Session, Login]:
    """To the cloud that the user named or, if there is none, to the running sandbox."""
    # The SDK is slow to load, and `--help` does without it.
    from openstack.config import OpenStackConfig
    from openstack.exceptions import ConfigException

    name = click.get_current_context().meta.get("os_cloud") or os.environ.get("OS_CLOUD")
    try:
        clouds = OpenStackConfig(app_name="overcloud-pack")
        if not name and list(clouds.get_cloud_names()) == ["defaults"]:
            return _log_in_to_sandbox(sandbox_user)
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
    return session, _describe_login(cloud, session)


def _describe_login(cloud: Any, session: Session) -> Login:
    """The engine works in another folder, so paths are made absolute."""
    given = [session.verify, *(session.cert if isinstance(session.cert, tuple) else [session.cert, None])]
    cafile, certfile, keyfile = (
        str(Path(path).resolve()) if isinstance(path, str) else None for path in given
    )
    return Login(
        cloud.config["auth_type"],
        dict(cloud.auth),
        region=cloud.get_region_name("workflow") or None,
        interface=str(cloud.get_interface("workflow") or "public").removesuffix("URL"),
        cafile=cafile,
        certfile=certfile,
        keyfile=keyfile,
        insecure=session.verify is False,
        endpoints={service: url for service in _SERVICES if (url := cloud.get_endpoint(service))},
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


def _log_in_to_sandbox(user: str) -> tuple[Session, Login]:
    from overcloud_pack.sandbox import Sandbox

    sandbox = Sandbox()
    if not sandbox.running:
        raise click.ClickException(
            "No cloud is named. Set the OS_* variables, pass --os-cloud, "
            f"or start a local one with: {get_own_command()} sandbox up"
        )
    say(f"No cloud is named, so this uses the sandbox, as {user}.")
    return sandbox.session(user), sandbox.describe_login(user)
