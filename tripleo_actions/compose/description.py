"""What a composed plan holds, for people and for the code that diffs and deploys plans."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import PackError
from tripleo_actions.compose import layout, merging
from tripleo_actions.compose.checking import load_and_check
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.errors import ParameterClash
from tripleo_actions.compose.instance import COUNT, REMOVAL_POLICIES, Instance, Slot
from tripleo_actions.compose.parameters import list_removed_members
from tripleo_actions.compose.provider import describe_declaration
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.diff.semantic import compare_maps, diff
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK

# The next three also read broken revisions, which must still diff and roll back.


def read_values(plan: Plan) -> dict[str, Any]:
    """The values that are set, hidden ones in clear."""
    with suppress(PackError):
        given = layout.read(plan, layout.ENVIRONMENT)["parameters"]
        return {name: value for name, value in given.items() if value is not None}
    return {}


def read_counts(plan: Plan) -> dict[str, int]:
    with suppress(PackError):
        composition = Composition(plan)
        found = {name: _count(composition, instance) for name, instance in composition.instances.items()}
        return {name: count for name, count in found.items() if count is not None}
    return {}


def list_missing_values(plan: Plan) -> list[str]:
    return list_missing(Composition.of(plan))


def list_missing(composition: Composition) -> list[str]:
    """Required parameters with no value, and those that wait for an instance with no members."""
    generated = _list_generated_names(composition)
    unset = [
        name
        for name in composition.parameters
        if composition.effective(name) is None and name not in generated
    ]
    return unset + [
        slot.name
        for instance in composition.instances.values()
        for slot in instance.parameters.values()
        if _waits_in_vain(composition, slot) and _count(composition, instance)
    ]


def describe(plan: Plan, only: Sequence[str] = ()) -> results.Composed:
    """Everything, or with `only` the details of those instances alone."""
    composition = load_and_check(plan)
    hidden, consumers = _list_hidden_names(composition), composition.consumers()
    instances = [composition.instance(name) for name in only] or list(composition.instances.values())
    slots = [slot for instance in instances for slot in instance.parameters.values()]
    return {
        "instances": [_describe_instance(composition, instance, hidden) for instance in instances],
        "shared": [
            {
                "name": name,
                "members": [slot.name for slot in members],
                **_describe_value(composition, name, hidden),
            }
            for name, members in composition.shares().items()
        ],
        "bindings": [
            {"parameter": slot.name, **bound}
            for slot in slots
            if (bound := _describe_binding(composition, slot))
        ],
        "other_parameters": [
            {"name": name, **_describe_value(composition, name, hidden)}
            for name in composition.parameters
            if name not in consumers
        ],
        "missing": list_missing(composition),
        "suggestions": _list_suggestions(composition),
    }


def _list_generated_names(composition: Composition) -> Collection[str]:
    settings = plan_environment.load_if_valid(composition.plan)
    return settings.passwords if settings else ()


def _list_hidden_names(composition: Composition) -> set[str]:
    declared = {name for name in composition.parameters if composition.declaration(name).hidden}
    consumers = composition.consumers().items()
    return declared | {name for name, slots in consumers if any(slot.is_secret for slot in slots)}


def _count(composition: Composition, instance: Instance) -> int | None:
    slot = instance.setting(COUNT)
    count = composition.value_in(slot)
    return None if slot.fault(count) else int(float(count))


def _waits_in_vain(composition: Composition, slot: Slot) -> bool:
    binding = slot.binding
    if binding is None or binding.members == "all" or slot.declaration.default is not None:
        return False
    source = composition.find_instance_at(binding.resource)
    return source is not None and _count(composition, source) == 0


def _describe_instance(composition: Composition, instance: Instance, hidden: set[str]) -> dict[str, Any]:
    return {
        "name": instance.name,
        "role": instance.origin.role,
        "version": instance.origin.version,
        "resource": instance.resource,
        "template": instance.template,
        "count": _count(composition, instance),
        "count_parameter": instance.setting(COUNT).parameter,
        "removed_members": list_removed_members(composition, instance.setting(REMOVAL_POLICIES)),
        "parameters": {
            key: _describe_slot(composition, slot, hidden) for key, slot in instance.parameters.items()
        },
        "outputs": list(map(instance.qualified, instance.interface.outputs)),
    }


def _describe_slot(composition: Composition, slot: Slot, hidden: set[str]) -> dict[str, Any]:
    if slot.parameter in composition.parameters:
        sharing = {"shared_as": slot.shared_as} if slot.shared_as else {}
        return {"name": slot.name, **_describe_value(composition, str(slot.parameter), hidden), **sharing}
    declared = {"name": slot.name, **describe_declaration(slot.declaration)}
    if bound := _describe_binding(composition, slot):
        return {**declared, "value": None, "source": "bound", "bound_to": bound["output"]}
    value = MASK if slot.is_secret else composition.value_in(slot)
    return {**declared, "value": value, "source": "fixed"}


def _describe_value(composition: Composition, name: str, hidden: set[str]) -> dict[str, Any]:
    declaration, value = composition.declaration(name), composition.effective(name)
    source = "missing" if value is None else "default" if composition.values.get(name) is None else "set"
    if source != "set" and name in _list_generated_names(composition):
        source, value = "generated", MASK
    if name in hidden:
        declaration, value = declaration.model_copy(update={"hidden": True}), None if value is None else MASK
    else:
        value = declaration.as_heat_reads(value)
    return {**describe_declaration(declaration), "value": value, "source": source}


def _describe_binding(composition: Composition, slot: Slot) -> dict[str, str] | None:
    if binding := slot.binding:
        return {
            "output": f"{composition.title(binding.resource)}::{binding.output}",
            "take": binding.members,
        }
    return None


def _list_suggestions(composition: Composition) -> list[dict[str, Any]]:
    """Names that are separate in several instances, or could join a shared parameter, and would not clash."""
    shares = composition.shares()
    separate: dict[str, list[Slot]] = {}
    for slot in composition.slots().values():
        if slot.parameter == slot.name and not slot.of_group:
            separate.setdefault(slot.key, []).append(slot)
    found = []
    for name, joining in separate.items():
        slots = [*shares.get(name, []), *joining]
        with suppress(ParameterClash):
            together = merging.merge_declarations(slots)
            merging.require_common_ground(slots, together)
            held = [value for slot in slots if (value := composition.value_in(slot)) is not None]
            if len(slots) > 1:
                differ = len(merging.list_distinct(together, held)) > 1
                found.append(
                    {"name": name, "members": [slot.name for slot in slots], "values_differ": differ}
                )
    return found


def compare_plans(before: Plan, after: Plan) -> dict[str, Any]:
    """The diff of any two plans, with what only a composed one has."""
    old, new = _read_structure(before), _read_structure(after)
    changes = {part: compare_maps(old.get(part, {}), new[part], Secrets()) for part in new}
    return {part: change for part, change in changes.items() if change} | diff(before, after)


def _read_structure(plan: Plan) -> dict[str, dict[str, Any]]:
    with suppress(PackError):
        if layout.is_composed(plan):
            composition = Composition(plan)
            bound = {name: _describe_binding(composition, slot) for name, slot in composition.slots().items()}
            return {
                "instances": {
                    name: f"{one.origin.role}, version {one.origin.version}"
                    for name, one in composition.instances.items()
                },
                "shared_values": {
                    name: [slot.name for slot in slots] for name, slots in composition.shares().items()
                },
                "bindings": {name: f"{to['output']}, of {to['take']}" for name, to in bound.items() if to},
            }
    return {}
