"""Creating and updating a plan from a tree of files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from overcloud_pack.action import Call
from overcloud_pack.errors import InvalidInput
from tripleo_actions import compose
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, Outcome, carry_out, plans_of, with_earlier_passwords
from tripleo_actions.operations.passwords import with_all_passwords
from tripleo_actions.plan import environment
from tripleo_actions.plan.files import CAPABILITIES_MAP, PLAN_ENVIRONMENT, Files, Plan
from tripleo_actions.store.checkout import Checkout

_SAMPLE_FOLDER = "plan-samples/openstack/"


@dataclass(frozen=True)
class Intake:
    reason: str
    fetch: Callable[[], Files] | None
    """None when the container holds the files already."""
    generate_passwords: bool = True
    validate_stack: bool = False
    layout: str | None = None
    rename: bool = True
    """Whether to write the plan's name into its plan environment. An import leaves every byte alone."""
    remove_missing: bool = False
    keep_settings: bool = True
    plan_environment: Mapping[str, Any] | None = None


def create(call: Call, edit: Edit, intake: Intake) -> Outcome:
    filled = intake.fetch is None
    with plans_of(call).starting(
        edit.container, call.task_key, filled=filled, dry_run=edit.dry_run
    ) as checkout:
        return _take_in(call, checkout, edit, intake)


def update(call: Call, edit: Edit, intake: Intake) -> Outcome:
    plans = plans_of(call)
    plans.require(edit.container)
    if intake.fetch:
        # Others need not wait for the download.
        files = intake.fetch()
        intake = replace(intake, fetch=lambda: files)
    with plans.editing(edit.container) as checkout:
        return _take_in(call, checkout, edit, intake)


def _take_in(call: Call, checkout: Checkout, edit: Edit, intake: Intake) -> Outcome:
    def apply(current: Plan) -> Plan:
        earlier = checkout.last_checked()
        plan = _with_files(current, intake.fetch(), intake) if intake.fetch else current
        if not plan:
            raise InvalidInput(f"Container {plan.name} is empty. Fill it first, or give source_url.")
        plan = _with_plan_environment(plan, earlier, intake)
        if intake.generate_passwords and not compose.is_composed(plan):
            plan = with_all_passwords(call, plan)
        return replace(plan, compact=intake.layout == "compact") if intake.layout else plan

    change = Change(intake.reason, apply, whole_files=True, ask_heat=intake.validate_stack)
    return carry_out(call, checkout, edit, change)


def _with_files(current: Plan, files: Files, intake: Intake) -> Plan:
    gone = current.keys() - {PLAN_ENVIRONMENT} - current.rendering.outputs if intake.remove_missing else ()
    plan = current.overlaid({**dict.fromkeys(gone), **files})
    if PLAN_ENVIRONMENT in files and (settings := environment.load_if_valid(current)):
        if intake.keep_settings:
            plan = environment.merged_over(plan, settings)
        plan = environment.updated(plan, passwords=environment.load(plan).passwords | settings.passwords)
    return plan


def _with_plan_environment(plan: Plan, earlier: Plan | None, intake: Intake) -> Plan:
    if intake.plan_environment is not None:
        kept = environment.load_if_valid(plan)
        plan = environment.replaced(plan, intake.plan_environment)
        plan = environment.updated(
            plan, passwords=environment.load(plan).passwords | (kept.passwords if kept else {})
        )
    elif earlier and PLAN_ENVIRONMENT not in plan:
        plan = plan.changed({PLAN_ENVIRONMENT: earlier[PLAN_ENVIRONMENT]})
    plan = with_earlier_passwords(environment.provided(compose.adopt(_with_sample(plan))), earlier)
    return environment.updated(plan, name=plan.name) if intake.rename else plan


def _with_sample(plan: Plan) -> Plan:
    """Some trees keep their meta files only in a folder of samples."""
    if PLAN_ENVIRONMENT in plan and CAPABILITIES_MAP in plan:
        return plan
    samples = {path.removeprefix(_SAMPLE_FOLDER): path for path in plan if path.startswith(_SAMPLE_FOLDER)}
    return plan.changed(
        {name: plan[path] for name, path in samples.items() if name.endswith(".yaml") and name not in plan}
    )
