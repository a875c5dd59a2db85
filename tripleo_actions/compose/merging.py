"""One declaration for several parameters."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from overcloud_pack.errors import Problem
from overcloud_pack.values import are_same
from tripleo_actions.compose.declaration import Constraint, Declaration
from tripleo_actions.compose.errors import ParameterClash
from tripleo_actions.compose.instance import Slot


def merge_declarations(slots: Sequence[Slot], *, hidden: bool = False) -> Declaration:
    """Every member's constraints hold. A default is kept if all members have the same."""
    declarations = [slot.declaration for slot in slots]
    first = declarations[0]
    if any(declaration.type != first.type for declaration in declarations):
        problems = [Problem(f"is a {slot.declaration.type}", field=slot.name) for slot in slots]
        raise ParameterClash("The types differ", problems)
    rules = {str(rule.rule): rule for declaration in declarations for rule in declaration.constraints or []}
    same_default = len(list_distinct(first, [declaration.default for declaration in declarations])) == 1
    return Declaration(
        type=first.type,
        label=first.label,
        description=next(
            (declaration.description for declaration in declarations if declaration.description), None
        ),
        default=first.default if same_default else None,
        hidden=hidden or any(declaration.hidden for declaration in declarations) or None,
        immutable=any(declaration.immutable for declaration in declarations) or None,
        constraints=list(rules.values()) or None,
    )


def list_distinct(declaration: Declaration, values: Sequence[Any]) -> list[Any]:
    found: list[Any] = []
    for value in map(declaration.as_heat_reads, values):
        if not any(are_same(value, other) for other in found):
            found.append(value)
    return found


def require_common_ground(slots: Sequence[Slot], together: Declaration) -> None:
    """Refuse constraints that no value can meet together."""
    if cause := next(_find_clashes(slots, together), None):
        raise _make_constraint_clash(slots, cause)


def require_fit(slots: Sequence[Slot], together: Declaration, value: Any) -> None:
    """Refuse a value that a member would. Only a value can show that two patterns agree."""
    if value is None:
        for kind in ("allowed_pattern", "modulo"):
            if _differs(slots, together, kind):
                raise _make_constraint_clash(
                    slots, f"{kind} differs and no `value` shows that all can be met"
                )
    elif problems := [Problem(fault, field=slot.name) for slot in slots if (fault := slot.fault(value))]:
        raise ParameterClash("The value does not meet every member's constraints", problems)


def _differs(slots: Sequence[Slot], together: Declaration, kind: str) -> bool:
    """Whether the members together have more rules of a kind than any one of them."""

    def rules(declaration: Declaration) -> int:
        return sum(kind in constraint.rule for constraint in declaration.constraints or [])

    return rules(together) > max(rules(slot.declaration) for slot in slots)


def _make_constraint_clash(slots: Sequence[Slot], cause: str) -> ParameterClash:
    problems = [
        Problem(", ".join(str(constraint.rule) for constraint in constraints), field=slot.name)
        for slot in slots
        if (constraints := slot.declaration.constraints)
    ]
    return ParameterClash(f"The constraints clash, since {cause}", problems)


def _find_clashes(slots: Sequence[Slot], together: Declaration) -> Iterator[str]:
    rules = together.constraints or []
    for kind in ("range", "length"):
        bounds = [getattr(rule, kind) for rule in rules if getattr(rule, kind)]
        lowest = max((bound.min for bound in bounds if bound.min is not None), default=-math.inf)
        highest = min((bound.max for bound in bounds if bound.max is not None), default=math.inf)
        if lowest > highest:
            yield f"no {kind} is common to all"
    if not _is_some_value_allowed(together, rules):
        yield "no allowed value suits all"
    if _differs(slots, together, "custom_constraint"):
        yield "the custom constraints differ"


def _is_some_value_allowed(together: Declaration, rules: Sequence[Constraint]) -> bool:
    lists = [rule.allowed_values for rule in rules if rule.allowed_values is not None]
    if not lists:
        return True
    if together.type == "comma_delimited_list":
        return any(all(item in allowed for allowed in lists) for item in lists[0])
    return any(together.fault(candidate) is None for candidate in lists[0])
