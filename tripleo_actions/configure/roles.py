"""Which roles a plan has, and which resource of the root template each one is."""

import json
from collections.abc import Mapping
from typing import Any

from overcloud_pack.caching import cached_property
from tripleo_actions import compose
from tripleo_actions.configure.servers import USER_DATA
from tripleo_actions.configure.steps import Steps
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.templates.parsing import parse_file
from tripleo_actions.plan.topology import roles as role_data

GROUP = "OS::Heat::ResourceGroup"
SERVER_TYPES = ("OS::Nova::Server", "OS::Heat::DeployedServer", "AWS::EC2::Instance")


class Roles:
    """A role is a group or a server of the root template. A declared one may instead have only a count."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        path = plan_environment.load(plan).template
        root = parse_file(plan, path) if path in plan else None
        self.root: dict[str, Any] = root if isinstance(root, dict) else {}

    @cached_property
    def declared(self) -> list[str]:
        """Those of roles_data.yaml, or a composed plan's instances."""
        if compose.is_composed(self._plan):
            return list(compose.read_counts(self._plan))
        return [role["name"] for role in role_data.load(self._plan)]

    @cached_property
    def names(self) -> list[str]:
        """All that a step may name. A provider template may hold a server."""
        found = (
            name
            for name, resource in self._resources.items()
            if self._type(name) in (GROUP, *SERVER_TYPES)
            or "::" not in self._type(name)
            or USER_DATA in json.dumps(resource)
        )
        return list(dict.fromkeys([*self.declared, *found]))

    @cached_property
    def evident(self) -> list[str]:
        """Those that count as roles even if no step names them."""
        return self.declared or [name for name in self.names if self._type(name) in (GROUP, *SERVER_TYPES)]

    def list_with_steps(self, declared: Steps) -> list[str]:
        """Those whose servers need agents."""
        steps = declared.with_rescues
        targets = (self.target(step.run_on)[0] for step in steps if step.run_on)
        return list(dict.fromkeys([*(step.role for step in steps), *targets]))

    def target(self, run_on: str) -> tuple[str, int | None]:
        """The role that `run_on` names, and the index if it names one server."""
        role, _, index = run_on.rpartition("-")
        return (
            (role, int(index)) if run_on not in self.names and role and index.isdecimal() else (run_on, None)
        )

    def group(self, role: str) -> str | None:
        """The group of the role's name, or else the one that its count sizes."""
        if self._type(role) == GROUP:
            return role
        sizes = ({"get_param": f"{role}Count"}, {"get_param": f"{role}::count"})
        groups = (name for name in self._resources if self._type(name) == GROUP and role in self.declared)
        sized = [name for name in groups if self._properties(name).get("count") in sizes]
        # Other groups may be sized by the same count, such as one of ports or volumes.
        return min(sized, key=lambda name: not self._boots(name), default=None)

    def is_single(self, role: str) -> bool:
        """Whether the role is one resource, which is its server number 0."""
        return role in self.names and role not in self.declared and self._type(role) != GROUP

    def is_counted(self, role: str) -> bool:
        return role in self.declared and not self.group(role)

    def _boots(self, group: str) -> bool:
        member = self._properties(group).get("resource_def") or {}
        kind = str(member.get("type"))
        file = "/" + str(self._registry.get(kind, kind)).rpartition("../")[2].removeprefix("./")
        provided = (self._plan[path] for path in self._plan if f"/{path}".endswith(file))
        return USER_DATA in json.dumps(member) or any(USER_DATA.encode() in text for text in provided)

    def _properties(self, name: str) -> Mapping[str, Any]:
        given = self._resources[name].get("properties")
        return given if isinstance(given, dict) else {}

    def _type(self, name: str) -> str:
        kind = str(self._resources.get(name, {}).get("type", "::"))
        return kind if kind in (GROUP, *SERVER_TYPES) else str(self._registry.get(kind, kind))

    @cached_property
    def _resources(self) -> dict[str, dict[str, Any]]:
        given = self.root.get("resources")
        listed = given.items() if isinstance(given, dict) else ()
        return {str(name): resource for name, resource in listed if isinstance(resource, dict)}

    @cached_property
    def _registry(self) -> Mapping[str, Any]:
        found: dict[str, Any] = {}
        for layer in layers.list_layers(self._plan):
            found |= layer.data.get("resource_registry") or {}
        return found
