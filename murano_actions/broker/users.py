"""The agents' broker users, through RabbitMQ's management API."""

import re
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import requests
from requests.auth import HTTPBasicAuth

from murano_actions.broker import tls
from murano_actions.broker.addresses import Address
from murano_actions.broker.link import SILENCE_SECONDS
from murano_actions.config import GROUP, require_option, settings
from murano_actions.errors import BrokerUnavailable
from overcloud_pack.errors import Misconfigured
from overcloud_pack.services.service_errors import make_error_for_status

_SERVICE = "The management API of the agents' broker"


def put(user: str, password: str, address: Address) -> None:
    """The user may not write to the default exchange, which leads to every queue."""
    rights = {
        "configure": "^$",
        "read": f"^{re.escape(address.plans)}$",
        "write": f"^{re.escape(address.results)}$",
    }
    _send_request("PUT", "users", user, body={"password": password, "tags": ""})
    _send_request("PUT", "permissions", settings.virtual_host, user, body=rights)


def exists(user: str) -> bool:
    return _send_request("GET", "users", user).ok


def delete(user: str) -> bool:
    """Delete the user, and with it its connections. Returns whether there was one."""
    return _send_request("DELETE", "users", user).ok


def list_starting_with(prefix: str) -> list[str]:
    granted = _send_request("GET", "vhosts", settings.virtual_host, "permissions")
    users = [entry["user"] for entry in granted.json()] if granted.ok else []
    return [user for user in users if user.startswith(prefix)]


def _send_request(method: str, *path: str, body: Any = None) -> requests.Response:
    url = "/".join([tls.check_management_url().rstrip("/"), "api", *(quote(part, safe="") for part in path)])
    try:
        reply = requests.request(
            method,
            url,
            json=body,
            auth=HTTPBasicAuth(require_option("login").encode(), require_option("password").encode()),
            verify=settings.ca_certs or True,
            timeout=SILENCE_SECONDS,
            allow_redirects=False,
        )
    except requests.exceptions.SSLError:
        raise Misconfigured(f"{_SERVICE} failed the TLS check. See ca_certs in [{GROUP}].") from None
    except requests.RequestException:
        raise BrokerUnavailable(f"{_SERVICE} cannot be reached.") from None
    if reply.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise Misconfigured(f"{_SERVICE} refused login in [{GROUP}], which needs the administrator tag.")
    absent = reply.status_code == HTTPStatus.NOT_FOUND and method != "PUT"
    if reply.status_code >= HTTPStatus.MULTIPLE_CHOICES and not absent:
        raise make_error_for_status(_SERVICE, reply.status_code, f"{method} {path[0]} failed")
    return reply
