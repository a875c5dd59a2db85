"""A plan's passwords: made once, adopted from a live stack, and rotated only on request."""

from collections.abc import Sequence
from typing import Any

from overcloud_pack.errors import InvalidInput, PackError
from overcloud_pack.framework.action import Call
from tripleo_actions import compose
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.plan import plan_environment, render
from tripleo_actions.plan.checks import validation
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.environments.raw_values import read_values_leniently
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import generation, precedence
from tripleo_actions.plan.secrets.declared_secrets import SECTION, read_declared

_USUAL_FERNET_KEYS = 5


def make_all_passwords(call: Call, plan: Plan) -> Plan:
    return _fill_in(call, plan, {**precedence.get_generated_passwords(plan), **_list_wanted(plan)})


def make_declared_secrets(call: Call, plan: Plan, earlier: Plan | None = None) -> Plan:
    """Make those that the plan declares, and `earlier` did not."""
    wanted = _list_wanted(plan)
    known = read_values_leniently(earlier).settings.get(SECTION) or () if wanted and earlier else ()
    return _fill_in(call, plan, {name: recipe for name, recipe in wanted.items() if name not in known})


def _list_wanted(plan: Plan) -> generation.Recipes:
    """A value that the user gives is not replaced by a generated one."""
    recipes = read_declared(plan)
    values = read_values_leniently(plan) if recipes else None
    return {name: recipe for name, recipe in recipes.items() if not (values and values.has_value(name))}


def _fill_in(call: Call, plan: Plan, recipes: generation.Recipes) -> Plan:
    stored = plan_environment.load(plan).passwords
    missing = {name for name in recipes if not stored.get(name)}
    if not missing:
        return plan
    stacks, live = Stacks(call.cloud), {}
    if stack := stacks.find(plan.name):
        live = stacks.read_given_values(stack, missing)
        live |= stacks.read_resource_values(
            stack, (missing - live.keys()) & {*generation.STACK_RESOURCE_NAMES}
        )
    plan = plan_environment.update(plan, passwords=generation.fill(stored, live, recipes))
    # A live stack keeps the password that it has, until the user asks for the switch.
    return precedence.mark_environment_wins(plan, (_set_by_environments(plan) & missing) - live.keys())


def _set_by_environments(plan: Plan) -> set[str]:
    """An environment may be a generated file. A fault is reported when the whole change is checked."""
    try:
        validation.check(plan)
        return {*precedence.find_given(render.generate(plan))}
    except PackError:
        return set()


def read_in_effect(plan: Plan) -> dict[str, Any]:
    """The passwords that Heat gets: the stored ones, with the user's own values laid over them."""
    settings = plan_environment.load(plan)
    names = precedence.list_generated_names(plan) | settings.passwords.keys()
    values = layers.read_values(plan) if layers.is_readable(plan) else settings.parameter_defaults
    return settings.passwords | {
        name: value for name, value in values.items() if name in names and value not in layers.EMPTY
    }


def rotate(plan: Plan, names: Sequence[str]) -> Plan:
    """A password that the user gives is theirs to change: a new stored one would have no effect."""
    settings, theirs = plan_environment.load(plan), _find_given_by_the_user(plan)
    if refused := [f"{theirs[name]} sets {name}" for name in sorted(theirs.keys() & names)]:
        raise InvalidInput(
            f"{', '.join(refused)}, so a rotation would have no effect. Change or remove that value."
        )
    most_keys = str(layers.read_values(plan).get("KeystoneFernetMaxActiveKeys", _USUAL_FERNET_KEYS))
    if not most_keys.isdecimal():
        raise InvalidInput("KeystoneFernetMaxActiveKeys must be a whole number.")
    own = read_declared(plan)
    recipes = (
        own if own and compose.is_composed(plan) else {**precedence.get_generated_passwords(plan), **own}
    )
    recipes = {name: recipe for name, recipe in recipes.items() if name not in theirs}
    if not names:
        recipes = {
            name: recipe for name, recipe in recipes.items() if name not in settings.passwords_set_by_hand
        }
    plan = plan_environment.update(
        plan, passwords=generation.rotate(settings.passwords, names, int(most_keys), recipes)
    )
    return precedence.mark_chosen(plan, (), no_longer=names)


def _find_given_by_the_user(plan: Plan) -> dict[str, str]:
    """Where each generated name gets the value that is deployed, if that is not the stored one."""
    names, held = precedence.list_generated_names(plan), precedence.find_ignored_environment_passwords(plan)
    return {
        name: layer.part or layer.file
        for layer in layers.list_layers(plan)
        for section in layers.VALUE_SECTIONS
        for name, value in layer.section(section).items()
        if name in names and name not in held and value not in layers.EMPTY and layer.part != "passwords"
    }
