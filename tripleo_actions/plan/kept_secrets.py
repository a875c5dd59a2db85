"""Secrets stay in a plan when the files that arrive lack them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from overcloud_pack.errors import PackError, Problem, named
from overcloud_pack.values import same
from tripleo_actions.plan import environment, layers, own_passwords
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.keeping import VALUE_SECTIONS
from tripleo_actions.plan.parsed import parsed
from tripleo_actions.plan.secrets import Secrets, without_secrets
from tripleo_actions.plan.yaml_edit import rewrite


def with_secrets_of(plan: Plan, earlier: Plan, in_place: bool = False) -> Plan:
    """Put back each secret value that `earlier` deploys and `plan` lacks. Both are rendered.

    A value that left an environment goes under `passwords`, so that nobody's file is rewritten. One inside a
    map or a list cannot, and goes back into its file, as all do with `in_place`.
    """
    try:
        old_values = layers.settings(earlier)
    except PackError:
        return plan
    secrets, old = Secrets(earlier, plan), environment.load(earlier)
    plan = _with_unstripped_files(plan, earlier)
    new = environment.load(plan)
    own = {part: restored(getattr(new, part), getattr(old, part), secrets) for part in VALUE_SECTIONS}
    plan = environment.updated(plan, **own, **_inline_environments(new, old, secrets))
    given = {name for layer in layers.environments(plan) for name in _values(layer.data)}
    moved = {
        name: setting.value
        for name, setting in old_values.items()
        if name not in given and setting.source in {layer.source for layer in layers.environments(earlier)}
        if not (in_place or secrets.stripped({name: setting.value}))
    }
    files = {
        path: rewrite(
            plan[path], _restored_environment(data, parsed(earlier, path), secrets, {*given, *moved}), path
        )
        for path in {*new.paths} & {*old.paths} - plan.rendering.outputs
        if isinstance(data := parsed(plan, path) or {}, dict) and parsed(earlier, path)
        if plan.digest(path) != earlier.digest(path)
    }
    plan = environment.updated(plan.changed(files), passwords=new.passwords | moved)
    # If one comes back to an environment, that value is wanted.
    return own_passwords.preferring(plan, moved.keys() - old.passwords.keys())


def restored(new: Any, old: Any, secrets: Secrets, replacing: bool = False) -> Any:
    """`new`, with the secrets of `old` where it has none. With `replacing`, also where it has others."""
    if isinstance(new, list) and isinstance(old, list):
        return [restored(item, _counterpart(item, old, secrets), secrets, replacing) for item in new]
    if not (isinstance(new, dict) and isinstance(old, dict)):
        return new
    plain = secrets.stripped(old)
    result = {key: restored(value, old.get(key), secrets, replacing) for key, value in new.items()}
    return result | {
        key: value for key, value in old.items() if key not in plain and (replacing or key not in new)
    }


def warnings(plan: Plan, arrived: Plan) -> Iterator[Problem]:
    """Say which secrets stayed where that could surprise. `arrived` is `plan` before they were put back."""
    now, sent = environment.load(plan), environment.load(arrived)
    if moved := [name for name, value in now.passwords.items() if not same(value, sent.passwords.get(name))]:
        message = f"no environment sets these secrets any more, so they stay here: {named(moved)}"
        yield Problem(message, PLAN_ENVIRONMENT, field="passwords")
    kept = {name: value for part in VALUE_SECTIONS for name, value in getattr(now, part).items()}
    for layer in layers.environments(plan):
        for name, value in _values(layer.data).items():
            if name in kept.keys() - {*sent.parameter_defaults, *sent.derived_parameters} and not same(
                value, kept[name]
            ):
                message = "the plan's own secret stays, and hides this value. Unset it to use this one"
                yield Problem(message, layer.file, field=name)


def _with_unstripped_files(plan: Plan, earlier: Plan) -> Plan:
    """A file that was pulled without its secrets, and not edited, is the stored one."""
    with suppress(PackError):
        stripped = without_secrets(earlier)
        paths = (path for path in environment.load(earlier).paths if path in plan)
        return plan.changed(
            {path: earlier[path] for path in paths if plan.digest(path) == stripped.digest(path)}
        )
    return plan


def _inline_environments(
    new: environment.PlanEnvironment, old: environment.PlanEnvironment, secrets: Secrets
) -> dict[str, Any]:
    entries = restored(new.entries, old.entries, secrets)
    return {} if same(entries, new.entries) else {"environments": entries}


def _restored_environment(
    new: dict[str, Any], old: Any, secrets: Secrets, settled: set[str]
) -> dict[str, Any]:
    """`settled` names have their value somewhere already."""
    result = dict(new)
    for section in layers.VALUE_SECTIONS:
        own = new.get(section) or {}
        earlier = {
            name: value
            for name, value in (old.get(section) or {}).items()
            if name in own or name not in settled
        }
        if values := restored(own, earlier, secrets):
            result[section] = values
    return result


def _counterpart(item: Any, old: list[Any], secrets: Secrets) -> Any:
    """An item's earlier self: the one that is equal but for secrets, or else the one of its name."""
    if not isinstance(item, dict):
        return None
    maps, plain = [each for each in old if isinstance(each, dict)], secrets.stripped(item)
    equal = (each for each in maps if same(secrets.stripped(each), plain))
    namesakes = (each for each in maps if "name" in item and each.get("name") == item["name"])
    return next(equal, None) or next(namesakes, None)


def _values(data: Any) -> dict[str, Any]:
    return {
        name: value for section in layers.VALUE_SECTIONS for name, value in (data.get(section) or {}).items()
    }
