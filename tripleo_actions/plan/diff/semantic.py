"""What differs between two states of a plan: by meaning first, then file by file."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from overcloud_pack.errors import PackError
from overcloud_pack.values import find_differing
from tripleo_actions.plan import inputs, plan_environment, policy, rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Plan
from tripleo_actions.plan.secrets import generation, precedence
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.templates.template_parameters import read_defaults
from tripleo_actions.plan.topology import networks, roles

# Keeps the diff of a whole new tree well under Mistral's limit on a result.
MOST_LISTED = 500
_TELLING = ("ip_subnet", "ipv6_subnet", "vlan")


def diff(before: Plan, after: Plan) -> dict[str, Any]:
    """Only what differs is present, so equal plans give an empty map. Secrets are masked."""
    secrets = Secrets(before, after)
    switches = all(map(plan_environment.load_if_valid, (before, after))) and rules.read_rules(
        before
    ) != rules.read_rules(after)
    parts: dict[str, Callable[[], Any]] = {
        "rules": lambda: (
            {"old": rules.read_rules(before), "new": rules.read_rules(after)} if switches else {}
        ),
        "policy": lambda: _compare_policy(before, after),
        "roles": lambda: _compare_named_lists(before, after, ROLES_DATA, roles.load, secrets),
        "networks": lambda: _compare_named_lists(before, after, NETWORK_DATA, networks.load, secrets),
        "environments": lambda: _compare_environments(before, after),
        "parameters": lambda: _compare_parameters(before, after, secrets, switches),
        "resource_registry": lambda: compare_maps(
            _read_registry(before, switches), _read_registry(after, switches), Secrets()
        ),
    }
    found = {}
    for name, compare in parts.items():
        # A revision that records a broken direct edit has no meaning, but its files still compare.
        with suppress(PackError):
            found[name] = compare()
    paths = {path for path in {*before, *after} if before.digest(path) != after.digest(path)}
    generated = before.rendering.outputs | after.rendering.outputs
    found["files"] = _compare_files(before, after, paths - generated)
    found["generated_files"] = _compare_files(before, after, paths & generated)
    if before.compact != after.compact:
        found["layout"] = {"old": before.layout, "new": after.layout}
    return _keep_present(found)


def _compare_named_lists(
    before: Plan, after: Plan, path: str, load: Callable[[Plan], list[dict[str, Any]]], secrets: Secrets
) -> dict[str, Any]:
    if before.digest(path) == after.digest(path):
        return {}
    old, new = ({entry["name"]: entry for entry in load(plan)} for plan in (before, after))
    changed = {name: _compare_fields(old[name], new[name], secrets) for name in new if name in old}
    added_as = {
        name: secrets.redact({key: entry[key] for key in _TELLING if key in entry})
        for name, entry in new.items()
        if name not in old and path == NETWORK_DATA
    }
    details = {"changed": _keep_present(changed), "added_as": _keep_present(added_as)}
    return _keep_present({**_compare_membership(list(old), list(new)), **details})


def _compare_environments(before: Plan, after: Plan) -> dict[str, Any]:
    old, new = (plan_environment.load(plan).paths if plan else [] for plan in (before, after))
    return _keep_present(_compare_membership(old, new))


def _compare_membership(old: list[str], new: list[str]) -> dict[str, Any]:
    reordered = [name for name in old if name in new] != [name for name in new if name in old]
    return {
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
        "order": new if reordered else None,
    }


def compare_maps(old: Mapping[str, Any], new: Mapping[str, Any], secrets: Secrets) -> dict[str, Any]:
    common = [name for name in new if name in old]
    return _keep_present(
        {
            "added": secrets.redact({name: value for name, value in new.items() if name not in old}),
            "removed": secrets.redact({name: value for name, value in old.items() if name not in new}),
            "changed": _compare_fields(
                {name: old[name] for name in common}, {name: new[name] for name in common}, secrets
            ),
        }
    )


def _compare_fields(old: Mapping[str, Any], new: Mapping[str, Any], secrets: Secrets) -> dict[str, Any]:
    return {
        secrets.redact_name(key): {
            "old": secrets.redact_value(key, old.get(key)),
            "new": secrets.redact_value(key, new.get(key)),
        }
        for key in find_differing(old, new)
    }


def _compare_policy(before: Plan, after: Plan) -> dict[str, Any]:
    old, new = ((policy.load(plan) if plan else policy.Policy()).model_dump() for plan in (before, after))
    return compare_maps(old, new, Secrets())


def _compare_parameters(before: Plan, after: Plan, secrets: Secrets, switches: bool) -> dict[str, Any]:
    """A TripleO plan gets all its passwords. Those that no template mentions would only be noise."""
    old, new = _read_values(before, switches), _read_values(after, switches)
    generated = (
        precedence.get_generated_passwords(plan).keys() & plan_environment.load(plan).passwords
        for plan in (before, after)
        if plan
    )
    unused = set().union(*generated) & (old.keys() ^ new.keys() if switches else new.keys() - old.keys())
    for path in after:
        if unused:
            unused -= _find_passwords_mentioned(after, path)
    old, new = (
        {name: value for name, value in values.items() if name not in unused} for values in (old, new)
    )
    found = compare_maps(old, new, secrets)
    # A value that comes takes the place of the root template's default, and one that goes leaves it.
    defaults = {
        name: default
        for kind, plan in (("added", before), ("removed", after))
        if kind in found and plan and (root := plan_environment.load(plan).template) in plan
        for name, default in read_defaults(plan, root).items()
        if name in found[kind]
    }
    return _keep_present({**found, "defaults": secrets.redact(defaults)})


@cached(LRUCache(20_000), key=lambda plan, path: plan.digest(path), lock=Lock())
def _find_passwords_mentioned(plan: Plan, path: str) -> frozenset[str]:
    content = plan[path]
    is_template = b"heat_template_version" in content
    return frozenset(name for name in generation.NAMES if is_template and name.encode() in content)


def _read_values(plan: Plan, switches: bool) -> dict[str, Any]:
    """What TripleO's rules add counts only beside a plan that has other rules, and if a template takes it."""
    values = layers.read_values(plan) if plan else {}
    if not switches or rules.is_plain(plan):
        return values
    added = dict.fromkeys(rules.ADDED_NAMES, "(set by each deployment)") | layers.make_tripleos_additions(
        plan, values
    )
    declared = layers.read_declared_types(plan, layers.list_layers(plan))
    return values | {name: value for name, value in added.items() if name in declared}


def _read_registry(plan: Plan, switches: bool) -> Mapping[str, Any]:
    if switches:
        return dict(
            layers.combine(plan, (layer.data for layer in layers.list_layers(plan))).get(
                "resource_registry", {}
            )
        )
    return plan_environment.load(plan).resource_registry if plan else {}


def _compare_files(before: Plan, after: Plan, paths: set[str]) -> dict[str, Any]:
    # The values of inputs show among the parameters.
    before, after = inputs.write_taken(before, {}), inputs.write_taken(after, {})
    kinds = {
        "added": sorted(path for path in paths if path not in before),
        "removed": sorted(path for path in paths if path not in after),
        "changed": sorted(path for path in paths if path in before and path in after),
    }
    unlisted = sum(len(listed[MOST_LISTED:]) for listed in kinds.values())
    return _keep_present(
        {**{kind: listed[:MOST_LISTED] for kind, listed in kinds.items()}, "not_listed": unlisted}
    )


def _keep_present(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part}
