"""Bulk requests. They report failures inside a 200 reply, and not every success that they report is one."""

import io
import re
import tarfile
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from swiftclient.exceptions import ClientException

from overcloud_pack.errors import ServiceUnavailable
from overcloud_pack.services.object_store.connection import Connections
from overcloud_pack.services.object_store.features import parse_json_object
from overcloud_pack.services.object_store.objects import Upload

# How a store without the middleware takes these requests: as a container's PUT, and an account's POST.
_NOT_UNDERSTOOD = (HTTPStatus.CREATED, HTTPStatus.ACCEPTED, HTTPStatus.NO_CONTENT)
_PLAIN_NAME = re.compile(r"\w[\w./-]{0,98}", re.ASCII)


def fits_plain_tar(upload: Upload) -> bool:
    """Ceph knows only tar's oldest header. It cuts long names, garbles others and drops metadata."""
    return upload.metadata_optional and _PLAIN_NAME.fullmatch(upload.name) is not None


def extract(connections: Connections, container: str, plain: bool, uploads: Sequence[Upload]) -> None:
    """Send an archive for the store to unpack. The caller must look at what came of it."""
    archive = io.BytesIO()
    form = tarfile.USTAR_FORMAT if plain else tarfile.PAX_FORMAT
    with tarfile.open(fileobj=archive, mode="w", format=form) as tar:
        for upload in uploads:
            member = tarfile.TarInfo(upload.name)
            member.size = len(upload.content)
            member.pax_headers = {f"SCHILY.xattr.user.meta.{k}": v for k, v in upload.metadata.items()}
            tar.addfile(member, io.BytesIO(upload.content))
    target = f"/{quote(container)}?extract-archive=tar"
    _report(connections, "PUT", target, {"X-Detect-Content-Type": "true"}, archive.getvalue())


def garble_name(name: str) -> str:
    """What a store reads in our archive if it knows only tar's oldest header."""
    return name.encode("ascii", "replace")[: tarfile.LENGTH_NAME].decode()


def delete(connections: Connections, container: str, names: Sequence[str]) -> bool:
    """Whether the store accounts for every name."""
    paths = "\n".join(quote(f"/{container}/{name}") for name in names)
    report = _report(connections, "POST", "?bulk-delete", {"Content-Type": "text/plain"}, paths.encode())
    return bool(report.get("Number Deleted", 0) + report.get("Number Not Found", 0) == len(names))


def _report(
    connections: Connections, method: str, target: str, headers: Mapping[str, str], body: bytes
) -> dict[str, Any]:
    reply = connections.send(method, target, {**headers, "Accept": "application/json"}, body)
    if reply.status_code in _NOT_UNDERSTOOD:
        return {}
    if reply.status_code != HTTPStatus.OK:
        raise ClientException("A bulk request failed", http_status=reply.status_code)
    if not (report := parse_json_object(reply)):
        raise ServiceUnavailable("Swift broke off a bulk request.")
    name, status = report["Errors"][0] if report["Errors"] else ("", report["Response Status"])
    if int(status.split()[0]) >= HTTPStatus.MULTIPLE_CHOICES:
        raise ClientException(f"A bulk request failed {name}".strip(), http_status=int(status.split()[0]))
    return report
