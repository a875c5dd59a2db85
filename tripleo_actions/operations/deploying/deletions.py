"""What undeploying a plan would delete, and what would be kept."""

from collections.abc import Collection

from overcloud_pack import results
from tripleo_actions.heat.forecast import outcome
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.real_resources import RealResources
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import records, undeployment
from tripleo_actions.operations.plan_context import PlanContext

_NOTHING = Request({"heat_template_version": "rocky"}, {}, {})


def preview(context: PlanContext, going_first: Collection[str] = ()) -> results.Deletions:
    """It is refused where undeploying would be. To Heat's resources, a deletion is an update to nothing."""
    open_plans(context.call).check_removable(context.name)
    stacks = context.stacks
    if (stack := stacks.find(context.name)) is None:
        return {
            "message": f"Plan {context.name} has no stack.",
            "deleted": [],
            "kept": [],
            "approval": "none",
        }
    rules, live = undeployment.require_allowed(context, stack, going_first), LiveStack(stacks, stack)
    running = records.find_running(context.deployments, stack)
    secrets = records.collect_secrets(context, running)
    changes = outcome.forecast_update(
        live, live.request, _NOTHING, RealResources(context.call.cloud), secrets
    ).changes
    # A nested stack stands for what is in it, unless it is kept whole or is itself a server's stand-in.
    wrappers = {path for path, resource in live.resources.items() if resource.nested}
    deleted = [
        {**change.brief(), "is_loss": change.is_loss}
        for change in changes
        if change.effect != "kept" and (change.is_loss or change.path not in wrappers)
    ]
    kept = [change.brief() for change in changes if change.effect == "kept"]
    message = f"Undeploying deletes {len(deleted)} resources of stack {context.name}, and keeps {len(kept)}."
    return {"message": message, "deleted": deleted, "kept": kept, "approval": rules.approval}
