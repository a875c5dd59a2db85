"""Replacing a plan's base tree with another release of the templates."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput, PackError, Problem
from overcloud_pack.framework.action import Call
from tripleo_actions import compose
from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.validation import tree as trees
from tripleo_actions.inputs import Edit
from tripleo_actions.operations import asking_heat
from tripleo_actions.operations.changes import edit_plan, open_plans
from tripleo_actions.operations.editing import arranging, intake
from tripleo_actions.plan import plan_environment, render, rules
from tripleo_actions.plan.diff.semantic import MOST_LISTED
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Files, Plan
from tripleo_actions.plan.intake import carry_over_settings, last_push, site, site_request
from tripleo_actions.plan.intake import upgrade as releases
from tripleo_actions.plan.topology import counts


def upgrade(call: Call, edit: Edit, wanted: arranging.Intake) -> results.Upgraded:
    open_plans(call).require(edit.container)
    wanted, release = intake.receive_files(wanted)
    request, tried = wanted.request, []

    def apply(current: Plan) -> Plan:
        earlier = _render_if_possible(current)
        plan = _upgrade_files(earlier, release, request)
        tried.append((plan, earlier))
        return intake.make_missing_secrets(call, plan) if wanted.generate_passwords else plan

    try:
        outcome = edit_plan(call, edit, intake.make_change(wanted, apply))
    except StackRejected as error:
        # Heat names one fault. What the release lacks is the likely cause, and all of it is needed to go on.
        missing = releases.report(*tried[0], release).missing if tried else []
        raise StackRejected(error.message, [*error.problems, *missing], error.details) from None
    earlier = _render_if_possible(outcome.before)
    report = releases.report(outcome.plan, earlier, release)
    missing, deprecated, notes = report.missing, report.deprecated, []
    if outcome.tree:
        missing = [*missing, *_list_lost_parameters(call, outcome.plan, earlier, release, outcome.tree)]
        deprecated = [*deprecated, *_list_deprecated_parameters(outcome.plan, release, outcome.tree)]
    else:
        notes = [Problem("Heat was not asked, so parameters were not compared with the release")]
    if (usual := rules.choose_for_files(outcome.plan)) != rules.read_rules(
        outcome.plan
    ) and usual == "tripleo-14":
        notes.append(
            Problem(
                f"The plan keeps its rules. To merge maps as this release does, run set_rules with {usual}"
            )
        )
    message = (
        f"Plan {edit.container} has the new templates. Of what it uses, the release lacks {len(missing)} "
        f"and has deprecated {len(deprecated)}. Its stack changes only when you deploy."
    )
    return {
        **replace(outcome, warnings=[*missing, *deprecated, *notes, *outcome.warnings]).result(message),
        "missing": [problem.to_dict() for problem in missing[:MOST_LISTED]],
        "deprecated": [problem.to_dict() for problem in deprecated[:MOST_LISTED]],
    }


def _upgrade_files(earlier: Plan, release: Files, request: site_request.Request) -> Plan:
    if compose.is_composed(earlier):
        raise InvalidInput(
            f"Plan {earlier.name} is composed, and has no base tree. Upgrade its roles instead."
        )
    root = request.template or plan_environment.load(earlier).template
    if not releases.belongs_to_site(root) and not plan_environment.provides(release, root):
        raise InvalidInput(f"The source has no {root}, so it is no release of this plan's templates.")
    gathered = {
        path: release[path] for path in site.list_files(release)
    } | carry_over_settings.select_sites_files(earlier, release)
    chosen = {path: release[path] for path in request.meta_files.values() if path in release}
    plan = releases.replace_base(earlier, release).overlay(
        {**gathered, **chosen, **dict.fromkeys(request.absent)}
    )
    counts.check(plan, request.parameters)
    plan = site.apply_choices(plan, request)
    if request.chooses:
        plan = last_push.apply_push(plan, earlier, None, request, is_tree=False)
    return releases.keep_what_is_used(plan, earlier.changed(dict.fromkeys(request.absent)))


def _render_if_possible(plan: Plan) -> Plan:
    """A tree that cannot be generated can still be replaced."""
    with suppress(PackError):
        return render.generate(plan)
    return plan


def _list_sites_values(plan: Plan, release: Files) -> Iterator[tuple[layers.Layer, str, str]]:
    """The values that people set. Those of the release's own environments, and generated ones, are not."""
    for layer in layers.list_layers(plan):
        is_own = releases.belongs_to_site(layer.file) or not (
            layer.file in release or layer.file in plan.rendering.outputs
        )
        if is_own and layer.part != "passwords":
            yield from ((layer, part, name) for part in layers.VALUE_SECTIONS for name in layer.section(part))


def _list_lost_parameters(
    call: Call, plan: Plan, earlier: Plan, release: Files, tree: dict[str, Any]
) -> Iterator[Problem]:
    declared, were_declared = trees.collect_declared(tree), None
    with suppress(PackError):
        were_declared = trees.collect_declared(asking_heat.fetch_whole_tree(call, earlier))
    for layer, section, name in _list_sites_values(plan, release):
        if name not in declared and (were_declared is None or name in were_declared):
            yield layer.problem(plan, (section, name), "the release no longer has this parameter")


def _list_deprecated_parameters(plan: Plan, release: Files, tree: dict[str, Any]) -> Iterator[Problem]:
    deprecated = {entry["parameter"] for entry in trees.find_deprecations(tree, {}, [])["deprecated"]}
    for layer, section, name in _list_sites_values(plan, release):
        if name in deprecated:
            yield layer.problem(plan, (section, name), "the release has deprecated this parameter")
