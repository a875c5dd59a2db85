"""What Heat says of a stack's resources as it works."""

from contextlib import suppress
from datetime import datetime, timezone
from typing import Any

from heatclient import exc

from overcloud_pack.services.cloud import Cloud

MAX_EVENTS = 1000
_NESTED_DEPTH = 100


def between(
    cloud: Cloud, stack_name: str, stack_id: str, since: datetime, until: datetime | None
) -> list[dict[str, Any]]:
    """Oldest first, nested stacks included, from among the stack's newest MAX_EVENTS."""
    path, listed = f"{stack_name}/{stack_id}", []
    newest = {"sort_dir": "desc", "limit": MAX_EVENTS}
    with suppress(exc.HTTPNotFound):
        listed = cloud.heat.events.list(path, nested_depth=_NESTED_DEPTH, **newest)
        # Heat finds nested events through the stack's resources, so a deleted stack would have none.
        listed = listed or cloud.heat.events.list(path, **newest)
    found = []
    for event in reversed(listed):
        at = datetime.fromisoformat(event.event_time.removesuffix("Z")).replace(tzinfo=timezone.utc)
        if since <= at and (until is None or at < until):
            link = next((link["href"] for link in event.links if link["rel"] == "stack"), "")
            found.append(
                {
                    "time": at.isoformat(),
                    "stack": link.rpartition("/stacks/")[2].partition("/")[0],
                    "resource": event.resource_name,
                    "status": event.resource_status,
                    "reason": event.resource_status_reason or "",
                }
            )
    return found
