"""A plan's passwords: made once, adopted from a live stack, and rotated only on request."""

from collections.abc import Sequence
from typing import Any

from overcloud_pack.action import Call
from overcloud_pack.errors import InvalidInput
from tripleo_actions import compose
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.plan import environment, layers, passwords
from tripleo_actions.plan.declared_secrets import SECTION, declared
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.given import given

_USUAL_FERNET_KEYS = 5


def with_all_passwords(call: Call, plan: Plan) -> Plan:
    return _filled(call, plan, {**passwords.TRIPLEO, **_wanted(plan)})


def with_declared_secrets(call: Call, plan: Plan, earlier: Plan | None = None) -> Plan:
    """Make those that the plan declares, and `earlier` did not."""
    wanted = _wanted(plan)
    known = given(earlier).settings.get(SECTION) or () if wanted and earlier else ()
    return _filled(call, plan, {name: recipe for name, recipe in wanted.items() if name not in known})


def _wanted(plan: Plan) -> passwords.Recipes:
    """A value that the user gives is not replaced by a generated one."""
    recipes = declared(plan)
    values = given(plan) if recipes else None
    return {name: recipe for name, recipe in recipes.items() if not (values and values.has_value(name))}


def _filled(call: Call, plan: Plan, recipes: passwords.Recipes) -> Plan:
    stored = environment.load(plan).passwords
    missing = {name for name in recipes if not stored.get(name)}
    if not missing:
        return plan
    stacks, live = Stacks(call.cloud), {}
    if stack := stacks.find(plan.name):
        live = stacks.given_values(stack, missing)
        live |= stacks.resource_values(stack, (missing - live.keys()) & {*passwords.STACK_RESOURCE_NAMES})
    return environment.updated(plan, passwords=passwords.fill(stored, live, recipes))


def in_effect(plan: Plan) -> dict[str, Any]:
    """The stored passwords, with those that the operator set as parameters laid over them."""
    settings = environment.load(plan)
    names = {*passwords.NAMES, *declared(plan), *settings.passwords}
    return settings.passwords | {
        name: value for name, value in settings.parameter_defaults.items() if name in names
    }


def rotated(plan: Plan, names: Sequence[str]) -> Plan:
    settings = environment.load(plan)
    if overridden := sorted({*names} & settings.parameter_defaults.keys()):
        raise InvalidInput(
            f"parameter_defaults sets {', '.join(overridden)}, so a rotation would have no effect. "
            "Update or reset the parameter instead."
        )
    most_keys = str(layers.values(plan).get("KeystoneFernetMaxActiveKeys", _USUAL_FERNET_KEYS))
    if not most_keys.isdecimal():
        raise InvalidInput("KeystoneFernetMaxActiveKeys must be a whole number.")
    own = declared(plan)
    # A declared secret for which the user gives a value is not generated.
    theirs = given(environment.updated(plan, passwords=None)) if own else None
    if kept := sorted(
        name for name in own if theirs and theirs.has_value(name) and name not in passwords.NAMES
    ):
        if asked := [name for name in kept if name in names]:
            raise InvalidInput(
                f"The plan gives {', '.join(asked)} a value, so it is not generated. Remove that first."
            )
        own = {name: recipe for name, recipe in own.items() if name not in kept}
    recipes = own if own and compose.is_composed(plan) else {**passwords.TRIPLEO, **own}
    return environment.updated(
        plan, passwords=passwords.rotate(settings.passwords, names, int(most_keys), recipes)
    )
