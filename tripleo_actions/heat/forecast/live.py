"""A stack as Heat holds it: its resources at every depth, and the request that made it."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from overcloud_pack.caching import cached_property
from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.forecast.symbols import Pending, compute_digest
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.plan.secrets.masking import Secrets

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
    reason: str = ""

    @property
    def name(self) -> str:
        return "/".join(self.path)

    @property
    def was_created(self) -> bool:
        return self.status not in ("INIT_COMPLETE", "CREATE_FAILED", "DELETE_COMPLETE")

    @property
    def failed(self) -> bool:
        return self.status.endswith("_FAILED")


class LiveStack:
    def __init__(self, stacks: Stacks, stack: Stack, exists: bool = True) -> None:
        self.stacks, self.stack, self.exists = stacks, stack, exists
        self._answers: dict[tuple[Any, ...], Any] = {}

    @classmethod
    def absent(cls, stacks: Stacks, name: str) -> "LiveStack":
        return cls(stacks, Stack(name, "", "", "", (), ""), exists=False)

    @cached_property
    def request(self) -> Request:
        """Hidden values are masked in it."""
        return self.stacks.read_request(self.stack)

    @cached_property
    def resources(self) -> dict[Path, Resource]:
        return {resource.path: resource for listed in self._children.values() for resource in listed}

    def children(self, path: Path) -> list[Resource]:
        return [self.resources[resource.path] for resource in self._children.get(path, [])]

    def below(self, path: Path) -> Iterator[Resource]:
        for child in self.children(path):
            yield child
            yield from self.below(child.path)

    def group_attributes(self, group: Resource) -> Mapping[str, Any]:
        return self.stacks.attributes(group.stack, group.path[-1])

    def attribute(self, path: Path, name: str) -> Any:
        resource = self.resources.get(path)
        found = resource and self._ask(self.stacks.attributes, resource.stack, path[-1], name).get(name)
        if found is None:
            # Heat gives null for whatever it cannot find out.
            raise Pending
        return found

    def pseudo_parameter(self, path: Path, name: str) -> str:
        holder = self.resources.get(path)
        stack = (holder and holder.nested) if path else self.stack.path
        stack_name, _, stack_id = (stack or "").partition("/")
        known = {
            "OS::stack_name": stack_name,
            "OS::stack_id": stack_id,
            "OS::project_id": self.stacks.project_id,
        }
        if not known.get(name):
            raise Pending
        return known[name]

    def evaluate(self, call: Mapping[str, Any], version: Any) -> Any:
        """What one of Heat's functions gives for plain arguments."""
        key = ("evaluate", compute_digest([call, version]))
        if key not in self._answers:
            resources = {"result": {"type": "OS::Heat::Value", "properties": {"value": call}}}
            request = Request({"heat_template_version": version, "resources": resources}, {}, {})
            try:
                self._answers[key] = self.stacks.preview_create(request, Secrets())[0]["properties"]["value"]
            except StackRejected:
                self._answers[key] = None
        if self._answers[key] is None:
            raise Pending
        return self._answers[key]

    def stored_properties(self, resource: Resource) -> Mapping[str, Any] | None:
        """What Heat last applied to the resource, secrets included. None if its events were purged."""
        event = self._last_events(resource).get(resource.physical_id)
        if event is None:
            return None
        found: Mapping[str, Any] = self._ask(
            self.stacks.read_event_properties, resource.stack, resource.path[-1], event["id"]
        )
        return found

    def sort_out_replacements(self, wanted: Callable[[Resource], bool]) -> list[Resource]:
        """A failed update can leave a resource beside its replacement, and Heat lists either one.

        From here on `resources` has the one that the next update goes on with. Returns those that it deletes.
        """
        left_over = []
        for resource in [] if self.stack.is_complete else list(filter(wanted, self.resources.values())):
            self.resources[resource.path], *others = self._list_incarnations(resource)
            left_over += others
        return left_over

    def _list_incarnations(self, resource: Resource) -> list[Resource]:
        made = {
            event["physical_resource_id"]
            for event in self._ask(self.stacks.list_own_events, resource.stack)
            if event["resource_status"] == "CREATE_COMPLETE"
        }
        found = [
            resource
            if identity == resource.physical_id
            else replace(resource, physical_id=identity, status=event["resource_status"], reason="")
            for identity, event in self._last_events(resource).items()
            if identity == resource.physical_id
            or (identity in made and event["resource_status"] != "DELETE_COMPLETE")
        ]
        found += [] if resource in found else [resource]
        return sorted(found, key=lambda resource: (resource.status.startswith("DELETE"), resource.failed))

    def _last_events(self, resource: Resource) -> dict[str, Mapping[str, Any]]:
        """By physical id, with the newest incarnation first."""
        events = self._ask(self.stacks.list_own_events, resource.stack)
        last = {
            event["physical_resource_id"]: event
            for event in events
            if event["resource_name"] == resource.path[-1]
        }
        return dict(reversed(last.items()))

    def _ask(self, question: Callable[..., Any], *arguments: str) -> Any:
        key = (question.__name__, *arguments)
        if key not in self._answers:
            self._answers[key] = question(*arguments)
        return self._answers[key]

    @cached_property
    def digest(self) -> str:
        resources = sorted(
            (resource.path, resource.physical_id, resource.status)
            for listed in self._children.values()
            for resource in listed
        )
        text = json.dumps([self.request.to_dict(), resources], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    @cached_property
    def _children(self) -> dict[Path, list[Resource]]:
        by_stack: dict[str, list[Mapping[str, Any]]] = {}
        for resource in self.stacks.resources(self.stack) if self.exists else ():
            by_stack.setdefault(str(_link(resource, "stack")), []).append(resource)
        found: dict[Path, list[Resource]] = {}
        waiting: list[tuple[Path, str]] = [((), self.stack.path)]
        for parent, stack in waiting:
            listed = by_stack.get(stack, [])
            found[parent] = [
                Resource(
                    (*parent, entry["resource_name"]),
                    entry["resource_type"],
                    entry["physical_resource_id"] or "",
                    entry["resource_status"],
                    stack,
                    _link(entry, "nested"),
                    entry["resource_status_reason"] or "",
                )
                for entry in sorted(listed, key=lambda entry: make_sort_key(entry["resource_name"]))
            ]
            waiting += [(resource.path, resource.nested) for resource in found[parent] if resource.nested]
        return found


def make_sort_key(name: str) -> tuple[int, str]:
    """Sorts a group's members by number, and other names by text."""
    return len(name) if name.isdecimal() else 0, name


def _link(resource: Mapping[str, Any], relation: str) -> str | None:
    links = (link["href"] for link in resource["links"] if link["rel"] == relation)
    return next((href.partition("/stacks/")[2] for href in links), None)
