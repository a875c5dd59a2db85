"""Changing a plan's policy without its files."""

from collections.abc import Sequence

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput, NotFound, Problem, suggest_name
from overcloud_pack.framework.action import Call
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, edit_plan
from tripleo_actions.plan import plan_environment, policy
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.policy import Approval, Policy


def set_policy(
    call: Call, edit: Edit, approval: Approval | None, protect: Sequence[str], unprotect: Sequence[str]
) -> results.PolicySet:
    added, removed = (Policy(protect=list(entries)).protect for entries in (protect, unprotect))
    if not (approval or added or removed):
        raise InvalidInput("Give approval, protect or unprotect.")
    if both := sorted({*added} & {*removed}):
        raise InvalidInput(
            "Invalid input", [Problem("is in protect and in unprotect", field=entry) for entry in both]
        )

    def apply(plan: Plan) -> Plan:
        old = policy.load(plan)
        if unknown := [entry for entry in removed if entry not in old.protect]:
            problems = [
                Problem(f"is not protected{suggest_name(entry, old.protect)}", field=entry)
                for entry in unknown
            ]
            raise NotFound("The policy lacks some entries", problems)
        entries = [entry for entry in dict.fromkeys([*old.protect, *added]) if entry not in removed]
        new = Policy(approval=approval or old.approval, protect=entries)
        return (
            plan
            if new == old
            else plan_environment.update(plan, policy=new.model_dump(exclude_defaults=True))
        )

    outcome = edit_plan(call, edit, Change("Set the policy", apply))
    message = (
        "The policy is set. A rule that it adds holds at once, and one that it lifts holds until you deploy."
    )
    return {**outcome.result(message), "policy": policy.load(outcome.plan).model_dump()}
