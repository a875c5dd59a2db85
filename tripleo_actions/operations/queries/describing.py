"""One plan at a glance, and its stack's outputs."""

from typing import Any

from overcloud_pack.errors import PackError, Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.values import same
from tripleo_actions import compose
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.operations import activity
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import ownership, records
from tripleo_actions.operations.queries import listing
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.topology import networks, roles
from tripleo_actions.store.records.deployments import Deployments

_ACTIVITY_SHOWN = 5
_UNREADABLE: dict[str, Any] = {
    "description": "",
    "roles": [],
    "counts": {},
    "networks": [],
    "environments": [],
}


def describe(call: Call, container: str) -> dict[str, Any]:
    """A plan with a broken file is still described, so that its history can be reached."""
    checkout = plans_of(call).read(container)
    contents, warnings = _UNREADABLE, checkout.warnings
    try:
        contents = _contents(checkout.plan)
    except PackError as error:
        warnings = [*warnings, *(error.problems or [Problem(error.message)])]
    return {
        "message": f"Plan {container} is at revision {checkout.number}.",
        **listing.of_plan(call, checkout),
        "revision_id": checkout.revision_id(),
        "has_steps": STEPS_FILE in checkout.plan,
        "composed": compose.is_composed(checkout.plan),
        **contents,
        "activity": activity.newest(call, container, _ACTIVITY_SHOWN),
        "warnings": [warning.to_dict() for warning in warnings[:20]],
    }


def _contents(plan: Plan) -> dict[str, Any]:
    settings, listed, values = plan_environment.load(plan), roles.load(plan), layers.values(plan)
    given = {role["name"]: values.get(f"{role['name']}Count") for role in listed}
    counts = {
        role["name"]: role.get("CountDefault") or 0 if given[role["name"]] is None else given[role["name"]]
        for role in listed
    }
    return {
        "description": str(plan_environment.document(plan).get("description") or ""),
        "roles": listed,
        "counts": compose.counts(plan) if compose.is_composed(plan) else counts,
        "networks": networks.load(plan),
        "environments": settings.paths,
    }


def outputs(call: Call, container: str) -> dict[str, Any]:
    plans_of(call).require(container)
    stacks = Stacks(call.cloud)
    stack = stacks.find(container)
    if stack is None or not ownership.is_own(call, container, stack):
        message = f"Plan {container} has no stack."
        return {"message": message, "stack_id": None, "outputs": {}, "masked": [], "warnings": []}
    running = records.running_on(Deployments(call.cloud.swift, container), stack)
    secrets = records.secrets_of(call, container, running)
    found, errors = stacks.outputs_and_errors(stack)
    shown = secrets.redact(found)
    return {
        "message": f"Stack {container} has {len(found)} outputs.",
        "stack_id": stack.id,
        "outputs": shown,
        "masked": [name for name, value in shown.items() if not same(value, found.get(name))],
        "warnings": [Problem(secrets.redact(error), field=name).to_dict() for name, error in errors.items()],
    }
