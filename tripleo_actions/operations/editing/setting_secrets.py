"""Setting secrets from an upload, so that their values never pass through Mistral."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from overcloud_pack.errors import InvalidInput, NotFound, Problem, suggestion
from overcloud_pack.framework.action import Call
from overcloud_pack.values import differing
from tripleo_actions import compose
from tripleo_actions.heat import tree as trees
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import Change, edit_plan
from tripleo_actions.plan import declared_secrets, environment, layers, rules, secret_file
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store import uploads

_OVER_PASSWORDS = ("derived_parameters", "parameter_defaults")


def set_secrets(
    call: Call, edit: Edit, source_url: str | None, unset: Sequence[str], validate: bool
) -> dict[str, Any]:
    upload = uploads.at(call.cloud.swift, source_url, call.task_key) if source_url else None

    def apply(plan: Plan) -> Plan:
        if not (source_url or unset):
            raise InvalidInput("Give source_url, an upload with the values, or the names to unset.")
        content = upload.read() if upload else None
        values = secret_file.read(content, upload.name) if upload and content is not None else {}
        if both := sorted(values.keys() & {*unset}):
            raise InvalidInput(
                "Invalid input", [Problem("is both set and unset", field=name) for name in both]
            )
        return (_in_composed if compose.is_composed(plan) else _in_passwords)(plan, values, unset)

    outcome = edit_plan(call, edit, Change("Set secrets", apply, ask_heat=validate))
    if upload and not edit.dry_run:
        upload.remove(receipt=not outcome.changed)
    old, new = _stored(outcome.before), _stored(outcome.plan)
    changed = sorted(differing(old, new))
    given = [name for name in changed if name in new]
    warnings = [*outcome.warnings, *_overridden(outcome.plan, given)]
    if outcome.tree and not compose.is_composed(outcome.plan):
        warnings += trees.undeclared(outcome.tree, given)
    message = f"Secrets changed: {len(changed)}." + " Deploy the plan to apply them." * bool(changed)
    return replace(outcome, warnings=warnings).result(message, names=changed)


def _in_passwords(plan: Plan, values: Mapping[str, Any], unset: Sequence[str]) -> Plan:
    """There a name is secret whatever it is, and outlives uploads of the plan's files."""
    settings = environment.load(plan)
    sections = {name: getattr(settings, name) for name in ("passwords", *_OVER_PASSWORDS)}
    _require_removable(plan, unset, {name for section in sections.values() for name in section})
    kept = {
        key: {
            name: value
            for name, value in section.items()
            if name not in unset and (key == "passwords" or name not in values)
        }
        for key, section in sections.items()
    }
    return environment.updated(plan, **kept | {"passwords": {**kept["passwords"], **values}})


def _in_composed(plan: Plan, values: Mapping[str, Any], unset: Sequence[str]) -> Plan:
    changed = compose.set_parameters(plan, {**dict.fromkeys(unset), **values})
    secrets = Secrets(changed)
    if shown := [name for name in differing(_stored(plan), _stored(changed)) if not secrets.is_secret(name)]:
        problems = [Problem("is not hidden; use set_parameters", field=name) for name in shown]
        raise InvalidInput("These would not stay secret", problems)
    return changed


def _require_removable(plan: Plan, names: Sequence[str], known: set[str]) -> None:
    if unknown := [
        Problem(f"is not set{suggestion(name, known)}", field=name) for name in names if name not in known
    ]:
        raise NotFound("Some secrets cannot be unset", unknown)
    if generated := sorted({*names} & {*rules.generated_passwords(plan), *declared_secrets.declared(plan)}):
        problems = [
            Problem("would be generated again; use rotate_passwords", field=name) for name in generated
        ]
        raise InvalidInput("Some secrets cannot be unset", problems)


def _stored(plan: Plan) -> dict[str, Any]:
    if compose.is_composed(plan):
        return layers.values(plan)
    settings = environment.load(plan)
    return settings.passwords | settings.derived_parameters | settings.parameter_defaults


def _overridden(plan: Plan, names: Sequence[str]) -> list[Problem]:
    if compose.is_composed(plan):
        return []
    sources = {name: setting.source for name, setting in layers.settings(plan).items() if name in names}
    return [
        Problem(f"is stored, but has no effect until it is removed from {source}", field=name)
        for name, source in sources.items()
        if source != f"{PLAN_ENVIRONMENT}: passwords"
    ]
