"""Carries archives and secrets between this machine and the caller's Swift account."""

import contextlib
import json
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

import requests

from overcloud_pack import private_inputs, swift_references
from overcloud_pack.client.executions import Client, ClientError, Execution, Refused, explained
from overcloud_pack.services.object_store.ownership import ContainerUnavailable, OwnContainers

# No plan's name has a dot.
UPLOADS = "overcloud-pack.uploads"
UPLOAD_SECONDS = 3600
# A command on many servers reads its inputs for as long as it runs.
_INPUT_SECONDS = 24 * 3600


def ensure_own_container(client: Client, name: str) -> str:
    """Make the project's container, and return its real name. On Ceph another project may hold `name`."""
    account = client.endpoint("object-store")

    def send(method: str, target: str, headers: Mapping[str, str]) -> requests.Response:
        return client.session.request(account + target, method, headers=dict(headers), raise_exc=False)

    def refusal(message: str, status: int) -> ClientError:
        return ClientError(f"Cannot use the container {name}: {message} (HTTP {status}).", status, "Swift")

    containers = OwnContainers(send, refusal, client.session.get_project_id() or "")
    try:
        return containers.ensure(name, {})
    except ContainerUnavailable as error:
        raise ClientError(error.message) from None


def upload(client: Client, content: bytes) -> str:
    """Return a ``source_url`` for the content, which lasts an hour."""
    return _put(client, f"{uuid.uuid4().hex}.tar.gz", content, UPLOAD_SECONDS)


def _put(client: Client, name: str, content: bytes, seconds: int) -> str:
    with explained("upload to Swift", "Swift"):
        reference = swift_references.to(ensure_own_container(client, UPLOADS), name)
        headers = {"X-Delete-After": str(seconds)}
        client.session.put(client.object_url(reference), data=content, headers=headers, log=False)
    return reference


@contextlib.contextmanager
def uploaded(client: Client, content: bytes) -> Iterator[str]:
    """Yield a ``source_url`` for the content, and then remove it."""
    source_url = upload(client, content)
    with _discard_if_refused(client, source_url):
        yield source_url
    client.discard(source_url)


def start_privately(client: Client, workflow: str, inputs: Mapping[str, Any]) -> Execution:
    """Start a workflow, and send the inputs that may hold secrets through Swift. `wait` removes them."""
    private = private_inputs.may_hold_secrets(inputs) if private_inputs.are_taken_by(workflow) else {}
    references = {
        name: _put(client, private_inputs.make_object_name(), json.dumps(value).encode(), _INPUT_SECONDS)
        for name, value in private.items()
    }
    with _discard_if_refused(client, *references.values()):
        return client.start(workflow, {**inputs, **references})


@contextlib.contextmanager
def _discard_if_refused(client: Client, *references: str) -> Iterator[None]:
    """After Ctrl-C or a lost connection a workflow may still need them, so they are then left to expire."""
    try:
        yield
    except ClientError as error:
        if isinstance(error, Refused) or (error.status or 500) < 500:
            client.discard(*references)
        raise


def take(client: Client, source_url: str) -> bytes:
    """Download an object that was made for this caller alone, and remove it."""
    try:
        return download(client, source_url)
    finally:
        client.discard(source_url)


def download(client: Client, source_url: str) -> bytes:
    """The object that ``swift://<container>/<object>`` or a temporary URL names."""
    if not swift_references.is_reference(source_url):
        with explained("download the whole result", "Swift"):
            return bytes(client.session.get(source_url, authenticated=False, log=False).content)
    url = client.object_url(source_url)
    with explained(f"download {source_url}", "Swift"):
        return bytes(client.session.get(url, headers={"X-Newest": "true"}, log=False).content)
