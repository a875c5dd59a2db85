"""A value that was shown masked, and is written back so, keeps its secret."""

import re
from collections.abc import Mapping
from typing import Any

from overcloud_pack.errors import InvalidInput, Problem
from overcloud_pack.values import are_same
from overcloud_pack.yaml_io.yaml_edit import rewrite
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.environments.raw_values import read_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake.todays_secrets import find_counterpart
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK

_OWN_SECTIONS = ("passwords", "derived_parameters", "parameter_defaults")
_MASK = re.compile(rf"(?<!\*){re.escape(MASK)}(?!\*)")


def unmask_values(values: Mapping[str, Any], earlier: Plan | None) -> dict[str, Any]:
    """Leave out the values that, unmasked, are what the plan deploys already."""
    if MASK not in str(values):
        return dict(values)
    stored, secrets = _read_stored(earlier)
    whole = {name: _unmask((name,), value, stored.get(name), secrets) for name, value in values.items()}
    return {
        name: value
        for name, value in whole.items()
        if are_same(value, values[name]) or not are_same(value, stored[name])
    }


def unmask_plan(plan: Plan, earlier: Plan | None) -> Plan:
    """For the masks that come in files: in plan-environment.yaml, or in an enabled environment."""
    if (settings := plan_environment.load_if_valid(plan)) is None:
        return plan
    for path in (PLAN_ENVIRONMENT, *settings.paths):
        if path not in plan or (earlier and earlier.digest(path) == plan.digest(path)):
            continue
        if MASK.encode() in plan[path].replace(b"\0", b"") and (data := read_environment(plan, path)):
            old = (read_environment(earlier, path) if earlier else None) or {}
            plan = plan.changed(
                {
                    path: rewrite(
                        plan[path], _unmask_file(data, old, earlier, moves=path != PLAN_ENVIRONMENT), path
                    )
                }
            )
    return plan


def _unmask_file(
    data: dict[str, Any], old: dict[str, Any], earlier: Plan | None, moves: bool = True
) -> dict[str, Any]:
    stored, secrets = _read_stored(earlier)
    result = dict(data)
    for section in {*_OWN_SECTIONS, *layers.VALUE_SECTIONS} & data.keys():
        if isinstance(values := data[section], dict):
            had = stored | (old[section] if isinstance(old.get(section), dict) else {})
            whole = {name: _unmask((name,), value, had.get(name), secrets) for name, value in values.items()}
            # A mask is no choice of a value, so it must not pin one that comes from elsewhere.
            result[section] = {
                name: value
                for name, value in whole.items()
                if moves
                or name in (old.get(section) or ())
                or are_same(value, values[name])
                or not are_same(value, had[name])
            }
    if isinstance(entries := data.get("environments"), list):
        result["environments"] = [
            {**entry, "data": _unmask_file(entry["data"], {}, earlier)}
            if isinstance(entry, dict) and isinstance(entry.get("data"), dict)
            else entry
            for entry in entries
        ]
    return result


def _read_stored(plan: Plan | None) -> tuple[dict[str, Any], Secrets]:
    return (layers.read_values(plan), Secrets(plan)) if plan and layers.is_readable(plan) else ({}, Secrets())


def _unmask(at: tuple[Any, ...], new: Any, old: Any, secrets: Secrets) -> Any:
    shown = secrets.redact_value(at[-1], old)
    if MASK not in str(new) or are_same(new, old):
        return new
    if are_same(new, shown):
        return old
    if isinstance(new, dict):
        had = old if isinstance(old, dict) else {}
        return {key: _unmask((*at, key), value, had.get(key), secrets) for key, value in new.items()}
    if isinstance(new, list):
        items = old if isinstance(old, list) else []
        return [_unmask(at, item, _find_earlier_item(item, new, items, secrets), secrets) for item in new]
    parts = _MASK.split(str(new))
    hidden = _list_hidden_parts(shown, old)
    if len(parts) == len(hidden) + 1:
        return "".join(part + secret for part, secret in zip(parts, [*hidden, ""], strict=True))
    if len(parts) == 1 or not (hidden or secrets.is_secret(at[-1]) or new == MASK or f":{MASK}@" in new):
        return new
    fault = f"{MASK} is how a secret is shown, and the plan has none here to keep. Give the value itself"
    raise InvalidInput("Invalid parameters", [Problem(fault, field=".".join(map(str, at)))])


def _find_earlier_item(item: Any, new: list[Any], old: list[Any], secrets: Secrets) -> Any:
    """Items that are shown alike keep their order."""
    alike = [earlier for earlier in old if are_same(secrets.redact(earlier), item)]
    rank = next(index for index, other in enumerate([x for x in new if are_same(x, item)]) if other is item)
    if len(alike) == 1 or (isinstance(item, dict) and rank < len(alike)):
        return alike[min(rank, len(alike) - 1)]
    masked = [earlier for earlier in old if not are_same(secrets.redact(earlier), earlier)]
    is_only_one = len(masked) == 1 == sum(MASK in str(other) for other in new)
    return (None if alike else find_counterpart(item, old, secrets)) or (masked[0] if is_only_one else None)


def _list_hidden_parts(shown: Any, whole: Any) -> list[str]:
    """What each mask stands for, in a text that was only partly masked."""
    if not (isinstance(shown, str) and isinstance(whole, str)) or shown in (whole, MASK):
        return []
    first, *rest = _MASK.split(shown)
    hidden, start = [], len(first)
    for index, part in enumerate(rest, 1):
        end = len(whole) - len(part) if index == len(rest) else whole.find(part, start + 1)
        hidden.append(whole[start:end])
        start = end + len(part)
    return hidden
