"""The policy that binds a plan and its stack: the deployed revision's together with the newest one's."""

import glob
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import reduce

from overcloud_pack.errors import PackError, suggest_name
from tripleo_actions.errors import DamagedHistory, DeploymentRefused, PlanNotFound
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan import policy
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.policy import Policy
from tripleo_actions.store.checkout import Checkout


def find_in_force(context: PlanContext, stack: Stack | None, checkout: Checkout | None = None) -> Policy:
    """Raises if the stack may be under a policy that damage has made unreadable."""
    try:
        checkout = checkout or context.read()
        # A direct edit that nothing has checked does not lift the policy that stood before it.
        newest = [load_from_plan(checkout.last_checked()), load_from_plan(checkout.plan)]
    except (PlanNotFound, DamagedHistory):
        checkout, stored = None, context.call.cloud.swift.get(context.name, PLAN_ENVIRONMENT)
        newest = [
            load_from_plan(Plan(context.name).changed({PLAN_ENVIRONMENT: stored.content}) if stored else None)
        ]
    return reduce(Policy.with_, newest, _find_deployed(context, stack, checkout) if stack else Policy())


def add_near_names(rules: Policy, paths: Collection[Sequence[str]]) -> Policy:
    """An entry that names nothing protects what it seems to mean, so that a typo costs no resource."""
    meant: list[str] = []
    for entry in rules.protect:
        if entry.lower() != policy.WHOLE_STACK and not any(policy.is_named_by(entry, path) for path in paths):
            endings = {"/".join(path[-1 - entry.count("/") :]) for path in paths}
            meant += [glob.escape(name) for name in sorted(endings) if _is_near(entry, name)]
    return rules.with_(Policy(protect=meant))


def _is_near(entry: str, name: str) -> bool:
    """A member's number is part of many names, and is a slip of none."""
    return len(name) > 2 and bool(suggest_name(entry, [name]))


def load_from_plan(plan: Plan | None) -> Policy:
    """A revision from before policies may use the key for something else."""
    with suppress(PackError):
        return policy.load(plan) if plan and PLAN_ENVIRONMENT in plan else Policy()
    return Policy()


def _find_deployed(context: PlanContext, stack: Stack, checkout: Checkout | None) -> Policy:
    deployments = context.deployments
    # After a rollback to what no record names, the update that was undone is the best that is known.
    running = records.find_running(deployments, stack) or deployments.get(stack.deployment_id)
    if running and running.policy:
        return running.policy
    if deployed := records.open_revision(checkout, running):
        return load_from_plan(deployed)
    noted = open_plans(context.call).container(context.name)
    if noted.stack_has_policy if noted.stack_id == stack.id else checkout is None:
        raise DeploymentRefused(
            f"Plan {context.name} is damaged, so the policy that its stack was deployed under is not known. "
            "Run repair_plan first."
        )
    return Policy()
