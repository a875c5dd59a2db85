"""Finds what an edit by hand broke in the master template or the environment."""

from collections.abc import Iterator
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import suggest_name
from overcloud_pack.values import are_same
from tripleo_actions.compose import bindings, layout
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.expressions import list_mappings, list_used_parameters, list_used_resources
from tripleo_actions.compose.instance import COUNT, Instance
from tripleo_actions.compose.layout import ENVIRONMENT, MASTER, Fault
from tripleo_actions.compose.parameters import find_value_fault, suggest_nearest
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan

_PSEUDO_PARAMETERS = {"OS::stack_name", "OS::stack_id", "OS::project_id"}
_FIRST_WITH_YAQL = "2016-10-14"


def check(plan: Plan) -> None:
    """Raise InvalidPlan with every fault of a composed plan. Any other plan passes."""
    if layout.is_composed(plan):
        load_and_check(plan)


def load_and_check(plan: Plan) -> Composition:
    composition = Composition.of(plan)
    faults = [
        *_find_pointer_faults(plan),
        *_find_second_copies(composition),
        *_find_value_faults(composition),
        *_find_master_faults(composition),
    ]
    if faults:
        raise layout.make_invalid_error(plan, faults)
    return composition


def _find_pointer_faults(plan: Plan) -> Iterator[Fault]:
    settings = plan_environment.load(plan)
    if settings.template != MASTER:
        yield PLAN_ENVIRONMENT, ("template",), f"must be {MASTER} in a composed plan"
    if ENVIRONMENT not in settings.paths:
        yield PLAN_ENVIRONMENT, ("environments",), f"must list {ENVIRONMENT} in a composed plan"


def _find_second_copies(composition: Composition) -> Iterator[Fault]:
    """A value in any other place would reach Heat unseen by `describe` and the guards."""
    for layer in layers.list_layers(composition.plan):
        for section in layers.VALUE_SECTIONS:
            if (layer.file, section) == (ENVIRONMENT, "parameters") or layer.part == "passwords":
                continue
            for name in composition.parameters.keys() & (layer.data.get(section) or {}):
                place = (layer.part or section, name)
                yield layer.file, place, f"belongs under `parameters` in {ENVIRONMENT}"


def _find_value_faults(composition: Composition) -> Iterator[Fault]:
    consumers = composition.consumers()
    for name in composition.values:
        if name not in composition.parameters:
            hint = suggest_nearest(name, composition.parameters)
            yield ENVIRONMENT, ("parameters", name), f"{MASTER} has no such parameter{hint}"
    for name in composition.parameters:
        slots, default = consumers.get(name, []), composition.declaration(name).default
        if (value := composition.values.get(name)) is not None:
            if fault := find_value_fault(composition, name, value, slots):
                yield ENVIRONMENT, ("parameters", name), fault
        elif default is not None:
            # A role's own default was checked with the role.
            others = [slot for slot in slots if not are_same(slot.declaration.default, default)]
            if others and (fault := find_value_fault(composition, name, default, others)):
                yield MASTER, ("parameters", name, "default"), fault


def _find_master_faults(composition: Composition) -> Iterator[Fault]:
    if "heat_template_version" not in composition.master:
        yield MASTER, ("heat_template_version",), "is missing"
    elif str(composition.master["heat_template_version"]) < _FIRST_WITH_YAQL and _uses_yaql(composition):
        yield MASTER, ("heat_template_version",), f"must be {_FIRST_WITH_YAQL} or later for bindings"
    for name, definition in composition.resources.items():
        if instance := composition.find_instance_at(name):
            yield from _find_instance_faults(composition, instance)
        elif not isinstance(definition, dict) or "type" not in definition:
            yield MASTER, ("resources", name), "must be a mapping with a type"
        else:
            yield from _find_reference_faults(composition, ("resources", name), definition)
    for name, definition in composition.outputs.items():
        yield from _find_reference_faults(composition, ("outputs", name), definition)
    if loop := bindings.find_cycle(composition):
        yield MASTER, ("resources", loop[0]), f"a cycle: {bindings.describe_cycle(composition, loop)}"


def _uses_yaql(composition: Composition) -> bool:
    return any(
        list(mapping) == ["yaql"] for mapping in list_mappings([composition.resources, composition.outputs])
    )


def _find_instance_faults(composition: Composition, instance: Instance) -> Iterator[Fault]:
    resource = ("resources", instance.resource)
    member = (*resource, "properties", "resource_def", "properties")
    declared = instance.interface.parameters
    around = {
        key: value for key, value in composition.resources[instance.resource].items() if key != "properties"
    }
    yield from _find_reference_faults(composition, resource, around)
    for key in instance.group["resource_def"]["properties"]:
        if key not in declared:
            yield MASTER, (*member, key), f"the role has no such parameter{suggest_name(str(key), declared)}"
    for slot in instance.slots:
        place = (*resource, "properties", slot.key) if slot.of_group else (*member, slot.key)
        yield from _find_reference_faults(composition, place, slot.expression)
        if slot.expression is None and slot.declaration.default is None:
            yield MASTER, place, "the role requires this parameter"
    count = instance.setting(COUNT)
    if not count.parameter and (fault := count.fault(composition.value_in(count))):
        yield MASTER, (*resource, "properties", COUNT), fault


def _find_reference_faults(composition: Composition, place: yaml_io.Location, tree: Any) -> Iterator[Fault]:
    for name in list_used_parameters(tree):
        if name not in composition.parameters and name not in _PSEUDO_PARAMETERS:
            yield MASTER, place, f"there is no parameter {name}{suggest_name(name, composition.parameters)}"
    for resource, output in list_used_resources(tree):
        source = composition.find_instance_at(resource)
        if resource not in composition.resources:
            yield (
                MASTER,
                place,
                f"there is no resource {resource}{suggest_name(resource, composition.resources)}",
            )
        elif source and output and output not in source.interface.outputs:
            yield MASTER, place, f"{source.name} has no output {output}"
