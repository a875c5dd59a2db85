"""Resources that wait at a hook. Only Heat's events tell of them."""

import json
import re
from typing import Any

from tripleo_actions.heat.stacks.api import Stack, Stacks

_EVENTS_READ = 2000
_PAUSED = re.compile(r"paused until Hook (\S+) is cleared")
_GAVE_UP = "Failure occurred while waiting."


def list_paused(stacks: Stacks, stack: Stack) -> list[dict[str, Any]]:
    """The resources that wait now, or still waited when the stack's last operation failed."""
    if stack.is_complete or '"hooks"' not in json.dumps(stacks.environment(stack).get("resource_registry")):
        return []
    latest: dict[tuple[str, str], str] = {}
    for event in stacks.events(stack, _EVENTS_READ):
        reason = event["resource_status_reason"] or ""
        if event["physical_resource_id"] == stack.id and reason.endswith(" started"):
            break
        if reason != _GAVE_UP:
            href = next(link["href"] for link in event["links"] if link["rel"] == "stack")
            in_stack = href.rpartition("/stacks/")[2].partition("/")[0]
            latest.setdefault((in_stack, event["resource_name"]), reason)
    return [
        {"resource": name, "stack": in_stack, "hook": found[1]}
        for (in_stack, name), reason in sorted(latest.items())
        if (found := _PAUSED.search(reason))
    ]


def describe_paused_hooks(stack: Stack, waiting: list[dict[str, Any]]) -> str:
    """Sentences to end a message with."""
    if not stack.in_progress:
        return "".join(
            f" Resource {entry['resource']} waited at hook {entry['hook']}." for entry in waiting[:5]
        )
    return "".join(
        f" Resource {entry['resource']} waits at hook {entry['hook']}; clear it with "
        f"`openstack stack hook clear --{entry['hook']} {entry['stack']} {entry['resource']}`."
        for entry in waiting[:5]
    )
