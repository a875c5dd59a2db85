"""Translates the clients' exceptions into the pack's errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import requests
import tooz
import urllib3
from heatclient import exc as heat
from keystoneauth1 import exceptions as keystoneauth
from swiftclient.exceptions import ClientException as SwiftError

from overcloud_pack.errors import Forbidden, Misconfigured, PackError, ServiceRefused, ServiceUnavailable
from overcloud_pack.services import keystone

_PASSING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS, 498}
_PATHS = {"/AUTH_": "The object store", "/swift/": "The object store", "/stacks": "Heat", "/validate": "Heat"}
EXPLAINED_BY_HEAT = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


@contextmanager
def translate_errors() -> Iterator[None]:
    try:
        yield
    except SwiftError as error:
        raise make_error_for_status("Swift", error.http_status or 503, error.msg) from None
    except heat.HTTPException as error:
        status = error.code if isinstance(error.code, int) else 503
        # Other answers may quote a value. A request that sends values has its answer scrubbed before this.
        what = read_heat_reason(error) if status in EXPLAINED_BY_HEAT else "a stack request failed"
        raise make_error_for_status("Heat", status, what) from None
    except keystoneauth.HttpError as error:
        raise make_error_for_status(
            f"The service at {error.url}", error.http_status, "a request failed"
        ) from None
    except (keystoneauth.SSLError, requests.exceptions.SSLError) as error:
        raise Misconfigured(f"TLS failed; check cafile and certfile in [overcloud_pack]. {error}") from None
    except (
        keystoneauth.ConnectionError,
        keystoneauth.DiscoveryFailure,
        requests.RequestException,
        urllib3.exceptions.HTTPError,
    ) as error:
        raise ServiceUnavailable(_describe_outage(str(error))) from None
    except tooz.ToozError:
        raise ServiceUnavailable("The lock service at lock_url cannot be reached.") from None


def _describe_outage(told: str) -> str:
    """The libraries give one long text, with the request's URL and the cause in it."""
    service = next((name for path, name in _PATHS.items() if path in told), "A service")
    if refused := re.search(r"host='(.+?)', port=(\d+).*\[Errno -?\d+\] ([\w ]+)", told):
        return f"{service} cannot be reached at {refused[1]}:{refused[2]}: {refused[3]}."
    return f"{service} cannot be reached: {told}"


def read_heat_reason(error: Any) -> str:
    told = error.error["error"] or {}
    return str(told.get("message") or error.error.get("explanation") or "no reason was given")


def make_error_for_status(service: str, status: int, what: str) -> PackError:
    message = f"{service} answered {status}: {what.removesuffix('.')}."
    if status == HTTPStatus.UNAUTHORIZED:
        # The next try asks Keystone again, and then renews the token or says that it cannot.
        keystone.forget_validations()
        return ServiceUnavailable(message)
    if status == HTTPStatus.FORBIDDEN:
        return Forbidden(message)
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE and service == "Swift":
        return ServiceRefused(
            f"{message} The container or the account is at its quota. Raise it, or make room."
        )
    if status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return ServiceUnavailable(message)
    return ServiceRefused(message)
