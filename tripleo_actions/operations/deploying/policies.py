"""The policy that binds a plan and its stack: the deployed revision's together with the newest one's."""

import glob
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import reduce

from overcloud_pack.errors import PackError, suggestion
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DamagedHistory, DeploymentRefused, PlanNotFound
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import records
from tripleo_actions.plan import policy
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.policy import Policy
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployments


def in_force(call: Call, container: str, stack: Stack | None, checkout: Checkout | None = None) -> Policy:
    """Raises if the stack may be under a policy that damage has made unreadable."""
    try:
        checkout = checkout or plans_of(call).read(container)
        # A direct edit that nothing has checked does not lift the policy that stood before it.
        newest = [of_plan(checkout.last_checked()), of_plan(checkout.plan)]
    except (PlanNotFound, DamagedHistory):
        checkout, stored = None, call.cloud.swift.get(container, PLAN_ENVIRONMENT)
        newest = [of_plan(Plan(container).changed({PLAN_ENVIRONMENT: stored.content}) if stored else None)]
    return reduce(Policy.with_, newest, _deployed(call, container, stack, checkout) if stack else Policy())


def with_near_names(rules: Policy, paths: Collection[Sequence[str]]) -> Policy:
    """An entry that names nothing protects what it seems to mean, so that a typo costs no resource."""
    meant: list[str] = []
    for entry in rules.protect:
        if entry.lower() != policy.WHOLE_STACK and not any(policy.names(entry, path) for path in paths):
            endings = {"/".join(path[-1 - entry.count("/") :]) for path in paths}
            meant += [glob.escape(name) for name in sorted(endings) if _is_near(entry, name)]
    return rules.with_(Policy(protect=meant))


def _is_near(entry: str, name: str) -> bool:
    """A member's number is part of many names, and is a slip of none."""
    return len(name) > 2 and bool(suggestion(entry, [name]))


def of_plan(plan: Plan | None) -> Policy:
    """A revision from before policies may use the key for something else."""
    with suppress(PackError):
        return policy.load(plan) if plan and PLAN_ENVIRONMENT in plan else Policy()
    return Policy()


def _deployed(call: Call, container: str, stack: Stack, checkout: Checkout | None) -> Policy:
    deployments = Deployments(call.cloud.swift, container)
    # After a rollback to what no record names, the update that was undone is the best that is known.
    running = records.running_on(deployments, stack) or deployments.get(stack.deployment_id)
    if running and running.policy:
        return running.policy
    if deployed := records.plan_of(checkout, running):
        return of_plan(deployed)
    noted = plans_of(call).container(container)
    if noted.stack_has_policy if noted.stack_id == stack.id else checkout is None:
        raise DeploymentRefused(
            f"Plan {container} is damaged, so the policy that its stack was deployed under is not known. "
            "Run repair_plan first."
        )
    return Policy()
