"""Whether the broker is reached over TLS. Plans hold passwords and run as root, so that is the default."""

import ipaddress
from urllib.parse import urlsplit

from murano_actions.config import GROUP, require_option, settings
from overcloud_pack.errors import Misconfigured

_PLAIN_PORT, _TLS_PORT = 5672, 5671


def is_used() -> bool:
    if settings.ssl is not None:
        return bool(settings.ssl)
    if _stays_on_loopback():
        return False
    require_authority()
    return True


def choose_port() -> int:
    return int(settings.port or (_TLS_PORT if is_used() else _PLAIN_PORT))


def require_authority() -> None:
    """The Linux agent checks no host name, so it would take any site that a public authority has signed."""
    if not settings.ca_certs:
        raise Misconfigured(
            f"The agents' broker needs TLS: set ca_certs in [{GROUP}] to its own authority's certificate. "
            "To send plans and their passwords in clear text, set ssl = false."
        )


def check_management_url() -> str:
    url = require_option("management_url")
    if _is_management_exposed() and not _allows_http():
        raise Misconfigured(
            f"management_url in [{GROUP}] must begin with https://, since it carries the broker's "
            "administrator's password. To send that in clear text, set management_ssl = false."
        )
    return url


def list_exposed() -> list[str]:
    """What crosses a network in clear text, as the operator has allowed."""
    exposed = {
        "plans with their passwords": not (is_used() or _stays_on_loopback()),
        "the broker's administrator's password": _is_management_exposed(),
    }
    return [what for what, is_exposed in exposed.items() if is_exposed]


def _allows_http() -> bool:
    return (settings.ssl if settings.management_ssl is None else settings.management_ssl) is False


def _is_management_exposed() -> bool:
    url = urlsplit(require_option("management_url"))
    return url.scheme != "https" and not _is_loopback(url.hostname or "")


def _stays_on_loopback() -> bool:
    return _is_loopback(require_option("host")) and _is_loopback(settings.guest_host or settings.host)


def _is_loopback(host: str) -> bool:
    """No name is looked up, since a server may resolve it differently."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"
