"""Deletes the trusts of an execution that has ended, once Heat no longer depends on them."""

from datetime import datetime, timedelta, timezone
from threading import Lock

from cachetools import TTLCache, cached
from keystoneauth1 import access
from oslo_utils import timeutils

from overcloud_pack.auth import trusts
from overcloud_pack.errors import Misconfigured
from overcloud_pack.services import keystone
from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.service_errors import translate_errors

# One listing serves all the executions that ended at least this long ago.
LISTING_SECONDS = 5
_CLOCKS_DIFFER = timedelta(minutes=1)

Period = tuple[datetime, datetime]


def release(execution_id: str, ran: Period | None) -> bool:
    """Whether none of its trusts is left. `ran` is None for an execution that was deleted."""
    with translate_errors():
        ours = [trust for trust in _list_trusts() if trust.description == trusts.describe_trust(execution_id)]
        released = [_release(our, ran) for our in ours if our.lasts_until(datetime.now(timezone.utc))]
    return all(released)


@cached(TTLCache(maxsize=1, ttl=LISTING_SECONDS), lock=Lock())
def _list_trusts() -> list[keystone.Trust]:
    return keystone.list_trusts_of_service()


def _release(trust: keystone.Trust, ran: Period | None) -> bool:
    granted = keystone.redeem(trust.id)
    if granted is None:
        return True
    # Deleting a trust ends the trusts that were made from it, and revokes its tokens.
    if any(
        other_trust.redelegated_trust_id == trust.id for other_trust in keystone.list_trusts_of_user(granted)
    ):
        return False
    if _may_heat_hold_its_token(granted, ran):
        return False
    keystone.delete_trust(str(granted.auth_token), trust.id)
    return True


def _may_heat_hold_its_token(granted: access.AccessInfo, ran: Period | None) -> bool:
    """Heat goes on after a workflow that did not wait for it, was cancelled or timed out."""
    try:
        heat = Cloud(granted).heat
    except Misconfigured:
        return False
    working = heat.stacks.list(filters={"status": "IN_PROGRESS", "tenant": granted.project_id})
    began = (timeutils.parse_isotime(stack.updated_time or stack.creation_time) for stack in working)
    return any(ran is None or ran[0] - _CLOCKS_DIFFER <= item <= ran[1] + _CLOCKS_DIFFER for item in began)
