"""Creating and updating a plan from a tree of files."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import reduce
from operator import or_
from typing import Any

from overcloud_pack.errors import InvalidInput, PackError, Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.services.service_errors import translate_errors
from tripleo_actions import compose
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.heat.validation import tree as trees
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, HeatCheck, Outcome, commit_change, open_plans
from tripleo_actions.operations.editing import last_upload
from tripleo_actions.operations.editing.parameters import set_values
from tripleo_actions.operations.passwords import make_all_passwords, make_declared_secrets
from tripleo_actions.plan import inputs, plan_environment, rules
from tripleo_actions.plan.archives import ignore
from tripleo_actions.plan.checks import spelling
from tripleo_actions.plan.files import CAPABILITIES_MAP, PLAN_ENVIRONMENT, Files, Plan
from tripleo_actions.plan.intake import (
    carry_over_policy,
    carry_over_secrets,
    carry_over_settings,
    hidden_values,
    last_push,
    root_template,
    site,
    site_request,
)
from tripleo_actions.plan.intake.carry_over_secrets import Arrival
from tripleo_actions.plan.secrets import generation, missing_secrets
from tripleo_actions.plan.templates.parsing import parse_environment_data
from tripleo_actions.plan.topology import counts
from tripleo_actions.sources.git import Committed
from tripleo_actions.store.checkout import Checkout

_SAMPLE_FOLDER = "plan-samples/openstack/"


class Source(Enum):
    FILES = "a tree, or a few files"
    PLAN = "another plan's files"
    STACK = "the live stack of the plan's name"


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
    exact: bool = False
    """Make the plan equal to the files and the request. Only secrets stay."""
    request: site_request.Request = field(default_factory=site_request.Request)
    source: Source = Source.FILES
    creates: bool = False
    """Whether a new plan was asked for. It may exist all the same."""
    pushed: bool = False
    """Whether the files came with their request, as the command line sends them."""

    @property
    def whole_plan(self) -> bool:
        """Whether the files are taken as they are."""
        return self.source is not Source.FILES

    def as_change(self, apply: Callable[[Plan], Plan]) -> Change:
        unvalidated = HeatCheck.REFERENCES if self.pushed else HeatCheck.NONE
        return Change(
            self.reason,
            apply,
            whole_files=True,
            heat_check=HeatCheck.DECLARATIONS if self.validate_stack else unvalidated,
            commit=self.request.commit,
            dirty=self.request.dirty,
        )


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

    change = replace(intake.as_change(apply), bring=bring, arrival=_classify_arrival(intake, edit))
    outcome = commit_change(call, checkout, edit, replace(change, last_check=check))
    # First, since a real tree's many warnings must not push these off the list.
    return replace(outcome, warnings=[*_list_warnings(outcome, files, intake), *outcome.warnings])


def _classify_arrival(intake: Intake, edit: Edit) -> Arrival:
    facts = {
        Arrival.EXACT: intake.exact,
        Arrival.STRIPPED: intake.request.stripped,
        Arrival.UP_TO_DATE: intake.pushed and edit.expected_revision is not None,
    }
    return reduce(or_, (flag for flag, holds in facts.items() if holds), Arrival.FILES)


def arrange_files(current: Plan, last_checked: Plan | None, files: Files, intake: Intake) -> Plan:
    """The plan with the new files, the request's choices, and what stays of its own settings."""
    plan = _overlay_files(current, files, intake)
    if not plan:
        raise InvalidInput(f"Container {plan.name} is empty. Fill it first, or give source_url.")
    plan = _provide_plan_environment(plan, None if intake.exact else last_checked, intake)
    plan = site.apply_choices(plan, intake.request)
    if files and plan_environment.load_if_valid(current):
        plan = carry_over_settings.drop_lost_environments(
            plan, current, {*intake.request.environments}, files
        )
        if intake.keep_settings and PLAN_ENVIRONMENT in files and intake.plan_environment is None:
            plan = carry_over_settings.keep_settings_of(plan, current)
    plan = _settle_rules(plan, current, last_checked, files, intake)
    if not intake.whole_plan:
        is_named = intake.request.template or PLAN_ENVIRONMENT in files or PLAN_ENVIRONMENT in current
        plan = root_template.detect_root(plan, trust_name=bool(is_named) or not rules.is_plain(plan))
        if files or intake.creates:
            spelling.refuse(plan, tolerated=_find_stored_faults(current, files))
        if (intake.validate_stack or intake.pushed) and (problems := root_template.warn_if_undecided(plan)):
            raise InvalidPlan("The plan has no root template", problems)
    return plan_environment.update(plan, name=plan.name) if intake.rename else plan


def apply_request(plan: Plan, current: Plan, files: Files, intake: Intake) -> Plan:
    """Set the request's values, and settle which of the earlier settings stay."""
    request = intake.request
    plan = _apply_settings(plan, files, request)
    if compose.is_composed(plan):
        return set_values(plan, request.parameters) if request.parameters else plan
    counts.check(plan, request.parameters)
    if not (files or request.chooses or intake.creates):
        return last_push.note_edits(plan, current)
    source = (
        plan_environment.load(carry_over_settings.extract_settings(files))
        if PLAN_ENVIRONMENT in files
        else None
    )
    if source and (
        request.stripped or missing_secrets.read_list(carry_over_settings.extract_settings(files))
    ):
        source = carry_over_secrets.as_if_unstripped(source, plan)
    is_tree = _is_tree(plan, files, intake) or (request.mode == "replace" and bool(files))
    if intake.creates and not files:
        source, current = plan_environment.load_if_valid(current), Plan(plan.name)
    elif intake.exact or (source and not intake.keep_settings and request.mode != "edit"):
        current = Plan(plan.name)
    return last_push.apply_push(plan, current, source, request, is_tree)


def _apply_settings(plan: Plan, files: Files, request: site_request.Request) -> Plan:
    """The system's inputs join those of the files. Any that an earlier push brought go."""
    if not request.settings:
        return plan
    own = plan_environment.read_document(plan).get(inputs.KEY) if PLAN_ENVIRONMENT in files else None
    given = {**(own if isinstance(own, dict) else {}), **request.settings.get(inputs.KEY, {})}
    policy = {"policy": request.settings["policy"]} if "policy" in request.settings else {}
    return plan_environment.update(plan, inputs=given or None, **policy)


def _settle_rules(plan: Plan, current: Plan, last_checked: Plan | None, files: Files, intake: Intake) -> Plan:
    """A new plan records its rules, and no push changes those of a stored one."""
    if intake.whole_plan and PLAN_ENVIRONMENT in files:
        return plan
    stored = current if plan_environment.load_if_valid(current) else last_checked
    if stored is None or (intake.creates and last_checked is None):
        arrived = {*current, *files}
        was_stored = plan_environment.LEGACY_FILE in arrived and PLAN_ENVIRONMENT not in arrived
        return plan if was_stored else rules.record_for_new_plan(plan, {*generation.NAMES})
    plan = carry_over_policy.carry_over(plan, stored)
    if rules.read_rules(plan) != rules.read_rules(stored):
        cause = f"the plan's are {rules.read_rules(stored)}. Switch them with set_rules, or remove this key"
        raise InvalidPlan("A push does not switch rules", [Problem(cause, PLAN_ENVIRONMENT, field=rules.KEY)])
    return plan


def _find_stored_faults(current: Plan, files: Files) -> list[Problem]:
    """What a stored plan has misspelt passes, until its file is sent again."""
    return (
        [problem for problem in spelling.find_faults(current) if problem.file not in files] if files else []
    )


def make_missing_secrets(call: Call, plan: Plan) -> Plan:
    return (make_declared_secrets if compose.is_composed(plan) else make_all_passwords)(call, plan)


def _overlay_files(current: Plan, files: Files, intake: Intake) -> Plan:
    own = current.keys() - current.rendering.outputs - (set() if intake.exact else {PLAN_ENVIRONMENT})
    changes: dict[str, bytes | None] = {
        **dict.fromkeys(own if intake.remove_missing and files else ()),
        **files,
    }
    if intake.keep_settings and files:
        changes |= carry_over_settings.select_sites_files(current, files)
        if _is_tree(current, files, intake):
            changes |= carry_over_settings.select_sites_roles_and_networks(current, files, intake.request)
    return current.overlay(changes | dict.fromkeys(intake.request.absent))


def _is_tree(plan: Plan, files: Files, intake: Intake) -> bool:
    """Whether the files stand for a whole plan, and are not just a few to lay over it."""
    settings = plan_environment.load_if_valid(plan)
    root = intake.request.template or (settings.template if settings else "")
    return bool(files) and (
        intake.remove_missing or PLAN_ENVIRONMENT in files or plan_environment.provides(files, root)
    )


def _provide_plan_environment(plan: Plan, earlier: Plan | None, intake: Intake) -> Plan:
    if intake.plan_environment is not None:
        plan = plan_environment.replace_document(plan, intake.plan_environment)
    elif earlier and PLAN_ENVIRONMENT not in plan:
        plan = plan.changed({PLAN_ENVIRONMENT: earlier[PLAN_ENVIRONMENT]})
    plan = compose.adopt(_take_sample_files(plan))
    return plan_environment.provide(plan, rules.is_tripleo_tree(plan) or not intake.creates)


def _take_sample_files(plan: Plan) -> Plan:
    """Some trees keep their meta files only in a folder of samples."""
    if PLAN_ENVIRONMENT in plan and CAPABILITIES_MAP in plan:
        return plan
    samples = {path.removeprefix(_SAMPLE_FOLDER): path for path in plan if path.startswith(_SAMPLE_FOLDER)}
    return plan.changed(
        {name: plan[path] for name, path in samples.items() if name.endswith(".yaml") and name not in plan}
    )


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
    if intake.keep_settings and intake.plan_environment is None and _is_tree(plan, files, intake):
        if not compose.is_composed(plan):
            yield from carry_over_settings.warn_of_what_stays(plan, files, request)
        yield from carry_over_settings.warn_of_replaced_files(plan, before, files, request)
