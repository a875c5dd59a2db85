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
from tripleo_actions.heat.forecast.properties import Comparison, get_value
from tripleo_actions.heat.forecast.symbols import Pending, compute_digest, resolve
from tripleo_actions.heat.forecast.walk import Walk
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.real_resources import VOLUMES, Entry, RealResources
from tripleo_actions.plan.secrets.masking import Secrets


def check_immutable_parameters(walk: Walk, secrets: Secrets) -> Iterator[Problem]:
    live, new = walk.old.live, walk.verdicts.new
    stacks: list[tuple[Path, str]] = [((), live.stack.path)] if live.exists else []
    stacks += [(resource.path, resource.nested) for resource in live.resources.values() if resource.nested]
    going = {change.path for change in walk.found.changes if change.kind in ("deleted", "replaced")}
    for path, stack in stacks:
        before, after = walk.old.find_scope_at(path), new.find_scope_at(path)
        if path not in going and after and (values := dict(_find_changed_immutables(before, after))):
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
            thing = walk.verdicts.look_up(walk.old.live.resources[change.path]) or {}
            reasons = (
                *_find_immutable(node, change),
                *_find_shrinks(thing, node, change, real),
                *_find_in_use(node, change, real),
            )
            yield from (Problem(reason, field=change.name) for reason in reasons)
    yield from _cut_off(walk, real)


def _find_changed_immutables(before: Scope | None, after: Scope) -> Iterator[tuple[str, Any]]:
    for name, declared in after.section("parameters").items():
        if isinstance(declared, dict) and declared.get("immutable"):
            with suppress(Pending):
                if not (
                    before and compute_digest(before.parameter(name)) == compute_digest(after.parameter(name))
                ):
                    yield name, resolve(after.parameter(name))


def _find_immutable(node: Node, change: Change) -> Iterator[str]:
    for changed in change.properties:
        if changed.certain and (node.world.live.stacks.schema(node.type).get(changed.name) or {}).get(
            "immutable"
        ):
            yield f"Heat cannot change its {changed.name}. Rename the resource to replace it"


def _find_shrinks(thing: Entry, node: Node, change: Change, real: RealResources) -> Iterator[str]:
    new = {
        property_change.name: property_change.new
        for property_change in change.properties
        if change.kind == "updated"
    }
    if (
        node.type == kinds.VOLUME
        and str(new.get("size")).isdecimal()
        and int(new["size"]) < thing.get("size", 0)
    ):
        yield f"a volume cannot shrink, and this one has {thing['size']} GB. Keep its size, or replace it"
    # A server that boots from a volume has no image, and no disk of its flavor's.
    if node.type == kinds.SERVER and "flavor" in new and thing.get("image"):
        has, wants = real.flavor(thing["flavor"].get("id")), real.flavor(new["flavor"])
        if has and wants and 0 < wants["disk"] < has["disk"]:
            yield f"its disk cannot shrink from {has['disk']} to {wants['disk']} GB, unless it is replaced"


def _find_in_use(node: Node, change: Change, real: RealResources) -> Iterator[str]:
    """Heat makes the new server before it deletes the old one."""
    if node.type == kinds.SERVER and change.kind == "replaced" and change.certain:
        for mapping in (
            *(get_value(node, "block_device_mapping") or ()),
            *(get_value(node, "block_device_mapping_v2") or ()),
        ):
            volume = real.find(VOLUMES, str(mapping["volume_id"])) if mapping.get("volume_id") else None
            holders = [attachment["server_id"] for attachment in (volume or {}).get("attachments", ())]
            if volume and change.physical_id in holders and not volume.get("multiattach"):
                yield (
                    f"would be replaced ({change.cause}), but its replacement cannot have volume "
                    f"{volume.get('name') or volume['id']} while the old server does. "
                    "Deploy once without the server, and then with it"
                )


def _cut_off(walk: Walk, real: RealResources) -> Iterator[Problem]:
    """Heat takes a server's ports before it makes the replacement, and an undo does not give them back."""
    live = walk.old.live
    for path in () if live.stack.is_complete else walk.found.staying:
        server, node = live.resources[path], walk.verdicts.new.at(path)
        if node and node.type == kinds.SERVER and walk.verdicts.look_up(server):
            had = Comparison(server, None, node, real).old_value("networks")
            kept = list_given_ports(had) & list_given_ports(get_value(node, "networks"))
            for port in find_detached(server.physical_id, kept, real):
                command = f"openstack server add port {server.physical_id} {port}"
                yield Problem(
                    f"has lost a port, which Heat would not give back. Run `{command}`", field=server.name
                )
