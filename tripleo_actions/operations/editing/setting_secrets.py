"""Setting secrets from an upload, so that their values never pass through Mistral."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput, LimitExceeded, NotFound, Problem, suggest_name
from overcloud_pack.framework.action import Call
from overcloud_pack.values import are_same, find_differing
from tripleo_actions import compose
from tripleo_actions.heat.validation import tree as trees
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, HeatCheck, edit_plan
from tripleo_actions.operations.passwords import read_in_effect
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.checks import spelling
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.intake.last_push import VALUES, note_edits
from tripleo_actions.plan.intake.unmasking import unmask_values
from tripleo_actions.plan.secrets import declared_secrets, missing_secrets, precedence, secret_file
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store import uploads

_OVER_PASSWORDS = ("derived_parameters", "parameter_defaults")


def set_secrets(
    call: Call, edit: Edit, source_url: str | None, unset: Sequence[str], validate: bool
) -> results.SecretsSet:
    upload = uploads.open_upload(call.cloud.swift, source_url, call.task_key) if source_url else None

    typed: dict[str, Any] = {}

    def apply(plan: Plan) -> Plan:
        if not (source_url or unset):
            raise InvalidInput("Give source_url, an upload with the values, or the names to unset.")
        values = _read_values(upload) if upload else {}
        if both := sorted(values.keys() & {*unset}):
            raise InvalidInput(
                "Invalid input", [Problem("is both set and unset", field=name) for name in both]
            )
        typed.update(unmask_values(values, plan))
        if validate and not compose.is_composed(plan):
            spelling.refuse_parameters(plan, typed.keys() - _read_stored(plan).keys())
        lacking = missing_secrets.read_list(plan)
        plan = missing_secrets.write_list(plan, (entry for entry in lacking if entry.name not in unset))
        stored = [
            name
            for name in unset
            if name in _read_stored(plan) or name not in {entry.name for entry in lacking}
        ]
        return (_set_in_composed if compose.is_composed(plan) else _set_in_passwords)(plan, typed, stored)

    def check(plan: Plan) -> None:
        if compose.is_composed(plan):
            return
        deployed = layers.read_values(plan)
        if lost := [name for name, value in typed.items() if not are_same(deployed.get(name), value)]:
            fault = "would be merged with an environment's map. Take it out of that environment first"
            raise InvalidInput(
                "Some secrets would not take effect", [Problem(fault, field=name) for name in lost]
            )

    outcome = edit_plan(
        call,
        edit,
        Change(
            "Set secrets",
            apply,
            heat_check=HeatCheck.DECLARATIONS if validate else HeatCheck.NONE,
            last_check=check,
        ),
    )
    if upload and not edit.dry_run:
        upload.remove(receipt=not outcome.changed)
    old, new = _read_stored(outcome.before), _read_stored(outcome.plan)
    changed = sorted(
        {
            *find_differing(old, new),
            *find_differing(read_in_effect(outcome.before), read_in_effect(outcome.plan)),
        }
    )
    warnings = list(outcome.warnings)
    if outcome.tree and not compose.is_composed(outcome.plan):
        warnings += trees.find_undeclared(outcome.tree, [name for name in changed if name in new])
    message = f"Secrets changed: {len(changed)}." + (" Deploy the plan to apply them." if changed else "")
    return {**replace(outcome, warnings=warnings).result(message), "names": changed}


def _read_values(upload: uploads.Upload) -> dict[str, Any]:
    """Errors do not name the object, which a client has named at random."""
    try:
        content = upload.read()
    except LimitExceeded:
        raise LimitExceeded(f"With their names, the values are over {uploads.MAX_BYTES} bytes.") from None
    return {} if content is None else secret_file.read(content, "the upload")


def _set_in_passwords(plan: Plan, values: Mapping[str, Any], unset: Sequence[str]) -> Plan:
    """There a name is secret whatever it is, and outlives uploads of the plan's files."""
    settings = plan_environment.load(plan)
    sections = {name: getattr(settings, name) for name in ("passwords", *_OVER_PASSWORDS)}
    _require_removable(plan, unset, {name for section in sections.values() for name in section})
    kept = {
        key: {name: value for name, value in section.items() if name not in unset}
        for key, section in sections.items()
    }
    # An environment goes on winning over a stored password that has not changed.
    unchanged = [
        name
        for name in values.keys() & settings.passwords_from_environments
        if are_same(values[name], settings.passwords.get(name))
    ]
    # The next push would bring its own value back, unless that has been overridden in its place.
    record = settings.last_push or plan_environment.LastPush()
    pushed = values.keys() & {
        *record.files.get(VALUES, ()),
        *record.flags.get(VALUES, ()),
        *record.overridden,
    }
    changed = precedence.put_in_force(plan_environment.update(plan, **kept), values, [*unchanged, *pushed])
    changed = note_edits(changed, plan, frozenset((VALUES, name) for name in pushed))
    return precedence.mark_chosen(changed, values, no_longer=unset)


def _set_in_composed(plan: Plan, values: Mapping[str, Any], unset: Sequence[str]) -> Plan:
    changed = compose.set_parameters(plan, {**dict.fromkeys(unset), **values})
    secrets = Secrets(changed)
    if shown := [
        name
        for name in find_differing(_read_stored(plan), _read_stored(changed))
        if not secrets.is_secret(name)
    ]:
        problems = [Problem("is not hidden; use set_parameters", field=name) for name in shown]
        raise InvalidInput("These would not stay secret", problems)
    return changed


def _require_removable(plan: Plan, names: Sequence[str], known: set[str]) -> None:
    if unknown := [
        Problem(f"is not set{suggest_name(name, known)}", field=name) for name in names if name not in known
    ]:
        raise NotFound("Some secrets cannot be unset", unknown)
    if generated := sorted(
        {*names} & {*precedence.get_generated_passwords(plan), *declared_secrets.read_declared(plan)}
    ):
        problems = [
            Problem("would be generated again; use rotate_passwords", field=name) for name in generated
        ]
        raise InvalidInput("Some secrets cannot be unset", problems)


def _read_stored(plan: Plan) -> dict[str, Any]:
    if compose.is_composed(plan):
        return layers.read_values(plan)
    settings = plan_environment.load(plan)
    return settings.passwords | settings.derived_parameters | settings.parameter_defaults
