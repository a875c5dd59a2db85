"""Carries archives between this machine and the caller's Swift account."""

import contextlib
import uuid
from collections.abc import Iterator
from urllib.parse import quote

from overcloud_pack.client.executions import Client, ClientError, explained

# No plan's name has a dot.
UPLOADS = "overcloud-pack.uploads"
UPLOAD_SECONDS = 3600


@contextlib.contextmanager
def uploaded(client: Client, content: bytes) -> Iterator[str]:
    """Yield a ``source_url`` for the content.

    After Ctrl-C or a lost connection a workflow may still need it, so it is then left to expire.
    """
    account, path = client.endpoint("object-store"), f"{UPLOADS}/{uuid.uuid4().hex}.tar.gz"
    with explained("upload the plan to Swift"):
        client.session.put(f"{account}/{UPLOADS}")
        client.session.put(f"{account}/{path}", data=content, headers={"X-Delete-After": str(UPLOAD_SECONDS)})
    yield f"swift://{path}"
    with contextlib.suppress(ClientError), explained("remove the upload"):
        client.session.delete(f"{account}/{path}")


def download(client: Client, source_url: str) -> bytes:
    """The object that ``swift://<container>/<object>`` names."""
    url = f"{client.endpoint('object-store')}/{quote(source_url.removeprefix('swift://'))}"
    with explained(f"download {source_url}"):
        return bytes(client.session.get(url, headers={"X-Newest": "true"}, log=False).content)
