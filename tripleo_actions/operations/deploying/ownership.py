"""Whether the stack that has a plan's name is that plan's own."""

from overcloud_pack.config import settings
from overcloud_pack.errors import Misconfigured
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan.policy import Policy


def is_own(context: PlanContext, stack: Stack) -> bool:
    """The tag alone proves nothing: it stays on a stack whose plan was deleted with keep_stack."""
    plans, deployments = open_plans(context.call), context.deployments
    noted = plans.container(context.name).stack_id
    if noted == stack.id or deployments.has(stack.deployment_id):
        return True
    if any(record.stack_id == stack.id for record in deployments.newest_first()):
        return True
    # tripleo-common kept no records, and those of a lost history went with it.
    lost = bool(stack.deployment_id) and not plans.has_history(context.name)
    return noted is None and (lost or plans.is_inherited(context.name))


def require_same_region(context: PlanContext) -> None:
    """For a plan whose stack was not found. Without region_name, a new order of the catalog hides a stack."""
    sent = (record for record in context.deployments.newest_first() if record.reached_heat)
    last, region = next(sent, None), context.call.cloud.heat_region
    if (
        last
        and last.operation != "undeploy"
        and last.region not in (None, region)
        and not settings.region_name
    ):
        raise Misconfigured(
            f"The stack of plan {context.name} is in region {last.region}, "
            f"and this Heat is that of {region}. "
            "Set region_name in [overcloud_pack] on every node."
        )


def note(context: PlanContext, stack: Stack, rules: Policy) -> None:
    """On the plan's container, for when the records are lost."""
    open_plans(context.call).container(context.name).note_stack(
        context.call.cloud.swift, stack.id, has_policy=rules != Policy()
    )


def describe_foreign(container: str) -> str:
    return (
        f"Stack {container} was not deployed from this plan. Deploying the plan takes it over, and replaces "
        "its templates and values. To keep those, delete the plan, which leaves the stack, "
        "and run adopt_stack."
    )
