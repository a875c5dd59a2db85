"""The actions that only read, and the one through which clients call them."""

from functools import cache
from importlib.metadata import entry_points
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.errors import InvalidInput, suggest_name
from overcloud_pack.framework.action import Call, PackAction, action, internal

READERS = frozenset(
    f"tripleo.{name}"
    for name in (
        "composition.describe",
        "composition.list_roles",
        "configuration.get_command_output",
        "configuration.list_servers",
        "deployment.detect_drift",
        "deployment.get_deployment_failures",
        "deployment.get_deployment_log",
        "deployment.get_deployment_status",
        "deployment.get_outputs",
        "deployment.get_preview",
        "deployment.preview_undeploy",
        "heat_capabilities.get",
        "maintenance.list_backups",
        "network.list",
        "network.list_available",
        "parameters.export_secrets",
        "parameters.get",
        "parameters.get_passwords",
        "parameters.list_secrets",
        "parameters.search",
        "plan.check_upload",
        "plan.describe",
        "plan.get_policy",
        "plan.get_rules",
        "plan.list",
        "plan.list_details",
        "revisions.diff",
        "revisions.history",
        "role.list",
        "role.list_available",
        "system.get_preview",
        "system.get_progress",
        "system.get_status",
        "system.list_uses",
    )
)


@internal
@action
def read(
    call: Call,
    action: Annotated[str, Field(description="An action that only reads, such as tripleo.plan.describe.")],
    inputs: Annotated[dict[str, Any] | None, Field(description="That action's inputs.")] = None,
) -> Any:
    """Return the result of an action that changes nothing."""
    if action not in READERS:
        raise InvalidInput(f"{action[:80]} is no action that only reads{suggest_name(action, READERS)}.")
    reader, given = _load_action(action), inputs or {}
    if unknown := given.keys() - {other_input.name for other_input in reader._inputs.all}:
        raise InvalidInput(f"{action} has no input {min(unknown)[:80]}.")
    return reader.invoke(call, reader._inputs.parse(given))


@cache
def _load_action(name: str) -> type[PackAction]:
    reader: type[PackAction] = entry_points(group="mistral.actions")[name].load()
    return reader
