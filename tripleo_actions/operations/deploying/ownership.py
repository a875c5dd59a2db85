"""Whether the stack that has a plan's name is that plan's own."""

from overcloud_pack.config import settings
from overcloud_pack.errors import Misconfigured
from overcloud_pack.framework.action import Call
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.plan.policy import Policy
from tripleo_actions.store.records.deployments import Deployments


def is_own(call: Call, container: str, stack: Stack) -> bool:
    """The tag alone proves nothing: it stays on a stack whose plan was deleted with keep_stack."""
    plans, deployments = plans_of(call), Deployments(call.cloud.swift, container)
    noted = plans.container(container).stack_id
    if noted == stack.id or deployments.has(stack.deployment_id):
        return True
    if any(record.stack_id == stack.id for record in deployments.newest_first()):
        return True
    # tripleo-common kept no records, and those of a lost history went with it.
    lost = bool(stack.deployment_id) and not plans.has_history(container)
    return noted is None and (lost or plans.is_inherited(container))


def require_same_region(call: Call, container: str) -> None:
    """For a plan whose stack was not found. Without region_name, a new order of the catalog hides a stack."""
    sent = (
        record for record in Deployments(call.cloud.swift, container).newest_first() if record.reached_heat
    )
    last, region = next(sent, None), call.cloud.heat_region
    if (
        last
        and last.operation != "undeploy"
        and last.region not in (None, region)
        and not settings.region_name
    ):
        raise Misconfigured(
            f"The stack of plan {container} is in region {last.region}, and this Heat is that of {region}. "
            "Set region_name in [overcloud_pack] on every node."
        )


def note(call: Call, container: str, stack: Stack, rules: Policy) -> None:
    """On the plan's container, for when the records are lost."""
    plans_of(call).container(container).note_stack(call.cloud.swift, stack.id, has_policy=rules != Policy())


def describe_foreign(container: str) -> str:
    return (
        f"Stack {container} was not deployed from this plan. Deploying the plan takes it over, and replaces "
        "its templates and values. To keep those, delete the plan, which leaves the stack, "
        "and run adopt_stack."
    )
