"""How a plan's secrets survive a change. Every change passes through `carry_over_secrets`."""

from collections.abc import Iterable
from enum import Flag, auto
from typing import Any

from overcloud_pack.errors import Problem, named
from overcloud_pack.values import same
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import (
    environment,
    kept_secrets,
    lasting,
    layers,
    missing_secrets,
    own_passwords,
    render,
)
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.scrubbing import MASK
from tripleo_actions.plan.todays_secrets import Renewal

# A composed plan keeps its values there, and nowhere else.
_COMPOSED_VALUES = "environment.yaml"


class Arrival(Flag):
    """What is known of a change's files. Whatever they are, the stored passwords stay."""

    FILES = 0
    EXACT = auto()
    """They replace all else, but an environment's secret does not leave the plan with them."""
    STRIPPED = auto()
    """They were pulled without secrets."""
    UP_TO_DATE = auto()
    """They were pulled from this very revision, so a password that differs was edited."""
    PROMOTED = auto()
    OLDER = auto()
    """They are an earlier revision's, or a backup's."""
    WITH_SECRETS = auto()
    """Older files bring their own secrets back."""


def carry_over_secrets(
    arrived: Plan, current: Plan, last_checked: Plan | None, arrival: Arrival, history: Iterable[Plan]
) -> tuple[Plan, list[Problem]]:
    """`current` may have direct edits, which `last_checked` has not. Returns warnings too."""
    today = _without_damage(current, last_checked)
    settings = environment.load_if_valid(arrived)
    if today is None or settings is None:
        return arrived, []
    # A direct edit may have broken the environment that holds a secret.
    readable = (plan for plan in (today, last_checked) if plan and layers.readable(plan))
    in_file = _COMPOSED_VALUES if "composition_format" in environment.document(arrived) else None
    if Arrival.OLDER in arrival:
        earlier = None if Arrival.WITH_SECRETS in arrival else next(readable, None)
        if earlier and layers.readable(rendered := render.generate(arrived)):
            return Renewal(rendered, earlier).renewed(in_file), []
        stored = environment.load(today).passwords
        kept = stored | settings.passwords if Arrival.WITH_SECRETS in arrival else settings.passwords | stored
        return environment.updated(arrived, passwords=kept), []
    plan, warnings = _with_stored_passwords(arrived, current, today, arrival, history)
    lacking = {*missing_secrets.listed(plan)} - {*missing_secrets.listed(today)}
    is_stripped = Arrival.STRIPPED in arrival or bool(lacking)
    if not (is_stripped or arrival & (Arrival.EXACT | Arrival.PROMOTED)) or not (
        earlier := next(readable, None)
    ):
        return plan, warnings
    if Arrival.PROMOTED in arrival:
        return kept_secrets.keep_own(plan, earlier), warnings
    whole = kept_secrets.put_back_stripped(plan, earlier) if is_stripped else plan
    if Arrival.EXACT in arrival:
        whole = kept_secrets.keep_dropped(whole, earlier, in_place=bool(in_file))
        warnings += kept_secrets.warnings(whole, plan)
    return whole, warnings


def with_dropped_passwords(plan: Plan, earlier: Plan, *, maybe_cut: bool = False) -> Plan:
    """In a file that may have been cut short, a password that is only the start of the earlier one is too."""
    before, now = environment.load(earlier).passwords, environment.load(plan).passwords
    content = plan[PLAN_ENVIRONMENT]
    if maybe_cut or not content.endswith(b"\n") or earlier[PLAN_ENVIRONMENT].startswith(content):
        now = {name: value for name, value in now.items() if not _is_start_of(value, before.get(name))}
    return environment.updated(plan, passwords=before | now)


def _without_damage(current: Plan, last_checked: Plan | None) -> Plan | None:
    """The plan as it stands, with the passwords that a direct edit dropped."""
    checked = last_checked if last_checked and environment.load_if_valid(last_checked) else None
    if environment.load_if_valid(current) is None:
        return checked
    if checked is None or checked.digest(PLAN_ENVIRONMENT) == current.digest(PLAN_ENVIRONMENT):
        return current
    # The passwords come first, since a file that is written anew no longer shows that it was cut short.
    return lasting.after_direct_edit(with_dropped_passwords(current, checked), checked)


def _with_stored_passwords(
    plan: Plan, current: Plan, today: Plan, arrival: Arrival, history: Iterable[Plan]
) -> tuple[Plan, list[Problem]]:
    if plan.digest(PLAN_ENVIRONMENT) == today.digest(PLAN_ENVIRONMENT):
        return plan, []
    sent, stored = environment.load(plan).passwords, environment.load(today).passwords
    as_found = settings.passwords if (settings := environment.load_if_valid(current)) else {}
    other = {
        name: value
        for name, value in sent.items()
        if name in stored and value not in layers.EMPTY and MASK not in str(value)
        if not (same(value, stored[name]) or same(value, as_found.get(name)))
    }
    edited = other.keys() - _stored_before(other, history)
    if refused := other.keys() - edited if Arrival.UP_TO_DATE in arrival else edited:
        fault = "is not the stored one. Change it with set_secrets, or take it out of this file"
        problems = [Problem(fault, PLAN_ENVIRONMENT, field=f"passwords.{name}") for name in sorted(refused)]
        raise InvalidPlan("These files would not change the plan's passwords", problems)
    plan = own_passwords.with_choices_of(
        environment.updated(plan, passwords=sent | stored), today, unless_own=True
    )
    if edited:
        values = {name: sent[name] for name in edited}
        return own_passwords.chosen(own_passwords.put_in_force(plan, values), edited), []
    stale = Problem(f"these are out of date, and the stored ones stay: {named(other)}", PLAN_ENVIRONMENT)
    return plan, [stale] * bool(other)


def _stored_before(values: dict[str, Any], history: Iterable[Plan]) -> set[str]:
    """A file that is pushed again after a rotation asks for no change."""
    found: set[str] = set()
    for plan in history if values else ():
        if settings := environment.load_if_valid(plan):
            found |= {name for name, value in values.items() if same(value, settings.passwords.get(name))}
        if len(found) == len(values):
            break
    return found


def _is_start_of(value: Any, whole: Any) -> bool:
    if isinstance(value, dict) and isinstance(whole, dict):
        return all(_is_start_of(part, whole.get(key)) for key, part in value.items())
    return value is None or (whole is not None and str(whole).startswith(str(value).rstrip()))
