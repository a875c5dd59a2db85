"""A plan's passwords: made once, adopted from a live stack, and rotated only on request."""

from collections.abc import Sequence
from typing import Any

from overcloud_pack.action import Call
from overcloud_pack.errors import InvalidInput
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.plan import environment, layers, passwords
from tripleo_actions.plan.files import Plan

_USUAL_FERNET_KEYS = 5


def with_all_passwords(call: Call, plan: Plan) -> Plan:
    stored = environment.load(plan).passwords
    missing = {name for name in passwords.NAMES if not stored.get(name)}
    if not missing:
        return plan
    stacks, live = Stacks(call.cloud), {}
    if stack := stacks.find(plan.name):
        live = stacks.given_values(stack, missing)
        live |= stacks.resource_values(stack, (missing - live.keys()) & {*passwords.STACK_RESOURCE_NAMES})
    return environment.updated(plan, passwords=passwords.fill(stored, live))


def in_effect(plan: Plan) -> dict[str, Any]:
    """The stored passwords, with those that the operator set as parameters laid over them."""
    settings = environment.load(plan)
    names = {*passwords.NAMES, *settings.passwords}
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
    return environment.updated(plan, passwords=passwords.rotate(settings.passwords, names, int(most_keys)))
