"""Decides which hosts and addresses a source_url may reach."""

import ipaddress
import re
import socket
from collections.abc import Callable
from fnmatch import fnmatchcase

from overcloud_pack.config import settings
from tripleo_actions.errors import SourceForbidden, SourceUnreachable
from tripleo_actions.sources.url import Url

_NUMERIC_HOST = re.compile(r"((0x[0-9a-f]*|\d+)(\.|$))+")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# "This host", and the two metadata services that are not at a link-local address.
_LOCAL_NETWORKS = [ipaddress.ip_network(net) for net in ("0.0.0.0/8", "fd00:ec2::254", "100.100.100.200")]


def resolve(url: Url) -> list[str]:
    try:
        found = socket.getaddrinfo(url.host, url.port, type=socket.SOCK_STREAM)
    except OSError:
        raise SourceUnreachable(f"The host {url.host} cannot be resolved.") from None
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def list_allowed_addresses(url: Url, resolver: Callable[[Url], list[str]] = resolve) -> list[str]:
    """Connect only to these addresses: a second look-up of the name may give others."""
    if url.host in (host.lower().strip("[]") for host in settings.trusted_source_hosts):
        return resolver(url)
    if url.scheme != "https":
        raise SourceForbidden(
            f"{url.origin} is not allowed: use https, or have the host added to trusted_source_hosts."
        )
    if not any(fnmatchcase(url.host, pattern.lower()) for pattern in settings.source_hosts):
        raise SourceForbidden(f"The host {url.host} is not among the operator's source_hosts.")
    is_address = ":" in url.host or _NUMERIC_HOST.fullmatch(url.host)
    addresses = [url.host] if is_address else resolver(url)
    if not all(map(_is_remote, addresses)):
        raise SourceForbidden(
            f"The host {url.host} is not allowed: it is loopback, link-local, reserved or oddly spelled."
        )
    return addresses


def _is_remote(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        # Programs disagree on what 0177.1 or 2130706433 means.
        return False
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return not (
        address.is_loopback
        or address.is_link_local
        or address.is_multicast
        or address.is_reserved
        or address.is_unspecified
        or any(address in network for network in _LOCAL_NETWORKS)
    )
