"""Tokens and trusts. Who a caller is comes from Keystone, never from what the request claims."""

import random
from datetime import datetime, timedelta
from functools import cache
from threading import Lock
from typing import Any

import tenacity
from cachetools import TTLCache, cached
from keystoneauth1 import access, exceptions, loading, session
from oslo_config import cfg

from overcloud_pack.config import settings
from overcloud_pack.errors import Misconfigured

loading.register_auth_conf_options(cfg.CONF, "keystone_authtoken")

_TRUST_SPREAD = timedelta(minutes=10)

# Keyed by the token or the trust itself, so no entry can reach another caller.
_validated: TTLCache[Any, Any] = TTLCache(maxsize=256, ttl=60)
_validated_lock = Lock()


def new_session(auth: Any = None) -> session.Session:
    """Redirects are off, so that a token goes to the catalog's endpoint and no further."""
    verify = settings.cafile or True
    return session.Session(auth=auth, verify=verify, timeout=settings.request_timeout, redirect=False)


@cached(_validated, lock=_validated_lock)
def validate(token: str) -> access.AccessInfo | None:
    """The token's user, project and catalog, or None if it has expired or was revoked."""
    url, subject = f"{_auth_url()}/auth/tokens", {"X-Subject-Token": token}
    try:
        try:
            reply = new_session().get(url, headers={**subject, "X-Auth-Token": token})
        except exceptions.Forbidden:
            # A token from a trust, such as a cron trigger's, may not look at itself.
            reply = new_session(_service_login()).get(url, headers=subject)
    except (exceptions.Unauthorized, exceptions.NotFound):
        return None
    return access.create(body=reply.json(), auth_token=token)


def forget_validations() -> None:
    with _validated_lock:
        _validated.clear()


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(exceptions.Conflict),
    stop=tenacity.stop_after_attempt(10),
    reraise=True,
)
def create_trust(token: str, user_id: str, project_id: str, roles: list[str], until: datetime) -> str:
    """Let Mistral's service user act as the caller. The id is of no use without that user's password."""
    trust = {
        "trustor_user_id": user_id,
        "trustee_user_id": _service_user_id(),
        "project_id": project_id,
        "roles": [{"name": role} for role in roles],
        "impersonation": True,
        # Heat makes a trust of its own when it creates a stack.
        "allow_redelegation": True,
        # Keystone refuses a second trust that ends at the same moment, as those of parallel workflows would.
        "expires_at": (until + random.random() * _TRUST_SPREAD).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
    }
    url = f"{_auth_url()}/OS-TRUST/trusts"
    reply = new_session().post(url, headers={"X-Auth-Token": token}, json={"trust": trust})
    return str(reply.json()["trust"]["id"])


def delete_trust(token: str, trust_id: str) -> None:
    new_session().delete(f"{_auth_url()}/OS-TRUST/trusts/{trust_id}", headers={"X-Auth-Token": token})


def redeem(trust_id: str) -> access.AccessInfo | None:
    """A fresh token from the trust, or None if the trust has ended."""
    try:
        granted: access.AccessInfo = _trust_login(trust_id).get_access(new_session())
    except (exceptions.Unauthorized, exceptions.Forbidden, exceptions.NotFound):
        return None
    return granted


@cached(TTLCache(maxsize=256, ttl=60), lock=Lock())
def _trust_login(trust_id: str) -> Any:
    scopes = ("project_id", "project_name", "project_domain_id", "project_domain_name", "domain_id")
    return _service_login(trust_id=trust_id, domain_name=None, system_scope=None, **dict.fromkeys(scopes))


@cache
def _service_user_id() -> str:
    return str(_service_login().get_user_id(new_session()))


def _service_login(**overrides: Any) -> Any:
    login = loading.load_auth_from_conf_options(cfg.CONF, "keystone_authtoken", **overrides)
    if login is None:
        raise Misconfigured("Set auth_type and Mistral's service user in [keystone_authtoken].")
    return login


def _auth_url() -> str:
    url = settings.auth_url or _service_login().auth_url
    return f"{url.rstrip('/').removesuffix('/v3')}/v3"
