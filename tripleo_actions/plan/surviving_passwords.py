"""Puts back the passwords that a direct edit dropped, or that were cut short with their file."""

from typing import Any

from tripleo_actions.plan import environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan


def restored(plan: Plan, earlier: Plan, *, maybe_cut: bool = False) -> Plan:
    """In a file that may have been cut short, a password that is only the start of the earlier one is too."""
    before, now = environment.load(earlier).passwords, environment.load(plan).passwords
    content = plan[PLAN_ENVIRONMENT]
    if maybe_cut or not content.endswith(b"\n") or earlier[PLAN_ENVIRONMENT].startswith(content):
        now = {name: value for name, value in now.items() if not _is_start_of(value, before.get(name))}
    return environment.updated(plan, passwords=before | now)


def _is_start_of(value: Any, whole: Any) -> bool:
    if isinstance(value, dict) and isinstance(whole, dict):
        return all(_is_start_of(each, whole.get(key)) for key, each in value.items())
    return value is None or (whole is not None and str(whole).startswith(str(value).rstrip()))
