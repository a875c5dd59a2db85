"""Setting and resetting values, counts and the members to remove."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from overcloud_pack.errors import InvalidInput, Problem, suggest_name
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.instance import COUNT, REMOVAL_POLICIES, Slot
from tripleo_actions.compose.layout import MASTER
from tripleo_actions.plan.files import Plan

# Finding the nearest name compares with every parameter.
_NAMES_WITH_SUGGESTION = 50


def set_parameters(plan: Plan, values: Mapping[str, Any]) -> Plan:
    composition = Composition.of(plan)
    assign(composition, values)
    return composition.to_plan()


def reset_parameters(plan: Plan, names: Sequence[str] | None) -> Plan:
    """Take back the values of these names, or all values."""
    composition = Composition.of(plan)
    assign(composition, dict.fromkeys(composition.values if names is None else names))
    return composition.to_plan()


def assign(composition: Composition, values: Mapping[str, Any]) -> None:
    """Set all the values or none. A null takes a value back."""
    consumers = composition.consumers()
    accepted: dict[str, Any] = {}
    unknown, problems = [], []
    for typed, value in values.items():
        name = find_full_name(composition, typed)
        if value is None and (name in composition.values or name in composition.parameters):
            accepted[name] = None
        elif name not in composition.parameters:
            unknown.append(name)
        elif fault := find_value_fault(composition, name, value, consumers.get(name, [])):
            problems.append(Problem(fault, field=typed))
        else:
            accepted[name] = composition.declaration(name).converted(value)
    if unknown or problems:
        raise InvalidInput("Invalid parameters", [*_explain_not_settable(composition, unknown), *problems])
    for name, value in accepted.items():
        if value is None:
            composition.values.pop(name, None)
        else:
            composition.values[name] = value


def assign_and_scale(
    composition: Composition,
    values: Mapping[str, Any],
    counts: Mapping[str, int],
    remove_members: Mapping[str, Sequence[str]],
) -> None:
    scaling = _make_scaling_values(composition, counts, remove_members)
    if twice := sorted(scaling.keys() & {find_full_name(composition, name) for name in values}):
        problems = [Problem("is also given by `counts` or `remove_members`", field=name) for name in twice]
        raise InvalidInput("Invalid parameters", problems)
    assign(composition, {**values, **scaling})


def _make_scaling_values(
    composition: Composition, counts: Mapping[str, int], remove_members: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    """The parameters that say the same. Heat never forgets a removed member, so these add up too."""
    values: dict[str, Any] = {
        composition.instance(name).setting(COUNT).name: count for name, count in counts.items()
    }
    for name, members in remove_members.items():
        slot = composition.instance(name).setting(REMOVAL_POLICIES)
        removed = list(dict.fromkeys([*list_removed_members(composition, slot), *members]))
        values[slot.name] = [{"resource_list": removed}] if removed else None
    return values


def list_removed_members(composition: Composition, slot: Slot) -> list[str]:
    value = composition.value_in(slot)
    policies = [] if slot.fault(value) else slot.declaration.converted(value)
    return [str(member) for policy in policies for member in policy["resource_list"]]


def find_value_fault(
    composition: Composition, name: str, value: Any, consumers: Iterable[Slot]
) -> str | None:
    faults = (slot.fault(value) for slot in consumers)
    return composition.declaration(name).fault(value) or next(filter(None, faults), None)


def find_full_name(composition: Composition, typed: str) -> str:
    """A plan from Tuskar has `alpha-1::x`, which may also be typed as `alpha::x`."""
    resource, separator, key = typed.partition("::")
    instance = composition.find_instance_at(resource) if separator else None
    return instance.qualified(key) if instance and resource not in composition.instances else typed


def describe_how_fed(composition: Composition, slot: Slot) -> str:
    """Why a slot has no value of its own, and what would give it one."""
    if slot.shared_as:
        return f"is shared as {slot.shared_as}; set that, or use unshare_parameter"
    if binding := slot.binding:
        return f"is bound to {composition.title(binding.resource)}::{binding.output}; use unbind_parameter"
    return f"has no parameter in {MASTER}; unbind_parameter gives it one"


def suggest_nearest(name: str, known: Iterable[str]) -> str:
    """A name that only lacks its instance is nearer than any misspelling."""
    candidates = list(known)
    exact = [candidate for candidate in candidates if candidate.endswith(f"::{name}")]
    return (
        f" (did you mean {' or '.join(map(repr, exact[:3]))}?)" if exact else suggest_name(name, candidates)
    )


def _explain_not_settable(composition: Composition, names: Sequence[str]) -> Iterable[Problem]:
    slots = composition.slots() if names else {}
    for position, name in enumerate(names):
        if name in slots:
            yield Problem(describe_how_fed(composition, slots[name]), field=name)
        else:
            hint = suggest_nearest(name, composition.parameters) if position < _NAMES_WITH_SUGGESTION else ""
            yield Problem(f"unknown parameter{hint}", field=name)
