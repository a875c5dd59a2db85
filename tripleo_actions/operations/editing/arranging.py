"""Lays new files and a push's choices over a plan. It asks no service."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from overcloud_pack.errors import InvalidInput, Problem
from tripleo_actions import compose
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import inputs, plan_environment, rules
from tripleo_actions.plan.checks import spelling
from tripleo_actions.plan.files import CAPABILITIES_MAP, PLAN_ENVIRONMENT, Files, Plan
from tripleo_actions.plan.intake import (
    carry_over_policy,
    carry_over_secrets,
    carry_over_settings,
    last_push,
    root_template,
    site,
    site_request,
)
from tripleo_actions.plan.intake.unmasking import unmask_values
from tripleo_actions.plan.secrets import generation, missing_secrets
from tripleo_actions.plan.topology import counts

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
    counts.check(plan, request.parameters)
    if compose.is_composed(plan):
        values = unmask_values(request.parameters, plan)
        return compose.set_parameters(plan, values) if values else plan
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
    is_whole = is_tree(plan, files, intake) or (request.mode == "replace" and bool(files))
    if intake.creates and not files:
        source, current = plan_environment.load_if_valid(current), Plan(plan.name)
    elif intake.exact or (source and not intake.keep_settings and request.mode != "edit"):
        current = Plan(plan.name)
    return last_push.apply_push(plan, current, source, request, is_whole)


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


def _overlay_files(current: Plan, files: Files, intake: Intake) -> Plan:
    own = current.keys() - current.rendering.outputs - (set() if intake.exact else {PLAN_ENVIRONMENT})
    changes: dict[str, bytes | None] = {
        **dict.fromkeys(own if intake.remove_missing and files else ()),
        **files,
    }
    if intake.keep_settings and files:
        changes |= carry_over_settings.select_sites_files(current, files)
        if is_tree(current, files, intake):
            changes |= carry_over_settings.select_sites_roles_and_networks(current, files, intake.request)
    return current.overlay(changes | dict.fromkeys(intake.request.absent))


def is_tree(plan: Plan, files: Files, intake: Intake) -> bool:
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
