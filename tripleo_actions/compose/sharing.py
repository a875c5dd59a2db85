"""One master parameter for several instances."""

from collections.abc import Iterable, Sequence
from typing import Any

from overcloud_pack.errors import InvalidInput, NotFound, Problem, suggest_name
from tripleo_actions.compose import merging
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.declaration import Declaration
from tripleo_actions.compose.errors import ParameterClash
from tripleo_actions.compose.expressions import redirect_parameters
from tripleo_actions.compose.instance import Slot
from tripleo_actions.compose.layout import MASTER
from tripleo_actions.compose.parameters import describe_how_fed, find_full_name, suggest_nearest


def share(
    composition: Composition,
    name: str,
    members: Sequence[str] = (),
    value: Any = None,
    value_from: str | None = None,
) -> list[str]:
    """Make a shared parameter, or add members to one. Return all its members."""
    present = composition.shares().get(name, [])
    if name in composition.parameters and not present:
        raise ParameterClash(f"{MASTER} has a parameter {name} for something else. Choose another name.")
    joining = _find_joining(composition, name, members)
    slots = [*present, *joining]
    if not slots:
        declared = {key for instance in composition.instances.values() for key in instance.parameters}
        hint = suggest_name(name, declared - {name})
        raise NotFound(f"No instance has a separate parameter {name!r}{hint}.")
    feeding = [str(slot.parameter) for slot in slots]
    together = merging.merge_declarations(
        slots, hidden=any(composition.declaration(name).hidden for name in feeding)
    )
    merging.require_common_ground(slots, together)
    chosen = _choose_value(composition, name, slots, together, value, value_from)
    merging.require_fit(slots, together, chosen)
    was_set = value is not None or any(composition.values.get(name) is not None for name in feeding)
    _declare(composition, name, together, chosen, pinned=was_set)
    redirect_parameters(composition.master, {slot.name: name for slot in joining})
    composition.release(slot.name for slot in joining)
    return [slot.name for slot in slots]


def unshare(composition: Composition, name: str, members: Sequence[str] = ()) -> list[str]:
    """Give members, or all of them, a parameter of their own with the same value."""
    shares = composition.shares()
    if name not in shares:
        raise NotFound(f"The plan has no shared parameter {name!r}{suggest_name(name, shares)}.")
    by_name = {slot.name: slot for slot in shares[name]}
    leaving = _find_named(composition, name, members, by_name) if members else shares[name]
    value, was_set = composition.effective(name), composition.values.get(name) is not None
    for slot in leaving:
        composition.separate(slot, hidden=composition.declaration(name).hidden)
        _keep(composition, slot.name, value, pinned=was_set)
    refresh(composition, [name])
    return [slot.name for slot in leaving]


def refresh(composition: Composition, names: Iterable[str | None]) -> None:
    """Declare shared parameters anew after their members changed, and keep their values."""
    affected = list(dict.fromkeys(filter(None, names)))
    shares = composition.shares()
    for name in affected:
        if name in shares:
            together = merging.merge_declarations(
                shares[name], hidden=bool(composition.declaration(name).hidden)
            )
            was_set = composition.values.get(name) is not None
            _declare(composition, name, together, composition.effective(name), pinned=was_set)
    composition.release(affected)


def _find_joining(composition: Composition, name: str, members: Sequence[str]) -> list[Slot]:
    if not members:
        declared = (instance.parameters.get(name) for instance in composition.instances.values())
        return [slot for slot in declared if slot and slot.parameter == slot.name]
    slots = [
        slot
        for slot in _find_named(composition, name, members, composition.slots())
        if slot.parameter != name
    ]
    if taken := [slot for slot in slots if slot.parameter != slot.name]:
        problems = [Problem(describe_how_fed(composition, slot), field=slot.name) for slot in taken]
        raise ParameterClash("Only separate parameters can be shared", problems)
    return slots


def _find_named(
    composition: Composition, name: str, members: Sequence[str], known: dict[str, Slot]
) -> list[Slot]:
    """A member is `<instance>::<parameter>`, or an instance alone if its parameter has the shared name."""
    names = dict.fromkeys(
        find_full_name(composition, member if "::" in member else f"{member}::{name}") for member in members
    )
    if unknown := [name for name in names if name not in known]:
        problems = [Problem(f"no such member{suggest_nearest(name, known)}", field=name) for name in unknown]
        raise InvalidInput("Invalid members", problems)
    return [known[name] for name in names]


def _choose_value(
    composition: Composition,
    name: str,
    slots: Sequence[Slot],
    together: Declaration,
    value: Any,
    value_from: str | None,
) -> Any:
    if value is not None and value_from:
        raise InvalidInput("Give `value` or `value_from`, not both.")
    if value is not None:
        return value
    if value_from:
        (source,) = _find_named(composition, name, [value_from], {slot.name: slot for slot in slots})
        if composition.value_in(source) is None:
            raise InvalidInput(f"{source.name} has no value to take.")
        return composition.value_in(source)
    held = {slot.name: found for slot in slots if (found := composition.value_in(slot)) is not None}
    if len(merging.list_distinct(together, list(held.values()))) > 1:
        secret = together.hidden or any(slot.is_secret for slot in slots)
        problems = [
            Problem("has a hidden value" if secret else f"is {found!r}", field=member)
            for member, found in held.items()
        ]
        raise ParameterClash("The values differ, so choose one with `value` or `value_from`", problems)
    return next(iter(held.values()), None)


def _declare(composition: Composition, name: str, together: Declaration, value: Any, *, pinned: bool) -> None:
    composition.declare(name, together)
    _keep(composition, name, value, pinned=pinned)


def _keep(composition: Composition, name: str, value: Any, *, pinned: bool) -> None:
    """Store the value, unless nobody set it and the default gives the same."""
    declaration = composition.declaration(name)
    if value is not None:
        forms = merging.list_distinct(declaration, [value, declaration.default])
        if pinned or len(forms) > 1:
            composition.values[name] = forms[0]
