"""What Heat says of a stack's resources as it works."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

from heatclient import exc

from overcloud_pack.services.cloud import Cloud

MAX_EVENTS = 1000
_NESTED_DEPTH = 100
_NEWEST = {"sort_dir": "desc", "limit": MAX_EVENTS}
# Each costs a request. Beyond these, a deleted stack is shown without what was in it.
_MAX_DELETED_STACKS = 40


@dataclass(frozen=True)
class _Event:
    time: datetime
    stack_name: str
    stack_id: str
    resource: str
    physical_id: str | None
    status: str
    reason: str

    @property
    def is_about_its_stack(self) -> bool:
        return self.physical_id == self.stack_id


def list_between(
    cloud: Cloud,
    stack_name: str,
    stack_id: str,
    since: datetime,
    until: datetime | None,
    kept: Collection[str] = (),
) -> list[dict[str, Any]]:
    """Oldest first, nested stacks included, from among the stack's newest MAX_EVENTS.

    `kept` has the paths of what is retained, for which Heat reports a deletion like any other.
    """

    def list_events(stack: str, **options: int) -> list[_Event]:
        with suppress(exc.HTTPNotFound):
            return [_parse(event) for event in reversed(cloud.heat.events.list(stack, **_NEWEST, **options))]
        return []

    def select(events: list[_Event]) -> list[_Event]:
        return [event for event in events if since <= event.time and (until is None or event.time < until)]

    root = f"{stack_name}/{stack_id}"
    # Heat finds nested events through the stack's resources, so it leaves out the stacks that are deleted.
    events = select(list_events(root, nested_depth=_NESTED_DEPTH) or list_events(root))
    if _has_ended(events, stack_id):
        for deleted in _find_deleted_stacks(cloud, events):
            events = select(list_events(deleted)) + events
        events.sort(key=lambda event: event.time)
    owners = {
        event.physical_id: (event.stack_id, event.resource)
        for event in events
        if not event.is_about_its_stack
    }
    stack_ids = {event.stack_id for event in events}
    if stack_ids - {stack_id, *owners}:
        # A resource's events give its nested stack's id only once that is complete.
        owners |= _read_owners(cloud, root)
    return list(_describe(events, _place_stacks(stack_id, stack_ids, owners), kept))


def _follow_link(links: Iterable[Mapping[str, str]], relation: str) -> tuple[str, str]:
    """The name and the id of the stack that the link leads to."""
    href = next((link["href"] for link in links if link["rel"] == relation), "/")
    name, stack_id = href.split("/")[-2:]
    return name, stack_id


def _parse(event: Any) -> _Event:
    return _Event(
        datetime.fromisoformat(event.event_time.removesuffix("Z")).replace(tzinfo=timezone.utc),
        *_follow_link(event.links, "stack"),
        event.resource_name,
        event.physical_resource_id,
        event.resource_status,
        event.resource_status_reason or "",
    )


def _has_ended(events: list[_Event], stack_id: str) -> bool:
    own = [event.status for event in events if event.physical_id == stack_id]
    return bool(own) and not own[-1].endswith("_IN_PROGRESS")


def _find_deleted_stacks(cloud: Cloud, events: list[_Event]) -> list[str]:
    """The nested stacks that went with the resources that these events deleted, outermost first."""
    deletions = [event for event in events if event.status == "DELETE_COMPLETE" and event.physical_id]
    listed = {event.stack_id for event in events}
    filters = {"id": sorted({str(event.physical_id) for event in deletions} - listed)[:_MAX_DELETED_STACKS]}
    found: list[str] = []
    while any(filters.values()) and len(found) < _MAX_DELETED_STACKS:
        level = list(cloud.heat.stacks.list(filters=filters, show_nested=True, show_deleted=True))
        found += [f"{stack.stack_name}/{stack.id}" for stack in level if stack.id not in listed]
        filters = {"owner_id": [stack.id for stack in level][:_MAX_DELETED_STACKS]}
    return found[:_MAX_DELETED_STACKS]


def _read_owners(cloud: Cloud, root: str) -> dict[str | None, tuple[str, str]]:
    with suppress(exc.HTTPNotFound):
        return {
            _follow_link(resource.links, "nested")[1]: (
                _follow_link(resource.links, "stack")[1],
                resource.resource_name,
            )
            for resource in cloud.heat.resources.list(root, nested_depth=_NESTED_DEPTH)
        }
    return {}


def _place_stacks(
    root_id: str, stack_ids: set[str], owners: Mapping[str | None, tuple[str, str]]
) -> dict[str, tuple[str, ...]]:
    """The names of the resources that lead from the root to each stack, where they are known."""
    places: dict[str, tuple[str, ...]] = {root_id: ()}

    def place(stack_id: str) -> bool:
        if stack_id not in places and stack_id in owners:
            parent_id, resource = owners[stack_id]
            if place(parent_id):
                places[stack_id] = (*places[parent_id], resource)
        return stack_id in places

    for stack_id in stack_ids:
        place(stack_id)
    return places


def _describe(
    events: list[_Event], places: Mapping[str, tuple[str, ...]], kept: Collection[str]
) -> Iterator[dict[str, Any]]:
    wrappers = set(places.values())
    newest_ids: dict[tuple[str, ...], str | None] = {}
    # A stack that was made a moment ago has no place yet. Its events come with the next reading.
    for event in (event for event in events if event.stack_id in places):
        names = () if event.is_about_its_stack else (*places[event.stack_id], event.resource)
        if names and event.status in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
            newest_ids[names] = event.physical_id
        has_successor = newest_ids.get(names, event.physical_id) != event.physical_id
        yield {
            "time": event.time.isoformat(),
            "stack": event.stack_name,
            "resource": event.resource,
            "path": "/".join(names) or None,
            "status": event.status,
            "reason": event.reason,
            "nested": bool(names) and names in wrappers,
            "superseded": has_successor and event.status.startswith("DELETE_"),
            "kept": event.status == "DELETE_COMPLETE" and "/".join(names) in kept,
        }
