"""Giving a stored plan other rules."""

from dataclasses import replace

from overcloud_pack import results
from overcloud_pack.errors import Problem, join_names
from overcloud_pack.framework.action import Call
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, HeatCheck, edit_plan
from tripleo_actions.operations.editing.intake import make_missing_secrets
from tripleo_actions.plan import plan_environment, rules
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.secrets import generation, precedence
from tripleo_actions.plan.secrets.declared_secrets import read_declared


def switch_rules(call: Call, edit: Edit, wanted: plan_environment.Rules, validate: bool) -> results.RulesSet:
    def apply(current: Plan) -> Plan:
        if rules.read_rules(current) == wanted:
            return current
        plan = plan_environment.update(current, **{rules.KEY: wanted})
        return _drop_unused_passwords(plan) if wanted == "heat" else make_missing_secrets(call, plan)

    change = Change(
        f"Switch to the rules {wanted}",
        apply,
        heat_check=HeatCheck.DECLARATIONS if validate else HeatCheck.REFERENCES,
    )
    outcome = edit_plan(call, edit, change)
    warnings = list(outcome.warnings)
    if outcome.changed and wanted == "heat" and (kept := _list_tripleos_passwords(outcome.plan)):
        message = (
            "these stay, since the plan's files name them and the stack may run on them: "
            f"{join_names(kept)}. "
            "To use a template's own default, unset the secret"
        )
        warnings.insert(0, Problem(message, PLAN_ENVIRONMENT, field="passwords"))
    message = f"Plan {edit.container} has the rules {wanted}. Its stack changes only when you deploy."
    return {**replace(outcome, warnings=warnings).result(message), "rules": wanted}


def _list_tripleos_passwords(plan: Plan) -> list[str]:
    return sorted(
        plan_environment.load(plan).passwords.keys() & generation.NAMES - read_declared(plan).keys()
    )


def _drop_unused_passwords(plan: Plan) -> Plan:
    """Those that no file mentions, and those in whose place an environment's value is deployed."""
    settings, unused = plan_environment.load(plan), {*_list_tripleos_passwords(plan)}
    replaced = unused & precedence.find_in_use(plan).keys()
    for content in (plan[path] for path in plan if path != PLAN_ENVIRONMENT):
        unused = {name for name in unused if name.encode() not in content}
    kept = {name: value for name, value in settings.passwords.items() if name not in unused | replaced}
    listed = [name for name in settings.passwords_from_environments if name in kept]
    return plan_environment.update(plan, passwords=kept or None, **{precedence.KEY: listed or None})
