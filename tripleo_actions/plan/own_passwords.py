"""Passwords that both the plan stores and one of the user's environments sets.

The environment wins for the names under `passwords_from_environments`, and a change that brings such a value
adds its name there. Version 0.1 had no such list, so its plans, revisions and exports deploy what they did.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from overcloud_pack.errors import Problem
from overcloud_pack.values import same
from tripleo_actions.plan import environment, layers, passwords
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.layers import DEFAULTS, VALUE_SECTIONS, Layer

KEY = "passwords_from_environments"


def given(plan: Plan, sections: Iterable[str] = (DEFAULTS,)) -> dict[str, tuple[Any, Layer]]:
    """Each password that an environment gives a value, with the last environment that does."""
    names = {*passwords.NAMES, *environment.load(plan).passwords}
    stack = layers.environments(plan)
    last = {
        name: (value, layer)
        for section in sections
        for layer in stack
        for name, value in layer.section(section).items()
        if name in names
    }
    return {name: found for name, found in last.items() if found[0] not in layers.EMPTY}


def preferring(plan: Plan, names: Iterable[str]) -> Plan:
    """Let the environments win for these names too."""
    return _listing(plan, {*environment.load(plan).passwords_from_environments, *names})


def after_change(plan: Plan, earlier: Plan | None) -> Plan:
    """Keep the earlier list and add the names that the change brings. Storing a new value takes a name off."""
    old = environment.load_if_valid(earlier) if earlier else None
    if earlier is None or old is None:
        return plan
    new = environment.load(plan)
    had = given(earlier).keys() if layers.readable(earlier) else set(old.passwords)
    brought = (given(plan).keys() - had) & new.passwords.keys() & {*passwords.NAMES}
    stored_anew = {
        name for name, value in old.passwords.items() if not same(value, new.passwords.get(name, value))
    }
    listed = {*old.passwords_from_environments, *new.passwords_from_environments}
    return _listing(plan, (listed - stored_anew) | brought)


def overruled(plan: Plan) -> Iterator[Problem]:
    """Warn of each environment whose password is not the one that is deployed."""
    settings = environment.load(plan)
    own, set_here = given(plan), {*settings.parameter_defaults, *settings.derived_parameters}
    for name in sorted(settings.passwords.keys() - set_here):
        if name in own and name not in settings.passwords_from_environments:
            if not same(own[name][0], settings.passwords[name]):
                yield own[name][1].problem(
                    plan,
                    (DEFAULTS, name),
                    "the plan's stored password is deployed, not this value. To switch to this value, run "
                    f"use_environment_passwords, or list the name under {KEY} in {PLAN_ENVIRONMENT}",
                )
    for layer in layers.environments(plan):
        for name in sorted(
            (layer.section(DEFAULTS).keys() & settings.passwords.keys()) - own.keys() - set_here
        ):
            if layer.section(DEFAULTS)[name] in layers.EMPTY:
                yield layer.problem(plan, (DEFAULTS, name), "is empty, so the stored password is deployed")


def changes(plan: Plan, earlier: Plan | None) -> Iterator[Problem]:
    """Say where an environment's password starts to be deployed, changes, or stops being deployed."""
    old = in_use(earlier) if earlier and layers.readable(earlier) else {}
    new, settings = in_use(plan), environment.load(plan)
    for name, (value, layer) in new.items():
        if name not in old or not same(value, old[name][0]):
            what = "in place of the generated one" if name not in old else "and it has changed"
            section = next(each for each in reversed(VALUE_SECTIONS) if name in layer.section(each))
            yield layer.problem(plan, (section, name), f"this password will be deployed {what}")
    for name in sorted(
        (old.keys() - new.keys() - settings.parameter_defaults.keys()) & settings.passwords.keys()
    ):
        if not same(old[name][0], settings.passwords[name]):
            message = f"the password will change: the stored one replaces the one from {old[name][1].source}"
            yield Problem(message, PLAN_ENVIRONMENT, field=name)


def in_use(plan: Plan) -> dict[str, tuple[Any, Layer]]:
    """The stored passwords for which Heat gets an environment's value."""
    settings = environment.load(plan)
    winning = {
        name: found for name, found in given(plan).items() if name in settings.passwords_from_environments
    }
    return {
        name: found
        for name, found in (winning | given(plan, [layers.PARAMETERS])).items()
        if name in settings.passwords
        and name not in (settings.parameter_defaults | settings.derived_parameters)
    }


def _listing(plan: Plan, names: Collection[str]) -> Plan:
    if {*names} == {*environment.load(plan).passwords_from_environments}:
        return plan
    return environment.updated(plan, **{KEY: sorted(names) or None})
