"""One plan at a glance, and its stack's outputs."""

from contextlib import suppress

from overcloud_pack import results
from overcloud_pack.errors import PackError, Problem
from overcloud_pack.values import are_same
from tripleo_actions import compose
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.operations import activity
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import dependants, ownership, records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.queries import listing
from tripleo_actions.plan import inputs, plan_environment, policy, rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.topology import networks, roles

_ACTIVITY_SHOWN = 5
_UNREADABLE: results.Contents = {
    "description": "",
    "roles": [],
    "counts": {},
    "networks": [],
    "environments": [],
}


def describe(context: PlanContext) -> results.Description:
    """A plan with a broken file is still described, so that its history can be reached."""
    checkout = context.read()
    contents, warnings = _UNREADABLE, checkout.warnings
    try:
        contents = _read_contents(checkout.plan)
    except PackError as error:
        warnings = [*warnings, *(error.problems or [Problem(error.message)])]
    return {
        "message": f"Plan {context.name} is at revision {checkout.number}.",
        **listing.summarize_plan(context.call, checkout),
        "revision_id": checkout.revision_id(),
        "has_steps": STEPS_FILE in checkout.plan,
        "composed": compose.is_composed(checkout.plan),
        "is_plain": bool(plan_environment.load_if_valid(checkout.plan)) and rules.is_plain(checkout.plan),
        "policy": _read_policy(checkout.plan),
        "inputs": [
            {"input": name, "plan": reference.plan, "kind": reference.kind, "name": reference.key}
            for name, reference in inputs.load_if_valid(checkout.plan).items()
        ],
        "dependants": [use.to_dict() for use in dependants.list_uses(context)],
        **contents,
        "tempurl": None,
        "activity": activity.list_newest(context.call, context.name, _ACTIVITY_SHOWN),
        "warnings": [warning.to_dict() for warning in warnings[:20]],
    }


def _read_policy(plan: Plan) -> results.Entry | None:
    with suppress(PackError):
        return policy.load(plan).model_dump()
    return None


def _read_contents(plan: Plan) -> results.Contents:
    settings, listed, values = plan_environment.load(plan), roles.load(plan), layers.read_values(plan)
    given = {role["name"]: values.get(f"{role['name']}Count") for role in listed}
    counts = {
        role["name"]: role.get("CountDefault") or 0 if given[role["name"]] is None else given[role["name"]]
        for role in listed
    }
    return {
        "description": str(plan_environment.read_document(plan).get("description") or ""),
        "roles": listed,
        "counts": compose.read_counts(plan) if compose.is_composed(plan) else counts,
        "networks": networks.load(plan),
        "environments": settings.paths,
    }


def read_outputs(context: PlanContext) -> results.Outputs:
    open_plans(context.call).require(context.name)
    stacks = context.stacks
    stack = stacks.find(context.name)
    if stack is None or not ownership.is_own(context, stack):
        message = f"Plan {context.name} has no stack."
        return {"message": message, "stack_id": None, "outputs": {}, "masked": [], "warnings": []}
    running = records.find_running(context.deployments, stack)
    secrets = records.collect_secrets(context, running)
    found, errors = stacks.read_outputs_and_errors(stack)
    shown = secrets.redact(found)
    return {
        "message": f"Stack {context.name} has {len(found)} outputs.",
        "stack_id": stack.id,
        "outputs": shown,
        "masked": [name for name, value in shown.items() if not are_same(value, found.get(name))],
        "warnings": [Problem(secrets.redact(error), field=name).to_dict() for name, error in errors.items()],
    }
