"""Checking a plan's roles and networks without changing them."""

from typing import Any

from overcloud_pack.errors import Problem
from overcloud_pack.framework.action import Call, action
from tripleo_actions.inputs import DEFAULT_PLAN, NetworksFile, PlanName, RolesFile
from tripleo_actions.operations import reading
from tripleo_actions.plan import networks, roles, validation
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA


@action
def validate_roles(
    call: Call, container: PlanName = DEFAULT_PLAN, roles_data_file: RolesFile = ROLES_DATA
) -> dict[str, Any]:
    """Check the roles file alone."""
    plan = reading.with_file(call, container, roles_data_file)
    return _verdict(
        validation.check_roles(plan, roles_data_file), roles_data=roles.load(plan, roles_data_file)
    )


@action
def validate_networks(
    call: Call, container: PlanName = DEFAULT_PLAN, network_data_file: NetworksFile = NETWORK_DATA
) -> dict[str, Any]:
    """Check the network file alone."""
    plan = reading.with_file(call, container, network_data_file)
    warnings = validation.check_networks(plan, network_data_file)
    return _verdict(warnings, network_data=networks.load(plan, network_data_file))


@action
def validate_roles_and_networks(
    call: Call,
    container: PlanName = DEFAULT_PLAN,
    roles_data_file: RolesFile = ROLES_DATA,
    network_data_file: NetworksFile = NETWORK_DATA,
) -> dict[str, Any]:
    """Check both files, and that every network that a role names exists."""
    plan = reading.with_file(call, container, roles_data_file, network_data_file)
    warnings = validation.check(
        plan, strict=True, roles_path=roles_data_file, networks_path=network_data_file
    )
    return _verdict(
        warnings,
        roles_data=roles.load(plan, roles_data_file),
        network_data=networks.load(plan, network_data_file),
    )


def _verdict(warnings: list[Problem], **data: Any) -> dict[str, Any]:
    message = f"Valid, with warnings: {len(warnings)}." if warnings else "Valid."
    return {"message": message, "warnings": [warning.to_dict() for warning in warnings], **data}
