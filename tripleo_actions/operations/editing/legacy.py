"""Plans whose configuration is still in a Mistral environment or in plan-environment.json."""

from overcloud_pack import results
from overcloud_pack.errors import NotFound
from overcloud_pack.framework.action import Call
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, commit_change, open_plans
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan


def migrate(call: Call, edit: Edit, environment_name: str | None) -> results.Change:
    name = environment_name or edit.container

    def apply(plan: Plan) -> Plan:
        # Once a workflow has changed the plan, its Mistral environment is out of date.
        if (
            environment_name is None
            and checkout.last_checked()
            and PLAN_ENVIRONMENT in plan
            and plan_environment.LEGACY_FILE not in plan
        ):
            return plan
        if (variables := call.cloud.mistral.environment(name)) is not None:
            return plan_environment.convert_legacy(plan, variables, f"Mistral environment {name}")
        if environment_name is None and plan_environment.LEGACY_FILE in plan:
            return plan_environment.provide(plan.changed({PLAN_ENVIRONMENT: None}))
        if environment_name is None and PLAN_ENVIRONMENT in plan:
            return plan
        raise NotFound(
            f"There is no Mistral environment {name}, and no {plan_environment.LEGACY_FILE} to use instead."
        )

    with open_plans(call).editing(edit.container) as checkout:
        outcome = commit_change(
            call, checkout, edit, Change("Migrate the configuration", apply, whole_files=True)
        )
    return outcome.result(f"The configuration of plan {edit.container} is in {PLAN_ENVIRONMENT}.")
