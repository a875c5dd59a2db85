"""Each role's members, as the live stack has them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from heatclient import exc

from overcloud_pack.caching import cached_property
from tripleo_actions.configure.roles import GROUP, SERVER_TYPES, Roles
from tripleo_actions.configure.servers import USER_DATA
from tripleo_actions.heat.forecast.live import LiveStack, Resource

# A Nova server's attribute, then the outputs that provider templates commonly have.
_ADDRESSES = ("addresses", "address", "ip_address", "ip", "first_address", "PrivateIp", "networks")


@dataclass(frozen=True)
class Member:
    resource: Resource
    servers: list[Resource]
    """What stands for its server. A nested stack keeps its id when Heat replaces the server in it."""
    all_ids: set[str]

    @property
    def server_ids(self) -> list[str]:
        return sorted(server.physical_id for server in self.servers if server.physical_id)


class Groups:
    def __init__(self, live: LiveStack, roles: Roles, files: Mapping[str, str]) -> None:
        self._live, self._roles, self._files = live, roles, files
        self._members: dict[str, dict[int, Member] | None] = {}

    def members(self, role: str) -> dict[int, Member] | None:
        """By index. None if Heat cannot tell, since no resource stands for the role."""
        if role not in self._members:
            found = self._resources(role)
            self._members[role] = found and {index: self._member(found[index]) for index in sorted(found)}  # type: ignore[assignment]
        return self._members[role]

    def addresses(self, member: Member) -> list[str]:
        """Its Nova server's, fixed ones first, or else those that its template outputs."""
        for resource in dict.fromkeys([*member.servers, member.resource]):
            if resource.nested or resource.type in SERVER_TYPES:
                with suppress(exc.HTTPNotFound):
                    attributes = self._live.stacks.attributes(resource.stack, resource.path[-1])
                    for name in _ADDRESSES:
                        if found := sorted(
                            _list_addresses_in(attributes.get(name)), key=lambda pair: pair[0]
                        ):
                            return list(dict.fromkeys(address for _, address in found))
        return []

    def _resources(self, role: str) -> dict[int, Resource] | None:
        if self._roles.is_counted(role):
            return None
        group = self._roles.group(role)
        resource = self._live.resources.get((group or role,))
        if resource is None:
            return {} if role in self._roles.names else None
        inside = {child.path[-1]: child for child in self._live.children(resource.path)}
        if group or resource.type == GROUP or (inside and all(map(str.isdecimal, inside))):
            return {int(name): child for name, child in inside.items() if name.isdecimal()}
        return {0: resource}

    def _member(self, resource: Resource) -> Member:
        within = [resource, *self._live.below(resource.path)]
        servers = (
            [inner for inner in within if inner.type in SERVER_TYPES]
            or [inner for inner in within if inner.path[-1] in self._given_user_data]
            or [resource]
        )
        return Member(resource, servers, {inner.physical_id for inner in within})

    @cached_property
    def _given_user_data(self) -> set[str]:
        """The names of the resources that take an agent's user data, for servers of other types."""
        names: set[str] = set()
        for text in self._files.values():
            if USER_DATA in text:
                with suppress(ValueError, AttributeError):
                    resources = json.loads(text).get("resources").items()
                    names.update(name for name, resource in resources if USER_DATA in json.dumps(resource))
        return names


def _list_addresses_in(value: Any) -> Iterator[tuple[bool, str]]:
    """Each with whether it is a floating one."""
    if isinstance(value, dict) and "addr" in value:
        yield value.get("OS-EXT-IPS:type") == "floating", str(value["addr"])
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _list_addresses_in(item)
    elif isinstance(value, str) and value:
        yield False, value
