"""Passwords that both the plan stores and one of the user's environments sets.

The environment wins for the names under `passwords_from_environments`, and a change that brings such a value
adds its name there. Version 0.1 had no such list, so its plans, revisions and exports deploy what they did.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from overcloud_pack.errors import InvalidInput, Problem, suggest_name
from overcloud_pack.values import are_same
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.environments.layers import DEFAULTS, PARAMETERS, Layer
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.rules import is_plain
from tripleo_actions.plan.secrets import generation
from tripleo_actions.plan.secrets.declared_secrets import read_declared

KEY = "passwords_from_environments"
CHOSEN = "passwords_set_by_hand"


def list_generated_names(plan: Plan) -> set[str]:
    return {*get_generated_passwords(plan), *read_declared(plan)}


def find_given(plan: Plan, section: str = DEFAULTS, also: Iterable[str] = ()) -> dict[str, tuple[Any, Layer]]:
    """Each password that an environment gives a value, with the last environment that does."""
    names = list_generated_names(plan) | plan_environment.load(plan).passwords.keys() | {*also}
    stack = layers.list_environments(plan)
    last = {
        name: (value, layer)
        for layer in stack
        for name, value in layer.section(section).items()
        if name in names
    }
    return {name: found for name, found in last.items() if found[0] not in layers.EMPTY}


def use_environment_passwords(plan: Plan, names: Collection[str]) -> Plan:
    """Deploy the environments' values for these names or, given none, for all that they set."""
    own = find_given(plan)
    if unset := [
        Problem(f"no environment sets it{suggest_name(name, own)}", field=name)
        for name in names
        if name not in own
    ]:
        raise InvalidInput("There is no password to switch to", unset)
    return mark_environment_wins(plan, names or find_ignored_environment_passwords(plan))


def mark_environment_wins(plan: Plan, names: Iterable[str]) -> Plan:
    """Let the environments win for these names too."""
    return _write_list(plan, {*plan_environment.load(plan).passwords_from_environments, *names})


def put_in_force(plan: Plan, values: Mapping[str, Any], pinned: Collection[str] = ()) -> Plan:
    """Store passwords so that they are the ones that are deployed, whatever else gave them a value."""
    settings = plan_environment.load(plan)
    # Heat prefers an environment's `parameters`, which only the plan's own values replace.
    at_root = find_given(plan, PARAMETERS, also=values) if layers.is_readable(plan) else {}
    plan = plan_environment.update(
        plan,
        passwords={**settings.passwords, **values},
        derived_parameters={
            name: value for name, value in settings.derived_parameters.items() if name not in values
        },
        parameter_defaults={
            name: values.get(name, value)
            for name, value in {**settings.parameter_defaults, **values}.items()
            if name not in values or name in at_root or name in pinned
        },
    )
    return _write_list(plan, {*settings.passwords_from_environments} - values.keys())


def mark_chosen(plan: Plan, names: Iterable[str], no_longer: Iterable[str] = ()) -> Plan:
    """Note the generated passwords that a person has replaced. A rotation of all leaves those alone."""
    listed = {*plan_environment.load(plan).passwords_set_by_hand, *({*names} & list_generated_names(plan))}
    return plan_environment.update(plan, **{CHOSEN: sorted(listed - {*no_longer}) or None})


def copy_choices_of(plan: Plan, other: Plan, unless_own: bool = False) -> Plan:
    """Which passwords come from environments, and which from a person, goes with the passwords."""
    own, theirs = plan_environment.read_document(plan), plan_environment.read_document(other)
    return plan_environment.update(
        plan, **{key: (unless_own and own.get(key)) or theirs.get(key) for key in (KEY, CHOSEN)}
    )


def settle_after_change(plan: Plan, earlier: Plan | None) -> Plan:
    """Keep the earlier list, and add the names that the change brings. A newly stored value leaves it."""
    old = plan_environment.load_if_valid(earlier) if earlier else None
    if earlier is None or old is None:
        return plan
    new = plan_environment.load(plan)
    listed = {*old.passwords_from_environments, *new.passwords_from_environments}
    listed -= {
        name
        for name in old.passwords.keys() & new.passwords.keys()
        if not are_same(old.passwords[name], new.passwords[name])
    }
    if layers.is_readable(earlier):
        before = find_given(earlier, also=list_generated_names(plan) | new.passwords.keys())
        listed |= {
            name
            for name, (value, _) in find_given(plan).items()
            if name in new.passwords and (name not in before or not are_same(value, before[name][0]))
        }
    return _write_list(plan, listed)


def find_ignored_environment_passwords(plan: Plan) -> dict[str, Layer]:
    """The names for which the stored password is deployed, and the environment that sets another."""
    settings = plan_environment.load(plan)
    stored = _read_stored(settings)
    return {
        name: layer
        for name, (value, layer) in find_given(plan).items()
        if name in stored
        and name not in settings.passwords_from_environments
        and not are_same(value, stored[name])
    }


def find_in_use(plan: Plan) -> dict[str, tuple[Any, Layer]]:
    """The stored passwords for which Heat gets an environment's value."""
    stored, held = _read_stored(plan_environment.load(plan)), find_ignored_environment_passwords(plan)
    winning = {name: found for name, found in find_given(plan).items() if name not in held}
    return {name: found for name, found in (winning | find_given(plan, PARAMETERS)).items() if name in stored}


def list_warnings(plan: Plan) -> Iterator[Problem]:
    """Name each password in an environment that is not the one that is deployed."""
    for name, layer in find_ignored_environment_passwords(plan).items():
        yield layer.problem(
            plan,
            (DEFAULTS, name),
            "the plan's stored password is deployed, not this value. To switch to this value, run the "
            f"workflow use_environment_passwords, or list the name under {KEY} in {PLAN_ENVIRONMENT}",
        )
    unset = _read_stored(plan_environment.load(plan)).keys() - find_given(plan).keys()
    for layer in layers.list_environments(plan):
        for name in sorted(unset & layer.section(DEFAULTS).keys()):
            if layer.section(DEFAULTS)[name] in layers.EMPTY:
                yield layer.problem(plan, (DEFAULTS, name), "is empty, so the stored password is deployed")


def warn_of_changes(plan: Plan, earlier: Plan | None) -> Iterator[Problem]:
    """Say where an environment's password starts to be deployed, changes, or stops being deployed."""
    old = find_in_use(earlier) if earlier and layers.is_readable(earlier) else {}
    new, stored = find_in_use(plan), _read_stored(plan_environment.load(plan))
    for name, (value, layer) in new.items():
        if name not in old or not are_same(value, old[name][0]):
            what = "in place of the generated one" if name not in old else "and it has changed"
            section = PARAMETERS if name in layer.section(PARAMETERS) else DEFAULTS
            yield layer.problem(plan, (section, name), f"this password will be deployed {what}")
    for name, (value, layer) in old.items():
        if name not in new and name in stored and not are_same(value, stored[name]):
            message = f"the password will change: the stored one replaces the one from {layer.source}"
            yield Problem(message, PLAN_ENVIRONMENT, field=name)


def _read_stored(settings: plan_environment.PlanEnvironment) -> dict[str, Any]:
    """The stored passwords that no parameter of the plan's own overrides."""
    own = settings.parameter_defaults | settings.derived_parameters
    return {name: value for name, value in settings.passwords.items() if name not in own}


def _write_list(plan: Plan, names: Collection[str]) -> Plan:
    if {*names} == {*plan_environment.load(plan).passwords_from_environments}:
        return plan
    return plan_environment.update(plan, **{KEY: sorted(names) or None})


def get_generated_passwords(plan: Plan) -> generation.Recipes:
    """Those that the plan gets without declaring them."""
    return {} if is_plain(plan) else generation.TRIPLEO
