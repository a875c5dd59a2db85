"""The secrets that a plan's servers may hold, and so may print."""

from collections.abc import Iterable
from contextlib import suppress

from overcloud_pack.errors import PackError
from overcloud_pack.framework.action import Call
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployments
from tripleo_actions.store.records.servers import ServerRecords

_MOST_RECORDS = 50


def collect_servers_secrets(
    call: Call, checkout: Checkout, as_of: str | None = None, more: Iterable[int] = ()
) -> Secrets:
    """Those of the newest revision, and of each that a server has had since it last finished its steps.

    `as_of` is a deployment, which began on what the last finished one before it had left.
    """
    container, revisions = checkout.plan.name, set(more)
    revisions |= ServerRecords(call.cloud.swift, container).revisions()
    deployments = Deployments(call.cloud.swift, container)
    ids = [found for found in deployments.list_newest_ids() if found >= (as_of or "")][:_MOST_RECORDS]
    for record in filter(None, map(deployments.get, ids)):
        revisions |= (
            {record.revision} if record.revision and (record.sent_at or record.id == as_of) else set()
        )
        if record.outcome == "SUCCESS" and record.configures and record.id != as_of:
            break
    plans = [checkout.at(None)]
    for revision in sorted(revisions - {checkout.number} if not checkout.direct_edits else revisions):
        with suppress(PackError):
            plans.append(checkout.at(revision))
    return Secrets(*plans)
