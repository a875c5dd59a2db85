"""A plan's policy, and the rules by which its files become a request."""

from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.framework.action import Call, action
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.inputs import Edit, Names, PlanName
from tripleo_actions.operations.changes import plans_of
from tripleo_actions.operations.deploying import policies
from tripleo_actions.operations.editing import setting_policy, switching
from tripleo_actions.plan import environment, lasting, policy
from tripleo_actions.plan import rules as plan_rules


@action
def get_policy(call: Call, container: PlanName) -> dict[str, Any]:
    """The plan's policy, and the one in force, which also has the rules of the deployed revision."""
    checkout = plans_of(call).read(container)
    own = policy.load(lasting.carry_over(checkout.plan, checkout.last_checked()))
    in_force = policies.in_force(call, container, Stacks(call.cloud).find(container), checkout)
    return {
        "message": f"The policy of plan {container} at revision {checkout.number}.",
        "revision": checkout.number,
        "policy": own.model_dump(),
        "in_force": {"approval": in_force.approval, "protect": list(dict.fromkeys(in_force.protect))},
    }


@action
def set_policy(
    call: Call,
    edit: Edit,
    approval: Annotated[
        policy.Approval | None, Field(description="Who must approve. Without it, that stays as it is.")
    ] = None,
    protect: Annotated[Names | None, Field(description="Resources to protect too, or `stack`.")] = None,
    unprotect: Annotated[Names | None, Field(description="Entries of `protect` to remove.")] = None,
) -> dict[str, Any]:
    """Change who must approve a deployment, and what no flag may destroy."""
    return setting_policy.set_policy(call, edit, approval, protect or (), unprotect or ())


@action
def get_rules(call: Call, container: PlanName) -> dict[str, Any]:
    """The plan's rules, and those that a new plan of the same files would get."""
    checkout = plans_of(call).read(container)
    plan = lasting.carry_over(checkout.plan, checkout.last_checked())
    environment.load(plan)
    return {"rules": plan_rules.of(plan), "for_new_plan": plan_rules.for_files(plan)}


@action
def set_rules(
    call: Call,
    edit: Edit,
    rules: Annotated[
        environment.Rules,
        Field(description="heat for a plain project, tripleo up to release 13, and tripleo-14 from then on."),
    ],
    validate_stack: Annotated[bool, Field(description="Have Heat check the result first.")] = True,
) -> dict[str, Any]:
    """Switch the rules by which a plan's files become a request. The diff has each value that changes."""
    return switching.switch_rules(call, edit, rules, validate_stack)
