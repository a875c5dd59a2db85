"""Finds what an edit by hand broke in the master template or the environment."""

from collections.abc import Iterator
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import suggestion
from overcloud_pack.values import same
from tripleo_actions.compose import bindings, layout
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.expressions import mappings, used_parameters, used_resources
from tripleo_actions.compose.instance import COUNT, Instance
from tripleo_actions.compose.layout import ENVIRONMENT, MASTER, Fault
from tripleo_actions.compose.parameters import nearest, value_fault
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan

_PSEUDO_PARAMETERS = {"OS::stack_name", "OS::stack_id", "OS::project_id"}
_FIRST_WITH_YAQL = "2016-10-14"


def check(plan: Plan) -> None:
    """Raise InvalidPlan with every fault of a composed plan. Any other plan passes."""
    if layout.is_composed(plan):
        checked(plan)


def checked(plan: Plan) -> Composition:
    composition = Composition.of(plan)
    faults = [
        *_pointer_faults(plan),
        *_second_copies(composition),
        *_value_faults(composition),
        *_master_faults(composition),
    ]
    if faults:
        raise layout.invalid(plan, faults)
    return composition


def _pointer_faults(plan: Plan) -> Iterator[Fault]:
    settings = plan_environment.load(plan)
    if settings.template != MASTER:
        yield PLAN_ENVIRONMENT, ("template",), f"must be {MASTER} in a composed plan"
    if ENVIRONMENT not in settings.paths:
        yield PLAN_ENVIRONMENT, ("environments",), f"must list {ENVIRONMENT} in a composed plan"


def _second_copies(composition: Composition) -> Iterator[Fault]:
    """A value in any other place would reach Heat unseen by `describe` and the guards."""
    for layer in layers.layers(composition.plan):
        for section in layers.VALUE_SECTIONS:
            if (layer.file, section) == (ENVIRONMENT, "parameters") or layer.part == "passwords":
                continue
            for name in composition.parameters.keys() & (layer.data.get(section) or {}):
                place = (layer.part or section, name)
                yield layer.file, place, f"belongs under `parameters` in {ENVIRONMENT}"


def _value_faults(composition: Composition) -> Iterator[Fault]:
    consumers = composition.consumers()
    for name in composition.values:
        if name not in composition.parameters:
            hint = nearest(name, composition.parameters)
            yield ENVIRONMENT, ("parameters", name), f"{MASTER} has no such parameter{hint}"
    for name in composition.parameters:
        slots, default = consumers.get(name, []), composition.declaration(name).default
        if (value := composition.values.get(name)) is not None:
            if fault := value_fault(composition, name, value, slots):
                yield ENVIRONMENT, ("parameters", name), fault
        elif default is not None:
            # A role's own default was checked with the role.
            others = [slot for slot in slots if not same(slot.declaration.default, default)]
            if others and (fault := value_fault(composition, name, default, others)):
                yield MASTER, ("parameters", name, "default"), fault


def _master_faults(composition: Composition) -> Iterator[Fault]:
    if "heat_template_version" not in composition.master:
        yield MASTER, ("heat_template_version",), "is missing"
    elif str(composition.master["heat_template_version"]) < _FIRST_WITH_YAQL and _uses_yaql(composition):
        yield MASTER, ("heat_template_version",), f"must be {_FIRST_WITH_YAQL} or later for bindings"
    for name, definition in composition.resources.items():
        if instance := composition.instance_at(name):
            yield from _instance_faults(composition, instance)
        elif not isinstance(definition, dict) or "type" not in definition:
            yield MASTER, ("resources", name), "must be a mapping with a type"
        else:
            yield from _reference_faults(composition, ("resources", name), definition)
    for name, definition in composition.outputs.items():
        yield from _reference_faults(composition, ("outputs", name), definition)
    if loop := bindings.cycle(composition):
        yield MASTER, ("resources", loop[0]), f"a cycle: {bindings.cycle_text(composition, loop)}"


def _uses_yaql(composition: Composition) -> bool:
    return any(
        list(mapping) == ["yaql"] for mapping in mappings([composition.resources, composition.outputs])
    )


def _instance_faults(composition: Composition, instance: Instance) -> Iterator[Fault]:
    resource = ("resources", instance.resource)
    member = (*resource, "properties", "resource_def", "properties")
    declared = instance.interface.parameters
    around = {
        key: value for key, value in composition.resources[instance.resource].items() if key != "properties"
    }
    yield from _reference_faults(composition, resource, around)
    for key in instance.group["resource_def"]["properties"]:
        if key not in declared:
            yield MASTER, (*member, key), f"the role has no such parameter{suggestion(str(key), declared)}"
    for slot in instance.slots:
        place = (*resource, "properties", slot.key) if slot.of_group else (*member, slot.key)
        yield from _reference_faults(composition, place, slot.expression)
        if slot.expression is None and slot.declaration.default is None:
            yield MASTER, place, "the role requires this parameter"
    count = instance.setting(COUNT)
    if not count.parameter and (fault := count.fault(composition.value_in(count))):
        yield MASTER, (*resource, "properties", COUNT), fault


def _reference_faults(composition: Composition, place: yaml_io.Location, tree: Any) -> Iterator[Fault]:
    for name in used_parameters(tree):
        if name not in composition.parameters and name not in _PSEUDO_PARAMETERS:
            yield MASTER, place, f"there is no parameter {name}{suggestion(name, composition.parameters)}"
    for resource, output in used_resources(tree):
        source = composition.instance_at(resource)
        if resource not in composition.resources:
            yield (
                MASTER,
                place,
                f"there is no resource {resource}{suggestion(resource, composition.resources)}",
            )
        elif source and output and output not in source.interface.outputs:
            yield MASTER, place, f"{source.name} has no output {output}"
