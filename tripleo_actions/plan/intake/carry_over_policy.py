"""The settings that no change loses by leaving them out: a plan's rules and its policy."""

from overcloud_pack.errors import Problem
from tripleo_actions.plan import plan_environment, policy, rules
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.templates.parsing import parse_file


def carry_over(plan: Plan, earlier: Plan | None, going_back: bool = False) -> Plan:
    """When going back, the old files bring the rules that they were written for, but not their policy."""
    if going_back:
        return _copy_keys(plan, earlier, [policy.KEY], replacing=True)
    return _copy_keys(plan, earlier, [rules.KEY, policy.KEY])


def restore_after_direct_edit(plan: Plan, earlier: Plan | None) -> Plan:
    """An empty plan-environment.yaml is what a failed upload leaves, so then all settings come back."""
    if earlier and _was_emptied(plan, earlier):
        return plan.changed({PLAN_ENVIRONMENT: earlier[PLAN_ENVIRONMENT]})
    return carry_over(plan, earlier)


def list_warnings(plan: Plan, earlier: Plan | None) -> list[Problem]:
    is_undone = earlier and _was_emptied(plan, earlier)
    return (
        [Problem("was emptied in Swift, so its settings are put back", PLAN_ENVIRONMENT)] if is_undone else []
    )


def carry_over_rules(plan: Plan, earlier: Plan) -> Plan:
    return _copy_keys(plan, earlier, [rules.KEY])


def _was_emptied(plan: Plan, earlier: Plan) -> bool:
    are_valid = plan_environment.load_if_valid(plan) and plan_environment.load_if_valid(earlier)
    return bool(
        are_valid and not parse_file(plan, PLAN_ENVIRONMENT) and parse_file(earlier, PLAN_ENVIRONMENT)
    )


def _copy_keys(plan: Plan, earlier: Plan | None, keys: list[str], replacing: bool = False) -> Plan:
    if earlier is None or earlier.digest(PLAN_ENVIRONMENT) == plan.digest(PLAN_ENVIRONMENT):
        return plan
    if plan_environment.load_if_valid(earlier) is None or plan_environment.load_if_valid(plan) is None:
        return plan
    old, new = plan_environment.read_document(earlier), plan_environment.read_document(plan)
    wanted = [key for key in keys if old.get(key) and (replacing or new.get(key) in (None, ""))]
    return plan_environment.update(plan, **{key: old[key] for key in wanted})
