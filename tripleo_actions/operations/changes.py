"""The one path of every change: lock, load, apply, validate, render, commit."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, TypeVar, cast

from overcloud_pack import results
from overcloud_pack.errors import PackError, Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.values import are_same
from tripleo_actions import compose
from tripleo_actions.configure import checking
from tripleo_actions.errors import StaleRevision
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.inputs import Edit
from tripleo_actions.operations import asking_heat, input_sources, required_values
from tripleo_actions.operations.passwords import make_declared_secrets
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.plan import inputs, plan_environment
from tripleo_actions.plan.checks import layer_checks, spelling
from tripleo_actions.plan.diff import summary
from tripleo_actions.plan.diff.semantic import MOST_LISTED, diff
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.intake import carry_over_policy
from tripleo_actions.plan.intake.carry_over_secrets import Arrival, carry_over_secrets
from tripleo_actions.plan.intake.unmasking import unmask_plan
from tripleo_actions.plan.secrets import precedence
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.plans import Plans
from tripleo_actions.store.revisions.manifest import Origin

_LONGEST_REASON = 1000

_Result = TypeVar("_Result", bound=results.Change)


class HeatCheck(IntEnum):
    """How far a change is checked. Each includes those before it."""

    NONE = 0
    REFERENCES = 1
    DECLARATIONS = 2
    TREE = 3
    """For a caller that shows Heat's tree, for which its declarations alone will not do."""


@dataclass(frozen=True)
class Change:
    reason: str
    apply: Callable[[Plan], Plan] = lambda plan: plan
    whole_files: bool = False
    """Whether files arrive as they are, so that a role's unknown network is only a warning."""
    heat_check: HeatCheck = HeatCheck.NONE
    bring: Callable[[Plan], Plan] = lambda plan: plan
    """Lays new files over the plan. Its secrets are carried over to them, and then comes `apply`."""
    arrival: Arrival = Arrival.FILES
    takes_inputs: bool = False
    """Whether it brings new values for the plan's inputs, which no other change touches."""
    commit: str | None = None
    dirty: bool | None = None
    last_check: Callable[[Plan], None] = lambda plan: None
    """Refuses what Heat lets pass. It comes last, so that a value which Heat refuses gets Heat's error."""

    @property
    def restores(self) -> bool:
        return Arrival.OLDER in self.arrival


@dataclass(frozen=True)
class Outcome:
    call: Call
    before: Plan
    plan: Plan
    revision: int
    dry_run: bool
    warnings: list[Problem]
    tree: dict[str, Any] | None
    """Heat's tree of parameters, if Heat was asked. It holds the plan's secrets."""
    revision_id: str | None = None
    origin: Origin | None = None
    earlier: Plan | None = None
    """The newest revision that a workflow had made. None if the plan is new."""

    @property
    def changed(self) -> bool:
        return not self.plan.is_same_as(self.before)

    def result(self, done: str) -> results.Change:
        changes = compose.compare_plans(self.before, self.plan) if self.changed else {}
        said = self._summarize(done, changes)
        return {
            # Many clients show only this, so it says that there are warnings.
            "message": f"{said} {summary.summarize_warnings(self.warnings)}".strip(),
            "summary": said,
            "revision": self.revision,
            "revision_id": self.revision_id,
            "changed": self.changed,
            "diff": changes,
            "warnings": [warning.to_dict() for warning in self.warnings[:MOST_LISTED]],
        }

    def _summarize(self, done: str, changes: Mapping[str, Any]) -> str:
        earlier = self.earlier
        if earlier is None:
            changes = {}
        elif not earlier.is_same_as(self.before):
            # Direct edits are taken in with this change.
            changes = diff(earlier, self.plan)
        unchanged = earlier is not None and not self.changed and not changes
        if self.dry_run:
            done = "Dry run: nothing was stored. " + ("Nothing would change." if unchanged else "See diff.")
        elif unchanged:
            done = f"Nothing changed: plan {self.plan.name} is at revision {self.revision}."
        return f"{done} {summary.summarize_diff(changes)}".strip()


def put_beside_tripleos_keys(theirs: Mapping[str, Any] | None, ours: _Result) -> _Result:
    """tripleo-common's action returns a document of the plan, and its callers read that."""
    return cast(_Result, {**(theirs or {}), **ours})


def open_plans(call: Call) -> Plans:
    return Plans(call.cloud.swift, call.credentials.execution_id)


def make_origin(call: Call, reason: str) -> Origin:
    return Origin(
        call.cloud.user_name, call.credentials.execution_id, call.task_key, reason[:_LONGEST_REASON]
    )


def edit_plan(call: Call, edit: Edit, change: Change) -> Outcome:
    with open_plans(call).editing(edit.container) as checkout:
        return commit_change(call, checkout, edit, _also_make_secrets(call, checkout, change))


def commit_change(call: Call, checkout: Checkout, edit: Edit, change: Change) -> Outcome:
    """Make the change under the plan's lock, which the caller holds."""
    origin = replace(
        make_origin(call, edit.reason or change.reason), commit=change.commit, dirty=change.dirty
    )
    carried: list[Problem] = []
    if done := checkout.history.find_made_by(checkout.tip, call.task_key):
        parent = checkout.history.parent(done)
        before, applied = parent.plan if parent else Plan(edit.container), done.plan
        while parent and parent.manifest.outside:
            parent = checkout.history.parent(parent)
        earlier = parent.plan if parent else None
    else:
        require_expected(checkout, edit)
        before, earlier = checkout.plan, checkout.last_checked()
        current = carry_over_policy.restore_after_direct_edit(before, earlier)
        today = current if plan_environment.load_if_valid(current) else earlier
        arrived, carried = carry_over_secrets(
            change.bring(current), before, earlier, change.arrival, _list_stored_revisions(checkout)
        )
        edited = change.apply(arrived) if change.restores else unmask_plan(change.apply(arrived), today)
        applied = carry_over_policy.carry_over(edited, today, going_back=change.restores)
        if not change.takes_inputs:
            applied = inputs.carry_over(applied, earlier or Plan(edit.container))
        if earlier and not change.restores:
            spelling.refuse(applied, tolerated=spelling.find_faults(earlier))
    plan, warnings = validate_and_render(
        applied, None if change.whole_files else before, None if change.restores or done else earlier
    )
    warnings = [
        *carried,
        *precedence.warn_of_changes(plan, earlier),
        *carry_over_policy.list_warnings(before, earlier),
        *warnings,
    ]
    tree = None
    if change.heat_check >= HeatCheck.REFERENCES:
        built = asking_heat.build_request(call, plan)
        warnings += built.warnings
        layer_checks.refuse_new_faults(plan, earlier)
    if change.heat_check >= HeatCheck.DECLARATIONS:
        is_whole = change.heat_check is HeatCheck.TREE
        ask = asking_heat.fetch_whole_tree if is_whole else asking_heat.fetch_declarations
        tree = ask(call, plan, built)
        _check_new_values(call, before, plan, tree)
    if not change.restores:
        checking.check_edits(plan, earlier or Plan(plan.name))
    change.last_check(plan)
    input_sources.refuse_new_cycle(open_plans(call), plan, before)
    warnings += required_values.find_missing(plan, tree, call.cloud.swift.url)
    if done:
        checkout.flush(origin)
    elif not edit.dry_run:
        input_sources.note_use(call.cloud.swift, plan)
        checkout.save(plan, origin)
    number = done.number if done else checkout.number
    warnings = [*checkout.warnings, *_list_exposed_secrets(call, plan), *warnings]
    return Outcome(
        call,
        before,
        plan,
        number,
        edit.dry_run,
        warnings,
        tree,
        checkout.revision_id(number),
        origin,
        earlier,
    )


def record_direct_edits(call: Call, checkout: Checkout) -> list[Problem]:
    """Give direct edits their revision, so that its number means one thing from now on. Returns warnings."""
    if not checkout.direct_edits:
        return []
    unchanged = Change("Render direct edits", whole_files=True)
    return commit_change(
        call, checkout, Edit(checkout.plan.name), _also_make_secrets(call, checkout, unchanged)
    ).warnings


def require_expected(checkout: Checkout, edit: Edit) -> None:
    expected = edit.expected_revision
    current = checkout.revision_id() if isinstance(expected, str) else checkout.number
    if expected in (None, current):
        return
    if (number := str(expected).partition("-")[0]) != str(checkout.number):
        raise StaleRevision(
            f"Plan {edit.container} is at revision {checkout.number}, not {number}. Someone changed it since."
        )
    raise StaleRevision(
        f"Plan {edit.container} is at revision {current}, not {expected}. "
        "It was edited directly in Swift, or made again, since."
    )


def _list_exposed_secrets(call: Call, plan: Plan) -> list[Problem]:
    """A workflow that is started directly cannot hide its input, so the caller can only be told."""
    inputs = dict(call.exposed)
    values = inputs.pop("parameters") if isinstance(inputs.get("parameters"), dict) else {}
    secrets = Secrets(plan)
    warning = (
        "holds a secret, which every member of the project can read in this execution's input. "
        "Delete this execution, and use set_secrets or the overcloud-pack command"
    )
    return [
        Problem(warning, field=secrets.redact_name(name))
        for name, value in (inputs | values).items()
        if not are_same(secrets.redact_value(name, value), value)
    ]


def _check_new_values(call: Call, before: Plan, plan: Plan, tree: dict[str, Any]) -> None:
    """Only new values are checked, so that an old fault does not block the edit that would mend another."""
    old = {}
    with suppress(PackError):
        old = layers.read_values(before)
    new = {
        name: value
        for name, value in layers.read_values(plan).items()
        if value is not None and not are_same(value, old.get(name))
    }
    Stacks(call.cloud).check_values(tree, new, Secrets(plan))


def _also_make_secrets(call: Call, checkout: Checkout, change: Change) -> Change:
    """Also generate the secrets that a direct edit declared."""
    if not checkout.direct_edits:
        return change
    return replace(
        change, apply=lambda plan: make_declared_secrets(call, change.apply(plan), checkout.last_checked())
    )


def _list_stored_revisions(checkout: Checkout) -> Iterator[Plan]:
    for name in checkout.history.lineage(checkout.tip.head) if checkout.tip.head else ():
        with suppress(PackError):
            yield checkout.history.open(name).plan
