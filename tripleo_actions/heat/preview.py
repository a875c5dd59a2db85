"""Heat's own preview of an update, for callers in Python. Deployments use `forecast`, which says why."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.request import Request
from tripleo_actions.heat.stacks import PREVIEW_NAME, Stack, Stacks, brief
from tripleo_actions.plan.secrets import Secrets

KINDS = ("added", "updated", "replaced", "deleted")

Resource = Mapping[str, Any]


def changes(
    stacks: Stacks,
    name: str,
    stack: Stack | None,
    request: Request,
    deployed: Callable[[], Request | None],
    secrets: Secrets,
) -> tuple[dict[str, list[dict[str, Any]]], bool]:
    """The resources by kind of change, and whether those of nested stacks are among them."""
    if stack is None:
        return _listed({"added": stacks.imagine(request, secrets, name)}), True
    with suppress(StackRejected):
        return _listed(stacks.preview_update(stack, request, secrets, nested=True)), True
    # Heat's nested preview crashes when a new resource inside a nested stack is itself a stack, as
    # in every scale-up. So it previews the top level, and imagines both sides to compare the rest.
    found = stacks.preview_update(stack, request, secrets, nested=False)
    earlier = deployed()
    if earlier:
        old, new = (_nested(stacks.imagine(each, secrets), stack.name) for each in (earlier, request))
        for kind, resource in _compared(old, new, cache(stacks.updatable_properties)):
            found[kind].append(resource)
    return _listed(found), earlier is not None


def _nested(resources: list[Resource], stack_name: str) -> dict[tuple[str, str], Resource]:
    return {
        (each["stack_name"], each["resource_name"]): {
            **each,
            "stack_name": each["stack_name"].replace(PREVIEW_NAME, stack_name, 1),
        }
        for each in resources
        if each["stack_name"] != PREVIEW_NAME
    }


def _compared(
    old: Mapping[Any, Resource], new: Mapping[Any, Resource], updatable: Callable[[str], set[str]]
) -> Iterator[tuple[str, Resource]]:
    yield from (("deleted", resource) for key, resource in old.items() if key not in new)
    for key, resource in new.items():
        if key not in old:
            yield "added", resource
        elif old[key]["resource_type"] != resource["resource_type"]:
            yield "replaced", resource
        elif changed := _changed_properties(
            old[key].get("properties") or {}, resource.get("properties") or {}
        ):
            yield "updated" if changed <= updatable(resource["resource_type"]) else "replaced", resource


def _changed_properties(old: Mapping[str, Any], new: Mapping[str, Any]) -> set[str]:
    return {name for name in {*old, *new} if old.get(name) != new.get(name)}


def _listed(found: Mapping[str, list[Resource]]) -> dict[str, list[dict[str, Any]]]:
    return {kind: [brief(resource) for resource in found.get(kind, [])] for kind in KINDS}
