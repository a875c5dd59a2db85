"""Tells the kinds of source_url apart."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, unquote

from overcloud_pack import swift_references
from overcloud_pack.config import settings
from overcloud_pack.errors import InvalidInput
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import InvalidArchive, SourceUnreachable
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.archives.tree import find_path_fault
from tripleo_actions.sources import git, guard, web
from tripleo_actions.sources.url import Url

_TARBALL_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".zip")
_LONE_TEMPLATE = "main.yaml"
_IS_TEMPLATE = re.compile(rb'heat_template_version"? *:')
# An @ that starts a segment is part of the path, as in /@group/project.
_REF_SEPARATOR = re.compile(r"(?<!/)@|(?<=\.git/)@")


def fetch(source_url: str, swift: ObjectStore, left_out: dict[str, str] | None = None) -> dict[str, bytes]:
    """With `left_out`, a link that cannot be followed is noted there with the cause, and is no error."""
    source_url = source_url.strip()
    if swift_references.is_reference(source_url):
        files = _unpack_upload(_fetch_swift_object(source_url, swift), left_out)
    else:
        files = _fetch_remote_files(Url.parse(source_url), swift, left_out)
    if not files:
        raise InvalidArchive("The source holds no files.")
    return files


def read_default_templates() -> dict[str, bytes]:
    folder = Path(settings.default_templates)
    files = archive.read_folder(folder) if folder.is_dir() else {}
    if not files:
        raise SourceUnreachable(
            f"The executor has no default templates in {folder}. "
            "Give a source_url, or have default_templates in [overcloud_pack] set."
        )
    return files


def _unpack_upload(content: bytes, left_out: dict[str, str] | None) -> dict[str, bytes]:
    if not archive.is_archive(content) and _IS_TEMPLATE.search(content):
        return {_LONE_TEMPLATE: content}
    return archive.unpack(content, left_out)


def _fetch_swift_object(reference: str, swift: ObjectStore) -> bytes:
    container, name = swift_references.parse(reference) or ("", "")
    if not name or find_path_fault(f"{container}/{name}"):
        raise InvalidInput("A source_url in Swift has the form swift://<container>/<object>.")
    stored = swift.get(container, name, archive.MAX_ARCHIVE_BYTES)
    if stored is None:
        raise SourceUnreachable(f"Swift has no object {name!r} in the container {container!r}.")
    return stored.content


def _fetch_remote_files(url: Url, swift: ObjectStore, left_out: dict[str, str] | None) -> dict[str, bytes]:
    if own := _find_own_temporary_url(url, swift):
        return archive.unpack(web.download(own, guard.resolve(own)), left_out)
    addresses = guard.list_allowed_addresses(url)
    if url.scheme != "git" and (url.query or url.path.lower().endswith(_TARBALL_SUFFIXES)):
        return archive.unpack(web.download(url, addresses), left_out)
    if url.fragment:
        raise InvalidInput("A git ref follows an @ in source_url, not a #.")
    path, *ref = _REF_SEPARATOR.split(url.path, maxsplit=1)
    if ref or url.scheme == "git" or path.rstrip("/").endswith(".git"):
        return git.fetch(replace(url, path=path), addresses, unquote(ref[0]) if ref else "HEAD", left_out)
    return _fetch_tarball_or_repository(url, addresses, left_out)


def _fetch_tarball_or_repository(
    url: Url, addresses: list[str], left_out: dict[str, str] | None
) -> dict[str, bytes]:
    """The URL does not tell which it is."""
    try:
        content = web.download(url, addresses)
    except SourceUnreachable as error:
        if "http_status" not in error.details:
            raise
        as_tarball = f"the server answered {error.details['http_status']}"
    else:
        if archive.is_archive(content):
            return archive.unpack(content, left_out)
        as_tarball = "it is no tar archive"
    try:
        return git.fetch(url, addresses, "HEAD", left_out)
    except SourceUnreachable as error:
        raise SourceUnreachable(f"{error.message} Nor is it a tarball: {as_tarball}.") from None


def _find_own_temporary_url(url: Url, swift: ObjectStore) -> Url | None:
    """The URL at the endpoint that executors use, if it is a temporary one in the caller's account."""
    if "temp_url_sig" not in parse_qs(url.query):
        return None
    endpoint = Url.parse(swift.url)
    for account in (endpoint, Url.parse(swift.public_url)):
        prefix = f"{account.path.rstrip('/')}/"
        if url.origin == account.origin and url.path.startswith(prefix):
            if find_path_fault(unquote(url.path.removeprefix(prefix))):
                return None
            # The signature covers the path, but not the host.
            via = endpoint if endpoint.path == account.path else account
            return replace(via, path=url.path, query=url.query)
    return None
