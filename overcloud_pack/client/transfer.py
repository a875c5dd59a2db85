"""Carries archives between this machine and the caller's Swift account."""

import contextlib
import uuid
from collections.abc import Iterator, Mapping
from urllib.parse import quote

import requests

from overcloud_pack import swift_references
from overcloud_pack.client.executions import Client, ClientError, explained
from overcloud_pack.services.object_store.ownership import ContainerUnavailable, OwnContainers

# No plan's name has a dot.
UPLOADS = "overcloud-pack.uploads"
UPLOAD_SECONDS = 3600


def own_container(client: Client, name: str) -> str:
    """Make the project's container, and return its real name. On Ceph another project may hold `name`."""
    account = client.endpoint("object-store")

    def send(method: str, target: str, headers: Mapping[str, str]) -> requests.Response:
        return client.session.request(account + target, method, headers=dict(headers), raise_exc=False)

    def refusal(message: str, status: int) -> ClientError:
        return ClientError(f"Cannot use the container {name}: {message} (HTTP {status}).", status)

    containers = OwnContainers(send, refusal, client.session.get_project_id() or "")
    try:
        return containers.ensure(name, {})
    except ContainerUnavailable as error:
        raise ClientError(error.message) from None


def upload(client: Client, content: bytes) -> str:
    """Return a ``source_url`` for the content, which lasts an hour."""
    with explained("upload the plan to Swift"):
        reference = swift_references.to(own_container(client, UPLOADS), f"{uuid.uuid4().hex}.tar.gz")
        headers = {"X-Delete-After": str(UPLOAD_SECONDS)}
        client.session.put(_url(client, reference), data=content, headers=headers)
    return reference


@contextlib.contextmanager
def uploaded(client: Client, content: bytes) -> Iterator[str]:
    """Yield a ``source_url`` for the content, and then remove it.

    After Ctrl-C or a lost connection a workflow may still need it, so it is then left to expire.
    """
    source_url = upload(client, content)
    yield source_url
    with contextlib.suppress(ClientError), explained("remove the upload"):
        client.session.delete(_url(client, source_url))


def download(client: Client, source_url: str) -> bytes:
    """The object that ``swift://<container>/<object>`` or a temporary URL names."""
    if not swift_references.is_reference(source_url):
        with explained("download the whole result"):
            return bytes(client.session.get(source_url, authenticated=False, log=False).content)
    url = _url(client, source_url)
    with explained(f"download {source_url}"):
        return bytes(client.session.get(url, headers={"X-Newest": "true"}, log=False).content)


def _url(client: Client, reference: str) -> str:
    if not (place := swift_references.parse(reference)):
        raise ClientError(f"{reference} is not of the form swift://CONTAINER/OBJECT.")
    return f"{client.endpoint('object-store')}/{quote('/'.join(place))}"
