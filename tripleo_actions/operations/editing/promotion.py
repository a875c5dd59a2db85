"""Moving a tested revision's files from one plan to another."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput, Problem, join_names
from overcloud_pack.framework.action import Call
from overcloud_pack.yaml_io.yaml_edit import rewrite
from tripleo_actions import compose
from tripleo_actions.compose import layout
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, HeatCheck, edit_plan, open_plans
from tripleo_actions.operations.passwords import make_declared_secrets
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.plan import plan_environment, render
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake import carry_over_settings, site, site_request, upgrade
from tripleo_actions.plan.intake.carry_over_secrets import Arrival
from tripleo_actions.plan.intake.todays_secrets import Renewal
from tripleo_actions.plan.secrets import missing_secrets
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.templates.parsing import parse_file

# These parts of plan-environment.yaml describe the files, and go with them.
_WITH_THE_FILES = ("template", "generated_secrets")


def promote(call: Call, edit: Edit, source: str, revision: int | None, validate: bool) -> results.Promoted:
    if source == edit.container:
        raise InvalidInput("A plan cannot be promoted to itself. To go back to a revision, use rollback.")
    open_plans(call).require(edit.container)
    checkout = open_plans(call).read(source)
    tested, number = validate_and_render(checkout.at(revision))[0], revision or checkout.number

    # A direct edit has no manifest yet, and no commit.
    recorded = (
        checkout.head and number <= checkout.head.number and checkout.history.find(checkout.head.name, number)
    )
    commit, dirty = (recorded.manifest.commit, recorded.manifest.dirty) if recorded else (None, None)
    reason = f"Promote revision {number} of plan {source}"
    change = Change(
        reason,
        lambda plan: _list_missing_secrets(make_declared_secrets(call, plan), tested),
        bring=lambda current: promote_files(render.generate(current), tested),
        # A composed plan keeps all its values, and of those only the ones that the new files declare.
        arrival=Arrival.FILES if compose.is_composed(tested) else Arrival.PROMOTED,
        whole_files=True,
        heat_check=HeatCheck.DECLARATIONS if validate else HeatCheck.NONE,
        commit=commit,
        dirty=dirty,
    )
    outcome = edit_plan(call, edit, change)
    message = (
        f"Plan {edit.container} has the files of revision {number} of plan {source}. "
        "Its stack changes only when you deploy."
    )
    warnings = [*_list_differences(outcome.plan, tested), *outcome.warnings]
    return {**replace(outcome, warnings=warnings).result(message), "source_revision": number}


def promote_files(own: Plan, tested: Plan) -> Plan:
    """The tested plan's files, with this one's choice of environments and its values."""
    if compose.is_composed(own) != compose.is_composed(tested):
        raise InvalidInput(f"Only one of the plans {own.name} and {tested.name} is composed.")
    kept = {
        path: own[path]
        for path in (PLAN_ENVIRONMENT, *_list_own_roles_and_networks(own, tested))
        if path in own
    }
    files = {
        **carry_over_settings.select_sites_files(own, tested),
        **kept,
        **_choose_environments(own, tested),
    }
    if layers.is_readable(own):
        files = Renewal(tested, own).renew_copies() | files
    plan = replace(tested, name=own.name, compact=own.compact).overlay(files)
    described = plan_environment.read_document(tested)
    plan = plan_environment.update(plan, **{key: described.get(key) for key in _WITH_THE_FILES})
    return upgrade.keep_what_is_used(plan, own)


def _list_own_roles_and_networks(own: Plan, tested: Plan) -> list[str]:
    """Those that this plan took from another file than the tested one did."""
    return [
        meta
        for meta, path in site.read_taken_from(own).items()
        if path != site.read_taken_from(tested).get(meta)
    ]


def _choose_environments(own: Plan, tested: Plan) -> dict[str, bytes]:
    """No secret of the tested plan comes along."""
    secrets, mine, theirs = (
        Secrets(own, tested),
        plan_environment.load(own).paths,
        plan_environment.load(tested).paths,
    )
    files = {}
    for path in {*mine, *theirs} & tested.keys() - tested.rendering.outputs:
        if own.digest(path) == tested.digest(path) or not isinstance(data := parse_file(tested, path), dict):
            continue
        old = (parse_file(own, path) if path in mine else None) or {}
        new = dict(data)
        for section in layers.VALUE_SECTIONS:
            given = data.get(section) or {}
            values = secrets.stripped(given) if path in theirs else given
            if compose.is_composed(own) and path == layout.ENVIRONMENT:
                values = _choose_composed_values(tested, values, old.get(section) or {})
            if values or given:
                new[section] = values
        files[path] = rewrite(tested[path], new, path)
    return files


def _list_missing_secrets(plan: Plan, tested: Plan) -> Plan:
    """A shared environment has a secret that this plan lacks, so a template's default must not stand in."""
    plan, secrets = render.generate(plan), Secrets(tested)
    values, mine = layers.read_values(plan), plan_environment.load(plan).paths
    lacking = [
        missing_secrets.Missing(name, setting.source)
        for name, setting in layers.read_settings(tested).items()
        if setting.source in mine and name not in values and setting.value not in layers.EMPTY
        if not secrets.stripped({name: setting.value})
    ]
    return missing_secrets.write_list(plan, [*missing_secrets.read_list(plan), *lacking]) if lacking else plan


def _choose_composed_values(tested: Plan, theirs: dict[str, Any], mine: dict[str, Any]) -> dict[str, Any]:
    """A composed plan keeps its values in its environment. Only a new parameter takes the tested value."""
    declared = layout.read(tested, layout.MASTER)["parameters"]
    return {name: value for name, value in (theirs | mine).items() if name in declared}


def _list_differences(plan: Plan, tested: Plan) -> Iterator[Problem]:
    """What was in force in the test, and is not here."""
    mine = plan_environment.load(plan).paths
    if unused := [path for path in plan_environment.load(tested).paths if path not in mine]:
        message = f"plan {tested.name} also uses {join_names(unused)}, and this plan does not"
        yield Problem(message, PLAN_ENVIRONMENT, field="environments")
    for meta in _list_own_roles_and_networks(plan, tested):
        if plan.digest(meta) != tested.digest(meta):
            yield Problem(f"stays this plan's own, from {site.read_taken_from(plan)[meta]}", meta)
    for path in mine:
        if path not in tested and not path.startswith(site_request.FOLDER):
            yield Problem(f"plan {tested.name} has no such file, so this plan's is kept", path)
