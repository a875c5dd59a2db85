"""The trust that lets a workflow outlive its caller's token.

Credentials are sealed inside an engine's transaction, where no request may be made. So they hold no trust's
id: the trust is made afterwards, and is found again by its description, which names the execution.
"""

import random
from datetime import datetime, timezone
from threading import Lock

import tenacity
from cachetools import TTLCache
from keystoneauth1 import access, exceptions

from overcloud_pack.auth.credentials import Credentials
from overcloud_pack.errors import CredentialsExpired, PackError, ServiceRefused
from overcloud_pack.services import keystone
from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.service_errors import translate_errors

_EXPIRIES_TRIED = 10
# A token with less left than this might end in the middle of an action.
_RENEW_WITHIN_SECONDS = 120

# For each sealed value, the id of its trust, or why Keystone gives none.
_known: TTLCache[Credentials, str | PackError] = TTLCache(maxsize=1024, ttl=60)
_known_lock = Lock()


def describe_trust(execution_id: str | None) -> str:
    return f"overcloud-pack execution {execution_id}"


def find_own_token(credentials: Credentials) -> access.AccessInfo | None:
    """The caller's own token that lasts longest, or None if none is valid any more."""
    tokens = filter(None, (credentials.token, credentials.later_token))
    return max(filter(None, map(keystone.validate, tokens)), key=keystone.end_of, default=None)


def redeem(credentials: Credentials) -> access.AccessInfo | None:
    """A fresh token, or None if the workflow has no trust."""
    trust_id = credentials.trust_id or (_look_up_id(credentials) if credentials.lasting else None)
    return keystone.redeem(trust_id) if trust_id else None


def ensure(credentials: Credentials) -> list[str]:
    """Make the trust if one is wanted. Without one the work may still end in time, so return a warning."""
    own = find_own_token(credentials) if credentials.lasting else None
    if own is None:
        return []
    try:
        _make_soon(credentials)
    except PackError as error:
        ends, why = format_minute(keystone.end_of(own)), _explain_why_not(own, error)
        return [f"The workflow has no trust, so it can work only until your token ends at {ends}. {why}"]
    return []


def make(credentials: Credentials) -> None:
    """Any node may call this, at any time and more than once. There will be one trust."""
    with _known_lock:
        known = _known.get(credentials)
    if known is None:
        try:
            with translate_errors():
                known = _find_or_create(credentials)
        except PackError as error:
            if error.retryable:
                raise
            known = error
        with _known_lock:
            _known[credentials] = known
    if isinstance(known, PackError):
        raise type(known)(known.message)


def format_minute(moment: datetime) -> str:
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%d %H:%M UTC")


_make_soon = tenacity.retry(
    retry=tenacity.retry_if_exception(lambda error: isinstance(error, PackError) and error.retryable),
    wait=tenacity.wait_exponential(multiplier=0.5),
    stop=tenacity.stop_after_attempt(4) | tenacity.stop_after_delay(5),
    reraise=True,
)(make)


def _explain_why_not(own: access.AccessInfo, error: PackError) -> str:
    if error.retryable:
        return f"It keeps trying to make one. {error.message}"
    if keystone.is_application_credential(own):
        return "Keystone gives none to an application credential: for longer work, log in with a password."
    if own.is_federated:
        return "Keystone gives none for roles that a federated login maps: have them assigned to your user."
    return error.message


def _look_up_id(credentials: Credentials) -> str | None:
    with _known_lock:
        known = _known.get(credentials)
    if isinstance(known, str):
        return known
    if found := _find(credentials):
        with _known_lock:
            _known[credentials] = found
    return found


def _find(credentials: Credentials) -> str | None:
    wanted = (describe_trust(credentials.execution_id), *credentials.caller[:2])
    for trust in keystone.list_trusts_of_service():
        if (trust.description, trust.trustor_user_id, trust.project_id) == wanted and trust.lasts_until(
            credentials.expires_at
        ):
            return trust.id
    return None


def _find_or_create(credentials: Credentials) -> str:
    # Keystone refuses a second trust that ends at the same moment. Nodes that race for one execution draw
    # the same moments, so one wins and the rest find its trust.
    draws = random.Random(credentials.execution_id)
    for _ in range(_EXPIRIES_TRIED):
        if found := _find(credentials):
            return found
        own = find_own_token(credentials)
        if own is None:
            raise ServiceRefused("The caller's token ended before a trust could be made.")
        until = credentials.expires_at + draws.random() * keystone.TRUST_SPREAD
        try:
            return keystone.delegate(own, own.role_ids or [], until, describe_trust(credentials.execution_id))
        except exceptions.Conflict:
            continue
    raise ServiceRefused("Keystone refused every trust as a duplicate.")


def log_in(credentials: Credentials) -> Cloud:
    """Use the caller's own token while it lasts, and the trust after that."""
    granted = find_own_token(credentials)
    if not granted or granted.will_expire_soon(_RENEW_WITHIN_SECONDS):
        granted = redeem(credentials) or granted
    if not granted:
        raise CredentialsExpired(
            "The caller's token has expired or was revoked, and the workflow holds no trust. "
            "Log in and start it again."
        )
    return Cloud(granted)
