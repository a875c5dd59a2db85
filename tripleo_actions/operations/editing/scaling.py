"""Sizing a group of the root template, through the parameters that it reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any

from overcloud_pack.errors import InvalidInput, NotFound, join_names, suggest_name
from overcloud_pack.framework.action import Call
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Definitions, Node
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.forecast.properties import get_value
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.inputs import Edit
from tripleo_actions.operations import asking_heat
from tripleo_actions.operations.changes import Outcome, open_plans
from tripleo_actions.operations.editing import parameters
from tripleo_actions.operations.validating import validate_and_render


def scale(call: Call, edit: Edit, role: str, size: int | None, members: Sequence[str]) -> Outcome:
    """Without a size, the group shrinks by the members that it loses."""
    if size is None and not members:
        raise InvalidInput("Give a count, members to remove, or both.")
    checkout, stacks = open_plans(call).read(edit.container), Stacks(call.cloud)
    stack = stacks.find(edit.container)
    live = LiveStack(stacks, stack) if stack else LiveStack.absent(stacks, edit.container)
    group = _find_group(
        Definitions(
            asking_heat.build_request(call, validate_and_render(checkout.plan)[0]), live, is_live=False
        ),
        role,
    )
    written, values = group.written.get("properties") or {}, dict[str, Any]()
    present = int(1 if (given := get_value(group, "count")) is None else given)
    policies = get_value(group, "removal_policies") or []
    removed = [str(entry) for policy in policies for entry in policy.get("resource_list") or []]
    names = [member.path[-1] for member in live.children(group.path)]
    names = names or list(islice((name for name in map(str, count()) if name not in removed), present))
    going = list(
        dict.fromkeys(_find_member(member, edit.container, group.path[0], names) for member in members)
    )
    if going := [name for name in going if name not in removed]:
        values |= _name_for_removal(group, written.get("removal_policies"), [*removed, *going])
    size = max(present - len(going), 0) if size is None else size
    if size != present:
        values[_require_parameter(group, "count", written.get("count"))] = size
    # The values follow from this revision, so they must not land on another.
    edit = replace(
        edit,
        expected_revision=edit.expected_revision or checkout.revision_id(),
        reason=edit.reason
        or f"Scale {group.path[0]} to {size}{f', without {join_names(going)}' if going else ''}",
    )
    return parameters.update(call, edit, values, "parameter_defaults", validate=True, whole_tree=False)


def _find_group(world: Definitions, role: str) -> Node:
    nodes = filter(None, map(world.root.resource, world.root.section("resources")))
    groups = {node.path[0]: node for node in nodes if node.type == kinds.GROUP}
    if role not in groups:
        raise NotFound(
            f"The plan has no group {role}{suggest_name(role, groups)}. It has: "
            f"{join_names(groups) or 'none'}."
        )
    return groups[role]


def _find_member(member: str, plan: str, role: str, names: list[str]) -> str:
    """By its number, its path, or the name that steps or agents give it."""
    for name in names:
        if member.strip() in (name, f"{role}/{name}", f"{role}-{name}", f"{plan}.{role}-{name}"):
            return name
    raise NotFound(
        f"{role} has no member {member}. It has: {join_names(f'{role}-{name}' for name in names) or 'none'}."
    )


def _name_for_removal(group: Node, written: Any, names: list[str]) -> Mapping[str, Any]:
    """The parameter holds either the policies, or the list inside the only one."""
    if isinstance(written, list) and len(written) == 1 and isinstance(written[0], dict):
        return {_require_parameter(group, "removal_policies", written[0].get("resource_list")): names}
    return {_require_parameter(group, "removal_policies", written): [{"resource_list": names}]}


def _require_parameter(group: Node, setting: str, written: Any) -> str:
    if isinstance(written, dict) and isinstance(name := written.get("get_param"), str):
        return name
    raise InvalidInput(
        f"Group {group.path[0]} does not take its {setting} from a parameter. Declare one in the root "
        f"template, and write `{setting}: {{get_param: NAME}}` in the group's properties."
    )
