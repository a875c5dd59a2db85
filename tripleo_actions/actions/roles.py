"""Reading and editing a plan's roles."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.framework.action import Call, action
from tripleo_actions.inputs import (
    DEFAULT_PLAN,
    Edit,
    Entries,
    Names,
    PlanName,
    ReplaceAll,
    RolesFile,
)
from tripleo_actions.operations import reading
from tripleo_actions.operations.changes import Change, edit_plan
from tripleo_actions.operations.reading import report_valid
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.checks import validation
from tripleo_actions.plan.files import ROLES_DATA, Plan
from tripleo_actions.plan.topology import counts, roles
from tripleo_actions.plan.topology import roles as role_file

RoleNames = Annotated[Names, Field(min_length=1, description="Names of roles.")]


@action
def list_roles(
    call: Call,
    container: PlanName = DEFAULT_PLAN,
    role_file_name: RolesFile = ROLES_DATA,
    detail: Annotated[bool, Field(description="Return whole entries, not only names.")] = False,
) -> list[Any]:
    """List the plan's roles, in file order."""
    found = role_file.load(reading.read_with_file(call, container, role_file_name), role_file_name)
    return found if detail else [role["name"] for role in found]


@action
def list_available_roles(call: Call, container: PlanName = DEFAULT_PLAN) -> list[dict[str, Any]]:
    """List the roles under roles/, as far as the plan's role_tags admit them."""
    plan, _ = reading.read_stored(call, container)
    settings = plan_environment.load_if_valid(plan)
    tags = {*settings.role_tags} if settings else set()
    return [role for role in role_file.list_available(plan) if not tags or tags & {*role.get("tags", ())}]


@action
def update_roles(
    call: Call,
    edit: Edit,
    roles: Annotated[Entries, Field(description="Role entries, as in roles_data.yaml.")],
    roles_data_file: RolesFile = ROLES_DATA,
    replace_all: ReplaceAll = False,
) -> results.RolesChanged:
    """Add roles or replace them by name."""
    names = ", ".join(str(role.get("name")) for role in roles)
    return _edit(
        call,
        edit,
        f"Update roles {names}",
        roles_data_file,
        lambda plan: role_file.update(plan, roles, replace_all, roles_data_file),
    )


@action
def select_roles(
    call: Call,
    edit: Edit,
    role_names: Annotated[
        RoleNames, Field(description="Available or current roles. Base:New copies Base as New.")
    ],
    roles_data_file: RolesFile = ROLES_DATA,
    replace_all: ReplaceAll = True,
) -> results.RolesChanged:
    """Choose the plan's roles by name."""
    return _edit(
        call,
        edit,
        f"Select roles {', '.join(role_names)}",
        roles_data_file,
        lambda plan: role_file.select(plan, role_names, replace_all, roles_data_file),
    )


@action
def delete_roles(
    call: Call, edit: Edit, role_names: RoleNames, roles_data_file: RolesFile = ROLES_DATA
) -> results.RolesChanged:
    """Remove roles, and the templates generated for them."""
    return _edit(
        call,
        edit,
        f"Delete roles {', '.join(role_names)}",
        roles_data_file,
        lambda plan: role_file.delete(plan, role_names, roles_data_file),
    )


@action
def assign_networks(
    call: Call,
    edit: Edit,
    role: Annotated[str, Field(description="The role's name.")],
    networks: Annotated[
        dict[str, Any] | Names, Field(description="Names of networks, or a map of each name to its subnet.")
    ],
    roles_data_file: RolesFile = ROLES_DATA,
    replace_all: Annotated[bool, Field(description="Take the role off its other networks.")] = False,
) -> results.RolesChanged:
    """Put a role on networks."""
    return _edit(
        call,
        edit,
        f"Assign networks to role {role}",
        roles_data_file,
        lambda plan: role_file.assign_networks(plan, role, networks, replace_all, roles_data_file),
    )


def _edit(
    call: Call, edit: Edit, reason: str, path: str, rewritten: Callable[[Plan], bytes]
) -> results.RolesChanged:
    def apply(before: Plan) -> Plan:
        plan = before.changed({path: rewritten(before)})
        validation.check(plan, before=before, roles_path=path)
        return counts.drop_for_removed_roles(plan, before) if path == ROLES_DATA else plan

    outcome = edit_plan(call, edit, Change(reason, apply))
    return {**outcome.result("Roles updated."), "roles_data": role_file.load(outcome.plan, path)}


@action
def validate_roles(
    call: Call, container: PlanName = DEFAULT_PLAN, roles_data_file: RolesFile = ROLES_DATA
) -> results.ValidRoles:
    """Check the roles file alone."""
    plan = reading.read_with_file(call, container, roles_data_file)
    return {
        **report_valid(validation.check_roles(plan, roles_data_file)),
        "roles_data": roles.load(plan, roles_data_file),
    }
