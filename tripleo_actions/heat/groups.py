"""The members of each role's ResourceGroup, as Heat has them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from heatclient import exc

from overcloud_pack.caching import cached_property
from overcloud_pack.services.cloud import Cloud
from tripleo_actions.configure import servers
from tripleo_actions.heat.request import Request
from tripleo_actions.heat.stacks import Stack

_GROUP = "OS::Heat::ResourceGroup"
_SERVER_TYPES = ("OS::Nova::Server", "OS::Heat::DeployedServer", "AWS::EC2::Instance")
_NESTED_DEPTH = 100


@dataclass(frozen=True)
class Member:
    server_ids: list[str]
    """The physical ids of what stands for its server."""
    all_ids: set[str]


class Groups:
    """`request` says which resource is a role's group. A role need not have one."""

    def __init__(self, cloud: Cloud, stack: Stack | None, request: Request) -> None:
        self._heat, self._stack, self._request = cloud.heat, stack, request
        self._members: dict[str, dict[str, str] | None] = {}

    def members(self, role: str) -> dict[str, str] | None:
        """Each member's physical id by its name, or None if Heat has no such group."""
        if role not in self._members:
            listed = self._list(role, depth=0)
            self._members[role] = (
                None if listed is None else {each.resource_name: each.physical_resource_id for each in listed}
            )
        return self._members[role]

    def removed(self, role: str) -> set[str]:
        """The names that Heat will pass over once it has the request. It remembers earlier removals."""
        properties = self._definition(role)[1]
        if properties is None:
            return servers.removed_members(role, self._request.values)
        policies = self._resolved(properties.get("removal_policies"))
        named = servers.named_in(policies)
        if isinstance(policies, dict):  # Computed by a function, which usually reads the role's parameter.
            named = servers.removed_members(role, self._request.values)
        if self._stack is None or (members := self.members(role)) is None:
            return named
        attributes = self._heat.resources.get(self._stack.path, self._definition(role)[0]).attributes
        earlier = set(attributes.get("removed_rsrc_list") or ())
        by_id = {name for name, ref in (attributes.get("refs_map") or members).items() if ref in named}
        forgets = self._resolved(properties.get("removal_policies_mode")) == "update"
        return (set() if forgets else earlier) | by_id | (named & {*earlier, *members})

    def in_depth(self, role: str) -> dict[str, Member]:
        """A member is often a nested stack, which keeps its id when Heat replaces the server in it."""
        by_stack = defaultdict(list)
        for each in self._list(role, _NESTED_DEPTH) or ():
            link = next(link["href"] for link in each.links if link["rel"] == "stack")
            by_stack[link.rpartition("/")[2]].append(each)

        def within(resource: Any) -> Iterator[Any]:
            yield resource
            for inner in by_stack.get(resource.physical_resource_id, ()):
                yield from within(inner)

        group = self._live.get(self._definition(role)[0], "").rpartition("/")[2]
        return {each.resource_name: self._member(list(within(each))) for each in by_stack.get(group, ())}

    def _member(self, resources: list[Any]) -> Member:
        found = (
            [each for each in resources if each.resource_type in _SERVER_TYPES]
            or [each for each in resources if each.resource_name in self._given_user_data]
            or resources[:1]
        )
        ids = sorted(each.physical_resource_id for each in found if each.physical_resource_id)
        return Member(ids, {each.physical_resource_id for each in resources})

    def _list(self, role: str, depth: int) -> list[Any] | None:
        if nested := self._live.get(self._definition(role)[0]):
            with suppress(exc.HTTPNotFound):
                return list(self._heat.resources.list(nested, **({"nested_depth": depth} if depth else {})))
        return None

    def _definition(self, role: str) -> tuple[str, Mapping[str, Any] | None]:
        """The group that the role's count sizes, or else the one of its name."""
        groups = {
            name: each.get("properties") or {}
            for name, each in (self._request.template.get("resources") or {}).items()
            if isinstance(each, dict) and each.get("type") == _GROUP
        }
        sizes = ({"get_param": f"{role}Count"}, {"get_param": f"{role}::count"})
        sized = [name for name, properties in groups.items() if properties.get("count") in sizes]
        # Other groups may be sized by the same count, such as one of ports or volumes.
        name = (
            role
            if role in groups or not sized
            else min(sized, key=lambda each: not self._boots(groups[each]))
        )
        return name, groups.get(name)

    def _boots(self, properties: Mapping[str, Any]) -> bool:
        member = properties.get("resource_def") or {}
        kind = str(member.get("type"))
        file = self._request.environment.get("resource_registry", {}).get(kind, kind)
        return servers.USER_DATA in json.dumps(member) + self._request.files.get(str(file), "")

    def _resolved(self, value: Any) -> Any:
        name = value.get("get_param") if isinstance(value, dict) else None
        value = self._request.values.get(name) if isinstance(name, str) else value
        with suppress(TypeError, ValueError):
            return json.loads(value)
        return value

    @cached_property
    def _live(self) -> dict[str, str]:
        """The nested stack of each group of the root stack, as NAME/ID."""
        listed = self._heat.resources.list(self._stack.path) if self._stack else ()
        return {
            each.resource_name: link["href"].rpartition("/stacks/")[2]
            for each in listed
            for link in each.links
            if each.resource_type == _GROUP and link["rel"] == "nested"
        }

    @cached_property
    def _given_user_data(self) -> set[str]:
        """The names of the resources that take an agent's user data, for servers of other types."""
        names: set[str] = set()
        for text in self._request.files.values():
            if servers.USER_DATA in text:
                with suppress(ValueError, AttributeError):
                    resources = json.loads(text).get("resources").items()
                    names.update(name for name, each in resources if servers.USER_DATA in json.dumps(each))
        return names
