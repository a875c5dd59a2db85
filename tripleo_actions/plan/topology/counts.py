"""A role's count is a number to Heat, which cuts 3.9 to 3 and reads true as 1 without a word."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from overcloud_pack.errors import InvalidInput, PackError, Problem
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.topology import roles


def find_faults(plan: Plan, values: Mapping[str, Any]) -> list[Problem]:
    """Those of the values that are a role's count, and no whole number."""
    names: set[str] = set()
    with suppress(PackError):
        names = {f"{role['name']}Count" for role in roles.load(plan)}
    return [
        Problem(
            "is empty, so the role's default count applies"
            if value is None
            else "must be a whole number, 0 or more",
            field=name,
        )
        for name, value in values.items()
        if name in names and not _is_whole(value)
    ]


def check(plan: Plan, values: Mapping[str, Any]) -> None:
    if found := find_faults(plan, {name: value for name, value in values.items() if value is not None}):
        raise InvalidInput("Invalid parameters", found)


def _is_whole(value: Any) -> bool:
    try:
        return not isinstance(value, bool) and float(value).is_integer() and float(value) >= 0
    except (TypeError, ValueError, OverflowError):
        return False


def drop_for_removed_roles(plan: Plan, before: Plan) -> Plan:
    """A later role of the same name must not inherit the servers."""
    with suppress(PackError):
        old, new = ({role["name"] for role in roles.load(state)} for state in (before, plan))
        gone = {f"{name}{suffix}" for name in old - new for suffix in ("Count", "RemovalPolicies")}
        values = plan_environment.load(plan).parameter_defaults
        kept = {name: value for name, value in values.items() if name not in gone}
        return plan_environment.update(plan, parameter_defaults=kept)
    return plan
