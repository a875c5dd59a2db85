"""An older revision is deployed as it is, so it must not bring back a secret that has been replaced."""

from overcloud_pack.errors import Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DeploymentRefused
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.deploying.orders import Order
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.intake.todays_secrets import Renewal
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployments


def refuse(call: Call, checkout: Checkout, order: Order, revision: int | None, stack: Stack | None) -> None:
    """A secret that the stack has now is not brought back, though the plan may have a newer one."""
    if order.with_passwords or revision in (None, checkout.number):
        return
    older = checkout.at(revision)
    today = checkout.plan if layers.is_readable(checkout.plan) else checkout.last_checked()
    if not (outdated := _find_outdated(older, today)):
        return
    running = records.find_running(Deployments(call.cloud.swift, older.name), stack)
    if deployed := records.open_revision(checkout, running):
        outdated &= _find_outdated(older, deployed)
    if outdated:
        raise DeploymentRefused(
            f"Revision {revision} has secrets that were replaced since. Roll back to it, which keeps "
            "today's, and deploy that. To deploy the older secrets, set with_passwords",
            [Problem("would go back to an older value", field=name) for name in sorted(outdated)],
        )


def _find_outdated(older: Plan, newer: Plan | None) -> set[str]:
    if not (newer and layers.is_readable(newer) and layers.is_readable(older)):
        return set()
    return {*Renewal(older, newer).outdated()}
