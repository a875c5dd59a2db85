"""Parameters that take another instance's output."""

from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter

from overcloud_pack.errors import InvalidInput, NotFound, Problem
from tripleo_actions.compose import sharing
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.errors import BindingCycle, InstanceInUse
from tripleo_actions.compose.expressions import Binding, Members, list_used_resources
from tripleo_actions.compose.instance import Instance, Slot
from tripleo_actions.compose.layout import MASTER
from tripleo_actions.compose.parameters import find_full_name, suggest_nearest

_TAKES_A_LIST = ("comma_delimited_list", "json")


def bind(composition: Composition, parameter: str, output: str, members: Members | None = None) -> list[str]:
    """Bind one parameter, or each member of a shared one. Return the names that were bound."""
    slots = composition.shares().get(parameter) or [_find_slot(composition, parameter)]
    source, key = _find_output(composition, output)
    released = [slot.parameter for slot in slots]
    for slot in slots:
        if slot.of_group:
            raise InvalidInput(f"{slot.name} cannot be bound: it must be known before Heat is called.")
        usual: Members = "all" if slot.declaration.type == "comma_delimited_list" else "first"
        slot.feed(Binding(source.resource, key, members or usual).to_hot())
        require_list_fits(slot)
    if loop := find_cycle(composition):
        raise BindingCycle(
            f"Binding {parameter} to {output} makes a cycle: {describe_cycle(composition, loop)}."
        )
    sharing.refresh(composition, released)
    return [slot.name for slot in slots]


def unbind(composition: Composition, parameter: str) -> None:
    """Give the parameter a master parameter again, with no value set."""
    slot = _find_slot(composition, parameter)
    if slot.shared_as:
        raise InvalidInput(f"{slot.name} is not bound but shared as {slot.shared_as}; use unshare_parameter.")
    if not slot.parameter:
        composition.separate(slot)


def require_list_fits(slot: Slot) -> None:
    binding = slot.binding
    if binding and binding.members == "all" and slot.declaration.type not in _TAKES_A_LIST:
        raise InvalidInput(
            f"{slot.name} is a {slot.declaration.type}, so it cannot take the outputs of all members."
        )


def require_unused(
    composition: Composition, instance: Instance, change: str, outputs: Collection[str] | None = None
) -> None:
    """Refuse while anything but its promoted outputs uses the instance, or the given outputs of it."""
    promoted = set(map(instance.qualified, instance.interface.outputs))
    users = {name: slot.expression for name, slot in composition.slots().items()}
    users |= {
        f"outputs.{name}": output for name, output in composition.outputs.items() if name not in promoted
    }
    problems = _uses(users, instance, outputs)
    named = {str(problem.field).partition("::")[0] for problem in problems}
    others = {
        name: resource
        for name, resource in composition.resources.items()
        if composition.title(name) not in named
    }
    problems += _uses({f"resources.{name}": other for name, other in others.items()}, instance, outputs)
    if problems:
        raise InstanceInUse(f"{instance.name} cannot be {change}", problems)


def find_cycle(composition: Composition) -> list[str]:
    """Resources of which each waits for the next, the first named again at the end; or none."""
    waits_for = {
        name: [resource for resource, _ in list_used_resources(definition)]
        for name, definition in composition.resources.items()
    }
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def describe_cycle(composition: Composition, loop: list[str]) -> str:
    return " -> ".join(map(composition.title, loop))


def _uses(users: dict[str, object], instance: Instance, outputs: Collection[str] | None) -> list[Problem]:
    return [
        Problem(f"uses {instance.qualified(output) if output else instance.name}", MASTER, field=user)
        for user, tree in users.items()
        for resource, output in dict.fromkeys(list_used_resources(tree))
        if resource == instance.resource and (outputs is None or output in outputs)
    ]


def _find_slot(composition: Composition, parameter: str) -> Slot:
    slots = composition.slots()
    if slot := slots.get(find_full_name(composition, parameter)):
        return slot
    raise NotFound(f"The plan has no parameter {parameter!r}{suggest_nearest(parameter, slots)}.")


def _find_output(composition: Composition, output: str) -> tuple[Instance, str]:
    known = {
        instance.qualified(key): (instance, key)
        for instance in composition.instances.values()
        for key in instance.interface.outputs
    }
    if found := known.get(find_full_name(composition, output)):
        return found
    raise NotFound(f"The plan has no output {output!r}{suggest_nearest(output, known)}.")
