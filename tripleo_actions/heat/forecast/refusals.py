"""Finds what Heat would refuse only in mid-update, so that it is refused before anything is touched."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from overcloud_pack.errors import Problem
from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.addresses import find_detached, list_given_ports
from tripleo_actions.heat.forecast.changes import Change
from tripleo_actions.heat.forecast.definitions import Node, Scope
from tripleo_actions.heat.forecast.live import Path
from tripleo_actions.heat.forecast.properties import Comparison, Schema, custom_constraint, names_of, value_of
from tripleo_actions.heat.forecast.symbols import Pending, Unknown, digest, is_late, resolve
from tripleo_actions.heat.forecast.walk import Walk
from tripleo_actions.heat.real_resources import VOLUMES, RealResources
from tripleo_actions.heat.request import Request
from tripleo_actions.plan.secrets import Secrets

KEY_PAIR = "nova.keypair"

Named = dict[tuple[str, str], str]
"""Things of the cloud that templates name, each as its constraint and its name or id, and where."""


def list_named_things(walk: Walk) -> Named:
    """Heat looks each up on every update, changed or not. Those that the stack itself makes are left out."""
    world, found, made = walk.verdicts.new, Named(), set[Any]()
    changed = {change.path for change in walk.found.changes}
    for node in filter(None, map(world.at, walk.afterwards)):
        if node.is_file or node.type.startswith("OS::Heat::") or "external_id" in node.written:
            continue
        schema = world.live.stacks.schema(node.type)
        if node.path in changed and node.type != kinds.SERVER:
            made.add(str(value_of(node, "name")))
        for name in names_of(node):
            for place, thing in _named_in(
                node.get(name), schema.get(name) or {}, f"{'/'.join(node.path)}.{name}"
            ):
                found.setdefault(thing, place)
    return {thing: place for thing, place in found.items() if thing[1] not in made}


def check_named_things(walk: Walk, named: Named, secrets: Secrets) -> Iterator[Problem]:
    """Heat checks those of a nested stack only when that stack's turn has come."""
    # Heat's reason quotes the parameter's name, so each is named after its place.
    things = {place: thing for thing, place in named.items()}
    declared = {
        key: [{"type": "string", "constraints": [{"custom_constraint": constraint}]}]
        for key, (constraint, _) in things.items()
    }
    values = {key: value for key, (_, value) in things.items()}
    return map(Problem, walk.old.live.stacks.find_bad_values(declared, values, secrets).values())


def check_immutable_parameters(walk: Walk, secrets: Secrets) -> Iterator[Problem]:
    live, new = walk.old.live, walk.verdicts.new
    stacks: list[tuple[Path, str]] = [((), live.stack.path)] if live.exists else []
    stacks += [(each.path, each.nested) for each in live.resources.values() if each.nested]
    going = {change.path for change in walk.found.changes if change.kind in ("deleted", "replaced")}
    for path, stack in stacks:
        before, after = walk.old.scope_at(path), new.scope_at(path)
        if path not in going and after and (values := dict(_changed_immutables(before, after))):
            declared = {name: {**after.section("parameters")[name], "constraints": []} for name in values}
            template = {"heat_template_version": "rocky", "parameters": declared}
            try:
                live.stacks.preview_update(stack, Request(template, {"parameters": values}, {}), secrets)
            except StackRejected as error:
                yield Problem(error.message, field="/".join(path) or None)


def check_changes(walk: Walk, real: RealResources) -> Iterator[Problem]:
    for change in walk.found.changes:
        node = walk.verdicts.new.at(change.path) if change.kind in ("updated", "replaced") else None
        if node and change.path in walk.old.live.resources:
            reasons = (*_immutable(node, change), *_shrinks(walk, node, change), *_in_use(node, change, real))
            yield from (Problem(reason, field=change.name) for reason in reasons)
    yield from _cut_off(walk, real)


def _named_in(traced: Any, schema: Schema, place: str) -> Iterator[tuple[str, tuple[str, str]]]:
    inner, constraint = schema.get("schema") or {}, custom_constraint(schema)
    # Those without a dot only check a value's form.
    asks_service = constraint is not None and "." in constraint
    if isinstance(traced, Unknown) and not is_late(traced) and (inner or asks_service):
        with suppress(Pending):
            traced = resolve(traced)
    if isinstance(traced, dict | list):
        for key, part in traced.items() if isinstance(traced, dict) else enumerate(traced):
            yield from _named_in(part, inner.get(key) or inner.get("*") or {}, f"{place}.{key}")
    elif constraint and asks_service and isinstance(traced, str) and traced:
        yield place, (constraint, traced)


def _changed_immutables(before: Scope | None, after: Scope) -> Iterator[tuple[str, Any]]:
    for name, declared in after.section("parameters").items():
        if isinstance(declared, dict) and declared.get("immutable"):
            with suppress(Pending):
                if not (before and digest(before.parameter(name)) == digest(after.parameter(name))):
                    yield name, resolve(after.parameter(name))


def _immutable(node: Node, change: Change) -> Iterator[str]:
    for changed in change.properties:
        if changed.certain and (node.world.live.stacks.schema(node.type).get(changed.name) or {}).get(
            "immutable"
        ):
            yield f"Heat cannot change its {changed.name}. Rename the resource to replace it"


def _shrinks(walk: Walk, node: Node, change: Change) -> Iterator[str]:
    if node.type == kinds.VOLUME and change.kind == "updated":
        real = walk.verdicts.look_up(walk.old.live.resources[change.path]) or {}
        for size in (each for each in change.properties if each.name == "size"):
            with suppress(TypeError, ValueError):
                if int(size.new) < (has := int(real.get("size", size.old))):
                    yield f"a volume cannot shrink, and this one has {has} GB. Keep its size, or replace it"


def _in_use(node: Node, change: Change, real: RealResources) -> Iterator[str]:
    """Heat makes the new server before it deletes the old one."""
    if node.type == kinds.SERVER and change.kind == "replaced" and change.certain:
        for mapping in (
            *(value_of(node, "block_device_mapping") or ()),
            *(value_of(node, "block_device_mapping_v2") or ()),
        ):
            volume = real.find(VOLUMES, str(mapping["volume_id"])) if mapping.get("volume_id") else None
            holders = [each["server_id"] for each in (volume or {}).get("attachments", ())]
            if volume and change.physical_id in holders and not volume.get("multiattach"):
                yield (
                    f"would be replaced ({change.cause}), but its replacement cannot have volume "
                    f"{volume.get('name') or volume['id']} while the old server does. "
                    "Deploy once without the server, and then with it"
                )


def _cut_off(walk: Walk, real: RealResources) -> Iterator[Problem]:
    """Heat takes a server's ports before it makes the replacement, and an undo does not give them back."""
    live = walk.old.live
    for path in () if live.stack.settled else walk.found.staying:
        server, node = live.resources[path], walk.verdicts.new.at(path)
        if node and node.type == kinds.SERVER and walk.verdicts.look_up(server):
            had = Comparison(server, None, node, real).old_value("networks")
            kept = list_given_ports(had) & list_given_ports(value_of(node, "networks"))
            for port in find_detached(server.physical_id, kept, real):
                command = f"openstack server add port {server.physical_id} {port}"
                yield Problem(
                    f"has lost a port, which Heat would not give back. Run `{command}`", field=server.name
                )
