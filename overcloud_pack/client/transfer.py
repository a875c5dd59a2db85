"""Carries archives and secrets between this machine and the caller's Swift account."""

import contextlib
import json
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from overcloud_pack import private_inputs, swift_references
from overcloud_pack.client.executions import Client, ClientError, Execution, Refused, explained

UPLOAD_SECONDS = 3600
# A command on many servers reads its inputs for as long as it runs.
_INPUT_SECONDS = 24 * 3600


def upload(client: Client, content: bytes) -> str:
    """Return a ``source_url`` for the content, which lasts an hour."""
    return client.put_object(f"{uuid.uuid4().hex}.tar.gz", content, UPLOAD_SECONDS)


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
        name: client.put_object(private_inputs.make_object_name(), json.dumps(value).encode(), _INPUT_SECONDS)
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
    return client.get_object(source_url)
