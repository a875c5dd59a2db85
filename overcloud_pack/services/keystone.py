"""Tokens and trusts. Who a caller is comes from Keystone, never from what the request claims."""

import random
from datetime import datetime, timedelta
from functools import cache
from threading import Lock
from typing import Any, cast

import tenacity
from cachetools import TTLCache, cached
from keystoneauth1 import access, exceptions, loading, session
from keystoneauth1.identity.access import AccessInfoPlugin
from oslo_config import cfg
from pydantic import BaseModel

from overcloud_pack.config import find_authority, find_client_certificate, settings
from overcloud_pack.errors import Forbidden, Misconfigured

loading.register_auth_conf_options(cfg.CONF, "keystone_authtoken")

# Keystone refuses a second trust that ends at the same moment, as those of parallel workflows would.
TRUST_SPREAD = timedelta(minutes=10)
# Without this header Keystone says that a token with access rules does not exist.
_KNOWS_ACCESS_RULES = {"OpenStack-Identity-Access-Rules": "1.0"}

# Keyed by the token or the trust itself, so no entry can reach another caller.
_validated: TTLCache[Any, Any] = TTLCache(maxsize=256, ttl=60)
_validated_lock = Lock()


class Trust(BaseModel):
    id: str
    trustor_user_id: str
    project_id: str | None = None
    expires_at: datetime | None = None
    redelegated_trust_id: str | None = None
    description: Any = None
    """Whatever its maker wrote."""

    def lasts_until(self, moment: datetime) -> bool:
        return self.expires_at is None or self.expires_at >= moment


def make_session(auth: Any = None) -> session.Session:
    """Redirects are off, so that a token goes to the catalog's endpoint and no further."""
    tls = {"verify": find_authority(), "cert": find_client_certificate()}
    return session.Session(auth=auth, timeout=settings.request_timeout, redirect=False, **tls)


@cached(_validated, lock=_validated_lock)
def validate(token: str) -> access.AccessInfo | None:
    """The token's user, project and catalog, or None if it has expired or was revoked."""
    url, subject = f"{_get_auth_url()}/auth/tokens", {"X-Subject-Token": token, **_KNOWS_ACCESS_RULES}
    try:
        try:
            reply = make_session().get(url, headers={**subject, "X-Auth-Token": token})
        except (exceptions.Unauthorized, exceptions.Forbidden, exceptions.NotFound):
            # A token from a trust, such as a cron trigger's, or with access rules may not look at itself.
            reply = _make_service_session().get(url, headers=subject)
    except (exceptions.Unauthorized, exceptions.NotFound):
        return None
    if reply.json()["token"].get("application_credential", {}).get("access_rules"):
        raise Forbidden(
            "The application credential has access rules, which the pack does not support: they could stop "
            "a workflow half-way. Use a credential without access rules."
        )
    return access.create(body=reply.json(), auth_token=token)


def end_of(granted: access.AccessInfo) -> datetime:
    return cast(datetime, granted.expires)


def is_application_credential(granted: access.AccessInfo) -> bool:
    return bool(getattr(granted, "application_credential_id", None))


held_logins: list[Any] = []
"""keystoneauth's plug-ins that keep a token, beside those of this module."""


def forget_validations() -> None:
    for login in held_logins:
        login.invalidate()
    with _validated_lock:
        _validated.clear()
    _make_trust_login.cache_clear()


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(exceptions.Conflict),
    stop=tenacity.stop_after_attempt(10),
    reraise=True,
)
def create_trust(token: str, user_id: str, project_id: str, roles: list[str], until: datetime) -> str:
    """A trust with those of the token's roles that are named, which belongs to no execution."""
    own = validate(token)
    if own is None or (own.user_id, own.project_id) != (user_id, project_id):
        raise Forbidden("The token has ended, or is not this user's in this project.")
    held = zip(own.role_ids or [], own.role_names or [], strict=True)
    role_ids = [role_id for role_id, name in held if name in roles]
    return delegate(own, role_ids, until + random.random() * TRUST_SPREAD, "overcloud-pack")


def delegate(own: access.AccessInfo, role_ids: list[str], until: datetime, description: str) -> str:
    """Let Mistral's service user act as the caller. The id is of no use without that user's password."""
    trust = {
        "trustor_user_id": own.user_id,
        "trustee_user_id": _get_service_user_id(),
        "project_id": own.project_id,
        # By id, since a domain may have a role of the same name.
        "roles": [{"id": role_id} for role_id in role_ids],
        "impersonation": True,
        # Heat makes a trust of its own when it creates a stack.
        "allow_redelegation": True,
        "expires_at": until.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "description": description,
    }
    url = f"{_get_auth_url()}/OS-TRUST/trusts"
    reply = make_session().post(url, headers={"X-Auth-Token": own.auth_token}, json={"trust": trust})
    return str(reply.json()["trust"]["id"])


def list_trusts_of_service() -> list[Trust]:
    """Those that were made for Mistral's service user."""
    return _list_trusts(_make_service_session(), trustee_user_id=_get_service_user_id())


def list_trusts_of_user(granted: access.AccessInfo) -> list[Trust]:
    """Those that the user made, or that were made in their name."""
    return _list_trusts(make_session(AccessInfoPlugin(granted)), trustor_user_id=granted.user_id)


def _list_trusts(asker: session.Session, **query: str | None) -> list[Trust]:
    reply = asker.get(f"{_get_auth_url()}/OS-TRUST/trusts", params=query)
    return [Trust.model_validate(trust) for trust in reply.json()["trusts"]]


def delete_trust(token: str, trust_id: str) -> None:
    make_session().delete(f"{_get_auth_url()}/OS-TRUST/trusts/{trust_id}", headers={"X-Auth-Token": token})


def redeem(trust_id: str) -> access.AccessInfo | None:
    """A fresh token from the trust, or None if the trust has ended."""
    try:
        granted: access.AccessInfo = _make_trust_login(trust_id).get_access(make_session())
    except (exceptions.Unauthorized, exceptions.Forbidden, exceptions.NotFound):
        return None
    return granted


@cached(TTLCache(maxsize=256, ttl=60), lock=Lock())
def _make_trust_login(trust_id: str) -> Any:
    scopes = ("project_id", "project_name", "project_domain_id", "project_domain_name", "domain_id")
    return _make_service_login(
        trust_id=trust_id, domain_name=None, system_scope=None, **dict.fromkeys(scopes)
    )


@cache
def _get_service_user_id() -> str:
    return str(_make_service_session().get_user_id())


def _make_service_session() -> session.Session:
    return make_session(_get_shared_service_login())


@cache
def _get_shared_service_login() -> Any:
    """It keeps its token, and renews it."""
    return _make_service_login()


def _make_service_login(**overrides: Any) -> Any:
    login = loading.load_auth_from_conf_options(cfg.CONF, "keystone_authtoken", **overrides)
    if login is None:
        raise Misconfigured("Set auth_type and Mistral's service user in [keystone_authtoken].")
    return login


def _get_auth_url() -> str:
    url = settings.auth_url or _make_service_login().auth_url
    return f"{url.rstrip('/').removesuffix('/v3')}/v3"
