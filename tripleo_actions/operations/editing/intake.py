"""Creating and updating a plan from a tree of files."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import or_

from overcloud_pack.errors import InvalidInput, PackError, Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.services.service_errors import translate_errors
from tripleo_actions import compose
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.heat.validation import tree as trees
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, HeatCheck, Outcome, commit_change, open_plans
from tripleo_actions.operations.editing import last_upload
from tripleo_actions.operations.editing.arranging import Intake, Source, apply_request, arrange_files, is_tree
from tripleo_actions.operations.passwords import make_all_passwords, make_declared_secrets
from tripleo_actions.plan.archives import ignore
from tripleo_actions.plan.checks import spelling
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Files, Plan
from tripleo_actions.plan.intake import (
    carry_over_policy,
    carry_over_settings,
    hidden_values,
    root_template,
    site_request,
)
from tripleo_actions.plan.intake.carry_over_secrets import Arrival
from tripleo_actions.plan.templates.parsing import parse_environment_data
from tripleo_actions.sources.git import Committed
from tripleo_actions.store.checkout import Checkout


def create(call: Call, edit: Edit, intake: Intake) -> Outcome:
    filled = intake.fetch is None
    with open_plans(call).starting(
        edit.container, call.task_key, filled=filled, dry_run=edit.dry_run
    ) as checkout:
        arrived, files = receive_files(intake)
        outcome = _take_in(call, checkout, edit, replace(arrived, creates=True), files)
    if outcome.earlier is None:
        _note_upload(outcome, arrived, files, None)
    taken_over = [] if intake.source is Source.STACK else _list_live_stack_warnings(call, edit.container)
    return replace(outcome, warnings=[*taken_over, *outcome.warnings])


def update(call: Call, edit: Edit, intake: Intake) -> Outcome:
    plans = open_plans(call)
    plans.require(edit.container)
    # Others need not wait for the download.
    arrived, files = receive_files(intake)
    with plans.editing(edit.container) as checkout:
        outcome = _take_in(call, checkout, edit, arrived, files)
    options = {name: getattr(intake, name) for name in ("remove_missing", "keep_settings", "exact")}
    _note_upload(outcome, arrived, files, options)
    return outcome


def _note_upload(outcome: Outcome, intake: Intake, files: Files, options: dict[str, bool] | None) -> None:
    as_push_asks = intake.generate_passwords and intake.layout is None and intake.plan_environment is None
    if intake.pushed and as_push_asks and not outcome.dry_run:
        last_upload.note(
            outcome, site_request.compute_digest(files, intake.request), intake.validate_stack, options
        )


def receive_files(intake: Intake) -> tuple[Intake, Files]:
    """Fetch the files, and take out of them the request that they carry."""
    files = intake.fetch() if intake.fetch else {}
    if intake.whole_plan:
        return intake, files
    request = site_request.Request.within(files).under(intake.request)
    if isinstance(files, Committed):
        request = request.under(site_request.Request(commit=files.commit, dirty=False))
    if intake.plan_environment is not None and request.chooses:
        raise InvalidInput("plan_environment replaces all settings, so it cannot go with other choices.")
    if site_request.REQUEST_FILE in files:
        # The sender has applied .planignore.
        files = {path: content for path, content in files.items() if path != site_request.REQUEST_FILE}
        intake = replace(intake, pushed=True)
    else:
        files = ignore.drop_ignored(files, request.paths)
    if not intake.exact:
        return replace(intake, request=request), files
    if not files:
        raise InvalidInput("exact makes the plan equal to a source, so it needs source_url.")
    return replace(intake, request=request, remove_missing=True, keep_settings=False), files


def _take_in(call: Call, checkout: Checkout, edit: Edit, intake: Intake, files: Files) -> Outcome:
    def bring(current: Plan) -> Plan:
        return arrange_files(current, checkout.last_checked(), files, intake)

    def apply(plan: Plan) -> Plan:
        if not intake.whole_plan:
            current = carry_over_policy.restore_after_direct_edit(checkout.plan, checkout.last_checked())
            plan = apply_request(plan, current, files, intake)
        if intake.generate_passwords:
            plan = make_missing_secrets(call, plan)
        if plan[PLAN_ENVIRONMENT] != files.get(PLAN_ENVIRONMENT):
            plan = carry_over_settings.keep_stored_text_if_equivalent(plan, checkout.plan)
        return replace(plan, compact=intake.layout == "compact") if intake.layout else plan

    def check(plan: Plan) -> None:
        request = intake.request
        if not (files or request.chooses) or compose.is_composed(plan):
            return
        if intake.validate_stack and request.parameters:
            spelling.refuse_parameters(plan, request.parameters)
        hidden_values.refuse_hidden_changes(plan, checkout.plan, request)
        carry_over_settings.refuse_edits_of_generated_files(plan, files, request)
        if request.mode == "replace" and not intake.exact:
            carry_over_settings.refuse_stock_roles(plan, checkout.plan, files, request)

    change = replace(make_change(intake, apply), bring=bring, arrival=_classify_arrival(intake, edit))
    outcome = commit_change(call, checkout, edit, replace(change, last_check=check))
    # First, since a real tree's many warnings must not push these off the list.
    return replace(outcome, warnings=[*_list_warnings(outcome, files, intake), *outcome.warnings])


def make_change(intake: Intake, apply: Callable[[Plan], Plan]) -> Change:
    unvalidated = HeatCheck.REFERENCES if intake.pushed else HeatCheck.NONE
    return Change(
        intake.reason,
        apply,
        whole_files=True,
        heat_check=HeatCheck.DECLARATIONS if intake.validate_stack else unvalidated,
        commit=intake.request.commit,
        dirty=intake.request.dirty,
    )


def _classify_arrival(intake: Intake, edit: Edit) -> Arrival:
    facts = {
        Arrival.EXACT: intake.exact,
        Arrival.STRIPPED: intake.request.stripped,
        Arrival.UP_TO_DATE: intake.pushed and edit.expected_revision is not None,
    }
    return reduce(or_, (flag for flag, holds in facts.items() if holds), Arrival.FILES)


def make_missing_secrets(call: Call, plan: Plan) -> Plan:
    return (make_declared_secrets if compose.is_composed(plan) else make_all_passwords)(call, plan)


def _list_live_stack_warnings(call: Call, name: str) -> list[Problem]:
    # A plan can be made while Heat is away. Its deployment is guarded all the same.
    with suppress(PackError), translate_errors():
        if Stacks(call.cloud).find(name):
            message = (
                f"A stack named {name} exists, and deploying this plan would replace its templates and "
                "values. Preview first, or delete the plan and run adopt_stack, which keeps them."
            )
            return [Problem(message)]
    return []


def _list_warnings(outcome: Outcome, files: Files, intake: Intake) -> Iterator[Problem]:
    before, plan, request = outcome.before, outcome.plan, intake.request
    if not intake.whole_plan:
        yield from root_template.warn_if_undecided(plan)
    if outcome.tree and not compose.is_composed(plan):
        yield from trees.find_undeclared(outcome.tree, list(request.parameters))
    if files and not (intake.whole_plan or compose.is_composed(plan)):
        yield from hidden_values.list_warnings(plan, request)
    if not before:
        return
    yield from carry_over_settings.warn_of_kept_policy(plan, files)
    emptied = PLAN_ENVIRONMENT in files and not parse_environment_data(
        files[PLAN_ENVIRONMENT], PLAN_ENVIRONMENT
    )
    if emptied or intake.plan_environment == {}:
        yield from carry_over_settings.warn_of_empty_file(plan, before)
    if intake.keep_settings and intake.plan_environment is None and is_tree(plan, files, intake):
        if not compose.is_composed(plan):
            yield from carry_over_settings.warn_of_what_stays(plan, files, request)
        yield from carry_over_settings.warn_of_replaced_files(plan, before, files, request)
