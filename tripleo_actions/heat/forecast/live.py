"""A stack as Heat holds it: its resources at every depth, and the request that made it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from overcloud_pack.caching import cached_property
from tripleo_actions.heat.request import Request
from tripleo_actions.heat.stacks import Stack, Stacks

Path = tuple[str, ...]
"""The names that lead from the root stack to a resource."""


@dataclass(frozen=True)
class Resource:
    path: Path
    type: str
    physical_id: str
    status: str
    stack: str
    """The name and id of the stack that it is in, as Heat's API takes them."""
    nested: str | None
    """The same of its own nested stack."""

    @property
    def was_created(self) -> bool:
        return self.status not in ("INIT_COMPLETE", "CREATE_FAILED", "DELETE_COMPLETE")

    @property
    def failed(self) -> bool:
        return self.status.endswith("_FAILED")


class LiveStack:
    def __init__(self, stacks: Stacks, stack: Stack, exists: bool = True) -> None:
        self.stacks, self.stack, self.exists = stacks, stack, exists

    @cached_property
    def request(self) -> Request:
        """Hidden values are masked in it."""
        return self.stacks.request_of(self.stack)

    @cached_property
    def resources(self) -> dict[Path, Resource]:
        return {each.path: each for listed in self._children.values() for each in listed}

    def children(self, path: Path) -> list[Resource]:
        return self._children.get(path, [])

    def below(self, path: Path) -> Iterator[Resource]:
        for child in self.children(path):
            yield child
            yield from self.below(child.path)

    def group_attributes(self, group: Resource) -> Mapping[str, Any]:
        return self.stacks.attributes(group.stack, group.path[-1])

    @cached_property
    def digest(self) -> str:
        resources = sorted((each.path, each.physical_id, each.status) for each in self.resources.values())
        text = json.dumps([self.request.to_dict(), resources], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    @cached_property
    def _children(self) -> dict[Path, list[Resource]]:
        by_stack: dict[str, list[Mapping[str, Any]]] = {}
        for each in self.stacks.resources(self.stack) if self.exists else ():
            by_stack.setdefault(str(_link(each, "stack")), []).append(each)
        found: dict[Path, list[Resource]] = {}
        waiting: list[tuple[Path, str]] = [((), self.stack.path)]
        for parent, stack in waiting:
            listed = by_stack.get(stack, [])
            found[parent] = [
                Resource(
                    (*parent, each["resource_name"]),
                    each["resource_type"],
                    each["physical_resource_id"] or "",
                    each["resource_status"],
                    stack,
                    _link(each, "nested"),
                )
                for each in sorted(listed, key=lambda each: in_order(each["resource_name"]))
            ]
            waiting += [(each.path, each.nested) for each in found[parent] if each.nested]
        return found


def in_order(name: str) -> tuple[int, str]:
    """Sorts a group's members by number, and other names by text."""
    return len(name) if name.isdecimal() else 0, name


def _link(resource: Mapping[str, Any], relation: str) -> str | None:
    links = (link["href"] for link in resource["links"] if link["rel"] == relation)
    return next((href.partition("/stacks/")[2] for href in links), None)
