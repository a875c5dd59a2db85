"""Which members a group would have after an update."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

from overcloud_pack.errors import LimitExceeded
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Node
from tripleo_actions.heat.forecast.live import LiveStack, Resource
from tripleo_actions.heat.forecast.symbols import Unknown, compute_digest, resolve_or_none

_MOST_MEMBERS = 100_000


@dataclass(frozen=True)
class Members:
    names: list[str] | None
    """None if Heat learns them only during the update."""
    unknown: list[str] = field(default_factory=list)
    """What a removal policy newly names, although it is neither a member's name nor its id."""


def forecast_members(live: LiveStack, old: Node | None, new: Node, is_new: bool) -> Members:
    """Of a group, a chain or a scaling group. After a failed update, a live one may have no `old`."""
    present = [] if is_new else [child.path[-1] for child in live.children(new.path)]
    try:
        if new.type == kinds.GROUP:
            return _forecast_of_group(live, old, new, None if is_new else present)
        if new.type == kinds.CHAIN:
            return Members([str(index) for index in range(len(resolve_or_none(new.get("resources")) or []))])
        # A scaling group chooses for itself which members go.
        sizes = [int(size) for name in kinds.SIZES if (size := resolve_or_none(new.get(name))) is not None]
        shrinks = bool(sizes and min(sizes) < len(present))
        return Members(None if shrinks or _rolls_past_its_size(old, new, len(present)) else present)
    except (LookupError, TypeError, ValueError):
        same = old and all(
            compute_digest(old.get(name)) == compute_digest(new.get(name)) for name in kinds.SETTINGS
        )
        return Members(present if same and live.stack.is_complete else None)


def _rolls_past_its_size(old: Node | None, new: Node, size: int) -> bool:
    """To keep enough in service Heat then adds members, and in the end drops the oldest."""
    policy = resolve_or_none(new.get("rolling_updates")) or {}
    extra = min(int(policy.get("min_in_service") or 0), size) + min(
        int(policy.get("max_batch_size") or 1), size
    )
    same = (
        old
        and new.world.live.stack.is_complete
        and compute_digest(old.get("resource")) == compute_digest(new.get("resource"))
    )
    return extra > size and not same


def _forecast_of_group(live: LiveStack, old: Node | None, new: Node, present: list[str] | None) -> Members:
    """As Heat numbers them: from 0, past every member that the group has ever removed."""
    given = resolve_or_none(new.get("count"))
    size = 1 if given is None else int(given)
    if size > _MOST_MEMBERS:
        raise LimitExceeded(f"Group {'/'.join(new.path)} would have more than {_MOST_MEMBERS} members.")
    policies = resolve_or_none(new.get("removal_policies")) or []
    named = [entry for policy in policies for entry in policy.get("resource_list") or []]
    forgets = resolve_or_none(new.get("removal_policies_mode")) == "update"
    if present is None:
        return Members(_number_members(size, {str(entry) for entry in named}))
    if size == len(present) and not named and not forgets and live.stack.is_complete:
        return Members(present)
    return _apply_removals(live, live.resources[new.path], old, size, named, forgets)


def _apply_removals(
    live: LiveStack, group: Resource, old: Node | None, size: int, named: list[Any], forgets: bool
) -> Members:
    attributes = live.group_attributes(group)
    removed = set(attributes.get("removed_rsrc_list") or [])
    names = {name: name for name in (*removed, *(child.path[-1] for child in live.children(group.path)))}
    names = {str(reference): name for name, reference in (attributes.get("refs_map") or {}).items()} | names
    skipped = {names[str(entry)] for entry in named if str(entry) in names} | (set() if forgets else removed)
    # The id of a member that went long ago may stay in the policy.
    earlier = set(_list_texts(old.get("removal_policies") if old else []))
    unknown = (
        [] if None in earlier else [str(item) for item in named if str(item) not in names.keys() | earlier]
    )
    return Members(_number_members(size, skipped), unknown)


def _number_members(size: int, skipped: set[str]) -> list[str]:
    return list(islice((name for name in map(str, count()) if name not in skipped), max(size, 0)))


def _list_texts(value: Any) -> Iterator[str | None]:
    """None stands for a part that is not known."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _list_texts(item)
    elif isinstance(value, Unknown):
        yield from [None] if value.value is None else _list_texts(value.value)
    else:
        yield str(value)
