"""Choosing a plan's Heat environments."""

from typing import Annotated, Any

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.framework.action import Call, action
from tripleo_actions.inputs import DEFAULT_PLAN, Edit, Names, PlanName
from tripleo_actions.operations import reading
from tripleo_actions.operations.changes import Change, HeatCheck, edit_plan, put_beside_tripleos_keys
from tripleo_actions.operations.editing.parameters import show_plan_environment
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import capabilities
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.intake import last_push


@action
def get_capabilities(call: Call, container: PlanName = DEFAULT_PLAN) -> dict[str, Any]:
    """The capabilities map by topic, with every environment marked as enabled or not."""
    plan, _ = reading.read_rendered(call, container)
    return capabilities.describe(plan, plan_environment.load(plan).paths)


@action
def update_capabilities(
    call: Call,
    edit: Edit,
    environments: Annotated[
        dict[str, bool] | None, Field(description="Each environment's path, and whether to enable it.")
    ] = None,
    purge_missing: Annotated[
        bool, Field(description="Disable the environment files that are not named.")
    ] = False,
    sort_environments: Annotated[
        bool, Field(description="Put each requirement before what needs it.")
    ] = False,
    resource_registry: Annotated[
        dict[str, Any] | None, Field(description="Mappings that override all environments. Null removes one.")
    ] = None,
    inline_environments: Annotated[
        list[dict[str, Any]] | None, Field(description="Replaces the environments that are kept inline.")
    ] = None,
    order: Annotated[
        Names | None,
        Field(description="Enabled files in the order wanted. A later one overrides an earlier."),
    ] = None,
) -> results.SettingsChanged:
    """Enable and disable environments. Returns the plan environment, with the change's own keys beside it."""

    def apply(plan: Plan) -> Plan:
        current = plan_environment.load(plan)
        entries = capabilities.select(
            plan, current.entries, environments or {}, purge_missing, sort_environments
        )
        entries = capabilities.put_in_order(entries, order or [])
        if inline_environments is not None:
            entries = [entry for entry in entries if "path" in entry] + [
                {"data": environment} for environment in inline_environments
            ]
        registry = {**current.resource_registry, **(resource_registry or {})}
        registry = {name: target for name, target in registry.items() if target is not None}
        return last_push.note_edits(
            plan_environment.update(plan, environments=entries, resource_registry=registry), plan
        )

    maps_types = bool(resource_registry or inline_environments)
    outcome = edit_plan(
        call,
        edit,
        Change(
            "Choose environments", apply, heat_check=HeatCheck.REFERENCES if maps_types else HeatCheck.NONE
        ),
    )
    shown = show_plan_environment(outcome.plan)
    result: results.SettingsChanged = {**outcome.result("Environments updated."), "plan_environment": shown}
    return put_beside_tripleos_keys(shown, result)
